package opt

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// A recursive function becomes a loop. Each round starts at the place that a variable names: the function's
// entry, the code after one of its calls, or the header of a loop around such a call. A call saves the
// caller's values and place in the thread's record for its depth, which lies beyond the block's stacks.

const (
	maxRecursive   = 20_000
	maxRecordBytes = 256 << 20
)

// activation is an inlined call. In a kernel that may recurse, ir.Call values mark where it is entered and left.
type activation struct {
	callee *ir.Func
	// params stand in the entry block. The last is the depth of calls.
	params []*ir.Value
	// enter has their first values, and leave the depth and any result.
	enter, leave *ir.Value
	again        []*recursiveCall
	// callsOuter is set if it lies on the way by which another function calls itself.
	callsOuter bool
}

// recursiveCall ends its block. The next one, which has nothing else before it, starts with the result.
type recursiveCall struct {
	call, result *ir.Value
	live         []*ir.Value
}

// The variables that stand for no value. Each value has two: its own, and what comes in for a phi or a parameter.
const (
	placeVariable = -1 - iota
	recordVariable
	resultVariable
)

func ownVariable(v *ir.Value) int      { return 2 * int(v.ID) }
func incomingVariable(v *ir.Value) int { return 2*int(v.ID) + 1 }

// unwinder turns one activation into a loop.
type unwinder struct {
	binder
	*activation
	body      []*ir.Block
	variables *ir.Variables
	in        ssa.Insertion
	latch     *ir.Block
	// places are the blocks at which a round can start.
	places []*ir.Block
	// records is where the first lies from the stacks' start, and recordSize the bytes of each.
	records, recordSize int64
}

func unwind(u *ssa.Unit, a *activation) {
	f := u.Code
	isKept := func(v *ir.Value) bool {
		return int(v.Block.Index) < len(f.Blocks) && f.Blocks[v.Block.Index] == v.Block
	}
	if !isKept(a.leave) {
		u.Decline("%s is recursive, and never returns", a.callee.Name)
		return
	}
	a.again = slices.DeleteFunc(a.again, func(c *recursiveCall) bool { return !isKept(c.call) })
	w := &unwinder{binder: binder{u, f.NewBuilder(false)}, activation: a, body: f.Blocks[a.enter.Block.Index+1 : a.leave.Block.Index+1]}
	w.dropConstantParams()
	if w.check(); u.Err != nil {
		return
	}
	if w.findLive(); u.Program.RecordsEnd > maxRecordBytes {
		u.Decline("%s is recursive, and keeps too many values across its calls", a.callee.Name)
		return
	}
	w.variables, w.in, w.latch, w.places = ir.NewVariables(f.Func), ssa.NewInsertion(), w.EmptyBlock(), w.body[:1:1]
	w.demote()
	// The first call's place to return to is 0.
	w.pass(a.enter, 0)
	for _, c := range a.again {
		w.callAgain(c)
	}
	w.openLoops()
	w.finish()
	w.in.Apply(f)
	ssa.ResolveVariables(f, w.variables)
}

func (w *unwinder) holds(b *ir.Block) bool {
	return w.body[0].Index <= b.Index && b.Index <= w.leave.Block.Index
}

// dropConstantParams takes from outside what every call hands on unchanged, which keeps a pointer's class.
func (w *unwinder) dropConstantParams() {
	for i, param := range w.params {
		if !slices.ContainsFunc(w.again, func(c *recursiveCall) bool { return c.call.Args[i] != param }) {
			param.Become(w.enter.Args[i])
		}
	}
	w.RemoveCopies()
}

// findLive lists the values that each call must save, and makes room for them.
func (w *unwinder) findLive() {
	type liveIn struct {
		v *ir.Value
		b *ir.Block
	}
	resumed, seen := map[*ir.Block]*recursiveCall{}, map[liveIn]bool{}
	for _, c := range w.again {
		resumed[c.result.Block] = c
	}
	for _, b := range w.body {
		ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
			for v, work := *use, []*ir.Block{at}; len(work) > 0 && w.holds(v.Block); work = work[1:] {
				if b := work[0]; b != v.Block && !seen[liveIn{v, b}] {
					seen[liveIn{v, b}], work = true, append(work, b.Preds...)
					if c := resumed[b]; c != nil {
						c.live = append(c.live, v)
					}
				}
			}
		})
	}
	for _, c := range w.again {
		size := int64(stackWord)
		for _, v := range c.live {
			size += int64(v.Type.Size())
		}
		w.recordSize = max(w.recordSize, size)
	}
	threads := int64(w.PaddedThreads)
	w.records = max(int64(w.Program.RecordsEnd), int64(w.Kernel.StackSize)*threads+abi.ScratchMargin)
	w.Program.RecordsEnd = uint64(w.records + w.recordSize*threads*(ir.MaxCallDepth+1))
}

// check declines what could tell that lanes at different depths run together.
func (w *unwinder) check() {
	meetsOthers := func(v *ir.Value) bool {
		return ssa.IsAtomic(v) || v.Op == ir.Intrinsic && v.Aux >= uint64(hostabi.Barrier) && v.Aux <= uint64(hostabi.Print)
	}
	switch {
	case w.Hybrid || slices.ContainsFunc(w.body, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, meetsOthers) }):
		w.Decline("%s is recursive, and is hybrid code or has a barrier, a warp function, an atomic access or printf", w.callee.Name)
	case ssa.SizeOf(w.body) > maxRecursive:
		w.Decline("%s is recursive, and too large", w.callee.Name)
	}
}

func (w *unwinder) get(variable int, t ir.Type) *ir.Value {
	return w.variables.Read(w.Block, variable, t, w.Pos)
}

