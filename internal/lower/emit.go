package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// emitter writes a function's body. Each value gets a local, from which wazero
// makes SSA form again.
type emitter struct {
	*compiler
	code      wasm.Writer
	scheduler *scheduler
	// locals has one more than each value's local, by ID.
	locals []uint32
	types  []wasm.LocalRun
	// labels are the open constructs, innermost last, and depths finds them.
	labels []label
	depths map[label]int
	// traps lists the offsets in code from which a site's instructions stand.
	traps []trapRow
}

// label is the start of a loop, or the end of a construct that a block follows.
type label struct {
	block *ir.Block
	loop  bool
}

type trapRow struct{ offset, site int }

const runParams = 1

func emitBody(c *compiler) (body wasm.Writer, traps []trapRow) {
	e := &emitter{compiler: c, scheduler: newScheduler(c.f), locals: make([]uint32, c.f.NumValues), depths: map[label]int{}}
	follows, exits := e.placeLabels(), findExits(c.f)
	for i, b := range c.f.Blocks {
		if len(e.labels) > 0 && e.labels[len(e.labels)-1] == (label{block: b}) {
			e.close()
		}
		e.openAll(follows[label{block: b}])
		if b.IsHeader() {
			e.bypass(b.Loop, exits[b.Loop])
			e.open(wasm.Loop, label{b, true})
			e.openAll(follows[label{b, true}])
		}
		e.values(b)
		e.end(b, c.f.Blocks[min(i+1, len(c.f.Blocks)-1)])
		for loop := b.Loop; loop != nil && loop.Last == b; loop = loop.Parent {
			e.close()
		}
	}
	e.code.Op(wasm.End)
	body.Locals(e.types)
	for i := range e.traps {
		e.traps[i].offset += len(body)
	}
	body.Raw(e.code...)
	return body, e.traps
}

// placeLabels decides where the construct that each branch target follows opens:
// before a block, or just inside a loop. It has to hold all the branches, and nest.
func (e *emitter) placeLabels() map[label][]*ir.Block {
	follows := map[label][]*ir.Block{}
	type extent struct{ first, end *ir.Block }
	var closed []extent
	for _, b := range e.f.Blocks {
		first := b
		for _, pred := range b.Preds {
			if pred.Index < first.Index {
				first = pred
			}
		}
		if first == b || first.Index == b.Index-1 && first.Kind == ir.Jump && first.Loop.Contains(b) {
			continue
		}
		if left := outermostLeft(first, b); left != nil {
			first = left.Header
		}
		for ; len(closed) > 0 && closed[len(closed)-1].end.Index > first.Index; closed = closed[:len(closed)-1] {
			if earlier := closed[len(closed)-1].first; earlier.Index < first.Index {
				first = earlier
			}
		}
		closed = append(closed, extent{first, b})
		at := label{first, first.IsHeader() && first.Loop.Contains(b)}
		follows[at] = append(follows[at], b)
	}
	return follows
}

func (e *emitter) open(op ir.Op, l label) {
	e.code.Open(op)
	e.depths[l], e.labels = len(e.labels), append(e.labels, l)
}

func (e *emitter) openAll(targets []*ir.Block) {
	for _, target := range slices.Backward(targets) {
		e.open(wasm.Block, label{block: target})
	}
}

func (e *emitter) close() {
	e.code.Op(wasm.End)
	e.labels = e.labels[:len(e.labels)-1]
}

func (e *emitter) branch(from, to *ir.Block) {
	e.code.Op(wasm.Br, uint32(len(e.labels)-1-e.depths[label{to, to.Index <= from.Index}]))
}

func (e *emitter) end(b, following *ir.Block) {
	switch b.Kind {
	case ir.Return:
		e.code.Op(wasm.Return)
		return
	case ir.Trap:
		e.code.Op(wasm.Unreachable)
		return
	}
	last := b.Succs[0]
	if b.Kind == ir.If {
		side := 1 - e.unlikelySide(b, following)
		// Unlike br_if, an if always shares one instruction with its comparison.
		last = b.Succs[1-side]
		e.condition(b.Control, b, side == 1)
		e.open(wasm.If, label{})
		e.jump(b, b.Succs[side], nil)
		e.close()
	} else {
		e.endOperations()
	}
	e.jump(b, last, following)
}

