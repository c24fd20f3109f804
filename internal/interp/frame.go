package interp

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxRegisters bounds the memory of all frames, to about 1 GiB.
const maxRegisters = 3 << 20

// frame is one call of a function by some lanes of a warp.
type frame struct {
	function  *function
	registers []*Register
	// block is the one that is running, and next is an index into its code.
	block   *basicBlock
	next    int
	current *instruction
	// parked has the other lanes, in descending order of their blocks' ranks.
	parked []parked
	// lanes have not returned yet.
	lanes Mask
	// calling are the lanes that make the current call. If it is through a
	// table, uncalled are those that still wait for their turn.
	calling, uncalled Mask
	undefinedChoices  []undefinedChoice
	rounds            []round
	caller            *frame
	calledAt          *Site
	depth             int
	// stackPointer is the kernel's own. A callee borrows its caller's registers.
	stackPointer Register
}

type parked struct {
	at    *basicBlock
	lanes Mask
}

// park reports whether the lanes are the first to wait there.
func (f *frame) park(at *basicBlock, lanes Mask) (first bool) {
	i := len(f.parked)
	for i > 0 && f.parked[i-1].at.rank < at.rank {
		i--
	}
	switch {
	case i > 0 && f.parked[i-1].at == at:
		f.parked[i-1].lanes |= lanes
		return false
	case i == len(f.parked):
		f.parked = append(f.parked, parked{at, lanes})
	default:
		f.parked = slices.Insert(f.parked, i, parked{at, lanes})
	}
	return true
}

// assign sets some lanes of a register whose other lanes may still be needed.
func (f *frame) assign(to, from *Register, lanes Mask) {
	if lanes == f.lanes {
		to.copyFrom(from, lanes)
	} else {
		to.merge(from, lanes)
	}
}

func (m *Machine) newFrame(callee *function) *frame {
	params := len(callee.source.Params)
	f := &frame{function: callee, rounds: make([]round, callee.loops)}
	f.registers = append(make([]*Register, params, params+len(callee.constants)+callee.own), callee.constants...)
	for range callee.own {
		f.registers = append(f.registers, &Register{})
	}
	m.registers += callee.own + 2 + len(callee.constants)/WarpSize
	return f
}

// pushFrame starts a call by the active lanes, whose arguments the caller then sets.
func (w *Warp) pushFrame(callee *function) *frame {
	var f *frame
	if last := len(callee.spare) - 1; last >= 0 {
		f, callee.spare = callee.spare[last], callee.spare[:last]
	} else {
		f = w.execution.machine.newFrame(callee)
	}
	f.block, f.next, f.current, f.parked = callee.entry, 0, &callee.entry.end, f.parked[:0]
	f.undefinedChoices = f.undefinedChoices[:0]
	f.lanes, f.uncalled, f.caller, f.calledAt, f.depth = w.Active, 0, w.frame, nil, 0
	if f.caller != nil {
		f.depth = f.caller.depth + 1
	}
	w.frame = f
	if w.execution.machine.registers > maxRegisters {
		w.fail(report.Limit, w.Active.First(), say.F("the threads that are under way need more than 1 GiB for their variables"))
	}
	return f
}

func (w *Warp) popFrame() {
	f := w.frame
	w.frame, f.function.spare = f.caller, append(f.function.spare, f)
}

func (w *Warp) enterKernel() {
	e := w.execution
	if e.entry == nil {
		e.entry = e.function(e.Kernel.Func)
	}
	f := w.pushFrame(e.entry)
	f.calledAt = w.Block.issuedAt
	top := &f.stackPointer
	f.registers[copy(f.registers, e.arguments)] = top
	if e.Kernel.StackSize > 0 {
		top.setPattern(w.stackBases(e.Kernel.StackSize), 0)
		w.fitsStack(e.Kernel.Func, top)
	}
	// A grid of short blocks never yields. A suspended block would be the better one to blame.
	if w == w.Block.queue[0] && len(e.suspended) == 0 && w.state == running {
		if code := f.block.code; len(code) > 0 {
			f.current = &code[0]
		}
		w.interrupted()
	}
}

// stackBases is the address at an offset into each lane's stack.
func (w *Warp) stackBases(offset uint32) Pattern {
	return Stepping(uint64(w.StackBase(0))+uint64(offset), int32(w.Block.StackStride))
}

