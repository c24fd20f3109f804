package cores

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
)

// Cores run side by side, so none can see that memory stays the same. Instead,
// whoever may have changed it starts a new epoch before it ends or counts as
// idle. Code is idle in an epoch once it has only repeated itself for a stretch
// that lies within it. If all are idle in the present epoch, none can be the
// first to go on.

// stalls is what a pool knows of the hybrid launches that wait.
type stalls struct {
	epoch atomic.Uint64
	// OnStall, if set before the first launch, is called when EndDeadlock may have become true.
	OnStall func()
	// waiting maps a *machine.Launch to its *run, once a core of it has been idle.
	waiting sync.Map
}

// Stir tells that device memory may have been changed.
func (s *stalls) Stir() { s.epoch.Add(1) }

// EndDeadlock stops the first of the launches with a deadlock, if none of them
// can go on. Nothing else may have changed memory since the latest Stir.
func (s *stalls) EndDeadlock(launches []*machine.Launch) {
	epoch := s.epoch.Load()
	var first *run
	var why *stop
	for _, launch := range slices.Backward(launches) {
		found, waits := s.waiting.Load(launch)
		if !waits {
			return
		}
		first = found.(*run)
		if why = first.deadlock(epoch); why == nil {
			return
		}
	}
	if first != nil && s.epoch.CompareAndSwap(epoch, epoch+1) {
		first.end(why)
	}
}

// watch follows one piece of code: scalar code, a vector function or an interpreter.
type watch struct {
	// seen is the epoch at the latest look, and idleIn the latest in which the code was idle. 0 is neither.
	seen, idleIn uint64
}

// look takes whether the code has only repeated itself since the last look, and
// reports whether that shows it idle in an epoch for the first time.
func (s *stalls) look(w *watch, repeated bool) bool {
	if !repeated {
		s.Stir()
	}
	epoch, before := s.epoch.Load(), *w
	if w.seen = epoch; before.seen == epoch {
		w.idleIn = epoch
	}
	return w.idleIn != before.idleIn
}

// stall is why a core or an interpreter does not go on: it is idle in an epoch, or waits for a round of sync_all.
type stall struct {
	epoch uint64
	round *pipes.Round
	// finding is nil if it only waits in sync_all.
	finding *report.Finding
}

// noteStall replaces what is known of the core or interpreter with this number.
func (r *run) noteStall(number int, s stall) {
	r.mu.Lock()
	if s.round != nil {
		r.pool.Stir()
	}
	r.stalls[number] = s
	r.mu.Unlock()
	if s.round == nil && r.pool.OnStall != nil {
		r.pool.waiting.Store(r.Launch, r)
		r.pool.OnStall()
	}
}

// depart tells that a core or an interpreter that was asked for will run no more blocks.
func (r *run) depart() {
	if r.Kernel.Hybrid {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.pool.Stir()
		r.departed++
	}
}

// deadlock gives that of the lowest block, if nothing in the run can go on in the epoch.
func (r *run) deadlock(epoch uint64) (lowest *stop) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := 0
	for _, s := range r.stalls {
		if s.round == nil && s.epoch != epoch || s.round != nil && s.round.IsOver() {
			continue
		}
		held++
		if found := (&stop{finding: s.finding}); s.finding != nil && (lowest == nil || found.precedes(lowest)) {
			lowest = found
		}
	}
	// An interpreter starts all the blocks that it can before it stalls.
	mayStartMore := r.code != nil && r.dealt.Load() < r.Grid.Count() && held < r.maxResident()
	if held != r.resident-r.departed || mayStartMore || r.stopped.Load() {
		return nil
	}
	return lowest
}
