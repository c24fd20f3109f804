// Command load measures servers of its own on loopback: the latency of small
// and large launches, the launches a second, the memory over many of them, the
// wait beside a client that floods the queue, and ten times the load that a
// server is meant for. It checks every answer.
//
//	go run ./bench/load bin/simtbox
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

const (
	clients = 8
	rounds  = 10
)

var (
	jobs      = flag.Int("jobs", 100_000, "launches for throughput and memory")
	floodTime = flag.Duration("flood", 10*time.Second, "length of the overload")
	only      = flag.String("run", "", "take only the measures that match this regular expression")
)

// measures each have a server of their own, with these flags.
var measures = []struct {
	name  string
	take  func(*server) error
	flags []string
}{
	{"idle", measureIdle, nil},
	{"large", measureLarge, nil},
	{"sustained", measureSustained, nil},
	{"turns", measureTurns, flagsForTurns},
	{"flood", measureFlood, nil},
}

func main() {
	if flag.Parse(); flag.NArg() != 1 || *jobs < rounds {
		fmt.Fprintln(os.Stderr, "usage: load [-jobs N] [-flood TIME] [-run MEASURES] SIMTBOX")
		os.Exit(2)
	}
	if err := run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func run(simtbox string) error {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	fmt.Printf("A small launch is vec_add over %d floats. Server and clients share %d cores.\n", elements, runtime.NumCPU())
	for _, measure := range measures {
		if !chosen.MatchString(measure.name) {
			continue
		}
		s, err := startServer(simtbox, measure.flags)
		if err != nil {
			return err
		}
		err = measure.take(s)
		if s.stop(); err != nil {
			return fmt.Errorf("%s: %w", measure.name, err)
		}
	}
	return nil
}

func show(name, format string, args ...any) {
	fmt.Printf("%-11s"+format+"\n", append([]any{name + ":"}, args...)...)
}

func summary(times []time.Duration) string {
	if len(times) == 0 {
		return "none"
	}
	slices.Sort(times)
	at := func(percent int) float64 { return times[(len(times)-1)*percent/100].Seconds() * 1000 }
	return fmt.Sprintf("median %.1f ms, 99th percentile %.1f ms, worst %.1f ms", at(50), at(99), at(100))
}
