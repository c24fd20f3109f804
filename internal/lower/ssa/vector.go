package ssa

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// MaxWidth is the most lanes in a group.
	MaxWidth = 16
	// Quad is the number of 32-bit lanes in a vector.
	Quad = 4
	// Registers is how many vectors can be live at once.
	Registers = 14
)

// LaneOps are the instructions that move scalars of one type into and out of vectors.
type LaneOps struct{ Splat, Extract, Replace ir.Op }

// LaneOpsOf has them for each scalar type.
var LaneOpsOf = map[ir.Type]LaneOps{
	wasm.I32: {wasm.I32x4Splat, wasm.I32x4ExtractLane, wasm.I32x4ReplaceLane},
	wasm.I64: {wasm.I64x2Splat, wasm.I64x2ExtractLane, wasm.I64x2ReplaceLane},
	wasm.F32: {wasm.F32x4Splat, wasm.F32x4ExtractLane, wasm.F32x4ReplaceLane},
	wasm.F64: {wasm.F64x2Splat, wasm.F64x2ExtractLane, wasm.F64x2ReplaceLane},
}

// LanesPerVector is how many values of a type fit in 16 bytes.
func LanesPerVector(t ir.Type) int { return 16 / int(t.Size()) }

// RepeatValue gives a list that has v in every place, as an operand for Zip.
func RepeatValue(v *ir.Value, count int) []*ir.Value { return slices.Repeat([]*ir.Value{v}, count) }

// Splat gives a vector with v in every lane.
func (b *Builder) Splat(v *ir.Value) *ir.Value { return b.Op(LaneOpsOf[v.Type].Splat, v) }

// Extract gives one lane of a group's vectors.
func (b *Builder) Extract(t ir.Type, vectors []*ir.Value, lane int) *ir.Value {
	per := LanesPerVector(t)
	return b.OpAux(LaneOpsOf[t].Extract, uint64(lane%per), vectors[lane/per])
}

// Pack makes vectors of scalars.
func (b *Builder) Pack(lanes []*ir.Value) (vectors []*ir.Value) {
	t := lanes[0].Type
	for chunk := range slices.Chunk(lanes, LanesPerVector(t)) {
		vector := b.Constant(wasm.V128, 0)
		if slices.ContainsFunc(chunk, func(v *ir.Value) bool { return v != chunk[0] }) {
			for lane, v := range chunk {
				vector = b.OpAux(LaneOpsOf[t].Replace, uint64(lane), vector, v)
			}
		} else {
			vector = b.Splat(chunk[0])
		}
		vectors = append(vectors, vector)
	}
	return vectors
}

// bytePattern numbers the bytes of the given pieces, which are repeated to fill a vector.
func bytePattern(pieceSize int, pieces ...int) (pattern vector) {
	for i := range pattern {
		pattern[i] = byte(pieces[i/pieceSize%len(pieces)]*pieceSize + i%pieceSize)
	}
	return pattern
}

// ShuffleWords picks four of the eight 32-bit lanes of x and y.
func (b *Builder) ShuffleWords(x, y *ir.Value, words ...int) *ir.Value {
	return b.OpAux(wasm.I8x16Shuffle, b.indexOf(bytePattern(4, words...)), x, y)
}

// Permute picks pieces of one vector.
func (b *Builder) Permute(x *ir.Value, pieceSize int, pieces ...int) *ir.Value {
	return b.Op(wasm.I8x16Swizzle, x, b.intern(wasm.V128Const, wasm.V128, b.indexOf(bytePattern(pieceSize, pieces...))))
}

// Zip applies an operation to the corresponding vectors of its operands.
func (b *Builder) Zip(op ir.Op, operands ...[]*ir.Value) []*ir.Value {
	results := make([]*ir.Value, len(operands[0]))
	for i := range results {
		args := make([]*ir.Value, len(operands))
		for j, vectors := range operands {
			args[j] = vectors[i]
		}
		results[i] = b.Op(op, args...)
	}
	return results
}

// ZipWith applies an operation to each vector and one more operand.
func (b *Builder) ZipWith(op ir.Op, vectors []*ir.Value, operand *ir.Value) []*ir.Value {
	return b.Zip(op, vectors, RepeatValue(operand, len(vectors)))
}

// CombineVectors combines several vectors into one.
func (b *Builder) CombineVectors(op ir.Op, vectors []*ir.Value) *ir.Value {
	all := vectors[0]
	for _, vector := range vectors[1:] {
		all = b.Op(op, all, vector)
	}
	return all
}

// PackWords makes one vector of each two, from the given words.
func (b *Builder) PackWords(vectors []*ir.Value, words ...int) (results []*ir.Value) {
	for pair := range slices.Chunk(vectors, 2) {
		results = append(results, b.ShuffleWords(pair[0], pair[1], words...))
	}
	return results
}

// LowWords narrows 64-bit lanes to 32 bits.
func (b *Builder) LowWords(vectors []*ir.Value) []*ir.Value { return b.PackWords(vectors, 0, 2, 4, 6) }

// Widen converts 32-bit lanes to 64 bits, with an operation that takes a vector's low half.
func (b *Builder) Widen(op ir.Op, vectors []*ir.Value) (results []*ir.Value) {
	for _, x := range vectors {
		results = append(results, b.Op(op, x), b.Op(op, b.Permute(x, 8, 1)))
	}
	return results
}

