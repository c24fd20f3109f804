package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/say"
)

func at(line int) Location { return Location{File: "a.asc", Line: line} }

func finding(kind Kind, severity Severity, line int, notes ...int) Finding {
	f := Finding{Kind: kind, Severity: severity, Text: say.English("m"), Location: at(line), Block: &[3]uint32{}}
	for _, note := range notes {
		f.Notes = append(f.Notes, Note{Text: say.English("n"), Location: at(note)})
	}
	return f
}

func collect(source string, findings ...Finding) *Report {
	collector := NewCollector(func(string) ([]byte, error) { return []byte(source), nil }, nil)
	for _, f := range findings {
		collector.Add(f)
	}
	return collector.Report(nil)
}

func outline(r *Report) []string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s@%d*%d", f.Kind, f.Line, f.Count))
	}
	return lines
}

func TestFindingsAreGroupedAndOrdered(t *testing.T) {
	findings := []Finding{
		finding(Leak, Warning, 1), finding(Race, Error, 7, 5), finding(OutOfBounds, Error, 3, 20),
		finding(Race, Error, 5, 7), finding(OutOfBounds, Error, 3, 21), finding(Race, Error, 7, 6),
	}
	want := []string{"out-of-bounds@3*2", "race@7*2", "race@7*1", "leak@1*1"}
	if got := outline(collect("", findings...)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCapKeepsErrorsAndTheLimit(t *testing.T) {
	var findings []Finding
	for line := 1; line <= 150; line++ {
		findings = append(findings, finding(Leak, Warning, line), finding(Race, Error, line))
	}
	r := collect("", append(findings, finding(Timeout, Error, 999))...)
	if len(r.Findings) != MaxFindings+1 || r.Omitted != 200 || r.Status != StatusLimit {
		t.Errorf("got %d findings, %d omitted and %s", len(r.Findings), r.Omitted, r.Status)
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Warning }) {
		t.Error("a warning took the place of an error")
	}
}

func TestIgnoreComments(t *testing.T) {
	for _, c := range []struct {
		source  string
		finding Finding
		ignored bool
	}{
		{"x = 1; // simtbox:ignore race", finding(Race, Error, 1), true},
		{"x = 1; /* simtbox:ignore leak, race */", finding(Race, Error, 1), true},
		{"x = '\"'; //simtbox:ignore race: any value will do\r\n", finding(Race, Error, 1), true},
		{"x = 1; // simtbox:ignore race\ny = x;", finding(Race, Error, 2, 1), true},
		{"x = 1; // simtbox:ignore race\ny = x;", finding(Race, Error, 2), false},
		{"x = 1; // simtbox:ignore leak but not the race", finding(Race, Error, 1), false},
		{"x = 1; // simtbox:ignore", finding(Race, Error, 1), false},
		{`puts("// simtbox:ignore race");`, finding(Race, Error, 1), false},
		{"for (;;); // simtbox:ignore timeout", finding(Timeout, Error, 1), false},
		{"oops // simtbox:ignore compile-error", finding(CompileError, Error, 1), false},
	} {
		r := collect(c.source, c.finding)
		if ignored := r.Suppressed == 1 && r.Status == StatusOK; ignored != c.ignored || ignored != (len(r.Findings) == 0) {
			t.Errorf("%q: got %+v, want ignored to be %v", c.source, r, c.ignored)
		}
	}
}

func TestStatusIsTheFirstThatApplies(t *testing.T) {
	findings := []Finding{
		finding(CompileError, Error, 1), finding(Limit, Error, 1), finding(Race, Error, 1), finding(Leak, Warning, 1),
	}
	three := 3
	for i, want := range []Status{StatusCompileError, StatusLimit, StatusFault, StatusFailed} {
		if got := statusOf(findings[i:], &three); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	text, err := json.Marshal(New(finding(Trap, Error, 1)))
	if err != nil || !strings.Contains(string(text), `"notes":[]`) || !strings.Contains(string(text), `"launches":[]`) {
		t.Errorf("got %s (%v)", text, err)
	}
}

func FuzzIgnoredKinds(f *testing.F) {
	f.Add(`x = "\""; /* simtbox:ignore race, leak */`)
	f.Fuzz(func(t *testing.T, line string) {
		for _, kind := range ignoredKinds(line) {
			if !strings.Contains(line, kind) {
				t.Errorf("%q is not in %q", kind, line)
			}
		}
	})
}

func TestEachCallerOfAHeaderHasItsOwnFinding(t *testing.T) {
	source := func(string) ([]byte, error) { return []byte("a();\nb();\nc(); // simtbox:ignore leak\n"), nil }
	collector := NewCollector(source, nil)
	for _, line := range []int{1, 2, 2, 3} {
		at := Location{File: "host.h", Line: 1, CalledFrom: Caller{File: "k.asc", Line: line}}
		collector.Add(Finding{Kind: Leak, Severity: Warning, Location: at})
	}
	r := collector.Report(nil)
	if len(r.Findings) != 2 || r.Findings[1].Count != 2 || r.Findings[1].Stack[1].Place() != "k.asc:2" || r.Suppressed != 1 {
		t.Errorf("the report is %+v", r)
	}
}
