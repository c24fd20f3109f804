package session

import (
	"context"
	"io"

	"github.com/simtbox/simtbox/internal/host/process"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/wasmrt"
)

// programName is argv[0], as a compiler names a program by default.
const programName = "a.out"

func hostOf(program *toolchain.Program, kernels *ir.Module, options Options) Host {
	return func(ctx context.Context, device *wasmrt.Device, stdout, stderr io.Writer) (*int, error) {
		return process.Run(ctx, process.Config{
			Program: program.Host, Kernels: kernels, Device: device, Check: options.Mode == ModeCheck,
			Name: programName, Args: options.Args, Dir: options.Dir, Stdin: options.Stdin, Stdout: stdout, Stderr: stderr,
			MemoryLimit: options.HostMemory, Tape: options.Tape, OnWrite: options.OnWrite,
		})
	}
}