// endOperations starts a new basic block for the jump. In a block that jumps to
// a join, wazero reloads a value into the register that the join wants it in,
// even if that holds a half-finished result, which is then lost.
func (e *emitter) endOperations() {
	e.code.Open(wasm.Block)
	e.code.Op(wasm.End)
}

func (e *emitter) jump(from, to, following *ir.Block) {
	e.setPhis(from, to)
	if len(to.Values) == 0 && to.Kind == ir.Jump && to.Succs[0].Index < to.Index && to.Succs[0].Loop.Contains(from) {
		// Going round at once saves the usual path a jump over the refuelling.
		e.setPhis(to, to.Succs[0])
		e.branch(from, to.Succs[0])
	} else if to != following || to == from || !from.Loop.Contains(to) {
		e.branch(from, to)
	}
}

// unlikelySide picks the arm for the else, which wazero lays out last.
func (e *emitter) unlikelySide(b, following *ir.Block) int {
	for _, unlikely := range []func(*ir.Block) bool{
		func(next *ir.Block) bool { return leavesLoop(b.Loop, next) },
		func(next *ir.Block) bool { return e.f.cold[next] && len(next.Preds) == 1 },
		func(next *ir.Block) bool { return next != following },
	} {
		if first, second := unlikely(b.Succs[0]), unlikely(b.Succs[1]); first != second && second {
			return 1
		} else if first != second {
			break
		}
	}
	return 0
}

// leavesLoop reports whether a block is outside the loop, or only leads there.
func leavesLoop(loop *ir.Loop, b *ir.Block) bool {
	return !loop.Contains(b) || b.Kind == ir.Jump && !loop.Contains(b.Succs[0])
}

func (e *emitter) setPhis(from, to *ir.Block) {
	for _, phi := range to.Phis {
		e.get(phi.Args[to.PredIndex(from)])
	}
	for _, phi := range slices.Backward(to.Phis) {
		e.code.Op(wasm.LocalSet, e.local(phi))
	}
}

// condition compares afresh, since wazero fuses only a comparison that has no other use.
func (e *emitter) condition(v *ir.Value, at *ir.Block, negate bool) {
	if !isIntCompare(v.Op) || !v.Block.Loop.Contains(at) {
		if e.get(v); negate {
			e.code.Op(wasm.I32Eqz)
		}
		return
	}
	e.get(v.Args[0])
	e.get(v.Args[1])
	if negate {
		e.code.Op(sized(negated[generic(v.Op)], v.Args[0].Type))
	} else {
		e.code.Op(v.Op)
	}
}

func (e *emitter) local(v *ir.Value) uint32 {
	if v.Op == ir.Param {
		return uint32(v.Aux)
	}
	if e.locals[v.ID] == 0 {
		e.types = append(e.types, wasm.LocalRun{Count: 1, Type: v.Type})
		e.locals[v.ID] = uint32(len(e.types))
	}
	return runParams + e.locals[v.ID] - 1
}

// get writes constants where they are used, where they take no register.
func (e *emitter) get(v *ir.Value) {
	switch v.Op {
	case ir.Const:
		e.code.Const(v.Type, v.Aux)
	case wasm.V128Const:
		e.code.Op(v.Op)
		e.code.Raw(e.f.vectors[v.Aux][:]...)
	default:
		e.code.Op(wasm.LocalGet, e.local(v))
	}
}

// getVector loads a constant once for a run of neighbours that use it.
func (e *emitter) getVector(constant *ir.Value, order []*ir.Value, at int) {
	if at > 0 && slices.Contains(order[at-1].Args, constant) {
		e.code.Op(wasm.LocalGet, e.local(constant))
		return
	}
	e.get(constant)
	e.code.Op(wasm.LocalTee, e.local(constant))
}

