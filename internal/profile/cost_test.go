package profile_test

import (
	"math"
	"testing"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

// BenchmarkAgainstCheck gives, for each kernel of bench/, the time of its
// fastest launch under profile as a share of that under check.
func BenchmarkAgainstCheck(b *testing.B) {
	program := toolchaintest.Compile(b, toolchain.Request{Target: toolchain.SandboxHost, Sources: []string{"../../bench/bench.asc"}})
	fastest := map[session.Mode]map[string]float64{session.ModeCheck: {}, session.ModeProfile: {}}
	for b.Loop() {
		for mode, times := range fastest {
			r, err := session.Run(b.Context(), program, session.Options{Mode: mode, Args: []string{"8", "4"}})
			if err != nil {
				b.Fatal(err)
			}
			for _, launch := range r.Launches {
				if best, seen := times[launch.Kernel]; !seen || launch.Milliseconds < best {
					times[launch.Kernel] = launch.Milliseconds
				}
			}
		}
	}
	logs := 0.0
	for kernel, check := range fastest[session.ModeCheck] {
		share := fastest[session.ModeProfile][kernel] / check
		b.ReportMetric(share, kernel)
		logs += math.Log(share)
	}
	b.ReportMetric(math.Exp(logs/float64(len(fastest[session.ModeCheck]))), "geometric-mean")
}
