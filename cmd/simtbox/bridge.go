package main

import (
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/bridge"
	"github.com/simtbox/simtbox/internal/terminal"
)

// bridgeCommand is what the Python package starts.
func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "bridge",
		Short:  "Work for the Python process that started this command",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			debug.SetGCPercent(400)
			// Its text goes into exceptions, and so has no colour.
			return bridge.Serve(command.Context(), syscall.Stdin, storingEngine(), terminal.StyleFor(nil))
		},
	}
}
