package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// MaxFindings is the number of distinct findings that a report keeps.
const MaxFindings = 100

// Collector groups the findings of one run by their places in the source.
// It is safe for concurrent use.
type Collector struct {
	onFinding Sink

	mu      sync.Mutex
	sources Sources
	// groups is nil at the key of a finding that is suppressed or omitted.
	groups              map[string]*Finding
	kept                []*Finding
	bySeverity          map[Severity]int
	omitted, suppressed int
}

// NewCollector reads source files through read, and tells onFinding of the
// first finding of each group. Either may be nil.
func NewCollector(read func(file string) ([]byte, error), onFinding Sink) *Collector {
	return &Collector{
		onFinding:  onFinding,
		sources:    NewSources(read),
		groups:     map[string]*Finding{},
		bySeverity: map[Severity]int{},
	}
}

// Add is a Sink.
func (c *Collector) Add(finding Finding) {
	if first, isNew := c.add(finding); isNew && c.onFinding != nil {
		c.onFinding(first)
	}
}

func (c *Collector) add(finding Finding) (first Finding, isNew bool) {
	finding.Count = max(finding.Count, 1)
	key := groupKey(&finding)
	c.mu.Lock()
	defer c.mu.Unlock()
	if group, seen := c.groups[key]; seen {
		if group != nil {
			group.absorb(&finding)
		}
		return finding, false
	}
	c.groups[key] = nil
	switch {
	case c.sources.suppress(&finding):
		c.suppressed++
		return finding, false
	case c.bySeverity[finding.Severity] >= MaxFindings && !finding.isLimit():
		c.omitted++
		return finding, false
	}
	c.sources.quote(&finding)
	if finding.Stack == nil && finding.CalledFrom.File != "" {
		finding.Stack = []Location{finding.Location, finding.CalledFrom.Location()}
	}
	c.bySeverity[finding.Severity]++
	c.groups[key] = &finding
	c.kept = append(c.kept, &finding)
	return finding, true
}

func groupKey(f *Finding) string {
	places := []string{f.Place() + f.CalledFrom.Location().Place()}
	if f.Kind == Race {
		// Which access is the finding and which the note depends on the schedule.
		for _, note := range f.Notes {
			places = append(places, note.Place()+note.CalledFrom.Location().Place())
		}
		slices.Sort(places)
	}
	var wording string
	switch {
	case f.Kind == CompileError:
		wording = f.Message
	case f.Mismatch != nil:
		wording = f.Mismatch.Buffer
	case f.Block == nil:
		// One host call can be wrong in several ways.
		wording = strings.Join(strings.FieldsFunc(f.Message, unicode.IsDigit), "")
	}
	return fmt.Sprint(f.Kind, "\x00", f.Severity, "\x00", places, wording)
}

func (f *Finding) isLimit() bool {
	return f.Severity == Error && (f.Kind == Timeout || f.Kind == Limit)
}

// Report gives the findings so far, with the status that they and the exit
// code add up to. Errors come first, each severity in the order of the source.
func (c *Collector) Report(exitCode *int) *Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &Report{
		Version: Version, ExitCode: exitCode, Findings: []Finding{}, Launches: []Launch{},
		Omitted: c.omitted, Suppressed: c.suppressed,
	}
	ordered := slices.Clone(c.kept)
	slices.SortStableFunc(ordered, compareFindings)
	for i, finding := range ordered {
		if i < MaxFindings || finding.isLimit() {
			r.Findings = append(r.Findings, *finding)
		} else {
			r.Omitted++
		}
	}
	r.Status = statusOf(r.Findings, exitCode)
	return r
}

func compareFindings(a, b *Finding) int {
	if a.rank() != b.rank() || a.Kind == CompileError && a.Severity == Error {
		return cmp.Compare(a.rank(), b.rank())
	}
	return cmp.Or(
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Kind, b.Kind),
	)
}

// rank keeps compile errors apart and in the compiler's order, where the first explains the rest.
func (f *Finding) rank() int {
	switch {
	case f.Severity != Error:
		return 2
	case f.Kind != CompileError:
		return 1
	}
	return 0
}

func statusOf(findings []Finding, exitCode *int) Status {
	has := func(kinds ...Kind) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool {
			return f.Severity == Error && (kinds == nil || slices.Contains(kinds, f.Kind))
		})
	}
	switch {
	case has(CompileError):
		return StatusCompileError
	case has(Timeout, Limit):
		return StatusLimit
	case has():
		return StatusFault
	case exitCode != nil && *exitCode != 0:
		return StatusFailed
	}
	return StatusOK
}

// New is the report of a run that ended with these findings, before any program started.
func New(findings ...Finding) *Report {
	collector := NewCollector(nil, nil)
	for _, finding := range findings {
		collector.Add(finding)
	}
	return collector.Report(nil)
}
