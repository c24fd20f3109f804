package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// store writes for the active lanes alone. In private memory an inactive lane may write back
// what was there, but elsewhere another core could write in between. Where lanes meet, the
// last one wins.
func (m *memory) store(a access, value operand) {
	if a.op == wasm.I32Store && value.Varying {
		// A float goes from a lane into memory without passing through an integer register.
		a.op, value.t = wasm.F32Store, wasm.F32
	}
	operands := []operand{a.address, value}
	one := func(_ *ir.Value, args []*ir.Value) *ir.Value { return m.instruction(a, a.op, args[0], 0, args[1]) }
	switch {
	case a.address.IsUniform() && operands[1].IsUniform():
		one(nil, []*ir.Value{a.address.parts[0], operands[1].parts[0]})
	case a.address.IsUniform():
		m.eachLaneInLoop(wasm.Void, operands, one)
	case a.address.Varying:
		m.ifContiguous(a,
			func(run access) []*ir.Value {
				if run.private && m.mask != m.fullMask() {
					m.storeBlended(run, operands[1])
				} else {
					m.storeRegular(run, operands[1])
				}
				return nil
			},
			func() []*ir.Value { return m.everyLane(wasm.Void, []operand{m.orSink(a.address), operands[1]}, one) })
	case a.private && areApart(a.address.Offsets, a.size()) && m.mask != m.fullMask():
		blend := func() { m.storeBlended(a, operands[1]) }
		if !a.mostlyFull {
			blend()
			return
		}
		m.Either(m.isFull(), ssa.NoResult(func() { m.storeRegular(a, operands[1]) }), ssa.NoResult(blend))
	default:
		m.Either(m.isFull(), ssa.NoResult(func() { m.storeRegular(a, operands[1]) }), ssa.NoResult(func() { m.storeActive(a, value, one) }))
	}
}

// storeActive writes at constant offsets from one base, for a group that is not full.
func (m *memory) storeActive(a access, value operand, one laneFunc) {
	operands := []operand{a.address, value}
	switch {
	case a.erratic:
		// The end of a loop over the active lanes would be mispredicted.
		each := operand{m.shapes.Anything(), wasm.I32, m.vectorsOfOperand(a.address)}
		m.everyLane(wasm.Void, []operand{m.orSink(each), value}, one)
	case m.width == ssa.Quad || !isRun(a.address.Offsets, a.size()) || !m.isGuarded(a) || len(m.Blocks) > roomyBlocks:
		m.eachLaneInLoop(wasm.Void, operands, one)
	default:
		rest := *m.lanes
		rest.mask = m.storeFullQuads(a, value)
		m.When(rest.mask, func() { rest.eachLaneInLoop(wasm.Void, operands, one) })
	}
}

// roomyBlocks is the size in basic blocks up to which a block's code spends more of them on rare cases.
const roomyBlocks = 2000

// storeFullQuads writes consecutive elements four at a time where all four lanes are active, as
// most are in a group that a border cuts. It gives the lanes that are left. Its base is the first lane's, even if that is inactive.
func (m *memory) storeFullQuads(a access, value operand) (rest *ir.Value) {
	rest, value = m.mask, operand{m.shapes.Anything(), value.t, m.vectorsOfOperand(value)}
	for first := 0; first < m.width; first += ssa.Quad {
		quad, before := int64(1<<ssa.Quad-1)<<first, rest
		rest = m.Either(m.With(wasm.I32Eq, m.With(wasm.I32And, m.mask, quad), quad),
			func() []*ir.Value {
				m.storeLanes(a, value, first, first+ssa.Quad)
				return []*ir.Value{m.With(wasm.I32Xor, before, quad)}
			},
			func() []*ir.Value { return []*ir.Value{before} })[0]
	}
	return rest
}

// orSink sends the inactive lanes to the margin below the core's stacks, which nothing reads.
func (m *memory) orSink(address operand) operand {
	if m.mask != m.fullMask() {
		sink := m.Splat(m.With(wasm.I32Sub, m.field(abi.StateStacks), abi.ScratchMargin/2))
		address.parts = m.SelectLanes(wasm.I32, m.expandMask(m.mask), address.parts, ssa.RepeatValue(sink, len(address.parts)))
	}
	return address
}

// areApart reports whether no two lanes' bytes overlap.
func areApart(offsets []int64, size int64) bool {
	sorted := slices.Sorted(slices.Values(offsets))
	for i := range sorted[1:] {
		if sorted[i+1]-sorted[i] < size {
			return false
		}
	}
	return true
}

// storeBlended writes back what the inactive lanes' places held.
func (m *memory) storeBlended(a access, value operand) {
	old := a
	old.op = ssa.PlainLoad(value.t, uint8(a.size()), false)
	m.storeRegular(a, operand{m.shapes.Anything(), value.t, m.SelectLanes(value.t, m.expandMask(m.mask), m.vectorsOfOperand(value), m.loadRegular(old))})
}

// storeRegular writes all lanes, at constant offsets from one base.
func (m *memory) storeRegular(a access, value operand) { m.storeLanes(a, value, 0, m.width) }

// storeLanes does so for those of some whole vectors.
func (m *memory) storeLanes(a access, value operand, from, end int) {
	base, offsets := m.fromLowest(a.address)
	size, per := a.size(), ssa.LanesPerVector(value.t)
	for first := from; first < end; first += per {
		chunk := offsets[first : first+per]
		if words, span := wordsOf(chunk); size == 4 && span == ssa.Quad && areApart(chunk, size) && !isRun(chunk, size) {
			lanes := make([]int, ssa.Quad)
			for lane, word := range words {
				lanes[word] = lane
			}
			m.instruction(a, wasm.V128Store, base, slices.Min(chunk), m.Permute(m.vectorsOfOperand(value)[first/per], 4, lanes...))
			continue
		} else if !isRun(chunk, size) {
			for i, offset := range chunk {
				m.instruction(a, a.op, base, offset, m.lane(value, first+i))
			}
			continue
		}
		switch vector := m.vectorsOfOperand(value)[first/per]; size {
		case 1:
			m.instruction(a, wasm.I32Store, base, chunk[0], m.OpAux(wasm.I32x4ExtractLane, 0, m.Permute(vector, 1, 0, 4, 8, 12)))
		case 2:
			m.instruction(a, wasm.I64Store, base, chunk[0], m.OpAux(wasm.I64x2ExtractLane, 0, m.Permute(vector, 2, 0, 2, 4, 6)))
		default:
			m.instruction(a, wasm.V128Store, base, chunk[0], vector)
		}
	}
}

// writeArray fills the group's part of a per-thread array.
func (m *memory) writeArray(array uint64, parts []*ir.Value) {
	base := m.Add(m.state, m.With(wasm.I32Shl, m.firstThread, 2))
	for i, part := range parts {
		m.StoreState(base, int(array)+16*i, part)
	}
}
