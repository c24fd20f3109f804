package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// load gives the parts of a load's result. An inactive lane may read, but must not trap.
func (m *memory) load(a access) []*ir.Value {
	t := a.op.Info().Result
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return m.instruction(a, a.op, args[0], 0) }
	switch {
	case a.address.IsUniform():
		return []*ir.Value{one(nil, a.address.parts)}
	case a.perhapsSorted:
		return m.loadSorted(a, one)
	case a.address.Varying:
		return m.ifContiguous(a, m.loadRegular, func() []*ir.Value {
			// Inactive lanes read the first byte that there is.
			address := a.address
			address.parts = m.activeOnly(address.parts)
			return m.everyLane(t, []operand{address}, one)
		})
	case m.base != 0 || a.private:
		// Inactive lanes are near an active one, so the guards keep them within memory.
		return m.loadRegular(a)
	}
	return m.Either(m.isFull(),
		func() []*ir.Value { return m.loadRegular(a) },
		func() []*ir.Value { return m.eachLaneInLoop(t, []operand{a.address}, one) })
}

// loadSorted gathers for a full group, unless its addresses turn out to be a run or all the same.
func (m *memory) loadSorted(a access, one laneFunc) []*ir.Value {
	t, addresses := a.op.Info().Result, []operand{a.address}
	span := m.Op(wasm.I32Sub, m.lane(a.address, m.width-1), m.lane(a.address, 0))
	gather := func() []*ir.Value { return m.eachLaneInLoop(t, addresses, one) }
	// One product is zero for both spans, and for a few others that the full tests refuse.
	return m.Either(m.Op(wasm.I32Mul, span, m.With(wasm.I32Sub, span, int64(m.width-1)*a.size())),
		func() []*ir.Value { return m.everyLane(t, addresses, one) },
		func() []*ir.Value {
			return m.ifRun(a, a.size(), m.loadRegular, func() []*ir.Value { return m.ifRun(a, 0, m.loadRegular, gather) })
		})
}

// loadRegular reads all lanes, at constant offsets from one base.
func (m *memory) loadRegular(a access) (vectors []*ir.Value) {
	t := a.op.Info().Result
	base, offsets := m.fromLowest(a.address)
	scalars, known := map[int64]*ir.Value{}, map[[ssa.Quad]int64]*ir.Value{}
	for chunk := range slices.Chunk(offsets, ssa.LanesPerVector(t)) {
		var key [ssa.Quad]int64
		copy(key[:], chunk)
		if known[key] == nil {
			known[key] = m.loadVector(a, base, chunk, scalars)
		}
		vectors = append(vectors, known[key])
	}
	return vectors
}

// loadVector reads one vector's lanes with the fewest instructions: one load, loads and a
// shuffle, or scalars, which lanes with the same offset share.
func (m *memory) loadVector(a access, base *ir.Value, offsets []int64, scalars map[int64]*ir.Value) *ir.Value {
	size, lowest := a.size(), slices.Min(offsets)
	switch contiguous := isRun(offsets, size); {
	case contiguous && size >= 4:
		return m.instruction(a, wasm.V128Load, base, lowest)
	case contiguous && a.op == wasm.I32Load16S:
		return m.instruction(a, wasm.V128Load16x4S, base, lowest)
	case contiguous && a.op == wasm.I32Load16U:
		return m.instruction(a, wasm.V128Load16x4U, base, lowest)
	case contiguous && a.op == wasm.I32Load8S:
		return m.Op(wasm.I32x4ExtendLowI16x8S, m.Op(wasm.I16x8ExtendLowI8x16S, m.instruction(a, wasm.V128Load32Zero, base, lowest)))
	case contiguous:
		return m.Op(wasm.I32x4ExtendLowI16x8U, m.Op(wasm.I16x8ExtendLowI8x16U, m.instruction(a, wasm.V128Load32Zero, base, lowest)))
	}
	if words, span := wordsOf(offsets); size == 4 && span == ssa.Quad {
		return m.Permute(m.instruction(a, wasm.V128Load, base, lowest), 4, words...)
	} else if size == 4 && span > ssa.Quad && span <= 2*ssa.Quad {
		// The second vector ends with the last word, so that nothing past it is touched.
		for i, word := range words {
			if word >= ssa.Quad {
				words[i] += 2*ssa.Quad - span
			}
		}
		return m.ShuffleWords(m.instruction(a, wasm.V128Load, base, lowest), m.instruction(a, wasm.V128Load, base, lowest+4*int64(span-ssa.Quad)), words...)
	}
	lanes := make([]*ir.Value, len(offsets))
	for i, offset := range offsets {
		if scalars[offset] == nil {
			scalars[offset] = m.instruction(a, a.op, base, offset)
		}
		lanes[i] = scalars[offset]
	}
	return m.Pack(lanes)[0]
}
