package pipes

import (
	"sync"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// Meeting is where the blocks of one launch wait for each other in sync_all.
// The zero value is ready, and is safe for concurrent use.
type Meeting struct {
	mu      sync.Mutex
	round   *Round
	arrived uint64
	// broken is set once a block has ended, after which no round can.
	broken *machine.Fault
}

// Round is one coming together of all blocks.
type Round struct {
	// Over is closed when all have come, or when Fault says why they never will.
	Over  chan struct{}
	Fault *machine.Fault
}

// IsOver tests Over without waiting.
func (r *Round) IsOver() bool {
	select {
	case <-r.Over:
		return true
	default:
		return false
	}
}

// Arrive brings one more of a launch's blocks, and reports whether it is the last.
func (m *Meeting) Arrive(blocks uint64) (round *Round, last bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.round == nil {
		m.round = &Round{Over: make(chan struct{})}
	}
	round = m.round
	m.arrived++
	switch {
	case blocks > machine.ResidentBlocks:
		m.end(fault(report.Deadlock, "waits for ever in SyncAll: the launch has %d blocks, but the chip runs only %d at once", blocks, machine.ResidentBlocks))
	case m.broken != nil || m.arrived == blocks:
		m.end(m.broken)
	}
	return round, m.round == nil && round.Fault == nil
}

// Leave tells that a block has ended.
func (m *Meeting) Leave(block machine.Dim3) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken == nil {
		m.broken = fault(report.Deadlock, "waits for ever in SyncAll: block %v has ended without coming to it", block)
	}
	if m.round != nil {
		m.end(m.broken)
	}
}

func (m *Meeting) end(fault *machine.Fault) {
	m.round.Fault = fault
	close(m.round.Over)
	m.round, m.arrived = nil, 0
}
