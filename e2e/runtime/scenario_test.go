// Package runtime_test runs whole programs in both hosts.
//
// Comments in testdata say what a scenario must do. On its first line, "stops"
// means that main does not return, "sandbox" or "native" names the only host,
// "plain" or "checked" the only mode, and "by name" leaves it to a test of its own. On any line,
//
//	// [check] finds KIND[: TEXT]   expects a finding there, and there may be no other
//	// SCENARIO, ... find KIND      does so from outside the scenario
//	// prints: TEXT                 expects a line of output, in order
package runtime_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

var hosts = []session.Host{session.HostSandbox, session.HostNative}

var (
	scenarioLine = regexp.MustCompile(`^SCENARIO\((\w+)\) \{(.*)`)
	findsLine    = regexp.MustCompile(`// (check )?finds ([a-z-]+)(?:: (.*))?$`)
	findLine     = regexp.MustCompile(`// ([\w, ]+) find ([a-z-]+)$`)
	printsLine   = regexp.MustCompile(`// prints: (.*)$`)
)

type scenario struct {
	name, notes string
	findings    []expected
	prints      []string
}

type expected struct {
	line       int
	kind, text string
	checkOnly  bool
}

func readScenarios(t *testing.T, file string) (scenarios []*scenario) {
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	outside := map[string][]expected{}
	for i, line := range strings.Split(string(text), "\n") {
		if m := scenarioLine.FindStringSubmatch(line); m != nil {
			scenarios = append(scenarios, &scenario{name: m[1], notes: m[2], findings: outside[m[1]]})
		} else if m := findLine.FindStringSubmatch(line); m != nil {
			for name := range strings.SplitSeq(m[1], ", ") {
				outside[name] = append(outside[name], expected{line: i + 1, kind: m[2]})
			}
		} else if m := findsLine.FindStringSubmatch(line); m != nil {
			last := scenarios[len(scenarios)-1]
			last.findings = append(last.findings, expected{i + 1, m[2], m[3], m[1] != ""})
		} else if m := printsLine.FindStringSubmatch(line); m != nil {
			last := scenarios[len(scenarios)-1]
			last.prints = append(last.prints, m[1])
		}
	}
	return scenarios
}

var programs sync.Map

func compile(t testing.TB, file string) *toolchain.Program {
	if program, ok := programs.Load(file); ok {
		return program.(*toolchain.Program)
	}
	// The benchmarks time host code as a plain run has it.
	request := toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{"testdata/" + file}, WatchHost: file != "costs.asc"}
	program := toolchaintest.Compile(t, request)
	program.Findings = nil
	programs.Store(file, program)
	return program
}

func run(t testing.TB, program *toolchain.Program, options session.Options, args ...string) *report.Report {
	t.Helper()
	options.Args = args
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	result, err := session.Run(t.Context(), program, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestScenarios(t *testing.T) {
	modes := map[string]session.Options{"run": {}, "check": {Mode: session.ModeCheck}, "seed": {Seed: new(uint64(7))}}
	for _, file := range []string{"calls.asc", "misuse.asc", "signals.asc", "symbols.asc", "host.asc", "processes.asc", "names.asc", "hostile.asc"} {
		for _, s := range readScenarios(t, file) {
			for i, host := range hosts {
				if other := hosts[1-i]; strings.Contains(s.notes, string(other)) || strings.Contains(s.notes, "by name") {
					continue
				}
				for mode, options := range modes {
					endless := strings.HasPrefix(s.name, "endless")
					if endless && mode == "seed" || strings.Contains(s.notes, "plain") && mode != "run" || strings.Contains(s.notes, "checked") && mode != "check" {
						continue
					}
					t.Run(fmt.Sprintf("%s/%s/%s", host, s.name, mode), func(t *testing.T) {
						if options.Dir, options.Host = t.TempDir(), host; endless {
							options.Timeout = time.Second
						}
						result := run(t, compile(t, file), options, s.name)
						s.checkOutput(t, result)
						s.checkFindings(t, result.Findings, mode == "check")
					})
				}
			}
		}
	}
}

func (s *scenario) checkOutput(t *testing.T, result *report.Report) {
	stops := strings.Contains(s.notes, "stops")
	if strings.Contains(result.Stdout, "FAIL") || strings.HasSuffix(result.Stdout, "done\n") == stops || (result.ExitCode == nil) != stops {
		t.Errorf("status %s, output:\n%s%s", result.Status, result.Stdout, result.Stderr)
	}
	if want := strings.Join(s.prints, "\n"); !strings.Contains(result.Stdout, want) {
		t.Errorf("output %q lacks %q", result.Stdout, want)
	}
}

func (s *scenario) checkFindings(t *testing.T, findings []report.Finding, check bool) {
	for _, want := range s.findings {
		if want.checkOnly && !check {
			continue
		}
		i := slices.IndexFunc(findings, func(f report.Finding) bool {
			return f.Line == want.line && string(f.Kind) == want.kind && strings.Contains(f.Message, want.text)
		})
		if i < 0 {
			t.Errorf("no %s at line %d with %q", want.kind, want.line, want.text)
			continue
		}
		findings = slices.Delete(findings, i, i+1)
	}
	for _, f := range findings {
		t.Errorf("unexpected %s at %s: %s", f.Kind, f.Place(), f.Message)
	}
}
