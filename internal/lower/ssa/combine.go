package ssa

import (
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

var keepsOld = map[hostabi.CombineOp]ir.Op{
	hostabi.MinSigned: wasm.I32LtS, hostabi.MaxSigned: wasm.I32GtS, hostabi.MinUnsigned: wasm.I32LtU, hostabi.MaxUnsigned: wasm.I32GtU,
}

// Combine builds the code for hostabi.CombineOp.Apply, or Apply64 for 64-bit operands.
func (b *Builder) Combine(op hostabi.CombineOp, old, v *ir.Value) *ir.Value {
	low := func(x *ir.Value) *ir.Value { return b.With(wasm.I32And, x, 0xffff) }
	switch {
	case op == hostabi.AddInt:
		return b.Add(old, v)
	case op == hostabi.Increment:
		return b.Choose(b.Op(wasm.I32GeU, old, v), b.Constant(v.Type, 0), b.With(wasm.I32Add, old, 1))
	case op == hostabi.Decrement:
		less := b.With(wasm.I32Sub, old, 1)
		return b.Choose(b.Op(wasm.I32GeU, less, v), v, less)
	case op < hostabi.AddF32:
		return b.Choose(b.Op(keepsOld[op], old, v), old, v)
	case op <= hostabi.MaxF32:
		return b.combineFloats(op-hostabi.AddF32, old, v, b.asFloat, b.asBits)
	case op <= hostabi.MaxF16:
		return b.combineFloats(op-hostabi.AddF16, low(old), low(v), b.FromHalf, b.ToHalf)
	case op <= hostabi.MaxBF16:
		return b.combineFloats(op-hostabi.AddBF16, low(old), low(v), b.fromBfloat, b.toBfloat)
	}
	single := op - hostabi.AddF16x2 + hostabi.AddF16
	high := b.Combine(single, b.With(wasm.I32ShrU, old, 16), b.With(wasm.I32ShrU, v, 16))
	return b.Op(wasm.I32Or, b.Combine(single, old, v), b.With(wasm.I32Shl, high, 16))
}

// JoinShares applies the operation of an OpShare to scalars.
func (b *Builder) JoinShares(op ir.Op, x, y *ir.Value) *ir.Value {
	if op == wasm.I32GtU {
		return b.Combine(hostabi.MaxUnsigned, x, y)
	}
	return b.Op(op, x, y)
}

// combineFloats adds (which is 0), or takes the minimum (1) or the maximum (2).
func (b *Builder) combineFloats(which hostabi.CombineOp, old, v *ir.Value, widen, narrow func(*ir.Value) *ir.Value) *ir.Value {
	x, y := widen(old), widen(v)
	if which == 0 {
		return narrow(b.Op(wasm.F32Add, x, y))
	}
	better := b.Op([]ir.Op{wasm.F32Lt, wasm.F32Gt}[which-1], y, x)
	return b.Choose(b.Op(wasm.I32Or, b.Op(wasm.F32Ne, x, x), better), v, old)
}

func (b *Builder) asFloat(bits *ir.Value) *ir.Value { return b.Reinterpret(bits, wasm.F32) }
func (b *Builder) asBits(x *ir.Value) *ir.Value     { return b.Reinterpret(x, wasm.I32) }

func (b *Builder) float(x float32) *ir.Value {
	return b.Constant(wasm.F32, uint64(math.Float32bits(x)))
}

const narrowNaN = 0x7fff

func (b *Builder) fromBfloat(bits *ir.Value) *ir.Value {
	return b.asFloat(b.With(wasm.I32Shl, bits, 16))
}

// roundOff drops the low bits of an integer, rounding to nearest and ties to even.
func (b *Builder) roundOff(bits *ir.Value, dropped int64) *ir.Value {
	odd := b.With(wasm.I32And, b.With(wasm.I32ShrU, bits, dropped), 1)
	return b.With(wasm.I32ShrU, b.With(wasm.I32Add, b.Add(bits, odd), 1<<(dropped-1)-1), dropped)
}

func (b *Builder) toBfloat(x *ir.Value) *ir.Value {
	return b.Choose(b.Op(wasm.F32Ne, x, x), b.I32(narrowNaN), b.roundOff(b.asBits(x), 16))
}
