package lower

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const (
	// maxWidth is the most lanes in a group.
	maxWidth = 16
	// quad is the number of 32-bit lanes in a vector.
	quad = 4
	// registers is how many vectors can be live at once.
	registers = 14
)

// laneOps are the instructions that move scalars of one type into and out of vectors.
type laneOps struct{ splat, extract, replace ir.Op }

var laneOpsOf = map[ir.Type]laneOps{
	i32: {wasm.I32x4Splat, wasm.I32x4ExtractLane, wasm.I32x4ReplaceLane},
	i64: {wasm.I64x2Splat, wasm.I64x2ExtractLane, wasm.I64x2ReplaceLane},
	f32: {wasm.F32x4Splat, wasm.F32x4ExtractLane, wasm.F32x4ReplaceLane},
	f64: {wasm.F64x2Splat, wasm.F64x2ExtractLane, wasm.F64x2ReplaceLane},
}

func lanesPerVector(t ir.Type) int { return 16 / int(t.Size()) }

func repeatValue(v *ir.Value, count int) []*ir.Value { return slices.Repeat([]*ir.Value{v}, count) }

func (b *builder) splat(v *ir.Value) *ir.Value { return b.op(laneOpsOf[v.Type].splat, v) }

func (b *builder) extract(t ir.Type, vectors []*ir.Value, lane int) *ir.Value {
	per := lanesPerVector(t)
	return b.opAux(laneOpsOf[t].extract, uint64(lane%per), vectors[lane/per])
}

