package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// needsLoop reports whether a copy or fill has too many pieces for straight code.
func (b binder) needsLoop(size *ir.Value) bool {
	const mostPieces = 128
	return size.Op != ir.Const || size.Aux > mostPieces*uint64(unitOf(size)) || b.NumValues > maxValues/4
}

// unitOf is the size of the pieces in which size bytes are moved.
func unitOf(size *ir.Value) uint8 { return 1 << min(lowZeros(size, factDepth), 2) }

func (b binder) copyMemory(to, from, size *ir.Value) {
	unit := unitOf(size)
	load, store := plainLoad(i32, unit, false), plainStore(i32, unit)
	if !b.needsLoop(size) {
		var pieces []*ir.Value
		for offset := int64(0); offset < int64(size.Aux); offset += int64(unit) {
			pieces = append(pieces, b.op(load, b.with(wasm.I32Add, from, offset)))
		}
		for i, piece := range pieces {
			b.op(store, b.with(wasm.I32Add, to, int64(i)*int64(unit)), piece)
		}
		return
	}
	overlaps := b.op(wasm.I32LtU, b.op(wasm.I32Sub, to, from), size)
	b.eachPiece(size, unit, func(done *ir.Value) {
		offset := b.choose(overlaps, b.with(wasm.I32Sub, b.op(wasm.I32Sub, size, done), int64(unit)), done)
		b.op(store, b.add(to, offset), b.op(load, b.add(from, offset)))
	})
}

func (b binder) fillMemory(to, value, size *ir.Value) {
	unit := unitOf(size)
	pattern := b.with(wasm.I32Mul, b.with(wasm.I32And, value, 0xff), 0x01010101)
	fill := func(offset *ir.Value) { b.op(plainStore(i32, unit), b.add(to, offset), pattern) }
	if b.needsLoop(size) {
		b.eachPiece(size, unit, fill)
		return
	}
	for offset := 0; offset < int(size.Aux); offset += int(unit) {
		fill(b.i32(offset))
	}
}

func (b binder) eachPiece(size *ir.Value, unit uint8, do func(offset *ir.Value)) {
	b.when(size, func() { b.count(b.i32(0), size, int(unit), do) })
}
