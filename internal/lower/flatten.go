package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxSpeculated is the most operations that run for lanes that may not need them.
const maxSpeculated = 12

// flattenBranches turns short branches without effects into selects, and chains
// of && and || into one condition. That is cheaper than masks.
func flattenBranches(f *function) {
	const deepestNest = 4
	for range deepestNest {
		b, changed := f.builder(false), false
		for _, block := range slices.Backward(f.Blocks) {
			for block.Kind == ir.If && (flattenArm(b, block, 0) || flattenArm(b, block, 1)) {
				changed = true
			}
		}
		if !changed {
			return
		}
		simplify(f)
	}
}

func canSpeculate(arm, branch *ir.Block) bool {
	return len(arm.Preds) == 1 && len(arm.Phis) == 0 && arm.Loop == branch.Loop && len(arm.Values) <= maxSpeculated &&
		!slices.ContainsFunc(arm.Values, func(v *ir.Value) bool { return !isPure(v) }) &&
		!slices.ContainsFunc(arm.Succs, (*ir.Block).IsHeader)
}

// flattenArm makes one successor part of the block, if that saves a branch.
func flattenArm(b *builder, block *ir.Block, side int) bool {
	arm, other := block.Succs[side], block.Succs[1-side]
	if !canSpeculate(arm, block) {
		return false
	}
	if !slices.Contains(arm.Succs, other) {
		isDiamond := arm.Kind == ir.Jump && other.Kind == ir.Jump && arm.Succs[0] == other.Succs[0] && canSpeculate(other, block)
		if isDiamond {
			moveValues(arm, block)
			skipIfEmpty(arm)
		}
		return isDiamond
	}
	moveValues(arm, block)
	b.block, b.pos = block, block.Pos
	takesArm := b.with([]ir.Op{wasm.I32Ne, wasm.I32Eq}[side], block.Control, 0)
	direct, throughArm := other.PredIndex(block), other.PredIndex(arm)
	for _, phi := range other.Phis {
		phi.Args[throughArm] = b.choose(takesArm, phi.Args[throughArm], phi.Args[direct])
	}
	if arm.Kind == ir.If {
		if arm.Succs[0] == other {
			arm.Control = b.with(wasm.I32Eq, arm.Control, 0)
			slices.Reverse(arm.Succs)
		}
		arm.Control = b.op(wasm.I32And, takesArm, b.with(wasm.I32Ne, arm.Control, 0))
	}
	block.Unlink(other)
	block.Unlink(arm)
	moveEnd(arm, block)
	return true
}
