package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxFrames is how much of a call stack is shown; recursion makes long ones.
const maxFrames = 8

// prefix starts our own lines among the program's.
const prefix = "simtbox: "

// Finding renders a finding in the manner of a compiler, so that editors can jump to it.
func (s Style) Finding(f report.Finding) string {
	var out strings.Builder
	colour, label := red, say.Phrase("error: ")
	if f.Severity == report.Warning {
		colour, label = yellow, "warning: "
	}
	tag := string(f.Kind)
	if f.Count > 1 && f.Kind != report.CompileError {
		tag = s.F("%s, %d times", tag, f.Count)
	}
	fmt.Fprintf(&out, "%s%s%s %s\n", s.place(f.Location), s.label(colour, label),
		s.paint(bold, SafeLines(s.Of(f.Text))), s.paint(faint, "["+Safe(tag)+"]"))
	out.WriteString(s.excerpt(f.Location, f.Source, colour))
	for _, line := range append(context(f), tests(f)...) {
		fmt.Fprintf(&out, "        %s\n", s.paint(faint, Safe(s.Of(line))))
	}
	for _, note := range f.Notes {
		fmt.Fprintf(&out, "%s%s%s\n", s.place(note.Location), s.label(cyan, "note: "), SafeLines(s.Of(note.Text)))
		out.WriteString(s.excerpt(note.Location, note.Source, cyan))
		if caller := note.CalledFrom.Location().Place(); caller != "" {
			fmt.Fprintf(&out, "        %s\n", s.paint(faint, Safe(s.F("in %s, called at %s", note.Function, caller))))
		}
	}
	return out.String()
}

// label paints a word with its colon. The space after it is English; a Chinese colon has its own.
func (s Style) label(colour string, label say.Phrase) string {
	text := s.F(label)
	word := strings.TrimRight(text, " ")
	return s.paint(colour, word) + text[len(word):]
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
func context(f report.Finding) []say.Text {
	var lines []say.Text
	for i := 1; i < len(f.Stack); i++ {
		if i > maxFrames {
			lines = append(lines, say.F("and %s", say.Count(len(f.Stack)-i, "outer call")))
			break
		}
		lines = append(lines, say.F("in %s, called at %s", f.Stack[i-1].Function, f.Stack[i].Place()))
	}
	if f.Kernel == "" {
		return lines
	}
	line := say.F("in kernel %s", f.Kernel)
	if f.Launch != nil && *f.Launch > 0 {
		line = line.Append(", launch %d", *f.Launch)
	}
	if f.Block != nil && !strings.Contains(f.Message, "block "+Index(*f.Block)) {
		line = line.Append(", block %s", Index(*f.Block))
	}
	if f.Pipe != "" {
		line = line.Append(", pipe %s", f.Pipe)
	}
	if f.Thread != nil && !strings.Contains(f.Message, "thread "+Index(*f.Thread)) {
		line = line.Append(", thread %s", Index(*f.Thread))
	}
	return append(lines, line)
}

func tests(f report.Finding) []say.Text {
	switch {
	case f.Test == "":
		return nil
	case len(f.OtherTests) == 0:
		return []say.Text{say.F("in test %s", f.Test)}
	}
	return []say.Text{say.F("in test %s, and also %s", f.Test, someOf(f.OtherTests))}
}

func someOf(names []string) say.Text {
	const shown = 5
	if len(names) > shown {
		return say.F("%s and more", strings.Join(names[:shown], ", "))
	}
	return say.Name(strings.Join(names, ", "))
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
	return prefix + s.F("tests with errors: %s", s.paint(red, Safe(s.Of(someOf(names))))) + "\n"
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
	line := prefix + s.F("%s was interpreted, which is slower: %s", first.Kernel, say.Text{Message: first.Interpreted, Chinese: first.ChineseInterpreted})
	if len(interpreted) > 1 && r.OmittedLaunches == 0 {
		line += s.F(" (the first of %d interpreted launches)", len(interpreted))
	}
	return s.paint(faint, Safe(line)) + "\n"
}

// Summary is the last line of a run, such as "simtbox: 2 errors, 1 warning in 3 launches".
func (s Style) Summary(r *report.Report) string {
	counts := map[report.Severity]int{}
	for _, finding := range r.Findings {
		counts[finding.Severity]++
	}
	text := s.painted(green, say.F("no errors"))
	if n := counts[report.Error]; n > 0 {
		text = s.painted(red, say.Count(n, "error"))
	}
	if n := counts[report.Warning]; n > 0 {
		text = say.F("%s, %s", text, s.painted(yellow, say.Count(n, "warning")))
	}
	if launches := len(r.Launches) + r.OmittedLaunches; launches > 0 {
		text = say.F("%s in %s", text, say.Count(launches, "launch"))
	}
	if r.Seeds > 0 {
		text = say.F("%s under %s", text, say.Count(r.Seeds, "seed"))
	}
	if r.Omitted > 0 {
		text = text.Append("; %d more not shown", r.Omitted)
	}
	if r.Suppressed > 0 {
		text = text.Append("; %d ignored by comments", r.Suppressed)
	}
	if r.ExitCode != nil && *r.ExitCode != 0 {
		text = text.Append("; the program returned %d", *r.ExitCode)
	}
	if r.Status == report.StatusCancelled {
		text = say.F("interrupted; so far %s", text)
	}
	return prefix + s.Of(text) + "\n"
}
