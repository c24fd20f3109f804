package source

import (
	"slices"

	"github.com/simtbox/simtbox/internal/lazy"
)

const vectorScope = "__VEC_SCOPE__"

var (
	hybridWords  = []string{"__vector__", "__cube__", "__mix__", "__simt_vf__", "__simd_vf__", "__simt_callee__", "__simd_callee__", "__callee__", vectorScope}
	hybridHeader = lazy.Pattern(`(^|/)kernel_(operator\w*|basic_intf|macros|tpipe|tensor|utils)\.h$|^(basic_api|adv_api|c_api|simt_api/cpp)/`)
)

// HybridMark finds a header or a qualifier that shows the files of one translation
// unit to be hybrid. A qualifier that the program defines for itself shows nothing.
func (s *Set) HybridMark(files []*File) (mark Word, found bool) {
	files, words := slices.Concat(files, s.defines), slices.Clone(hybridWords)
	for _, file := range files {
		macros := file.Macros()
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(macros, word) })
	}
	for _, file := range files {
		for _, header := range file.foreignHeaders {
			if hybridHeader().MatchString(header.Text) {
				return header, true
			}
		}
		for i, t := range file.tokens {
			if file.tokens.isKernelsAicore(i) {
				return Word{"a kernel with __aicore__", file.locate(t)}, true
			} else if t.kind == identifier && slices.Contains(words, t.text) {
				return Word{t.text, file.locate(t)}, true
			}
		}
	}
	return Word{}, false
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

// respellHybrid does what simtbox/hybrid/language.h cannot do with macros.
func (f *File) respellHybrid() {
	ts := f.tokens
	for i, t := range ts {
		switch {
		case ts.isKernelsAicore(i):
			f.replace(t, "          ")
		case ts.are(i, vectorScope, "{") && ts[i+1].partner > i:
			// The block becomes a lambda's body, so its statement needs an end.
			f.insert(ts[ts[i+1].partner].end(), ";")
		}
	}
}
