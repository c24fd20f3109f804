package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

type compareFlags struct {
	compiler
	runner
	choices
	// shared has what all variants expect.
	shared session.Call
}

func compareCommand() *cobra.Command {
	c := &compareFlags{}
	command := &cobra.Command{
		Use:     "compare [flags] FILE... KERNEL... --grid X[,Y,Z] [--block X[,Y,Z]] NAME=VALUE...",
		GroupID: kernelGroup,
		Short:   "Profile several kernels, shapes or inputs, and show them side by side",
		Long: `Profiles variants of a launch, each from the same inputs, and says why one costs more
than another. It is written as "launch" is. Whatever is given several times makes the
variants: a file, a kernel, --grid, --block, --ubuf, a macro or a parameter. The first
of each go together, then the second, and so on; what is given once holds for all.

Given saved reports instead, it shows their launches side by side.` + strings.Replace(statusHelp, "the program's own", "0", 1),
		Example: `  simtbox compare copy.asc copy --threads 65536 --block 64 --block 512 x=x.npy y=zeros:65536
  simtbox compare sum.asc naive tiled --grid 64 --block 256 x=x.npy sum=zeros:1 --expect sum=sum.npy
  simtbox compare gather.asc gather --grid 64 --block 512 at=sorted.npy at=shuffled.npy y=zeros:32768
  simtbox compare before.json after.json`,
		ValidArgsFunction: completeFiles(append([]string{"wasm", "json"}, sourceExtensions...)...),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && !slices.ContainsFunc(args, func(arg string) bool { return !strings.EqualFold(filepath.Ext(arg), reportEnding) }) {
				return c.compareReports(command, args)
			}
			variants, err := c.variants(args, c.Defines)
			if err == nil {
				err = c.check(c.files)
			}
			if err != nil {
				return err
			}
			return withoutField(c.compareLaunches(command.Context(), variants), "--block")
		},
	}
	c.choices.addFlags(command)
	addExpectFlags(command, &c.shared)
	c.compiler.addFlags(command)
	c.addScheduleFlags(command)
	command.Flags().Var(into(&c.report, "FILE", asText), "report", "write the comparison as JSON")
	return command
}

func (c *compareFlags) compareReports(command *cobra.Command, files []string) error {
	if others := command.Flags().NFlag(); others > 1 || others == 1 && c.report == "" {
		return usagef("saved reports take no flag but --report")
	}
	if err := c.check(files); err != nil {
		return err
	}
	reports, err := readReports(files)
	if err != nil {
		return err
	}
	candidates := make([]profile.Candidate, len(files))
	for i, file := range files {
		candidates[i] = profile.Candidate{Label: file, Report: reports[i]}
	}
	return c.show(candidates)
}

func (c *compareFlags) compareLaunches(ctx context.Context, variants []variant) error {
	kernels := make([]loadedKernel, len(variants))
	for i, v := range variants {
		compiler := c.compiler
		compiler.Defines = v.defines
		var err error
		if kernels[i], err = compiler.loadKernel(ctx, v.file, v.Kernel, c.options); err != nil {
			return err
		} else if kernels[i].failed != nil {
			return showFailure(kernels[i].failed)
		}
	}
	if err := c.complete(variants, kernels); err != nil {
		return err
	}
	var candidates []profile.Candidate
	var status exitStatus
	for i, v := range variants {
		r, err := session.ProfileLaunch(ctx, kernels[i].module, v.Call, kernels[i].options)
		if err != nil {
			return err
		}
		if len(r.Findings) > 0 {
			fmt.Fprintf(os.Stderr, "simtbox: variant %d of %d:\n%s\n", i+1, len(variants), describe(r, session.ModeRun, false))
		}
		if r.Status == report.StatusCancelled {
			return exitCancelled
		}
		// A variant that could not be launched leaves the others worth a look.
		if status = cmp.Or(status, statusOf(r)); len(r.Launches) > 0 {
			candidates = append(candidates, profile.Candidate{Label: v.label, Report: r})
		}
	}
	if candidates != nil {
		if err := c.show(candidates); err != nil {
			return err
		}
	}
	return status
}

// complete gives each variant its arguments. Kernels may differ in their parameters, so each leaves out those that only another has.
func (c *compareFlags) complete(variants []variant, kernels []loadedKernel) (err error) {
	for i := range variants {
		v := &variants[i]
		own := slices.DeleteFunc(v.assignments, func(assignment string) bool {
			takes := func(k loadedKernel) bool {
				_, ok := arguments.FindParam(&k.kernel.Kernel, assignment[:strings.IndexAny(assignment, ".=")])
				return ok
			}
			return !takes(kernels[i]) && slices.ContainsFunc(kernels, takes)
		})
		if v.Args, err = kernels[i].parseArguments(own); err != nil {
			return err
		}
		v.Expect, v.Tolerance = c.shared.Expect, c.shared.Tolerance
	}
	return nil
}

func (c *compareFlags) show(candidates []profile.Candidate) error {
	comparison, err := profile.Compare(candidates)
	if err != nil {
		return err
	}
	if c.report != standardOutput {
		fmt.Print(terminal.StyleFor(os.Stdout).Comparison(comparison))
	}
	file, _, _ := c.destinations()
	return file.writeJSON(comparison)
}
