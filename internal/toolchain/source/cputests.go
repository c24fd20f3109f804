package source

import (
	"slices"
	"strings"
)

// The vendor's CPU library has the host's compiler read kernels as ordinary functions, and its tests count on that.

var qualifiers = []string{"__aicore__", "__global__", ubuf, gm}

func isTilingMacro(name string) bool {
	return strings.HasPrefix(name, "GET_TILING_DATA") || strings.HasPrefix(name, "COPY_TILING_WITH_") || strings.HasPrefix(name, "REGISTER_TILING_")
}

func (f *File) includesCPULibrary() bool {
	return slices.ContainsFunc(f.foreignHeaders, func(header Word) bool { return header.Text == "tikicpulib.h" })
}

func (f *File) choosesCPUMode() bool {
	return slices.ContainsFunc(f.Macros(), func(name string) bool { return name == "__CCE_KT_TEST__" || name == "ASCENDC_CPU_DEBUG" })
}

func (s *Set) respellCPUTests() {
	hasLibrary := slices.ContainsFunc(s.Files, (*File).includesCPULibrary)
	isTest := hasLibrary || slices.ContainsFunc(s.defines, (*File).choosesCPUMode)
	var ownMacros, kernels []string
	for _, file := range s.Files {
		macros := slices.DeleteFunc(file.Macros(), func(name string) bool { return !isTilingMacro(name) })
		if len(macros) > 0 {
			file.shareTilingReaders()
		}
		if isTest || len(macros) > 0 {
			file.keepQualifiers()
		}
		if isTest {
			ownMacros, kernels = append(ownMacros, macros...), append(kernels, file.kernelNames()...)
		}
	}
	// Ours does nothing, and would else take the place of one that the program defines under #ifndef.
	if slices.ContainsFunc(s.Files, func(f *File) bool { return slices.Contains(f.Macros(), "ASSERT") }) && len(s.HybridMarks(s.Files)) > 0 {
		ownMacros = append(ownMacros, "ASSERT")
	}
	for _, file := range s.Files {
		file.renameMacros(ownMacros)
		if hasLibrary && len(file.Mentions("ICPU_RUN_KF")) > 0 {
			file.launchCalledKernels(kernels)
		}
	}
}

// keepQualifiers takes the effect from directives that define a qualifier away.
func (f *File) keepQualifiers() {
	ts := f.tokens
	for i, t := range ts {
		if slices.Contains(qualifiers, t.text) && (ts.are(i-2, "#", "define") || ts.are(i-2, "#", "undef")) {
			f.insert(t.end(), "$")
		}
	}
}

// renameMacros keeps the test's own macros apart from those of our headers, whichever comes first.
func (f *File) renameMacros(names []string) {
	if len(names) == 0 {
		return
	}
	for _, t := range f.tokens {
		if slices.Contains(names, t.text) {
			f.insert(t.end(), "$")
		}
	}
}

// shareTilingReaders lets kernels call the plain functions that the file defines for its macros.
func (f *File) shareTilingReaders() {
	ts, inMacros := f.tokens, map[string]bool{}
	for _, t := range ts {
		if t.directive == "define" && t.kind == identifier {
			inMacros[t.text] = true
		}
	}
	for i, t := range ts {
		isDefinition := t.directive == "" && ts.at(i-1).text == "void" && ts.are(i+1, "(") && ts.are(ts[i+1].partner+1, "{")
		if isDefinition && inMacros[t.text] && !slices.ContainsFunc(qualifiers, func(word string) bool { return ts.follows(i, word) > 0 }) {
			f.insert(t.start, "__attribute__((host, device)) ")
		}
	}
}

func (f *File) kernelNames() (names []string) {
	ts := f.tokens
	for i, t := range ts {
		if t.kind == identifier && ts.at(i-1).text == "void" && ts.follows(i, "__global__") > 0 {
			names = append(names, t.text)
		}
	}
	return names
}

// launchCalledKernels makes a launch of each statement that only calls a kernel.
func (f *File) launchCalledKernels(kernels []string) {
	ts := f.tokens
	for i, t := range ts {
		if !slices.Contains(kernels, t.text) || !ts.startsStatement(i) || ts.are(i+1, "<", "<", "<") {
			continue
		}
		open := i + 1
		if ts.are(open, "<") {
			for ts.at(open).kind != boundary && ts[open].text != ";" && !ts.are(open-1, ">", "(") && open-i < maxLookahead {
				open = max(open, ts[open].partner) + 1
			}
		}
		if ts.are(open, "(") && ts.are(ts[open].partner+1, ";") && !ts.are(open-3, ">", ">", ">") {
			f.insert(ts[open].start, " <<<::__simtbox::test_blocks>>>")
		}
	}
}

// startsStatement reports whether only its namespaces stand before the name at token i.
func (ts tokens) startsStatement(i int) bool {
	for ts.at(i-1).text == "::" {
		if i--; ts.at(i-1).kind == identifier && ts[i-1].text != "else" {
			i--
		}
	}
	return slices.Contains([]string{"{", "}", ";", ")", "else"}, ts.at(i-1).text)
}
