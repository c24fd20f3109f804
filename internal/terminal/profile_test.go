package terminal

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/report"
)

func TestProfileSumsLaunchesAndPutsTheWorstLineFirst(t *testing.T) {
	launch := report.Launch{
		Shape:     report.Shape{Kernel: "k", Grid: [3]uint32{4, 1, 1}, Block: [3]uint32{8, 4, 1}},
		Counters:  report.Counters{"estimated_cost": 100, "ubuf_accesses": 1, "ubuf_passes": 16},
		CostTerms: report.Counters{"launch": 30, "l2_waits": 70},
		Lines: []report.Line{
			{File: "a.asc", Line: 2, Source: "  cheap(); // \x1b[2J", Counters: report.Counters{"estimated_cost": 10}},
			{File: "a.asc", Line: 3, Source: "free();", Counters: report.Counters{}},
			{File: "a.asc", Line: 4, Source: "dear();", Advised: report.Advised{Advice: []string{"pad it"}}, Counters: report.Counters{"estimated_cost": 60}},
		},
	}
	const want = `k<<<4, dim3(8, 4)>>>: estimated cost 200 in 2 launches
  shared    2 accesses, 32 passes (ideal 2)
  cost      30% starting the launch
            70% waiting for loads from L2: a block has only 1 warp to overlap the waits

   60%  a.asc:4: dear();
        advice:   pad it

   10%  a.asc:2: cheap(); // \x1b[2J

The estimated cost is a ranking of a kernel's variants, not a time.
`
	if got := (Style{}).Profile(&report.Report{Launches: []report.Launch{launch, launch}}); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestProfileTellsLaunchesOnDifferentDataApart(t *testing.T) {
	for want, costs := range map[string][]uint64{
		"cost 70 in launch 1\n\nk<<<1>>>: estimated cost 20 in 2 launches (0, 2)\n": {10, 70, 10},
		"cost 150 in 5 launches, from 10 in launch 3 to 50 in launch 1\n":           {20, 50, 30, 10, 40},
	} {
		var r report.Report
		for _, cost := range costs {
			shape := report.Shape{Kernel: "k", Grid: [3]uint32{1, 1, 1}, Hybrid: true}
			r.Launches = append(r.Launches, report.Launch{Shape: shape, Counters: report.Counters{"estimated_cost": cost}})
		}
		if got := (Style{}).Profile(&r); !strings.Contains(got, want) {
			t.Errorf("%v: want %q in\n%s", costs, want, got)
		}
	}
}

func TestProfileJoinsTheCopiesAndLanesOfLaunches(t *testing.T) {
	launch := func(size uint64) report.Launch {
		counters := report.Counters{
			"copies": 2, "copy_in_bytes": 2 * size, "smallest_copy_bytes": size, "largest_copy_bytes": size,
			"vector_lanes": 64, "vector_lanes_idle": 16, "ub_peak_bytes": size, "pipe_all_barriers": 1,
		}
		lines := []report.Line{{File: "a.asc", Line: 1, Counters: report.Counters{"estimated_cost": 9}}, {File: "a.asc", Line: 2, Counters: counters}}
		return report.Launch{Shape: report.Shape{Kernel: "k", Hybrid: true}, Counters: counters, Lines: lines}
	}
	shown := Style{}.Profile(&report.Report{Launches: []report.Launch{launch(64), launch(32), launch(40), launch(48), launch(56)}})
	for _, row := range []string{"480 bytes in, 0 out; 10 of 32 to 64 bytes each", "75% of 320 lanes in use", "64 bytes at most", "PIPE_ALL  5 barriers"} {
		if strings.Count(shown, row) != 2 {
			t.Errorf("the launch and its line should both have %q:\n%s", row, shown)
		}
	}
}
