package hostabi

import (
	"math"

	"github.com/x448/float16"

	"github.com/simtbox/simtbox/internal/data/bfloat16"
)

// CombineOp is the op operand of the reduce, atomic and atomic64 imports.
// Integer addition, bit operations and exchanges in memory are WebAssembly's
// own atomic instructions.
type CombineOp uint32

// The numbers are part of the module format. The reduce import takes those up
// to MaxF32, and atomic64 those up to Decrement.
const (
	AddInt CombineOp = iota
	MinSigned
	MaxSigned
	MinUnsigned
	MaxUnsigned
	Increment
	Decrement
	AddF32
	MinF32
	MaxF32
	AddF16
	MinF16
	MaxF16
	AddBF16
	MinBF16
	MaxBF16
	AddF16x2
	MinF16x2
	MaxF16x2
	AddBF16x2
	MinBF16x2
	MaxBF16x2
)

// Size is the number of bytes that the atomic import changes with this op.
func (op CombineOp) Size() uint32 {
	if op >= AddF16 && op <= MaxBF16 {
		return 2
	}
	return 4
}

// Apply64 combines two 64-bit integers.
func (op CombineOp) Apply64(old, value uint64) uint64 {
	switch op {
	case MinSigned:
		return uint64(min(int64(old), int64(value)))
	case MaxSigned:
		return uint64(max(int64(old), int64(value)))
	case MinUnsigned:
		return min(old, value)
	case MaxUnsigned:
		return max(old, value)
	case Increment:
		if old >= value {
			return 0
		}
		return old + 1
	case Decrement:
		if old == 0 || old > value {
			return value
		}
		return old - 1
	}
	return old + value
}

// Apply combines two values of at most 32 bits. Minimum and maximum ignore a
// NaN, and keep the old value of two equal ones.
func (op CombineOp) Apply(old, value uint32) uint32 {
	switch {
	case op <= Decrement:
		// Extending the sign keeps both the signed and the unsigned order.
		return uint32(op.Apply64(uint64(int32(old)), uint64(int32(value))))
	case op <= MaxF32:
		return combineFloats(op-AddF32, old, value, math.Float32frombits, math.Float32bits)
	case op <= MaxF16:
		return combineFloats(op-AddF16, old&0xffff, value&0xffff, FromHalf, ToHalf)
	case op <= MaxBF16:
		return combineFloats(op-AddBF16, old&0xffff, value&0xffff, fromBfloat, toBfloat)
	}
	single := op - AddF16x2 + AddF16
	return single.Apply(old, value) | single.Apply(old>>16, value>>16)<<16
}

// combineFloats adds (which is 0), or takes the minimum (1) or the maximum (2).
func combineFloats(which CombineOp, old, value uint32, widen func(uint32) float32, narrow func(float32) uint32) uint32 {
	a, b := widen(old), widen(value)
	switch {
	case which == 0:
		return narrow(a + b)
	case math.IsNaN(float64(a)), which == 1 && b < a, which == 2 && b > a:
		return value
	}
	return old
}

const narrowNaN = 0x7fff

// FromHalf does the import half_to_float.
func FromHalf(bits uint32) float32 { return float16.Frombits(uint16(bits)).Float32() }

func fromBfloat(bits uint32) float32 { return bfloat16.ToFloat32(uint16(bits)) }

// ToHalf does the import float_to_half.
func ToHalf(f float32) uint32 {
	if math.IsNaN(float64(f)) {
		return narrowNaN
	}
	return uint32(float16.Fromfloat32(f).Bits())
}

func toBfloat(f float32) uint32 {
	if math.IsNaN(float64(f)) {
		return narrowNaN
	}
	return uint32(bfloat16.FromFloat32(f))
}
