package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/host/process"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// programName is argv[0], as a compiler names a program by default.
const programName = "a.out"

// Drive gives host code a fresh device, and reports on what it does there.
func Drive(ctx context.Context, host func(context.Context, process.Config) (process.Outcome, error), options Options) (*report.Report, error) {
	s, err := start(ctx, options, false)
	if err != nil {
		return nil, err
	}
	config := process.Config{
		Device: s.device, Check: options.Mode == ModeCheck, Tape: options.Tape, RandomSeed: options.randomSeed, OnWrite: options.OnWrite,
		Stdin: options.Stdin, Stdout: &s.output.stdout, Stderr: &s.output.stderr,
	}
	if options.MergeOutput {
		config.Stderr = nil
	}
	outcome, err := host(s.ctx, config)
	if errors.Is(err, confine.ErrUnavailable) {
		err = cannotConfine(err)
	}
	result, err := s.finish(outcome.ExitCode, outcome.ExitCode != nil, err)
	if err == nil && options.Seeded() {
		result.Unrepeatable, result.ChineseUnrepeatable = outcome.Unrepeatable.Message, outcome.Unrepeatable.Chinese
	}
	return result, err
}

// Prepared is a whole program that is ready to be run, one run at a time.
type Prepared struct {
	program *toolchain.Program
	process *process.Program
	// kernels is loaded by the first run. It stays nil if the executable carries its own.
	kernels *ir.Module
}

// Prepare takes a program that has compiled. It fixes the options' Host, Args,
// Dir, HostMemory and FileSize, and is all that needs the right to start a process.
func Prepare(program *toolchain.Program, options Options) (*Prepared, error) {
	if err := options.Host.Check(); err != nil {
		return nil, err
	}
	prepared, err := process.Prepare(process.Setup{
		Launcher: program.Launcher, Image: program.Host, Path: program.Path, Libraries: program.Libraries, Confined: options.Host != HostNative,
		Args: append([]string{cmp.Or(program.Path, programName)}, options.Args...), Dir: options.Dir,
		MemoryLimit: options.HostMemory, FileLimit: options.FileSize,
	})
	if err != nil {
		return nil, err
	}
	return &Prepared{program: program, process: prepared}, nil
}

// Run runs the program on a fresh device.
func (p *Prepared) Run(ctx context.Context, options Options) (_ *report.Report, err error) {
	if p.kernels == nil && p.program.Kernels != nil {
		if p.kernels, err = ir.Load(p.program.Kernels); err != nil {
			return nil, fmt.Errorf("loading the kernels: %w", err)
		}
	}
	return Drive(ctx, func(ctx context.Context, config process.Config) (process.Outcome, error) {
		config.Kernels = p.kernels
		return p.process.Run(ctx, config)
	}, options.WithSourcesOf(p.program))
}

// Close releases the program.
func (p *Prepared) Close() { p.process.Close() }

// Run runs a whole program once. One that did not compile gives the report of that.
func Run(ctx context.Context, program *toolchain.Program, options Options) (*report.Report, error) {
	if program.Failed() {
		return Compiled(program), nil
	}
	prepared, err := Prepare(program, options)
	if err != nil {
		return nil, err
	}
	defer prepared.Close()
	return prepared.Run(ctx, options)
}
