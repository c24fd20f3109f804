package check_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

var scripts = flag.Int("scripts", 48, "how many random programs to run with and without waves")

// blockCounter counts the blocks that run in series. Unless it forks, as a replay does not, all do.
type blockCounter struct {
	forks    bool
	inSeries int
}

func (c *blockCounter) Watch(*interp.Execution) interp.Hooks {
	hooks := interp.Hooks{BlockStarted: func(*interp.Block) { c.inSeries++ }}
	if c.forks {
		hooks.Fork = func(*interp.Execution) interp.Hooks { return interp.Hooks{} }
	}
	return hooks
}

func TestReportsDoNotDependOnCores(t *testing.T) {
	for _, kind := range []string{"pure", "hybrid"} {
		t.Run(kind, func(t *testing.T) { compareCores(t, "testdata/waves/"+kind+".asc") })
	}
}

func compareCores(t *testing.T, path string) {
	program := toolchaintest.Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{path}})
	blocks, inWaves := map[session.Mode]int{}, map[session.Mode]int{}
	for script := range *scripts {
		mode, seed := []session.Mode{session.ModeCheck, session.ModeRun, session.ModeCheck, session.ModeProfile}[script%4], uint64(script%3)
		run := func(cores int, forks bool) (report string, inSeries int) {
			counter := &blockCounter{forks: forks}
			r, err := session.Run(t.Context(), program, session.Options{
				Mode: mode, Seed: &seed, Cores: cores, Args: []string{strconv.Itoa(script)}, Tools: []interp.Tool{counter},
			})
			if err != nil {
				t.Fatal(err)
			}
			for i := range r.Launches {
				r.Launches[i].Milliseconds = 0
			}
			text, _ := json.MarshalIndent([]any{r.Status, r.Stdout, r.Findings, r.Launches}, "", " ")
			return string(text), counter.inSeries
		}
		want, all := run(1, false)
		onOne, left := run(1, true)
		onMany, leftOnMany := run(2+script%6, true)
		if onOne != want || onMany != want || left != leftOnMany {
			t.Fatalf("%s of script %d has %d and %d blocks in series\non one core: %s\non many: %s", mode, script, left, leftOnMany, firstDifference(want, onOne), firstDifference(want, onMany))
		}
		blocks[mode], inWaves[mode] = blocks[mode]+all, inWaves[mode]+all-left
	}
	for mode, all := range blocks {
		if t.Logf("%s: %d of %d blocks in waves", mode, inWaves[mode], all); inWaves[mode] < all/10 || inWaves[mode] == all {
			t.Error("the scripts do not try both ways")
		}
	}
}

func firstDifference(want, got string) string {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			const around = 200
			return fmt.Sprintf("%.*s\nin place of %.*s", 2*around, got[max(i-around, 0):], 2*around, want[max(i-around, 0):])
		}
	}
	return "the same"
}

func TestARaceIsFoundAcrossAnyNumberOfBlocksAndLaunches(t *testing.T) {
	program := toolchaintest.Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{"testdata/waves/long.asc"}})
	for _, c := range []struct{ count, of, says string }{
		{"2200576", "blocks", "block (1023,2148,0) reads data[0], which thread (0,0,0) of block (5,0,0) writes"},
		{"140000", "launches", "writes data[0], which thread (0,0,0) of block (0,0,0) of put writes"},
	} {
		r, err := session.Run(t.Context(), program, session.Options{Mode: session.ModeCheck, MaxBlocks: 1 << 22, Args: []string{c.count, c.of}})
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, c.says) {
			t.Errorf("%s %s:%s", c.count, c.of, describe(r.Findings...))
		}
	}
}
