package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// SeparateSplats rewrites the splats in loops. wazero inserts the scalar into
// whatever a register held before, so that each round would wait for the last.
func SeparateSplats(f *ssa.Function) {
	isSplat := func(v *ir.Value) bool {
		return v.Op >= wasm.I32x4Splat && v.Op <= wasm.F64x2Splat && v.Block.Loop != nil
	}
	splatted := map[*ir.Value]bool{}
	for v := range f.All {
		if isSplat(v) {
			splatted[v.Args[0]] = true
		}
	}
	b := f.NewBuilder(false)
	b.Rebuild(func(v *ir.Value) *ir.Value {
		switch {
		case splatted[v] && (v.Op == wasm.I32Load || v.Op == wasm.F32Load):
			return b.OpAux(ssa.LaneOpsOf[v.Type].Extract, 0, b.OpAux(wasm.V128Load32Zero, v.Aux, v.Args[0]))
		case !isSplat(v):
			return b.Put(v)
		}
		x := v.Args[0]
		if ops := ssa.LaneOpsOf[x.Type]; x.Op != ops.Extract {
			return b.Permute(b.OpAux(ops.Replace, 0, b.Constant(wasm.V128, 0), x), int(x.Type.Size()), 0)
		}
		return b.Permute(x.Args[0], int(x.Type.Size()), int(x.Aux))
	})
	removeDead(f)
}
