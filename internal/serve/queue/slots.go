package queue

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Slots lets a number of jobs run at once, and gives clients turns. A slot that
// comes free goes to the client that holds the fewest, and among equals to the
// one that has gone longest without. Each client's own jobs start in order.
type Slots struct {
	mu   sync.Mutex
	free int
	// lines has the clients that hold a slot or wait for one.
	lines     map[string]*line
	clock     uint64
	lastGrant time.Time
}

type line struct {
	waiting []*Turn
	held    int
	// served is the clock when the client came, or last got or gave up a slot.
	served uint64
}

// Turn is a job's place in its client's line, and then its slot.
type Turn struct {
	slots   *Slots
	client  string
	granted chan struct{}
}

// NewSlots makes count free slots.
func NewSlots(count int) *Slots { return &Slots{free: count, lines: map[string]*line{}} }

// Join puts a job at the end of its client's line. The turn must be ended once,
// whether or not it has come.
func (s *Slots) Join(client string) *Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lines[client]
	if l == nil {
		l = &line{served: s.tick()}
		s.lines[client] = l
	}
	turn := &Turn{s, client, make(chan struct{})}
	l.waiting = append(l.waiting, turn)
	s.grant()
	return turn
}

// Wait returns when the job has a slot, or with an error when ctx has ended.
func (t *Turn) Wait(ctx context.Context) error {
	select {
	case <-t.granted:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// End gives up the slot, or the place in line.
func (t *Turn) End() {
	s := t.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lines[t.client]
	if place := slices.Index(l.waiting, t); place >= 0 {
		l.waiting = slices.Delete(l.waiting, place, place+1)
	} else {
		s.free++
		l.held, l.served = l.held-1, s.tick()
	}
	if l.held == 0 && len(l.waiting) == 0 {
		delete(s.lines, t.client)
	}
	s.grant()
}

// sinceGrant is how long the lines have stood still.
func (s *Slots) sinceGrant() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.lastGrant)
}

func (s *Slots) tick() uint64 { s.clock++; return s.clock }

// grant fills one slot, since each call follows one change.
func (s *Slots) grant() {
	if s.free == 0 {
		return
	}
	var next *line
	for _, l := range s.lines {
		if len(l.waiting) > 0 && (next == nil || l.held < next.held || l.held == next.held && l.served < next.served) {
			next = l
		}
	}
	if next != nil {
		s.free--
		s.lastGrant = time.Now()
		next.held, next.served = next.held+1, s.tick()
		close(next.waiting[0].granted)
		next.waiting = slices.Delete(next.waiting, 0, 1)
	}
}
