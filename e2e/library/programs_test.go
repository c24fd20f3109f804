package library_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// The programs check their own results. Beside the library they cover the C++
// that real kernels are written in.
func TestPrograms(t *testing.T) {
	programs, err := filepath.Glob("testdata/programs/*.asc")
	if err != nil || len(programs) == 0 {
		t.Fatal("no programs:", err)
	}
	for _, path := range programs {
		stem := strings.TrimSuffix(path, ".asc")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			paths, _ := filepath.Glob(stem + ".*")
			files := map[string]string{}
			for _, path := range append(paths, "testdata/programs/expect.h") {
				text, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				files[filepath.Base(path)] = string(text)
			}
			program, err := simtbox.Compile(t.Context(), simtbox.Source{Files: files})
			if err != nil {
				t.Fatal(err)
			}
			inBothExecutors(t, func(t *testing.T, options simtbox.Options) {
				report, err := program.Run(t.Context(), options)
				if err != nil {
					t.Fatal(err)
				}
				if report.Stdout != "PASS\n" || len(unforeseen(report.Findings)) > 0 {
					t.Errorf("%s%+v", report.Stdout, report.Findings)
				}
			})
		})
	}
}

// unforeseen leaves out the warnings that calling the whole library must give: a function outside its
// domain makes a NaN, and the result of an atomic on one half is not portable.
func unforeseen(findings []simtbox.Finding) []simtbox.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f simtbox.Finding) bool {
		return f.Kind == "nan" && strings.Contains(f.Message, "outside its domain") ||
			f.Kind == "portability" && strings.Contains(f.Message, "one half or bfloat16_t")
	})
}
