package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

const defaultHistory = 200

type replayFlags struct {
	programFlags
	request       replay.Request
	block, thread machine.Dim3
	writer        string
	step          int
	// call is the launch of a kernel without host code.
	call session.Call
}

func replayCommand() *cobra.Command {
	r := &replayFlags{request: replay.Request{Limit: defaultHistory}, step: math.MaxInt32}
	command := &cobra.Command{
		Use:     "replay [flags] FILE... [-- ARGS]",
		GroupID: programGroup,
		Short:   "Print one thread's history, or what last wrote an element",
		Long: `Runs a program under a seed, and prints each step of one thread: its source line,
its variables, its accesses and how it ended. The number before each step counts
the steps of the whole block. The program's own output is not shown.

For a hybrid kernel it prints the block's scalar code, the work of its pipes, and
the chosen thread of each SIMT function.

With --grid it launches one kernel instead, with no host code: give FILE KERNEL
NAME=VALUE... as for "launch", and the block's shape as --block-dim. With --expect,
the thread is by default the one that last wrote the first wrong element.` + executableHelp,
		Example: `  simtbox replay vec_add.asc --block 3 --thread 232
  simtbox replay race.asc --mode check --seed 5 --launch 1 --thread 7,2
  simtbox replay transpose.asc --writer 'tile[3][4]' --step 120
  simtbox replay k.asc add --grid 4 --block-dim 256 x=x.npy z=zeros:1000 --block 3 --thread 7`,
		ValidArgsFunction: completeFiles(sourceExtensions...),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("step") && r.writer == "" {
				return usagef("--step needs --writer; --from chooses where a history starts")
			}
			var err error
			if command.Flags().Changed("grid") {
				err = withoutField(r.replayLaunch(command, args), "--block-dim")
			} else {
				err = r.replayProgram(command, args)
			}
			if wrong, ok := errors.AsType[*replay.RequestError](err); ok {
				return usagef("%s", wrong.Problem)
			}
			return err
		},
	}
	r.compiler.addFlags(command)
	flags := command.Flags()
	flags.Var(into(&r.request.Launch, "N", between(0, math.MaxInt32)), "launch", "the launch, counting from 0 (default 0)")
	flags.Var(into(&r.block, "X[,Y,Z]", dimensions(0)), "block", "the block's index (default 0)")
	flags.Var(into(&r.thread, "X[,Y,Z]", dimensions(0)), "thread", "the thread's index in the block (default 0)")
	flags.Var(into(&r.request.From, "STEP", between(0, math.MaxInt32)), "from", "start at this step of the block")
	flags.Var(into(&r.request.Limit, "N", between(1, replay.MaxWindow)), "steps", fmt.Sprintf("print at most this many steps (default %d)", defaultHistory))
	flags.Var(into(&r.writer, "ELEMENT", asText), "writer", "print instead what last wrote this element, such as 'out[5]'")
	flags.Var(into(&r.step, "STEP", between(0, math.MaxInt32)), "step", "with --writer, look no further than this step (default the block's last)")
	addChoice(command, &r.options.Mode, "mode", "check shows findings at their steps", "run", "check")
	flags.Var(into(&r.call.Grid, "X[,Y,Z]", dimensions(1)), "grid", "launch one kernel, with this many blocks")
	flags.Var(into(&r.call.Block, "X[,Y,Z]", dimensions(1)), "block-dim", "with --grid, the number of threads in a block; not for a hybrid kernel")
	flags.Var(into(&r.call.DynShared, "BYTES", parseCount), "ubuf", "with --grid, dynamic shared memory for each block")
	addExpectFlags(command, &r.call)
	r.addScheduleFlags(command)
	r.addHostFlags(command)
	return command
}

