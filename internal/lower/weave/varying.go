package weave

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// computeVarying gives the vectors of an operation whose lanes have nothing in common.
func (e *evaluator) computeVarying(v *ir.Value) []*ir.Value {
	if !e.HasVectorForm(v) {
		if op := ssa.Generic(v.Op); ssa.IsDivision(op) {
			return e.divideWide(v)
		} else if v.Op == wasm.I64TruncSatF32S {
			return e.truncateWide(e.operands(v.Args...))
		}
		return e.laneByLane(v.Op, ssa.IsPure(v), v.Type, e.operands(v.Args...))
	}
	switch op := ssa.Generic(v.Op); {
	case ssa.IsCompare(op):
		return e.ZipWith(wasm.V128And, e.laneMasks(v), e.VectorOf(wasm.I32, 1))
	case v.Op == wasm.I32Add && e.isCondition(v.Args[1]):
		return e.Zip(wasm.I32x4Sub, e.allLanes(v.Args[0]), e.laneMasks(v.Args[1]))
	case v.Op == wasm.I32Add && e.isCondition(v.Args[0]):
		return e.Zip(wasm.I32x4Sub, e.allLanes(v.Args[1]), e.laneMasks(v.Args[0]))
	case op == wasm.F32SumF64:
		return e.sumToFloats(v)
	case op == ssa.OpMulHigh:
		operands := e.operands(v.Args...)
		return e.multiplyHigh(operands[0], operands[1])
	case op == wasm.Select:
		return e.selectVarying(v)
	case op >= wasm.I32Shl && op <= wasm.I32Rotr:
		return e.shiftVarying(v)
	case ssa.IsDivision(op):
		return e.divideVarying(v)
	}
	x := e.allLanes(v.Args[0])
	switch {
	case ssa.InverseCast[v.Op] != 0:
		return x
	case ssa.Widening[v.Op] != 0:
		return e.Widen(ssa.Widening[v.Op], x)
	case ssa.Narrowing[v.Op] != 0:
		return e.PackWords(e.Zip(ssa.Narrowing[v.Op], x), 0, 1, 4, 5)
	case v.Op == wasm.I32WrapI64:
		return e.LowWords(x)
	case v.Op == wasm.I32Extend8S || v.Op == wasm.I32Extend16S:
		unused := e.I32(24 - 8*int(v.Op-wasm.I32Extend8S))
		return e.ZipWith(wasm.I32x4ShrS, e.ZipWith(wasm.I32x4Shl, x, unused), unused)
	case v.Op == wasm.I32Popcnt:
		return e.Zip(wasm.I32x4ExtaddPairwiseI16x8U, e.Zip(wasm.I16x8ExtaddPairwiseI8x16U, e.Zip(wasm.I8x16Popcnt, x)))
	case v.Op == wasm.F32Copysign || v.Op == wasm.F64Copysign:
		sign := e.VectorOf(v.Type, 1<<(ssa.BitsOf(v.Type)-1))
		return e.Zip(wasm.V128Bitselect, e.allLanes(v.Args[1]), x, ssa.RepeatValue(sign, len(x)))
	case len(v.Args) == 1:
		return e.Zip(ssa.Lanewise[v.Op], x)
	}
	return e.Zip(ssa.Lanewise[v.Op], x, e.allLanes(v.Args[1]))
}

// extremes has, for select(x, y, x OP y), the instruction and then the one for select(y, x, x OP y).
var extremes = map[ir.Op][2]ir.Op{
	wasm.I32LtS: {wasm.I32x4MinS, wasm.I32x4MaxS}, wasm.I32LeS: {wasm.I32x4MinS, wasm.I32x4MaxS},
	wasm.I32LtU: {wasm.I32x4MinU, wasm.I32x4MaxU}, wasm.I32LeU: {wasm.I32x4MinU, wasm.I32x4MaxU},
	wasm.I32GtS: {wasm.I32x4MaxS, wasm.I32x4MinS}, wasm.I32GeS: {wasm.I32x4MaxS, wasm.I32x4MinS},
	wasm.I32GtU: {wasm.I32x4MaxU, wasm.I32x4MinU}, wasm.I32GeU: {wasm.I32x4MaxU, wasm.I32x4MinU},
	wasm.F32Lt: {wasm.F32x4Pmin, wasm.F32x4Pmax}, wasm.F32Gt: {wasm.F32x4Pmax, wasm.F32x4Pmin},
	wasm.F64Lt: {wasm.F64x2Pmin, wasm.F64x2Pmax}, wasm.F64Gt: {wasm.F64x2Pmax, wasm.F64x2Pmin},
}

// selectVarying recognises minima and maxima, which take one instruction instead of a
// comparison and a blend.
func (e *evaluator) selectVarying(v *ir.Value) []*ir.Value {
	ifTrue, ifFalse, condition := e.allLanes(v.Args[0]), e.allLanes(v.Args[1]), v.Args[2]
	if ops, ok := extremes[condition.Op]; ok {
		for i, op := range ops {
			if condition.Args[i] == v.Args[0] && condition.Args[1-i] == v.Args[1] {
				return e.Zip(op, ifFalse, ifTrue)
			}
		}
	}
	return e.SelectLanes(v.Type, e.laneMasks(condition), ifTrue, ifFalse)
}

// shiftVarying has instructions only for one amount in all lanes. A left shift by varying
// amounts is a multiplication.
func (e *evaluator) shiftVarying(v *ir.Value) []*ir.Value {
	x := e.allLanes(v.Args[0])
	if !e.Of(v.Args[1]).IsUniform() {
		// The float -2^n is an int even for n = 31.
		n := e.ZipWith(wasm.V128And, e.allLanes(v.Args[1]), e.VectorOf(wasm.I32, 31))
		powers := e.ZipWith(wasm.I32x4Add, e.ZipWith(wasm.I32x4Shl, n, e.I32(23)), e.VectorOf(wasm.I32, int64(math.Float32bits(-1))))
		negated := e.Zip(wasm.I32x4Mul, x, e.Zip(wasm.I32x4TruncSatF32x4S, powers))
		return e.Zip(wasm.I32x4Sub, ssa.RepeatValue(e.Constant(wasm.V128, 0), len(x)), negated)
	}
	amount := e.scalar(v.Args[1])
	if v.Type == wasm.I64 {
		amount = e.Op(wasm.I32WrapI64, amount)
	}
	if op := ssa.VectorShifts[v.Op]; op != 0 {
		return e.ZipWith(op, x, amount)
	}
	left, right := amount, e.With(wasm.I32And, e.Op(wasm.I32Sub, e.I32(0), amount), int64(ssa.BitsOf(v.Type)-1))
	if ssa.Generic(v.Op) == wasm.I32Rotr {
		left, right = right, left
	}
	return e.Zip(wasm.V128Or,
		e.ZipWith(ssa.VectorShifts[ssa.Sized(wasm.I32Shl, v.Type)], x, left), e.ZipWith(ssa.VectorShifts[ssa.Sized(wasm.I32ShrU, v.Type)], x, right))
}
