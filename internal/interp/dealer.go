package interp

import (
	"sync"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// Dealer hands out the blocks of one launch to the executions that share it.
// Together they hold no more blocks at once than the chip does.
type Dealer struct {
	mu    sync.Mutex
	dealt uint64
	// seats counts the Blocks that the executions have made. Each may make one,
	// and further ones while spareSeats lasts.
	seats, spareSeats int
	meeting           pipes.Meeting
}

// NewDealer makes a dealer for so many executions.
func NewDealer(executions int) *Dealer {
	return &Dealer{spareSeats: max(machine.ResidentBlocks-executions, 0)}
}

// Share makes the execution take its blocks from the dealer. Its machine must be Concurrent.
func (e *Execution) Share(dealer *Dealer) { e.dealer = dealer }

// undealt counts the blocks that no execution has started.
func (e *Execution) undealt() uint64 {
	e.dealer.mu.Lock()
	defer e.dealer.mu.Unlock()
	return e.order.count - e.dealer.dealt
}

// holdsAllSeats reports whether no other execution has a block that could go on. None of its own may be running.
func (e *Execution) holdsAllSeats() bool { return e.seats() == len(e.suspended) }

func (e *Execution) seats() int {
	e.dealer.mu.Lock()
	defer e.dealer.mu.Unlock()
	return e.dealer.seats
}

// takeBlock gives a seat for the next block, and that block's place in the
// order. It gives nil if no block is left, or the chip or memory has no room.
func (e *Execution) takeBlock() (seat *Block, place uint64) {
	d := e.dealer
	d.mu.Lock()
	defer d.mu.Unlock()
	first := len(e.suspended) == 0
	switch last := len(e.spare) - 1; {
	case d.dealt == e.order.count:
		return nil, 0
	case last >= 0:
		seat, e.spare = e.spare[last], e.spare[:last]
	case e.noRoom != nil, !first && d.spareSeats == 0:
		return nil, 0
	default:
		if seat, e.noRoom = e.newBlock(len(e.suspended)); e.noRoom != nil {
			return nil, 0
		}
		d.seats++
		if !first {
			d.spareSeats--
		}
	}
	d.dealt++
	return seat, d.dealt - 1
}
