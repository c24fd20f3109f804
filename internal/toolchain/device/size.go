package device

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Several of LLVM's passes take quadratic time. What follows keeps them from long functions.
const (
	// longFunction is the lines of IR from which that time shows.
	longFunction = 20_000
	// maxPromotions bounds a function's variables times its blocks, which opt cannot be spared.
	maxPromotions = 1 << 27
)

// refuseHuge looks at a function before its variables have left the stack.
func (b *Build) refuseHuge(f *llvmir.Function) {
	if len(f.Body) < longFunction {
		return
	}
	variables := 0
	for _, line := range f.Body {
		if strings.Contains(line, " = alloca ") {
			variables++
		}
	}
	if blocks := len(successorsOf(f)); variables*blocks > maxPromotions {
		b.TooLarge = true
		b.refuse(declaredAt(b.subprogram(f)), "'%s' is too large to compile: its %d variables times its %d basic blocks are more than %d; split it into functions",
			functionName(f), variables, blocks, maxPromotions)
	}
}

// keepRegistersApart stops llc from merging a long function's locals. It has no option for that, but leaves
// alone a function with a call that may return twice.
func keepRegistersApart(f *llvmir.Function) {
	i := slices.IndexFunc(f.Body, func(line string) bool { return strings.HasPrefix(line, "call void @simtbox.mark_variable(") })
	if len(f.Body) >= longFunction && i >= 0 {
		call, attachments, _ := llvmir.Cut(f.Body[i], ", ")
		f.Body[i] = strings.TrimSuffix(call+" returns_twice, "+attachments, ", ")
	}
}

// CodeOptions gives the options with which llc leaves out what the finished module can do without.
func (b *Build) CodeOptions() (options []string) {
	// Only a goto or a case can lead into a loop, and looking for them takes quadratic memory too.
	if !slices.ContainsFunc(b.module.Functions, func(f *llvmir.Function) bool { return f.Body != nil && !isReducible(successorsOf(f)) }) {
		options = append(options, "-wasm-disable-fix-irreducible-control-flow-pass")
	}
	if slices.ContainsFunc(b.module.Functions, func(f *llvmir.Function) bool { return len(f.Body) >= longFunction }) {
		options = append(options, "-disable-machine-cse")
	}
	return options
}
