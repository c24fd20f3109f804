package source

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
)

// Ascend is LP64 and the sandbox's libraries are ILP32. In the user's files each
// name that depends on that is replaced by a twin, which simtbox/sandbox/lp64.h
// defines with the chip's meaning.
var widened = setOf(`size_t ssize_t ptrdiff_t intptr_t uintptr_t ulong
	LONG_MAX LONG_MIN ULONG_MAX SIZE_MAX SSIZE_MAX PTRDIFF_MAX PTRDIFF_MIN INTPTR_MAX INTPTR_MIN UINTPTR_MAX
	__SIZEOF_LONG__ __SIZEOF_SIZE_T__ __LP64__ _LP64
	__builtin_clzl __builtin_ctzl __builtin_ffsl __builtin_popcountl __builtin_parityl __builtin_labs
	__builtin_saddl_overflow __builtin_smull_overflow __builtin_uaddl_overflow __builtin_umull_overflow`)

// widenedCalls are respelled only where they are called, since they also make good names for variables.
var widenedCalls = setOf(`atol strtol strtoul stol stoul labs ldiv lround lroundf lrint lrintf strlen
	malloc calloc realloc aligned_alloc posix_memalign
	vprintf vfprintf vsprintf vsnprintf vasprintf scanf fscanf sscanf`)

var (
	widenedMembers   = setOf("size length capacity to_ulong")
	widenedInStd     = setOf("size distance count count_if")
	integerKeywords  = setOf("long signed unsigned int double const volatile")
	wordsBeforeTypes = setOf("const volatile static inline constexpr extern return typedef new else operator mutable")
	longSuffixes     = setOf("L l UL ul Ul uL")
	longLiteral      = lazy.Pattern(`^((?:0[xXbB][0-9a-fA-F']+|[0-9']+)[uU]?)([lL])([uU]?)$`)
)

// longType is a name for long long that can make a cast, as in long(x).
const longType = "Lon$"

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

// twin has the length of the name, so that columns stay as they are and the
// name can be restored in place.
func twin(name string) string { return name[:len(name)-1] + "$" }

// deducesSizes reports whether the file uses a standard template that a
// template parameter of type size_t could be deduced from.
func (f *File) deducesSizes() bool {
	sized := setOf("array index_sequence make_index_sequence index_sequence_for bitset span tuple_element")
	for i, t := range f.tokens {
		if t.kind == identifier && sized[t.text] && f.tokens.are(i+1, "<") {
			return true
		}
	}
	return false
}

func (f *File) widen(narrowParameters bool) {
	ts := f.tokens
	narrow := ts.librarySizes(narrowParameters)
	for i, t := range ts {
		isMember := ts.at(i-1).text == "." || ts.at(i-1).text == "->"
		switch {
		case narrow[i] || t.directive == "pragma" || t.directive == "error":
		case t.kind == number:
			if wide := longLiteral().ReplaceAllString(t.text, "$1$2$2$3"); wide != t.text {
				f.replace(t, wide)
			}
		case t.kind != identifier:
		case t.text == "long":
			f.widenLong(i)
		case t.text == "sizeof" && !ts.are(i+1, "..."):
			f.replace(t, twin(t.text))
			f.warnOfPointerSize(i)
		case longSuffixes[t.text] && ts.are(i-1, "##"):
			f.replace(t, t.text+t.text[len(t.text)-1:])
		case widened[t.text], widenedCalls[t.text] && ts.callsLibrary(i), widenedInStd[t.text] && ts.are(i-2, "std", "::", t.text, "("):
			f.replace(t, twin(t.text))
		case widenedMembers[t.text] && isMember && ts.are(i+1, "(", ")") && !isPostfix(ts.at(i+3).text):
			f.replace(t, twin(t.text))
		}
	}
}

func isPostfix(text string) bool {
	return slices.Contains([]string{".", "->", "(", "[", "++", "--"}, text)
}

// callsLibrary tells a call of a standard function from a member or a declaration of the same name.
func (ts tokens) callsLibrary(i int) bool {
	switch before := ts.at(i - 1); {
	case !ts.are(i+1, "("), before.text == ".", before.text == "->":
		return false
	case before.text == "::":
		return ts.are(i-2, "std") || ts.at(i-2).kind != identifier || ts.are(i-2, "return")
	case before.kind == identifier:
		return before.text == "return" || before.text == "else" || ts.are(i-3, "#", "define")
	}
	return !ts.are(ts[i+1].partner+1, "{")
}

func (f *File) widenLong(i int) {
	const longestType = 5
	ts, alone := f.tokens, true
	for _, step := range []int{-1, 1} {
		for k := i + step; integerKeywords[ts.at(k).text] && (k-i)*step < longestType; k += step {
			switch ts[k].text {
			case "long", "double":
				return
			case "signed", "unsigned", "int":
				alone = false
			}
		}
	}
	// Any other name before it may be a macro that stands for unsigned.
	before := ts.at(i - 1)
	if alone && (before.kind != identifier || wordsBeforeTypes[before.text]) && ts.at(i+1).kind != identifier {
		f.replace(ts[i], longType)
	} else {
		f.replace(ts[i], twin("long"))
	}
}

// librarySizes finds the tokens that must keep the library's own size_t: the
// parameters of allocation and literal operators, and if so asked, those of templates.
func (ts tokens) librarySizes(narrowParameters bool) map[int]bool {
	narrow := map[int]bool{}
	for i, t := range ts {
		if t.text == "operator" && (ts.are(i+1, "new") || ts.are(i+1, "delete") || ts.are(i+1, `""`)) {
			for k := i; k < i+maxLookahead/10 && ts.at(k).text != ")"; k++ {
				narrow[k] = true
			}
		}
		if t.text != "template" || !narrowParameters || !ts.are(i+1, "<") {
			continue
		}
		for k, depth := i+2, 1; depth > 0 && ts.at(k).kind != boundary && k < i+maxLookahead/10; k = max(k, ts[k].partner) + 1 {
			depth += map[string]int{"<": 1, ">": -1}[ts[k].text]
			startsParameter := ts[k-1].text != "=" && !ts.are(k-3, "=", "std", "::")
			narrow[k] = ts[k].text == "size_t" && depth == 1 && startsParameter
		}
	}
	return narrow
}

// warnOfPointerSize leaves alone the size of a table of pointers, which is right on either machine.
func (f *File) warnOfPointerSize(sizeof int) {
	ts := f.tokens
	if closer := ts.at(sizeof + 1).partner; ts.are(sizeof+1, "(") && ts.are(closer-1, "*", ")") &&
		!ts.are(sizeof-1, "*") && !ts.are(closer+1, "*") {
		f.remark(ts[sizeof], report.Portability, report.Warning,
			"a pointer has 4 bytes in the sandbox and 8 on the chip; --host native has the chip's sizes")
	}
}
