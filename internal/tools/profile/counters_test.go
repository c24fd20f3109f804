package profile_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

const prelude = `#include <cstdint>
#include "simt_api/asc_simt.h"
#include "simt_api/asc_fp16.h"
struct Three { float x, y, z; };
struct Bytes { uint8_t b[4]; };
struct Wide { int fields[6]; };
__aicore__ __attribute__((noinline)) float fetch(const float* p) { return *p; }
`

// pattern is a kernel of one line, and what is worked out on paper for it.
type pattern struct {
	name, body string
	// block is 32 threads by default, in a grid of one block.
	grid, block machine.Dim3
	want        report.Counters
	advice      string
}

// profiled runs each pattern, and gives its launch. The advice of a pattern's line is joined to the launch's.
func profiled(t *testing.T, options session.Options, patterns []pattern) []*report.Report {
	t.Helper()
	source := prelude
	for i, p := range patterns {
		source += fmt.Sprintf("__global__ void k%d(float* in, float* out, int* ints, half* halves, int n, Wide wide) { int t = threadIdx.x; %s }\n", i, p.body)
	}
	program := toolchaintest.Compile(t, toolchain.Request{Files: map[string][]byte{"main.asc": []byte(source)}})
	module, err := ir.Load(program.Kernels)
	if err != nil {
		t.Fatal(err)
	}
	options.Mode = session.ModeProfile
	buffer, zero := arguments.Zeros("", 1<<18), arguments.Number("0")
	args := []arguments.Argument{buffer, buffer, buffer, buffer, arguments.Number("1000"), arguments.Struct{"fields": slices.Repeat(arguments.List{zero}, 6)}}
	var reports []*report.Report
	for i, p := range patterns {
		call := session.Call{Kernel: fmt.Sprint("k", i), Grid: p.grid, Block: p.block, Args: args}
		if call.Grid.Count() == 0 {
			call.Grid = machine.Dim3{1, 1, 1}
		}
		if call.Block.Count() == 0 {
			call.Block = machine.Dim3{32, 1, 1}
		}
		r, _, err := session.Launch(t.Context(), module, call, options.WithSourcesOf(program))
		if err != nil || len(r.Launches) != 1 {
			t.Fatalf("%s: %v, %+v", p.name, err, r)
		}
		reports = append(reports, r)
	}
	return reports
}

func check(t *testing.T, patterns ...pattern) {
	t.Helper()
	for i, r := range profiled(t, session.Options{}, patterns) {
		p, launch := patterns[i], r.Launches[0]
		ofLines, advice := report.Counters{}, ""
		for _, line := range launch.Lines {
			for name, n := range line.Counters {
				ofLines[name] += n
			}
			advice += strings.Join(line.Advice, "\n")
		}
		for name, want := range p.want {
			if got, listed := launch.Counters[name]; !listed || got != want || ofLines[name] != want {
				t.Errorf("%s: %s is %d, and %d over the lines; want %d", p.name, name, got, ofLines[name], want)
			}
		}
		if !strings.Contains(advice, p.advice) || p.advice == "" && advice != "" {
			t.Errorf("%s: the advice is %q, want %q", p.name, advice, p.advice)
		}
	}
}

func global(accesses, lines, ideal uint64) report.Counters {
	return report.Counters{"global_accesses": accesses, "global_lines": lines, "global_lines_ideal": ideal, "global_lines_excess": lines - ideal}
}

