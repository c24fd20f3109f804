package weave

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// shortRound is the most operations of a round of which two groups are woven at once, to share their bounds checks.
const shortRound = 32

// row does an ssa.OpRow for one active lane after another. The rounds are woven like the
// threads of a block, in groups of their own width.
func (e *evaluator) row(v *ir.Value) []*ir.Value {
	// The rounds need the usual room for their own operands.
	outer := *e.lanes
	outer.room = abi.StateRowLanes
	share := shareOf(e.Thread.Rows[v.Aux])
	return outer.eachLaneInLoop(v.Type, e.operands(v.Args...), func(_ *ir.Value, args []*ir.Value) *ir.Value {
		done := e.I32(0)
		if share != nil {
			e.set(sharesVariable, e.Constant(wasm.V128, 0))
		}
		goOn := func(flow *plan.Flow, groups int) {
			end := e.With(wasm.I32And, args[0], int64(-groups*flow.Width))
			e.When(e.Op(wasm.I32Ne, done, end), func() { e.weaveRounds(flow, groups, done, end, args[1:]) })
			done, e.Pos = end, v.Pos
		}
		for _, flow := range e.RowFlows[v.Aux] {
			if flow.Width == ssa.MaxWidth && ssa.SizeOf(flow.Thread.Blocks[1:]) <= shortRound {
				goOn(flow, 2)
			}
			goOn(flow, 1)
		}
		if share == nil {
			return nil
		}
		shares, total := []*ir.Value{e.get(sharesVariable, wasm.V128)}, e.Constant(v.Type, 0)
		for lane := range ssa.LanesPerVector(v.Type) {
			total = e.JoinShares(ir.Op(share.Aux), total, e.Extract(v.Type, shares, lane))
		}
		return total
	})
}

func shareOf(round *ssa.Function) *ir.Value {
	for v := range round.All {
		if v.Op == ssa.OpShare {
			return v
		}
	}
	return nil
}

// share does an ssa.OpShare, to which all lanes come.
func (e *evaluator) share(v *ir.Value) {
	t, parts := v.Args[0].Type, e.allLanes(v.Args[0])
	if e.Width == 1 {
		parts = []*ir.Value{e.OpAux(ssa.LaneOpsOf[t].Replace, 0, e.Constant(wasm.V128, 0), parts[0])}
	}
	join, shares := ssa.Lanewise[ssa.Sized(ir.Op(v.Aux), t)], parts[0]
	if ir.Op(v.Aux) == wasm.I32GtU {
		join = wasm.I32x4MaxU
	}
	for _, part := range parts[1:] {
		shares = e.Op(join, shares, part)
	}
	e.set(sharesVariable, e.Op(join, e.get(sharesVariable, wasm.V128), shares))
}

func (e *evaluator) weaveRounds(flow *plan.Flow, groups int, first, end *ir.Value, inputs []*ir.Value) {
	l := &lanes{Builder: e.Builder, width: flow.Width, shapes: &flow.Shapes, state: e.state, room: abi.StateLanes}
	c := e.nested(l, flow.Thread)
	rounds := newEvaluator(c, flow, e.memory.base, e.host.program)
	rounds.segment, rounds.inputs = flow.Segments[0], inputs
	pos := e.Pos
	rounds.preload()
	e.CountedLoop(first, end, groups*flow.Width, func(firstRound *ir.Value) {
		for i := range groups {
			l.firstThread = e.With(wasm.I32Add, firstRound, int64(i*flow.Width))
			(&group{evaluator: rounds}).weaveGroup(rounds.segment)
		}
		e.Pos = pos
		rounds.host.chargeFuel(abi.Refuel, groups*ssa.SizeOf(flow.Thread.Blocks))
	})
}

// preload reads once what every round reads at one address, since the row's test has shown that none changes it.
func (e *evaluator) preload() {
	blocks := e.Thread.Blocks
	e.mask, e.preloaded = e.fullMask(), map[*ir.Value][]*ir.Value{}
	for v := range e.Thread.All {
		if ssa.IsLoad(v) && e.ofTeam[v.Args[0].ID] && v.Block.Dominates(blocks[len(blocks)-1]) {
			e.Pos = v.Pos
			e.preloaded[v] = e.compute(v)
		}
	}
}
