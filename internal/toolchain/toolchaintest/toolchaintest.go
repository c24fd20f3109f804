// Package toolchaintest compiles source text for the tests of other packages.
package toolchaintest

import (
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// FileName is the name under which source text is compiled.
const FileName = "main.asc"

// Kernels gives the kernel module of the source, with the given template kernels instantiated.
func Kernels(t testing.TB, source string, instantiate ...string) []byte {
	t.Helper()
	return Compile(t, toolchain.Request{Files: files(source), Instantiate: instantiate}).Kernels
}

// Program compiles a whole program.
func Program(t testing.TB, source string) *toolchain.Program {
	t.Helper()
	return Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Files: files(source)})
}

// Compile ends the test unless the request compiles.
func Compile(t testing.TB, request toolchain.Request) *toolchain.Program {
	t.Helper()
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		t.Fatal(err)
	}
	program, err := tools.Compile(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range program.Findings {
		if finding.Severity == report.Error {
			t.Errorf("%s:%d:%d: %s %v", finding.File, finding.Line, finding.Column, finding.Message, finding.Notes)
		}
	}
	if program.Failed() {
		t.FailNow()
	}
	return program
}

func files(source string) map[string][]byte {
	return map[string][]byte{FileName: []byte(source)}
}
