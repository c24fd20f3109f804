package session

import (
	"sync"
	"time"
)

// timeLimit is a timer that stands still while kernels are compiled.
type timeLimit struct {
	mu    sync.Mutex
	timer *time.Timer
	// left is what remained at since. Pauses counts those who have stopped the timer.
	left   time.Duration
	since  time.Time
	pauses int
}

func startTimeLimit(limit time.Duration, reached func()) *timeLimit {
	return &timeLimit{timer: time.AfterFunc(limit, reached), left: limit, since: time.Now()}
}

func (l *timeLimit) pause() (resume func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pauses++; l.pauses == 1 {
		l.timer.Stop()
		l.left -= time.Since(l.since)
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.pauses--; l.pauses == 0 {
			l.since = time.Now()
			l.timer.Reset(l.left)
		}
	}
}
