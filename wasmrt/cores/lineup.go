package cores

import (
	"sync"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/machine"
)

// lineup makes the first blocks of a hybrid launch seem to start together, as they do on the chip. Shipped operators rely on
// that: each core clears the result and then adds its share by an atomic copy, with nothing to order the two. So a block's
// first such copy waits until the others have come as far, or have ended, or have run or waited for a while.
type lineup struct {
	behind atomic.Int64
	over   chan struct{}
	once   sync.Once
}

func newLineup(blocks uint64) *lineup {
	l := &lineup{over: make(chan struct{})}
	l.behind.Store(int64(min(blocks, machine.ResidentBlocks)))
	return l
}

func (l *lineup) end() { l.once.Do(func() { close(l.over) }) }

// start is how far the block of a core has come.
type start struct {
	awaited bool
	pauses  int
}

func (h *hybrid) getUnderWay() {
	if h.start.awaited {
		h.start.awaited = false
		if h.run.lineup.behind.Add(-1) == 0 {
			h.run.lineup.end()
		}
	}
}

// notePause discounts the first, since a block gets what fuel the one before it has left.
func (h *hybrid) notePause() {
	if h.start.pauses++; h.start.pauses > 1 {
		h.getUnderWay()
	}
}

// lineUp lets the other blocks have the processor, unless there is no core for them.
func (h *hybrid) lineUp() {
	r := h.run
	h.getUnderWay()
	select {
	case <-r.lineup.over:
		return
	default:
	}
	if !r.addCore() {
		r.lineup.end()
	}
	r.pool.tokens <- h.token
	select {
	case <-r.lineup.over:
	case <-r.over:
	case <-r.ctx.Done():
	}
	h.token = <-r.pool.tokens
}
