package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/simtbox/simtbox/internal/lazy"
)

// maxSourceText bounds the text of a line in a report.
const maxSourceText = 1000

// Sources reads the user's files as a report needs them.
type Sources struct {
	read  func(file string) ([]byte, error)
	lines map[string][]string
}

// NewSources reads files through read, which may be nil.
func NewSources(read func(file string) ([]byte, error)) Sources {
	return Sources{read: read, lines: map[string][]string{}}
}

// Text is the line at a place, as a report quotes it: a long one ends in "...".
func (s *Sources) Text(at Location) string {
	line := s.line(at)
	if len(line) > maxSourceText {
		line = line[:maxSourceText] + "..."
	}
	return strings.ToValidUTF8(line, "\ufffd")
}

// all gives nil for a file that cannot be read, which leaves its findings without their text.
func (s *Sources) all(file string) []string {
	lines, known := s.lines[file]
	if !known && s.read != nil && file != "" {
		if text, err := s.read(file); err == nil {
			lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
		}
		s.lines[file] = lines
	}
	return lines
}

func (s *Sources) line(at Location) string {
	lines := s.all(at.File)
	if at.Line < 1 || at.Line > len(lines) {
		return ""
	}
	return lines[at.Line-1]
}

// quote gives a finding and its notes the text of their lines.
func (s *Sources) quote(f *Finding) {
	if f.Source == "" {
		f.Source = s.Text(f.Location)
	}
	f.Notes = append([]Note{}, f.Notes...)
	for i, note := range f.Notes {
		if note.Source == "" {
			f.Notes[i].Source = s.Text(note.Location)
		}
	}
}

// suppress tells whether a comment silences the finding. What stops a program
// from starting or finishing cannot be silenced, nor can a wrong result.
func (s *Sources) suppress(f *Finding) bool {
	if f.isLimit() || f.Kind == Mismatch || f.Kind == CompileError && f.Severity == Error {
		return false
	}
	ignoredAt := func(at Location) bool { return slices.Contains(ignoredKinds(s.line(at)), string(f.Kind)) }
	return ignoredAt(f.Location) || ignoredAt(f.CalledFrom.Location()) ||
		f.Kind == Race && slices.ContainsFunc(f.Notes, func(note Note) bool { return ignoredAt(note.Location) })
}

const ignoreDirective = "simtbox:ignore"

var literalOrComment = lazy.Pattern(`"(\\.|[^"\\])*"|'(\\.|[^'\\])'|//.*|/\*.*?(\*/|$)`)

// ignoredKinds gives the kinds that follow the directive in a line's comments, up to the first other word.
func ignoredKinds(line string) []string {
	if !strings.Contains(line, ignoreDirective) {
		return nil
	}
	var kinds []string
	for _, token := range literalOrComment().FindAllString(line, -1) {
		if token[0] != '/' {
			continue
		}
		for _, rest := range strings.Split(token, ignoreDirective)[1:] {
			for word := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) }) {
				if Kind(word).Summary() == "" {
					break
				}
				kinds = append(kinds, word)
			}
		}
	}
	return kinds
}