func TestGlobalLines(t *testing.T) {
	check(t,
		pattern{name: "dense", body: "out[t] = in[t];", want: global(2, 2, 2)},
		pattern{name: "broadcast", body: "out[t] = in[5];", want: global(2, 2, 2)},
		pattern{name: "reversed", body: "out[31 - t] = 1;", want: global(1, 1, 1)},
		pattern{name: "stride 2", body: "out[2 * t] = 1;", want: global(1, 2, 1), advice: "2 floats apart"},
		pattern{name: "stride 32", body: "out[32 * t] = 1;", want: global(1, 32, 1), advice: "out[32 * t] touches 32 lines of 128 bytes where 1 would do"},
		pattern{name: "shifted", body: "out[t + 1] = 1;", want: global(1, 2, 1), advice: "not 4 past one"},
		pattern{name: "scattered", body: "out[t * t * 32] = 1;", want: global(1, 32, 1), advice: "closer together"},
		pattern{name: "8 bytes", body: "((uint64_t*)out)[t] = t;", want: global(1, 2, 2)},
		pattern{name: "half", body: "halves[t] = halves[t + 64];", want: report.Counters{"global_lines": 2, "global_bytes": 128}, advice: "take 2 halves"},
		pattern{name: "float2", body: "((float2*)out)[t] = ((float2*)in)[t];", want: global(2, 4, 4)},
		pattern{name: "float4", body: "((float4*)out)[t] = ((float4*)in)[t];", want: global(4, 16, 8), advice: "16 bytes in 2 pieces"},
		pattern{name: "float4 taken apart", body: "float4 v = ((float4*)in)[t]; out[t] = v.x + v.y + v.z + v.w;", want: global(3, 9, 5), advice: "16 bytes in 2 pieces"},
		pattern{name: "three floats", body: "((Three*)out)[t] = ((Three*)in)[t];", want: global(6, 18, 6), advice: "12 bytes in 3 pieces"},
		pattern{name: "four bytes", body: "((Bytes*)out)[t] = ((Bytes*)in)[t];", want: global(8, 8, 8), advice: "alignas(4)"},
		pattern{name: "a struct argument is not memory", body: "ints[t] = wide.fields[t % 6];", want: global(1, 1, 1)},
		pattern{name: "in a function", body: "out[t] = fetch(in + t);", want: global(2, 2, 2)},
		pattern{
			name: "narrow rows", body: "out[threadIdx.y * 1024 + t] = 1;", block: machine.Dim3{8, 8, 1},
			want: global(2, 8, 2), advice: "make blockDim.x 32, not 8",
		},
		pattern{
			name: "bounds check", body: "int i = blockIdx.x * 256 + t; if (i < n) out[i] = in[i];", grid: machine.Dim3{4, 1, 1}, block: machine.Dim3{256, 1, 1},
			want: report.Counters{"global_accesses": 64, "global_lines": 64, "global_bytes": 8000, "branches": 32, "divergent_branches": 1},
		},
	)
}

func TestBankConflicts(t *testing.T) {
	shared := func(accesses, passes uint64) report.Counters {
		return report.Counters{"ubuf_accesses": accesses, "ubuf_passes": passes, "ubuf_conflicts": passes - accesses}
	}
	var patterns []pattern
	for stride, degree := range map[int]uint64{0: 1, 1: 1, 2: 1, 4: 2, 32: 16, 34: 1, 64: 32, 128: 32} {
		p := pattern{name: fmt.Sprint("stride ", stride), body: fmt.Sprintf("__ubuf__ float s[4096]; out[t] = s[t * %d];", stride), want: shared(1, degree)}
		if degree > 1 {
			p.advice = fmt.Sprintf("%d-way bank conflict; its lanes are %d floats apart, and %d would avoid it", degree, stride, stride+2)
		}
		patterns = append(patterns, p)
	}
	const transpose = "__ubuf__ float tile[32][%d];\nint x = t, y = threadIdx.y; out[y * 32 + x] = tile[x][y];"
	square := machine.Dim3{32, 32, 1}
	check(t, append(patterns,
		pattern{name: "tile", body: fmt.Sprintf(transpose, 32), block: square, want: shared(32, 512), advice: "tile[x][y] has a 16-way bank conflict; pad rows to 34 floats"},
		// In the 16 odd columns, rows 0 and 31 meet in a bank.
		pattern{name: "padded as for CUDA", body: fmt.Sprintf(transpose, 33), block: square, want: shared(32, 48), advice: "2-way bank conflict; pad rows to 34 floats"},
		pattern{name: "padded", body: fmt.Sprintf(transpose, 34), block: square, want: shared(32, 32)},
		pattern{name: "8 bytes", body: "__ubuf__ uint64_t s[64]; s[2 * t] = t;", want: shared(1, 2), advice: "2-way"},
		pattern{name: "half a warp", body: "__ubuf__ float s[2048]; if (t < 5) s[64 * t] = 1;", want: shared(1, 5), advice: "5-way"},
	)...)
}

