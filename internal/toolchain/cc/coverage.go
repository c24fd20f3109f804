package cc

import (
	"path/filepath"
	"runtime"
)

// coverage is what gcov's flags ask of host code: notes on its lines, and counts from its runs.
type coverage struct{ notes, counts bool }

func (c *commandLine) askForCoverage(name, _ string) {
	if c.side != deviceSide {
		c.coverage.notes = c.coverage.notes || name != "-fprofile-arcs"
		c.coverage.counts = c.coverage.counts || name != "-ftest-coverage"
	}
}

// frontEnd names the two files after an object. clang never learns that name, since it writes to a scratch folder.
func (c coverage) frontEnd(object string) (flags []string, err error) {
	if object, err = filepath.Abs(object); c.notes {
		flags = append(flags, "-coverage-notes-file="+withEnding(object, ".gcno"))
	}
	if c.counts {
		flags = append(flags, "-coverage-data-file="+withEnding(object, ".gcda"))
	}
	return flags, err
}

// libraries has GCC's too, since CMake gives a target's C++ files to g++ and its link to us.
func (c coverage) libraries() []string {
	switch {
	case !c.counts:
		return nil
	case runtime.GOOS == "linux":
		return []string{"--coverage", "-lgcov"}
	}
	return []string{"--coverage"}
}
