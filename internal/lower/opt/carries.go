package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// CarryStores hands on in a register what a round stores last and the next loads first, as in
// v[k] += v[k - 1] or c[i] += a[k]. The stores stay, but no round waits for one.
func CarryStores(f *ssa.Function) {
	ssa.ShapeLoops(f)
	b := f.NewBuilder(false)
	for _, loop := range f.Loops {
		induction := ssa.InductionOf(f, loop)
		accesses := accessesInLine(induction)
		var last, latest *ir.Value
		for _, v := range accesses {
			if ssa.IsStore(v) {
				last = v
			}
		}
		// Nothing becomes a copy until the loop is done, since that hides it from the analysis.
		carried := map[*ir.Value]*ir.Value{}
		for _, v := range accesses {
			switch step := induction.Step(v.Args[0]); {
			case ssa.IsStore(v):
				latest = v
			case latest != nil:
				if readsBack(v, latest, 0) {
					carried[v] = latest.Args[1]
				}
			case last != nil && !step.Unknown && readsBack(v, last, step.Size) && isSureToRun(v.Block, induction):
				b.Block, b.Pos = ssa.Preheader(loop), v.Pos
				first := b.OpAux(v.Op, v.Aux, induction.First(b, v.Args[0]))
				carried[v] = f.Append(loop.Header, ir.Phi, v.Type, v.Pos, first, last.Args[1])
			}
		}
		for load, value := range carried {
			load.Become(value)
		}
	}
	f.RemoveCopies()
}

// accessesInLine gives those of a loop that has no branch but its exits, and no effect but its stores and checks.
func accessesInLine(induction *ssa.Induction) (accesses []*ir.Value) {
	for _, block := range induction.Blocks {
		if block.Loop != induction.Loop || !block.Dominates(induction.Loop.Last) {
			return nil
		}
		for _, v := range block.Values {
			if ssa.IsLoad(v) || ssa.IsStore(v) {
				accesses = append(accesses, v)
			} else if ssa.HasEffect(v) && v.Op != ssa.OpCheck {
				return nil
			}
		}
	}
	return accesses
}

// readsBack reports whether a load reads just what a store has written, once its address has moved on by a step.
func readsBack(load, store *ir.Value, step int64) bool {
	t, gap := store.Args[1].Type, differenceOf(store.Args[0], load.Args[0])
	return ssa.AccessSize(store) == uint64(t.Size()) && load.Op == ssa.PlainLoad(t, uint8(t.Size()), false) &&
		len(gap.terms) == 0 && ssa.WrapTo(wasm.I32, gap.constant-step) == 0
}

// isSureToRun reports whether the first round comes to a block, so that its load may go before the loop.
func isSureToRun(block *ir.Block, induction *ssa.Induction) bool {
	header := induction.Loop.Header
	return block == header || block.Preds[0] == header && slices.ContainsFunc(induction.Windows(), func(w ssa.Window) bool {
		return w.Test == header.Control && w.FixedRounds() > 0
	})
}