func (w *unwinder) set(variable int, v *ir.Value) { w.variables.Write(w.Block, variable, v) }

// demote passes through variables all that goes from one block of the body to another, so that edges can change.
func (w *unwinder) demote() {
	isIncoming := func(v *ir.Value) bool { return v.Op == ir.Phi || v.Op == ir.Param }
	for _, b := range w.body {
		ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
			if v := *use; v.Block != at && w.holds(v.Block) {
				*use = w.variables.Read(at, ownVariable(v), v.Type, v.Pos)
			}
		})
	}
	var incoming [][2]*ir.Value
	for _, b := range w.body {
		for v := range b.All {
			w.variables.Write(b, ownVariable(v), v)
			if isIncoming(v) {
				incoming = append(incoming, [2]*ir.Value{v, w.variables.Read(b, incomingVariable(v), v.Type, v.Pos)})
			}
		}
	}
	for _, pair := range incoming {
		v := pair[0]
		for i, arg := range v.Args {
			w.variables.Write(v.Block.Preds[i], incomingVariable(v), arg)
		}
		v.Become(pair[1])
	}
	for _, b := range w.body {
		b.Phis = nil
	}
}

// record gives the address of the thread's record for a depth.
func (w *unwinder) record(depth *ir.Value) *ir.Value {
	index := w.Add(w.With(wasm.I32Mul, w.Combine(hostabi.MinUnsigned, depth, w.I32(ir.MaxCallDepth)), int64(w.PaddedThreads)), w.thread())
	return w.Add(w.pointerSetting(abi.StateStacks), w.toPointer(w.With(wasm.I32Add, w.With(wasm.I32Mul, index, w.recordSize), w.records)))
}

// takeMarker removes an ir.Call, which ends its block, and goes on in its place.
func (w *unwinder) takeMarker(marker *ir.Value) {
	w.Block, w.Pos = marker.Block, marker.Pos
	w.Block.Values = slices.DeleteFunc(w.Block.Values, func(v *ir.Value) bool { return v == marker })
}

// pass hands over a call's arguments, and notes the place to return to. It gives the callee's record.
func (w *unwinder) pass(call *ir.Value, place int) (record *ir.Value) {
	w.takeMarker(call)
	for i, param := range w.params {
		w.set(incomingVariable(param), call.Args[i])
	}
	record = w.record(call.Args[len(call.Args)-1])
	w.Op(wasm.I32Store, record, w.I32(place))
	w.set(placeVariable, w.I32(0))
	w.Block.Unlink(w.Block.Succs[0])
	return record
}

func (w *unwinder) callAgain(c *recursiveCall) {
	record := w.pass(c.call, len(w.places))
	eachLive := func(do func(v, address *ir.Value)) {
		offset := int64(stackWord)
		for _, v := range c.live {
			do(v, w.With(wasm.I32Add, record, offset))
			offset += int64(v.Type.Size())
		}
	}
	eachLive(func(v, address *ir.Value) {
		w.Op(ssa.PlainStore(v.Type, uint8(v.Type.Size())), address, w.get(ownVariable(v), v.Type))
	})
	w.Jump(w.latch)

	w.Block = w.EmptyBlock()
	w.places, w.in.Before[c.result.Block] = append(w.places, w.Block), []*ir.Block{w.Block}
	record = w.record(w.get(recordVariable, wasm.I32))
	eachLive(func(v, address *ir.Value) {
		w.set(ownVariable(v), w.Op(ssa.PlainLoad(v.Type, uint8(v.Type.Size()), false), address))
	})
	w.set(incomingVariable(c.result), w.get(resultVariable, c.result.Type))
	w.Jump(c.result.Block)
}

// openLoops sends each round of a loop around a call through the outer loop, since a return enters it from the side.
func (w *unwinder) openLoops() {
	for _, loop := range w.Loops {
		header := loop.Header
		if !w.holds(header) || !slices.ContainsFunc(w.again, func(c *recursiveCall) bool { return loop.Contains(c.call.Block) }) {
			continue
		}
		for _, pred := range slices.Clone(header.Preds) {
			if pred.Index >= header.Index {
				w.Block, w.Pos = w.EmptyBlock(), pred.Pos
				ssa.Retarget(pred, header, w.Block)
				w.set(placeVariable, w.I32(len(w.places)))
				w.Jump(w.latch)
				w.in.After[pred] = append(w.in.After[pred], w.Block)
			}
		}
		w.places = append(w.places, header)
	}
}

// finish writes the return, and the choice of a place with which each round starts.
func (w *unwinder) finish() {
	exit, after := w.leave.Block, w.leave.Block.Succs[0]
	w.takeMarker(w.leave)
	depth := w.leave.Args[0]
	place := w.Op(wasm.I32Load, w.record(depth))
	w.set(placeVariable, place)
	w.set(recordVariable, depth)
	w.set(resultVariable, w.leave.Args[1])
	exit.Unlink(after)
	w.Branch(place, w.latch, after)
	w.in.After[exit] = append(w.in.After[exit], w.latch)

	header := w.EmptyBlock()
	for _, from := range []*ir.Block{w.enter.Block, w.latch} {
		w.Block = from
		w.Jump(header)
	}
	w.Block = header
	place = w.get(placeVariable, wasm.I32)
	for i, target := range w.places {
		w.in.Before[w.body[0]] = append(w.in.Before[w.body[0]], w.Block)
		if next := w.EmptyBlock(); i < len(w.places)-1 {
			w.Branch(w.With(wasm.I32Eq, place, int64(i)), target, next)
			w.Block = next
		} else {
			w.Jump(target)
		}
	}
}
