package wasmrt

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
)

const (
	// eagerTurns is how many turns seed 0 gives the streams when a task is
	// queued: enough to finish most, yet an endless kernel lets the host go on.
	eagerTurns = 16
	// stallPause is how long a stalled kernel rests when only real time can help it.
	stallPause = 200 * time.Microsecond
	// turnTime is what a kernel's turn counts against a timeout in a seeded run.
	turnTime = 10 * time.Millisecond
)

// task is a machine.Task with what it does: one of its last five fields.
type task struct {
	machine.Task
	started, dropped bool

	work         func(*machine.Task)
	hostFunction func() (done bool)
	waitsFor     *Mark
	gate         *Gate
	launch       *launchRun
}

// working runs f, and lets others use the device meanwhile unless the run is seeded.
func (d *Device) working(f func()) {
	if d.seeded() {
		f()
	} else {
		d.unlocked(f)
	}
}

func (d *Device) unlocked(f func()) {
	d.mu.Unlock()
	defer d.mu.Lock()
	f()
}

// onHost runs a synchronous call as a task of the host's.
func (d *Device) onHost(call Call, work func(*machine.Task)) {
	t := &machine.Task{Name: call.Name, Where: call.Where, Test: d.Test(), Stream: machine.Host, After: maps.Clone(d.host)}
	d.host[machine.Host]++
	t.Sequence = d.host[machine.Host]
	d.working(func() {
		d.config.Observer.TaskStarted(t)
		work(t)
		d.config.Observer.TaskEnded(t)
	})
	d.wakeStalled()
}

// kick gets a stream going that has a new task.
func (d *Device) kick(s *Stream) {
	switch {
	case !d.seeded():
		s.startWorker()
	case d.order == nil:
		for turn := 0; turn < eagerTurns && d.advance(); turn++ {
		}
	default:
		for d.order.IntN(2) == 0 && d.advance() {
		}
	}
	d.changed.Broadcast()
}

// skips reports whether a task is to end without having run.
func (s *Stream) skips(t *task) bool {
	return !t.started && (t.dropped || *s.halted || s.ctx.Err() != nil)
}

// ready reports whether the first task can have a turn.
func (s *Stream) ready() bool {
	if len(s.queue) == 0 {
		return false
	}
	t := s.queue[0]
	return t.gate == nil && (t.waitsFor == nil || t.waitsFor.passed()) || s.skips(t)
}

// needsHost reports whether a ready task is one that only the host's calls run.
func (s *Stream) needsHost() bool {
	return s.device.seeded() || s.queue[0].hostFunction != nil && !s.skips(s.queue[0])
}

// turn works on the first task of a claimed stream.
func (s *Stream) turn() progress {
	d, t := s.device, s.queue[0]
	outcome := finished
	if !s.skips(t) {
		outcome = s.run(t)
	}
	if outcome == finished {
		s.pop()
		d.stir()
		d.startWorkers()
	}
	return outcome
}

func (s *Stream) run(t *task) progress {
	d := s.device
	if !t.started {
		t.started = true
		if t.launch != nil && d.seeded() {
			t.Settled = d.settled()
		}
		d.config.Observer.TaskStarted(&t.Task)
	}
	switch {
	case t.launch != nil:
		var outcome progress
		d.working(func() { outcome = t.launch.step(s.ctx, &t.Task) })
		if outcome != finished {
			d.pauses++
			return outcome
		}
		s.launchEnded(t.launch)
	case t.hostFunction != nil:
		// The function may tell the host, by means that the device cannot see,
		// that the work before it is done.
		joinClock(d.host, t.After)
		var more bool
		if !t.dropped && s.ctx.Err() == nil {
			d.unlocked(func() { more = !t.hostFunction() })
		}
		if more {
			d.pauses++
			return paused
		}
	case t.work != nil:
		d.working(func() { t.work(&t.Task) })
	}
	d.config.Observer.TaskEnded(&t.Task)
	return finished
}

// settled is what the host and the first task of each stream are all ordered after.
func (d *Device) settled() machine.Clock {
	settled := maps.Clone(d.host)
	for _, s := range d.busy {
		for stream, sequence := range settled {
			settled[stream] = min(sequence, s.queue[0].After[stream])
		}
	}
	return settled
}

