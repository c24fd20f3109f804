package source

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/say"
)

const vectorScope = "__VEC_SCOPE__"

var (
	hybridWords  = []string{"__vector__", "__cube__", "__mix__", "__simt_vf__", "__simd_vf__", "__simt_callee__", "__simd_callee__", "__callee__", "asc_vf_call", vectorScope}
	hybridHeader = lazy.Pattern(`(^|/)kernel_(operator\w*|(basic|vec|cube)_intf|log|macros|tpipe|tensor|utils)\.h$|^simt_api/cpp/|^tikicpulib\.h$`)

	addressRegisterFunction = lazy.Pattern(`^asc_(update_addr|create_iter)_reg_b(8|16|32)$`)
)

// HybridMarks lists the headers and qualifiers that show the files of one translation
// unit to be hybrid. A qualifier that the program defines for itself shows nothing.
func (s *Set) HybridMarks(files []*File) (marks []Word) {
	files, words := slices.Concat(files, s.defines), slices.Clone(hybridWords)
	for _, file := range files {
		macros := file.Macros()
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(macros, word) })
	}
	for _, file := range files {
		for _, header := range file.foreignHeaders {
			if hybridHeader().MatchString(header.Text) || isOfKernelFamily(header.Text) {
				marks = append(marks, header)
			}
		}
		for i, t := range file.tokens {
			if file.tokens.isKernelsAicore(i) {
				marks = append(marks, Word{string(aicoreKernel), file.locate(t)})
			} else if t.kind == identifier && slices.Contains(words, t.text) {
				marks = append(marks, Word{t.text, file.locate(t)})
			}
		}
	}
	return marks
}

// IsSureOf reports whether one of the words stands in this file, outside any #if or #define.
func (f *File) IsSureOf(words []Word) bool {
	own := map[int]bool{}
	for _, word := range words {
		if word.File == f.Name {
			own[f.tokenAt(word.Line, word.Column)] = true
		}
	}
	depth := 0
	for i, t := range f.tokens {
		switch {
		case f.tokens.are(i, "#", "if"), f.tokens.are(i, "#", "ifdef"), f.tokens.are(i, "#", "ifndef"):
			depth++
		case f.tokens.are(i, "#", "endif"):
			depth--
		case own[i] && depth == 0 && t.directive != "define":
			return true
		}
	}
	return false
}

// isKernelsAicore reports whether token i is an __aicore__ among the qualifiers of a kernel.
func (ts tokens) isKernelsAicore(i int) bool {
	if ts[i].text != "__aicore__" {
		return false
	}
	for k := i + 1; ts.at(k).kind == identifier; k++ {
		if ts[k].text == "__global__" {
			return true
		}
		if ts.are(k+1, "(") {
			k = max(k, ts[k+1].partner)
		}
	}
	return ts.follows(i, "__global__") > 0
}

// isConstexprFunctionsAicore reports whether token i is an __aicore__ among the qualifiers of a constexpr function.
func (ts tokens) isConstexprFunctionsAicore(i int) bool {
	if ts[i].text != "__aicore__" {
		return false
	}
	first := i
	for ts.at(first-1).kind == identifier && ts[first-1].directive == ts[i].directive {
		first--
	}
	head := ts[first:]
	end := slices.IndexFunc(head, func(t token) bool { return slices.Contains([]string{"(", "=", ";", "{", "#"}, t.text) })
	return end >= 0 && head[end].text == "(" && head[0].text != "define" &&
		slices.ContainsFunc(head[:end], func(t token) bool { return t.text == "constexpr" })
}

// respellHybrid does what simtbox/hybrid/language.h cannot do with macros.
func (f *File) respellHybrid() {
	ts := f.tokens
	for i, t := range ts {
		switch {
		case ts.isKernelsAicore(i):
			f.replace(t, "          ")
		case ts.isConstexprFunctionsAicore(i):
			// To clang, the initialiser of a constant at file scope is host code.
			f.insert(t.start, "__host__ ")
		case ts.are(i, vectorScope, "{") && ts[i+1].partner > i:
			// The block becomes a lambda's body, so its statement needs an end.
			f.insert(ts[ts[i+1].partner].end(), ";")
		case ts.are(i+1, "(") && t.kind == identifier && addressRegisterFunction().MatchString(t.text):
			// On the chip these read the count of the loop around them.
			if counter, found := ts.loopCounter(i); found {
				f.insert(ts[i+1].end(), "::__simtbox::reg::loop_round{uint32_t("+counter+")}, ")
			}
		}
	}
}

// loopCounter gives the variable of the loop whose braces are the nearest around token i, if it counts up from 0 by 1.
func (ts tokens) loopCounter(i int) (name string, found bool) {
	for ; i >= 0 && ts[i].text != "{"; i-- {
		if ts[i].text == "}" {
			i = min(i, ts[i].partner)
		} else if (ts.are(i, "for", "(") || ts.are(i, "while", "(")) && !ts.are(ts[i+1].partner+1, "{") {
			// The token may be in this loop, which has no braces.
			return "", false
		}
	}
	if i < 1 || ts[i-1].text != ")" || !ts.are(ts[i-1].partner-1, "for") {
		return "", false
	}
	var header strings.Builder
	for _, t := range ts[ts[i-1].partner+1 : i-1] {
		header.WriteString(t.text)
	}
	first := slices.IndexFunc(ts[ts[i-1].partner:i], func(t token) bool { return t.text == "=" })
	name = ts.at(ts[i-1].partner + first - 1).text
	parts := strings.Split(header.String(), ";")
	return name, first > 0 && len(parts) == 3 && strings.HasSuffix(strings.TrimRight(parts[0], "uU"), name+"=0") &&
		slices.Contains([]string{"++" + name, name + "++", name + "+=1"}, parts[2])
}

const aicoreKernel say.Phrase = "a kernel with __aicore__"

// Say gives the word, or describes the mark that is none.
func (w Word) Say() say.Text {
	if w.Text == string(aicoreKernel) {
		return aicoreKernel.Say()
	}
	return say.Name(w.Text)
}