// pack makes vectors of scalars.
func (b *builder) pack(lanes []*ir.Value) (vectors []*ir.Value) {
	t := lanes[0].Type
	for chunk := range slices.Chunk(lanes, lanesPerVector(t)) {
		vector := b.constant(v128, 0)
		if slices.ContainsFunc(chunk, func(v *ir.Value) bool { return v != chunk[0] }) {
			for lane, v := range chunk {
				vector = b.opAux(laneOpsOf[t].replace, uint64(lane), vector, v)
			}
		} else {
			vector = b.splat(chunk[0])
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

// shuffleWords picks four of the eight 32-bit lanes of x and y.
func (b *builder) shuffleWords(x, y *ir.Value, words ...int) *ir.Value {
	return b.opAux(wasm.I8x16Shuffle, b.indexOf(bytePattern(4, words...)), x, y)
}

// permute picks pieces of one vector.
func (b *builder) permute(x *ir.Value, pieceSize int, pieces ...int) *ir.Value {
	return b.op(wasm.I8x16Swizzle, x, b.intern(wasm.V128Const, v128, b.indexOf(bytePattern(pieceSize, pieces...))))
}

// zip applies an operation to the corresponding vectors of its operands.
func (b *builder) zip(op ir.Op, operands ...[]*ir.Value) []*ir.Value {
	results := make([]*ir.Value, len(operands[0]))
	for i := range results {
		args := make([]*ir.Value, len(operands))
		for j, vectors := range operands {
			args[j] = vectors[i]
		}
		results[i] = b.op(op, args...)
	}
	return results
}

// zipWith applies an operation to each vector and one more operand.
func (b *builder) zipWith(op ir.Op, vectors []*ir.Value, operand *ir.Value) []*ir.Value {
	return b.zip(op, vectors, repeatValue(operand, len(vectors)))
}

// across combines several vectors into one.
func (b *builder) across(op ir.Op, vectors []*ir.Value) *ir.Value {
	all := vectors[0]
	for _, vector := range vectors[1:] {
		all = b.op(op, all, vector)
	}
	return all
}

// halve makes one vector of each two, from the given words.
func (b *builder) halve(vectors []*ir.Value, words ...int) (results []*ir.Value) {
	for pair := range slices.Chunk(vectors, 2) {
		results = append(results, b.shuffleWords(pair[0], pair[1], words...))
	}
	return results
}

// lowWords narrows 64-bit lanes to 32 bits.
func (b *builder) lowWords(vectors []*ir.Value) []*ir.Value { return b.halve(vectors, 0, 2, 4, 6) }

// widen converts 32-bit lanes to 64 bits, with an operation that takes a vector's low half.
func (b *builder) widen(op ir.Op, vectors []*ir.Value) (results []*ir.Value) {
	for _, x := range vectors {
		results = append(results, b.op(op, x), b.op(op, b.permute(x, 8, 1)))
	}
	return results
}

// selectLanes picks by masks with 32 bits per lane.
func (b *builder) selectLanes(t ir.Type, masks, ifSet, ifClear []*ir.Value) []*ir.Value {
	if t.Size() == 8 {
		var wide []*ir.Value
		for _, mask := range masks {
			wide = append(wide, b.permute(mask, 4, 0, 0, 1, 1), b.permute(mask, 4, 2, 2, 3, 3))
		}
		masks = wide
	}
	return b.zip(wasm.V128Bitselect, ifSet, ifClear, masks)
}

func (b *builder) isZeroVector(v *ir.Value) bool {
	return v.Op == wasm.V128Const && b.vectors[v.Aux] == vector{}
}

func (b *builder) foldVector(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[min(1, len(v.Args)-1)]
	switch lanes, scalarResult := laneOpsOf[v.Type]; {
	case x.Op == ir.Const && v.Op == laneOpsOf[x.Type].splat:
		return b.vectorOf(x.Type, int64(x.Aux))
	case scalarResult && v.Op == lanes.extract:
		return b.foldExtract(v.Type, x, v.Aux)
	case (v.Op == wasm.I32x4Add || v.Op == wasm.I64x2Add) && b.isZeroVector(y):
		return x
	case v.Op == wasm.I32x4Add && x.Op == v.Op && isConst(y) && isConst(x.Args[1]):
		sums := make([]int64, quad)
		for lane := range uint64(quad) {
			sums[lane] = int64(b.foldExtract(i32, x.Args[1], lane).Aux + b.foldExtract(i32, y, lane).Aux)
		}
		return b.op(v.Op, x.Args[0], b.vectorOf(i32, sums...))
	case v.Op == wasm.I32x4Shl && (isConstOf(y, 1) || isConstOf(y, 2)):
		// A shift takes its count from a register, which wazero fills each time.
		return b.op(wasm.I32x4Shl, b.op(wasm.I32x4Add, x, x), b.i32(int(y.Aux)-1))
	case v.Op >= wasm.I32x4Shl && v.Op <= wasm.I32x4ShrU && isConstOf(y, 0):
		return x
	case v.Op == wasm.V128Not && x.Op == wasm.V128Not:
		return x.Args[0]
	case v.Op == wasm.V128And && y.Op == wasm.V128Not:
		return b.op(wasm.V128Andnot, x, y.Args[0])
	case v.Op == wasm.V128And && x.Op == wasm.V128Not:
		return b.op(wasm.V128Andnot, y, x.Args[0])
	case v.Op != wasm.V128Bitselect:
	case x == y:
		return x
	case v.Args[2].Op == wasm.V128Not:
		return b.op(v.Op, y, x, v.Args[2].Args[0])
	case b.isZeroVector(y):
		return b.op(wasm.V128And, x, v.Args[2])
	case b.isZeroVector(x):
		return b.op(wasm.V128Andnot, y, v.Args[2])
	}
	return nil
}

func (b *builder) foldExtract(t ir.Type, x *ir.Value, lane uint64) *ir.Value {
	switch ops := laneOpsOf[t]; {
	case x.Op == ops.splat, x.Op == ops.replace && x.Aux == lane:
		return x.Args[len(x.Args)-1]
	case x.Op == ops.replace:
		return b.opAux(ops.extract, lane, x.Args[0])
	case x.Op == wasm.V128Const:
		var bits [8]byte
		copy(bits[:], b.vectors[x.Aux][lane*uint64(t.Size()):])
		return b.constant(t, binary.LittleEndian.Uint64(bits[:]))
	}
	return nil
}
