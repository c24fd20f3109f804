package weave

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Some operations on 64-bit integers have no vector instruction. Those integers are
// mostly indices, so it pays to look whether 32 bits would do for all the lanes.

// divideWide gives quotients or remainders.
func (e *evaluator) divideWide(v *ir.Value) []*ir.Value {
	operands := e.operands(v.Args...)
	x, y := e.vectorsOfOperand(operands[0]), e.vectorsOfOperand(operands[1])
	// Subtracting 1 makes a divisor of 0 large too, which leaves its trap to the scalar instruction.
	all := e.Zip(wasm.V128Or, x, e.Zip(wasm.V128Or, y, e.ZipWith(wasm.I64x2Add, y, e.VectorOf(wasm.I64, -1))))
	large := e.Op(wasm.I64x2ShrU, e.CombineVectors(wasm.V128Or, all), e.I32(31))
	areSmall := e.allSet(e.Op(wasm.I32x4Eq, large, e.Constant(wasm.V128, 0)))
	return e.Either(areSmall,
		func() []*ir.Value {
			toDouble := [2]ir.Op{wasm.F64ConvertI32S, wasm.F64ConvertI32S}
			return e.Widen(wasm.I64x2ExtendLowI32x4U, e.divideAsDoubles(ssa.Generic(v.Op), e.lowHalf(operands[0]), e.lowHalf(operands[1]), toDouble))
		},
		func() []*ir.Value { return e.laneByLane(v.Op, ssa.IsPure(v), v.Type, operands) })
}

// lowHalf wraps a 64-bit operand to 32 bits.
func (l *lanes) lowHalf(o operand) operand {
	if o.Varying {
		return operand{o.Shape, wasm.I32, l.LowWords(o.parts)}
	}
	return operand{l.shapes.Linear(wasm.I32, 0, o.Offset), wasm.I32, []*ir.Value{l.Op(wasm.I32WrapI64, o.parts[0])}}
}

// truncateWide converts floats to signed integers.
func (l *lanes) truncateWide(operands []operand) []*ir.Value {
	x := l.vectorsOfOperand(operands[0])
	small := l.ZipWith(wasm.F32x4Lt, l.Zip(wasm.F32x4Abs, x), l.VectorOf(wasm.F32, int64(math.Float32bits(1<<31))))
	return l.Either(l.allSet(l.CombineVectors(wasm.V128And, small)),
		func() []*ir.Value { return l.Widen(wasm.I64x2ExtendLowI32x4S, l.Zip(wasm.I32x4TruncSatF32x4S, x)) },
		func() []*ir.Value { return l.laneByLane(wasm.I64TruncSatF32S, true, wasm.I64, operands) })
}
