package lower

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// group is the weaver's state inside a loop over groups. Each of the thread's
// blocks has a mask of the lanes that wait at it, and gets two ways in: one that
// first looks whether there are any, and one that knows.
type group struct {
	// segment is nil in a loop that only takes an edge of the team's.
	segment *segment
	// firstThread is the index of the group's first lane, and frame the address
	// that its saved values are relative to.
	firstThread, frame *ir.Value
	checks, runs       map[*ir.Block]*ir.Block
	end                *ir.Block
	// mask has a bit for each lane that runs the present block, and is never zero.
	mask *ir.Value
	// matters is set if the loop has an effect that its operations do not show.
	matters bool
}

func (w *weaver) fullMask() *ir.Value { return w.i32(1<<w.width - 1) }

func (w *weaver) weaveGroup(s *segment) {
	blocks := w.thread().Blocks[s.first.Index : s.last.Index+1]
	w.checks, w.runs, w.end = map[*ir.Block]*ir.Block{}, map[*ir.Block]*ir.Block{}, w.newBlock()
	for _, b := range blocks {
		w.checks[b], w.runs[b] = w.newBlock(), w.newBlock()
	}
	w.publishAbsent(s.last)
	w.goTo(s.first, false)
	for _, b := range blocks {
		if isFatal(b) {
			continue
		}
		if w.pos = b.Pos; !w.together(b) {
			skip := w.newBlock()
			w.start(w.checks[b])
			w.branch(w.read(w.maskCell(b))[0], w.runs[b], skip)
			w.start(skip)
			w.goOn(w.others(b), nil)
		}
		first := len(w.Blocks)
		w.start(w.runs[b])
		if w.mask = w.fullMask(); !w.together(b) && w.width > 1 {
			w.mask = w.read(w.maskCell(b))[0]
		}
		w.weaveValues(b)
		if w.weaveEnd(b); w.doomed[b.Index] {
			w.markCold(first)
		}
	}
	w.start(w.end)
}

func (w *weaver) goTo(b *ir.Block, hasLanes bool) {
	if hasLanes || w.together(b) {
		w.jump(w.runs[b])
	} else {
		w.jump(w.checks[b])
	}
}

// goOn continues with the first of the blocks where lanes may wait. There are
// some for certain at the block occupied, which may be nil.
func (w *weaver) goOn(waiting blockSet, occupied *ir.Block) {
	if len(waiting) == 0 {
		w.jump(w.end)
	} else if next := w.target(w.segment, waiting); next != nil {
		w.clearAbsent(waiting, w.waiting[next.Index])
		w.goTo(next, next == occupied)
	} else {
		for _, next := range []*ir.Block{w.segment.again, w.segment.next} {
			if next != nil {
				w.clearAbsent(waiting, w.waiting[next.Index])
				waiting = waiting.union(w.waiting[next.Index])
			}
		}
		w.jump(w.end)
	}
}

// clearAbsent empties the blocks that the coming code will look at, but at which no lane can be.
func (w *weaver) clearAbsent(actual, assumed blockSet) {
	for _, index := range assumed {
		b := w.thread().Blocks[index]
		if actual.has(b) {
			continue
		}
		if !w.together(b) {
			w.write(w.maskCell(b), w.i32(0))
		}
		for _, phi := range b.Phis {
			if !w.ofTeam[phi.ID] {
				w.forget(w.cellOf(phi))
			}
		}
	}
}

func (w *weaver) weaveValues(b *ir.Block) {
	for _, phi := range b.Phis {
		if !w.ofTeam[phi.ID] && w.cellOf(phi).saved {
			w.write(w.localCell(phi), w.read(w.cellOf(phi))...)
		}
	}
	for _, v := range b.Values {
		if w.pos = v.Pos; isConst(v) || w.ofTeam[v.ID] {
			continue
		}
		if parts := w.compute(v); v.Type != void {
			w.define(v, parts)
		}
	}
	if len(b.Succs) == 1 && b.Succs[0].IsHeader() && b.Succs[0].Index > b.Index {
		for _, v := range w.keptFrom[b.Succs[0].Loop] {
			w.forget(w.keptCell(v))
		}
	}
	w.pos = b.Pos
}

func (w *weaver) weaveEnd(b *ir.Block) {
	if at := slices.IndexFunc(b.Succs, isFatal); at >= 0 {
		w.weaveFatal(b.Succs[at], w.lanesTaking(b, at))
	}
	others := w.others(b)
	switch succs := liveSuccs(b); {
	case b.Kind == ir.Trap:
		w.trap()
		w.jump(w.end)
	case b.Kind == ir.Return:
		w.jump(w.end)
	case b == w.segment.last && w.segment.branches:
		if !w.ofTeam[b.Control.ID] {
			// The threads agree, but the group may still hold the condition as vectors.
			w.set(choiceVariable, w.bits(b.Control))
			w.matters = true
		}
		w.jump(w.end)
	case len(succs) == 1:
		w.takeEdge(b, succs[0], w.mask)
		w.goOn(others.with(succs[0]), succs[0])
	case w.of(b.Control).isUniform():
		arms := []*ir.Block{w.newBlock(), w.newBlock()}
		w.branch(w.scalar(b.Control), arms[0], arms[1])
		for i, next := range succs {
			w.start(arms[i])
			w.takeEdge(b, next, w.mask)
			w.goOn(others.with(next), next)
		}
	default:
		taken := w.lanesTaking(b, 0)
		w.takeEdge(b, succs[0], taken)
		w.takeEdge(b, succs[1], w.op(wasm.I32Xor, w.mask, taken))
		w.goOn(others.with(succs...), nil)
	}
}

