// Package footprint measures the memory that checking a large program takes.
package footprint

import (
	"flag"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

var patterns = flag.String("patterns", "words,words-in-series", "which of words, bytes, the same with -in-series, and scattered to try")

func TestCheckOf256MiBTakesLittleMoreThanARun(t *testing.T) {
	plain, _ := peakOf(t, "run", "words")
	for pattern := range strings.SplitSeq(*patterns, ",") {
		peak, messages := peakOf(t, "check", pattern)
		switch {
		case pattern == "scattered":
			if peak > 2<<30 {
				t.Errorf("%s takes more than 2 GiB", pattern)
			}
		case peak > plain*3/2:
			t.Errorf("%s takes more than 1.5 times the memory of a plain run", pattern)
		case strings.Contains(messages, "[limit]"):
			t.Errorf("%s: %s", pattern, messages)
		}
	}
}

func peakOf(t *testing.T, mode, pattern string) (bytes int64, messages string) {
	command := e2etest.Command(t, "testdata", e2etest.Binary(t), mode, "--cores", "2", "large.asc", "--", pattern)
	result := e2etest.Finish(t, command)
	if result.Status != 0 || result.Stdout != "PASS\n" {
		t.Fatalf("%s of %s: %v", mode, pattern, result)
	}
	bytes = command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		bytes <<= 10
	}
	t.Logf("%s of %s: %d MiB, %v %s", mode, pattern, bytes>>20, command.ProcessState.UserTime(), result.Stderr)
	return bytes, result.Stderr
}
