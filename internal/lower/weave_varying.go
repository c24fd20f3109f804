package lower

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// spread gives the vectors of a value of any shape, or its scalar in a group of one.
func (w *weaver) spread(v *ir.Value) []*ir.Value {
	if w.width == 1 {
		return w.parts(v)
	}
	return w.vectorsOfOperand(w.operands(v)[0])
}

func (w *weaver) computeVarying(v *ir.Value) []*ir.Value {
	if !w.hasVectorForm(v) {
		compute := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.op(v.Op, args...) }
		if isPure(v) {
			return w.everyLane(v.Type, w.operands(v.Args...), compute)
		}
		return w.eachLane(v.Type, w.operands(v.Args...), compute)
	}
	switch op := generic(v.Op); {
	case isCompare(op):
		return w.zipWith(wasm.V128And, w.laneMasks(v), w.vectorOf(i32, 1))
	case v.Op == wasm.I32Add && w.isCondition(v.Args[1]):
		return w.zip(wasm.I32x4Sub, w.spread(v.Args[0]), w.laneMasks(v.Args[1]))
	case v.Op == wasm.I32Add && w.isCondition(v.Args[0]):
		return w.zip(wasm.I32x4Sub, w.spread(v.Args[1]), w.laneMasks(v.Args[0]))
	case op == wasm.Select:
		return w.selectVarying(v)
	case op >= wasm.I32Shl && op <= wasm.I32Rotr:
		return w.shiftVarying(v)
	case op >= wasm.I32DivS && op <= wasm.I32RemU:
		return w.divideVarying(v)
	}
	x := w.spread(v.Args[0])
	switch {
	case undoes[v.Op] != 0:
		return x
	case widening[v.Op] != 0:
		return w.widen(widening[v.Op], x)
	case narrowing[v.Op] != 0:
		return w.halve(w.zip(narrowing[v.Op], x), 0, 1, 4, 5)
	case v.Op == wasm.I32WrapI64:
		return w.lowWords(x)
	case v.Op == wasm.I32Extend8S || v.Op == wasm.I32Extend16S:
		unused := w.i32(24 - 8*int(v.Op-wasm.I32Extend8S))
		return w.zipWith(wasm.I32x4ShrS, w.zipWith(wasm.I32x4Shl, x, unused), unused)
	case v.Op == wasm.I32Popcnt:
		return w.zip(wasm.I32x4ExtaddPairwiseI16x8U, w.zip(wasm.I16x8ExtaddPairwiseI8x16U, w.zip(wasm.I8x16Popcnt, x)))
	case v.Op == wasm.F32Copysign || v.Op == wasm.F64Copysign:
		sign := w.vectorOf(v.Type, 1<<(bitsOf(v.Type)-1))
		return w.zip(wasm.V128Bitselect, w.spread(v.Args[1]), x, repeatValue(sign, len(x)))
	case len(v.Args) == 1:
		return w.zip(sameLanes[v.Op], x)
	}
	return w.zip(sameLanes[v.Op], x, w.spread(v.Args[1]))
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
	ifTrue, ifFalse, condition := w.spread(v.Args[0]), w.spread(v.Args[1]), v.Args[2]
	if ops, ok := extremes[condition.Op]; ok {
		for i, op := range ops {
			if condition.Args[i] == v.Args[0] && condition.Args[1-i] == v.Args[1] {
				return w.zip(op, ifFalse, ifTrue)
			}
		}
	}
	return w.selectLanes(v.Type, w.laneMasks(condition), ifTrue, ifFalse)
}

func (w *weaver) shiftVarying(v *ir.Value) []*ir.Value {
	x := w.spread(v.Args[0])
	if !w.of(v.Args[1]).isUniform() {
		// The float 2^n plus 2^52 as a double has 2^n in its low word.
		n := w.zipWith(wasm.V128And, w.spread(v.Args[1]), w.vectorOf(i32, 31))
		powers := w.zipWith(wasm.I32x4Add, w.zipWith(wasm.I32x4Shl, n, w.i32(23)), w.vectorOf(i32, int64(math.Float32bits(1))))
		return w.zip(wasm.I32x4Mul, x, w.wholeToWords(w.widen(wasm.F64x2PromoteLowF32x4, powers)))
	}
	amount := w.scalar(v.Args[1])
	if v.Type == i64 {
		amount = w.op(wasm.I32WrapI64, amount)
	}
	if op := vectorShifts[v.Op]; op != 0 {
		return w.zipWith(op, x, amount)
	}
	left, right := amount, w.with(wasm.I32And, w.op(wasm.I32Sub, w.i32(0), amount), int64(bitsOf(v.Type)-1))
	if generic(v.Op) == wasm.I32Rotr {
		left, right = right, left
	}
	return w.zip(wasm.V128Or,
		w.zipWith(vectorShifts[sized(wasm.I32Shl, v.Type)], x, left), w.zipWith(vectorShifts[sized(wasm.I32ShrU, v.Type)], x, right))
}

// wholeToWords gives the low 32 bits of doubles that are small whole numbers.
func (w *weaver) wholeToWords(doubles []*ir.Value) []*ir.Value {
	return w.lowWords(w.zipWith(wasm.F64x2Add, doubles, w.vectorOf(f64, int64(math.Float64bits(3<<51)))))
}

// mayFailToDivide is not zero if an active lane's divisor is 0 or -1.
func (w *weaver) mayFailToDivide(divisor *ir.Value) *ir.Value {
	if w.of(divisor).isUniform() {
		return w.with(wasm.I32LeU, w.with(wasm.I32Add, w.scalar(divisor), 1), 1)
	}
	one := w.vectorOf(i32, 1)
	return w.op(wasm.I32And, w.packMask(w.zipWith(wasm.I32x4LeU, w.zipWith(wasm.I32x4Add, w.spread(divisor), one), one)), w.mask)
}

// divideVarying divides as doubles, whose truncated quotient is exact for 32-bit integers.
func (w *weaver) divideVarying(v *ir.Value) []*ir.Value {
	x, y, isSigned := w.spread(v.Args[0]), w.spread(v.Args[1]), v.Op.Info().Signed
	if !isPure(v) {
		// Let the scalar instruction trap, if it is going to.
		w.rarely(w.mayFailToDivide(v.Args[1]), func() {
			w.eachLaneInLoop(void, w.operands(v.Args...), func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.op(v.Op, args...) })
		})
	}
	convert := func(operand *ir.Value) ir.Op {
		if isSigned || w.thread().isNonNegative(operand) {
			return wasm.F64ConvertI32S
		}
		return wasm.F64ConvertI32U
	}
	var exact []*ir.Value
	if dividends := w.widen(widening[convert(v.Args[0])], x); w.of(v.Args[1]).isUniform() {
		// The excess makes up for rounding, and is too small to reach the next whole number.
		reciprocal := w.op(wasm.F64Div, w.constant(f64, math.Float64bits(1+0x1p-40)), w.op(convert(v.Args[1]), w.scalar(v.Args[1])))
		exact = w.zipWith(wasm.F64x2Mul, dividends, w.splat(reciprocal))
	} else {
		exact = w.zip(wasm.F64x2Div, dividends, w.widen(widening[convert(v.Args[1])], y))
	}
	quotient := w.wholeToWords(w.zip(wasm.F64x2Trunc, exact))
	if v.Op == wasm.I32DivS || v.Op == wasm.I32DivU {
		return quotient
	}
	return w.zip(wasm.I32x4Sub, x, w.zip(wasm.I32x4Mul, quotient, y))
}
