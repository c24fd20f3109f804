package wasmrt

import (
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
)

// Mark is a point in a stream: all that was queued before it.
type Mark struct {
	stream *Stream
	clock  machine.Clock
	// reached is when a recorded mark was passed.
	reached int64
}

// Mark gives the present end of the stream.
func (s *Stream) Mark() *Mark {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	return s.mark()
}

func (s *Stream) mark() *Mark { return &Mark{stream: s, clock: s.clock} }

// Record queues a mark that notes the time at which the stream passes it.
func (s *Stream) Record(call Call) *Mark {
	m := &Mark{stream: s}
	m.clock = s.enqueue(call, &task{work: func(*machine.Task) { m.reached = machine.Now() }})
	return m
}

// After makes the stream's later tasks wait for a mark.
func (s *Stream) After(m *Mark, call Call) { s.enqueue(call, &task{waitsFor: m}) }

func (m *Mark) passed() bool { return m.stream.finished >= m.clock[m.stream.id] }

// Wait waits until the mark has been passed, with the errors of Stream.Wait.
func (m *Mark) Wait(timeout time.Duration) error { return m.stream.device.WaitAll(timeout, m) }

// WaitAll waits for several marks, with the errors of Stream.Wait.
func (d *Device) WaitAll(timeout time.Duration, marks ...*Mark) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.waitFor(timeout, marks...)
}

// Passed asks without waiting. A yes orders the host after the mark, as Wait does.
func (m *Mark) Passed() bool {
	d := m.stream.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if !m.passed() {
		// A host that only asks must still see the work get done.
		d.advance()
		return false
	}
	joinClock(d.host, m.clock)
	return true
}

// Reached is Passed without its effects on the schedule and the host's order.
func (m *Mark) Reached() bool {
	m.stream.device.mu.Lock()
	defer m.stream.device.mu.Unlock()
	return m.passed()
}

// Awaited reports whether the host's next call is ordered after the mark.
func (m *Mark) Awaited() bool {
	d := m.stream.device
	d.mu.Lock()
	defer d.mu.Unlock()
	return m.within(d.host)
}

// Precedes reports whether streams and events order this mark before another.
func (m *Mark) Precedes(other *Mark) bool {
	m.stream.device.mu.Lock()
	defer m.stream.device.mu.Unlock()
	return m.within(other.clock)
}

func (m *Mark) within(clock machine.Clock) bool { return clock[m.stream.id] >= m.clock[m.stream.id] }

// Stream is the stream that the mark is in.
func (m *Mark) Stream() *Stream { return m.stream }

// Time is when a recorded mark was passed, in nanoseconds of machine.Now.
func (m *Mark) Time() int64 { return m.reached }

// Since is the time between two recorded marks that have been passed.
func (m *Mark) Since(start *Mark) time.Duration { return time.Duration(m.reached - start.reached) }

func (d *Device) waitFor(timeout time.Duration, marks ...*Mark) error {
	pending := func(m *Mark) bool { return !m.passed() }
	err := d.wait(func() bool { return !slices.ContainsFunc(marks, pending) }, timeout)
	for _, m := range marks {
		if err == nil {
			joinClock(d.host, m.clock)
		} else if pending(m) {
			m.stream.overdue = true
		}
	}
	return err
}

func joinClock(into, other machine.Clock) {
	for id, count := range other {
		into[id] = max(into[id], count)
	}
}
