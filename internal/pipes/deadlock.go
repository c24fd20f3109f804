package pipes

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// Stuck gives the earliest call that waits for ever, and a finding's message for it.
// It is for when scalar code cannot go on, no work is in progress, and Next has none.
func (c *Core[T]) Stuck(block machine.Dim3) (*Work[T], say.Text) {
	var earliest *Work[T]
	for pipe := range machine.Pipes {
		if q := &c.queues[pipe]; q.length > 0 && (earliest == nil || q.at(0).Order < earliest.Order) {
			earliest = q.at(0)
		}
	}
	return earliest, say.F("pipe %v of block %v waits for ever %s", earliest.Pipe, block, c.awaited(earliest))
}

func (c *Core[T]) awaited(stuck *Work[T]) say.Text {
	what, ends, why := stuck.Flag.Say(), hostabi.SetFlag, say.F("nothing sets it")
	if stuck.Import == hostabi.Lock {
		what, ends, why = say.F("mutex %d", stuck.Mutex), hostabi.Unlock, say.F("nothing unlocks its earlier section")
	}
	for pipe := range machine.Pipes {
		for i := range c.queues[pipe].length {
			// An unlock behind the stuck call is that of its own section, or of a later one.
			if w := c.queues[pipe].at(i); w.Import == ends &&
				(ends == hostabi.Unlock && w.Mutex == stuck.Mutex && pipe != stuck.Pipe || ends == hostabi.SetFlag && w.Flag == stuck.Flag) {
				return say.F("for %s: the call that would end the wait is itself held up, on pipe %s", what, pipe.String())
			}
		}
	}
	if c.Blocked() && c.queues[machine.Scalar].length == 0 {
		why = say.F("%s before the queues are full", why)
	}
	return say.F("for %s: %s", what, why)
}

func (f Flag) Say() say.Text {
	if !f.IsProgramsOwn() {
		return say.F("a queue's flag from pipe %s", f.Source.String())
	}
	return say.F("flag %d of %v_%v", f.ID, f.Source, f.Target)
}

func (f Flag) String() string { return f.Say().Message }
