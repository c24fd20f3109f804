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

// detour is what an undefined condition at a branch leads to.
type detour struct {
	// chooses tells that the branch does no more than that.
	chooses bool
	// join is where its paths meet, with the values that it decides. If it is
	// nil they do not, and the branch decides the function's result.
	join    *ir.Block
	decided []*ir.Value
	// branchesAgain tells that another condition lies on the way there.
	branchesAgain bool
}

// undefinedChoice is lanes on a detour whose condition was undefined.
type undefinedChoice struct {
	*detour
	lanes  Mask
	taints [WarpSize]Taint
}

func (w *Warp) findDetour(f *frame, branch *ir.Block) *detour {
	if join, region := rejoin(branch); join != nil && w.onlyComputes(region) {
		isBranch := func(b *ir.Block) bool { return b != branch && b.Kind == ir.If }
		return &detour{true, join, decidedValues(f.function, branch, join, region), slices.ContainsFunc(region, isBranch)}
	}
	return &detour{chooses: f.caller != nil && w.onlyComputes(f.function.source.Blocks)}
}

// rejoin gives the block at which the paths from a branch meet, or nil, and the
// blocks on the way. If the branch can end a loop, those include all of it.
func rejoin(branch *ir.Block) (join *ir.Block, region []*ir.Block) {
	var around *ir.Loop
	var frontier []*ir.Block
	for from := branch; len(from.Succs) > 0 && len(region) <= maxDetour; {
		for _, next := range from.Succs {
			if next.Index <= branch.Index && next.IsHeader() && (around == nil || next.Index < around.Header.Index) {
				around = next.Loop
			}
			if !slices.Contains(region, next) && !slices.Contains(frontier, next) {
				frontier = append(frontier, next)
			}
		}
		if len(frontier) == 0 {
			break
		}
		slices.SortFunc(frontier, func(a, b *ir.Block) int { return int(a.Index - b.Index) })
		from, frontier = frontier[0], frontier[1:]
		if len(frontier) == 0 && (around == nil || !around.Contains(from)) {
			return from, region
		}
		region = append(region, from)
	}
	return nil, nil
}

// onlyComputes reports whether blocks, with what they call, leave nothing but
// values behind. A loop that reads memory may be a wait, and so does more.
func (w *Warp) onlyComputes(blocks []*ir.Block) bool {
	var reads, loops bool
	blocks, called := slices.Clone(blocks), map[uint64]bool{}
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		loops = loops || b.IsHeader()
		for _, v := range b.Values {
			switch {
			case v.Op == ir.Call:
				if !called[v.Aux] {
					called[v.Aux], blocks = true, append(blocks, w.execution.Module.Funcs[v.Aux].Blocks...)
				}
			case onlyLoads(v):
				reads = true
			case leavesTrace(v):
				return false
			}
		}
		if b.Kind == ir.Trap || reads && loops {
			return false
		}
	}
	return true
}

// decidedValues gives the join's phis that depend on the path, and what a loop
// that the branch can end leaves behind.
func decidedValues(f *function, branch, join *ir.Block, region []*ir.Block) (decided []*ir.Value) {
	for _, phi := range join.Phis {
		var only *ir.Value
		for i, pred := range join.Preds {
			if arg := phi.Args[i]; pred == branch || slices.Contains(region, pred) {
				if only != nil && arg != only || arg.Op != ir.Const && slices.Contains(region, arg.Block) {
					decided = append(decided, phi)
					break
				}
				only = arg
			}
		}
	}
	for _, b := range region {
		for v := range b.All {
			if f.outlives[v.ID] && v.Op != ir.Const {
				decided = append(decided, v)
			}
		}
	}
	return decided
}

// decide handles a branch whose condition may be undefined.
func (w *Warp) decide(f *frame, b *basicBlock, condition *Register) {
	lanes := condition.unsettled(w.Active)
	if lanes == 0 {
		return
	}
	if b.detour == nil {
		b.detour = w.findDetour(f, b.source)
	}
	if w.hooks.Misused != nil && b.detour.mayBeOverruled() {
		if lanes &^= w.overruled(b.source, lanes); lanes == 0 {
			return
		}
	}
	if !b.detour.chooses {
		w.use(AsCondition, condition, lanes)
		return
	}
	i := slices.IndexFunc(f.undefinedChoices, func(d undefinedChoice) bool { return d.detour == b.detour })
	if i < 0 {
		i, f.undefinedChoices = len(f.undefinedChoices), append(f.undefinedChoices, undefinedChoice{detour: b.detour})
	}
	f.undefinedChoices[i].lanes |= lanes
	for lane := range lanes.Lanes() {
		f.undefinedChoices[i].taints[lane] = w.computed(condition.Taint(lane), 1)
	}
}

// taintDecidedValues taints the values that detours decide, if they end at the block that starts.
func (f *frame) taintDecidedValues() {
	f.undefinedChoices = slices.DeleteFunc(f.undefinedChoices, func(d undefinedChoice) bool {
		if d.join == nil || d.join != f.block.source {
			return false
		}
		for _, v := range d.decided {
			if r := f.function.placed[v.ID]; r != 0 {
				d.taint(f.registers[r], d.lanes, v.Type)
			}
		}
		return true
	})
}

// taintResult taints what some lanes return, if their path to the return was in doubt.
func (f *frame) taintResult(result *Register, lanes Mask) {
	for i := range f.undefinedChoices {
		if d := &f.undefinedChoices[i]; d.join == nil && f.block.source.Control != nil {
			d.taint(result, d.lanes&lanes, f.block.source.Control.Type)
		}
	}
}

func (d *undefinedChoice) taint(r *Register, lanes Mask, t ir.Type) {
	for lane := range lanes.Lanes() {
		r.taintChoice(lane, d.taints[lane], t)
	}
}
