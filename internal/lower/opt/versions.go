package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// VersionRuns gives each plan.Region its second version, in which a group divides once and takes
// one side of each border. The accesses that follow are then contiguous, and need no masks.
// Each thread's result is right whatever shapes the plan finds; they decide only the speed.
func VersionRuns(u *ssa.Unit) {
	if u.PaddedThreads >= ssa.Quad && u.Config.Width != 1 && u.Config.Rival != 1 {
		versionRuns(u.Code)
	}
	for _, row := range u.Code.Rows {
		versionRuns(row)
	}
}

func versionRuns(f *ssa.Function) {
	separateVersionable(f)
	ssa.ShapeLoops(f)
	regions, parallel := plan.FindRegions(f)
	hopes := map[*ir.Value]placedHope{}
	for _, v := range parallel {
		hopes[v] = placedHope{Hope: plan.Hope{Kind: plan.SameGap, Small: true}}
	}
	if len(regions) > 0 {
		copyRegions(f, regions, hopes)
	}
	if len(hopes) > 0 {
		h := hoper{Builder: f.NewBuilder(false)}
		h.Expand(func(v *ir.Value) *ir.Value {
			var isHoped bool
			if h.placedHope, isHoped = hopes[v]; isHoped {
				return h.rewrite(v)
			}
			return h.Put(v)
		})
	}
	Simplify(f)
	if len(regions) > 0 {
		dropRepeatedBranches(f)
	}
}

// separateVersionable gives the return, and whatever cannot be in a region, blocks of their
// own. It also makes a comparison of each condition, so that there is a value to hope for.
func separateVersionable(f *ssa.Function) {
	b := f.NewBuilder(false)
	compared := func(condition *ir.Value) *ir.Value {
		if ssa.IsCompare(condition.Op) || b.IsBool(condition) {
			return condition
		}
		return b.With(wasm.I32Ne, condition, 0)
	}
	for _, block := range f.Blocks {
		if b.Block, b.Pos = block, block.Pos; block.Kind == ir.If {
			block.Control = compared(block.Control)
		}
	}
	in := ssa.NewInsertion()
	for _, block := range f.Blocks {
		if block.Kind == ir.Return {
			in.After[block] = []*ir.Block{splitBlock(f, block, len(block.Values))}
		}
	}
	in.Apply(f)
	// A select cannot share the comparison that stands at the end of its block.
	b = f.NewBuilder(false)
	b.Expand(func(v *ir.Value) *ir.Value {
		if v.Op == wasm.Select {
			v.Args[2] = compared(v.Args[2])
		}
		if plan.CanVersion(v) {
			return b.Put(v)
		}
		b.Split()
		b.Put(v)
		b.Split()
		return v
	})
}

// splitBlock moves a block's end, and its values from an index on, to a new block that it jumps to.
func splitBlock(f *ssa.Function, b *ir.Block, at int) *ir.Block {
	rest := f.NewBlock(ir.Trap, b.Pos)
	kept := slices.Clone(b.Values[:at])
	b.Values = b.Values[at:]
	ssa.MoveValues(b, rest)
	ssa.MoveEnd(b, rest)
	b.Values, b.Kind = kept, ir.Jump
	b.Link(rest)
	return rest
}

// placedHope is a hope for a copied value, with the block at which a group starts again.
type placedHope struct {
	plan.Hope
	copies  *ssa.Cloner
	restart *ir.Block
}

// copyRegions puts each second version before the first, and adds its hopes.
func copyRegions(f *ssa.Function, regions []*plan.Region, hopes map[*ir.Value]placedHope) {
	// The first block stays as the head of both, with its phis.
	heads, in := map[*ir.Block]*ir.Block{}, ssa.NewInsertion()
	for _, region := range regions {
		head := region.Blocks[0]
		region.Blocks = append([]*ir.Block{splitBlock(f, head, 0)}, region.Blocks[1:]...)
		in.After[head] = region.Blocks[:1]
		for _, b := range region.Blocks {
			heads[b] = head
		}
	}
	in.Apply(f)
	keepInHeads(f, regions, heads)
	variables, escaping := readEscapingFrom(f, func(b *ir.Block) *ir.Block { return heads[b] })
	in = ssa.NewInsertion()
	for _, region := range regions {
		first, c := region.Blocks[0], ssa.NewCloner(f)
		head, copies := heads[first], c.Clone(region.Blocks, func(pos ir.Pos) ir.Pos { return pos })
		for _, v := range escaping[head] {
			variables.Write(v.Block, int(v.ID), v)
			variables.Write(c.Blocks[v.Block], int(v.ID), c.Of(v))
		}
		for v, hope := range region.Hopes {
			if copied := c.Values[v]; copied != nil {
				hopes[copied] = placedHope{hope, c, first}
			}
		}
		for i, b := range region.Blocks {
			f.Cold[copies[i]], f.Cold[b] = f.Cold[b], true
		}
		head.Kind, head.Control = ir.If, f.Append(head, ssa.OpIsFull, wasm.I32, head.Pos)
		head.Link(copies[0])
		slices.Reverse(head.Succs)
		in.Before[first] = copies
	}
	in.Apply(f)
	ssa.ResolveVariables(f, variables)
}

// keepInHeads computes before the versions part what both would hand on alike. Passed through
// a phi, a loop's counter would be one no more, and the team could not share a uniform value.
func keepInHeads(f *ssa.Function, regions []*plan.Region, heads map[*ir.Block]*ir.Block) {
	movable := map[*ir.Value]bool{}
	for _, region := range regions {
		for _, b := range region.Blocks {
			for _, v := range b.Values {
				movable[v] = region.Settled[v] && ssa.IsPure(v) &&
					!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return heads[arg.Block] == heads[b] && !movable[arg] })
			}
		}
	}
	var move func(v *ir.Value, head *ir.Block)
	move = func(v *ir.Value, head *ir.Block) {
		if heads[v.Block] == head && movable[v] {
			for _, arg := range v.Args {
				move(arg, head)
			}
			v.Block, head.Values = head, append(head.Values, v)
		}
	}
	for _, b := range f.Blocks {
		b.EachUse(func(_ *ir.Value, use **ir.Value) {
			if head := heads[(*use).Block]; head != nil && head != heads[b] {
				move(*use, head)
			}
		})
	}
	for b := range heads {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Block != b })
	}
}

// dropRepeatedBranches takes each branch whose outcome an earlier one has shown, as the tests
// of a quotient and its remainder do.
func dropRepeatedBranches(f *ssa.Function) {
	taken := map[*ir.Value]*ir.Block{}
	for _, b := range f.Blocks {
		if b.Kind != ir.If {
			continue
		}
		if earlier := taken[b.Control]; earlier != nil {
			if side := slices.IndexFunc(earlier.Succs, func(arm *ir.Block) bool { return len(arm.Preds) == 1 && arm.Dominates(b) }); side >= 0 {
				b.Control = f.I32(1 - side)
				continue
			}
		}
		taken[b.Control] = b
	}
	Simplify(f)
}
