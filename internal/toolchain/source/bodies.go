package source

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
)

// DeviceOnly is the function of simtbox/core.h that stands for a body in the host pass. Host code cannot call it.
const DeviceOnly = "__simt_device_only"

var deviceQualifiers = []string{"__global__", "__aicore__", "__simt_vf__", "__simd_vf__", "__simt_callee__", "__simd_callee__", "__callee__"}

// deviceBodies gives the opening brace of each function that is for the device alone, and whose callers need nothing of its body.
func (ts tokens) deviceBodies() (braces []int) {
	for i := 0; i < len(ts); i++ {
		if !slices.Contains(deviceQualifiers, ts[i].text) || ts.at(i-1).text == "define" {
			continue
		}
		brace := ts.bodyAfter(i)
		if brace == 0 {
			continue
		}
		first := slices.Min(append(ts.leadsUpTo(i), i))
		isNeeded := func(t token) bool { return slices.Contains([]string{"__host__", "constexpr", "consteval"}, t.text) }
		if head := ts[first:brace]; !slices.ContainsFunc(head, isNeeded) && !head.deducesResult() && ts.at(i-1).text != "]" {
			braces = append(braces, brace)
		}
		i = ts[brace].partner
	}
	return braces
}

// deducesResult reports whether a function's head has an auto outside its parameters and those of its template.
func (ts tokens) deducesResult() bool {
	depth := 0
	for _, t := range ts {
		switch t.text {
		case "(", "<":
			depth++
		case ")", ">":
			depth--
		case "auto":
			if depth <= 0 || ts[0].text != "template" {
				return true
			}
		}
	}
	return false
}

// bodyAfter gives the opening brace of the function whose head has token i, or 0.
func (ts tokens) bodyAfter(i int) int {
	hasParameters, inInitialisers := false, false
	for k := i; k < i+maxLookahead && ts.at(k).kind != boundary; k = max(k, ts[k].partner) + 1 {
		switch text := ts[k].text; {
		case text == "(":
			hasParameters = true
		case text == ":" && hasParameters:
			inInitialisers = true
		case text == ";" || text == "}" || text == ")":
			return 0
		case text == "{" && (!inInitialisers || slices.Contains([]string{")", "}"}, ts[k-1].text)):
			if !hasParameters || ts[k].partner <= k || !ts[k:ts[k].partner].hasWholeConditionals() {
				return 0
			}
			return k
		}
	}
	return 0
}

// hasWholeConditionals reports whether each branch of an #if among the tokens closes the braces that it opens, and no others.
func (ts tokens) hasWholeConditionals() bool {
	var depths []int
	depth := 0
	for i, t := range ts {
		switch last := len(depths) - 1; {
		case t.directive == "" && t.text == "{":
			depth++
		case t.directive == "" && t.text == "}":
			depth--
		case ts.at(i-1).kind != boundary || ts.at(i-1).text != "#":
		case strings.HasPrefix(t.text, "if"):
			depths = append(depths, depth)
		case strings.HasPrefix(t.text, "el") || t.text == "endif":
			if last < 0 || depths[last] != depth {
				return false
			}
			if t.text == "endif" {
				depths = depths[:last]
			}
		}
	}
	return len(depths) == 0
}

// replaceBodies puts a statement in the place of each body, but for its directives.
func (f *File) replaceBodies(braces []int, statement string) {
	ts, blanked := f.tokens, map[int]bool{}
	var edits []edit
	for _, brace := range braces {
		if ts[brace].partner == brace+1 {
			// A constructor that is empty may be required to be.
			continue
		}
		edits = append(edits, edit{ts[brace].start, ts[brace].end(), "{" + statement})
		for _, t := range ts[brace+1 : ts[brace].partner] {
			if t.kind != boundary && t.directive == ts[brace].directive {
				edits = append(edits, edit{t.start, t.end(), strings.Repeat("\n", strings.Count(t.text, "\n"))})
				blanked[t.start], blanked[t.end()] = true, true
			}
		}
	}
	f.edits = append(slices.DeleteFunc(f.edits, func(e edit) bool { return blanked[e.start] }), edits...)
	f.applyEdits()
}

// WithoutDeviceBodies gives what the host pass reads if it cannot make sense of device code. The vendor's compiler does not
// try to, so such code may use names that only the device pass declares.
func (f *File) WithoutDeviceBodies() *File {
	outline := *f
	outline.edits = slices.Clone(f.edits)
	outline.replaceBodies(f.tokens.deviceBodies(), DeviceOnly+"();")
	return &outline
}

// FaultsDeviceBody reports whether one of the errors lies in a function that WithoutDeviceBodies empties.
func (s *Set) FaultsDeviceBody(diagnostics []report.Finding) bool {
	return slices.ContainsFunc(diagnostics, func(d report.Finding) bool {
		f, _ := s.bodyOf(d)
		return f != nil
	})
}

// bodyOf gives the device function that holds an error, or else the first of its notes.
func (s *Set) bodyOf(d report.Finding) (*File, int) {
	for _, note := range append([]report.Note{{Location: d.Location}}, d.Notes...) {
		f := s.File(note.File)
		if f == nil || d.Severity != report.Error {
			continue
		}
		at := f.tokenAt(note.Line, f.Column(note.Line, note.Column))
		for _, brace := range f.tokens.deviceBodies() {
			if brace < at && at <= f.tokens[brace].partner {
				return f, brace
			}
		}
	}
	return nil, 0
}
