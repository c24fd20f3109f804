package interp

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

// A branch that only chooses between values, as in a > b ? a : b, is a select in
// all but form. An undefined condition then makes those values undefined, and
// is no use by itself: lanes whose result is dropped may work on anything.

// maxDetour is the most blocks that such a branch has before its paths rejoin.
const maxDetour = 64

// detour is where a branch that only chooses ends, with the phis that it decides.
type detour struct {
	join *ir.Block
	phis []*ir.Value
}

// doubt is lanes on a detour whose condition was undefined.
type doubt struct {
	*detour
	lanes  Mask
	taints [WarpSize]Taint
}

// findDetour gives the zero detour for a branch that does more than choose.
func findDetour(branch *ir.Block) *detour {
	region, frontier := []*ir.Block{branch}, slices.Clone(branch.Succs)
	for {
		slices.SortFunc(frontier, func(a, b *ir.Block) int { return int(a.Index - b.Index) })
		frontier = slices.Compact(frontier)
		next := frontier[0]
		if next.Index <= region[len(region)-1].Index || len(region) > maxDetour {
			return &detour{}
		}
		if len(frontier) == 1 {
			return &detour{next, decidedPhis(next, region)}
		}
		if len(next.Succs) == 0 || slices.ContainsFunc(next.Values, matters) {
			return &detour{}
		}
		region, frontier = append(region, next), append(frontier[1:], next.Succs...)
	}
}

func decidedPhis(join *ir.Block, region []*ir.Block) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(join.Phis), func(phi *ir.Value) bool {
		var only *ir.Value
		for i, pred := range join.Preds {
			if arg := phi.Args[i]; slices.Contains(region, pred) {
				if only != nil && arg != only || slices.Contains(region[1:], arg.Block) && arg.Op == ir.Phi {
					return false
				}
				only = arg
			}
		}
		return true
	})
}

// decide handles a branch whose condition may be undefined.
func (w *Warp) decide(f *frame, b *basic, condition *Register) {
	lanes := condition.unsettled(w.Active)
	if lanes == 0 {
		return
	}
	if b.detour == nil {
		b.detour = findDetour(b.source)
	}
	if b.detour.join == nil {
		w.use(AsCondition, condition, lanes)
		return
	}
	f.doubts = append(f.doubts, doubt{detour: b.detour, lanes: lanes})
	for lane := range lanes.Lanes() {
		f.doubts[len(f.doubts)-1].taints[lane] = w.computed(condition.Taint(lane), 1)
	}
}

// settleDoubts taints the phis of the block that starts, if detours end there.
func (f *frame) settleDoubts() {
	f.doubts = slices.DeleteFunc(f.doubts, func(d doubt) bool {
		if d.join != f.block.source {
			return false
		}
		for _, phi := range d.phis {
			if r := f.function.placed[phi.ID]; r != 0 {
				for lane := range d.lanes.Lanes() {
					taint := d.taints[lane]
					taint.Bits = allBits(phi.Type)
					f.registers[r].SetTaint(lane, taint)
				}
			}
		}
		return true
	})
}
