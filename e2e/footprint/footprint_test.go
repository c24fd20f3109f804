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

var patterns = flag.String("patterns", "words", "which of words, bytes and scattered to try")

func TestCheckOf256MiBFitsIn2GiB(t *testing.T) {
	for pattern := range strings.SplitSeq(*patterns, ",") {
		command := e2etest.Command(t, "testdata", e2etest.Binary(t), "check", "large.asc", "--", pattern)
		if result := e2etest.Finish(t, command); result.Status != 0 || result.Stdout != "PASS\n" {
			t.Fatalf("%s: %v", pattern, result)
		}
		peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS != "darwin" {
			peak <<= 10
		}
		if t.Logf("%s: %d MiB, %v", pattern, peak>>20, command.ProcessState.UserTime()); peak > 2<<30 {
			t.Error("that is more than 2 GiB")
		}
	}
}
