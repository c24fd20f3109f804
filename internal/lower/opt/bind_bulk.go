package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// needsLoop reports whether a copy or fill has too many pieces for straight code.
func (b binder) needsLoop(size *ir.Value) bool {
	const mostPieces = 128
	return size.Op != ir.Const || size.Aux > mostPieces*uint64(unitOf(size)) || b.NumValues > ssa.MaxValues/4
}

// unitOf is the size of the pieces in which size bytes are moved.
func unitOf(size *ir.Value) uint8 { return 1 << min(ssa.LowZeros(size, ssa.FactDepth), 2) }

// copyMemory is memmove as ordinary accesses, which the later passes can promote, vectorise
// and check. Straight code reads all before it writes, and a loop runs backwards if the ranges
// overlap.
func (b binder) copyMemory(to, from, size *ir.Value) {
	unit := unitOf(size)
	load, store := ssa.PlainLoad(wasm.I32, unit, false), ssa.PlainStore(wasm.I32, unit)
	if !b.needsLoop(size) {
		var pieces []*ir.Value
		for offset := int64(0); offset < int64(size.Aux); offset += int64(unit) {
			pieces = append(pieces, b.Op(load, b.With(wasm.I32Add, from, offset)))
		}
		for i, piece := range pieces {
			b.Op(store, b.With(wasm.I32Add, to, int64(i)*int64(unit)), piece)
		}
		return
	}
	overlaps := b.Op(wasm.I32LtU, b.Op(wasm.I32Sub, to, from), size)
	b.eachPiece(size, unit, func(done *ir.Value) {
		offset := b.Choose(overlaps, b.With(wasm.I32Sub, b.Op(wasm.I32Sub, size, done), int64(unit)), done)
		b.Op(store, b.Add(to, offset), b.Op(load, b.Add(from, offset)))
	})
}

func (b binder) fillMemory(to, value, size *ir.Value) {
	unit := unitOf(size)
	pattern := b.With(wasm.I32Mul, b.With(wasm.I32And, value, 0xff), 0x01010101)
	fill := func(offset *ir.Value) { b.Op(ssa.PlainStore(wasm.I32, unit), b.Add(to, offset), pattern) }
	if b.needsLoop(size) {
		b.eachPiece(size, unit, fill)
		return
	}
	for offset := 0; offset < int(size.Aux); offset += int(unit) {
		fill(b.Constant(size.Type, uint64(offset)))
	}
}

// eachPiece builds a loop over the offsets below a size that is a multiple of the unit.
func (b binder) eachPiece(size *ir.Value, unit uint8, do func(offset *ir.Value)) {
	// A size that cannot fit, such as a negative one, faults at once and not after 2 GiB.
	b.Rarely(b.With(wasm.I32GtU, size, machine.WindowSize), func() {
		b.Op(wasm.I32Store8, b.Constant(size.Type, uint64(b.Config.Base)+machine.WindowSize), b.I32(0))
	})
	b.When(b.With(wasm.I32Ne, size, 0), func() { b.CountedLoop(b.Constant(size.Type, 0), size, int(unit), do) })
}
