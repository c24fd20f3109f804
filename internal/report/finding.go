package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/internal/say"
)

// Location is a place in the user's source. In a module without line tables
// it is a function and an offset into the code section instead.
type Location struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
	Function string `json:"function,omitempty"`
	Offset   uint32 `json:"offset,omitempty"`
	// CalledFrom is set for host code in a header, such as a class that wraps a buffer.
	CalledFrom Caller `json:"called_from,omitzero"`
}

// Caller is the innermost line outside headers that has led to a place.
type Caller struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Location is zero without a caller.
func (c Caller) Location() Location { return Location{File: c.File, Line: c.Line} }

// OutsideHeaders gives the caller of host code in a header, whose own line serves many calls, and any other place as it is.
func OutsideHeaders(l Location) Location { return cmp.Or(l.CalledFrom.Location(), l) }

// Place writes the location as compilers do, or by function and offset.
func (l Location) Place() string {
	switch {
	case l.File == "" && l.Function == "" && l.Offset == 0:
		return ""
	case l.File == "":
		return fmt.Sprintf("%s+%#x", l.Function, l.Offset)
	case l.Line == 0:
		return l.File
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// Finding is a fault or a warning, with the number of times that it occurred.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	say.Text
	Count int `json:"count"`
	Location
	// Source is the text of the line.
	Source string `json:"source,omitempty"`
	Kernel string `json:"kernel,omitempty"`
	// Launch counts the run's launches from 0. Like Block and Thread, it is that of the first occurrence.
	Launch *int       `json:"launch,omitempty"`
	Block  *[3]uint32 `json:"block,omitempty"`
	Thread *[3]uint32 `json:"thread,omitempty"`
	// Pipe is S, V, MTE2 or MTE3 in a hybrid kernel.
	Pipe string `json:"pipe,omitempty"`
	// Op is what this side of a race does.
	Op Op `json:"op,omitempty"`
	// Test is the test case in which it first occurred, and OtherTests are the next few.
	Test       string   `json:"test,omitempty"`
	OtherTests []string `json:"other_tests,omitempty"`
	// Stack lists the calls that led here, innermost first.
	Stack []Location `json:"stack,omitempty"`
	Notes []Note     `json:"notes"`
	// Mismatch has the figures of a finding of that kind.
	Mismatch *Difference `json:"mismatch,omitempty"`
}

// maxOtherTests bounds OtherTests, since one bug can show in thousands of cases.
const maxOtherTests = 20

// Tests lists Test and OtherTests.
func (f *Finding) Tests() []string {
	if f.Test == "" {
		return nil
	}
	return append([]string{f.Test}, f.OtherTests...)
}

// absorb counts further occurrences.
func (f *Finding) absorb(more *Finding) {
	f.Count += more.Count
	for _, test := range more.Tests() {
		if f.Test == "" {
			f.Test = test
		} else if test != f.Test && len(f.OtherTests) < maxOtherTests && !slices.Contains(f.OtherTests, test) {
			f.OtherTests = append(slices.Clip(f.OtherTests), test)
		}
	}
}

// Note points at another place that explains a finding.
type Note struct {
	say.Text
	Location
	Source string `json:"source,omitempty"`
	// Block, Thread and Op are of the other access of a race.
	Block  *[3]uint32 `json:"block,omitempty"`
	Thread *[3]uint32 `json:"thread,omitempty"`
	Op     Op         `json:"op,omitempty"`
}

// Op tells the two accesses of a line such as x += 1 apart.
type Op string

// The sides of a race. An atomic update writes.
const (
	Read  Op = "read"
	Write Op = "write"
)

// OpOf gives Write or Read.
func OpOf(writes bool) Op {
	if writes {
		return Write
	}
	return Read
}

// Verb words the access.
func (op Op) Verb() say.Phrase {
	if op == Write {
		return "writes"
	}
	return "reads"
}

// Sink takes findings as they arise. It may be called from any goroutine.
type Sink func(Finding)

// Severity says whether a finding fails the run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Kind is the class of a finding.
type Kind string

// The kinds of finding.
const (
	CompileError      Kind = "compile-error"
	InvalidLaunch     Kind = "invalid-launch"
	Assert            Kind = "assert"
	Trap              Kind = "trap"
	StackOverflow     Kind = "stack-overflow"
	Timeout           Kind = "timeout"
	Limit             Kind = "limit"
	OutOfBounds       Kind = "out-of-bounds"
	UseAfterFree      Kind = "use-after-free"
	HostPointer       Kind = "host-pointer"
	DevicePointer     Kind = "device-pointer"
	Misaligned        Kind = "misaligned"
	Uninitialized     Kind = "uninitialized"
	Race              Kind = "race"
	WarpMisuse        Kind = "warp-misuse"
	Deadlock          Kind = "deadlock"
	BarrierDivergence Kind = "barrier-divergence"
	APIMisuse         Kind = "api-misuse"
	Leak              Kind = "leak"
	StaleRead         Kind = "stale-read"
	Portability       Kind = "portability"
	Budget            Kind = "budget"
	SeedDependent     Kind = "seed-dependent"
	Unsupported       Kind = "unsupported"
	Undefined         Kind = "undefined"
	NaN               Kind = "nan"
	Mismatch          Kind = "mismatch"
)

// AddNote points at a place, unless that is unknown.
func AddNote(notes []Note, at Location, format say.Phrase, args ...any) []Note {
	if at.Place() == "" {
		return notes
	}
	return append(notes, Note{Text: say.F(format, args...), Location: at})
}
