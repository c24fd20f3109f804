package process

import (
	"io"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/wasmrt"
)

// Config describes one run of a program.
type Config struct {
	Program        []byte
	Kernels        *ir.Module
	Device         *wasmrt.Device
	Check          bool
	Name           string
	Args           []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	MemoryLimit    uint64
	Tape           *tape.Tape
	OnWrite        func(path string)
}
