// Package pipework is the checker's rules for the pipes of a hybrid kernel: races between them, flags
// without partners, and the buffers of queues. Two accesses race unless pipes.Ordering puts one
// before the other, so what is found does not depend on the order in which the work was run.
package pipework

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
)

// maxDeferred bounds the memory of accesses that wait to be entered.
const maxDeferred = 1 << 14

// Key tells one finding from others. Only a race is an error.
type Key struct {
	Kind        report.Kind
	Site, Other *interp.Site
}

// Launch is what the blocks of one have in common.
type Launch struct {
	// report counts a finding, and words it if it is new.
	report func(Key, func() report.Finding)
	// exposed is by patch.
	exposed map[machine.Address][]exposedLayer
}

// NewLaunch starts to watch one.
func NewLaunch(sink func(key Key, word func() report.Finding)) *Launch {
	return &Launch{sink, map[machine.Address][]exposedLayer{}}
}

// AllMet comes when the last block has come to sync_all.
func (l *Launch) AllMet() { clear(l.exposed) }

// Core is what is known of the pipes of a block. Start makes it ready.
type Core struct {
	launch *Launch
	scalar *interp.Block
	order  pipes.Ordering
	footprint
	queues
	flags
	exposure
	// current is by pipe. That of scalar code is nil until it touches something.
	current [machine.Pipes]*operation
	// upcoming has what was known of each piece of work when it was issued.
	upcoming [machine.Pipes][]upcoming
	// register is the address of the latest that was loaded.
	register machine.Address
	rounds   map[*interp.Site]int
	// Most memory is touched by the vector pipe alone, so its accesses are only listed until another
	// pipe comes to the same allocation. In contested, nil stands for the Unified Buffer.
	contested          []*machine.Allocation
	deferred, gathered []stripes
}

type upcoming struct {
	round   int
	garbage bool
}

// Start begins a block.
func (c *Core) Start(launch *Launch, scalar *interp.Block) {
	c.clearFootprint()
	*c = Core{launch: launch, scalar: scalar, footprint: c.footprint, rounds: map[*interp.Site]int{}, deferred: c.deferred[:0], gathered: c.gathered[:0]}
}

// Piped takes that event of the interpreter's. It reports whether a copy has ended that has written garbage.
func (c *Core) Piped(stage pipes.Stage, work *interp.PipeWork) (garbage bool) {
	c.Flush()
	c.order.Follow(stage, &work.Call)
	c.current[machine.Scalar] = nil
	switch site := work.Origin.Site(); {
	case stage == pipes.Issued && work.Occupies():
		c.rounds[site]++
		c.upcoming[work.Pipe] = append(c.upcoming[work.Pipe], upcoming{c.rounds[site], c.writesGarbage})
	case stage == pipes.Issued:
		c.countFlag(work)
	case stage == pipes.Started:
		op := &operation{pipe: work.Pipe, order: work.Order, follows: *c.order.Known(work.Pipe), site: site, round: c.upcoming[work.Pipe][0].round}
		if op.kind = work.Kind(); op.kind.IsFunction() {
			op.function = work.Function.Name
		}
		c.current[work.Pipe] = op
	case work.Occupies():
		garbage = c.upcoming[work.Pipe][0].garbage
		c.upcoming[work.Pipe] = c.upcoming[work.Pipe][1:]
	case work.Import == hostabi.AwaitMemory:
		c.awaitConflicts(work)
	}
	return garbage
}

// LoadsRegister takes a call of mark_tolerant.
func (c *Core) LoadsRegister(address machine.Address) { c.register = address }

// operationOf gives what a warp's access is part of.
func (c *Core) operationOf(w *interp.Warp) *operation {
	pipe := w.Block.Execution.Pipe
	if c.current[pipe] == nil {
		c.current[pipe] = &operation{order: c.order.Calls() + 1, follows: *c.order.Known(pipe)}
	}
	return c.current[pipe]
}

