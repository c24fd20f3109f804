package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

// scenario is one program of a file in testdata; scenario.h describes the marks.
type scenario struct {
	name, says string
	marks      []mark
}

type mark struct {
	line     int
	kind     report.Kind
	severity report.Severity
}

var (
	nameMark    = regexp.MustCompile(`^SCENARIO\((\w+)\)`)
	findingMark = regexp.MustCompile(`// (BUG|WARN): ([a-z-]+)`)
	severities  = map[string]report.Severity{"BUG": report.Error, "WARN": report.Warning}
)

func readScenarios(t *testing.T, path string) (all []*scenario) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		if strings.HasPrefix(line, "// ==") {
			_, says, _ := strings.Cut(line, "says: ")
			all = append(all, &scenario{says: says})
		} else if match := nameMark.FindStringSubmatch(line); match != nil {
			all[len(all)-1].name = match[1]
		}
		if match := findingMark.FindStringSubmatch(line); match != nil {
			last := all[len(all)-1]
			last.marks = append(last.marks, mark{i + 1, report.Kind(match[2]), severities[match[1]]})
		}
	}
	return all
}

func (m mark) matches(f report.Finding, path string) bool {
	here := func(l report.Location) bool { return l.File == path && l.Line == m.line }
	return f.Kind == m.kind && f.Severity == m.severity &&
		(here(f.Location) || slices.ContainsFunc(f.Notes, func(n report.Note) bool { return here(n.Location) }))
}

func describe(findings ...report.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "\n%s: %s %s x%d: %s", f.Place(), f.Severity, f.Kind, f.Count, f.Message)
		for _, n := range f.Notes {
			fmt.Fprintf(&text, "\n    %s: %s", n.Place(), n.Message)
		}
	}
	return text.String()
}

func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.asc")
	if len(paths) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".asc"), func(t *testing.T) {
			t.Parallel()
			program := toolchaintest.Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{path}, WatchHost: true})
			for _, s := range readScenarios(t, path) {
				t.Run(s.name, func(t *testing.T) {
					for seed := range uint64(4) {
						r, err := session.Run(t.Context(), program, session.Options{
							Mode: session.ModeCheck, Seed: &seed, Args: []string{s.name}, Timeout: time.Minute,
						})
						if err != nil {
							t.Fatal(err)
						}
						if s.verify(t, r, path); t.Failed() {
							t.Fatalf("seed %d:%s", seed, describe(r.Findings...))
						}
					}
				})
			}
		})
	}
}

func (s *scenario) verify(t *testing.T, r *report.Report, path string) {
	if r.ExitCode == nil || *r.ExitCode != 0 {
		t.Errorf("the program failed: %s%s", r.Stdout, r.Stderr)
	}
	for _, m := range s.marks {
		if !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return m.matches(f, path) }) {
			t.Errorf("no %s %s at line %d", m.kind, m.severity, m.line)
		}
	}
	for _, f := range r.Findings {
		verifyChinese(t, f.Text)
		for _, note := range f.Notes {
			verifyChinese(t, note.Text)
		}
		// The compiler's warnings are about the whole file.
		if compilers := f.Kind == report.Portability && f.Block == nil; !compilers &&
			!slices.ContainsFunc(s.marks, func(m mark) bool { return m.matches(f, path) }) {
			t.Errorf("unexpected %s at %s", f.Kind, f.Place())
		}
	}
	if !strings.Contains(describe(r.Findings...), s.says) {
		t.Errorf("no finding says %q", s.says)
	}
}

// leftEnglish is what a string would leave behind that was passed where a phrase belongs.
var leftEnglish = regexp.MustCompile(`[a-z]{2} [a-z]{2}|\b(the|of|at|reads|writes|thread|block|line)\b[^[(]|%!`)

func verifyChinese(t *testing.T, text say.Text) {
	if text.Chinese == "" || leftEnglish.MatchString(text.Chinese) {
		t.Errorf("%q is translated as %q", text.Message, text.Chinese)
	}
}
