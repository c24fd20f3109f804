// Package search runs a program under many seeds, and if its output depends on
// the schedule, finds the first write at which two seeds part.
package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Run runs the program with a seed and the same input each time. A tool that is
// a machine.Observer must be told of its events too.
type Run func(ctx context.Context, seed uint64, tools ...interp.Tool) (Outcome, error)

// Outcome is what a run leaves.
type Outcome struct {
	*report.Report
	// Files has a hash of each file that it wrote.
	Files map[string]uint64
}

// trial is the Outcome of one seed.
type trial struct {
	Outcome
	seed    uint64
	copies  *copies
	effects *effects
	prints  prints
}

// Seeds runs count seeds from first on. It gives the report of the first, with
// the findings that only later ones have, and one more if their outputs differ.
func (run Run) Seeds(ctx context.Context, first uint64, count int, sources func(string) ([]byte, error)) (*report.Report, error) {
	var base, rival *trial
	var worst difference
	findings, differing, tried := report.NewCollector(sources, nil), 0, 0
	distinct := report.NewCollector(nil, func(finding report.Finding) {
		if tried > 0 {
			finding.Notes = append(finding.Notes, report.Note{Text: say.F("found with --seed %d", first+uint64(tried))})
		}
		findings.Add(finding)
	})
	last := report.StatusOK
	for ; tried < count && (last == report.StatusOK || last == report.StatusFailed || last == report.StatusFault); tried++ {
		t, err := run.try(ctx, first+uint64(tried))
		if err != nil {
			return nil, err
		}
		last = t.Status
		if base == nil {
			base = t
		}
		for _, finding := range t.Findings {
			distinct.Add(finding)
		}
		if d := compare(base, t); !d.what.IsZero() && last != report.StatusCancelled && last != report.StatusLimit {
			differing++
			if rival == nil || d.visible && !worst.visible {
				rival, worst = t, d
			}
		}
	}
	if rival != nil && ctx.Err() == nil {
		finding, err := run.blame(ctx, base, rival, worst)
		if err != nil && ctx.Err() == nil {
			return nil, err
		}
		// A difference that neither shows nor has a place is not worth a warning.
		if worst.visible || finding.Place() != "" {
			finding.Notes = append(finding.Notes, report.Note{Text: say.F("%d of the %d other seeds differ from seed %d", differing, tried-1, first)})
			findings.Add(finding)
		}
	}
	result, merged := *base.Report, findings.Report(base.ExitCode)
	result.Findings, result.Omitted, result.Seeds = merged.Findings, max(base.Omitted, merged.Omitted), tried
	switch {
	case last == report.StatusCancelled:
		result.Status = last
	case merged.Status != report.StatusOK:
		result.Status = merged.Status
	}
	return &result, nil
}

func (run Run) try(ctx context.Context, seed uint64) (t *trial, err error) {
	t = &trial{seed: seed, copies: &copies{}, effects: &effects{}, prints: prints{}}
	t.Outcome, err = run(ctx, seed, t.copies, t.effects, t.prints)
	return t, err
}

// blame explains a difference, unless the first seed differs as much from itself.
func (run Run) blame(ctx context.Context, base, rival *trial, d difference) (report.Finding, error) {
	again, err := run.try(ctx, base.seed)
	if err != nil {
		return report.Finding{}, err
	}
	if own := compare(base, again); !own.what.IsZero() && own.visible == d.visible && ctx.Err() == nil {
		reason := cmp.Or(again.Doubt(), say.F("the program reads something that is not replayed"))
		message := say.F("seeds cannot be compared, since two runs of seed %d %s; %s", base.seed, own.what, reason)
		return report.Finding{Kind: report.SeedDependent, Severity: report.Warning, Text: message}, nil
	}
	return run.explain(ctx, base, rival, d)
}

// difference says what tells two runs apart. One that is not visible stays within the program.
type difference struct {
	what    say.Text
	visible bool
}

func compare(a, b *trial) difference {
	sameData := slices.EqualFunc(a.copies.sorted(), b.copies.sorted(), func(x, y hostCopy) bool { return x.hash == y.hash || x.hash == 0 || y.hash == 0 })
	switch line, differs := differentLine(a.Stdout+a.Stderr, b.Stdout+b.Stderr, sameData && maps.Equal(a.prints, b.prints)); {
	case differs:
		return difference{say.F("print different output: %s", line), true}
	case (a.ExitCode == nil) != (b.ExitCode == nil) || a.ExitCode != nil && *a.ExitCode != *b.ExitCode:
		return difference{say.F("end differently"), true}
	case sameData && a.ExitCode != nil && partingLaunch(a, b) >= 0:
		return difference{say.F("give the same output, but leave different data on the device"), false}
	case sameData:
		return difference{}
	case a.ExitCode == nil:
		return difference{say.F("leave different buffers"), true}
	}
	var files []string
	for name, hash := range a.Files {
		if b.Files[name] != hash {
			files = append(files, name)
		}
	}
	if len(files) > 0 {
		return difference{say.F("write different bytes to %s", slices.Min(files)), true}
	}
	return difference{say.F("give the same output, but copy different data back from the device"), false}
}

// differentLine quotes a line that only a has, and one that only b has. Order
// does not count, since threads print in any. If they print the same values,
// not even their breaking into each other's lines does.
func differentLine(a, b string, sameValues bool) (quoted say.Text, differs bool) {
	if a == b || sameValues && histogram(a) == histogram(b) {
		return say.Text{}, false
	}
	onlyA, okA := firstSurplus(a, b)
	onlyB, okB := firstSurplus(b, a)
	return say.F("%s against %s", onlyA, onlyB), okA || okB
}

func histogram(text string) (counts [256]int) {
	for i := range len(text) {
		counts[text[i]]++
	}
	return counts
}

func firstSurplus(text, other string) (quoted say.Text, ok bool) {
	remaining := map[string]int{}
	for line := range strings.Lines(other) {
		remaining[line]++
	}
	for line := range strings.Lines(text) {
		remaining[line]--
		if remaining[line] < 0 {
			return say.F("%.60q", strings.TrimSuffix(line, "\n")), true
		}
	}
	return say.F("nothing"), false
}
