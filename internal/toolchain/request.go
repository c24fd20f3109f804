// Package toolchain compiles Ascend C SIMT source with an installed clang, into
// a kernel module for the device and a program for the host.
package toolchain

import (
	"slices"

	"github.com/simtbox/simtbox/internal/report"
)

// Target says what is built beside the kernel module.
type Target int

// The targets.
const (
	// KernelsOnly compiles no host code.
	KernelsOnly Target = iota
	// WholeProgram compiles host code too, for this machine.
	WholeProgram
)

// Request is a program to compile.
type Request struct {
	Target Target
	// Sources are the files to compile. Findings and line tables name them as
	// they are spelled here. With Files they default to all those whose names
	// end in .asc, .cpp, .cc or .cu.
	Sources []string
	// Files, unless nil, stands in for the disk and marks the source as
	// untrusted: it can read nothing else but the toolchain's and the system's
	// headers. Names are relative, with slashes.
	Files map[string][]byte
	// Unsaved has the text of some files, whatever the disk holds under their names.
	Unsaved map[string]string
	// IncludeDirs and Defines are -I and -D. A define is NAME or NAME=VALUE.
	IncludeDirs, Defines []string
	// Instantiate lists template kernels, such as "scale<float>", that the
	// module must have under these names. Names of other kernels are ignored.
	Instantiate []string
	// WatchHost lets check see the host's variables, and the loads and stores of host code
	// that makes asynchronous copies. That makes compiling, and such code, slower in every mode.
	WatchHost bool
}

// Program is the outcome of compiling.
type Program struct {
	// Kernels is the kernel module. It and Host are nil if Failed.
	Kernels []byte
	// Host is the executable of a WholeProgram.
	Host []byte
	// Path names an executable that carries its own kernels, in place of those two.
	Path string
	// Libraries are those of a toolkit that it needs.
	Libraries []string
	// Launcher starts it; see Toolchain.Launcher.
	Launcher []byte
	// Findings are compile errors and portability warnings. A column counts
	// the bytes of its line in Sources.
	Findings []report.Finding
	// Sources has the text of each of the user's files, as UTF-8 with plain
	// line feeds, under the name that findings and line tables use.
	Sources map[string]string
}

// Failed reports whether the source has an error.
func (p *Program) Failed() bool { return hasError(p.Findings) }

func hasError(findings []report.Finding) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Severity == report.Error })
}

// RequestError is a fault in the Request itself, such as a missing source file,
// a file name that leaves its folder or a malformed define.
type RequestError struct {
	// Field is "files", "defines", "kernel" or "flags".
	Field, Problem string
}

func (e *RequestError) Error() string { return e.Problem }
