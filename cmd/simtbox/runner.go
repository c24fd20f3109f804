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
	"github.com/simtbox/simtbox/internal/tools/profile"
	"github.com/simtbox/simtbox/internal/tools/trace"
	"github.com/simtbox/simtbox/internal/version"
)

// runner is what the commands that run kernels share: their flags, the progress
// line, and the report on the terminal and in files.
type runner struct {
	options              session.Options
	seeds                int
	report, sarif, trace string
	// live shows each finding as it arises, and not at the end.
	live bool
}

// addScheduleFlags adds the flags that decide what a run does.
func (r *runner) addScheduleFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(into(&r.options.Seed, "N", parseSeed), "seed", "follow one repeatable order of blocks, warps and branches; 0 is index order")
	flags.Var(into(&r.options.Timeout, "TIME", parseDuration), "timeout", "stop after this long, such as 10s, and name the line (default none)")
	flags.Var(into(&r.options.MaxBlocks, "N", between[uint64](1, math.MaxInt64)), "max-blocks",
		fmt.Sprintf("allow grids of this many blocks, as newer toolkits do (default %d)", machine.DefaultMaxBlocks))
}

func (r *runner) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(into(&r.options.Cores, "N", between(1, session.MaxCores)), "cores", "run this many blocks at once (default all of the CPU's cores)")
	r.addScheduleFlags(command)
	flags.Var(into(&r.seeds, "N", between(2, session.MaxSeeds)), "seeds", "run under N seeds, and report the first write where two of them part")
	r.addReportFlags(command)
	flags.Var(into(&r.trace, "FILE", asText), "trace", "write a timeline that Perfetto opens")
}

func (r *runner) addReportFlags(command *cobra.Command) {
	command.Flags().Var(into(&r.report, "FILE", asText), "report", "write the report as JSON")
	command.Flags().Var(into(&r.sarif, "FILE", asText), "sarif", "write the findings as SARIF, for code review tools")
}

func (r *runner) addBudgetFlag(command *cobra.Command) {
	command.Flags().Var(parsed{"COUNTER=N", func(text string) error {
		budget, err := profile.ParseBudget(text)
		r.options.Budgets = append(r.options.Budgets, budget)
		return err
	}}, "budget", "fail if a launch's counter exceeds N; repeatable")
	var choices []string
	for _, name := range profile.Counters() {
		choices = append(choices, name+"=")
	}
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("budget", complete))
}

func (r *runner) destinations() (report, sarif, trace destination) {
	return destination{"--report", r.report}, destination{"--sarif", r.sarif}, destination{"--trace", r.trace}
}

// check comes before compiling, so that a wrong path costs no time.
func (r *runner) check(inputs []string, more ...destination) error {
	if r.options.Budgets != nil && r.options.Mode != session.ModeProfile {
		return usagef("--budget needs --mode profile")
	}
	reportFile, sarifFile, traceFile := r.destinations()
	return checkDestinations(inputs, append(more, reportFile, sarifFile, traceFile)...)
}

// repeat is execute for a run that can be repeated, as --seeds needs.
func (r *runner) repeat(ctx context.Context, run func(context.Context, session.Options) (*report.Report, error)) error {
	return r.execute(func(options session.Options) (*report.Report, error) {
		if r.seeds == 0 {
			return run(ctx, options)
		}
		return session.Subject{Run: run, Options: options}.Search(ctx, r.seeds)
	})
}

// execute does one run on the terminal, and ends the command as its report says.
func (r *runner) execute(run func(session.Options) (*report.Report, error)) error {
	options := r.options
	options.Engine = storingEngine()
	options.Stdin, options.Stdout, options.Stderr = os.Stdin, os.Stdout, os.Stderr
	options.OmitOutput = r.report == "" && r.seeds == 0
	options.MergeOutput = options.OmitOutput && sameDestination(os.Stdout, os.Stderr)
	recorder := trace.NewRecorder()
	if r.trace != "" {
		options.Observers = append(options.Observers, recorder)
	}
	result, err := runAndShow(options, r.live, run)
	if err != nil {
		return err
	}
	reportFile, sarifFile, traceFile := r.destinations()
	var sarif any
	if r.sarif != "" {
		root, _ := os.Getwd() // without it, SARIF names files as the findings do
		sarif = result.SARIF(version.String(), root, toolchain.ReadSource)
	}
	err = errors.Join(reportFile.writeJSON(result), sarifFile.writeJSON(sarif), traceFile.write(recorder.WriteChrome))
	if err != nil {
		return err
	}
	return statusOf(result)
}

// sameDestination holds on a terminal, and after 2>&1.
func sameDestination(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// runAndShow has the terminal from the progress line to the summary.
func runAndShow(options session.Options, live bool, run func(session.Options) (*report.Report, error)) (*report.Report, error) {
	progress := terminal.NewProgress(os.Stderr)
	if progress != nil {
		options.Stdout, options.Stderr = progress.Share(options.Stdout), progress.Share(options.Stderr)
		options.Observers = append(options.Observers, progress)
	}
	if live {
		options.OnFinding = func(finding report.Finding) {
			finding.Count = 1 // the rest is still to come
			fmt.Fprintln(options.Stderr, terminal.StyleFor(os.Stderr).Finding(finding))
		}
	}
	result, err := run(options)
	midLine := progress != nil && progress.Stop()
	if err != nil {
		return nil, err
	}
	text := describe(result, options.Mode, live)
	if midLine && text != "" {
		text = "\n" + text
	}
	fmt.Fprint(os.Stderr, text)
	return result, nil
}

// showFailure ends a command that has no report to write, with the findings that keep it from going on.
func showFailure(result *report.Report) error {
	fmt.Fprint(os.Stderr, describe(result, session.ModeRun, false))
	return statusOf(result)
}

func describe(result *report.Report, mode session.Mode, live bool) string {
	return terminal.StyleFor(os.Stderr).Outcome(result, mode, live)
}
