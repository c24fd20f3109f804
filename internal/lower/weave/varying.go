package weave

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// allLanes gives the vectors of a value of any shape, or its scalar in a group of one.
func (w *weaver) allLanes(v *ir.Value) []*ir.Value {
	if w.Width == 1 {
		return w.parts(v)
	}
	return w.vectorsOfOperand(w.operands(v)[0])
}

func (w *weaver) computeVarying(v *ir.Value) []*ir.Value {
	if !w.HasVectorForm(v) {
		compute := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.Op(v.Op, args...) }
		if ssa.IsPure(v) {
			return w.everyLane(v.Type, w.operands(v.Args...), compute)
		}
		return w.eachLane(v.Type, w.operands(v.Args...), compute)
	}
	switch op := ssa.Generic(v.Op); {
	case ssa.IsCompare(op):
		return w.ZipWith(wasm.V128And, w.laneMasks(v), w.VectorOf(wasm.I32, 1))
	case v.Op == wasm.I32Add && w.isCondition(v.Args[1]):
		return w.Zip(wasm.I32x4Sub, w.allLanes(v.Args[0]), w.laneMasks(v.Args[1]))
	case v.Op == wasm.I32Add && w.isCondition(v.Args[0]):
		return w.Zip(wasm.I32x4Sub, w.allLanes(v.Args[1]), w.laneMasks(v.Args[0]))
	case op == wasm.Select:
		return w.selectVarying(v)
	case op >= wasm.I32Shl && op <= wasm.I32Rotr:
		return w.shiftVarying(v)
	case op >= wasm.I32DivS && op <= wasm.I32RemU:
		return w.divideVarying(v)
	}
	x := w.allLanes(v.Args[0])
	switch {
	case ssa.InverseCast[v.Op] != 0:
		return x
	case ssa.Widening[v.Op] != 0:
		return w.Widen(ssa.Widening[v.Op], x)
	case ssa.Narrowing[v.Op] != 0:
		return w.PackWords(w.Zip(ssa.Narrowing[v.Op], x), 0, 1, 4, 5)
	case v.Op == wasm.I32WrapI64:
		return w.LowWords(x)
	case v.Op == wasm.I32Extend8S || v.Op == wasm.I32Extend16S:
		unused := w.I32(24 - 8*int(v.Op-wasm.I32Extend8S))
		return w.ZipWith(wasm.I32x4ShrS, w.ZipWith(wasm.I32x4Shl, x, unused), unused)
	case v.Op == wasm.I32Popcnt:
		return w.Zip(wasm.I32x4ExtaddPairwiseI16x8U, w.Zip(wasm.I16x8ExtaddPairwiseI8x16U, w.Zip(wasm.I8x16Popcnt, x)))
	case v.Op == wasm.F32Copysign || v.Op == wasm.F64Copysign:
		sign := w.VectorOf(v.Type, 1<<(ssa.BitsOf(v.Type)-1))
		return w.Zip(wasm.V128Bitselect, w.allLanes(v.Args[1]), x, ssa.RepeatValue(sign, len(x)))
	case len(v.Args) == 1:
		return w.Zip(ssa.Lanewise[v.Op], x)
	}
	return w.Zip(ssa.Lanewise[v.Op], x, w.allLanes(v.Args[1]))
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

func (w *weaver) selectVarying(v *ir.Value) []*ir.Value {
	ifTrue, ifFalse, condition := w.allLanes(v.Args[0]), w.allLanes(v.Args[1]), v.Args[2]
	if ops, ok := extremes[condition.Op]; ok {
		for i, op := range ops {
			if condition.Args[i] == v.Args[0] && condition.Args[1-i] == v.Args[1] {
				return w.Zip(op, ifFalse, ifTrue)
			}
		}
	}
	return w.SelectLanes(v.Type, w.laneMasks(condition), ifTrue, ifFalse)
}

