package weave

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// group is the weaver's state inside a loop over groups. Each of the thread's
// blocks has a mask of the lanes that wait at it, and gets two ways in: one that
// first looks whether there are any, and one that knows.
type group struct {
	// segment is nil in a loop that only takes an edge of the team's.
	segment *plan.Segment
	// firstThread is the index of the group's first lane, and frame the address
	// that its saved values are relative to.
	firstThread, frame *ir.Value
	checks, runs       map[*ir.Block]*ir.Block
	end                *ir.Block
	// mask has a bit for each lane that runs the present block, and is never zero.
	mask *ir.Value
	// hasHiddenEffect is set if the loop has an effect that its operations do not show.
	hasHiddenEffect bool
}

func (w *weaver) fullMask() *ir.Value { return w.I32(1<<w.Width - 1) }

func (w *weaver) weaveGroup(s *plan.Segment) {
	blocks := w.thread().Blocks[s.First.Index : s.Last.Index+1]
	w.checks, w.runs, w.end = map[*ir.Block]*ir.Block{}, map[*ir.Block]*ir.Block{}, w.EmptyBlock()
	for _, b := range blocks {
		w.checks[b], w.runs[b] = w.EmptyBlock(), w.EmptyBlock()
	}
	w.publishAbsent(s.Last)
	w.goTo(s.First, false)
	for _, b := range blocks {
		if plan.IsFatal(b) {
			continue
		}
		if w.Pos = b.Pos; !w.Together(b) {
			skip := w.EmptyBlock()
			w.Start(w.checks[b])
			w.Branch(w.read(w.maskCell(b))[0], w.runs[b], skip)
			w.Start(skip)
			w.goOn(w.Others(b), nil)
		}
		first := len(w.Blocks)
		w.Start(w.runs[b])
		if w.mask = w.fullMask(); !w.Together(b) && w.Width > 1 {
			w.mask = w.read(w.maskCell(b))[0]
		}
		w.weaveValues(b)
		if w.weaveEnd(b); w.Doomed[b.Index] {
			w.MarkCold(first)
		}
	}
	w.Start(w.end)
}

func (w *weaver) goTo(b *ir.Block, hasLanes bool) {
	if hasLanes || w.Together(b) {
		w.Jump(w.runs[b])
	} else {
		w.Jump(w.checks[b])
	}
}

// goOn continues with the first of the blocks where lanes may wait. There are
// some for certain at the block occupied, which may be nil.
func (w *weaver) goOn(waiting plan.BlockSet, occupied *ir.Block) {
	if len(waiting) == 0 {
		w.Jump(w.end)
	} else if next := w.Target(w.segment, waiting); next != nil {
		w.clearAbsent(waiting, w.Waiting[next.Index])
		w.goTo(next, next == occupied)
	} else {
		for _, next := range []*ir.Block{w.segment.Again, w.segment.Next} {
			if next != nil {
				w.clearAbsent(waiting, w.Waiting[next.Index])
				waiting = waiting.Union(w.Waiting[next.Index])
			}
		}
		w.Jump(w.end)
	}
}

