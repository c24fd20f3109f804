package weave

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ifContiguous tests at run time whether a full group's varying addresses are
// consecutive, and if so passes them on as such.
func (m *memory) ifContiguous(a access, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	if !a.oftenContiguous {
		return slow()
	}
	if a.private && m.mask != m.fullMask() {
		return m.ifActiveContiguous(a, fast, slow)
	}
	return m.ifRun(a, a.size(), fast, slow)
}

// ifRun is that test for any step from lane to lane.
func (m *memory) ifRun(a access, step int64, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	run := a
	run.address = m.runFrom(m.lane(a.address, 0), step)
	same := m.CombineVectors(wasm.V128And, m.Zip(wasm.I32x4Eq, a.address.parts, m.vectorsOfOperand(run.address)))
	irregular := m.Op(wasm.I32Or, m.With(wasm.I32Xor, m.Op(wasm.I32x4Bitmask, same), 1<<ssa.Quad-1), m.Op(wasm.I32Xor, m.mask, m.fullMask()))
	return m.Either(m.With(wasm.I32Eq, irregular, 0), func() []*ir.Value { return fast(run) }, slow)
}

// ifActiveContiguous leaves the inactive lanes out of that test.
func (m *memory) ifActiveContiguous(a access, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	active := m.expandMask(m.mask)
	starts := m.Zip(wasm.I32x4Sub, a.address.parts, m.vectorsOfOperand(m.runFrom(m.I32(0), a.size())))
	// If they are all the same, so is their union.
	start := m.CombineVectors(wasm.V128Or, m.Zip(wasm.V128And, starts, active))
	start = m.Op(wasm.V128Or, start, m.Permute(start, 4, 2, 3, 0, 1))
	start = m.Op(wasm.V128Or, start, m.Permute(start, 4, 1, 0, 3, 2))
	others := m.CombineVectors(wasm.V128Or, m.Zip(wasm.V128Andnot, active, m.ZipWith(wasm.I32x4Eq, starts, start)))
	run := a
	run.address = m.runFrom(m.OpAux(wasm.I32x4ExtractLane, 0, start), a.size())
	return m.Either(m.With(wasm.I32Eq, m.Op(wasm.I32x4Bitmask, others), 0), func() []*ir.Value { return fast(run) }, slow)
}

// runFrom gives addresses that grow by step from lane to lane.
func (m *memory) runFrom(first *ir.Value, step int64) operand {
	return operand{m.shapes.Linear(wasm.I32, 0, func(lane int) int64 { return int64(lane) * step }), wasm.I32, []*ir.Value{first}}
}
