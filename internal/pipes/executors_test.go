package pipes_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/check"
	"github.com/simtbox/simtbox/internal/tools/profile"
	"github.com/simtbox/simtbox/wasmrt"
)

const words = 4096

func checker(sink report.Sink) interp.Tool { return check.New(sink) }

var modes = map[string]interptest.Launch{
	"plain":   {Plain: true},
	"seeded":  {Seed: 7},
	"checked": {Tool: checker},
	"both":    {Seed: 3, Tool: checker},
}

type kernels struct {
	module *ir.Module
	lines  []string
}

func (k kernels) run(t *testing.T, launch interptest.Launch, name string, blocks uint32) ([]uint32, []report.Finding) {
	in, out := make([]uint32, words), make([]uint32, words)
	for i := range in {
		in[i] = uint32(i)
	}
	launch.Module, launch.Kernel, launch.Grid, launch.Args = k.module, name, machine.Dim3{blocks}, []any{in, out}
	return out, launch.Run(t)
}

// finding is what a kernel must give, at the line that has its name in a comment.
type finding struct {
	kernel  string
	blocks  uint32
	kind    report.Kind
	pipe    string
	message string
}

func (k kernels) expect(t *testing.T, launch interptest.Launch, want finding) {
	_, findings := k.run(t, launch, want.kernel, want.blocks)
	line := 1 + slices.IndexFunc(k.lines, func(text string) bool { return strings.HasSuffix(text, "// "+want.kernel) })
	if len(findings) == 0 {
		t.Errorf("%s has no finding", want.kernel)
	}
	for _, got := range findings {
		if got.Kind != want.kind || got.Line != line || got.Pipe != want.pipe || got.Kernel != want.kernel || !strings.Contains(got.Message, want.message) {
			t.Errorf("got %s in %s on %s at line %d: %s\nwant %v at line %d", got.Kind, got.Kernel, got.Pipe, got.Line, got.Message, want, line)
		}
	}
}

func TestBothExecutors(t *testing.T) {
	source, err := os.ReadFile("testdata/kernels.asc")
	if err != nil {
		t.Fatal(err)
	}
	k := kernels{interptest.Compile(t, string(source)), strings.Split(string(source), "\n")}
	t.Run("compiled once", k.testCompiling)
	t.Run("counters", k.testCounters)
	for mode, launch := range modes {
		t.Run(mode, func(t *testing.T) {
			k.testResults(t, launch)
			k.testFaults(t, launch)
			if !launch.Plain {
				k.expect(t, launch, finding{"endless_spin", 2, report.Deadlock, "V", "waits for ever for go[0] to change"})
				k.expect(t, launch, finding{"spin_behind_flag", 2, report.Deadlock, "V", "nothing sets it"})
			}
			if launch.Tool != nil {
				k.testChecks(t, launch)
			} else {
				k.testTimeLimits(t, launch)
			}
		})
	}
}

// Each of these kernels doubles 128 words for each block.
func (k kernels) testResults(t *testing.T, launch interptest.Launch) {
	const blocks = 9
	for _, name := range strings.Fields(`tiles waits_before_sets mutexes arguments_are_copied static_array_survives ping_pong
		accessor_beside_spinning_function meeting handover_by_atomics handover_through_caches atomic_copies strides tolerant_loads state_starts_as_zero
		recursive_function recursive_scalar_code accessor_after_slow_function many_shapes polling_by_copies`) {
		if name == "polling_by_copies" && launch.Tool != nil {
			continue // it is a race
		}
		out, findings := k.run(t, launch, name, blocks)
		for _, f := range findings {
			t.Errorf("%s: %s: %s", name, f.Place(), f.Message)
		}
		for i, got := range out {
			if want := uint32(2 * i * min(1, max(128*blocks-i, 0))); got != want {
				t.Errorf("%s: out[%d] = %d, want %d", name, i, got, want)
				break
			}
		}
	}
}

