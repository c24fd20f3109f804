package ssa

import (
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// No step of these conversions multiplies a subnormal float, on which some processors are slow.
// They avoid shifts too, for each of which wazero writes four instructions.

const (
	// halfShift is how many more bits a float's mantissa has, and halfScale the ratio of the two formats' ranges.
	halfShift = 13
	halfScale = 1 << 112
	// leastNormalHalf and halfOverflow bound the halves that have all their bits.
	leastNormalHalf = 0x1p-14
	halfOverflow    = 0x1p16

	halfSign      = 0x8000
	floatSign     = math.MinInt32
	floatExponent = 0x7f800000
)

// FromHalf builds the code for wasm.F32FromHalf.
func (b *Builder) FromHalf(bits *ir.Value) *ir.Value {
	bits = b.With(wasm.I32And, bits, 0xffff)
	// By way of float's top exponents, so that infinity and NaN stay what they are. They cover the sign.
	size := b.Op(wasm.F32Mul, b.asFloat(b.With(wasm.I32Or, b.With(wasm.I32Shl, bits, halfShift), 0x70000000)), b.float(1.0/halfScale))
	// A subnormal has no leading 1, and its exponent is that of the least normal.
	size = b.atMost(size, b.Op(wasm.F32Sub, b.Op(wasm.F32Add, size, size), b.float(leastNormalHalf)))
	return b.asFloat(b.Op(wasm.I32Or, b.asBits(size), b.onlyIf(b.With(wasm.I32GtS, bits, halfSign-1), floatSign)))
}

// ToHalf builds the code for wasm.I32HalfFromF32.
func (b *Builder) ToHalf(x *ir.Value) *ir.Value {
	size, binade := b.halfBinade(x)
	// Adding this rounds to the half's steps, and counts them on from its exponent in the low bits.
	exponentBias := int64(math.Float32bits(leastNormalHalf) >> halfShift)
	aligner := b.With(wasm.I32Add, b.Add(binade, b.With(wasm.I32ShrU, binade, halfShift)), halfShift<<23-exponentBias)
	return b.signedUnlessNaN(x, b.asBits(b.Op(wasm.F32Add, size, b.asFloat(aligner))), narrowNaN, b.onlyIf(b.With(wasm.I32LtS, b.asBits(x), 0), halfSign))
}

// RoundToHalf is FromHalf of ToHalf, in little more than half their operations.
func (b *Builder) RoundToHalf(x *ir.Value) *ir.Value {
	size, binade := b.halfBinade(x)
	aligner := b.asFloat(b.With(wasm.I32Add, binade, halfShift<<23))
	size = b.Op(wasm.F32Sub, b.Op(wasm.F32Add, size, aligner), aligner)
	// What overflows a half overflows here too.
	size = b.Op(wasm.F32Mul, b.Op(wasm.F32Mul, size, b.float(halfScale)), b.float(1.0/halfScale))
	nan := int64(math.Float32bits(hostabi.FromHalf(narrowNaN)))
	return b.asFloat(b.signedUnlessNaN(x, b.asBits(size), nan, b.With(wasm.I32And, b.asBits(x), floatSign)))
}

// halfBinade gives x's size, up to where halves overflow, and the bits of the power of two that sets its step.
func (b *Builder) halfBinade(x *ir.Value) (size, binade *ir.Value) {
	size = b.atMost(b.asFloat(b.With(wasm.I32And, b.asBits(x), math.MaxInt32)), b.float(halfOverflow))
	binade, least := b.With(wasm.I32And, b.asBits(size), floatExponent), b.asBits(b.float(leastNormalHalf))
	return size, b.Choose(b.Op(wasm.I32GtU, binade, least), binade, least)
}

// signedUnlessNaN keeps of a magnitude the bits that the format's NaN has set, which is also what it gives for a NaN.
func (b *Builder) signedUnlessNaN(x, magnitude *ir.Value, nan int64, sign *ir.Value) *ir.Value {
	isNaN := b.Op(wasm.F32Ne, x, x)
	magnitude = b.With(wasm.I32And, b.Op(wasm.I32Or, magnitude, b.onlyIf(isNaN, -1)), nan)
	return b.Op(wasm.I32Or, magnitude, b.Choose(isNaN, b.I32(0), sign))
}

func (b *Builder) onlyIf(condition *ir.Value, bits int) *ir.Value {
	return b.Choose(condition, b.I32(bits), b.I32(0))
}

// atMost keeps x if it is NaN. A group does it in one instruction.
func (b *Builder) atMost(x, limit *ir.Value) *ir.Value {
	return b.Choose(b.Op(wasm.F32Lt, limit, x), limit, x)
}
