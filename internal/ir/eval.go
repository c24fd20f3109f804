package ir

import (
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Eval computes Narrow or an instruction of class wasm.Numeric. Operands and
// result are bits, zero-extended. It gives false where the instruction traps.
func Eval(op Op, a, b uint64) (result uint64, ok bool) {
	switch {
	case op == Narrow && a > math.MaxUint32:
		return ForeignAddress, true
	case op == Narrow:
		return a, true
	case op <= wasm.I32GeU:
		return compareInts(op, signExtend(a), signExtend(b)), true
	case op <= wasm.I64GeU:
		return compareInts(op-wasm.I64Eqz+wasm.I32Eqz, a, b), true
	case op <= wasm.F32Ge:
		return compareFloats(op, float64(asF32(a)), float64(asF32(b))), true
	case op <= wasm.F64Ge:
		return compareFloats(op-wasm.F64Eq+wasm.F32Eq, asF64(a), asF64(b)), true
	case op <= wasm.I32Rotr:
		return evalInt[uint32, int32](op, uint32(a), uint32(b), 32)
	case op <= wasm.I64Rotr:
		return evalInt[uint64, int64](op-wasm.I64Clz+wasm.I32Clz, a, b, 64)
	case op <= wasm.F32Copysign:
		return evalFloat(op, a, b, 1<<31, asF32, ofF32), true
	case op <= wasm.F64Copysign:
		return evalFloat(op-wasm.F64Abs+wasm.F32Abs, a, b, 1<<63, asF64, math.Float64bits), true
	case op == wasm.F32SumF64:
		return ofF32(float32(oddSum(asF64(a), asF64(b)))), true
	}
	return convert(op, a)
}

// oddSum rounds to odd, so that rounding again to fewer bits does no harm.
func oddSum(x, y float64) float64 {
	sum := x + y
	lost := (x - (sum - y)) + (y - (sum - x))
	switch bits := math.Float64bits(sum); {
	case lost == 0 || math.IsNaN(lost):
		return sum
	case lost < 0 != (sum < 0):
		return asF64((bits - 1) | 1)
	default:
		return asF64(bits | 1)
	}
}

func signExtend(a uint64) uint64 { return uint64(int32(a)) }
func asF32(a uint64) float32     { return math.Float32frombits(uint32(a)) }
func asF64(a uint64) float64     { return math.Float64frombits(a) }
func ofF32(f float32) uint64     { return uint64(math.Float32bits(f)) }

func ofBool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func compareInts(op Op, a, b uint64) uint64 {
	x, y := int64(a), int64(b)
	return ofBool([...]bool{a == 0, a == b, a != b, x < y, a < b, x > y, a > b, x <= y, a <= b, x >= y, a >= b}[op-wasm.I32Eqz])
}

func compareFloats(op Op, a, b float64) uint64 {
	return ofBool([...]bool{a == b, a != b, a < b, a > b, a <= b, a >= b}[op-wasm.F32Eq])
}

// evalInt takes the 32-bit opcode for either width.
func evalInt[U uint32 | uint64, S int32 | int64](op Op, a, b, width U) (uint64, bool) {
	if op >= wasm.I32DivS && op <= wasm.I32RemU && b == 0 || op == wasm.I32DivS && a == 1<<(width-1) && S(b) == -1 {
		return 0, false
	}
	var r U
	switch shift := b % width; op {
	case wasm.I32Clz:
		r = width - U(bits.Len64(uint64(a)))
	case wasm.I32Ctz:
		r = min(U(bits.TrailingZeros64(uint64(a))), width)
	case wasm.I32Popcnt:
		r = U(bits.OnesCount64(uint64(a)))
	case wasm.I32Add:
		r = a + b
	case wasm.I32Sub:
		r = a - b
	case wasm.I32Mul:
		r = a * b
	case wasm.I32DivS:
		r = U(S(a) / S(b))
	case wasm.I32DivU:
		r = a / b
	case wasm.I32RemS:
		r = U(S(a) % S(b))
	case wasm.I32RemU:
		r = a % b
	case wasm.I32And:
		r = a & b
	case wasm.I32Or:
		r = a | b
	case wasm.I32Xor:
		r = a ^ b
	case wasm.I32Shl:
		r = a << shift
	case wasm.I32ShrS:
		r = U(S(a) >> shift)
	case wasm.I32ShrU:
		r = a >> shift
	case wasm.I32Rotl:
		r = a<<shift | a>>(width-shift)
	case wasm.I32Rotr:
		r = a>>shift | a<<(width-shift)
	}
	return uint64(r), true
}

// evalFloat takes the 32-bit opcode for either width.
func evalFloat[F float32 | float64](op Op, a, b, sign uint64, as func(uint64) F, of func(F) uint64) uint64 {
	switch x, y := as(a), as(b); op {
	case wasm.F32Abs:
		return a &^ sign
	case wasm.F32Neg:
		return a ^ sign
	case wasm.F32Copysign:
		return a&^sign | b&sign
	case wasm.F32Add:
		return of(x + y)
	case wasm.F32Sub:
		return of(x - y)
	case wasm.F32Mul:
		return of(x * y)
	case wasm.F32Div:
		return of(x / y)
	case wasm.F32Min:
		return of(min(x, y))
	case wasm.F32Max:
		return of(max(x, y))
	default:
		// Doing these in double precision rounds a float only once in effect.
		unary := [...]func(float64) float64{math.Ceil, math.Floor, math.Trunc, math.RoundToEven, math.Sqrt}
		return of(F(unary[op-wasm.F32Ceil](float64(x))))
	}
}

func convert(op Op, a uint64) (uint64, bool) {
	switch op {
	case wasm.I32WrapI64:
		a = uint64(uint32(a))
	case wasm.I64ExtendI32S, wasm.I64Extend32S:
		a = signExtend(a)
	case wasm.I32Extend8S:
		a = uint64(uint32(int8(a)))
	case wasm.I32Extend16S:
		a = uint64(uint32(int16(a)))
	case wasm.I64Extend8S:
		a = uint64(int8(a))
	case wasm.I64Extend16S:
		a = uint64(int16(a))
	case wasm.F32ConvertI32S:
		a = ofF32(float32(int32(a)))
	case wasm.F32ConvertI64S:
		a = ofF32(float32(int64(a)))
	case wasm.F32ConvertI32U, wasm.F32ConvertI64U:
		a = ofF32(float32(a))
	case wasm.F32DemoteF64:
		a = ofF32(float32(asF64(a)))
	case wasm.F64ConvertI32S:
		a = math.Float64bits(float64(int32(a)))
	case wasm.F64ConvertI64S:
		a = math.Float64bits(float64(int64(a)))
	case wasm.F64ConvertI32U, wasm.F64ConvertI64U:
		a = math.Float64bits(float64(a))
	case wasm.F64PromoteF32:
		a = math.Float64bits(float64(asF32(a)))
	case wasm.F32FromHalf:
		a = ofF32(hostabi.FromHalf(uint32(a)))
	case wasm.I32HalfFromF32:
		a = uint64(hostabi.ToHalf(asF32(a)))
	case wasm.I64ExtendI32U, wasm.I32ReinterpretF32, wasm.I64ReinterpretF64, wasm.F32ReinterpretI32, wasm.F64ReinterpretI64:
	default:
		return truncate(op, a)
	}
	return a, true
}

// truncate converts a float to an integer, and clamps or traps out of range.
func truncate(op Op, a uint64) (uint64, bool) {
	info := op.Info()
	x := asF64(a)
	if info.Params[0] == wasm.F32 {
		x = float64(asF32(a))
	}
	x = math.Trunc(x)
	all := uint64(math.MaxUint64) >> (64 - 8*info.Result.Size())
	least, most := uint64(0), all
	low, past := 0.0, math.Ldexp(1, int(8*info.Result.Size()))
	if info.Signed {
		least, most, low, past = all/2+1, all/2, -past/2, past/2
	}
	switch clamps := op >= wasm.I32TruncSatF32S; {
	case math.IsNaN(x):
		return 0, clamps
	case x < low:
		return least, clamps
	case x >= past:
		return most, clamps
	case info.Signed:
		return uint64(int64(x)) & all, true
	}
	return uint64(x), true
}

// MayTrap reports whether Eval can give false for the instruction.
func MayTrap(op Op) bool {
	return op >= wasm.I32DivS && op <= wasm.I32RemU || op >= wasm.I64DivS && op <= wasm.I64RemU ||
		op >= wasm.I32TruncF32S && op <= wasm.I32TruncF64U || op >= wasm.I64TruncF32S && op <= wasm.I64TruncF64U
}

// CanTrap is MayTrap, but false for a division by a constant other than 0 and -1.
func (v *Value) CanTrap() bool {
	return MayTrap(v.Op) && (len(v.Args) < 2 || v.Args[1].Op != Const || v.Args[1].Aux == 0 || v.Args[1].Aux == v.Type.AllOnes())
}