// clearAbsent empties the blocks that the coming code will look at, but at which no lane can be.
func (w *weaver) clearAbsent(actual, assumed plan.BlockSet) {
	for _, index := range assumed {
		b := w.thread().Blocks[index]
		if actual.Has(b) {
			continue
		}
		if !w.Together(b) {
			w.write(w.maskCell(b), w.I32(0))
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
		if w.Pos = v.Pos; ssa.IsConst(v) || w.ofTeam[v.ID] {
			continue
		}
		if parts := w.compute(v); v.Type != wasm.Void {
			w.define(v, parts)
		}
	}
	if len(b.Succs) == 1 && b.Succs[0].IsHeader() && b.Succs[0].Index > b.Index {
		for _, v := range w.keptFrom[b.Succs[0].Loop] {
			w.forget(w.keptCell(v))
		}
	}
	w.Pos = b.Pos
}

func (w *weaver) weaveEnd(b *ir.Block) {
	if at := slices.IndexFunc(b.Succs, plan.IsFatal); at >= 0 {
		w.weaveFatal(b.Succs[at], w.lanesTaking(b, at))
	}
	others := w.Others(b)
	switch succs := plan.LiveSuccs(b); {
	case b.Kind == ir.Trap:
		w.trap()
		w.Jump(w.end)
	case b.Kind == ir.Return:
		w.Jump(w.end)
	case b == w.segment.Last && w.segment.Branches:
		if !w.ofTeam[b.Control.ID] {
			// The threads agree, but the group may still hold the condition as vectors.
			w.set(choiceVariable, w.bits(b.Control))
			w.hasHiddenEffect = true
		}
		w.Jump(w.end)
	case len(succs) == 1:
		w.takeEdge(b, succs[0], w.mask)
		w.goOn(others.With(succs[0]), succs[0])
	case w.Of(b.Control).IsUniform():
		arms := []*ir.Block{w.EmptyBlock(), w.EmptyBlock()}
		w.Branch(w.scalar(b.Control), arms[0], arms[1])
		for i, next := range succs {
			w.Start(arms[i])
			w.takeEdge(b, next, w.mask)
			w.goOn(others.With(next), next)
		}
	default:
		taken := w.lanesTaking(b, 0)
		w.takeEdge(b, succs[0], taken)
		w.takeEdge(b, succs[1], w.Op(wasm.I32Xor, w.mask, taken))
		w.goOn(others.With(succs...), nil)
	}
}

func (w *weaver) lanesTaking(b *ir.Block, side int) *ir.Value {
	taken := w.bits(b.Control)
	if w.mask != w.fullMask() {
		taken = w.Op(wasm.I32And, taken, w.mask)
	}
	if side == 1 {
		return w.Op(wasm.I32Xor, w.mask, taken)
	}
	return taken
}

func (w *weaver) weaveFatal(b *ir.Block, lanes *ir.Value) {
	mask, pos := w.mask, w.Pos
	w.Rarely(lanes, func() {
		w.mask = lanes
		w.weaveValues(b)
		w.trap()
	})
	w.mask, w.Pos = mask, pos
}

func (w *weaver) trap() {
	w.callHost(abi.Site{Kind: abi.Trap, Op: wasm.Unreachable}, w.Add(w.firstThread, w.Op(wasm.I32Ctz, w.mask)))
}

// takeEdge makes some of the lanes at b wait at next, with the values that they bring.
func (w *weaver) takeEdge(b, next *ir.Block, lanes *ir.Value) {
	joins := w.Waiting[b.Index].Has(next) && w.Width > 1
	var blended []assignment
	for _, a := range w.phiAssignments(b, next) {
		if joins {
			blended = append(blended, a)
		} else {
			defer w.write(a.cell, a.parts()...) // once all are read
		}
	}
	for _, v := range w.keptOn(b, next) {
		blended = append(blended, assignment{w.keptCell(v), func() []*ir.Value { return w.allLanes(v) }})
	}
	if len(blended) > 0 && lanes != w.mask && !b.Loop.Contains(next) {
		w.Rarely(lanes, func() { w.blend(blended, lanes) })
	} else {
		w.blend(blended, lanes)
	}
	if !w.Together(next) {
		if joins {
			lanes = w.Op(wasm.I32Or, lanes, w.read(w.maskCell(next))[0])
		}
		w.write(w.maskCell(next), lanes)
	}
	if next.Index > b.Index {
		return
	} else if !w.TeamLoops[next.Loop] {
		w.chargeRound(next.Loop, 1)
	} else if w.segment.Next != nil {
		w.set(againVariable, w.I32(1))
		w.hasHiddenEffect = true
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
		case w.Of(phi).Varying:
			assignments = append(assignments, assignment{w.cellOf(phi), func() []*ir.Value { return w.allLanes(arg) }})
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
		if w.Width > 1 && lanes != w.fullMask() {
			parts = w.SelectLanes(a.cell.t, w.expandMask(lanes), parts, w.read(a.cell))
		}
		w.write(a.cell, parts...)
	}
}

// compute does one operation for the group, and gives the parts of its result.
func (w *weaver) compute(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ssa.OpThread:
		return []*ir.Value{w.firstThread}
	case v.Op == ssa.OpBlockIndex:
		return []*ir.Value{w.field(abi.StateBlock + 4*int(v.Aux))}
	case v.Op == ssa.OpSetting:
		return []*ir.Value{w.LoadState(v.Type, w.state, int(v.Aux))}
	case v.Op == ssa.OpAtExit && w.NeedsExitCopy(v):
		return w.read(w.keptCell(v.Args[0]))
	case v.Op == ssa.OpAtExit && w.Of(v).Varying:
		return w.allLanes(v.Args[0])
	case v.Op == ssa.OpAtExit:
		return w.parts(v.Args[0])
	case v.Op == ssa.OpCut:
		return nil
	case v.Op == ssa.OpPublish:
		w.publish(v)
		return nil
	case ssa.IsAtomic(v):
		return w.atomic(v)
	case ssa.IsLoad(v) || v.Op == ssa.OpPeer:
		return w.load(w.accessOf(v))
	case ssa.IsStore(v):
		w.store(w.accessOf(v), v.Args[1])
		return nil
	case v.Op == ir.Intrinsic:
		return w.intrinsic(v)
	case w.Of(v).Varying:
		return w.computeVarying(v)
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = w.scalar(arg)
	}
	if op := ssa.Generic(v.Op); (op == wasm.I32Or || op == wasm.I32Xor) && args[1].Op == ir.Const {
		own, _ := w.Of(v.Args[0]).OwnBits()
		args[1] = w.Constant(v.Type, plan.BaseConstant(args[1], own))
	}
	return []*ir.Value{w.Op(v.Op, args...)}
}

func (w *weaver) intrinsic(v *ir.Value) []*ir.Value {
	switch imported := hostabi.Import(v.Aux); imported {
	case hostabi.Barrier:
		if w.ByWarp || !w.TeamFlow.Together(v.Block) {
			w.set(arrivalsVariable, w.Add(w.get(arrivalsVariable, wasm.I32), w.Op(wasm.I32Popcnt, w.mask)))
			w.hasHiddenEffect = true
		}
	case hostabi.Fence:
		// A block's own accesses are in order already.
		if !ssa.IsConstOf(v.Args[0], 0) {
			w.Value(wasm.AtomicFence, wasm.Void, 0)
		}
	case hostabi.CacheInvalidateAll:
	case hostabi.Clock:
		return []*ir.Value{w.callHost(abi.Site{Kind: abi.Import, Import: imported}, w.firstThread)}
	default:
		w.eachLaneInLoop(wasm.Void, w.operands(v.Args...), func(thread *ir.Value, args []*ir.Value) *ir.Value {
			return w.callHost(abi.Site{Kind: abi.Import, Import: imported}, thread, args...)
		})
	}
	return nil
}
