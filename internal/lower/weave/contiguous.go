package weave

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ifContiguous tests at run time whether a full group's varying addresses are
// consecutive, and if so passes them on as such.
func (w *weaver) ifContiguous(a access, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	if !a.oftenContiguous {
		return slow()
	}
	if a.private && w.mask != w.fullMask() {
		return w.ifActiveContiguous(a, fast, slow)
	}
	run := a
	run.address = w.runFrom(w.lane(a.address, 0), a.size())
	same := w.CombineVectors(wasm.V128And, w.Zip(wasm.I32x4Eq, a.address.parts, w.vectorsOfOperand(run.address)))
	irregular := w.Op(wasm.I32Or, w.With(wasm.I32Xor, w.Op(wasm.I32x4Bitmask, same), 1<<ssa.Quad-1), w.Op(wasm.I32Xor, w.mask, w.fullMask()))
	return w.Either(w.With(wasm.I32Eq, irregular, 0), func() []*ir.Value { return fast(run) }, slow)
}

// ifActiveContiguous leaves the inactive lanes out of that test.
func (w *weaver) ifActiveContiguous(a access, fast func(access) []*ir.Value, slow func() []*ir.Value) []*ir.Value {
	active := w.expandMask(w.mask)
	starts := w.Zip(wasm.I32x4Sub, a.address.parts, w.vectorsOfOperand(w.runFrom(w.I32(0), a.size())))
	// If they are all the same, so is their union.
	start := w.CombineVectors(wasm.V128Or, w.Zip(wasm.V128And, starts, active))
	start = w.Op(wasm.V128Or, start, w.Permute(start, 4, 2, 3, 0, 1))
	start = w.Op(wasm.V128Or, start, w.Permute(start, 4, 1, 0, 3, 2))
	others := w.CombineVectors(wasm.V128Or, w.Zip(wasm.V128Andnot, active, w.ZipWith(wasm.I32x4Eq, starts, start)))
	run := a
	run.address = w.runFrom(w.OpAux(wasm.I32x4ExtractLane, 0, start), a.size())
	return w.Either(w.With(wasm.I32Eq, w.Op(wasm.I32x4Bitmask, others), 0), func() []*ir.Value { return fast(run) }, slow)
}

func (w *weaver) runFrom(first *ir.Value, step int64) operand {
	return operand{w.Linear(wasm.I32, 0, func(lane int) int64 { return int64(lane) * step }), wasm.I32, []*ir.Value{first}}
}
