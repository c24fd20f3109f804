package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
)

func reportCommand() *cobra.Command {
	var r runner
	command := &cobra.Command{
		Use:     "report [flags] FILE|FOLDER...",
		GroupID: programGroup,
		Short:   "Show the findings of saved reports, and merge them into one",
		Long: `report reads reports, such as those that the processes of a test suite have
written to one folder, and shows each finding once. It fails if one is an error.`,
		Example: `  SIMTBOX_MODE=check SIMTBOX_REPORT=$PWD/reports/ ctest --test-dir build -j8
  simtbox report reports --sarif findings.sarif`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a report, or a folder of reports")
			}
			files, err := listReports(args)
			if err == nil {
				err = r.check(files)
			}
			if err != nil {
				return err
			}
			reports, err := readReports(files)
			if err != nil {
				return err
			}
			r.options.Mode = session.ModeCheck
			return r.execute(func(session.Options) (*report.Report, error) { return report.Merge(reports), nil })
		},
	}
	r.addReportFlags(command)
	return command
}

func readReports(files []string) ([]*report.Report, error) {
	reports := make([]*report.Report, len(files))
	for i, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if reports[i], err = report.Parse(text); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return reports, nil
}

func listReports(paths []string) (files []string, err error) {
	for _, path := range paths {
		if !isFolder(path) {
			files = append(files, filepath.Clean(path))
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), reportEnding) && !strings.HasSuffix(entry.Name(), traceEnding) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s has no report; was SIMTBOX_REPORT set to it?", path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
