package source

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// In simtbox/core.h, __ubuf__ places a variable and __gm__ does nothing, while
// placingGM places one. Each is right for its commonest use.
const (
	ubuf      = "__ubuf__"
	olderUbuf = "__local_mem__"
	gm        = "__gm__"
	placingGM = "__gm_$"
	// placingConstant leaves the host its own copy, and so makes no symbol.
	placingConstant = "__gm$$"
)

// maxLookahead keeps the pass linear on text that is not C++.
const maxLookahead = 2000

// alias is a macro or a type's name that carries a space without making a pointer.
type alias struct {
	space string
	// places is set if the alias, as it is left, places a variable. Then
	// without is its text for where it must not.
	places  bool
	without string
}

type declarator struct {
	pointer, sized, initialised bool
	// last is the index of its last token before any initialiser.
	last int
}

// declaration is what follows a space's name.
type declaration struct {
	declarators []declarator
	// end is ";" for a statement, "" for the end of a macro's body, and
	// otherwise the closer of the parameter list or cast that it stands in.
	end string
}

func (ts tokens) declarationAfter(qualifier int) (d declaration) {
	current, angles := declarator{last: qualifier}, 0
	for i, steps := qualifier+1, 0; ; i, steps = i+1, steps+1 {
		t := ts.at(i)
		switch opens := t.partner > i; {
		case t.kind == boundary || steps > maxLookahead:
			d.declarators = append(d.declarators, current)
			return d
		case t.text == ";" || t.partner > 0 && !opens || t.text == "{" && ts[i-1].text == ")" && !current.initialised:
			d.declarators, d.end = append(d.declarators, current), t.text
			return d
		case opens:
			if !current.initialised && angles == 0 {
				current.sized = current.sized || t.text == "["
				current.pointer = current.pointer || ts.are(i, "(", "*") || ts.are(i, "(", "&")
			}
			i = t.partner
		case t.text == "," && angles == 0:
			d.declarators, current = append(d.declarators, current), declarator{}
		case current.initialised:
		case t.text == "<":
			angles++
		case t.text == ">" && angles > 0:
			angles--
		case t.text == ">":
			// The commas were between template arguments, of an initialiser or around the qualifier.
			for len(d.declarators) > 0 && !d.declarators[len(d.declarators)-1].initialised {
				d.declarators = d.declarators[:len(d.declarators)-1]
			}
			if len(d.declarators) == 0 {
				return declaration{end: ">"}
			}
			last := len(d.declarators) - 1
			d.declarators, current = d.declarators[:last], d.declarators[last]
		case angles == 0:
			current.pointer = current.pointer || t.text == "*" || t.text == "&"
			current.initialised = t.text == "="
		}
		if !current.initialised {
			current.last = i
		}
	}
}

// leadsUpTo lists the indices of the tokens before i in its statement, nearest first.
func (ts tokens) leadsUpTo(i int) (before []int) {
	for i--; ts.at(i).kind != boundary && len(before) < maxLookahead/10; i-- {
		if text := ts[i].text; text == ";" || text == "{" || text == "}" {
			break
		}
		before = append(before, i)
	}
	return before
}

// follows gives the index of a word that comes before token i in its statement, or 0.
func (ts tokens) follows(i int, word string) int {
	for _, before := range ts.leadsUpTo(i) {
		if ts[before].text == word {
			return before
		}
	}
	return 0
}

func (f *File) collectAliases(aliases map[string]alias) {
	ts := f.tokens
	for i, t := range ts {
		if t.text == olderUbuf {
			t.text = ubuf
		}
		if t.text != ubuf && t.text != gm {
			continue
		}
		d := ts.declarationAfter(i)
		if len(d.declarators) != 1 || d.declarators[0].pointer {
			continue
		}
		named, define := d.declarators[0], ts.follows(i, "define")
		switch using := ts.follows(i, "using"); {
		case d.end == ";" && using > 0:
			aliases[ts[using+1].text] = alias{space: t.text}
		case d.end == ";" && ts.follows(i, "typedef") > 0:
			for ts[named.last].text == "]" && ts[named.last].partner > i {
				named.last = ts[named.last].partner - 1
			}
			aliases[ts[named.last].text] = alias{space: t.text}
		case d.end == "" && define > 0 && define+1 < i && !named.sized && !named.initialised && ts[define+2].text != "(":
			var rest []string
			for _, other := range slices.Concat(ts[define+2:i], ts[i+1:named.last+1]) {
				rest = append(rest, other.text)
			}
			aliases[ts[define+1].text] = alias{t.text, t.text == ubuf, strings.Join(rest, " ")}
		}
	}
	aliases[ubuf], aliases[gm] = alias{space: ubuf, places: true}, alias{space: gm}
	aliases[olderUbuf] = aliases[ubuf]
}

// placeVariables leaves a space on the variables that live in it, and takes it
// off those that only point into it.
func (f *File) placeVariables(aliases map[string]alias) {
	ts := f.tokens
	for i, t := range ts {
		a, isAlias := aliases[t.text]
		isMacroName := ts.are(i-2, "#", "define") || t.directive != "" && t.directive != "define"
		if !isAlias || t.kind != identifier || isMacroName {
			continue
		}
		d := ts.declarationAfter(i)
		if a.space == ubuf && d.end == ")" && ts.follows(i, "__global__") > 0 && ts.follows(i, "(") > 0 {
			f.remark(t, report.CompileError, report.Error,
				say.F("a kernel's pointer parameters point to global memory, so they cannot be __ubuf__"))
		}
		placed := ts.placed(i, a, d)
		marker := map[string]string{ubuf: ubuf, gm: placingGM}[a.space]
		if marker == placingGM && len(placed) > 0 && ts.isConstant(placed[0]) {
			marker = placingConstant
		}
		switch all := len(placed) > 0 && len(placed) == len(d.declarators); {
		case all && a.places:
		case all && t.text == gm:
			f.replace(t, marker)
		case all:
			f.insert(t.start, marker+" ")
		default:
			if a.places {
				f.replace(t, a.without+strings.Repeat(" ", max(len(t.text)-len(a.without), 0)))
			}
			for _, variable := range placed {
				f.insert(ts[variable.last].end(), " "+marker)
			}
		}
	}
}

func (ts tokens) isConstant(variable declarator) bool {
	return ts.follows(variable.last, "const") > 0 || ts.follows(variable.last, "constexpr") > 0
}

// placed picks the declarators that live in the space.
func (ts tokens) placed(qualifier int, a alias, d declaration) []declarator {
	if d.end != ";" && d.end != "" || ts.follows(qualifier, "typedef") > 0 || ts.follows(qualifier, "using") > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.declarators), func(v declarator) bool {
		// A macro's body may be the start of any declaration, and is dealt with where it is used.
		unfinished := d.end == "" && !v.sized && !v.initialised
		return v.pointer || !a.places && (unfinished || v.last == qualifier)
	})
}
