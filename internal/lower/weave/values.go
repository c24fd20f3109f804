package weave

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// evaluator computes the thread's values for a group, in the segment that is being woven.
type evaluator struct {
	*cells
	*placement
	memory *memory
	host   *host
	// segment is nil outside the loops over groups, and in one that only takes an edge of the team's.
	segment *plan.Segment
	// repeated has the values that have been computed again in the block repeatedIn.
	repeated   map[*ir.Value][]*ir.Value
	repeatedIn *ir.Block
	// hasHiddenEffect is set if the loop over groups has an effect that its operations do not show.
	hasHiddenEffect bool
	// inputs are what the rounds of a row have from their thread.
	inputs []*ir.Value
	// preloaded has the loads that are made once for all of them.
	preloaded map[*ir.Value][]*ir.Value
	// doubts is set while sums are rounded twice.
	doubts *doubts
}

// weaveEach computes and defines values in their order.
func (e *evaluator) weaveEach(values []*ir.Value) {
	for _, v := range values {
		e.Pos = v.Pos
		if ssa.IsConst(v) || e.ofTeam[v.ID] {
			continue
		}
		if parts := e.compute(v); v.Type != wasm.Void {
			e.define(v, parts)
		}
	}
}

func newEvaluator(c *cells, flow *plan.Flow, base uint32, program *abi.Program) *evaluator {
	return &evaluator{cells: c, placement: place(flow), memory: &memory{c.lanes, base}, host: &host{c, program, flow.Plan}}
}

// compute does one operation for the group, and gives the parts of its result.
func (e *evaluator) compute(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ssa.OpThread:
		return []*ir.Value{e.firstThread}
	case v.Op == ssa.OpBlockIndex:
		return []*ir.Value{e.field(abi.StateBlock + 4*int(v.Aux))}
	case v.Op == ssa.OpSetting:
		return []*ir.Value{e.LoadState(v.Type, e.state, int(v.Aux))}
	case v.Op == ssa.OpAtExit && e.NeedsExitCopy(v):
		return e.read(e.keptCell(v.Args[0]))
	case v.Op == ssa.OpAtExit && e.Of(v).Varying:
		return e.allLanes(v.Args[0])
	case v.Op == ssa.OpAtExit:
		return e.parts(v.Args[0])
	case v.Op == ssa.OpCheck:
		e.memory.check(e.Thread.Checks[v.Aux], e.operands(v.Args...))
		return nil
	case e.preloaded[v] != nil:
		return e.preloaded[v]
	case v.Op == ssa.OpInput:
		return e.inputs[v.Aux : v.Aux+1]
	case v.Op == ssa.OpRow:
		return e.row(v)
	case v.Op == ssa.OpShare:
		e.share(v)
		return nil
	case ssa.IsOfGroup(v):
		return e.ofGroup(v)
	case v.Op == ssa.OpStop:
		e.host.stop(abi.Site{Kind: abi.SiteKind(v.Aux)})
		return nil
	case v.Op == ssa.OpCut:
		return nil
	case v.Op == ssa.OpPublish:
		e.publish(v)
		return nil
	case ssa.IsAtomic(v):
		return e.atomic(v)
	case ssa.IsLoad(v) || v.Op == ssa.OpPeer:
		return e.memory.load(e.accessOf(v))
	case ssa.IsStore(v):
		e.memory.store(e.accessOf(v), e.operands(v.Args[1])[0])
		return nil
	case v.Op == ir.Intrinsic:
		return e.intrinsic(v)
	case e.Of(v).Varying:
		return e.computeVarying(v)
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = e.scalar(arg)
	}
	if v.Op == wasm.F32SumF64 {
		return []*ir.Value{e.sumToFloat(args[0], args[1])}
	}
	if v.Op == ssa.OpMulHigh {
		product := e.Op(wasm.I64Mul, e.Op(wasm.I64ExtendI32U, args[0]), e.Op(wasm.I64ExtendI32U, args[1]))
		return []*ir.Value{e.Op(wasm.I32WrapI64, e.With(wasm.I32ShrU, product, 32))}
	}
	if op := ssa.Generic(v.Op); (op == wasm.I32Or || op == wasm.I32Xor) && args[1].Op == ir.Const {
		own, _ := e.Of(v.Args[0]).OwnBits()
		args[1] = e.Constant(v.Type, plan.BaseConstant(args[1], own))
	}
	return []*ir.Value{e.Op(v.Op, args...)}
}