func (k kernels) testFaults(t *testing.T, launch interptest.Launch) {
	for _, want := range []finding{
		{"crowded_cache", 2, report.Portability, "S", "221216 bytes"},
		{"flag_never_set", 3, report.Deadlock, "V", "for flag 0 of MTE2_V: nothing sets it"},
		{"flag_left_at_the_end", 3, report.Deadlock, "MTE3", "flag 7 of V_MTE3"},
		{"flags_in_a_circle", 1, report.Deadlock, "V", "is itself held up, on pipe MTE2"},
		{"queue_without_end", 1, report.Deadlock, "V", "before the queues are full"},
		{"mutex_never_unlocked", 1, report.Deadlock, "V", "mutex 5"},
		{"unlock_without_lock", 1, report.APIMisuse, "S", "not locked"},
		{"no_such_flag", 1, report.APIMisuse, "S", "does not exist"},
		{"first_skips_meeting", 8, report.Deadlock, "S", "block (0,0,0) has ended"},
		{"last_skips_meeting", machine.Cores, report.Deadlock, "S", fmt.Sprintf("block (%d,0,0) has ended", machine.Cores-1)},
		{"too_many_blocks", machine.Cores + 1, report.Deadlock, "S", "only 64 at once"},
		{"over_the_bound", 2, report.InvalidLaunch, "S", "calls bounded with a block of 65 threads"},
		{"buffer_too_large", 1, report.OutOfBounds, "S", "ends at byte 253956"},
		{"copy_leaves_the_ub", 1, report.OutOfBounds, "MTE2", "beyond the ends of the Unified Buffer"},
		{"copy_on_wrong_memory", 1, report.OutOfBounds, "MTE3", "not in the Unified Buffer"},
		{"copy_leaves_memory", 1, report.OutOfBounds, "MTE3", "leaves device memory"},
		{"failure_in_a_function", 2, report.Unsupported, "V", "no such thing"},
		{"trap_in_a_function", 1, report.Trap, "V", "thread (0,0,0) of block (0,0,0) divides"},
	} {
		k.expect(t, launch, want)
	}
}

func (k kernels) testChecks(t *testing.T, launch interptest.Launch) {
	for _, want := range []finding{
		{"copy_past_buffer", 1, report.OutOfBounds, "MTE2", "a copy of block (0,0,0) writes byte 32 of a UB buffer, just past the 32 bytes allocated at"},
		{"copy_past_allocation", 1, report.OutOfBounds, "MTE2", "reads in[4096]"},
		{"function_past_buffer", 1, report.OutOfBounds, "V", "thread (8,0,0)"},
		{"member_past_buffer", 1, report.OutOfBounds, "V", "thread (8,0,0)"},
		{"unwritten_result", 1, report.Uninitialized, "V", "reads values[8]"},
		{"race_in_a_function", 1, report.Race, "V", "no barrier"},
		{"race_between_scalars", 2, report.Race, "S", "which the scalar code of block"},
		{"race_between_copies", 2, report.Race, "MTE3", "which a copy of block"},
	} {
		k.expect(t, launch, want)
	}
}

func (k kernels) testTimeLimits(t *testing.T, launch interptest.Launch) {
	for _, name := range []string{"endless_copies", "endless_function"} {
		var cancel func()
		launch.Context, cancel = context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, findings := k.run(t, launch, name, 2)
		cancel()
		// On a busy machine the time may be up before the launch starts, which is no finding.
		if slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Kind != report.Timeout }) {
			t.Errorf("%s: %v", name, findings)
		}
	}
}

func (k kernels) testCompiling(t *testing.T) {
	engine := &wasmrt.Engine{}
	for range 2 {
		k.run(t, interptest.Launch{Plain: true, Engine: engine}, "tiles", 9)
		if got := engine.Compilations(); got != 2 {
			t.Errorf("scalar code and one function took %d compilations", got)
		}
	}
}

// counted is a profiler that keeps its one launch's counters.
type counted struct {
	*profile.Profiler
	counters *report.Counters
}

func (c counted) LaunchEnded(task *machine.Task, launch *machine.Launch, entry *report.Launch) {
	c.Profiler.LaunchEnded(task, launch, entry)
	*c.counters = entry.Counters
}

func (k kernels) testCounters(t *testing.T) {
	var got report.Counters
	k.run(t, interptest.Launch{Tool: func(report.Sink) interp.Tool { return counted{profile.New(profile.Config{}), &got} }}, "tiles", 3)
	for name, want := range map[string]uint64{
		"vf_calls": 6, "copy_in_bytes": 1536, "copy_out_bytes": 1536, "ub_peak_bytes": 256, "ubuf_accesses": 24, "global_accesses": 0,
	} {
		if got[name] != want {
			t.Errorf("%s is %d, want %d", name, got[name], want)
		}
	}
}
