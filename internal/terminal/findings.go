package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// maxFrames is how much of a call stack is shown; recursion makes long ones.
const maxFrames = 8

// Finding renders a finding in the manner of a compiler, so that editors can jump to it.
func (s Style) Finding(f report.Finding) string {
	var out strings.Builder
	colour := red
	if f.Severity == report.Warning {
		colour = yellow
	}
	tag := string(f.Kind)
	if f.Count > 1 && f.Kind != report.CompileError {
		tag += fmt.Sprintf(", %d times", f.Count)
	}
	fmt.Fprintf(&out, "%s%s %s %s\n", s.place(f.Location), s.paint(colour, string(f.Severity)+":"),
		s.paint(bold, SafeLines(f.Message)), s.paint(faint, "["+Safe(tag)+"]"))
	out.WriteString(s.excerpt(f.Location, f.Source, colour))
	for _, line := range append(context(f), tests(f)...) {
		fmt.Fprintf(&out, "        %s\n", s.paint(faint, Safe(line)))
	}
	for _, note := range f.Notes {
		fmt.Fprintf(&out, "%s%s %s\n", s.place(note.Location), s.paint(cyan, "note:"), SafeLines(note.Message))
		out.WriteString(s.excerpt(note.Location, note.Source, cyan))
	}
	return out.String()
}

func (s Style) place(at report.Location) string {
	if at.Place() == "" {
		return ""
	}
	return s.paint(bold, Safe(at.Place())+":") + " "
}

// excerpt shows the part of a source line around the column, with a caret under it.
func (s Style) excerpt(at report.Location, source, colour string) string {
	if strings.TrimSpace(source) == "" {
		return ""
	}
	const beforeCaret, afterCaret = 100, 100
	split := min(max(at.Column-1, 0), len(source))
	before, after := []rune(source[:split]), []rune(source[split:])
	if len(before) > beforeCaret {
		before = append([]rune("..."), before[len(before)-beforeCaret:]...)
	}
	if room := beforeCaret + afterCaret - len(before); len(after) > room {
		after = append(after[:room], []rune("...")...)
	}
	lead := Safe(string(before))
	text := fmt.Sprintf("%s %s%s\n", s.paint(faint, fmt.Sprintf("%5d |", at.Line)), lead, Safe(string(after)))
	if at.Column > 0 {
		margin := strings.Repeat(" ", len(fmt.Sprintf("%5d ", at.Line)))
		text += fmt.Sprintf("%s %s%s\n", s.paint(faint, margin+"|"), strings.Repeat(" ", cells(lead)), s.paint(colour, "^"))
	}
	return text
}

// context gives the calls that led to the finding, and the thread unless the message names it.
func context(f report.Finding) []string {
	var lines []string
	for i := 1; i < len(f.Stack); i++ {
		if i > maxFrames {
			lines = append(lines, "and "+Count(len(f.Stack)-i, "outer call"))
			break
		}
		lines = append(lines, fmt.Sprintf("in %s, called at %s", f.Stack[i-1].Function, f.Stack[i].Place()))
	}
	if f.Kernel == "" {
		return lines
	}
	line := "in kernel " + f.Kernel
	if f.Block != nil && !strings.Contains(f.Message, "block "+Index(*f.Block)) {
		line += ", block " + Index(*f.Block)
	}
	if f.Pipe != "" {
		line += ", pipe " + f.Pipe
	}
	if f.Thread != nil && !strings.Contains(f.Message, "thread "+Index(*f.Thread)) {
		line += ", thread " + Index(*f.Thread)
	}
	return append(lines, line)
}

func tests(f report.Finding) []string {
	switch {
	case f.Test == "":
		return nil
	case len(f.OtherTests) == 0:
		return []string{"in test " + f.Test}
	}
	return []string{"in test " + f.Test + ", and also " + someOf(f.OtherTests)}
}

func someOf(names []string) string {
	const shown = 5
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// FailedTests is the line that names the tests with errors, which their framework may have called passed.
func (s Style) FailedTests(r *report.Report) string {
	var names []string
	for _, finding := range r.Findings {
		for _, name := range finding.Tests() {
			if finding.Severity == report.Error && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return ""
	}
	return "simtbox: tests with errors: " + s.paint(red, Safe(someOf(names))) + "\n"
}

// Index writes the index of a block or thread.
func Index(at [3]uint32) string { return machine.Dim3(at).String() }

// Findings renders all of a report's findings, each followed by an empty line.
func (s Style) Findings(r *report.Report) string {
	var out strings.Builder
	for _, finding := range r.Findings {
		out.WriteString(s.Finding(finding) + "\n")
	}
	return out.String()
}

// Interpreted is the line that says why launches of a plain run were slow, or nothing.
func (s Style) Interpreted(r *report.Report) string {
	interpreted := slices.DeleteFunc(slices.Clone(r.Launches), func(l report.Launch) bool { return l.Interpreted == "" })
	if len(interpreted) == 0 {
		return ""
	}
	first := interpreted[0]
	line := fmt.Sprintf("simtbox: %s was interpreted, which is slower: %s", first.Kernel, first.Interpreted)
	if len(interpreted) > 1 && r.OmittedLaunches == 0 {
		line += fmt.Sprintf(" (the first of %d interpreted launches)", len(interpreted))
	}
	return s.paint(faint, Safe(line)) + "\n"
}

// Summary is the last line of a run, such as "simtbox: 2 errors, 1 warning in 3 launches".
func (s Style) Summary(r *report.Report) string {
	counts := map[report.Severity]int{}
	for _, finding := range r.Findings {
		counts[finding.Severity]++
	}
	text := s.paint(green, "no errors")
	if n := counts[report.Error]; n > 0 {
		text = s.paint(red, Count(n, "error"))
	}
	if n := counts[report.Warning]; n > 0 {
		text += ", " + s.paint(yellow, Count(n, "warning"))
	}
	if launches := len(r.Launches) + r.OmittedLaunches; launches > 0 {
		text += " in " + Count(launches, "launch")
	}
	if r.Seeds > 0 {
		text += " under " + Count(r.Seeds, "seed")
	}
	if r.Omitted > 0 {
		text += fmt.Sprintf("; %d more not shown", r.Omitted)
	}
	if r.Suppressed > 0 {
		text += fmt.Sprintf("; %d ignored by comments", r.Suppressed)
	}
	if r.ExitCode != nil && *r.ExitCode != 0 {
		text += fmt.Sprintf("; the program returned %d", *r.ExitCode)
	}
	if r.Status == report.StatusCancelled {
		text = "interrupted; so far " + text
	}
	return "simtbox: " + text + "\n"
}
