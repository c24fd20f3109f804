package command

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

// hangTimeout makes a case that hangs name its line.
const hangTimeout = "30s"

// eachCase takes the cases of a kind from all its folders.
func eachCase(t *testing.T, folder string, test func(t *testing.T, path, source string)) {
	paths, err := filepath.Glob(filepath.Join(e2etest.Root(), "e2e", "cases", "*"+folder, "*.asc"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases in %s: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".asc"), func(t *testing.T) {
			t.Parallel()
			test(t, path, e2etest.Read(t, path))
		})
	}
}

var (
	printsMark = regexp.MustCompile(`// prints: (.*)`)
	bugMark    = regexp.MustCompile(`// BUG: ([a-z-]+)`)
)

func TestCorrectProgramsPass(t *testing.T) {
	eachCase(t, "ok", func(t *testing.T, path, source string) {
		for _, line := range []string{
			"run", "run --cores 1", "run --seed 7", "check", "check --seed 3", "profile",
			"run --host native", "check --host native", "profile --host native",
		} {
			t.Run(line, func(t *testing.T) {
				words := strings.Fields(line)
				result, r := e2etest.Report(t, t.TempDir(), words[0], append(words[1:], "--timeout", hangTimeout, path)...)
				if result.Status != 0 || r.Status != report.StatusOK || !strings.HasSuffix(result.Stdout, "PASS\n") || r.Stdout != result.Stdout {
					t.Fatalf("status %s, %v", r.Status, result)
				}
				for _, match := range printsMark.FindAllStringSubmatch(source, -1) {
					if !strings.Contains(result.Stdout, match[1]+"\n") {
						t.Errorf("the output lacks %q: %v", match[1], result)
					}
				}
			})
		}
	})
}

// statusInEveryMode has the kinds that a plain run reports too.
var statusInEveryMode = map[report.Kind]int{
	report.CompileError: 120, report.InvalidLaunch: 121, report.Assert: 121, report.Timeout: 124,
}

func TestBugsAreReportedAtTheirLines(t *testing.T) {
	eachCase(t, "bug", func(t *testing.T, path, source string) {
		kind, lines := markedLines(t, source)
		status, commands := 121, []string{"check", "check --seed 3", "check --host native"}
		if kind == report.Deadlock && strings.Contains(path, "hybrid-") {
			commands = append(commands, "run", "run --cores 1", "run --seed 3")
		}
		if severityOf(kind) == report.Warning {
			status = 0
		}
		if inRun, ok := statusInEveryMode[kind]; ok {
			status, commands = inRun, append(commands, "run", "run --cores 1", "run --host native")
		}
		for _, line := range commands {
			t.Run(line, func(t *testing.T) {
				words, timeout := strings.Fields(line), hangTimeout
				if kind == report.Timeout {
					timeout = "3s"
				}
				result, r := e2etest.Report(t, t.TempDir(), words[0], append(words[1:], "--timeout", timeout, path)...)
				reported := reportedLines(r, kind, path)
				if result.Status != status || slices.ContainsFunc(lines, func(line int) bool { return !slices.Contains(reported, line) }) {
					t.Errorf("want %s at lines %v and exit status %d; got lines %v and %v", kind, lines, status, reported, result)
				}
			})
		}
	})
}

func severityOf(kind report.Kind) report.Severity {
	if slices.Contains([]report.Kind{report.Undefined, report.NaN, report.Portability}, kind) {
		return report.Warning
	}
	return report.Error
}

func markedLines(t *testing.T, source string) (kind report.Kind, lines []int) {
	for i, line := range strings.Split(source, "\n") {
		if match := bugMark.FindStringSubmatch(line); match != nil {
			kind, lines = report.Kind(match[1]), append(lines, i+1)
		}
	}
	if kind == "" {
		t.Fatal("the case marks no line")
	}
	return kind, lines
}

func reportedLines(r *report.Report, kind report.Kind, file string) (lines []int) {
	for _, finding := range r.Findings {
		if finding.Kind != kind || finding.Severity != severityOf(kind) || finding.File != file {
			continue
		}
		lines = append(lines, finding.Line)
		for _, note := range finding.Notes {
			lines = append(lines, note.Line)
		}
	}
	return lines
}

// An address that leaves device memory needs no checker.
func TestAStrayAddressIsReportedInEveryMode(t *testing.T) {
	path := filepath.Join(e2etest.Root(), "e2e", "cases", "bug", "unsigned_index_wraps.asc")
	kind, lines := markedLines(t, e2etest.Read(t, path))
	for _, line := range []string{"run", "run --seed 3", "check", "profile"} {
		words := strings.Fields(line)
		result, r := e2etest.Report(t, t.TempDir(), words[0], append(words[1:], path)...)
		if result.Status != 121 || !slices.Contains(reportedLines(r, kind, path), lines[0]) || !strings.Contains(result.Stderr, "thread (0,0,0) of block (0,0,0)") {
			t.Errorf("%s: want %s of thread 0 at line %d; got %v", line, kind, lines[0], result)
		}
	}
}
