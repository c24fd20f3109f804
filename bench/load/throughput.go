package main

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// floodRate is ten times the launches a second that 2 cores are meant to take.
	floodRate = 6000
	// mostInFlight keeps the flood within a process's descriptors.
	mostInFlight = 900
)

func measureSustained(s *server) error {
	var own, children []int
	start := time.Now()
	for range rounds {
		var group errgroup.Group
		group.SetLimit(clients)
		for range *jobs / rounds {
			group.Go(s.launch)
		}
		launchErr := group.Wait()
		resident, residentErr := s.metric("process_resident_memory_bytes")
		idle, idleErr := s.metric("simtbox_warm_bytes")
		if err := errors.Join(launchErr, residentErr, idleErr); err != nil {
			return err
		}
		own, children = append(own, int(resident)>>20), append(children, int(idle)>>20)
	}
	show("sustained", "%.0f launches a second, from %d clients", float64(*jobs/rounds*rounds)/time.Since(start).Seconds(), clients)
	show("memory", "%v MiB in the server, after each %d launches", own, *jobs/rounds)
	show("memory", "%v MiB in its warm children", children)
	return nil
}

// measureFlood sends at a fixed rate, whatever the answers.
func measureFlood(s *server) error {
	var mu sync.Mutex
	var served, refused, probes []time.Duration
	var group errgroup.Group
	group.SetLimit(mostInFlight)
	start := time.Now()
	group.Go(func() (err error) {
		for ; time.Since(start) < *floodTime && err == nil; time.Sleep(20 * time.Millisecond) {
			asked := time.Now()
			_, err = s.get("/healthz")
			probes = append(probes, time.Since(asked))
		}
		return err
	})
	for sent := time.Duration(0); time.Since(start) < *floodTime; sent++ {
		time.Sleep(sent*time.Second/floodRate - time.Since(start))
		group.Go(func() error {
			asked := time.Now()
			err := s.launch()
			took := time.Since(asked)
			mu.Lock()
			defer mu.Unlock()
			if errors.Is(err, errRefused) {
				refused = append(refused, took)
				return nil
			}
			served = append(served, took)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	show("flood", "%.0f requests a second for %v (%d wanted): %d served, %d refused with 429, none failed",
		float64(len(served)+len(refused))/floodTime.Seconds(), *floodTime, floodRate, len(served), len(refused))
	show("served", "%s", summary(served))
	show("refused", "%s", summary(refused))
	show("/healthz", "%s", summary(probes))
	return nil
}
