// Package pipes tests the checker's rules for the pipes of hybrid kernels, and the seeds that delay them.
package pipes

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

// seeds run the work as it is issued, and delay each pipe.
var seeds = []uint64{0, 1, 2, 3}

func compile(t *testing.T, target toolchain.Target, source string) *toolchain.Program {
	return toolchaintest.Compile(t, toolchain.Request{Target: target, Files: map[string][]byte{
		"main.asc": []byte(strings.Replace(source, "../host.h", "host.h", 1)),
		"words.h":  []byte(e2etest.Read(t, "testdata", "words.h")),
		"host.h":   []byte(e2etest.Read(t, e2etest.Root(), "kernels", "host.h")),
	}})
}

func run(t *testing.T, program *toolchain.Program, mode session.Mode, seed uint64) *report.Report {
	r, err := session.Run(t.Context(), program, session.Options{Mode: mode, Seed: &seed, Timeout: e2etest.Patience})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var mark = regexp.MustCompile(`; +// ([a-z-]+): (.*)`)

func TestFaultsAreFoundUnderEverySeed(t *testing.T) {
	t.Parallel()
	source := e2etest.Read(t, "testdata", "faults.asc")
	program := compile(t, toolchain.WholeProgram, source)
	for _, seed := range seeds {
		findings := run(t, program, session.ModeCheck, seed).Findings
		for i, line := range strings.Split(source, "\n") {
			want := mark.FindStringSubmatch(line)
			isWanted := func(f report.Finding) bool {
				return f.Line == i+1 && string(f.Kind) == want[1] && strings.Contains(f.Message, want[2]) && f.Pipe != ""
			}
			if want != nil && !slices.ContainsFunc(findings, isWanted) {
				t.Errorf("seed %d: line %d lacks%s", seed, i+1, want[0])
			} else if want != nil {
				findings = slices.DeleteFunc(findings, isWanted)
			}
		}
		for _, f := range findings {
			t.Errorf("seed %d: line %d: %s [%s]", seed, f.Line, f.Message, f.Kind)
		}
	}
}

func TestASeedShowsAMissingFlagAsAWrongResult(t *testing.T) {
	t.Parallel()
	source := e2etest.Read(t, "testdata", "ping_pong.asc")
	for _, event := range []string{"MTE2_V", "V_MTE2", "V_MTE3", "MTE3_V"} {
		program := compile(t, toolchain.WholeProgram, regexp.MustCompile(`\w+Flag<HardEvent::`+event+`>.*`).ReplaceAllString(source, ""))
		var results string
		for _, seed := range seeds {
			results += run(t, program, session.ModeRun, seed).Stdout
		}
		if !strings.HasPrefix(results, "PASS") || !strings.Contains(results, "FAIL") {
			t.Errorf("without %s: %q", event, results)
		}
	}
}