// distinctOnStacks gives the active lanes, or just the first if all point to the same place in their own stacks.
func (w *Warp) distinctOnStacks(addresses *Register) Mask {
	if addresses.form&patterned != 0 && addresses.steps == w.stackBases(0).steps {
		return Lane(w.Active.First())
	}
	return w.Active
}

// fitsStack reports whether the active lanes have room for a function's frame.
func (w *Warp) fitsStack(callee *ir.Func, stackPointer *Register) bool {
	size, b := w.execution.Kernel.StackSize, w.Block
	if callee.DynamicFrame {
		b.StackUsed = size
	}
	if callee.FrameSize == 0 {
		return true
	}
	for lane := range w.distinctOnStacks(stackPointer).Lanes() {
		room := stackPointer.Address(lane).Sub(w.StackBase(lane))
		if room < uint64(callee.FrameSize) || room > uint64(size) {
			w.overflow(lane)
			return false
		}
		b.StackUsed = max(b.StackUsed, size-uint32(room)+callee.FrameSize)
	}
	return true
}

func (w *Warp) overflow(lane int) {
	w.raise(w.execution.FullStack(), Lane(lane))
}

func (w *Warp) call(f *frame, in *instruction) {
	if in.value.Op == ir.CallIndirect {
		f.uncalled, f.calling = w.Active, w.Active
		w.use(AsAddress, f.registers[in.arguments[len(in.arguments)-1]], w.Active)
		w.callNextTarget(f, in)
		return
	}
	if in.callee == nil {
		in.callee = w.execution.function(w.execution.Module.Funcs[in.value.Aux])
	}
	f.calling = w.Active
	w.enter(f, in.callee, in.arguments)
}

// callNextTarget calls through the table with the lanes that agree with the first uncalled one.
func (w *Warp) callNextTarget(f *frame, in *instruction) {
	last, table := len(in.arguments)-1, w.execution.Module.Table
	indices, first := f.registers[in.arguments[last]].Bits(), f.uncalled.First()
	w.Active = 0
	for lane := range f.uncalled.Lanes() {
		if indices[lane] == indices[first] {
			w.Active |= Lane(lane)
		}
	}
	f.uncalled &^= w.Active
	if i := indices[first]; i >= uint64(len(table)) || table[i] == nil || uint64(table[i].Signature) != in.value.Aux {
		w.raise(machine.BadCall, Lane(first))
	} else {
		w.enter(f, w.execution.function(table[i]), in.arguments[:last])
	}
}

func (w *Warp) enter(caller *frame, callee *function, arguments []register) {
	if caller.depth >= ir.MaxCallDepth {
		w.raise(machine.CallsTooDeep, Lane(w.Active.First()))
		return
	}
	if !w.fitsStack(callee.source, caller.registers[arguments[len(arguments)-1]]) {
		return
	}
	f := w.pushFrame(callee)
	for i, argument := range arguments {
		f.registers[i] = caller.registers[argument]
	}
	if w.state == running && w.execution.machine.clock >= w.turnEnds {
		w.state = yielded
	}
}

// giveResult makes the active lanes return.
func (w *Warp) giveResult(f *frame, result *Register) {
	f.lanes &^= w.Active
	caller := f.caller
	if caller == nil {
		w.Live &^= w.Active
		if w.hooks.Exited != nil {
			w.hooks.Exited(w)
		}
		w.exitedAt = w.Site()
		return
	}
	to := caller.registers[caller.current.result]
	if w.Active == caller.calling {
		to.copyFrom(result, w.Active)
	} else {
		to.merge(result, w.Active)
	}
	f.taintResult(to, w.Active)
}

// finishCall follows the return of a frame's last lane.
func (w *Warp) finishCall(f *frame) {
	w.popFrame()
	switch {
	case f.caller == nil:
		w.state = exited
	case f.caller.uncalled != 0:
		w.callNextTarget(f.caller, f.caller.current)
	default:
		w.Active = f.caller.calling
	}
}

// Expired reports whether a lane's copy of an object lies in the frame of a call that has returned.
func (w *Warp) Expired(object *Object, lane int) bool {
	if object.Space != Local || object == w.execution.stack || w.frame.function.source.DynamicFrame {
		return false
	}
	source := w.frame.function.source
	top := w.frame.registers[len(source.Params)-1].Address(lane)
	return object.Address(w, lane).Add(object.Size+uint64(source.FrameSize)) <= top
}
