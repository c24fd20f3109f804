package source

import (
	"slices"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
)

// The chip's half is a built-in type, so x > 0 ? x : 0 has the type of x + 0.
// Here it is a class that converts both ways, which C++ calls ambiguous.
var ambiguousArms = lazy.Pattern(`^conditional expression is ambiguous.*\b(half|bfloat16_t|float8_e\dm\d_t|hifloat8_t)\b`)

const (
	// armsStart opens a macro of simt_api/detail/narrow_types.h.
	armsStart = "? __SIMT_ARMS(("
	// maxNestedArms bounds the text, which doubles with each level.
	maxNestedArms = 6
)

// ReconcileArms respells each conditional that clang rejected for mixing a
// narrow float with another number, and reports whether there was one.
func (s *Set) ReconcileArms(diagnostics []report.Finding) bool {
	type question struct {
		file  *File
		index int
	}
	// An edit moves the columns after it, so all are found first.
	var questions []question
	for _, d := range diagnostics {
		if !ambiguousArms().MatchString(d.Message) {
			continue
		}
		// Within a macro, a note has the place of the question mark.
		for _, note := range append([]report.Note{{Location: d.Location}}, d.Notes...) {
			if f := s.File(note.File); f != nil {
				questions = append(questions, question{f, f.tokenAt(note.Line, f.Column(note.Line, note.Column))})
			}
		}
	}
	changed := false
	for _, q := range questions {
		if q.file.tokens.are(q.index, "?") && q.file.reconcileArms(q.index) {
			changed = true
		}
	}
	if changed {
		s.finishEdits()
	}
	return changed
}

// tokenAt gives the index of the first token that does not start before the place.
func (f *File) tokenAt(line, column int) int {
	start, _ := f.span(line)
	index, _ := slices.BinarySearchFunc(f.tokens, start+column-1, func(t token, offset int) int { return t.start - offset })
	return index
}

func (f *File) reconcileArms(question int) bool {
	ts := f.tokens
	colon := ts.endOfArm(question + 1)
	last := ts.endOfArm(colon+1) - 1
	nested := 0
	for _, e := range f.edits {
		if e.text == armsStart && e.start == ts[question].start {
			return false
		}
		if e.text == armsStart && e.start > ts[question].start && e.start < ts.at(last).start {
			nested++
		}
	}
	if !ts.are(colon, ":") || colon == question+1 || last == colon || nested >= maxNestedArms {
		return false
	}
	f.replace(ts[question], armsStart)
	f.replace(ts[colon], "), (")
	f.insert(ts[last].end(), "))")
	return true
}

// endOfArm gives the index of the token after the arm that starts at i.
func (ts tokens) endOfArm(i int) int {
	for open := 0; ts.at(i).kind != boundary; i = max(i, ts[i].partner) + 1 {
		switch ts[i].text {
		case "?":
			open++
		case ":":
			if open--; open < 0 {
				return i
			}
		case ",", ";", ")", "]", "}":
			return i
		}
	}
	return i
}
