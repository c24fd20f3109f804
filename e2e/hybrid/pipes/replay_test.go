package pipes

import (
	"slices"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

func TestEachFindingIsReplayedToItsLine(t *testing.T) {
	t.Parallel()
	sources := map[string]string{"faults": e2etest.Read(t, "testdata", "faults.asc")}
	for _, name := range []string{"copy_past_ub_buffer", "idle_core_skips_sync_all", "vf_over_launch_bounds", "vf_starts_before_copy_in", "wait_for_flag_never_set"} {
		sources[name] = e2etest.Read(t, e2etest.Root(), "e2e", "cases", "hybrid-bug", name+".asc")
	}
	for name, source := range sources {
		program := compile(t, toolchain.WholeProgram, source)
		for _, seed := range seeds {
			rerun, result, err := sessiontest.Of(program, session.Options{Mode: session.ModeCheck, Seed: &seed, Dir: t.TempDir()}).Record(t.Context())
			if err != nil || len(result.Findings) == 0 {
				t.Fatalf("%s has no findings: %v", name, err)
			}
			for i, f := range result.Findings {
				// Each takes several runs, so two seeds share them out.
				if len(result.Findings) > 1 && (i+int(seed))%2 == 1 {
					continue
				}
				r, err := rerun.Record(t.Context(), replay.Request{Finding: &f, Limit: 8})
				if err != nil || r.Focus == nil {
					t.Errorf("%s, seed %d: line %d has no step: %v", name, seed, f.Line, err)
					continue
				}
				step := r.Steps[*r.Focus-r.First]
				if step.Line != f.Line || step.Pipe != f.Pipe && step.Pipe != "S" {
					t.Errorf("%s, seed %d: line %d on %s is replayed to line %d on %s", name, seed, f.Line, f.Pipe, step.Line, step.Pipe)
				}
				m := r.Marks[slices.IndexFunc(r.Marks, func(m replay.Mark) bool { return m.Line == f.Line && m.Kind == f.Kind })]
				if f.Kind == report.Race && (m.Other == nil || m.Other.Line != f.Notes[0].Line) {
					t.Errorf("%s, seed %d: the race of lines %d and %d has the other side %+v", name, seed, f.Line, f.Notes[0].Line, m.Other)
				}
			}
		}
	}
}
