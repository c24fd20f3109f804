package weave

import (
	"math"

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
	quotient := l.wholeToWords(l.Zip(wasm.F64x2Trunc, exact))
	if op == wasm.I32DivS || op == wasm.I32DivU {
		return quotient
	}
	return l.Zip(wasm.I32x4Sub, x, l.Zip(wasm.I32x4Mul, quotient, y))
}
