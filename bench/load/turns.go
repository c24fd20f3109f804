package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	slots        = 4
	floodingJobs = 200
	floodingTime = 200 * time.Millisecond
	tries        = 20

	flooder, bystander = "192.0.2.1", "192.0.2.2"
)

// flagsForTurns tell clients apart by a header, and let one fill its half of the queue.
var flagsForTurns = []string{
	"--trusted-proxy", "127.0.0.1", "--jobs", fmt.Sprint(slots), "--max-client-jobs", fmt.Sprint(floodingJobs), "--max-client-rate", "1000",
	"--max-waiting", fmt.Sprint(2 * floodingJobs), "--drain-time", "1ms",
}

// measureTurns counts the flooder's jobs that end while another client's launch is under way.
func measureTurns(s *server) error {
	if err := s.launchSmall(s.request, bystander); err != nil {
		return err
	}
	for range floodingJobs {
		spin := object{"module": s.module, "kernel": "spin", "grid": 1, "block": 1, "timeout_ms": floodingTime.Milliseconds()}
		if _, err := s.create("launches?wait=false", flooder, spin); err != nil {
			return err
		}
	}
	const ended = `simtbox_jobs_total{kind="launch",status="limit"}`
	var most float64
	times, err := timeEach(tries, idlePause, func() error {
		before, beforeErr := s.metric(ended)
		launchErr := s.launchSmall(s.request, bystander)
		after, afterErr := s.metric(ended)
		if most = max(most, after-before); after > floodingJobs-2*slots {
			return errors.New("the flood ended too soon")
		}
		return errors.Join(beforeErr, launchErr, afterErr)
	})
	if err == nil {
		show("turns", "%s, beside another client's %d jobs of %v; at most %.0f of those ended meanwhile, in %d slots", summary(times), floodingJobs, floodingTime, most, slots)
	}
	return err
}
