package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

const executableHelp = `
FILE can also be an executable that "simtbox cc" has built.`

const statusHelp = `

The exit status is the program's own, or 120 if it did not compile, 121 after a
finding that is an error, 124 at a limit, 125 for wrong usage and 130 if interrupted.`

var programHelp = map[session.Mode]struct{ short, long, example string }{
	session.ModeRun: {
		"Compile and run a program, as fast as possible",
		`Compiles a whole program and runs it, with its kernels on all of the CPU's cores.
The program's output passes through untouched; simtbox writes only to standard error.`,
		`  simtbox run vec_add.asc
  simtbox run -I include -D N=4096 main.cpp kernels.asc -- input.bin
  simtbox run --timeout 10s --trace trace.json vec_add.asc`,
	},
	session.ModeCheck: {
		"Run a program and find its bugs",
		`Runs a program with every checker on: bounds, races, uninitialised values,
barriers, warp functions and ACL calls. The run is seeded, so it repeats exactly.
The comment "// simtbox:ignore KIND" silences a finding on its line.`,
		`  simtbox check vec_add.asc
  simtbox check --seeds 8 vec_add.asc
  simtbox check --sarif findings.sarif vec_add.asc`,
	},
	session.ModeProfile: {
		"Run a program and count what each line would cost on the chip",
		`Runs a program and counts cache lines, bank conflicts, divergence, atomics and
barriers for each launch and source line, by the chip's own rules.`,
		`  simtbox profile transpose.asc
  simtbox profile --budget ubuf_passes=20000 transpose.asc`,
	},
}

// programFlags say how to compile and start a whole program.
type programFlags struct {
	compiler
	runner
	host string
}

func programCommand(mode session.Mode) *cobra.Command {
	help := programHelp[mode]
	p := &programFlags{runner: runner{options: session.Options{Mode: mode}}}
	command := &cobra.Command{
		Use:               string(mode) + " [flags] FILE... [-- ARGS]",
		GroupID:           programGroup,
		Short:             help.short,
		Long:              help.long + executableHelp + statusHelp,
		Example:           help.example,
		ValidArgsFunction: completeFiles(sourceExtensions...),
		RunE: func(command *cobra.Command, args []string) error {
			program, err := p.prepare(command, args)
			if err != nil {
				return err
			}
			return p.run(command.Context(), program)
		},
	}
	p.compiler.addFlags(command)
	p.runner.addFlags(command)
	p.addHostFlags(command)
	if mode == session.ModeProfile {
		p.addBudgetFlag(command)
	}
	return command
}

func (p *programFlags) addHostFlags(command *cobra.Command) {
	command.Flags().Var(into(&p.options.Dir, "DIR", asText), "dir", "the only folder that the program sees (default the current one)")
	cobra.CheckErr(command.MarkFlagDirname("dir"))
	addChoice(command, &p.host, "host", "whether host code is confined; native is not (default $SIMTBOX_HOST, or sandbox)", "sandbox", "native")
}

// prepare checks the command line and compiles the program that it names.
func (p *programFlags) prepare(command *cobra.Command, args []string) (*toolchain.Program, error) {
	sources := args
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		sources, p.options.Args = args[:dash], args[dash:]
	}
	if len(sources) == 0 {
		return nil, usagef("%s needs a source file", command.Name())
	}
	for _, source := range sources[1:] {
		if !toolchain.IsSourceOrHeader(source) {
			return nil, usagef("%q is not a source file; arguments for the program go after --", source)
		}
	}
	p.options.Dir = cmp.Or(p.options.Dir, ".")
	if info, err := os.Stat(p.options.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--dir: there is no folder %q", p.options.Dir)
	}
	if err := p.check(sources); err != nil {
		return nil, err
	}
	var err error
	if p.options.Host, err = session.ChooseHost(p.host); err == nil {
		err = p.options.Host.Check()
	}
	if err != nil {
		return nil, err
	}
	p.Target, p.WatchHost = toolchain.WholeProgram, p.options.Mode == session.ModeCheck
	program, err := p.compile(command.Context(), sources...)
	if err != nil {
		return nil, err
	}
	p.options = p.options.WithSourcesOf(program)
	return program, nil
}

func (p *programFlags) run(ctx context.Context, program *toolchain.Program) error {
	return p.repeat(ctx, func(ctx context.Context, options session.Options) (*report.Report, error) {
		return session.Run(ctx, program, options)
	})
}
