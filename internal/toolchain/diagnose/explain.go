package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

const (
	maxFindings = 20
	maxNotes    = 6
	maxMessage  = 1000
)

// Program is what the findings are about.
type Program struct {
	Files *source.Set
}

// Explain rewords what Parse found in each pass. Where an error has a known
// cause, such as a CUDA spelling, it names that and leaves out what follows from it.
func (p Program) Explain(parsed []report.Finding) []report.Finding {
	var plain, causes []report.Finding
	for _, f := range parsed {
		f = p.reword(f)
		if f.Severity != report.Error {
			plain = append(plain, f)
			continue
		}
		if found := p.causes(f); len(found) > 0 {
			causes = append(causes, found...)
		} else {
			plain = append(plain, f)
		}
	}
	if len(causes) > 0 {
		return distinct(causes)
	}
	return distinct(plain)
}

func distinct(findings []report.Finding) (kept []report.Finding) {
	for _, f := range findings {
		same := func(other report.Finding) bool { return other.Location == f.Location && other.Message == f.Message }
		if (len(kept) < maxFindings || f.Severity == report.Error && len(kept) < 2*maxFindings) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, f)
		}
	}
	return kept
}

func (p Program) reword(f report.Finding) report.Finding {
	if rule := brokenRule(f); !rule.IsZero() {
		f.Text = rule
		f.Notes = slices.DeleteFunc(slices.Clone(f.Notes), func(n report.Note) bool { return !debuginfo.IsUserFile(n.File) })
		for i, note := range f.Notes {
			if strings.HasPrefix(note.Message, "candidate") {
				f.Notes[i].Text = say.F("it is declared here")
			}
		}
	}
	f.Text = retold(f.Text)

	var notes []report.Note
	for _, note := range f.Notes {
		isUsers := debuginfo.IsUserFile(note.File) && note.File != inlineAssembly
		switch {
		// An error within a library's template belongs to the line that asked for it.
		case isUsers && f.File != "" && !debuginfo.IsUserFile(f.File):
			f.Location = note.Location
		case isUsers:
			notes = append(notes, report.Note{Text: retold(note.Text), Location: p.restore(note.Location)})
		case strings.HasPrefix(note.Message, "candidate") && len(f.Notes) <= maxNotes:
			notes = append(notes, report.Note{Text: retold(note.Text)})
		}
	}
	if f.File == inlineAssembly {
		f.Location = p.firstAssembly()
	} else if !debuginfo.IsUserFile(f.File) {
		f.Location = report.Location{}
	}
	f.Location, f.Notes = p.restore(f.Location), notes[:min(len(notes), maxNotes)]
	return f
}

// inlineAssembly stands for the file of an error in asm outside any function, whose place clang does not know.
const inlineAssembly = "<inline asm>"

func (p Program) firstAssembly() report.Location {
	for _, file := range p.Files.Files {
		if places := slices.Concat(file.Mentions("asm"), file.Mentions("__asm__"), file.Mentions("__asm")); len(places) > 0 {
			return report.Location{File: file.Name, Line: places[0].Line}
		}
	}
	return report.Location{}
}

func (p Program) restore(where report.Location) report.Location {
	if file := p.Files.File(where.File); file != nil {
		where.Column = file.Column(where.Line, where.Column)
	}
	return where
}

// words lists the names on the lines that an error and its macro expansions stand on.
func (p Program) words(f report.Finding) (words []source.Word) {
	places := []report.Location{f.Location}
	for _, note := range f.Notes {
		if strings.HasPrefix(note.Message, "expanded from") {
			places = append(places, note.Location)
		}
	}
	for _, where := range places {
		if file := p.Files.File(where.File); file != nil {
			words = append(words, file.Words(where.Line)...)
		}
	}
	return words
}

func (p Program) causes(f report.Finding) []report.Finding {
	if file := p.Files.File(f.File); file != nil {
		if message, where, found := file.ForeignCharacter(f.Line); found {
			return []report.Finding{failure(where, message)}
		}
	}
	return p.cudaSpellings(f)
}

// firstMention finds a name in the given file, or failing that in any.
func (p Program) firstMention(name, file string) report.Location {
	files := slices.Clone(p.Files.Files)
	slices.SortStableFunc(files, func(a, b *source.File) int { return cmp.Compare(rank(a, file), rank(b, file)) })
	for _, candidate := range files {
		if places := candidate.Mentions(name); len(places) > 0 {
			// The first mention is usually the declaration, and the second a use.
			return places[min(1, len(places)-1)]
		}
	}
	return report.Location{File: file}
}

func rank(f *source.File, preferred string) int {
	if f.Name == preferred {
		return 0
	}
	return 1
}

// retold puts clang's text in Ascend's terms, and translates it if it only passes on a rule of our headers.
func retold(text say.Text) say.Text {
	message := inAscendTerms(text.Message)
	if text.Chinese != "" {
		return say.Text{Message: message, Chinese: inAscendTerms(text.Chinese)}
	}
	if match := assertion().FindStringSubmatch(message); match != nil {
		return say.F("static assertion failed due to requirement '%s': %s", match[1], say.Library(match[2], ruleFrames...))
	}
	if rule, ok := strings.CutPrefix(message, "static assertion failed: "); ok {
		return say.F("static assertion failed: %s", say.Library(rule, ruleFrames...))
	}
	if match := unavailable().FindStringSubmatch(message); match != nil {
		return say.F("%s is unavailable: %s", match[1], say.Library(match[2]))
	}
	return say.Library(message, ruleFrames...)
}

var (
	assertion   = lazy.Pattern(`^static assertion failed due to requirement '(.*?)': (.*)`)
	unavailable = lazy.Pattern(`^('.*?') is unavailable: (.*)`)
	// ruleFrames are the rules into which a macro puts a function's name.
	ruleFrames = []say.Phrase{
		"%s takes a float, a half or a bfloat16_t", "simtbox simulates %s only from int32_t to half",
		"%s takes a number, half2 or bfloat16x2_t; shuffle others member by member",
	}
)
