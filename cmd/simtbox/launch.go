package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

type launchFlags struct {
	compiler
	runner
	call    session.Call
	outputs bufferFiles
}

func launchCommand() *cobra.Command {
	l := &launchFlags{}
	command := &cobra.Command{
		Use:     "launch [flags] FILE KERNEL --grid X[,Y,Z] [--block X[,Y,Z]] NAME=VALUE...",
		GroupID: kernelGroup,
		Short:   "Launch one kernel of a source or .wasm file, with no host code",
		Long: `Launches one kernel. Give each parameter as NAME=VALUE, and each field of a struct
as NAME.FIELD=VALUE. A value is one of:

  a number                    1000, -2.5, 0xff, nan
  a .npy, .bin or .csv file   x.npy
  zeros:N, or with a shape    zeros:1000, zeros:4x256
  a list, for an array field  [1,2,3]

A buffer's element type is its parameter's, or a prefix such as float32:x.bin.` + strings.Replace(statusHelp, "the program's own", "0", 1),
		Example: `  simtbox launch vec_add.asc vec_add --grid 4 --block 256 \
      x=x.npy y=y.csv z=zeros:1000 n=1000 --out z=z.npy
  simtbox launch scale.asc 'scale<float>' --grid 1 --block 32 --mode check data=x.bin by=2
  simtbox launch hybrid.asc add --grid 8 x=x.npy y=y.npy z=zeros:4096 --out z=z.npy
  simtbox launch other.wasm fill --grid 2 --block 64 0=int32:zeros:128 1=7 --out 0=-`,
		ValidArgsFunction: completeFiles(append([]string{"wasm"}, sourceExtensions...)...),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) < 2 || strings.Contains(args[1], "=") && !strings.Contains(args[1], "<"):
				return usagef("launch needs a file, and then the name of a kernel")
			case !command.Flags().Changed("grid"):
				return usagef("launch needs --grid and --block, or for a hybrid kernel --grid alone")
			case l.call.Expect == nil && (l.call.Rtol != nil || l.call.Atol != nil):
				return usagef("--rtol and --atol need --expect")
			}
			l.call.Kernel, l.call.NoBlock = args[1], !command.Flags().Changed("block")
			return withoutField(l.launch(command.Context(), args[0], args[2:]))
		},
	}
	flags := command.Flags()
	flags.Var(into(&l.call.Grid, "X[,Y,Z]", dimensions(1)), "grid", "the number of blocks")
	flags.Var(into(&l.call.Block, "X[,Y,Z]", dimensions(1)), "block", "the number of threads in a block; not for a hybrid kernel")
	flags.Var(into(&l.call.DynShared, "BYTES", parseCount), "ubuf", "dynamic shared memory for each block")
	addChoice(command, &l.options.Mode, "mode", "the tool that watches the launch (default run)", "run", "check", "profile")
	flags.Var(parsed{"NAME=FILE", l.outputs.add}, "out", "save a buffer as .npy, .bin or .csv; - is CSV on standard output")
	flags.Var(parsed{"NAME=FILE", func(text string) error {
		expectation, err := arguments.ParseExpectation(text)
		l.call.Expect = append(l.call.Expect, expectation)
		return err
	}}, "expect", "compare a buffer afterwards with a file or one number, as numpy.allclose does; repeatable")
	flags.Var(into(&l.call.Rtol, "R", arguments.ParseTolerance), "rtol", "with --expect, the relative tolerance (default by the element type, 0 for integers)")
	flags.Var(into(&l.call.Atol, "A", arguments.ParseTolerance), "atol", "with --expect, the absolute tolerance (default by the element type, 0 for integers)")
	l.compiler.addFlags(command)
	l.runner.addFlags(command)
	l.addBudgetFlag(command)
	return command
}

func (l *launchFlags) launch(ctx context.Context, file string, assignments []string) error {
	if err := l.check([]string{file}, l.outputs.destinations()...); err != nil {
		return err
	}
	module, failed, err := l.load(ctx, file)
	if err != nil {
		return err
	} else if failed != nil {
		return l.execute(func(session.Options) (*report.Report, error) { return failed, nil })
	}
	kernel, err := session.FindKernel(module, l.call.Kernel)
	if err != nil {
		return err
	}
	if l.call.Args, err = arguments.ParseAssignments(module.Description, &kernel.Kernel, assignments); err != nil {
		return usageError{err}
	}
	if err := l.outputs.resolve(kernel, l.call.Args); err != nil {
		return err
	}
	var results []*arguments.Buffer
	err = l.execute(func(options session.Options) (r *report.Report, err error) {
		var after []*arguments.Buffer
		if l.seeds == 0 {
			r, after, err = session.Launch(ctx, module, l.call, options)
		} else {
			r, after, err = session.SearchLaunch(ctx, module, l.call, options, l.seeds)
		}
		if err == nil && len(r.Launches) > 0 && (r.Status == report.StatusOK || r.Status == report.StatusFault) {
			results = after
		}
		return r, err
	})
	if failure := l.outputs.save(results); failure != nil {
		return failure
	}
	return err
}

// load gives the file's module, or else the report of why it did not compile.
func (l *launchFlags) load(ctx context.Context, file string) (*ir.Module, *report.Report, error) {
	binary, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("there is no file %q", file)
	case err != nil:
		return nil, nil, err
	case filepath.Ext(file) == ".wat":
		return nil, nil, fmt.Errorf("%s is WebAssembly text; make a .wasm file of it with wat2wasm", file)
	case filepath.Ext(file) == ".wasm" || bytes.HasPrefix(binary, []byte("\x00asm")):
		l.options.Sources = readNearbySource
	default:
		l.Instantiate = []string{l.call.Kernel}
		program, err := l.compile(ctx, file)
		if err != nil {
			return nil, nil, err
		} else if program.Failed() {
			return nil, session.Compiled(program), nil
		}
		binary, l.options = program.Kernels, l.options.WithSourcesOf(program)
	}
	module, err := ir.Load(binary)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	return module, nil, nil
}

// readNearbySource lets a module quote source files in the current folder, and no others.
func readNearbySource(file string) ([]byte, error) {
	if here, err := os.Getwd(); err == nil {
		file = strings.TrimPrefix(file, here+string(filepath.Separator))
	}
	if !filepath.IsLocal(file) || !isSource(file) {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(file)
}

// withoutField drops the name of a field of the HTTP API, which means nothing here.
func withoutField(err error) error {
	if mistake, ok := errors.AsType[*arguments.Error](err); ok && mistake.Field == "block" {
		return usagef("--block: %s", mistake.Message)
	} else if ok {
		return errors.New(mistake.Message)
	}
	return err
}
