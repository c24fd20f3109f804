// Package source reads the user's files and respells them for clang: it decodes
// them, finds the headers that they include, and decides what each __ubuf__ and
// __gm__ means. Every line keeps its number.
package source

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// File is one of the user's files.
type File struct {
	// Name is the file's cleaned path, as findings give it.
	Name string
	// Text is the decoded file, and Respelled is what clang is to read.
	Text, Respelled string
	// Changed reports whether Respelled differs from the bytes that were read.
	Changed bool
	// Includes are the user's files that it may include.
	Includes []*File
	// Remarks are the portability warnings and broken rules that its tokens show.
	Remarks []report.Finding

	// foreignHeaders are the names that it includes and the user has no file of.
	foreignHeaders []Word

	tokens     tokens
	lineStarts []int
	edits      []edit
	// edited has the offset at which each edit starts.
	edited map[int]bool
	// refused has the opening brace of each function that Refuse has emptied.
	refused map[int]bool
}

// edit replaces the bytes from start to end, and never adds or removes a line.
type edit struct {
	start, end int
	text       string
}

func newFile(name string, saved []byte) *File {
	f := &File{Name: name, Text: textfile.Decode(saved), lineStarts: []int{0}, edited: map[int]bool{}, refused: map[int]bool{}}
	f.Changed, f.tokens = f.Text != string(saved), lex(f.Text)
	for i := range len(f.Text) {
		if f.Text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	return f
}

func (f *File) replace(t token, text string) { f.edit(edit{t.start, t.end(), text}) }

func (f *File) insert(at int, text string) { f.edit(edit{at, at, text}) }

func (f *File) edit(e edit) { f.edits, f.edited[e.start] = append(f.edits, e), true }

func (f *File) remark(t token, kind report.Kind, severity report.Severity, message say.Text) {
	f.Remarks = append(f.Remarks, report.Finding{Kind: kind, Severity: severity, Text: message, Location: f.locate(t)})
}

func (f *File) applyEdits() {
	slices.SortStableFunc(f.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var text strings.Builder
	done, applied := 0, f.edits[:0]
	for _, e := range f.edits {
		if e.start >= done {
			text.WriteString(f.Text[done:e.start])
			text.WriteString(e.text)
			done, applied = e.end, append(applied, e)
		}
	}
	f.edits, f.Respelled = applied, text.String()+f.Text[done:]
	f.Changed = f.Changed || len(applied) > 0
}

func (f *File) locate(t token) report.Location {
	line := sort.SearchInts(f.lineStarts, t.start+1)
	return report.Location{File: f.Name, Line: line, Column: t.start - f.lineStarts[line-1] + 1}
}

// span gives the offsets of a line, which is empty if there is no such line.
func (f *File) span(line int) (start, end int) {
	switch {
	case line < 1 || line > len(f.lineStarts):
		return len(f.Text), len(f.Text)
	// The end of the file counts as the last line's line feed.
	case line == len(f.lineStarts):
		return f.lineStarts[line-1], len(f.Text) + 1
	}
	return f.lineStarts[line-1], f.lineStarts[line]
}

// Column turns a column of Respelled into one of Text.
func (f *File) Column(line, column int) int {
	start, end := f.span(line)
	first := sort.Search(len(f.edits), func(i int) bool { return f.edits[i].start >= start })
	for _, e := range f.edits[first:] {
		editColumn := e.start - start + 1
		if e.start >= end || column <= editColumn {
			break
		}
		column = max(column-len(e.text)+e.end-e.start, editColumn)
	}
	return column
}

func (f *File) tokensOn(line int) tokens {
	start, end := f.span(line)
	from := func(offset int) int {
		return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].start >= offset })
	}
	return f.tokens[from(start):from(end)]
}

// Word is a name in the code, outside comments and strings.
type Word struct {
	Text string
	report.Location
}

// Words lists the names on a line.
func (f *File) Words(line int) (words []Word) {
	for _, t := range f.tokensOn(line) {
		if t.kind == identifier {
			words = append(words, Word{t.text, f.locate(t)})
		}
	}
	return words
}

// Qualifiers lists the tokens that lead up to a name on a line, within its declaration.
func (f *File) Qualifiers(line int, name string) (words []string) {
	for _, t := range f.tokensOn(line) {
		if t.text == name {
			for _, i := range f.tokens.leadsUpTo(f.tokenAt(line, f.locate(t).Column)) {
				words = append(words, f.tokens[i].text)
			}
			break
		}
	}
	return words
}

// Mentions lists where a name stands in the code.
func (f *File) Mentions(name string) (places []report.Location) {
	for _, t := range f.tokens {
		if t.kind == identifier && t.text == name {
			places = append(places, f.locate(t))
		}
	}
	return places
}

// Reach lists the file and then all that it may include, each once.
func (f *File) Reach() []*File {
	files, seen := []*File{f}, map[*File]bool{f: true}
	for i := 0; i < len(files); i++ {
		for _, included := range files[i].Includes {
			if !seen[included] {
				files, seen[included] = append(files, included), true
			}
		}
	}
	return files
}

// Macros lists the names that the file defines.
func (f *File) Macros() (names []string) {
	for i := range f.tokens {
		if f.tokens.are(i, "#", "define") {
			names = append(names, f.tokens.at(i+2).text)
		}
	}
	return names
}
