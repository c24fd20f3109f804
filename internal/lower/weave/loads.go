package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

func (w *weaver) load(a access) []*ir.Value {
	t := a.op.Info().Result
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return w.instruction(a, a.op, args[0], 0) }
	switch {
	case a.address.IsUniform():
		return []*ir.Value{one(nil, a.address.parts)}
	case a.address.Varying:
		return w.ifContiguous(a, w.loadRegular, func() []*ir.Value {
			// Inactive lanes read the first byte that there is.
			address := a.address
			if w.mask != w.fullMask() {
				address.parts = w.Zip(wasm.V128And, address.parts, w.expandMask(w.mask))
			}
			return w.everyLane(t, []operand{address}, one)
		})
	case w.Config.Base != 0 || a.private:
		// Inactive lanes are near an active one, so the guards keep them within memory.
		return w.loadRegular(a)
	}
	return w.Either(w.isFull(),
		func() []*ir.Value { return w.loadRegular(a) },
		func() []*ir.Value { return w.eachLaneInLoop(t, []operand{a.address}, one) })
}

// loadRegular reads all lanes, at constant offsets from one base.
func (w *weaver) loadRegular(a access) (vectors []*ir.Value) {
	t := a.op.Info().Result
	base, offsets := w.fromLowest(a.address)
	scalars, known := map[int64]*ir.Value{}, map[[ssa.Quad]int64]*ir.Value{}
	for chunk := range slices.Chunk(offsets, ssa.LanesPerVector(t)) {
		var key [ssa.Quad]int64
		copy(key[:], chunk)
		if known[key] == nil {
			known[key] = w.loadVector(a, base, chunk, scalars)
		}
		vectors = append(vectors, known[key])
	}
	return vectors
}

func (w *weaver) loadVector(a access, base *ir.Value, offsets []int64, scalars map[int64]*ir.Value) *ir.Value {
	size, lowest := a.size(), slices.Min(offsets)
	switch contiguous := isRun(offsets, size); {
	case contiguous && size >= 4:
		return w.instruction(a, wasm.V128Load, base, lowest)
	case contiguous && a.op == wasm.I32Load16S:
		return w.instruction(a, wasm.V128Load16x4S, base, lowest)
	case contiguous && a.op == wasm.I32Load16U:
		return w.instruction(a, wasm.V128Load16x4U, base, lowest)
	case contiguous && a.op == wasm.I32Load8S:
		return w.Op(wasm.I32x4ExtendLowI16x8S, w.Op(wasm.I16x8ExtendLowI8x16S, w.instruction(a, wasm.V128Load32Zero, base, lowest)))
	case contiguous:
		return w.Op(wasm.I32x4ExtendLowI16x8U, w.Op(wasm.I16x8ExtendLowI8x16U, w.instruction(a, wasm.V128Load32Zero, base, lowest)))
	}
	if words, span := wordsOf(offsets); size == 4 && span == ssa.Quad {
		return w.Permute(w.instruction(a, wasm.V128Load, base, lowest), 4, words...)
	} else if size == 4 && span > ssa.Quad && span <= 2*ssa.Quad {
		// The second vector ends with the last word, so that nothing past it is touched.
		for i, word := range words {
			if word >= ssa.Quad {
				words[i] += 2*ssa.Quad - span
			}
		}
		return w.ShuffleWords(w.instruction(a, wasm.V128Load, base, lowest), w.instruction(a, wasm.V128Load, base, lowest+4*int64(span-ssa.Quad)), words...)
	}
	lanes := make([]*ir.Value, len(offsets))
	for i, offset := range offsets {
		if scalars[offset] == nil {
			scalars[offset] = w.instruction(a, a.op, base, offset)
		}
		lanes[i] = scalars[offset]
	}
	return w.Pack(lanes)[0]
}
