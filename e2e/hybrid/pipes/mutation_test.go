package pipes

import (
	"flag"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
)

var every = flag.Uint("every", 6, "try about one mutant in this many")

var (
	synchronises = regexp.MustCompile(`^\s*(\w+ = )?(\w+\.|AscendC::)?(SetFlag|WaitFlag|PipeBarrier|SyncAll|EnQue|DeQue|FreeTensor|asc_lock|asc_unlock)\b.*;$`)
	event        = regexp.MustCompile(`HardEvent::(\w+)_(\w+)`)
	// works finds a statement of one line that gives a pipe work.
	works = regexp.MustCompile(`^\s*(DataCopy|Adds|Duplicate|asc_copy_|asc_vf_call|y\[|if \(first\)).*;$`)
)

// mutate gives each mutant by its name: a synchronising call is dropped, or changes places with the work
// beside it, or a flag is dropped or turned round together with its partner.
func mutate(name, source string) map[string]string {
	lines, mutants := strings.Split(source, "\n"), map[string]string{}
	for i, line := range lines {
		if !synchronises.MatchString(line) {
			continue
		}
		add := func(how string, change func(mutant []string)) {
			mutant := slices.Clone(lines)
			change(mutant)
			mutants[fmt.Sprintf("%s:%d %s", name, i+1, how)] = strings.Join(mutant, "\n")
		}
		add("dropped", func(m []string) { m[i] = "" })
		for how, other := range map[string]int{"earlier": i - 1, "later": i + 1} {
			if works.MatchString(lines[other]) {
				add(how, func(m []string) { m[i], m[other] = m[other], m[i] })
			}
		}
		if pair := event.FindString(line); pair != "" && event.FindString(lines[i+1]) == pair {
			add("both dropped", func(m []string) { m[i], m[i+1] = "", "" })
			add("both turned", func(m []string) {
				m[i], m[i+1] = event.ReplaceAllString(m[i], "HardEvent::${2}_$1"), event.ReplaceAllString(m[i+1], "HardEvent::${2}_$1")
			})
		}
	}
	return mutants
}

func TestMutantsAreCaughtUnderEverySeed(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"e2e/hybrid/pipes/testdata/*.asc", "e2e/cases/hybrid-ok/*.asc", "kernels/hybrid/*.asc"} {
		found, _ := filepath.Glob(filepath.Join(e2etest.Root(), pattern))
		paths = append(paths, found...)
	}
	survivors := e2etest.Read(t, "testdata", "survivors.txt")
	var tried, caught atomic.Int64
	t.Cleanup(func() {
		if t.Logf("%d of %d are caught", caught.Load(), tried.Load()); tried.Load() == 0 {
			t.Error("no mutant was tried")
		}
	})
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == "faults.asc" }) {
		source := e2etest.Read(t, path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			program := *compile(t, toolchain.WholeProgram, source)
			for _, seed := range seeds {
				if r := run(t, &program, session.ModeCheck, seed); r.Stdout != "PASS\n" || len(r.Findings) > 0 {
					t.Fatalf("seed %d: the correct program gives %q and %+v", seed, r.Stdout, r.Findings)
				}
			}
			for name, mutant := range mutate(filepath.Base(path), source) {
				if uint(crc32.ChecksumIEEE([]byte(name)))%*every != 0 {
					continue
				}
				program.Kernels = compile(t, toolchain.KernelsOnly, mutant).Kernels
				finding := slices.DeleteFunc(slices.Clone(seeds), func(seed uint64) bool {
					return !slices.ContainsFunc(run(t, &program, session.ModeCheck, seed).Findings, func(f report.Finding) bool { return f.Kind != report.Timeout })
				})
				want := seeds
				if tried.Add(1); strings.Contains(survivors, "\n"+name+":") {
					want = nil
				} else {
					caught.Add(1)
				}
				if !slices.Equal(finding, want) {
					t.Errorf("%s is caught under the seeds %v", name, finding)
				}
			}
		})
	}
}
