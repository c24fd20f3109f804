// Package waits_test tells waits for memory that never end from those that do.
package waits_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

const file = "waits.asc"

// run runs a case of the program, in which a slow producer takes the given number of rounds.
func run(t *testing.T, mode, name, rounds string) (e2etest.Result, *report.Report) {
	t.Helper()
	command := strings.Fields(mode)
	return e2etest.Report(t, "testdata", command[0], append(command[1:], file, "--timeout", "20s", "--", name, rounds)...)
}

func TestAnEndlessWaitIsADeadlockAtItsLine(t *testing.T) {
	lines := strings.Split(e2etest.Read(t, "testdata", file), "\n")
	for name := range strings.FieldsSeq("ib_wait pre_block group some_blocks beside_sync_all crowd invalidating both_sides function_alone one_thread accessor two_streams after_thread") {
		want := 1 + slices.IndexFunc(lines, func(line string) bool {
			_, comment, _ := strings.Cut(line, "  // ")
			return slices.Contains(strings.Split(comment, ", "), name)
		})
		for _, mode := range []string{"run --cores 1", "run --cores 3", "run --seed 1"} {
			t.Run(name+" "+mode, func(t *testing.T) {
				result, got := run(t, mode, name, "0")
				if len(got.Findings) != 1 || got.Findings[0].Kind != report.Deadlock || got.Findings[0].Line != want {
					t.Errorf("want a deadlock at line %d: %+v\n%v", want, got.Findings, result)
				}
			})
		}
	}
}

func TestAWaitThatCanEndDoes(t *testing.T) {
	for name := range strings.FieldsSeq("slow_block slow_scalar slow_accessor counting relay full_chip late_stream late_timeout late_host late_thread") {
		rounds := "20000000"
		if name == "slow_accessor" { // it is interpreted
			rounds = "200000"
		}
		modes := []string{"run --cores 1", "run --cores 3"}
		if name == "late_thread" {
			modes = append(modes, "run --seed 1")
		}
		for _, mode := range modes {
			t.Run(name+" "+mode, func(t *testing.T) {
				if result, got := run(t, mode, name, rounds); len(got.Findings) != 0 || result.Status != 0 || got.Stdout != "0\n" {
					t.Errorf("%+v\n%v", got, result)
				}
			})
		}
	}
}