// intrinsic does the imports that binding has left.
func (e *evaluator) intrinsic(v *ir.Value) []*ir.Value {
	switch imported := hostabi.Import(v.Aux); imported {
	case hostabi.Barrier:
		if e.ByWarp || !e.TeamFlow.Together(v.Block) {
			e.set(arrivalsVariable, e.Add(e.get(arrivalsVariable, wasm.I32), e.Op(wasm.I32Popcnt, e.mask)))
			e.hasHiddenEffect = true
		}
	case hostabi.Fence:
		// A block's own accesses are in order already.
		if !ssa.IsConstOf(v.Args[0], 0) {
			e.Value(wasm.AtomicFence, wasm.Void, 0)
		}
	case hostabi.CacheInvalidateAll:
	case hostabi.Clock:
		return []*ir.Value{e.host.callHost(abi.Site{Kind: abi.Import, Import: imported}, e.firstThread)}
	default:
		e.eachLaneInLoop(wasm.Void, e.operands(v.Args...), func(thread *ir.Value, args []*ir.Value) *ir.Value {
			if imported.IsScalar() {
				e.host.callPipes(imported, args)
				return nil
			}
			return e.host.callHost(abi.Site{Kind: abi.Import, Import: imported}, thread, args...)
		})
	}
	return nil
}

// define writes a value for its own segment, and for later ones if they need it.
func (e *evaluator) define(v *ir.Value, parts []*ir.Value) {
	e.write(e.localCell(v), parts...)
	if e.cellOf(v).saved {
		e.write(e.cellOf(v), parts...)
	}
}

// isAtHand reports whether v's operands can be had in the present segment.
func (e *evaluator) isAtHand(v *ir.Value) bool {
	return e.repeatable[v.ID] || e.SegmentOf[v.Block.Index] == e.segment
}

// parts gives the base of a value, or its vectors if it is varying.
func (e *evaluator) parts(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ir.Const:
		return []*ir.Value{e.Constant(v.Type, v.Aux)}
	case v.Op == ir.Phi && e.ofTeam[v.ID]:
		return []*ir.Value{e.get(variableOf(v, roleOwn), v.Type)}
	case e.SegmentOf[v.Block.Index] == e.segment && !e.ofTeam[v.ID]:
		return e.read(e.localCell(v))
	}
	if e.repeatedIn != e.Block {
		e.repeatedIn, e.repeated = e.Block, map[*ir.Value][]*ir.Value{}
	}
	parts := e.repeated[v]
	if parts == nil && e.repeatable[v.ID] {
		parts = e.compute(v)
	} else if parts == nil {
		parts = e.read(e.cellOf(v))
	}
	e.repeated[v] = parts
	return parts
}

// scalar gives the base of a value that is not varying.
func (e *evaluator) scalar(v *ir.Value) *ir.Value { return e.parts(v)[0] }

func (e *evaluator) operands(values ...*ir.Value) (operands []operand) {
	for _, v := range values {
		operands = append(operands, operand{e.Of(v), v.Type, e.parts(v)})
	}
	return operands
}

// allLanes gives the vectors of a value of any shape, or its scalar in a group of one.
func (e *evaluator) allLanes(v *ir.Value) []*ir.Value {
	if e.Width == 1 {
		return e.parts(v)
	}
	return e.vectorsOfOperand(e.operands(v)[0])
}

// publishAbsent fills the group's part of the array that the block publishes
// into, in case the group does not come there.
func (e *evaluator) publishAbsent(b *ir.Block) {
	for _, v := range b.Values {
		if v.Op == ssa.OpPublish && !e.TeamFlow.Together(b) {
			e.memory.writeArray(v.Aux, e.allLanes(v.Args[1]))
		}
	}
}

// publish gives a warp function its operands, and for inactive lanes the value that stands for
// absence.
func (e *evaluator) publish(v *ir.Value) {
	parts := e.allLanes(v.Args[0])
	if e.mask != e.fullMask() {
		parts = e.SelectLanes(wasm.I32, e.expandMask(e.mask), parts, e.allLanes(v.Args[1]))
	}
	e.memory.writeArray(v.Aux, parts)
}
