package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// separateSplats rewrites the splats in loops. wazero inserts the scalar into
// whatever a register held before, so that each round would wait for the last.
func separateSplats(f *function) {
	isSplat := func(v *ir.Value) bool {
		return v.Op >= wasm.I32x4Splat && v.Op <= wasm.F64x2Splat && v.Block.Loop != nil
	}
	splatted := map[*ir.Value]bool{}
	for v := range f.All {
		if isSplat(v) {
			splatted[v.Args[0]] = true
		}
	}
	b := f.builder(false)
	b.rebuild(func(v *ir.Value) *ir.Value {
		switch {
		case splatted[v] && (v.Op == wasm.I32Load || v.Op == wasm.F32Load):
			return b.opAux(laneOpsOf[v.Type].extract, 0, b.opAux(wasm.V128Load32Zero, v.Aux, v.Args[0]))
		case !isSplat(v):
			return b.append(v)
		}
		x := v.Args[0]
		if ops := laneOpsOf[x.Type]; x.Op != ops.extract {
			return b.permute(b.opAux(ops.replace, 0, b.constant(v128, 0), x), int(x.Type.Size()), 0)
		}
		return b.permute(x.Args[0], int(x.Type.Size()), int(x.Aux))
	})
	removeDead(f)
}
