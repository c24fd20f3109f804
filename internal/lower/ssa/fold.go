package ssa

import (
	"math"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// fold gives a simpler value with the same bits as v, or nil. Integer constants
// move to the right and outwards, where they become the offsets of accesses.
func (b *Builder) fold(v *ir.Value) *ir.Value {
	switch {
	case len(v.Args) == 0 || v.Op >= ir.FirstFreeOp:
		return nil
	case isVectorOp(v.Op):
		return b.foldVector(v)
	case v.Op == wasm.Select:
		return b.foldSelect(v.Args[0], v.Args[1], v.Args[2])
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	if x.Op == ir.Const && y.Op == ir.Const {
		if result, ok := ir.Eval(v.Op, x.Aux, y.Aux); ok {
			return b.Constant(v.Type, result)
		}
		return nil
	}
	switch op := Generic(v.Op); {
	case len(v.Args) == 1:
		return b.foldUnary(op, x)
	case IsIntCompare(op):
		return b.foldCompare(op, x, y)
	case op == wasm.F32Div && y.Op == ir.Const:
		return b.foldFloatDivision(x, y)
	case !IsInt(x.Type):
		return nil
	case commutes(op) && (x.Op == ir.Const || y.Op != ir.Const && x.ID > y.ID):
		return b.Op(op, y, x)
	case y.Op == ir.Const:
		return b.foldWithConstant(op, x, y)
	default:
		return b.foldBinary(op, x, y)
	}
}

func commutes(op ir.Op) bool {
	return op == wasm.I32Add || op == wasm.I32Mul || op >= wasm.I32And && op <= wasm.I32Xor
}

// foldSelect turns choices between truth values into logic, which a group can do on masks, and
// keeps what both arms share outside the select, where it keeps its shape.
func (b *Builder) foldSelect(ifTrue, ifFalse, condition *ir.Value) *ir.Value {
	switch {
	case ifTrue == ifFalse || IsConstOf(condition, 0):
		return ifFalse
	case condition.Op == ir.Const:
		return ifTrue
	case condition.Op == wasm.I32Eq && IsConstOf(condition.Args[1], 0):
		return b.Choose(condition.Args[0], ifFalse, ifTrue)
	case mayChoose(ifTrue, ifFalse):
		return b.joinSelects(b.With(wasm.I32Ne, condition, 0), ifTrue, ifFalse)
	case mayChoose(ifFalse, ifTrue):
		return b.joinSelects(b.With(wasm.I32Eq, condition, 0), ifFalse, ifTrue)
	case Generic(ifTrue.Op) == wasm.I32Add && ifTrue.Args[0] == ifFalse:
		return b.Add(ifFalse, b.Choose(condition, ifTrue.Args[1], b.Constant(ifTrue.Type, 0)))
	case Generic(ifFalse.Op) == wasm.I32Add && ifFalse.Args[0] == ifTrue:
		return b.Add(ifTrue, b.Choose(condition, b.Constant(ifTrue.Type, 0), ifFalse.Args[1]))
	case Generic(ifTrue.Op) == wasm.I32Xor && ifTrue.Args[0] == ifFalse:
		return b.Op(wasm.I32Xor, ifFalse, b.Choose(condition, ifTrue.Args[1], b.Constant(ifTrue.Type, 0)))
	case ifTrue.Type == wasm.I32 && IsConstOf(ifFalse, 0) && b.IsBool(ifTrue):
		return b.Op(wasm.I32And, ifTrue, b.With(wasm.I32Ne, condition, 0))
	case ifTrue.Type == wasm.I32 && IsConstOf(ifTrue, 0) && b.IsBool(ifFalse):
		return b.Op(wasm.I32And, ifFalse, b.With(wasm.I32Eq, condition, 0))
	case ifTrue.Type == wasm.I32 && IsConstOf(ifFalse, 1) && b.IsBool(ifTrue):
		return b.Op(wasm.I32Or, ifTrue, b.With(wasm.I32Eq, condition, 0))
	case ifTrue.Type == wasm.I32 && IsConstOf(ifTrue, 1) && b.IsBool(ifFalse):
		return b.Op(wasm.I32Or, ifFalse, b.With(wasm.I32Ne, condition, 0))
	}
	return nil
}

// mayChoose reports whether v is a select with the given arm. A minimum or maximum of integers
// does not count, since it bounds its result only as it stands.
func mayChoose(v, arm *ir.Value) bool {
	return v.Op == wasm.Select && slices.Contains(v.Args[:2], arm) && (!IsInt(v.Type) || !slices.Contains(v.Args[2].Args, arm))
}

// joinSelects gives `condition ? inner : usual`, where inner may be usual too, as one select. Nested ifs leave such pairs.
func (b *Builder) joinSelects(condition, inner, usual *ir.Value) *ir.Value {
	side := slices.Index(inner.Args, usual)
	differs := b.With([]ir.Op{wasm.I32Eq, wasm.I32Ne}[side], inner.Args[2], 0)
	return b.Choose(b.Op(wasm.I32And, condition, differs), inner.Args[1-side], usual)
}

// foldFloatDivision multiplies by the reciprocal of a power of two, which is exact.
func (b *Builder) foldFloatDivision(x, y *ir.Value) *ir.Value {
	if exponent := y.Aux >> 23 & 0xff; y.Aux&(1<<23-1) != 0 || exponent < 1 || exponent > 253 {
		return nil
	}
	return b.Op(wasm.F32Mul, x, b.Constant(wasm.F32, uint64(math.Float32bits(1/math.Float32frombits(uint32(y.Aux))))))
}

// InverseCast has the reinterpretation that undoes each other one.
var InverseCast = map[ir.Op]ir.Op{
	wasm.I32ReinterpretF32: wasm.F32ReinterpretI32, wasm.F32ReinterpretI32: wasm.I32ReinterpretF32,
	wasm.I64ReinterpretF64: wasm.F64ReinterpretI64, wasm.F64ReinterpretI64: wasm.I64ReinterpretF64,
}

func (b *Builder) foldUnary(op ir.Op, x *ir.Value) *ir.Value {
	switch {
	case op == wasm.I32WrapI64:
		return b.foldWrap(x)
	case op == wasm.I64Extend32S:
		return b.Op(wasm.I64ExtendI32S, b.Op(wasm.I32WrapI64, x))
	case op == wasm.I64ExtendI32S && b.IsNonNegative(x):
		return b.Op(wasm.I64ExtendI32U, x)
	case op == wasm.I64ExtendI32S || op == wasm.I64ExtendI32U:
		return b.foldExtension(op, x)
	case op == wasm.F32ConvertI32U && b.IsNonNegative(x):
		return b.Op(wasm.F32ConvertI32S, x)
	case InverseCast[op] != 0 && x.Op == InverseCast[op]:
		return x.Args[0]
	}
	return nil
}

// IsExtension reports whether v makes 64 bits of 32.
func IsExtension(v *ir.Value) bool { return v.Op == wasm.I64ExtendI32S || v.Op == wasm.I64ExtendI32U }

// foldExtension undoes a wrap that lost nothing, and brings out a constant whose
// addition cannot overflow. A stack pointer passes through both at each call.
func (b *Builder) foldExtension(op ir.Op, x *ir.Value) *ir.Value {
	exact, extended := AllOf(wasm.I32), b.RangeOf
	if op == wasm.I64ExtendI32U {
		exact, extended = exact.zeroExtended(), func(v *ir.Value) Range { return b.RangeOf(v).zeroExtended() }
	}
	if x.Op == wasm.I32WrapI64 && b.RangeOf(x.Args[0]).Within(exact) {
		return x.Args[0]
	}
	if base, addend := SplitConstant(x); base != x {
		// Modulo 2^32 the constant has two readings, of which at most one fits.
		for _, addend := range [...]int64{addend, int64(uint32(addend))} {
			if extended(base).Plus(Exactly(addend)).Within(exact) {
				return b.With(wasm.I32Add, b.Op(op, base), addend)
			}
		}
	}
	return nil
}

// foldWrap does in 32 bits the arithmetic of which only those are used.
func (b *Builder) foldWrap(x *ir.Value) *ir.Value {
	wrap := func(i int) *ir.Value { return b.Op(wasm.I32WrapI64, x.Args[i]) }
	switch op := Generic(x.Op); {
	case IsExtension(x):
		return x.Args[0]
	case commutes(op) || op == wasm.I32Sub, op == wasm.I32Shl && x.Args[1].Op == ir.Const && x.Args[1].Aux < 32:
		return b.Op(op, wrap(0), wrap(1))
	}
	return nil
}

// foldBinary handles two operands that are not constants. An or that cannot carry becomes an
// addition, which the analyses of shapes and addresses follow.
func (b *Builder) foldBinary(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x == y && (op == wasm.I32Sub || op == wasm.I32Xor):
		return b.Constant(x.Type, 0)
	case x == y && (op == wasm.I32And || op == wasm.I32Or):
		return x
	case op == wasm.I32And && isNegatedBool(y):
		return b.Choose(y.Args[1], x, b.I32(0))
	case op == wasm.I32And && isNegatedBool(x):
		return b.Choose(x.Args[1], y, b.I32(0))
	case op == wasm.I32Or && (b.fitsBelow(x, y) || b.fitsBelow(y, x)):
		return b.Add(x, y)
	case op == wasm.I32Add || op == wasm.I32Sub:
		left, leftAddend := splitOffset(x)
		right, rightAddend := splitOffset(y)
		if op == wasm.I32Sub {
			rightAddend = -rightAddend
		}
		if left != x || right != y {
			return b.With(wasm.I32Add, b.Op(op, left, right), leftAddend+rightAddend)
		}
	case IsDivision(op):
		return b.foldDivision(op, x, y)
	}
	return nil
}

// splitOffset is SplitConstant for a constant that may end in an address. One of a hash
// stays with its operand, which may leave a loop with it.
func splitOffset(v *ir.Value) (base *ir.Value, addend int64) {
	base, addend = SplitConstant(v)
	if v.Type == wasm.I32 && magnitude(NearPart(addend, 1<<30)) > 1<<28 {
		return v, 0
	}
	return base, addend
}

// isNegatedBool reports whether v is a truth value made into a mask, which a group's comparisons are already.
func isNegatedBool(v *ir.Value) bool {
	return v.Op == wasm.I32Sub && IsConstOf(v.Args[0], 0) && IsCompare(v.Args[1].Op)
}

// fitsBelow reports whether low has bits only where high has zeros.
func (b *Builder) fitsBelow(low, high *ir.Value) bool {
	return bits.Len64(b.Bound(low)) <= LowZeros(high, FactDepth)
}

// foldWithConstant handles a constant second operand.
func (b *Builder) foldWithConstant(op ir.Op, x, y *ir.Value) *ir.Value {
	c, t := y.Aux, x.Type
	base, addend := splitOffset(x)
	switch {
	case IsDivision(op):
		return b.foldDivision(op, x, y)
	case c == 0 && (op == wasm.I32Mul || op == wasm.I32And):
		return y
	case c == 0:
		return x
	case op >= wasm.I32Shl && c >= BitsOf(t):
		return b.With(op, x, int64(c%BitsOf(t)))
	case op == wasm.I32And && c == t.AllOnes():
		return x
	case op == wasm.I32Sub:
		return b.With(wasm.I32Add, x, -Signed(y))
	case commutes(op) && Generic(x.Op) == op && x.Args[1].Op == ir.Const:
		return b.Op(op, x.Args[0], b.Op(op, x.Args[1], y))
	case op == wasm.I32Mul && c&(c-1) == 0:
		return b.With(wasm.I32Shl, x, int64(bits.TrailingZeros64(c)))
	case (op == wasm.I32Mul || op == wasm.I32Shl) && addend != 0:
		return b.Add(b.Op(op, base, y), b.Op(op, x.Args[1], y))
	case op >= wasm.I32Shl && op <= wasm.I32ShrU && Generic(x.Op) == op && x.Args[1].Op == ir.Const && x.Args[1].Aux+c < BitsOf(t):
		return b.With(op, x.Args[0], int64(x.Args[1].Aux+c))
	case op == wasm.I32And && c&(c+1) == 0 && b.Bound(x) <= c,
		op == wasm.I32And && bits.Len64(^c&t.AllOnes()) <= LowZeros(x, FactDepth):
		return x
	case op == wasm.I32And && bits.Len64(c) <= LowZeros(x, FactDepth):
		return b.Constant(t, 0)
	case op == wasm.I32Or && b.fitsBelow(y, x):
		return b.Add(x, y)
	case op == wasm.I32Xor && c == 1 && t == wasm.I32 && b.IsBool(x):
		return b.With(wasm.I32Eq, x, 0)
	case op == wasm.I32ShrS && b.IsNonNegative(x):
		return b.Op(wasm.I32ShrU, x, y)
	case op == wasm.I32ShrU && b.Bound(x)>>c == 0:
		return b.Constant(t, 0)
	}
	return nil
}

// foldDivision avoids the dividing instructions, which are slow and may trap, and prefers
// unsigned and 32-bit ones.
func (b *Builder) foldDivision(op ir.Op, x, y *ir.Value) *ir.Value {
	const toUnsigned = wasm.I32DivU - wasm.I32DivS
	c, isSigned := int64(y.Aux), op.Info().Signed
	powerOfTwo := y.Op == ir.Const && Signed(y) > 0 && c&(c-1) == 0
	shift := int64(bits.TrailingZeros64(y.Aux))
	switch {
	case isSigned && b.IsNonNegative(x) && b.IsNonNegative(y):
		return b.Op(op+toUnsigned, x, y)
	case op == wasm.I32RemU && y.Op == ir.Const && b.Bound(x) < y.Aux:
		return x
	case powerOfTwo && op == wasm.I32DivU:
		return b.With(wasm.I32ShrU, x, shift)
	case powerOfTwo && op == wasm.I32RemU:
		return b.With(wasm.I32And, x, c-1)
	case powerOfTwo:
		towardsZero := b.Add(x, b.With(wasm.I32And, b.With(wasm.I32ShrS, x, int64(BitsOf(x.Type)-1)), c-1))
		if op == wasm.I32DivS {
			return b.With(wasm.I32ShrS, towardsZero, shift)
		}
		return b.Op(wasm.I32Sub, x, b.With(wasm.I32And, towardsZero, -c))
	case x.Type == wasm.I64 && !isSigned && max(b.Bound(x), b.Bound(y)) <= math.MaxUint32:
		return b.Op(wasm.I64ExtendI32U, b.Op(op, b.Op(wasm.I32WrapI64, x), b.Op(wasm.I32WrapI64, y)))
	}
	return nil
}

// foldCompare prefers 32-bit comparisons, of which a vector holds twice as many, and settles
// those that ranges decide.
func (b *Builder) foldCompare(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.Const:
		return b.Op(Mirrored[op], y, x)
	case x == y:
		return b.Op(op, b.I32(0), b.I32(0))
	case x.Type == wasm.I64 && b.fitsInt(x) && b.fitsInt(y):
		return b.Op(op, b.Op(wasm.I32WrapI64, x), b.Op(wasm.I32WrapI64, y))
	case y.Op != ir.Const:
		return nil
	case y.Aux == 0 && op == wasm.I32Eq && IsIntCompare(x.Op):
		return b.Op(Negated[Generic(x.Op)], x.Args...)
	case y.Aux == 0 && op == wasm.I32Ne && x.Type == wasm.I32 && b.IsBool(x):
		return x
	case op == wasm.I32Eq || op == wasm.I32Ne:
		return nil
	}
	// An order that holds at both ends of x's range holds throughout.
	if r := b.RangeOf(x); r.Min >= 0 && !r.isEmpty() {
		if low := b.Op(op, b.Constant(x.Type, uint64(r.Min)), y); low == b.Op(op, b.Constant(x.Type, uint64(r.Max)), y) {
			return low
		}
	}
	return nil
}

// fitsInt reports whether a 64-bit value is its low half, sign-extended.
func (b *Builder) fitsInt(v *ir.Value) bool {
	return b.RangeOf(v).Within(AllOf(wasm.I32))
}
