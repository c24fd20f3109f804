package interp

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
)

// A resident block of a hybrid kernel is its scalar code, in a warp of one lane.
// Each vector function and each copy is a dispatch: a Block of another
// Execution, which has the same index, core and shared window.

// core is what the scalar code of a block has under way.
type core struct {
	scalar *Block
	pipes  pipes.Core[issue]
	// function is the vector function that is running, or nil.
	function *Block
	// meets is set from a call of sync_all until the pipes are empty, and round from then on.
	meets bool
	round *pipes.Round
	// ending is set once scalar code has returned.
	ending bool
	// scalarRan is the machine's clock at the latest turn of scalar code.
	scalarRan uint64
	// buffers are those of ub_buffer, the latest last.
	buffers []*Object
	// patience counts down the turns of scalar code that delayed work waits for. called tells that the latest has ended in a call.
	patience int
	called   bool
}

// turnsOfDelay bounds how far scalar code runs ahead of a delayed pipe.
const turnsOfDelay = 1024

// PipeWork is a call of scalar code on its way through a pipe.
type PipeWork = pipes.Work[issue]

// issue is what scalar code knew at a call.
type issue struct {
	site *Site
	// to and from are what the pointers of a copy aim at.
	to, from *Object
	// arguments has the marks of each 8 bytes of a vector function's.
	arguments []marks
}

// Site is where the call was made.
func (i issue) Site() *Site { return i.site }

// Usage is the most of the Unified Buffer that a block of a hybrid kernel has had.
func (b *Block) Usage() uint32 { return b.core.pipes.Used() }

// IsCopy reports whether the block stands for a copy or a fill, whose lanes are no threads.
func (b *Block) IsCopy() bool { return b.Execution.Kernel.Func == nil }

// IsScalar reports whether the block is the scalar code of a hybrid kernel.
func (b *Block) IsScalar() bool { return b.Execution.Kernel.Hybrid }

// Scalar is the block whose scalar code has issued this one, or else the block itself.
func (b *Block) Scalar() *Block {
	if b.core != nil {
		return b.core.scalar
	}
	return b
}

func (c *core) start() {
	c.pipes.Start(c.scalar.Execution.Launch, c.scalar.Shared)
	c.function, c.meets, c.round, c.ending, c.buffers = nil, false, nil, false, c.buffers[:0]
	c.pipes.Record(c.scalar.Linear, func(i issue) []ir.Pos { return i.site.Stack() })
	e := c.scalar.Execution
	if c.patience = turnsOfDelay; e.hooks.Piped != nil {
		c.pipes.Watch = func(stage pipes.Stage, work *PipeWork) { e.hooks.Piped(c.scalar, stage, work) }
	}
	if seed := e.machine.config.Seed; seed != 0 {
		c.pipes.Delay(delayedPipe(seed, c.scalar.Linear))
	}
}

// delayedPipe gives each pipe a seed of its own among any four in a row. With the fourth, the blocks differ.
func delayedPipe(seed, block uint64) machine.Pipe {
	if seed%4 == 0 {
		seed = seed/4 + block
	}
	return [...]machine.Pipe{machine.Scalar, machine.CopyIn, machine.Vector, machine.CopyOut}[seed%4]
}

// callCore does an import that only scalar code has. The warp then yields, so that the work can be done at once.
func (w *Warp) callCore(in *instruction, result *Register) {
	c, e, imported := w.Block.core, w.execution, in.imported()
	var operands pipes.Operands
	operand := func(i int) *Register { return w.frame.registers[in.arguments[i]] }
	for i := range in.arguments {
		operands[i] = operand(i).At(0)
		if imported != hostabi.Fill || i != 2 {
			w.use(AsOperand, operand(i), w.Active)
		}
	}
	origin := issue{site: w.Site()}
	switch imported {
	case hostabi.Copy, hostabi.Fill:
		origin.to, origin.from = operand(1).objectAt(0), operand(2).objectAt(0)
	case hostabi.VFCall:
		origin.arguments = w.readMarks(in, operand(4), e.Kernel.VectorFunctions[operands[0]].PackedSize())
	}
	if w.state == faulted {
		return
	}
	if !c.pipes.Empty() {
		// It may let earlier work go on, which a loop that waits would not otherwise show.
		e.version++
	}
	if fault := c.pipes.Issue(imported, &operands, origin); fault != nil {
		e.fail(w, pipes.Refused(e.Launch, imported, &operands, *fault, origin.site.Stack(), w.Block.Index))
		return
	}
	if imported == hostabi.VFCall {
		if warning := c.pipes.Crowding(operands[0]); !warning.IsZero() {
			w.warn(w.Active, warning)
		}
	}
	if imported == hostabi.UBBuffer {
		result.object = c.takeBuffer(origin.site, operands[0], operands[1])
		result.fill(uint64(result.object.Address(w, 0)))
	}
	c.meets, c.called, w.state = imported == hostabi.SyncAll, true, yielded
}

