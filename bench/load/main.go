// Command load measures a server of its own on loopback: the latency of one
// small launch, the launches a second, its memory over many jobs, and what it
// does with ten times the load that it can take. It checks every answer.
//
//	go run ./bench/load bin/simtbox
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	idleLaunches = 200
	idlePause    = 30 * time.Millisecond
	clients      = 8
	rounds       = 10
	overload     = 10
	// mostInFlight keeps the flood within a process's descriptors.
	mostInFlight = 900
)

func main() {
	jobs := flag.Int("jobs", 10_000, "launches for throughput and memory")
	floodTime := flag.Duration("flood", 10*time.Second, "length of the overload")
	if flag.Parse(); flag.NArg() != 1 || *jobs < rounds {
		fmt.Fprintln(os.Stderr, "usage: load [-jobs N] [-flood TIME] SIMTBOX")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *jobs, *floodTime); err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func run(simtbox string, jobs int, floodTime time.Duration) error {
	s, err := startServer(simtbox)
	if err != nil {
		return err
	}
	defer s.stop()
	fmt.Printf("vec_add over %d floats, from an uploaded module; server and clients share %d cores\n", elements, runtime.NumCPU())
	if err := measureIdle(s); err != nil {
		return err
	}
	rate, err := measureSustained(s, jobs)
	if err != nil {
		return err
	}
	return measureFlood(s, overload*rate, floodTime)
}

func measureIdle(s *server) error {
	var times []time.Duration
	for range idleLaunches {
		time.Sleep(idlePause)
		start := time.Now()
		if err := s.launch(); err != nil {
			return err
		}
		times = append(times, time.Since(start))
	}
	fmt.Printf("idle:      %s\n", summary(times))
	return nil
}

func measureSustained(s *server, jobs int) (rate float64, err error) {
	var memory []int
	start := time.Now()
	for range rounds {
		var group errgroup.Group
		group.SetLimit(clients)
		for range jobs / rounds {
			group.Go(s.launch)
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		resident, err := s.metric("process_resident_memory_bytes")
		if err != nil {
			return 0, err
		}
		memory = append(memory, int(resident)>>20)
	}
	rate = float64(jobs/rounds*rounds) / time.Since(start).Seconds()
	fmt.Printf("sustained: %.0f launches a second, from %d clients\n", rate, clients)
	fmt.Printf("memory:    %v MiB resident, after each %d launches\n", memory, jobs/rounds)
	return rate, nil
}

// measureFlood sends at a fixed rate, whatever the answers.
func measureFlood(s *server, rate float64, length time.Duration) error {
	var served, refused atomic.Int64
	var probes []time.Duration
	var prober sync.WaitGroup
	var probeErr error
	start := time.Now()
	prober.Go(func() {
		for ; time.Since(start) < length && probeErr == nil; time.Sleep(20 * time.Millisecond) {
			asked := time.Now()
			_, probeErr = s.get("/healthz")
			probes = append(probes, time.Since(asked))
		}
	})
	var group errgroup.Group
	group.SetLimit(mostInFlight)
	for sent := 0.0; time.Since(start) < length; sent++ {
		time.Sleep(time.Duration(sent/rate*float64(time.Second)) - time.Since(start))
		group.Go(func() error {
			err := s.launch()
			if errors.Is(err, errRefused) {
				refused.Add(1)
				return nil
			}
			served.Add(1)
			return err
		})
	}
	err := group.Wait()
	if prober.Wait(); err != nil || probeErr != nil {
		return errors.Join(err, probeErr)
	}
	fmt.Printf("flood:     %.0f requests a second for %v (%.0f wanted): %d served, %d refused with 429, none failed\n",
		float64(served.Load()+refused.Load())/length.Seconds(), length, rate, served.Load(), refused.Load())
	fmt.Printf("/healthz:  %s, during the flood\n", summary(probes))
	return nil
}

func summary(times []time.Duration) string {
	slices.Sort(times)
	at := func(percent int) float64 { return times[(len(times)-1)*percent/100].Seconds() * 1000 }
	return fmt.Sprintf("median %.1f ms, 99th percentile %.1f ms, worst %.1f ms", at(50), at(99), at(100))
}
