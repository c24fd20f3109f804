package session

import (
	"context"
	"fmt"
	"io"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/wasmrt"
)

// Host runs a program's host code on a device. It gives the exit code, or nil
// if main did not return. Its findings go to the device, and its error is a
// failure of simtbox itself.
type Host func(ctx context.Context, device *wasmrt.Device, stdout, stderr io.Writer) (exitCode *int, err error)

// Drive gives a host a fresh device, and reports on what it does there.
func Drive(ctx context.Context, host Host, options Options) (*report.Report, error) {
	s, err := start(ctx, options, false)
	if err != nil {
		return nil, err
	}
	exitCode, err := host(s.ctx, s.device, &s.output.stdout, &s.output.stderr)
	return s.finish(exitCode, exitCode != nil, err)
}

// Run runs a whole program, in the host that it was compiled for. One that did
// not compile gives the report of that.
func Run(ctx context.Context, program *toolchain.Program, options Options) (*report.Report, error) {
	if program.Failed() {
		return Compiled(program), nil
	}
	module, err := ir.Load(program.Kernels)
	if err != nil {
		return nil, fmt.Errorf("loading the kernels: %w", err)
	}
	return Drive(ctx, hostOf(program, module, options), options.WithSourcesOf(program))
}
