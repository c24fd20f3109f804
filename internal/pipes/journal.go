package pipes

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
)

// Journal keeps the first calls of a launch's first blocks, in either executor. Read it once the launch has ended.
type Journal struct {
	// Blocks is by linear index, and each keeps at most Limit calls.
	Blocks []Log
	Limit  int
}

// Log is the calls of a block in the order of their issue. One of sync_all has that Import.
type Log struct {
	Calls []Logged
	// Began is false if a fault has kept the block from running, and Cut tells that there were more calls.
	Began, Cut bool
}

// Logged is a call with its stack, innermost first.
type Logged = Work[[]ir.Pos]

// Record follows Start, and enters the block in its launch's Journal if there is room. A block that is run again starts afresh.
func (c *Core[T]) Record(block uint64, stack func(T) []ir.Pos) {
	c.log = nil
	if journal, kept := c.launch.Journal.(*Journal); kept && block < uint64(len(journal.Blocks)) {
		c.log, c.stack = &journal.Blocks[block], stack
		*c.log = Log{Began: true}
	}
}

// Recording reports whether the next call is wanted even if it has nothing to wait for.
func (c *Core[T]) Recording() bool { return c.log != nil }

func (c *Core[T]) enter(imported hostabi.Import, work *Work[T]) {
	if len(c.log.Calls) == c.launch.Journal.(*Journal).Limit {
		c.log.Cut, c.log = true, nil
		return
	}
	call := work.Call
	call.Import, call.Packed = imported, nil
	c.log.Calls = append(c.log.Calls, Logged{call, c.stack(work.Origin)})
}