func TestDivergenceAndBarriers(t *testing.T) {
	branching := func(all, divergent uint64) report.Counters {
		return report.Counters{"branches": all, "divergent_branches": divergent}
	}
	two := machine.Dim3{64, 1, 1}
	check(t,
		pattern{name: "by warp", body: "if (t < 32) out[t] = 1;", block: two, want: branching(2, 0)},
		pattern{name: "by lane", body: "if (t & 1) out[t] = in[t] * 3 + 1; else ints[t] = ints[t] * 5 + n;", block: two, want: branching(2, 2), advice: "2 of 2 branches split"},
		// The test runs 4 times, and the first 3 each turn some lanes away.
		pattern{name: "ragged loop", body: "for (int i = 0; i < t % 4; i++) out[t] += i;", want: branching(4, 3), advice: "3 of 4"},
		pattern{name: "uniform loop", body: "for (int i = 0; i < n; i++) out[t] += i;", want: branching(1001, 0)},
		pattern{name: "library", body: "out[t] = sinf(t * 1e9f * (t & 1));", want: branching(0, 0)},
		pattern{name: "barriers", body: "for (int i = 0; i < 5; i++) asc_syncthreads();", grid: machine.Dim3{3, 1, 1}, block: two, want: report.Counters{"barriers": 30}},
		pattern{name: "division", body: "ints[t] = t / n + t % (n + 1) + t / 3;", want: report.Counters{"divisions": 2}, advice: "make the divisor a constant"},
	)
	partial := profiled(t, session.Options{}, []pattern{{body: "out[t] = 1;", block: machine.Dim3{40, 1, 1}}})[0].Launches[0]
	if c := partial.Counters; c["instructions"] == 0 || c["active_lanes"] != 20*c["instructions"] {
		t.Errorf("two warps of 40 threads have %v", c)
	}
	if len(partial.Advice) != 1 || !strings.Contains(partial.Advice[0], "leaves 24 lanes") {
		t.Errorf("the advice is %q", partial.Advice)
	}
}

func TestABranchCountsForItsOwnLine(t *testing.T) {
	const body = `bool first = t == 0, inside = t < n;
if (first)
    out[0] = 1;
auto odd = [](int i) { return i & 1; };
if (odd(t))
    out[t] = 2;
if (inside)
    out[t] = 3;`
	launch := profiled(t, session.Options{}, []pattern{{body: body}})[0].Launches[0]
	var lines []int
	for _, line := range launch.Lines {
		if line.Counters["branches"] > 0 {
			lines = append(lines, line.Line)
		}
	}
	last := launch.Lines[len(launch.Lines)-1].Line
	if want := []int{last - 6, last - 3, last - 1}; !slices.Equal(lines, want) {
		t.Errorf("the branches are on lines %v, not %v", lines, want)
	}
}

func TestAtomics(t *testing.T) {
	queue := func(atomics, longest uint64) report.Counters {
		return report.Counters{"atomics": atomics, "atomic_queue": longest, "global_accesses": 0}
	}
	big := machine.Dim3{512, 1, 1}
	check(t,
		pattern{name: "one address", body: "asc_atomic_add(ints, 1);", block: big, want: queue(16, 512), advice: "512 atomics queue at one 128-byte line of ints"},
		pattern{name: "unused, one line", body: "asc_atomic_add(ints + t % 32, 1);", block: big, want: queue(16, 16)},
		pattern{name: "used, one line", body: "volatile int r = asc_atomic_add(ints + t % 32, 1);", block: big, want: queue(16, 512), advice: "512 atomics"},
		pattern{name: "float", body: "asc_atomic_add(out + t, 1.0f);", block: big, want: queue(16, 32)},
		pattern{name: "shared", body: "__ubuf__ int s[4]; asc_atomic_add(s + t % 4, 1);", block: big, want: report.Counters{"atomics": 16, "ubuf_atomic_passes": 128, "atomic_queue": 0}},
	)
}

