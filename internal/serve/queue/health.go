package queue

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// probeTime is how long JetStream may take to show that it is there.
	probeTime = 2 * time.Second
	// probeInterval keeps a flood of probes from reaching it.
	probeInterval = time.Second / 2
)

type health struct {
	mu     sync.Mutex
	probed time.Time
	err    error
}

// Health gives an error unless NATS can be reached and each stream has a leader that answers.
func (s *Store) Health() error {
	if !s.conn.IsConnected() {
		return errors.New("the connection to NATS is lost")
	}
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	if time.Since(s.health.probed) > probeInterval {
		s.health.err = s.probe()
		s.health.probed = time.Now()
	}
	return s.health.err
}

func (s *Store) probe() error {
	ctx, stop := context.WithTimeout(context.Background(), probeTime)
	defer stop()
	for _, shelf := range []shelf{s.queue, s.bodies, s.runs, s.modules, s.shares} {
		if _, err := shelf.last(ctx, "probe"); isOutage(err) {
			return err
		}
	}
	return nil
}
