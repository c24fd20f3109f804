// Package tensors tests the foundation of the hybrid library against models in Go.
package tensors

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/simtbox/simtbox"
)

// built compiles a file of testdata once, for all the tests that want it.
func built(name string, instances ...string) func(*testing.T) *simtbox.Module {
	once := sync.OnceValues(func() (*simtbox.Module, error) {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			return nil, err
		}
		return simtbox.Build(context.Background(), simtbox.Source{Files: map[string]string{name: string(text)}, Instantiate: instances})
	})
	return func(t *testing.T) *simtbox.Module {
		t.Helper()
		module, err := once()
		if err != nil {
			t.Fatal(err)
		}
		return module
	}
}

// inEachMode runs a test compiled, and under the checker with seeds.
func inEachMode(t *testing.T, seeds uint64, test func(*testing.T, simtbox.Options)) {
	t.Helper()
	t.Run("run", func(t *testing.T) { test(t, simtbox.Options{}) })
	for seed := range seeds {
		t.Run(fmt.Sprint("check-", seed), func(t *testing.T) { test(t, simtbox.Options{Mode: simtbox.ModeCheck, Seed: new(seed + 1)}) })
	}
}

func attempt(t *testing.T, module *simtbox.Module, kernel string, blocks int, options simtbox.Options, args ...any) *simtbox.Report {
	t.Helper()
	report, err := module.Launch(t.Context(), simtbox.Launch{Kernel: kernel, Grid: simtbox.Dim3{X: uint32(blocks)}, Args: args}, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// launch allows no finding, not even a warning, and gives what was printed.
func launch(t *testing.T, module *simtbox.Module, kernel string, blocks int, options simtbox.Options, args ...any) string {
	t.Helper()
	report := attempt(t, module, kernel, blocks, options, args...)
	if report.Status != simtbox.StatusOK || len(report.Findings) != 0 {
		t.Fatalf("status %s: %+v", report.Status, report.Findings)
	}
	return report.Stdout
}

func expect[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	first := 0
	for first < min(len(got), len(want)) && got[first] == want[first] {
		first++
	}
	t.Errorf("%s differs from element %d on:\n got %v\nwant %v", what, first, got[first:min(first+12, len(got))], want[first:min(first+12, len(want))])
}