// Touch precedes the valid lanes of an access to an object that a block's pipes share. It reports whether
// the object is a queue's buffer that has been given out again, so that what it holds is stale.
func (c *Core) Touch(w *interp.Warp, a *interp.Access, object *interp.Object, lanes interp.Mask) (stale bool) {
	t := touch{by: c.operationOf(w), site: w.Site(), object: object, class: class{a.Kind != interp.Load, a.Atomic}}
	isNew := false
	switch size := uint64(a.Size); {
	case object.Tolerant:
		// A register is loaded whole, and a mask may drop all but its first element.
		if first := a.Address(lanes.First()); first == c.register || !a.Regular {
			isNew = c.gather(&t, first, 1)
		}
	case lanes == a.Mask && (a.IsRun() || a.Lowest == a.Highest):
		isNew = c.gather(&t, a.Lowest, a.Highest.Sub(a.Lowest)+size)
	default:
		for lane := range lanes.Lanes() {
			isNew = c.gather(&t, a.Address(lane), size) || isNew
		}
	}
	// Scalar code and a running function may be talking, and a replay ties a finding to its step.
	if t.by.pipe == machine.Scalar || a.Atomic || c.scalar.Stepping {
		c.Flush()
	}
	return isNew && object.Taken && c.useBuffer(t)
}

// TouchRow is Touch for one side of a whole row of a copy.
func (c *Core) TouchRow(w *interp.Warp, object *interp.Object, start machine.Address, size uint64, writes bool) (stale bool) {
	t := touch{by: c.operationOf(w), site: w.Site(), object: object, class: class{writes: writes}}
	return c.gather(&t, start, size) && object.Taken && c.useBuffer(t)
}

func (c *Core) enter(s *stripes) {
	t := &s.touch
	if len(c.launch.exposed) > 0 && t.object.Space == interp.Global {
		c.checkExposed(s)
	}
	if memory := t.object.Allocation; !slices.Contains(c.contested, memory) {
		if t.by.pipe == machine.Vector && len(c.deferred) < maxDeferred {
			c.deferred = append(c.deferred, *s)
			return
		}
		c.contest(memory)
	}
	c.visit(s, func(p *patch, bytes *byteSet) {
		for i := range p.layers {
			if other := &p.layers[i]; other.by != t.by && other.by.order > t.by.follows[other.by.pipe] {
				c.meetTouch(t, other, p, bytes)
			}
		}
		p.add(t, bytes)
		c.noteUnreleased(t, p)
	})
}

// contest enters the accesses to an allocation that were only listed.
func (c *Core) contest(memory *machine.Allocation) {
	if slices.Contains(c.contested, memory) {
		return
	}
	c.contested = append(c.contested, memory)
	for i := range c.deferred {
		if s := &c.deferred[i]; s.object.Allocation == memory {
			c.visit(s, func(p *patch, bytes *byteSet) {
				p.add(&s.touch, bytes)
				c.noteUnreleased(&s.touch, p)
			})
		}
	}
	c.deferred = slices.DeleteFunc(c.deferred, func(s stripes) bool { return s.object.Allocation == memory })
}

// meetTouch judges an access beside an earlier one that nothing orders before it.
func (c *Core) meetTouch(t *touch, other *layer, p *patch, bytes *byteSet) {
	at, overlaps := other.bytes.firstShared(bytes)
	scalar, function, ofFunction := t.by, other.by, other.class
	if function.pipe == machine.Scalar {
		scalar, function, ofFunction = function, scalar, t.class
	}
	canTalk := scalar.pipe == machine.Scalar && function.pipe == machine.Vector
	switch {
	case !overlaps || t.by.pipe == machine.Scalar && other.by.pipe == machine.Scalar:
	case canTalk && (t.class.atomic && other.class.atomic || ofFunction == class{atomic: true}):
		if function.talks = true; t.by == scalar && other.class.writes {
			c.learn(&function.follows)
		}
	case t.conflicts(&other.touch) && (!canTalk || !function.talks):
		c.reportPipeRace(t, &other.touch, p.start.Add(at))
	}
}

// learn tells scalar code that some work is done.
func (c *Core) learn(done *pipes.Clock) {
	c.order.Known(machine.Scalar).Join(done)
	if op := c.current[machine.Scalar]; op != nil {
		op.follows.Join(done)
	}
}

// awaitConflicts is the synchronisation that the vendor's compiler puts before a tensor's accessor.
func (c *Core) awaitConflicts(await *interp.PipeWork) {
	if await.To.Sub(c.scalar.Shared) < machine.SharedWindowSize {
		c.contest(nil)
	} else {
		c.contest(c.scalar.Execution.Device.Allocation(await.To))
	}
	c.visit(&stripes{start: await.To, size: await.Length, count: 1}, func(p *patch, bytes *byteSet) {
		for i := range p.layers {
			other := &p.layers[i]
			if _, overlaps := other.bytes.firstShared(bytes); overlaps && (await.Writes || other.class.writes) {
				done := other.by.follows
				done[other.by.pipe] = other.by.order
				c.learn(&done)
			}
		}
	})
}
