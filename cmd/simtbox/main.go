// Command simtbox runs, checks and profiles Ascend C SIMT programs on any CPU.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/serve"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/version"
)

func main() {
	serve.RunIfSandbox()
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, restoreSignals)
	os.Exit(execute(ctx, commandLine()))
}

// The headings of the list of commands.
const (
	programGroup = "programs"
	kernelGroup  = "kernels"
	serviceGroup = "service"
)

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "simtbox",
		Short: "Run Ascend C SIMT programs on any CPU, and find their bugs",
		Long: `simtbox runs Ascend C SIMT programs unchanged on any CPU, names their bugs by
source line, and shows every thread in a browser. It is not affiliated with Huawei.`,
		Example: `  simtbox run vec_add.asc
  simtbox check vec_add.asc
  simtbox serve`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(versionLine())
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.AddGroup(
		&cobra.Group{ID: programGroup, Title: "Whole programs:"},
		&cobra.Group{ID: kernelGroup, Title: "Single kernels:"},
		&cobra.Group{ID: serviceGroup, Title: "Playground and HTTP API:"},
	)
	root.AddCommand(
		programCommand(session.ModeRun),
		programCommand(session.ModeCheck),
		programCommand(session.ModeProfile),
		replayCommand(),
		ccCommand(),
		toolkitCommand(),
		reportCommand(),
		buildCommand(),
		launchCommand(),
		compareCommand(),
		doctorCommand(),
		versionCommand(),
		deviceCommand(),
		bridgeCommand(),
	)
	root.AddCommand(serviceCommands()...)
	return root
}

// execute runs a command line and gives its exit status.
func execute(ctx context.Context, args []string) int {
	root := rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "simtbox: interrupted")
		return int(exitCancelled)
	}
	if command == root && len(args) > 0 && isSource(args[0]) {
		err = fmt.Errorf("a command must come first, as in: simtbox run %s", args[0])
	}
	fmt.Fprintln(os.Stderr, "simtbox:", terminal.SafeLines(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok || command == root {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	}
	return int(exitFailure)
}
