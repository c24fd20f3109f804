package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

const defaultHistory = 200

type replayFlags struct {
	programFlags
	request       replay.Request
	block, thread machine.Dim3
	writer        string
	step          int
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
the chosen thread of each SIMT function.` + executableHelp,
		Example: `  simtbox replay vec_add.asc --block 3 --thread 232
  simtbox replay race.asc --mode check --seed 5 --launch 1 --thread 7,2
  simtbox replay transpose.asc --writer 'tile[3][4]' --step 120`,
		ValidArgsFunction: completeFiles(sourceExtensions...),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("step") && r.writer == "" {
				return usagef("--step needs --writer; --from chooses where a history starts")
			}
			program, err := r.prepare(command, args)
			if err != nil {
				return err
			}
			if program.Failed() {
				result := session.Compiled(program)
				fmt.Fprint(os.Stderr, describe(result, session.ModeRun, false))
				return statusOf(result)
			}
			err = r.replay(command.Context(), program)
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
	r.addScheduleFlags(command)
	r.addHostFlags(command)
	return command
}

func (r *replayFlags) replay(ctx context.Context, program *toolchain.Program) error {
	r.request.Block, r.options.Stdin = r.block, os.Stdin
	rerun := session.Subject{Options: r.options, Run: func(ctx context.Context, options session.Options) (*report.Report, error) {
		return session.Run(ctx, program, options)
	}}.Rerun()
	style := terminal.StyleFor(os.Stdout)
	if r.writer == "" {
		history, err := rerun.History(ctx, r.request, r.thread)
		if err == nil {
			_, err = fmt.Print(style.History(history, program.Source), style.Unrepeatable(history.Recording.Unrepeatable))
		}
		return err
	}
	recording, err := rerun.Record(ctx, replay.Request{Launch: r.request.Launch, Block: r.block, Limit: 1})
	if err == nil && recording.Hybrid {
		// What a tensor's name means depends on the step.
		recording, err = rerun.Record(ctx, replay.Request{Launch: r.request.Launch, Block: r.block, From: min(r.step, recording.Total), Limit: 1})
	}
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
