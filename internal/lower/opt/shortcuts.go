package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// TakeShortcuts lets an edge skip a branch whose outcome it has settled, as
// clang writes && and || in a loop's condition. Each part then has its own exit.
func TakeShortcuts(f *ssa.Function) {
	uses := make([]int, f.NumValues)
	for _, b := range f.Blocks {
		b.EachUse(func(_ *ir.Value, use **ir.Value) { uses[(*use).ID]++ })
	}
	for _, b := range f.Blocks {
		if b.Kind != ir.If || b.IsHeader() || len(b.Values) > 0 || len(b.Phis) != 1 || b.Control != b.Phis[0] || uses[b.Control.ID] > 1 {
			continue
		}
		for _, pred := range slices.Clone(b.Preds) {
			outcome := b.Control.Args[b.PredIndex(pred)]
			if outcome.Op != ir.Const || len(b.Preds) == 1 {
				continue
			}
			// Lanes that went back early would not wait for the others.
			if next := b.Succs[1-min(outcome.Aux, 1)]; !next.IsHeader() && next.PredIndex(pred) < 0 {
				redirect(pred, b, next)
			}
		}
	}
	Simplify(f)
}

// redirect makes pred go straight to next, with the values that via would bring.
func redirect(pred, via, next *ir.Block) {
	for _, phi := range next.Phis {
		phi.Args = append(phi.Args, phi.Args[next.PredIndex(via)])
	}
	ssa.Retarget(pred, via, next)
}
