package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

const vectorSize = 16

// load gives the parts of a load's result. An inactive lane may read, but must not trap.
func (m *memory) load(a access) []*ir.Value {
	if a.op == wasm.I32Load && !a.address.IsUniform() {
		// A float goes from memory into a lane without passing through an integer register.
		a.op = wasm.F32Load
	}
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
			a.address.parts = m.activeOnly(a.address.parts)
			return m.gather(a)
		})
	case m.isGuarded(a):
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
	inLoop := func() []*ir.Value { return m.eachLaneInLoop(t, addresses, one) }
	// One product is zero for both spans, and for a few others that the full tests refuse.
	return m.Either(m.Op(wasm.I32Mul, span, m.With(wasm.I32Sub, span, int64(m.width-1)*a.size())),
		func() []*ir.Value { return m.gather(a) },
		func() []*ir.Value {
			return m.ifRun(a, a.size(), m.loadRegular, func() []*ir.Value { return m.ifRun(a, 0, m.loadRegular, inLoop) })
		})
}

// gather reads all lanes, each at an address of its own.
func (m *memory) gather(a access) (vectors []*ir.Value) {
	for first := 0; first < m.width; first += ssa.LanesPerVector(a.op.Info().Result) {
		vectors = append(vectors, m.loadLanes(a, func(op ir.Op, lane int) *ir.Value {
			return m.instruction(a, op, m.lane(a.address, first+lane), 0)
		}))
	}
	return vectors
}

// loadLanes fills one vector. Each scalar goes in at once, or a group's would take all the registers.
func (m *memory) loadLanes(a access, load func(op ir.Op, lane int) *ir.Value) *ir.Value {
	t, vector, first := a.op.Info().Result, m.Constant(wasm.V128, 0), 0
	if a.op == wasm.F32Load && a.isOfDevice() {
		vector, first = load(wasm.V128Load32Zero, 0), 1
	}
	for lane := first; lane < ssa.LanesPerVector(t); lane++ {
		vector = m.OpAux(ssa.LaneOpsOf[t].Replace, uint64(lane), vector, load(a.op, lane))
	}
	return vector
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
			known[key] = m.loadVector(a, base, chunk, slices.Max(offsets)+a.size(), scalars)
		}
		vectors = append(vectors, known[key])
	}
	return vectors
}

// loadVector reads one vector's lanes with the fewest instructions: one load, loads and a
// shuffle, or scalars, which lanes with the same offset share. It touches nothing from the offset end on.
func (m *memory) loadVector(a access, base *ir.Value, offsets []int64, end int64, scalars map[int64]*ir.Value) *ir.Value {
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
	if spread := slices.Max(offsets) - lowest; size <= 4 && spread > 0 && spread+size <= vectorSize && end >= vectorSize {
		start := min(lowest, end-vectorSize)
		return m.pickBytes(a, m.instruction(a, wasm.V128Load, base, start), start, offsets)
	}
	if words, span := wordsOf(offsets); size == 4 && span > ssa.Quad && span <= 2*ssa.Quad {
		// The second vector ends with the last word, so that nothing past it is touched.
		for i, word := range words {
			if word >= ssa.Quad {
				words[i] += 2*ssa.Quad - span
			}
		}
		return m.ShuffleWords(m.instruction(a, wasm.V128Load, base, lowest), m.instruction(a, wasm.V128Load, base, lowest+4*int64(span-ssa.Quad)), words...)
	}
	if areApart(offsets, size) {
		return m.loadLanes(a, func(op ir.Op, lane int) *ir.Value { return m.instruction(a, op, base, offsets[lane]) })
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

// pickBytes makes 32-bit lanes of what they read from a vector, which has the bytes from the offset start on.
func (m *memory) pickBytes(a access, vector *ir.Value, start int64, offsets []int64) *ir.Value {
	const zero = 0x80
	places, below := slices.Repeat([]int{zero}, vectorSize), 0
	if a.op.Info().Signed {
		below = 4 - int(a.size())
	}
	for lane, offset := range offsets {
		for i := range int(a.size()) {
			places[4*lane+below+i] = int(offset-start) + i
		}
	}
	return m.Op(wasm.I32x4ShrS, m.Permute(vector, 1, places...), m.I32(8*below))
}
