package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// maxJoined bounds the edges into a block that are compared with each other.
const maxJoined = 16

// mergeStores joins the stores to one address with which several ways into a block end. Each
// would need a mask, and the one that stands for them needs none.
func mergeStores(f *ssa.Function) (changed bool) {
	in := ssa.NewInsertion()
	for _, join := range f.Blocks {
		if join.IsHeader() || len(join.Preds) > maxJoined {
			continue
		}
		for _, first := range join.Preds {
			arms := slices.DeleteFunc(slices.Clone(join.Preds), func(pred *ir.Block) bool {
				return pred.Loop != join.Loop || !areTwins(lastStore(first), lastStore(pred))
			})
			if len(arms) > 1 {
				in.Before[join], changed = []*ir.Block{storeAfter(f, arms, join)}, true
				break
			}
		}
	}
	if changed {
		in.Apply(f)
	}
	return changed
}

// lastStore gives the store after which a block only computes and jumps, or nil.
func lastStore(b *ir.Block) *ir.Value {
	for _, v := range slices.Backward(b.Values) {
		if ssa.IsStore(v) && b.Kind == ir.Jump {
			return v
		} else if !ssa.IsPure(v) {
			break
		}
	}
	return nil
}

// areTwins takes a float and an integer for alike, since llc stores a float constant as its bits.
func areTwins(store, other *ir.Value) bool {
	return store != nil && other != nil && ssa.AccessSize(store) == ssa.AccessSize(other) && store.Args[1].Type.Size() == other.Args[1].Type.Size() &&
		areEqual(store.Args[0], other.Args[0], new(32))
}

// areEqual reports whether two values are computed alike from the same others, within a budget of operations.
func areEqual(x, y *ir.Value, budget *int) bool {
	*budget--
	return x == y || *budget >= 0 && ssa.IsPure(x) && x.Op == y.Op && x.Aux == y.Aux && x.Type == y.Type &&
		slices.EqualFunc(x.Args, y.Args, func(x, y *ir.Value) bool { return areEqual(x, y, budget) })
}

// storeAfter leads the arms to the join through a new block, which does their stores.
func storeAfter(f *ssa.Function, arms []*ir.Block, join *ir.Block) *ir.Block {
	var addresses, values []*ir.Value
	model, b := lastStore(arms[0]), f.NewBuilder(false)
	if i := slices.IndexFunc(arms, func(arm *ir.Block) bool { return lastStore(arm).Args[1].Op != ir.Const }); i >= 0 {
		model = lastStore(arms[i])
	}
	for _, arm := range arms {
		store := lastStore(arm)
		b.Block, b.Pos = arm, store.Pos
		f.Twins.Merge(model.Pos, store.Pos)
		addresses, values = append(addresses, store.Args[0]), append(values, b.Reinterpret(store.Args[1], model.Args[1].Type))
		arm.Values = slices.DeleteFunc(arm.Values, func(v *ir.Value) bool { return v == store })
	}
	via := ssa.MergeEdges(f, join, arms)
	f.Append(via, model.Op, model.Type, model.Pos, computeAgain(f, via, addresses), f.Append(via, ir.Phi, values[0].Type, model.Pos, values...))
	return via
}

// computeAgain gives in a block what equal values are in its predecessors. A phi would hide its shape.
func computeAgain(f *ssa.Function, b *ir.Block, equal []*ir.Value) *ir.Value {
	model := equal[0]
	if !slices.ContainsFunc(equal, func(v *ir.Value) bool { return v != model }) {
		return model
	}
	args := make([]*ir.Value, len(model.Args))
	for i := range args {
		var operands []*ir.Value
		for _, v := range equal {
			operands = append(operands, v.Args[i])
		}
		args[i] = computeAgain(f, b, operands)
	}
	again := f.Append(b, model.Op, model.Type, model.Pos, args...)
	again.Aux = model.Aux
	return again
}
