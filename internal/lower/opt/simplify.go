// Package opt has the passes that rewrite one function in place: those that make a
// thread's code ready for the plan, and those that tidy the block's code for wazero.
package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Simplify folds and shares values, and removes the code that is not needed.
func Simplify(f *ssa.Function) {
	const rounds = 4
	for round, again := 0, true; again && round < rounds; round++ {
		f.Analyze()
		again = foldValues(f)
		removeDead(f)
		again = tidyBlocks(f) || again
	}
}

// foldValues reports whether it has also removed an edge.
func foldValues(f *ssa.Function) (removed bool) {
	b := f.NewBuilder(true)
	b.Reserve(ssa.SizeOf(f.Blocks[1:]))
	for _, block := range f.Blocks[1:] {
		if !slices.ContainsFunc(block.Preds, func(pred *ir.Block) bool { return pred.Index < block.Index }) {
			for len(block.Succs) > 0 {
				block.Unlink(block.Succs[0])
			}
			continue
		}
		b.RebuildBlock(block, b.Place)
		removed = foldBranch(block) || removed
	}
	f.Analyze()
	f.RemoveCopies()
	return removed
}

// foldBranch strips comparisons with 0 from a branch's condition, and takes a constant one.
func foldBranch(b *ir.Block) (removed bool) {
	if b.Kind != ir.If {
		return false
	}
	for c := b.Control; (c.Op == wasm.I32Eq || c.Op == wasm.I32Ne) && ssa.IsConstOf(c.Args[1], 0); c = b.Control {
		b.Control = c.Args[0]
		if c.Op == wasm.I32Eq {
			slices.Reverse(b.Succs)
		}
	}
	if b.Control.Op != ir.Const {
		return false
	}
	b.Unlink(b.Succs[min(b.Control.Aux, 1)])
	b.Kind, b.Control = ir.Jump, nil
	return true
}

// removeDead keeps what must run, and what that and the branches need.
func removeDead(f *ssa.Function) {
	live := make([]bool, f.NumValues)
	var work []*ir.Value
	keep := func(v *ir.Value) {
		if v != nil && !live[v.ID] {
			live[v.ID], work = true, append(work, v)
		}
	}
	for _, b := range f.Blocks {
		keep(b.Control)
		for _, v := range b.Values {
			if ssa.MustRun(v) {
				keep(v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			keep(arg)
		}
	}
	dead := func(v *ir.Value) bool { return !live[v.ID] }
	for _, b := range f.Blocks[1:] {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, dead), slices.DeleteFunc(b.Values, dead)
	}
}

// tidyBlocks joins neighbours and skips empty blocks, without changing where
// lanes rejoin. It reports whether a branch has gone.
func tidyBlocks(f *ssa.Function) (removed bool) {
	previous := f.Blocks[0]
	for _, b := range f.Blocks[1:] {
		if previous != f.Blocks[0] && previous.Kind == ir.Jump && previous.Succs[0] == b && len(b.Preds) == 1 {
			mergeBlocks(f, previous, b)
		} else {
			previous = b
		}
	}
	for _, b := range slices.Backward(f.Blocks[2:]) {
		removed = skipIfEmpty(b) || removed
	}
	f.Analyze()
	f.RemoveCopies()
	return removed
}

// mergeBlocks appends b to its only predecessor.
func mergeBlocks(f *ssa.Function, pred, b *ir.Block) {
	for _, phi := range b.Phis {
		phi.CollapsePhi()
	}
	f.Cold[pred] = f.Cold[pred] || f.Cold[b]
	ssa.MoveValues(b, pred)
	ssa.MoveEnd(b, pred)
	b.Preds = nil
}

// skipIfEmpty sends an empty block's only predecessor straight to its successor.
func skipIfEmpty(b *ir.Block) (removedBranch bool) {
	if b.Kind != ir.Jump || len(b.Preds) != 1 || len(b.Values)+len(b.Phis) > 0 || b.Succs[0].IsHeader() {
		return false
	}
	pred, next := b.Preds[0], b.Succs[0]
	mine, theirs := next.PredIndex(b), next.PredIndex(pred)
	if theirs < 0 {
		pred.Succs[slices.Index(pred.Succs, b)], next.Preds[mine] = next, pred
		b.Preds, b.Succs = nil, nil
		return false
	}
	if slices.ContainsFunc(next.Phis, func(phi *ir.Value) bool { return phi.Op == ir.Phi && phi.Args[mine] != phi.Args[theirs] }) {
		return false
	}
	b.Unlink(next)
	pred.Unlink(b)
	pred.Kind, pred.Control = ir.Jump, nil
	return true
}
