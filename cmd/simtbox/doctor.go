package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/cc"
	"github.com/simtbox/simtbox/internal/version"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is missing, and the command that installs it",
		Long: `Looks for the compiler and the libraries that simtbox needs. Then compiles and
links a small program, and mends whatever is damaged in the cache.
The exit status is 125 if something is missing or does not work.`,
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
			if len(install) > 0 {
				fmt.Fprintf(out, "\nTo install what is missing, run:\n\n  %s\n", strings.Join(install, "\n\nor, without root or where those packages are too old:\n\n  "))
				return exitFailure
			}
			fmt.Fprintln(out, "\nEverything is installed.")
			return tryToolchain(command.Context(), out)
		},
	}
}

func tryToolchain(ctx context.Context, out io.Writer) error {
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		return err
	}
	if err := tools.Try(ctx); err != nil {
		return fmt.Errorf("the compiler does not work: %w", err)
	}
	if _, err := cc.Kit(ctx, tools); err != nil {
		return fmt.Errorf("simtbox cc does not work: %w", err)
	}
	if mended := tools.Mended(); mended > 0 {
		fmt.Fprintf(out, "The cache in %s was damaged; made again: %s.\n", terminal.Safe(tools.CacheDir()), english.Plural(mended, "part", ""))
	}
	fmt.Fprintln(out, "A trial program compiles and links.")
	if err := confine.Available(); err != nil {
		fmt.Fprintf(out, "Programs cannot be confined here, so they need --host native: %v\n", err)
	}
	return nil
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
