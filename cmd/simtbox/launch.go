package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/data/arguments"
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
			case len(args) < 2 || isAssignment(args[1]):
				return usagef("launch needs a file, and then the name of a kernel")
			case !command.Flags().Changed("grid"):
				return usagef("launch needs --grid and --block, or for a hybrid kernel --grid alone")
			}
			l.call.Kernel, l.call.NoBlock = args[1], !command.Flags().Changed("block")
			return withoutField(l.launch(command.Context(), args[0], args[2:]), "--block")
		},
	}
	flags := command.Flags()
	flags.Var(into(&l.call.Grid, "X[,Y,Z]", dimensions(1)), "grid", "the number of blocks")
	flags.Var(into(&l.call.Block, "X[,Y,Z]", dimensions(1)), "block", "the number of threads in a block; not for a hybrid kernel")
	flags.Var(into(&l.call.DynShared, "BYTES", parseCount), "ubuf", "dynamic shared memory for each block")
	addChoice(command, &l.options.Mode, "mode", "the tool that watches the launch (default run)", "run", "check", "profile")
	flags.Var(parsed{"NAME=FILE", l.outputs.add}, "out", "save a buffer as .npy, .bin or .csv; - is CSV on standard output")
	addExpectFlags(command, &l.call)
	l.compiler.addFlags(command)
	l.runner.addFlags(command)
	l.addBudgetFlag(command)
	return command
}

func (l *launchFlags) launch(ctx context.Context, file string, assignments []string) error {
	if err := l.check([]string{file}, l.outputs.destinations()...); err != nil {
		return err
	}
	k, err := l.loadKernel(ctx, file, l.call.Kernel, l.options)
	if err != nil {
		return err
	} else if k.failed != nil {
		return l.execute(func(session.Options) (*report.Report, error) { return k.failed, nil })
	}
	l.options = k.options
	if l.call.Args, err = k.parseArguments(assignments); err != nil {
		return err
	}
	if err := l.outputs.resolve(k.kernel, l.call.Args); err != nil {
		return err
	}
	var results []*arguments.Buffer
	err = l.execute(func(options session.Options) (r *report.Report, err error) {
		var after []*arguments.Buffer
		if l.seeds == 0 {
			r, after, err = session.Launch(ctx, k.module, l.call, options)
		} else {
			r, after, err = session.SearchLaunch(ctx, k.module, l.call, options, l.seeds)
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
