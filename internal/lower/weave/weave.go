// Package weave writes the code for a block from that for a thread and its plan.
//
// Each part builds on those below it:
//
//	team, warpScheduler  go from segment to segment, and loop over the groups
//	group                takes one group through a segment's branches, with masks
//	evaluator            computes one of the thread's values for the group
//	memory, host, cells  make accesses, calls into Go, and variables
//	lanes                moves between scalars, vectors and masks
//
// Beside them, placement decides which values are saved between segments.
package weave

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Kernel replaces the unit's code by that of the block module's function.
func Kernel(u *ssa.Unit, flow *plan.Flow) {
	out := ssa.NewFunction(u.Code.Name)
	l := &lanes{Builder: out.NewBuilder(false), width: flow.Width, shapes: &flow.Shapes, room: abi.StateLanes}
	c := newCells(l, flow.Thread)
	w := &team{
		evaluator: newEvaluator(c, flow, u.Config.Base, u.Program),
		unit:      u, entries: map[*ir.Block]*ir.Block{}, reentries: map[*ir.Block]*ir.Block{},
	}
	w.Block = out.Blocks[0]
	w.state = w.Value(ir.Param, wasm.I32, 0)
	body := w.EmptyBlock()
	w.Jump(body)
	w.Start(body)
	if u.SharedWrites != nil {
		w.zeroShared()
	}
	w.DoWhile(w.I32(0), func(unused *ir.Value) (_, again *ir.Value) {
		w.weaveBlock()
		left := w.With(wasm.I32Sub, w.field(abi.StateBlocksLeft), 1)
		w.StoreState(w.state, abi.StateBlocksLeft, left)
		return unused, left
	})
	w.Block.Kind = ir.Return
	if abi.FrameStart+c.finishFrames()*u.PaddedThreads > u.StateSize() {
		u.Decline("its threads keep too many values across barriers")
	}
	out.Analyze()
	ssa.ResolveVariables(out, c.variables)
	u.Code = out
}
