package device

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Separate lets each file keep its own copy of a device function that several
// define. The chip's compiler makes a device program of each file, so that is legal.
func Separate(units [][]byte) [][]byte {
	modules, definitions := make([]*llvmir.Module, len(units)), map[string][]*llvmir.Function{}
	for i, unit := range units {
		modules[i] = llvmir.Parse(string(unit))
		kernels := map[string]bool{}
		for _, a := range annotations(modules[i]) {
			kernels[a.symbol] = kernels[a.symbol] || a.label == kernelLabel
		}
		for _, f := range modules[i].Functions {
			if f.Body != nil && !kernels[f.Name] && !hasLinkage(f) {
				definitions[f.Name] = append(definitions[f.Name], f)
			}
		}
	}
	for _, copies := range definitions {
		for _, f := range copies {
			if len(copies) > 1 {
				f.Header = "define internal " + strings.TrimPrefix(strings.TrimPrefix(f.Header, "define "), "hidden ")
			}
		}
	}
	separated := make([][]byte, len(units))
	for i, module := range modules {
		separated[i] = module.Bytes()
	}
	return separated
}

var exposedStatic = lazy.Pattern(`(?m)^(@[\w$]+)\.static\.\w+ = `)

// MendStatics works round clang, which renames a static __gm__ variable once host code uses it,
// and leaves the device code before that use with a declaration under the first name.
func MendStatics(unit []byte) []byte {
	if !bytes.Contains(unit, []byte(".static.")) {
		return unit
	}
	for _, names := range exposedStatic().FindAllSubmatch(unit, -1) {
		first, final := regexp.QuoteMeta(string(names[1])), bytes.TrimSuffix(names[0], []byte(" = "))
		unit = regexp.MustCompile(`(?m)^`+first+` = external .*\n`).ReplaceAll(unit, nil)
		unit = regexp.MustCompile(first+`[^\w$.]`).ReplaceAllFunc(unit, func(use []byte) []byte { return slices.Concat(final, use[len(use)-1:]) })
	}
	return unit
}

// hasLinkage reports whether a function is anything but an ordinary external one.
func hasLinkage(f *llvmir.Function) bool {
	for _, linkage := range []string{"internal", "private", "linkonce", "weak", "available_externally"} {
		if strings.HasPrefix(f.Header, "define "+linkage) {
			return true
		}
	}
	return false
}

// Offered lists the symbols that a file defines for other files, as Wanted spells them.
func Offered(ir []byte) (symbols []string) {
	module := llvmir.Parse(string(ir))
	for _, f := range module.Functions {
		if f.Body != nil && !strings.HasPrefix(f.Header, "define internal") && !strings.HasPrefix(f.Header, "define linkonce") {
			symbols = append(symbols, f.Name)
		}
	}
	for _, g := range module.Globals {
		if !g.Has("external") && !g.Has("internal") && !g.Has("private") && !g.Has("appending") {
			symbols = append(symbols, g.Name)
		}
	}
	return symbols
}
