package wasmrt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Gate is a stream's wait for a mark that the host has yet to queue.
type Gate struct {
	stream *Stream
	task   *task
	// timed is set if the program has said that it may give up.
	timed bool
	// behind has the clocks that cover the gate. They lack the mark's until it is known.
	behind []machine.Clock
}

// Gate makes the stream's later tasks wait until Open names a mark, and then for that. If the
// host waits for them first, the stream gets a fault: a timeout if timed, or else a deadlock.
func (s *Stream) Gate(timed bool, call Call) *Gate {
	g := &Gate{stream: s, timed: timed}
	g.task = &task{gate: g}
	s.enqueue(call, g.task)
	return g
}

func (g *Gate) holds(clock machine.Clock) bool { return clock[g.stream.id] >= g.task.Sequence }

// noteGates is told of each task that is queued, and of the clock that covers it.
func (d *Device) noteGates(t *task, covering machine.Clock) {
	if t.gate != nil {
		d.gates = append(d.gates, t.gate)
	}
	for _, g := range d.gates {
		if g.holds(covering) {
			g.behind = append(g.behind, t.After, covering)
		}
	}
}

// Open names the mark, unless that is itself behind the gate.
func (g *Gate) Open(m *Mark) (opened bool) {
	d := g.stream.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if g.task.gate == nil {
		return true
	}
	if g.holds(m.clock) {
		return false
	}
	earlier := slices.DeleteFunc(slices.Clone(d.gates), func(other *Gate) bool { return !other.holds(m.clock) })
	for _, clock := range g.behind {
		for _, other := range earlier {
			if !other.holds(clock) {
				other.behind = append(other.behind, clock)
			}
		}
		joinClock(clock, m.clock)
	}
	g.task.waitsFor = m
	g.remove()
	d.kick(g.stream)
	return true
}

// Closed is false once the gate has been opened, given up, or dropped with its stream.
func (g *Gate) Closed() bool {
	g.stream.device.mu.Lock()
	defer g.stream.device.mu.Unlock()
	return g.task.gate != nil
}

func (g *Gate) remove() {
	d := g.stream.device
	d.gates = slices.DeleteFunc(d.gates, func(other *Gate) bool { return other == g })
	g.task.gate, g.behind = nil, nil
}

// Held reports whether a mark is behind a gate that is not open.
func (m *Mark) Held() bool {
	d := m.stream.device
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.gates, func(g *Gate) bool { return g.holds(m.clock) })
}

// blockingGate gives a gate, if nothing but the opening of one could let any stream go on.
func (d *Device) blockingGate() (blocking *Gate) {
	if len(d.gates) == 0 || d.hostHasThreads() || slices.ContainsFunc(d.busy, (*Stream).ready) {
		return nil
	}
	for _, g := range d.gates {
		if g.stream.queue[0] == g.task && (blocking == nil || g.timed && !blocking.timed) {
			blocking = g
		}
	}
	return blocking
}

func (g *Gate) giveUp() {
	fault := &report.Finding{
		Kind: report.Timeout, Severity: report.Error, Location: g.task.Where,
		Text: say.F("%s holds its stream until a record that never comes, since the host waits for the stream first", g.task.Name),
	}
	if !g.timed {
		fault.Kind = report.Deadlock
		g.stream.device.Report(*fault)
	}
	if g.stream.fault == nil {
		g.stream.fault = fault
	}
	g.remove()
}