func (e *emitter) values(b *ir.Block) {
	order := e.scheduler.order(b)
	farthest := farthestAccesses(order)
	for at, v := range order {
		if isConst(v) || v.Op == ir.Param {
			continue
		}
		if far := farthest[v]; far != nil {
			e.probe(far)
		}
		for i, arg := range v.Args {
			if v.Op == wasm.Select && i == 2 {
				e.condition(arg, b, false)
			} else if arg.Op == wasm.V128Const {
				e.getVector(arg, order, at)
			} else {
				e.get(arg)
			}
		}
		if e.instruction(v); v.Type != void {
			e.code.Op(wasm.LocalSet, e.local(v))
		}
	}
}

func touchesMemory(v *ir.Value) bool {
	return isLoad(v) || isStore(v) || v.Op == opStateLoad || v.Op == opStateStore
}

func accessEnd(v *ir.Value) uint64 {
	if v.Op == opStateLoad {
		return v.Aux + uint64(v.Type.Size())
	} else if v.Op == opStateStore {
		return v.Aux + uint64(v.Args[1].Type.Size())
	}
	return v.Aux + accessSize(v)
}

// farthestAccesses gives, for the first access from each base, a later one that
// reaches further. Once wazero has checked that one, it checks none of the others.
func farthestAccesses(order []*ir.Value) map[*ir.Value]*ir.Value {
	first, farthest := map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{}
	for _, v := range order {
		if v.Op == opHost {
			clear(first)
		} else if !touchesMemory(v) || isConst(v.Args[0]) {
			continue
		} else if leader := first[v.Args[0]]; leader == nil {
			first[v.Args[0]] = v
		} else if far := farthest[leader]; accessEnd(v) > accessEnd(leader) && (far == nil || accessEnd(v) > accessEnd(far)) {
			farthest[leader] = v
		}
	}
	return farthest
}

// probe makes wazero check an access's bounds. It drops the load itself.
func (e *emitter) probe(access *ir.Value) {
	e.get(access.Args[0])
	e.markTrap(access)
	e.code.Op(wasm.I32Load8U, 0, uint32(accessEnd(access)-1))
	e.code.Op(wasm.Drop)
}

func (e *emitter) markTrap(v *ir.Value) {
	if v.Op == opStateLoad || v.Op == opStateStore {
		return
	}
	site := e.site(Site{Kind: Trap, Op: v.Op, pos: v.Pos})
	if len(e.traps) == 0 || e.traps[len(e.traps)-1].site != site {
		e.traps = append(e.traps, trapRow{len(e.code), site})
	}
}

func (e *emitter) instruction(v *ir.Value) {
	if isAccess(v) || ir.MayTrap(v.Op) {
		e.markTrap(v)
	}
	switch op := v.Op; {
	case op == opStateLoad && v.Type == v128:
		e.code.Op(wasm.V128Load, 0, uint32(v.Aux))
	case op == opStateLoad:
		e.code.Op(plainLoad(v.Type, uint8(v.Type.Size()), false), 0, uint32(v.Aux))
	case op == opStateStore && v.Args[1].Type == v128:
		e.code.Op(wasm.V128Store, 0, uint32(v.Aux))
	case op == opStateStore:
		e.code.Op(plainStore(v.Args[1].Type, uint8(v.Args[1].Type.Size())), 0, uint32(v.Aux))
	case op == opHost:
		e.code.Op(wasm.Call, 0)
	case op == wasm.AtomicFence:
		e.code.Op(op, 0)
	case isAtomic(v):
		e.code.Op(op, uint32(slices.Index([]uint64{1, 2, 4, 8}, accessSize(v))), uint32(v.Aux))
	case isAccess(v):
		e.code.Op(op, 0, uint32(v.Aux))
	case op == wasm.I8x16Shuffle:
		e.code.Op(op)
		e.code.Raw(e.f.vectors[v.Aux][:]...)
	case op >= wasm.I32x4ExtractLane && op <= wasm.F64x2ReplaceLane:
		e.code.Op(op, uint32(v.Aux))
	default:
		e.code.Op(op)
	}
}