func (r *replayFlags) replayProgram(command *cobra.Command, args []string) error {
	if flag := firstChanged(command, "block-dim", "ubuf", "expect"); flag != "" {
		return usagef("--%s is for the launch of one kernel, which needs --grid", flag)
	}
	program, err := r.prepare(command, args)
	if err != nil {
		return err
	} else if program.Failed() {
		return showFailure(session.Compiled(program))
	}
	r.options.Stdin = os.Stdin
	return r.replay(command.Context(), session.Subject{Options: r.options, Run: func(ctx context.Context, options session.Options) (*report.Report, error) {
		return session.Run(ctx, program, options)
	}}.Rerun())
}

func (r *replayFlags) replayLaunch(command *cobra.Command, args []string) error {
	if flag := firstChanged(command, "dir", "host"); flag != "" {
		return usagef("--%s is for host code, and with --grid there is none", flag)
	} else if len(args) < 2 || isAssignment(args[1]) {
		return usagef("with --grid, replay needs a file, and then the name of a kernel")
	}
	ctx := command.Context()
	r.call.Kernel, r.call.NoBlock = args[1], !command.Flags().Changed("block-dim")
	k, err := r.loadKernel(ctx, args[0], args[1], r.options)
	if err != nil {
		return err
	} else if k.failed != nil {
		return showFailure(k.failed)
	}
	r.options = k.options
	if r.call.Args, err = k.parseArguments(args[2:]); err != nil {
		return err
	}
	subject, err := session.LaunchSubject(k.module, r.call, r.options)
	if err != nil {
		return err
	} else if r.call.Expect == nil {
		return r.replay(ctx, subject.Rerun())
	}
	rerun, result, err := subject.Record(ctx)
	if err != nil {
		return err
	}
	status := showFailure(result)
	wrote := slices.IndexFunc(result.Findings, func(f report.Finding) bool { return f.Kind == report.Mismatch && f.Block != nil })
	if wrote >= 0 && firstChanged(command, "block", "thread") == "" {
		if err := r.followWriter(ctx, rerun, &result.Findings[wrote], command.Flags().Changed("from")); err != nil {
			return err
		}
	}
	return cmp.Or(r.replay(ctx, rerun), status)
}

// followWriter chooses the thread that last wrote a wrong element, and steps that include the write.
func (r *replayFlags) followWriter(ctx context.Context, rerun replay.Rerun, mismatch *report.Finding, hasStart bool) error {
	r.block, r.thread = *mismatch.Block, *cmp.Or(mismatch.Thread, &[3]uint32{})
	if hasStart {
		return nil
	}
	recording, err := rerun.Record(ctx, replay.Request{Finding: mismatch, Limit: 1})
	if err == nil && recording.Focus != nil {
		r.request.From = max(*recording.Focus+1-r.request.Limit, 0)
	}
	return err
}

func firstChanged(command *cobra.Command, flags ...string) string {
	if i := slices.IndexFunc(flags, command.Flags().Changed); i >= 0 {
		return flags[i]
	}
	return ""
}

func (r *replayFlags) replay(ctx context.Context, rerun replay.Rerun) error {
	r.request.Block = r.block
	style := terminal.StyleFor(os.Stdout)
	if r.writer == "" {
		history, err := rerun.History(ctx, r.request, r.thread)
		if err == nil {
			_, err = fmt.Print(style.History(history, r.options.Sources), style.Unrepeatable(history.Recording.Unrepeatable))
		}
		return err
	}
	// What the block has touched, and what a tensor's name means, depend on the step.
	recording, err := rerun.Record(ctx, replay.Request{Launch: r.request.Launch, Block: r.block, From: r.step, Limit: 1})
	if err != nil {
		return err
	}
	question, err := recording.WriterOf(r.writer, r.step, recording.ThreadAt(r.step, r.thread))
	if err != nil {
		return err
	}
	writer, err := rerun.LastWriter(ctx, question)
	if err == nil {
		_, err = fmt.Print(style.Writer(r.writer, writer), style.Unrepeatable(recording.Unrepeatable))
	}
	return err
}
