package profile_test

import (
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

func TestCompareClaimsNoMoreThanTheReportsHold(t *testing.T) {
	candidate := func(cost uint64, terms report.Counters, hybrid bool) profile.Candidate {
		launch := report.Launch{Shape: report.Shape{Hybrid: hybrid}, Counters: report.Counters{"estimated_cost": cost, "barriers": 1}, CostTerms: terms}
		return profile.Candidate{Report: &report.Report{Status: report.StatusOK, Launches: []report.Launch{launch}}}
	}
	// The first is a report from before there were terms.
	c, err := profile.Compare([]profile.Candidate{candidate(30, nil, false), candidate(20, report.Counters{"launch": 20}, true)})
	if err != nil || c.Best != 1 || c.Columns[0].Ratio != 1.5 || len(c.Columns[0].Reasons)+len(c.Terms) > 0 || len(c.Counters) != 1 || c.Caveat.IsZero() {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := profile.Compare([]profile.Candidate{candidate(0, nil, false)}); err == nil || err.Error() != "report 1 has no profiled launch" {
		t.Errorf("got %v", err)
	}
}
