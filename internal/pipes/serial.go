package pipes

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

// Serial goes through a block's calls again, each as soon as the program allows.
// That order is the same however the work was run.
type Serial[T any] struct {
	// Visit is told of each stage, as Core.Watch is. The end of a wait or a lock comes with the call that has let it pass, if any.
	Visit func(stage Stage, work, releaser *Work[T])

	queues   [machine.Pipes]queue[*Work[T]]
	queued   int
	settings map[Flag][]*Work[T]
	unlocks  [hostabi.Mutexes]struct {
		count  uint32
		latest *Work[T]
	}
}

// Take goes on with the next call that was issued, and keeps it until it has ended.
func (s *Serial[T]) Take(work *Work[T]) {
	s.Visit(Issued, work, nil)
	*s.queues[work.Pipe].push() = work
	s.queued++
	for before := 0; before != s.queued; {
		before = s.queued
		for pipe := range machine.Pipes {
			for s.advance(&s.queues[pipe]) {
				s.queued--
			}
		}
	}
}

// Waiting is the call at which a pipe is held up, or nil.
func (s *Serial[T]) Waiting(pipe machine.Pipe) *Work[T] {
	if s.queues[pipe].length == 0 {
		return nil
	}
	return *s.queues[pipe].at(0)
}

func (s *Serial[T]) advance(q *queue[*Work[T]]) bool {
	if q.length == 0 {
		return false
	}
	work := *q.at(0)
	releaser, passes := s.pass(work)
	if !passes {
		return false
	}
	q.pop()
	if work.Occupies() {
		s.Visit(Started, work, nil)
	}
	s.Visit(Ended, work, releaser)
	return true
}

func (s *Serial[T]) pass(work *Work[T]) (releaser *Work[T], passes bool) {
	switch work.Import {
	case hostabi.SetFlag:
		if s.settings == nil {
			s.settings = map[Flag][]*Work[T]{}
		}
		s.settings[work.Flag] = append(s.settings[work.Flag], work)
	case hostabi.WaitFlag:
		settings := s.settings[work.Flag]
		if len(settings) == 0 {
			return nil, false
		}
		releaser, s.settings[work.Flag] = settings[0], settings[1:]
	case hostabi.Lock:
		return s.unlocks[work.Mutex].latest, s.unlocks[work.Mutex].count == work.ticket
	case hostabi.Unlock:
		s.unlocks[work.Mutex].count++
		s.unlocks[work.Mutex].latest = work
	case hostabi.PipeBarrier, hostabi.SyncAll:
		return nil, work.Pipe != machine.Scalar || s.queued == 1
	}
	return releaser, true
}