func (w *weaver) shiftVarying(v *ir.Value) []*ir.Value {
	x := w.allLanes(v.Args[0])
	if !w.Of(v.Args[1]).IsUniform() {
		// The float 2^n plus 2^52 as a double has 2^n in its low word.
		n := w.ZipWith(wasm.V128And, w.allLanes(v.Args[1]), w.VectorOf(wasm.I32, 31))
		powers := w.ZipWith(wasm.I32x4Add, w.ZipWith(wasm.I32x4Shl, n, w.I32(23)), w.VectorOf(wasm.I32, int64(math.Float32bits(1))))
		return w.Zip(wasm.I32x4Mul, x, w.wholeToWords(w.Widen(wasm.F64x2PromoteLowF32x4, powers)))
	}
	amount := w.scalar(v.Args[1])
	if v.Type == wasm.I64 {
		amount = w.Op(wasm.I32WrapI64, amount)
	}
	if op := ssa.VectorShifts[v.Op]; op != 0 {
		return w.ZipWith(op, x, amount)
	}
	left, right := amount, w.With(wasm.I32And, w.Op(wasm.I32Sub, w.I32(0), amount), int64(ssa.BitsOf(v.Type)-1))
	if ssa.Generic(v.Op) == wasm.I32Rotr {
		left, right = right, left
	}
	return w.Zip(wasm.V128Or,
		w.ZipWith(ssa.VectorShifts[ssa.Sized(wasm.I32Shl, v.Type)], x, left), w.ZipWith(ssa.VectorShifts[ssa.Sized(wasm.I32ShrU, v.Type)], x, right))
}

// wholeToWords gives the low 32 bits of doubles that are small whole numbers.
func (w *weaver) wholeToWords(doubles []*ir.Value) []*ir.Value {
	return w.LowWords(w.ZipWith(wasm.F64x2Add, doubles, w.VectorOf(wasm.F64, int64(math.Float64bits(3<<51)))))
}

// mayFailToDivide is not zero if an active lane's divisor is 0 or -1.
func (w *weaver) mayFailToDivide(divisor *ir.Value) *ir.Value {
	if w.Of(divisor).IsUniform() {
		return w.With(wasm.I32LeU, w.With(wasm.I32Add, w.scalar(divisor), 1), 1)
	}
	one := w.VectorOf(wasm.I32, 1)
	return w.Op(wasm.I32And, w.packMask(w.ZipWith(wasm.I32x4LeU, w.ZipWith(wasm.I32x4Add, w.allLanes(divisor), one), one)), w.mask)
}

// divideVarying divides as doubles, whose truncated quotient is exact for 32-bit integers.
func (w *weaver) divideVarying(v *ir.Value) []*ir.Value {
	x, y, isSigned := w.allLanes(v.Args[0]), w.allLanes(v.Args[1]), v.Op.Info().Signed
	if !ssa.IsPure(v) {
		// Let the scalar instruction trap, if it is going to.
		w.Rarely(w.mayFailToDivide(v.Args[1]), func() {
			w.eachLaneInLoop(wasm.Void, w.operands(v.Args...), func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.Op(v.Op, args...) })
		})
	}
	convert := func(operand *ir.Value) ir.Op {
		if isSigned || w.thread().IsNonNegative(operand) {
			return wasm.F64ConvertI32S
		}
		return wasm.F64ConvertI32U
	}
	var exact []*ir.Value
	if dividends := w.Widen(ssa.Widening[convert(v.Args[0])], x); w.Of(v.Args[1]).IsUniform() {
		// The excess makes up for rounding, and is too small to reach the next whole number.
		reciprocal := w.Op(wasm.F64Div, w.Constant(wasm.F64, math.Float64bits(1+0x1p-40)), w.Op(convert(v.Args[1]), w.scalar(v.Args[1])))
		exact = w.ZipWith(wasm.F64x2Mul, dividends, w.Splat(reciprocal))
	} else {
		exact = w.Zip(wasm.F64x2Div, dividends, w.Widen(ssa.Widening[convert(v.Args[1])], y))
	}
	quotient := w.wholeToWords(w.Zip(wasm.F64x2Trunc, exact))
	if v.Op == wasm.I32DivS || v.Op == wasm.I32DivU {
		return quotient
	}
	return w.Zip(wasm.I32x4Sub, x, w.Zip(wasm.I32x4Mul, quotient, y))
}
