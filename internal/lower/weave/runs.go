package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ofGroup does the operations that tell a thread about the other lanes of its group.
func (e *evaluator) ofGroup(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ssa.OpIsFull:
		return []*ir.Value{e.isFull()}
	case ssa.OpAny:
		return []*ir.Value{e.Op(wasm.I32And, e.bits(v.Args[0]), e.mask)}
	}
	x, least := e.operands(v.Args[0])[0], uint64(1)<<(ssa.BitsOf(v.Type)-1)
	lowest, highest := e.Constant(v.Type, least), e.Constant(v.Type, least-1)
	if x.IsCompact() {
		var offsets []int64
		lowest, offsets = e.memory.fromLowest(x)
		highest = e.With(wasm.I32Add, lowest, slices.Max(offsets))
	}
	switch {
	case v.Op == ssa.OpLowest:
		return []*ir.Value{lowest}
	case v.Op == ssa.OpHighest:
		return []*ir.Value{highest}
	case x.IsCompact():
		return []*ir.Value{e.Constant(v.Type, 0)}
	}
	return e.ZipWith(wasm.I32x4Sub, e.vectorsOfOperand(x), e.Splat(lowest))
}