func TestDataCache(t *testing.T) {
	cache := func(hits, misses, l2 uint64) report.Counters {
		return report.Counters{"cache_hits": hits, "cache_misses": misses, "l2_lines": l2}
	}
	const sweep = "float sum = 0; for (int pass = 0; pass < 2; pass++) for (int i = 0; i < %d; i++) sum += in[i * 32 + t]; out[t] = sum;"
	check(t,
		pattern{name: "fits", body: fmt.Sprintf(sweep, 1024), want: cache(1024, 1024, 1025)},
		pattern{name: "one line too many", body: fmt.Sprintf(sweep, 1025), want: cache(0, 2050, 2051)},
		// 248 KB less 184 KB leave 512 lines.
		pattern{name: "beside shared memory", body: "__ubuf__ float s[47104]; s[t] = 0;" + fmt.Sprintf(sweep, 513), want: cache(0, 1026, 1027)},
		pattern{name: "skipped", body: "out[t] = asc_ldcg(in + t) + asc_ldcg(in + t);", want: cache(0, 0, 3)},
		pattern{name: "kept by a store", body: "in[t] = 1; out[t] = in[31 - t];", want: cache(1, 0, 2)},
		pattern{name: "dropped", body: "float a = in[t]; asc_dcci_single(in); out[t] = a + in[t];", want: cache(0, 2, 3)},
		// The warps run side by side, so the second finds each line although the first reads more than fit.
		pattern{name: "shared by warps", body: "float sum = 0; for (int i = 0; i < 2000; i++) sum += in[i * 32]; out[t] = sum;", block: machine.Dim3{64, 1, 1}, want: cache(2000, 2000, 2002)},
	)
}

func TestCountersDoNotDependOnTheSeed(t *testing.T) {
	patterns := []pattern{{
		body: "float sum = 0; for (int i = 0; i < 40 + t % 7; i++) sum += in[(t * 977 + i * 4099 + blockIdx.x) % 100000]; out[blockIdx.x * 256 + t] = sum;",
		grid: machine.Dim3{5, 1, 1}, block: machine.Dim3{256, 1, 1},
	}}
	first := profiled(t, session.Options{}, patterns)[0].Launches[0].Counters
	if other := profiled(t, session.Options{Seed: new(uint64(7))}, patterns)[0].Launches[0].Counters; !reflect.DeepEqual(first, other) {
		t.Errorf("seed 0 gives %v\nseed 7 gives %v", first, other)
	}
}

func TestBudget(t *testing.T) {
	for limit, want := range map[uint64]report.Status{32: report.StatusOK, 31: report.StatusFault} {
		options := session.Options{Budgets: []profile.Budget{{Counter: "global_lines", Limit: limit}}}
		r := profiled(t, options, []pattern{{body: "\nout[32 * t] = 1;"}})[0]
		if r.Status != want || want == report.StatusFault && r.Findings[0].Source != "out[32 * t] = 1; }" {
			t.Errorf("a budget of %d gives %s: %+v", limit, r.Status, r.Findings)
		}
	}
}

func FuzzParseBudget(f *testing.F) {
	for _, text := range []string{"barriers=0", "barriers", "lines=4", "atomics=-1", "atomics=99999999999999999999"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		budget, err := profile.ParseBudget(text)
		if err != nil {
			return
		}
		if again, err := profile.ParseBudget(fmt.Sprintf("%s=%d", budget.Counter, budget.Limit)); err != nil || again != budget {
			t.Errorf("%q gives %v, and then %v", text, budget, again)
		}
	})
}
