package check_test

import (
	"testing"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

// BenchmarkSuite is for profiling the checker. bench/versus gives the figures beside Oclgrind.
func BenchmarkSuite(b *testing.B) {
	program := toolchaintest.Compile(b, toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{"../../../bench/bench.asc"}})
	options := session.Options{Mode: session.ModeCheck, Args: []string{"8", "10"}}
	var times string
	for b.Loop() {
		r, err := session.Run(b.Context(), program, options)
		if err != nil || len(r.Findings) > 0 {
			b.Fatal(err, r)
		}
		times = r.Stdout
	}
	b.Log(times)
}
