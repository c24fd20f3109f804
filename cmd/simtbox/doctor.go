package main

import (
	"cmp"
	"fmt"
	"runtime"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/version"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is missing, and the command that installs it",
		Long: `Looks for the compiler and the libraries that simtbox needs.
The exit status is 125 if one is missing.`,
		Example: "  simtbox doctor",
		Args:    noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			out := command.OutOrStdout()
			fmt.Fprintln(out, versionLine())
			parts, install := toolchain.Survey()
			table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
			for _, part := range parts {
				fmt.Fprintf(table, "  %s\t%s\n", part.Name, terminal.Safe(cmp.Or(part.Path, "MISSING")))
			}
			if err := table.Flush(); err != nil {
				return err
			}
			if install != "" {
				fmt.Fprintf(out, "\nTo install what is missing, run:\n\n  %s\n", install)
				return exitFailure
			}
			fmt.Fprintln(out, "\nEverything is installed.")
			return nil
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  simtbox version",
		Args:    noArguments,
		Run:     func(command *cobra.Command, _ []string) { fmt.Fprint(command.OutOrStdout(), versionLine()) },
	}
}

func versionLine() string {
	return fmt.Sprintf("simtbox %s %s/%s\n", version.String(), runtime.GOOS, runtime.GOARCH)
}

func noArguments(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("%s takes no arguments, but got %q", command.Name(), args[0])
	}
	return nil
}