func (w *weaver) lanesTaking(b *ir.Block, side int) *ir.Value {
	taken := w.bits(b.Control)
	if w.mask != w.fullMask() {
		taken = w.op(wasm.I32And, taken, w.mask)
	}
	if side == 1 {
		return w.op(wasm.I32Xor, w.mask, taken)
	}
	return taken
}

func (w *weaver) weaveFatal(b *ir.Block, lanes *ir.Value) {
	mask, pos := w.mask, w.pos
	w.rarely(lanes, func() {
		w.mask = lanes
		w.weaveValues(b)
		w.trap()
	})
	w.mask, w.pos = mask, pos
}

func (w *weaver) trap() {
	w.callHost(Site{Kind: Trap, Op: wasm.Unreachable}, w.add(w.firstThread, w.op(wasm.I32Ctz, w.mask)))
}

// takeEdge makes some of the lanes at b wait at next, with the values that they bring.
func (w *weaver) takeEdge(b, next *ir.Block, lanes *ir.Value) {
	joins := w.waiting[b.Index].has(next) && w.width > 1
	var blended []assignment
	for _, a := range w.phiAssignments(b, next) {
		if joins {
			blended = append(blended, a)
		} else {
			defer w.write(a.cell, a.parts()...) // once all are read
		}
	}
	for _, v := range w.keptOn(b, next) {
		blended = append(blended, assignment{w.keptCell(v), func() []*ir.Value { return w.spread(v) }})
	}
	if len(blended) > 0 && lanes != w.mask && !b.Loop.Contains(next) {
		w.rarely(lanes, func() { w.blend(blended, lanes) })
	} else {
		w.blend(blended, lanes)
	}
	if !w.together(next) {
		if joins {
			lanes = w.op(wasm.I32Or, lanes, w.read(w.maskCell(next))[0])
		}
		w.write(w.maskCell(next), lanes)
	}
	if next.Index > b.Index {
		return
	} else if !w.teamLoops[next.Loop] {
		w.burnRound(next.Loop, 1)
	} else if w.segment.next != nil {
		w.set(againVariable, w.i32(1))
		w.matters = true
	}
}

type assignment struct {
	cell  cell
	parts func() []*ir.Value
}

func (w *weaver) phiAssignments(b, next *ir.Block) (assignments []assignment) {
	for _, phi := range next.Phis {
		arg := phi.Args[next.PredIndex(b)]
		switch {
		case w.ofTeam[phi.ID]:
		case w.of(phi).varying:
			assignments = append(assignments, assignment{w.cellOf(phi), func() []*ir.Value { return w.spread(arg) }})
		default:
			assignments = append(assignments, assignment{w.cellOf(phi), func() []*ir.Value { return w.parts(arg) }})
		}
	}
	return assignments
}

// blend assigns in the given lanes only.
func (w *weaver) blend(assignments []assignment, lanes *ir.Value) {
	for _, a := range assignments {
		parts := a.parts()
		if w.width > 1 && lanes != w.fullMask() {
			parts = w.selectLanes(a.cell.t, w.expandMask(lanes), parts, w.read(a.cell))
		}
		w.write(a.cell, parts...)
	}
}

// compute does one operation for the group, and gives the parts of its result.
func (w *weaver) compute(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == opThread:
		return []*ir.Value{w.firstThread}
	case v.Op == opBlockIndex:
		return []*ir.Value{w.field(StateBlock + 4*int(v.Aux))}
	case v.Op == opSetting:
		return []*ir.Value{w.loadState(v.Type, w.state, int(v.Aux))}
	case v.Op == opLeft && w.isKept(v):
		return w.read(w.keptCell(v.Args[0]))
	case v.Op == opLeft && w.of(v).varying:
		return w.spread(v.Args[0])
	case v.Op == opLeft:
		return w.parts(v.Args[0])
	case v.Op == opCut:
		return nil
	case v.Op == opPublish:
		w.publish(v)
		return nil
	case isAtomic(v):
		return w.atomic(v)
	case isLoad(v) || v.Op == opPeer:
		return w.load(w.accessOf(v))
	case isStore(v):
		w.store(w.accessOf(v), v.Args[1])
		return nil
	case v.Op == ir.Intrinsic:
		return w.intrinsic(v)
	case w.of(v).varying:
		return w.computeVarying(v)
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = w.scalar(arg)
	}
	if op := generic(v.Op); (op == wasm.I32Or || op == wasm.I32Xor) && args[1].Op == ir.Const {
		own, _ := w.of(v.Args[0]).ownBits()
		args[1] = w.constant(v.Type, baseConstant(args[1], own))
	}
	return []*ir.Value{w.op(v.Op, args...)}
}

func (w *weaver) intrinsic(v *ir.Value) []*ir.Value {
	switch imported := hostabi.Import(v.Aux); imported {
	case hostabi.Barrier:
		if w.byWarp || !w.team.together(v.Block) {
			w.set(arrivalsVariable, w.add(w.get(arrivalsVariable, i32), w.op(wasm.I32Popcnt, w.mask)))
			w.matters = true
		}
	case hostabi.Fence:
		// A block's own accesses are in order already.
		if !isConstOf(v.Args[0], 0) {
			w.value(wasm.AtomicFence, void, 0)
		}
	case hostabi.CacheInvalidateAll:
	case hostabi.Clock:
		return []*ir.Value{w.callHost(Site{Kind: Import, Import: imported}, w.firstThread)}
	default:
		w.eachLaneInLoop(void, w.operands(v.Args...), func(thread *ir.Value, args []*ir.Value) *ir.Value {
			return w.callHost(Site{Kind: Import, Import: imported}, thread, args...)
		})
	}
	return nil
}
