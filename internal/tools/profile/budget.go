// Package profile counts what a kernel's warps do, by launch and source line,
// under the rules of Ascend's memory system.
package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Budget is the most that a counter may reach in any one launch.
type Budget struct {
	Counter string
	Limit   uint64
}

// ParseBudget reads COUNTER=N.
func ParseBudget(text string) (Budget, error) {
	name, number, ok := strings.Cut(text, "=")
	if !ok {
		return Budget{}, fmt.Errorf("%q is not COUNTER=N, such as global_lines=4096", text)
	}
	if err := CheckCounter(name); err != nil {
		return Budget{}, err
	}
	limit, err := strconv.ParseUint(number, 10, 64)
	if err != nil {
		return Budget{}, fmt.Errorf("the budget of %s must be a whole number from 0 up, not %q", name, number)
	}
	return Budget{name, limit}, nil
}

// overrun gives the finding of a launch that is over budget, at the line that
// counts the most.
func (b Budget) overrun(launch *report.Launch, kernel report.Location) (report.Finding, bool) {
	total := launch.Counters[b.Counter]
	if total <= b.Limit {
		return report.Finding{}, false
	}
	finding := report.Finding{
		Kind: report.Budget, Severity: report.Error, Count: 1, Kernel: launch.Kernel, Location: kernel,
		Text: say.F("%s is %d in a launch of %s, over its budget of %d", b.Counter, total, launch.Kernel, b.Limit),
	}
	if len(launch.Lines) > 0 {
		worst := slices.MaxFunc(launch.Lines, func(x, y report.Line) int {
			return cmp.Compare(x.Counters[b.Counter], y.Counters[b.Counter])
		})
		if count := worst.Counters[b.Counter]; count > 0 {
			finding.Location = report.Location{File: worst.File, Line: worst.Line}
			finding.Text = finding.Append("; this line has %d", count)
		}
	}
	return finding, true
}