// SelectLanes picks by masks with 32 bits per lane.
func (b *Builder) SelectLanes(t ir.Type, masks, ifSet, ifClear []*ir.Value) []*ir.Value {
	if t.Size() == 8 {
		var wide []*ir.Value
		for _, mask := range masks {
			wide = append(wide, b.Permute(mask, 4, 0, 0, 1, 1), b.Permute(mask, 4, 2, 2, 3, 3))
		}
		masks = wide
	}
	return b.Zip(wasm.V128Bitselect, ifSet, ifClear, masks)
}

func (b *Builder) isZeroVector(v *ir.Value) bool {
	return v.Op == wasm.V128Const && b.Vectors[v.Aux] == vector{}
}

// foldVector mostly removes what masks leave behind: double negations, and selects of zero.
func (b *Builder) foldVector(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[min(1, len(v.Args)-1)]
	switch lanes, scalarResult := LaneOpsOf[v.Type]; {
	case x.Op == ir.Const && v.Op == LaneOpsOf[x.Type].Splat:
		return b.VectorOf(x.Type, int64(x.Aux))
	case scalarResult && v.Op == lanes.Extract:
		return b.foldExtract(v.Type, x, v.Aux)
	case (v.Op == wasm.I32x4Add || v.Op == wasm.I64x2Add) && b.isZeroVector(y):
		return x
	case v.Op == wasm.I32x4Add && x.Op == v.Op && IsConst(y) && IsConst(x.Args[1]):
		sums := make([]int64, Quad)
		for lane := range uint64(Quad) {
			sums[lane] = int64(b.foldExtract(wasm.I32, x.Args[1], lane).Aux + b.foldExtract(wasm.I32, y, lane).Aux)
		}
		return b.Op(v.Op, x.Args[0], b.VectorOf(wasm.I32, sums...))
	case v.Op == wasm.I32x4Shl && (IsConstOf(y, 1) || IsConstOf(y, 2)):
		// A shift takes its count from a register, which wazero fills each time.
		return b.Op(wasm.I32x4Shl, b.Op(wasm.I32x4Add, x, x), b.I32(int(y.Aux)-1))
	case v.Op >= wasm.I32x4Shl && v.Op <= wasm.I32x4ShrU && IsConstOf(y, 0):
		return x
	case v.Op == wasm.F64x2PromoteLowF32x4:
		if half := b.lowHalfOf(x); half != x {
			return b.Op(v.Op, half)
		}
	case v.Op == wasm.V128Not && x.Op == wasm.V128Not:
		return x.Args[0]
	case v.Op == wasm.V128And || v.Op == wasm.V128Andnot || v.Op == wasm.V128Or:
		return b.foldNegations(v.Op, x, y)
	case v.Op != wasm.V128Bitselect:
	case x == y:
		return x
	case v.Args[2].Op == wasm.V128Not:
		return b.Op(v.Op, y, x, v.Args[2].Args[0])
	case b.isZeroVector(y) && x == b.VectorOf(wasm.I32, -1):
		return v.Args[2]
	case b.isZeroVector(y):
		return b.Op(wasm.V128And, x, v.Args[2])
	case b.isZeroVector(x):
		return b.Op(wasm.V128Andnot, y, v.Args[2])
	}
	return nil
}

// foldNegations moves a negation out of logic, to where a select or a branch takes it for nothing.
func (b *Builder) foldNegations(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case y.Op == wasm.V128Not && op == wasm.V128And:
		return b.Op(wasm.V128Andnot, x, y.Args[0])
	case y.Op == wasm.V128Not && op == wasm.V128Andnot:
		return b.Op(wasm.V128And, x, y.Args[0])
	case y.Op == wasm.V128Not:
		return b.Op(wasm.V128Not, b.Op(wasm.V128Andnot, y.Args[0], x))
	case x.Op != wasm.V128Not:
		return nil
	case op == wasm.V128Andnot:
		return b.Op(wasm.V128Not, b.Op(wasm.V128Or, x.Args[0], y))
	}
	return b.Op(op, y, x)
}

// lowHalfOf gives a vector with the same low half as x. It undoes the packing of narrowed
// lanes, so that a chain of operations on doubles keeps its pairs apart.
func (b *Builder) lowHalfOf(x *ir.Value) *ir.Value {
	isPacked := func(v *ir.Value) bool {
		return v.Op == wasm.I8x16Shuffle && b.Vectors[v.Aux] == bytePattern(4, 0, 1, 4, 5)
	}
	switch {
	case isPacked(x):
		return x.Args[0]
	case x.Op == wasm.I8x16Swizzle && isPacked(x.Args[0]) && x.Args[1].Op == wasm.V128Const && b.Vectors[x.Args[1].Aux] == bytePattern(8, 1):
		return x.Args[0].Args[1]
	}
	return x
}

// foldExtract looks through the making of a vector, so that scalar results need not pass
// through one.
func (b *Builder) foldExtract(t ir.Type, x *ir.Value, lane uint64) *ir.Value {
	switch ops := LaneOpsOf[t]; {
	case x.Op == ops.Splat, x.Op == ops.Replace && x.Aux == lane:
		return x.Args[len(x.Args)-1]
	case x.Op == ops.Replace:
		return b.OpAux(ops.Extract, lane, x.Args[0])
	case x.Op == wasm.V128Const:
		var bits [8]byte
		copy(bits[:], b.Vectors[x.Aux][lane*uint64(t.Size()):])
		return b.Constant(t, binary.LittleEndian.Uint64(bits[:]))
	}
	return nil
}
