package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/host/process"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// deviceVariables are the environment's names for the flags.
var deviceVariables = map[string]string{
	"SIMTBOX_SEED": "seed", "SIMTBOX_REPORT": "report", "SIMTBOX_SARIF": "sarif", "SIMTBOX_TRACE": "trace",
	"SIMTBOX_CORES": "cores", "SIMTBOX_MAX_BLOCKS": "max-blocks", "SIMTBOX_TIMEOUT": "timeout",
}

// deviceCommand is what a program built by simtbox cc starts at its first ACL call.
func deviceCommand() *cobra.Command {
	r := runner{live: true}
	command := &cobra.Command{
		Use:    "device",
		Short:  "Be the device of the program that started this command",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			parent, err := process.FindParent()
			if err != nil {
				return err
			}
			// What Ctrl-C means is up to the program, which may be an interactive Python.
			signal.Ignore(os.Interrupt)
			if err = r.readEnvironment(command); err == nil {
				err = r.serve(command.Context(), parent)
			}
			status, ended := errors.AsType[exitStatus](err)
			if !ended && err != nil {
				fmt.Fprintln(os.Stderr, "simtbox:", err)
				status = exitFailure
			}
			parent.Release(int(status))
			return status
		},
	}
	r.addFlags(command)
	r.addBudgetFlag(command)
	return command
}

func (r *runner) readEnvironment(command *cobra.Command) (err error) {
	if r.options.Mode, err = session.ParseMode(os.Getenv("SIMTBOX_MODE")); err != nil {
		return fmt.Errorf("SIMTBOX_MODE: %w", err)
	}
	for variable, flag := range deviceVariables {
		if value := os.Getenv(variable); value != "" {
			if err := command.Flags().Lookup(flag).Value.Set(value); err != nil {
				return fmt.Errorf("%s: %w", variable, err)
			}
		}
	}
	for budget := range strings.FieldsFuncSeq(os.Getenv("SIMTBOX_BUDGET"), func(r rune) bool { return r == ',' || r == ' ' }) {
		if r.options.Mode != session.ModeProfile {
			return errors.New("SIMTBOX_BUDGET needs SIMTBOX_MODE=profile")
		}
		if err := command.Flags().Lookup("budget").Value.Set(budget); err != nil {
			return fmt.Errorf("SIMTBOX_BUDGET: %w", err)
		}
	}
	r.options.Sources = toolchain.ReadSource
	if err := r.nameFilesInFolders(); err != nil {
		return err
	}
	return r.check(nil)
}

const reportEnding, traceEnding = ".json", ".trace.json"

// nameFilesInFolders gives this process files of its own where the environment names
// a folder. Processes in different containers can have one ID, so that is not enough.
func (r *runner) nameFilesInFolders() error {
	name := fmt.Sprintf("simtbox-%d-%s", os.Getppid(), strings.ToLower(rand.Text()[:8]))
	for ending, path := range map[string]*string{reportEnding: &r.report, ".sarif": &r.sarif, traceEnding: &r.trace} {
		if strings.HasSuffix(*path, "/") || isFolder(*path) {
			if err := os.MkdirAll(*path, 0o777); err != nil {
				return err
			}
			*path = filepath.Join(*path, name+ending)
		}
	}
	return nil
}

func (r *runner) serve(ctx context.Context, parent *process.Parent) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return r.execute(func(options session.Options) (*report.Report, error) {
		return session.Drive(ctx, func(ctx context.Context, config process.Config) (process.Outcome, error) {
			return parent.Serve(ctx, cancel, config)
		}, options)
	})
}
