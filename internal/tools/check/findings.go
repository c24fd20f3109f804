package check

import (
	"cmp"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/report"
)

// findings words only the first occurrence of each finding, and counts the rest.
type findings struct {
	sink report.Sink
	seen map[findingKey]*repeats
	// unflushed have been repeated since the sink last heard of them.
	unflushed []*repeats
	// held wait for the end of the run, since a later finding may explain them.
	held []findingKey
	// test is that of the latest task.
	test string
}

type findingKey struct {
	kind        report.Kind
	warning     bool
	site, other *interp.Site
	// call is where the host takes part, or the line of an access that has several sites.
	call report.Location
}

type repeats struct {
	finding report.Finding
	count   int
	held    bool
}

// repeated counts more occurrences of a finding, or reports false for a new one.
func (f *findings) repeated(key findingKey, count int) bool {
	r := f.seen[key]
	if r == nil {
		return false
	}
	if r.count == 0 && count > 0 && !r.held {
		r.finding.Test, f.unflushed = f.test, append(f.unflushed, r)
	}
	r.count += count
	return true
}

func (f *findings) add(key findingKey, count int, finding report.Finding) {
	finding.Count, finding.Test = count, cmp.Or(finding.Test, f.test)
	if key.warning {
		finding.Severity = report.Warning
	}
	f.seen[key] = &repeats{finding: finding}
	f.sink(finding)
}

// hold is add for a finding that release may drop.
func (f *findings) hold(key findingKey, count int, finding report.Finding) {
	if key.warning {
		finding.Severity = report.Warning
	}
	finding.Test = cmp.Or(finding.Test, f.test)
	f.seen[key], f.held = &repeats{finding, count, true}, append(f.held, key)
}

// addTentative holds a finding that a race may yet explain, except in a replay,
// which ties a finding to the step in which it arrives.
func (f *findings) addTentative(w *interp.Warp, key findingKey, count int, finding report.Finding) {
	if w.Block.Stepping {
		f.add(key, count, finding)
	} else {
		f.hold(key, count, finding)
	}
}

func (f *findings) releaseHeld(explained func(findingKey) bool) {
	for _, key := range f.held {
		if !explained(key) {
			f.unflushed = append(f.unflushed, f.seen[key])
		}
	}
	f.flush()
}

// report counts a finding, which is worded only if it is new.
func (f *findings) report(key findingKey, count int, word func() report.Finding) {
	if !f.repeated(key, count) {
		f.add(key, count, word())
	}
}

func (f *findings) flush() {
	for _, r := range f.unflushed {
		r.finding.Count, r.count = r.count, 0
		f.sink(r.finding)
	}
	f.unflushed = f.unflushed[:0]
}

// The rules word their findings with these.
var (
	note = report.AddNote
	at   = interp.At
)