func (s *Stream) wantsTurn() bool {
	return !s.claimed && s.ready() && s.needsHost() && (!s.stalled || s.ctx.Err() != nil)
}

// advance gives one turn to a task that needs the host, if there is one.
func (d *Device) advance() bool {
	var candidates []*Stream
	for _, s := range d.busy {
		if s.wantsTurn() {
			candidates = append(candidates, s)
		}
	}
	if len(candidates) == 0 {
		return false
	}
	s := candidates[0]
	if d.order != nil {
		s = candidates[d.order.IntN(len(candidates))]
	}
	s.claimed = true
	outcome := s.turn()
	s.claimed = false
	s.stalled = outcome == stalled
	if !s.stalled {
		d.wakeStalled()
	}
	if i := slices.Index(d.busy, s); i >= 0 {
		d.busy = append(slices.Delete(d.busy, i, i+1), s)
	}
	s.startWorker()
	// A thread that found the stream claimed may have to give it the next turn.
	d.changed.Broadcast()
	return true
}

// wakeStalled lets stalled kernels look at memory again.
func (d *Device) wakeStalled() {
	for _, s := range d.busy {
		s.stalled = false
	}
}

// Poll gives a turn to the work that waits for the host, such as a function of
// CallHost. A host should poll now and then while it makes no other call.
func (d *Device) Poll() (worked bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.advance()
}

// WaitsForHost reports whether Poll has anything to do.
func (d *Device) WaitsForHost() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.busy, (*Stream).wantsTurn)
}

// wait works or sleeps until done. The end of the run empties every stream,
// so it needs no case of its own.
func (d *Device) wait(done func() bool, timeout time.Duration) error {
	expired := func() bool { return false }
	if timeout != Forever {
		var stop func() bool
		expired, stop = d.timer(timeout)
		defer stop()
	}
	// The host may have written to mapped memory.
	d.stir()
	for !done() {
		d.startWorkers()
		switch stuck, gate := d.firstStalled(), d.blockingGate(); {
		case expired():
			return ErrTimeout
		case d.advance():
			// Another thread's call, or the end of the program, may be waiting.
			d.unlocked(func() {})
		case gate != nil && timeout == Forever:
			gate.giveUp()
		case len(d.gates) > 0 && timeout != Forever && d.seeded() && stuck == nil:
			// No turn would count against the timeout.
			return ErrTimeout
		case stuck == nil:
			if timeout == Forever {
				d.endDeadlockOnCores()
			}
			d.changed.Wait()
		case timeout != Forever:
			return ErrTimeout
		case d.hostHasThreads():
			d.unlocked(func() { time.Sleep(stallPause) })
		default:
			stuck.queue[0].launch.stuck, stuck.stalled = true, false
		}
	}
	return context.Cause(d.ctx)
}

// timer measures a timeout. A seeded run counts its kernels' turns instead of
// real time, so that the outcome depends on the seed alone.
func (d *Device) timer(timeout time.Duration) (expired, stop func() bool) {
	deadline, lastTurn := time.Now().Add(timeout), d.pauses+int64(timeout/turnTime)
	expired = func() bool { return !time.Now().Before(deadline) }
	if d.seeded() {
		expired = func() bool { return d.pauses > lastTurn }
	}
	return expired, time.AfterFunc(timeout, d.wakeWaiters).Stop
}

func (d *Device) wakeWaiters() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.changed.Broadcast()
}

// stir tells a plain run's kernels that memory may have been changed.
func (d *Device) stir() {
	if !d.seeded() {
		d.cores.Stir()
	}
}

// endDeadlockOnCores stops a kernel of a plain run, if the host waits and all that can run are kernels that wait too.
func (d *Device) endDeadlockOnCores() {
	if d.seeded() || d.hostHasThreads() {
		return
	}
	var launches []*machine.Launch
	for _, s := range d.busy {
		if !s.ready() {
			continue
		}
		if s.queue[0].launch == nil {
			return
		}
		launches = append(launches, &s.queue[0].launch.Launch)
	}
	d.cores.EndDeadlock(launches)
}

func (d *Device) firstStalled() *Stream {
	if i := slices.IndexFunc(d.busy, func(s *Stream) bool { return s.stalled }); i >= 0 {
		return d.busy[i]
	}
	return nil
}