// turn does the work that can be done at once, and then gives a warp a turn. It
// gives nil if none can run, and reports whether that is because the block has ended.
func (c *core) turn() (ran *Warp, ended bool) {
	e, scalar := c.scalar.Execution, c.scalar.Warps[0]
	for c.advance(); e.fault == nil; c.advance() {
		if c.function != nil && !c.prefersScalar() {
			if w := c.function.nextWarp(); w != nil {
				w.run()
				return w, false
			}
			c.endFunction()
			continue
		}
		switch {
		case c.function != nil && c.pipes.Blocked():
			c.pipes.StopAwaiting()
		case c.pipes.Blocked():
			c.failStuck()
		case c.ending:
			e.dealer.meeting.Leave(c.scalar.Index)
			return nil, true
		case scalar.state == exited:
			c.ending = true
			c.pipes.Drain(issue{site: scalar.exitedAt})
		case c.meets:
			c.arrive()
		case c.round != nil && !c.round.IsOver():
			return nil, false
		case c.round != nil && c.round.Fault != nil:
			scalar.raise(*c.round.Fault, scalar.Active)
		default:
			c.round, c.called = nil, false
			scalar.run()
			if c.patience--; !c.called || c.patience == 0 {
				c.patience = turnsOfDelay
				c.pipes.Hurry()
				c.advance()
			}
			c.scalarRan = e.machine.clock
			return scalar, false
		}
	}
	return nil, false
}

func (c *core) advance() {
	for e := c.scalar.Execution; e.fault == nil; {
		switch work := c.pipes.Next(); {
		case work == nil:
			return
		case work.Import == hostabi.VFCall:
			c.startFunction(work)
		default:
			c.transfer(work)
			c.pipes.Done(work.Pipe)
		}
	}
}

// prefersScalar reports whether the running function may be waiting for scalar code that could go on.
func (c *core) prefersScalar() bool {
	f := c.function
	if c.pipes.Blocked() {
		return c.pipes.AwaitsFunction() && f.waitsForOwnCore()
	}
	return !c.scalar.Warps[0].isIdle() && (f.stalled() || f.polls > 0 && f.Execution.machine.clock >= max(c.scalarRan, f.resumedAt)+pollingBlockQuantum)
}

// waitsForOwnCore reports whether only a change to the Unified Buffer can make a block go on.
func (b *Block) waitsForOwnCore() bool {
	for _, w := range b.Warps {
		if w.isIdle() && w.polled.site != nil && w.polled.address.Sub(b.Shared) >= machine.SharedWindowSize {
			return false
		}
	}
	return b.stalled()
}

// stalled is Block.stalled for scalar code together with its pipes.
func (c *core) stalled() bool {
	switch {
	case c.function != nil:
		return c.function.stalled() && !c.prefersScalar()
	case c.round != nil:
		return !c.round.IsOver()
	}
	return !c.meets && c.scalar.Warps[0].isIdle()
}

func (c *core) arrive() {
	e := c.scalar.Execution
	var last bool
	c.round, last = e.dealer.meeting.Arrive(e.Grid.Count())
	c.meets = false
	e.version++
	if last && e.hooks.Met != nil {
		e.hooks.Met()
	}
}

func (c *core) failStuck() { c.scalar.Execution.fail(nil, c.stuck()) }

func (c *core) stuck() report.Finding {
	b := c.scalar
	work, message := c.pipes.Stuck(b.Index)
	finding := b.Execution.Finding(report.Deadlock, message, work.Origin.site.Stack(), b.Index, -1)
	finding.Pipe = work.Pipe.String()
	return finding
}

// spinning gives the part of a stalled block that polls, or nil if it waits for other blocks in sync_all.
func (b *Block) spinning() *Block {
	switch c := b.core; {
	case c == nil:
	case c.function != nil:
		return c.function
	case c.round != nil:
		return nil
	}
	return b
}
