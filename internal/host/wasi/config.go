// Package wasi runs a program's main in a WebAssembly sandbox, and passes its
// ACL calls to a device.
package wasi

import (
	"io"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/wasmrt"
)

// MaxMemory is the most memory that a sandboxed program can have, and the
// default limit. It keeps host addresses below the device's.
const MaxMemory = 2047 << 20

// Config describes one run of a program, in the sandbox or by package native.
type Config struct {
	// Program is the toolchain's host module or executable.
	Program []byte
	// Kernels is nil if the program has none.
	Kernels *ir.Module
	// Device runs the kernels and takes the findings. Its context must be the run's.
	Device *wasmrt.Device
	// Check turns on the findings that a plain run does not look for.
	Check bool

	// Name is argv[0], and Args follow it.
	Name string
	Args []string
	// Dir is the working directory, and the only folder that a sandboxed
	// program sees. If it is empty, that program sees none.
	Dir string
	// A nil Stdin is empty, and a nil writer discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// The rest concerns the sandbox alone.

	// MemoryLimit is in bytes.
	MemoryLimit uint64
	// CacheDir keeps programs as machine code, if it is set.
	CacheDir string
	// Tape records the clocks and random numbers that the program reads, or plays them back.
	Tape *tape.Tape
	// OnWrite, if set, gets the path of each file that the program opens to write.
	OnWrite func(path string)
}
