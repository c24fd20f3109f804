package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A macro's # would quote an argument as it was respelled. So where that differs,
// the macro gets a further parameter, and each call passes the argument's text as written.

// The macros of simtbox/prelude.h and assert.h.
const (
	quoteMacro        = "__SIMT_QUOTE"
	quotedAssertMacro = "__SIMT_ASSERT"
)

// maxNestedCalls bounds the copies of any token, and the rounds of finishEdits.
const maxNestedCalls = 32

// mention is a macro's name in a file, with the parameters or arguments that follow it.
type mention struct {
	file *File
	name int
	// separators are the indices of the parentheses and of the commas between them.
	separators []int
}

func (f *File) mentionAt(name int) (m mention, complete bool) {
	m = mention{f, name, []int{name + 1}}
	ts, depth := f.tokens, 0
	for i := name + 1; ts.are(name+1, "(") && ts.at(i).kind != boundary && i-name < maxLookahead && depth < maxNestedCalls; i++ {
		switch text := ts[i].text; {
		case text == "(":
			depth++
		case text == ")" && depth == 1:
			m.separators = append(m.separators, i)
			return m, true
		case text == ")":
			depth--
		case text == "," && depth == 1:
			m.separators = append(m.separators, i)
		case strings.Contains(text, "\n"): // a copy would add lines
			return m, false
		}
	}
	return m, false
}

// parameter is one of a macro's. A variadic one takes all the arguments that remain.
type parameter struct {
	index    int
	variadic bool
}

func (m mention) argument(p parameter) tokens {
	last := len(m.separators) - 1
	if p.index >= last {
		return nil
	} else if !p.variadic {
		last = p.index + 1
	}
	return m.file.tokens[m.separators[p.index]+1 : m.separators[last]]
}

func (m mention) isRespelled(p parameter) bool {
	return slices.ContainsFunc(m.argument(p), func(t token) bool { return m.file.edited[t.start] || m.file.edited[t.end()] })
}

// prepend puts parameters or arguments before the mention's own.
func (m mention) prepend(added []string, alone bool) {
	text := "(" + strings.Join(added, ", ")
	if !alone {
		text += ", "
	}
	m.file.replace(m.file.tokens[m.name+1], text)
}

func (m mention) passTexts(quoted []parameter) {
	var texts []string
	for _, p := range quoted {
		var text strings.Builder
		argument := m.argument(p)
		for i, t := range argument {
			if i > 0 && t.start > argument[i-1].end() {
				text.WriteByte(' ')
			}
			text.WriteString(t.text)
		}
		texts = append(texts, quoteMacro+"("+text.String()+")")
	}
	all := parameter{variadic: true}
	m.prepend(texts, quoted[0] == all && len(m.argument(all)) == 0)
}

// quotations gives the parameter that each # of a definition quotes, by the index of the #.
func (m mention) quotations() map[int]parameter {
	byName := map[string]parameter{}
	for index := range len(m.separators) - 1 {
		if words := m.argument(parameter{index: index}); len(words) > 0 {
			byName[strings.Replace(words[0].text, "...", "__VA_ARGS__", 1)] = parameter{index, words[len(words)-1].text == "..."}
		}
	}
	found, ts := map[int]parameter{}, m.file.tokens
	for i := m.separators[len(m.separators)-1]; ts.at(i).kind != boundary; i++ {
		if p, isParameter := byName[ts.at(i+1).text]; isParameter && ts[i].text == "#" {
			found[i] = p
		}
	}
	return found
}

// macro is all that the program says of one name.
type macro struct {
	definitions, calls []mention
	quoted             []parameter
	// elusive is set if it may have calls or definitions that cannot be given a further parameter.
	elusive bool
}

// quotingMacros finds those that the files define with a #, and the asserts.
func quotingMacros(files []*File) map[string]*macro {
	macros := map[string]*macro{"assert": {}, "ascendc_assert": {}}
	pastes := false
	for _, f := range files {
		for i, t := range f.tokens {
			pastes = pastes || t.text == "##"
			if !f.tokens.are(i-2, "#", "define") || macros[t.text] != nil {
				continue
			}
			if m, complete := f.mentionAt(i); complete && len(m.quotations()) > 0 {
				macros[t.text] = &macro{}
			}
		}
	}
	names := map[string]bool{}
	for _, f := range files {
		for i, t := range f.tokens {
			if m := macros[t.text]; m != nil {
				m.add(f, i)
			} else if pastes && t.kind == identifier {
				names[t.text] = true
			}
		}
	}
	// A call's name may be pasted from a shorter one.
	for name, m := range macros {
		for length := range len(name) {
			m.elusive = m.elusive || names[name[:length]]
		}
	}
	return macros
}

func (m *macro) add(f *File, name int) {
	ts := f.tokens
	found, complete := f.mentionAt(name)
	switch directive := ts[name].directive; {
	case !complete:
		m.elusive = m.elusive || directive == "" || directive == "define"
	case !ts.are(name-2, "#", "define"):
		m.calls = append(m.calls, found)
	default:
		m.definitions = append(m.definitions, found)
		m.elusive = m.elusive || ts[name+1].start > ts[name].end() || len(found.argument(parameter{})) == 0
		quotations := found.quotations()
		for _, at := range slices.Sorted(maps.Keys(quotations)) {
			m.elusive = m.elusive || ts.are(at-1, "##") || ts.are(at+2, "##")
			if !slices.Contains(m.quoted, quotations[at]) {
				m.quoted = append(m.quoted, quotations[at])
			}
		}
	}
}

func (m mention) isExtended() bool { return m.file.edited[m.file.tokens[m.name+1].start] }

// extendAsserts changes only the calls that need it, since assert.h has a macro for those.
func (m *macro) extendAsserts() (changed bool) {
	condition := parameter{}
	for _, call := range m.calls {
		if call.isRespelled(condition) && !call.isExtended() {
			call.file.replace(call.file.tokens[call.name], quotedAssertMacro)
			call.passTexts([]parameter{condition})
			changed = true
		}
	}
	return changed
}

func (m *macro) extend() (changed bool) {
	if len(m.definitions) == 0 {
		return m.extendAsserts()
	}
	isRespelled := func(call mention) bool { return slices.ContainsFunc(m.quoted, call.isRespelled) }
	if m.elusive || m.definitions[0].isExtended() || !slices.ContainsFunc(m.calls, isRespelled) {
		return false
	}
	var added []string
	for i := range m.quoted {
		added = append(added, fmt.Sprint("__simt_text", i))
	}
	for _, definition := range m.definitions {
		definition.prepend(added, false)
		for at, p := range definition.quotations() {
			definition.file.replace(definition.file.tokens[at], " ")
			definition.file.replace(definition.file.tokens[at+1], added[slices.Index(m.quoted, p)])
		}
	}
	for _, call := range m.calls {
		call.passTexts(m.quoted)
	}
	return true
}

// finishEdits keeps the strings that macros make as they were written, and fills in each file's Respelled.
func (s *Set) finishEdits() {
	all := s.all()
	if slices.ContainsFunc(all, func(f *File) bool { return len(f.edits) > 0 }) {
		macros := quotingMacros(all)
		// An extended call is itself respelled, for a macro that quotes it.
		for round, changed := 0, true; changed && round < maxNestedCalls; round++ {
			changed = false
			for _, m := range macros {
				changed = m.extend() || changed
			}
		}
	}
	for _, file := range all {
		file.applyEdits()
	}
}
