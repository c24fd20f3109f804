package profile

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// maxUses bounds the parts of the Unified Buffer that are told apart.
const maxUses = 256

// pipePairs has a bit for each pipe whose earlier work must precede the later work of another, or its own.
type pipePairs uint16

func pairOf(from, to machine.Pipe) pipePairs { return 1 << (from*machine.Pipes + to) }

// barrierNeeds follows a block as if it had no barrier of all pipes. Where two pieces of work then conflict,
// the program's last such barrier between them gets the flag that orders them. So the flags can replace all
// the barriers at once. The library's count for nothing, since some order less on the chip.
type barrierNeeds struct {
	order pipes.Ordering
	uses  []use
	// barrier is the latest, and passed what a flag from each pipe would tell there.
	barrier *call
	passed  [machine.Pipes]pipes.Clock
}

// use is what a pipe has done to some memory. That may be more than it has touched, which can only add flags.
type use struct {
	extent
	pipe machine.Pipe
	// latest is the Order of the last such work, and settled that of the last before the barrier.
	latest, settled uint64
}

func (b *barrierNeeds) visit(stage pipes.Stage, c *call) {
	if stage == pipes.Issued {
		b.require(machine.Scalar, c.Origin.before)
	}
	if c.Import != hostabi.PipeBarrier || c.Pipe != machine.Scalar {
		b.order.Follow(stage, &c.Call)
	}
	switch {
	case stage == pipes.Started:
		b.require(c.Pipe, c.Origin.touched)
		for _, touched := range c.Origin.touched {
			b.enter(use{extent: touched.extent, pipe: c.Pipe, latest: c.Order})
		}
	case stage == pipes.Ended && c.Origin.ownBarrier:
		b.barrier = c
		for pipe := range machine.Pipes {
			b.passed[pipe] = *b.order.Known(pipe)
			b.passed[pipe][pipe] = c.Order
		}
		for i := range b.uses {
			b.uses[i].settled = b.uses[i].latest
		}
	}
}

// require orders the latest conflict first, whose flag often does for the others.
func (b *barrierNeeds) require(pipe machine.Pipe, touched footprint) {
	for known := b.order.Known(pipe); b.barrier != nil; {
		var latest *use
		for i := range b.uses {
			u := &b.uses[i]
			conflicts := func(e objectExtent) bool { return (u.writes || e.writes) && u.overlaps(&e.extent) }
			if u.settled > known[u.pipe] && (latest == nil || u.settled > latest.settled) && slices.ContainsFunc(touched, conflicts) {
				latest = u
			}
		}
		if latest == nil {
			return
		}
		b.barrier.Origin.line.orders |= pairOf(latest.pipe, pipe)
		known.Join(&b.passed[latest.pipe])
	}
}

func (b *barrierNeeds) enter(next use) {
	merges := next.memory != nil || len(b.uses) >= maxUses
	for i := range b.uses {
		if u := &b.uses[i]; u.pipe == next.pipe && (u.extent == next.extent || merges && u.memory == next.memory && u.writes == next.writes) {
			u.widen(&next.extent)
			u.latest = next.latest
			return
		}
	}
	b.uses = append(b.uses, next)
}
