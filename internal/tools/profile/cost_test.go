package profile_test

import (
	"math"
	"syscall"
	"testing"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

// stopwatch keeps the least processor time that a launch of each kernel has taken.
type stopwatch struct {
	machine.NoObserver
	started float64
	fastest map[string]float64
}

func processorTime() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

func (s *stopwatch) TaskStarted(*machine.Task) { s.started = processorTime() }

func (s *stopwatch) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	took := processorTime() - s.started
	if best, seen := s.fastest[launch.Kernel.Name]; !seen || took < best {
		s.fastest[launch.Kernel.Name] = took
	}
}

// BenchmarkAgainstCheck gives, for each kernel of bench/, its time under profile as a share of that under check.
func BenchmarkAgainstCheck(b *testing.B) {
	program := toolchaintest.Compile(b, toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{"../../../bench/bench.asc"}})
	fastest := map[session.Mode]map[string]float64{session.ModeCheck: {}, session.ModeProfile: {}}
	for b.Loop() {
		for mode, times := range fastest {
			options := session.Options{Mode: mode, Args: []string{"8", "4"}, Observers: []machine.Observer{&stopwatch{fastest: times}}}
			if _, err := session.Run(b.Context(), program, options); err != nil {
				b.Fatal(err)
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
