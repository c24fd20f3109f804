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
func (e *evaluator) row(v *ir.Value) {
	// The rounds need the usual room for their own operands.
	outer := *e.lanes
	outer.room = abi.StateRowLanes
	outer.eachLaneInLoop(wasm.Void, e.operands(v.Args...), func(_ *ir.Value, args []*ir.Value) *ir.Value {
		done := e.I32(0)
		for i, flow := range e.RowFlows[v.Aux] {
			groups := 1
			if i == 0 && flow.Width == ssa.MaxWidth && ssa.SizeOf(flow.Thread.Blocks[1:]) <= shortRound {
				groups = 2
			}
			end := e.With(wasm.I32And, args[0], int64(-groups*flow.Width))
			e.When(e.Op(wasm.I32Ne, done, end), func() { e.weaveRounds(flow, groups, done, end, args[1:]) })
			done, e.Pos = end, v.Pos
		}
		return nil
	})
}

func (e *evaluator) weaveRounds(flow *plan.Flow, groups int, first, end *ir.Value, inputs []*ir.Value) {
	l := &lanes{Builder: e.Builder, width: flow.Width, shapes: &flow.Shapes, state: e.state, room: abi.StateLanes}
	c := e.cells.nested(l, flow.Thread)
	rounds := newEvaluator(c, flow, e.memory.base, e.host.program)
	rounds.segment, rounds.inputs = flow.Segments[0], inputs
	pos := e.Pos
	e.CountedLoop(first, end, groups*flow.Width, func(firstRound *ir.Value) {
		for i := range groups {
			l.firstThread = e.With(wasm.I32Add, firstRound, int64(i*flow.Width))
			(&group{evaluator: rounds}).weaveGroup(rounds.segment)
		}
		e.Pos = pos
		rounds.host.chargeFuel(abi.Refuel, groups*ssa.SizeOf(flow.Thread.Blocks))
	})
}
