package simtbox

import (
	"context"
	"strings"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// Source is Ascend C SIMT source text.
type Source struct {
	// Files has each file's text by its relative name. Those that end in .asc,
	// .cpp, .cc or .cu are compiled; the rest can be included. No file of the
	// machine's can be, apart from the toolchain's headers.
	Files map[string]string
	// Defines are macros, each NAME or NAME=VALUE.
	Defines []string
	// Instantiate lists template kernels to build, such as "scale<float>".
	Instantiate []string
}

// CompileError is the error of source that does not compile.
type CompileError struct {
	// Findings are the compiler's errors, and then its warnings.
	Findings []Finding
}

// Error gives the findings as a compiler prints them.
func (e *CompileError) Error() string {
	return strings.TrimSpace(terminal.Style{}.Findings(&Report{Findings: e.Findings}))
}

func (s Source) compile(ctx context.Context, target toolchain.Target) (*toolchain.Program, error) {
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		return nil, err
	}
	request := toolchain.Request{Target: target, Files: map[string][]byte{}, Defines: s.Defines, Instantiate: s.Instantiate, WatchHost: true}
	for name, text := range s.Files {
		request.Files[name] = []byte(text)
	}
	compiled, err := tools.Compile(ctx, request)
	if err == nil && compiled.Failed() {
		return nil, &CompileError{session.Compiled(compiled).Findings}
	}
	return compiled, err
}

// Program is a compiled program with a main function. It is safe for concurrent use.
type Program struct{ compiled *toolchain.Program }

// Compile compiles host code and kernels. If the source is at fault, the error is a [*CompileError].
func Compile(ctx context.Context, source Source) (*Program, error) {
	compiled, err := source.compile(ctx, toolchain.WholeProgram)
	if err != nil {
		return nil, err
	}
	return &Program{compiled}, nil
}

// Run runs the program on a fresh device until it ends, or ctx does.
func (p *Program) Run(ctx context.Context, options Options) (*Report, error) {
	converted, err := options.session()
	if err != nil {
		return nil, err
	}
	return session.Run(ctx, p.compiled, converted)
}
