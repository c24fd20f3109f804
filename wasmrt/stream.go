package wasmrt

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// Forever is the timeout of a wait that has none.
const Forever time.Duration = -1

// ErrTimeout is the error of a wait whose timeout has passed.
var ErrTimeout = errors.New("the wait timed out")

var errAbandoned = errors.New("the stream's work was abandoned")

// maxQueued is the number of tasks at which a stream holds the host back.
const maxQueued = 4096

// Stream runs tasks in order, beside other streams and the host.
type Stream struct {
	device *Device
	id     machine.StreamID
	// ctx ends with the run's, or when the stream's work is abandoned.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// halted is shared with the stream's siblings.
	halted      *bool
	stopOnFault bool

	queue []*task
	// clock covers the tasks queued so far. It is replaced, and changed only when a gate opens.
	clock    machine.Clock
	finished uint64
	fault    *report.Finding
	// claimed means that a goroutine is running the queue, stalled that the
	// first task waits for memory to change, and overdue that the host has
	// given up waiting.
	claimed, stalled, overdue bool
}

// NewStream makes a stream.
func (d *Device) NewStream() *Stream { return d.newStream(new(bool)) }

// NewSibling makes a stream that StopOnFault halts together with this one.
func (s *Stream) NewSibling() *Stream { return s.device.newStream(s.halted) }

func (d *Device) newStream(halted *bool) *Stream {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := &Stream{device: d, halted: halted}
	s.ctx, s.cancel = context.WithCancelCause(d.ctx)
	// Reusing IDs keeps clocks small. The old tasks precede all new ones, since
	// the host has waited for them.
	if last := len(d.idle) - 1; last >= 0 {
		s.id, s.finished, d.idle = d.idle[last].id, d.idle[last].finished, d.idle[:last]
		d.streams[s.id-1] = s
	} else {
		d.streams = append(d.streams, s)
		s.id = machine.StreamID(len(d.streams))
	}
	s.clock = machine.Clock{s.id: s.finished}
	return s
}

// Destroy ends the stream: after its work, or with force by stopping that work.
func (s *Stream) Destroy(force bool) error {
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if force {
		s.abandon()
	}
	if err := d.waitFor(Forever, s.mark()); err != nil {
		return err
	}
	s.cancel(errAbandoned)
	d.idle = append(d.idle, s)
	return nil
}

// abandon stops the running task and drops the others.
func (s *Stream) abandon() {
	// The run's own end must stay the cause, if it has come.
	if s.device.ctx.Err() == nil {
		s.cancel(errAbandoned)
	}
}

// StopOnFault makes a fault in this stream drop the work of it and its siblings.
func (s *Stream) StopOnFault() {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	s.stopOnFault = true
}

// Halted reports whether StopOnFault has taken effect.
func (s *Stream) Halted() bool {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	return *s.halted
}

// TakeFault gives, once, the first fault of a kernel since the last call.
func (s *Stream) TakeFault() *report.Finding {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	fault := s.fault
	s.fault = nil
	return fault
}

// Wait waits for the work queued so far. Its error is ErrTimeout, or the cause
// of the run's end. A kernel's fault is no error here; see TakeFault.
func (s *Stream) Wait(timeout time.Duration) error { return s.Mark().Wait(timeout) }

// Copy queues a copy, and gives the mark after it.
func (s *Stream) Copy(c Copy, call Call) *Mark {
	return &Mark{stream: s, clock: s.enqueue(call, &task{work: func(t *machine.Task) { s.device.move(c, t) }})}
}

// CallHost queues a function of the host's. It runs within the host's own
// calls: while it waits, or in Poll. It is called until it says that it is
// done, so that one which waits for the host can let the host go on.
func (s *Stream) CallHost(function func() (done bool), call Call) {
	s.enqueue(call, &task{hostFunction: function})
}

func (s *Stream) dropHostCalls() {
	for _, t := range s.queue {
		t.dropped = t.dropped || t.hostFunction != nil
	}
}

// enqueue gives the clock that covers the task.
func (s *Stream) enqueue(call Call, t *task) machine.Clock {
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(s.queue) >= maxQueued {
		_ = d.wait(func() bool { return len(s.queue) <= maxQueued/2 }, Forever) // an ended run drops the task
	}
	after := maps.Clone(s.clock)
	joinClock(after, d.host)
	if t.waitsFor != nil {
		joinClock(after, t.waitsFor.clock)
	}
	t.Task = machine.Task{Name: call.Name, Where: call.Where, Test: d.Test(), Stream: s.id, Sequence: after[s.id] + 1, After: after}
	clock := maps.Clone(after)
	clock[s.id] = t.Sequence
	s.clock = clock
	d.noteGates(t, clock)
	if t.launch != nil {
		t.launch.Index = d.launched
		d.launched++
	}
	s.queue = append(s.queue, t)
	if len(s.queue) == 1 {
		d.busy = append(d.busy, s)
	}
	d.kick(s)
	return clock
}

// pop ends the first task.
func (s *Stream) pop() {
	d := s.device
	s.finished = s.queue[0].Sequence
	if g := s.queue[0].gate; g != nil {
		g.remove()
	}
	s.queue[0] = nil
	s.queue = s.queue[1:]
	if len(s.queue) == 0 {
		s.overdue = false
		d.busy = slices.DeleteFunc(d.busy, func(other *Stream) bool { return other == s })
	}
	d.changed.Broadcast()
}
