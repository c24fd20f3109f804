package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

func TestFinding(t *testing.T) {
	here := report.Location{File: "a.asc", Line: 9, Column: 12, Function: "put"}
	got := Style{}.Finding(report.Finding{
		Kind: report.OutOfBounds, Severity: report.Error, Text: say.English("thread (1,0,0) writes z[8]"), Count: 3,
		Location: here, Source: "\t/* 中 */ z[i] = 0;",
		Kernel: "k", Block: &[3]uint32{2, 0, 0}, Thread: &[3]uint32{1, 0, 0},
		Stack: []report.Location{here, {File: "a.asc", Line: 14, Column: 5, Function: "k"}},
		Notes: []report.Note{{Text: say.English("allocated here"), Location: report.Location{File: "a.asc", Line: 31}, Source: "f();"}},
	})
	const want = `a.asc:9:12: error: thread (1,0,0) writes z[8] [out-of-bounds, 3 times]
    9 |     /* 中 */ z[i] = 0;
      |              ^
        in put, called at a.asc:14:5
        in kernel k, block (2,0,0)
a.asc:31: note: allocated here
   31 | f();
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "\x1b]0;title\a\u009b2J\u202e\r"
	got := Style{}.Finding(report.Finding{
		Text: say.English(hostile), Location: report.Location{File: hostile, Line: 1, Column: 99}, Source: hostile, Kernel: hostile,
		Notes: []report.Note{{Text: say.English(hostile), Location: report.Location{Function: hostile}}},
	})
	if strings.ContainsAny(got, "\x1b\a\u009b\u202e\r") {
		t.Errorf("got %q", got)
	}
}

func TestProgressKeepsOutOfTheProgramsOutput(t *testing.T) {
	var screen strings.Builder
	p := &Progress{screen: &screen, columns: 80}
	launch := &machine.Launch{Kernel: &ir.Kernel{Kernel: hostabi.Kernel{Name: "k"}}, Grid: machine.Dim3{4, 1, 1}}
	p.LaunchStarted(nil, launch)
	p.BlocksRan(launch, 0, 0, 1, 0, 0)
	line := p.current.Load().line(p.current.Load().since.Add(time.Second), say.Language{})
	p.show(line)
	if _, err := (sharedScreen{p, &screen}).Write([]byte("no newline")); err != nil {
		t.Fatal(err)
	}
	p.show(line)
	if want := eraseLine + "[=====               ] 1/4 blocks, 1.0s, k" + eraseLine + "no newline"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}

func TestInterpretedAndOmittedLaunchesAreTold(t *testing.T) {
	slow := report.Launch{Shape: report.Shape{Kernel: "k"}, Interpreted: "f is recursive"}
	r := &report.Report{Launches: []report.Launch{{}, slow, slow}}
	want := "simtbox: k was interpreted, which is slower: f is recursive (the first of 2 interpreted launches)\n"
	if got := (Style{}).Interpreted(r); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	r.OmittedLaunches = 4
	if got, want := (Style{}).Summary(r), "simtbox: no errors in 7 launches\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
