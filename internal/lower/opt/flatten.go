package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxSpeculated is the most operations that run for lanes that may not need them.
const maxSpeculated = 12

// FlattenBranches turns short branches without effects into selects, and chains
// of && and || into one condition. That is cheaper than masks.
func FlattenBranches(f *ssa.Function) {
	const deepestNest = 4
	for range deepestNest {
		b, changed := f.NewBuilder(false), mergeStores(f)
		for _, block := range slices.Backward(f.Blocks) {
			changed = block.Kind == ir.If && mergeArms(f, block) || changed
			for block.Kind == ir.If && (flattenArm(b, block, 0) || flattenArm(b, block, 1)) {
				changed = true
			}
		}
		if !changed {
			return
		}
		f.RemoveCopies()
		Simplify(f)
	}
}

// mergeArms takes out of an if and its else the loads that both start with.
func mergeArms(f *ssa.Function, block *ir.Block) (changed bool) {
	left, right := block.Succs[0], block.Succs[1]
	for _, arm := range block.Succs {
		if !isArmOf(arm, block) || arm.Kind != ir.Jump || arm.Succs[0] != left.Succs[0] || len(arm.Values) > 2*maxSpeculated {
			return false
		}
	}
	for _, v := range slices.Clone(left.Values) {
		if ssa.HasEffect(v) {
			break
		}
		first := slices.IndexFunc(right.Values, func(other *ir.Value) bool { return ssa.HasEffect(other) || isSame(v, other) })
		if first < 0 || ssa.HasEffect(right.Values[first]) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Resolve().Block == left }) {
			continue
		}
		if ssa.IsLoad(v) {
			f.Twins.Merge(v.Pos, right.Values[first].Pos)
		}
		right.Values[first].Become(v)
		right.Values = slices.Delete(right.Values, first, first+1)
		left.Values = slices.DeleteFunc(left.Values, func(other *ir.Value) bool { return other == v })
		v.Block, block.Values, changed = block, append(block.Values, v), true
	}
	for _, arm := range block.Succs {
		arm.EachUse(func(_ *ir.Value, use **ir.Value) { *use = (*use).Resolve() })
	}
	return changed
}

// isSame reports whether two values are bound to have the same result, if no store comes
// between.
func isSame(x, y *ir.Value) bool {
	return x.Op == y.Op && x.Aux == y.Aux && x.Type == y.Type && (ssa.IsPure(x) || ssa.IsLoad(x)) &&
		slices.EqualFunc(x.Args, y.Args, func(a, b *ir.Value) bool { return a.Resolve() == b.Resolve() })
}

// isArmOf reports whether only the branch leads to the block, in the same round of the same
// loop.
func isArmOf(arm, branch *ir.Block) bool {
	return len(arm.Preds) == 1 && len(arm.Phis) == 0 && arm.Loop == branch.Loop
}

// canSpeculate reports whether an arm may run for all lanes. One that jumps to a loop's header
// must stay, since lanes wait there.
func canSpeculate(arm, branch *ir.Block) bool {
	return isArmOf(arm, branch) && len(arm.Values) <= maxSpeculated && slowOperations(arm) <= 1 &&
		!slices.ContainsFunc(arm.Values, func(v *ir.Value) bool { return !ssa.IsPure(v) }) &&
		!slices.ContainsFunc(arm.Succs, (*ir.Block).IsHeader)
}

// slowOperations counts the roots and the divisions of floats, each of which takes as long as a short arm.
func slowOperations(b *ir.Block) (count int) {
	for _, v := range b.Values {
		if ssa.UsesDivider(v.Op) {
			count++
		}
	}
	return count
}

// flattenArm makes one successor part of the block, if that saves a branch.
func flattenArm(b *ssa.Builder, block *ir.Block, side int) bool {
	arm, other := block.Succs[side], block.Succs[1-side]
	if !canSpeculate(arm, block) {
		return false
	}
	if !slices.Contains(arm.Succs, other) {
		isDiamond := arm.Kind == ir.Jump && other.Kind == ir.Jump && arm.Succs[0] == other.Succs[0] && canSpeculate(other, block)
		if isDiamond {
			ssa.MoveValues(arm, block)
			skipIfEmpty(arm)
		}
		return isDiamond
	}
	ssa.MoveValues(arm, block)
	b.Block, b.Pos = block, block.Pos
	takesArm := b.With([]ir.Op{wasm.I32Ne, wasm.I32Eq}[side], block.Control, 0)
	direct, throughArm := other.PredIndex(block), other.PredIndex(arm)
	for _, phi := range other.Phis {
		phi.Args[throughArm] = b.Choose(takesArm, phi.Args[throughArm], phi.Args[direct])
	}
	if arm.Kind == ir.If {
		if arm.Succs[0] == other {
			arm.Control = b.With(wasm.I32Eq, arm.Control, 0)
			slices.Reverse(arm.Succs)
		}
		arm.Control = b.Op(wasm.I32And, takesArm, b.With(wasm.I32Ne, arm.Control, 0))
	}
	block.Unlink(other)
	block.Unlink(arm)
	ssa.MoveEnd(arm, block)
	return true
}
