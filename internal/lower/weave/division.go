package weave

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// mayFailToDivide is not zero if an active lane's divisor is 0 or -1.
func (e *evaluator) mayFailToDivide(divisor *ir.Value) *ir.Value {
	if e.Of(divisor).IsUniform() {
		return e.With(wasm.I32LeU, e.With(wasm.I32Add, e.scalar(divisor), 1), 1)
	}
	one := e.VectorOf(wasm.I32, 1)
	return e.Op(wasm.I32And, e.packMask(e.ZipWith(wasm.I32x4LeU, e.ZipWith(wasm.I32x4Add, e.allLanes(divisor), one), one)), e.mask)
}

// wholeToWords gives the low 32 bits of doubles that are small whole numbers.
func (l *lanes) wholeToWords(doubles []*ir.Value) []*ir.Value {
	return l.LowWords(l.ZipWith(wasm.F64x2Add, doubles, l.VectorOf(wasm.F64, int64(math.Float64bits(3<<51)))))
}

// divideVarying divides 32-bit integers.
func (e *evaluator) divideVarying(v *ir.Value) []*ir.Value {
	operands := e.operands(v.Args...)
	if divisor := v.Args[1]; ssa.IsPure(v) && !v.Op.Info().Signed {
		if quotients := e.divideByConstant(v.Args[0], divisor.Aux); quotients != nil {
			return e.quotientOrRemainder(v.Op, quotients, e.allLanes(v.Args[0]), e.allLanes(divisor))
		}
	}
	if !ssa.IsPure(v) {
		// Let the scalar instruction trap, if it is going to.
		e.Rarely(e.mayFailToDivide(v.Args[1]), func() {
			e.eachLaneInLoop(wasm.Void, operands, func(_ *ir.Value, args []*ir.Value) *ir.Value { return e.Op(v.Op, args...) })
		})
	}
	var toDouble [2]ir.Op
	for i, arg := range v.Args {
		// The signed conversion is one instruction, and the unsigned one several.
		toDouble[i] = wasm.F64ConvertI32U
		if v.Op.Info().Signed || e.Thread.IsNonNegative(arg) {
			toDouble[i] = wasm.F64ConvertI32S
		}
	}
	return e.divideAsDoubles(v.Op, operands[0], operands[1], toDouble)
}

// divideAsDoubles rests on the truncated quotient of doubles being exact for 32-bit integers.
func (l *lanes) divideAsDoubles(op ir.Op, dividend, divisor operand, toDouble [2]ir.Op) []*ir.Value {
	x, y := l.vectorsOfOperand(dividend), l.vectorsOfOperand(divisor)
	exact := l.Widen(ssa.Widening[toDouble[0]], x)
	if divisor.IsUniform() {
		// The excess makes up for rounding, and is too small to reach the next whole number.
		reciprocal := l.Op(wasm.F64Div, l.Constant(wasm.F64, math.Float64bits(1+0x1p-40)), l.Op(toDouble[1], divisor.parts[0]))
		exact = l.ZipWith(wasm.F64x2Mul, exact, l.Splat(reciprocal))
	} else {
		exact = l.Zip(wasm.F64x2Div, exact, l.Widen(ssa.Widening[toDouble[1]], y))
	}
	return l.quotientOrRemainder(op, l.wholeToWords(l.Zip(wasm.F64x2Trunc, exact)), x, y)
}

func (l *lanes) quotientOrRemainder(op ir.Op, quotient, x, y []*ir.Value) []*ir.Value {
	if op == wasm.I32DivS || op == wasm.I32DivU {
		return quotient
	}
	return l.Zip(wasm.I32x4Sub, x, l.Zip(wasm.I32x4Mul, quotient, y))
}

// divideByConstant gives unsigned quotients in fewer instructions than doubles take, or nil.
// An aligned run divides only its first lane, and then what is left of each is small.
func (e *evaluator) divideByConstant(dividend *ir.Value, divisor uint64) []*ir.Value {
	x := e.operands(dividend)[0]
	if _, carryFree := x.OwnBits(); !carryFree {
		return e.divideSmall(e.vectorsOfOperand(x), e.Thread.Bound(dividend), divisor)
	}
	first, farthest := e.With(wasm.I32DivU, x.parts[0], int64(divisor)), uint64(slices.Max(x.Offsets))
	x.parts = []*ir.Value{e.Op(wasm.I32Sub, x.parts[0], e.With(wasm.I32Mul, first, int64(divisor)))}
	if rest := e.divideSmall(e.vectorsOfOperand(x), divisor-1+farthest, divisor); rest != nil {
		return e.ZipWith(wasm.I32x4Add, rest, e.Splat(first))
	}
	return nil
}

// divideSmall gives nil unless the dividends' bound allows a comparison or floats.
func (l *lanes) divideSmall(x []*ir.Value, bound, divisor uint64) []*ir.Value {
	floats := func(f float32) *ir.Value { return l.VectorOf(wasm.F32, int64(math.Float32bits(f))) }
	switch {
	case bound < 2*divisor && bound <= math.MaxInt32:
		return l.ZipWith(wasm.V128And, l.ZipWith(wasm.I32x4GtS, x, l.VectorOf(wasm.I32, int64(min(divisor-1, bound)))), l.VectorOf(wasm.I32, 1))
	case bound >= 1<<21:
		return nil
	}
	// Centred on its multiple, a dividend rounds to the quotient with 1/(2 divisor) to spare, which two roundings cannot use up.
	centred := l.ZipWith(wasm.F32x4Sub, l.Zip(wasm.F32x4ConvertI32x4S, x), floats(float32(divisor-1)/2))
	whole := floats(3 << 22)
	return l.ZipWith(wasm.I32x4Sub, l.ZipWith(wasm.F32x4Add, l.ZipWith(wasm.F32x4Mul, centred, floats(1/float32(divisor))), whole), whole)
}

// multiplyHigh gives the upper halves of unsigned products from 16-bit pieces, since wazero
// makes much more of a product of 64-bit lanes.
func (l *lanes) multiplyHigh(x, y operand) []*ir.Value {
	high := func(vectors []*ir.Value) []*ir.Value { return l.ZipWith(wasm.I32x4ShrU, vectors, l.I32(16)) }
	low := func(vectors []*ir.Value) []*ir.Value {
		return l.ZipWith(wasm.V128And, vectors, l.VectorOf(wasm.I32, 0xffff))
	}
	pieces := func(o operand) (_, _ []*ir.Value) {
		if o.IsUniform() {
			piece := func(op ir.Op, n int64) []*ir.Value {
				return ssa.RepeatValue(l.Splat(l.With(op, o.parts[0], n)), l.vectorCount(wasm.I32))
			}
			return piece(wasm.I32ShrU, 16), piece(wasm.I32And, 0xffff)
		}
		return high(l.vectorsOfOperand(o)), low(l.vectorsOfOperand(o))
	}
	xHigh, xLow := pieces(x)
	yHigh, yLow := pieces(y)
	cross := l.Zip(wasm.I32x4Add, l.Zip(wasm.I32x4Mul, xHigh, yLow), high(l.Zip(wasm.I32x4Mul, xLow, yLow)))
	carry := high(l.Zip(wasm.I32x4Add, l.Zip(wasm.I32x4Mul, xLow, yHigh), low(cross)))
	return l.Zip(wasm.I32x4Add, l.Zip(wasm.I32x4Add, l.Zip(wasm.I32x4Mul, xHigh, yHigh), high(cross)), carry)
}
