package interp

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxSpareDispatches bounds the memory of those that have ended.
const maxSpareDispatches = 256

type dispatchKey struct {
	function *ir.Kernel
	block    machine.Dim3
	// stacks is the room that they are lent, or 0.
	stacks machine.Address
}

// marks is what a value has beside its bits.
type marks struct {
	object *Object
	taint  Taint
}

// InWindow makes the launch, which must be a dispatch, use a shared window as it
// finds it. The calls of scalar code that have led to it are innermost first.
func (e *Execution) InWindow(shared machine.Address, calls []ir.Pos) {
	e.lentWindow = shared
	for _, pos := range slices.Backward(calls) {
		e.lentAt = e.site(pos, e.lentAt)
	}
}

// HasPolled reports whether a block that is under way may be waiting for someone else.
func (e *Execution) HasPolled() bool {
	polled := func(b *Block) bool { return b != nil && b.polls > 0 }
	return polled(e.running) || slices.ContainsFunc(e.suspended, polled)
}

// newDispatch makes the one block of a dispatch.
func (e *Execution) newDispatch(pipe machine.Pipe, key dispatchKey) (*Block, error) {
	part := &Execution{Launch: e.Dispatch(pipe, key.function, key.block), whole: e.whole, lentStacks: key.stacks}
	part.shape()
	return part.newBlock(0)
}

// join makes a dispatch part of the core's block.
func (c *core) join(b *Block, site *Site) {
	s := c.scalar
	b.core, b.issuedAt = c, site
	b.Index, b.Linear, b.Order, b.Core, b.Shared, b.serial = s.Index, s.Linear, s.Order, s.Core, s.Shared, s.serial
}

func (c *core) startFunction(work *pipes.Work[issue]) {
	e, key := c.scalar.Execution, dispatchKey{function: work.Function, block: work.Block}
	if stacksRoom(work.Function, work.Block.Count()) <= c.scalar.functionRoom {
		key.stacks = c.scalar.functionStacks
	}
	b := e.spareDispatches[key]
	delete(e.spareDispatches, key)
	if b == nil {
		var err error
		if b, err = e.newDispatch(machine.Vector, key); err != nil {
			e.fail(nil, e.Finding(report.Limit, say.Cause(err), work.Origin.site.Stack(), c.scalar.Index, -1))
			return
		}
	}
	c.join(b, work.Origin.site)
	c.function, b.polls, b.random = b, 0, newRandom(e.order.key, c.scalar.random.next())
	if key.stacks != 0 {
		b.StackUsed = work.Function.StackSize // other functions have been there
	}
	b.Execution.Unpack(work.Packed, b.Shared)
	b.bindPacked(work.Origin.arguments)
	b.startThreads()
	if e.hooks.DispatchStarted != nil {
		e.hooks.DispatchStarted(b)
	}
}

func (c *core) endFunction() {
	e, b := c.scalar.Execution, c.function
	if e.hooks.DispatchEnded != nil {
		e.hooks.DispatchEnded(b)
	}
	c.function = nil
	c.pipes.Done(machine.Vector)
	key := dispatchKey{b.Execution.Kernel, b.Execution.Block, b.Execution.lentStacks}
	if e.spareDispatches[key] != nil || len(e.spareDispatches) >= maxSpareDispatches {
		b.close()
	} else {
		e.spareDispatches[key] = b
	}
}

// readMarks loads the packed arguments of a vector function, as scalar code would.
func (w *Warp) readMarks(in *instruction, packed *Register, size uint64) []marks {
	all, load := make([]marks, size/8), accessForm{kind: Load, size: 8, align: 1, pointer: true}
	address, word := &w.execution.piece[0], &w.execution.piece[1]
	address.copyFrom(packed, w.Active)
	for i := 0; i < len(all) && w.state == running; i++ {
		w.access(&load, in.value, word, address, nil, nil)
		all[i] = marks{word.objectAt(0), word.Taint(0)}
		address.fill(address.At(0) + 8)
	}
	return all
}

// bindPacked makes the parameters of a dispatch from its Args.
func (b *Block) bindPacked(all []marks) {
	e := b.Execution
	for len(e.arguments) < len(e.Args) {
		e.arguments = append(e.arguments, &Register{})
	}
	next := 0
	for i := range e.Kernel.Params {
		param := &e.Kernel.Params[i]
		own := all[:param.PackedSize()/8]
		all = all[len(own):]
		if param.Pass == hostabi.PassNothing {
			continue
		}
		register, bits := e.arguments[next], e.Args[next]
		next++
		register.reset()
		register.fill(bits)
		if param.Pass == hostabi.PassAddress {
			register.object = b.structArgument(param, machine.Address(bits), own)
			continue
		}
		if param.Size == 8 {
			register.object = b.namedAfter(param, b.seenByFunction(own[0].object, machine.Address(bits)), machine.Address(bits))
		}
		taint := own[0].taint
		taint.Bits &= 1<<(8*param.Size) - 1
		for lane := 0; lane < WarpSize && taint.Bits != 0; lane++ {
			register.SetTaint(lane, taint)
		}
	}
}

// structArgument gives the object of a struct's copy, and lets the pointers in it keep theirs.
func (b *Block) structArgument(param *hostabi.Param, address machine.Address, words []marks) *Object {
	e := b.Execution
	for i, word := range words {
		if at := address.Add(8 * uint64(i)); word.object != nil {
			value, _ := Peek(e.Memory, at, 8)
			e.machine.pointers[at] = storedPointer{machine.Address(value), word.object, b.serial}
		}
	}
	types := e.Module.Description
	return e.view(viewKey{param: param}, func() Object {
		return Object{Name: param.Name, Space: Shared, Start: address - b.Shared, Size: uint64(param.Size), Type: types.Type(param.Type), Internal: true, types: types}
	})
}
