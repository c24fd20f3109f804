// Package mutation puts one mistake at a time into the correct programs, and
// expects check to find it under every seed.
package mutation

import (
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

var (
	every = flag.Uint("every", 8, "try about one mutant in this many")
	seeds = flag.Uint64("seeds", 3, "check each mutant under this many seeds")
)

// verdict is what becomes of a mutant. Those that are not caught are listed in testdata/survivors.txt.
type verdict string

const (
	caught verdict = "caught"
	// A mutant that breaks no rule passes its program's own test under every seed, or fails it.
	passes verdict = "passes"
	fails  verdict = "fails"
	// unsteady mutants are caught under some seeds only, which none may be.
	unsteady verdict = "unsteady"
)

func readSurvivors(t *testing.T) map[string]verdict {
	survivors := map[string]verdict{}
	for line := range strings.Lines(e2etest.Read(t, "testdata", "survivors.txt")) {
		if kind, id, ok := strings.Cut(strings.TrimSpace(line), " "); ok && kind != "#" {
			survivors[id] = verdict(kind)
		}
	}
	return survivors
}

// subject is a correct program.
type subject struct {
	name     string
	files    map[string][]byte
	original *toolchain.Program
}

func (s *subject) compile(t *testing.T, target toolchain.Target, source string) *toolchain.Program {
	files := maps.Clone(s.files)
	files[s.name] = []byte(`#include "plain.h"` + "\n" + source)
	return toolchaintest.Compile(t, toolchain.Request{Target: target, Files: files, WatchHost: true})
}

// check tells whether the checker names a fault, and whether the program itself sees one.
func (s *subject) check(t *testing.T, program *toolchain.Program, seed uint64, warnings ...report.Kind) (found, failed bool) {
	r, err := session.Run(t.Context(), program, session.Options{
		Mode: session.ModeCheck, Seed: &seed, Dir: t.TempDir(), Timeout: 20 * time.Second,
	})
	if err != nil {
		t.Fatal(err)
	}
	found = slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Severity == report.Error && f.Kind != report.Timeout || slices.Contains(warnings, f.Kind)
	})
	return found, r.Status != report.StatusOK
}

func (s *subject) judge(t *testing.T, m mutant) verdict {
	program := *s.original
	if m.host {
		program = *s.compile(t, toolchain.WholeProgram, m.source)
	} else {
		device := s.compile(t, toolchain.KernelsOnly, m.source)
		program.Kernels, program.Findings = device.Kernels, device.Findings
	}
	result, times := passes, uint64(0)
	for seed := range *seeds {
		if found, failed := s.check(t, &program, seed, m.warning); found {
			times++
		} else if failed {
			result = fails
		}
	}
	switch times {
	case 0:
		return result
	case *seeds:
		return caught
	}
	return unsteady
}

func TestMutantsAreCaught(t *testing.T) {
	cases, _ := filepath.Glob(filepath.Join(e2etest.Root(), "e2e", "cases", "ok", "*.asc"))
	gallery, _ := filepath.Glob(filepath.Join(e2etest.Root(), "kernels", "*.asc"))
	headers := map[string][]byte{
		"plain.h": []byte(e2etest.Read(t, "testdata", "plain.h")),
		"host.h":  []byte(e2etest.Read(t, e2etest.Root(), "kernels", "host.h")),
	}
	survivors, tally, mutex := readSurvivors(t), map[string]int{}, sync.Mutex{}
	t.Cleanup(func() {
		for _, key := range slices.Sorted(maps.Keys(tally)) {
			t.Logf("%4d %s", tally[key], key)
		}
		if len(tally) == 0 && !t.Failed() {
			t.Error("no mutant was tried")
		}
	})
	for _, path := range slices.Concat(cases, gallery, []string{filepath.Join("testdata", "signal_filters.asc")}) {
		source := e2etest.Read(t, path)
		s := &subject{name: filepath.Base(path), files: headers}
		mutants := slices.DeleteFunc(mutate(s.name, source), func(m mutant) bool { return uint(crc32.ChecksumIEEE([]byte(m.id)))%*every != 0 })
		if len(mutants) == 0 {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.original = s.compile(t, toolchain.WholeProgram, source)
			if found, failed := s.check(t, s.original, 0, report.Undefined, report.NaN); found || failed {
				t.Fatal("the correct program does not pass")
			}
			for _, m := range mutants {
				got, want := s.judge(t, m), caught
				if listed, ok := survivors[m.id]; ok {
					want = listed
				}
				if got != want {
					t.Errorf("want %s, got\n%s %s", want, got, m.id)
				}
				mutex.Lock()
				tally[fmt.Sprintf("%s %s", m.name, got)]++
				mutex.Unlock()
			}
		})
	}
}
