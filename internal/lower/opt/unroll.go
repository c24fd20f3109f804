package opt

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// Budgets for unrolling, in operations. A loop over a local array gets more,
// because constant indices let the array live in registers.
const (
	unrolledLoop      = 640
	unrolledStackLoop = 4000
	unrolledKernel    = 8000
	maxTrips          = 64
	// shortRow is the most trips for which unrolling beats running a row's rounds side by side.
	shortRow = 17
)

// UnrollLoops replaces the small loops whose trips can be counted by copies of their bodies.
func UnrollLoops(f *ssa.Function) {
	const deepestNest = 4
	for range deepestNest {
		if !unrollInnermost(f) {
			break
		}
		Simplify(f)
	}
}

// unrollInnermost unrolls one level, and reports whether it has found any loop.
func unrollInnermost(f *ssa.Function) bool {
	ssa.ShapeLoops(f)
	trips, room := map[*ir.Loop]int{}, unrolledKernel-ssa.SizeOf(f.Blocks[1:])
	var chosen []*ir.Loop
	nests, waiting := map[*ir.Loop]bool{}, map[*ir.Loop]bool{}
	for _, loop := range slices.Backward(f.Loops) {
		induction, budget := ssa.InductionOf(f, loop), unrolledLoop
		if usesStack(induction.Blocks) {
			budget = unrolledStackLoop
		}
		// An outer loop's turn comes when its inner ones are done, or cannot be counted without it.
		if size := ssa.SizeOf(induction.Blocks); !waiting[loop] && (!nests[loop] || induction.CountsInnerLoop()) {
			if n := induction.Trips(min(min(budget, room)/size, maxTrips) + 1); n > 0 && (n <= shortRow || budget == unrolledStackLoop || !isRow(induction)) {
				trips[loop], room, chosen = n, room-(n-1)*size, append(chosen, loop)
			}
		}
		nests[loop.Parent], waiting[loop.Parent] = true, waiting[loop.Parent] || waiting[loop] || trips[loop] > 0
	}
	variables, escaping := readEscaping(f, trips)
	in := ssa.NewInsertion()
	for _, loop := range chosen {
		in.Before[loop.Header] = unroll(f, loop, trips[loop], variables, escaping[ssa.Preheader(loop)])
	}
	in.Apply(f)
	ssa.ResolveVariables(f, variables)
	return len(chosen) > 0
}

// usesStack reports whether some access in the blocks looks like one to a local array.
func usesStack(blocks []*ir.Block) bool {
	isStackTop := func(v *ir.Value) bool { return v.Op == ssa.OpStackTop }
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return ssa.IsAccess(v) && ssa.DependsOn(v.Args[0], isStackTop, ssa.FactDepth) })
	})
}

// readEscaping makes a variable of each value that is used outside its unrolled loop. It lists them by the loops' preheaders.
func readEscaping(f *ssa.Function, trips map[*ir.Loop]int) (*ir.Variables, map[*ir.Block][]*ir.Value) {
	return readEscapingFrom(f, func(b *ir.Block) *ir.Block {
		for loop := b.Loop; loop != nil; loop = loop.Parent {
			if trips[loop] > 0 {
				return ssa.Preheader(loop)
			}
		}
		return nil
	})
}

// readEscapingFrom does so for any parts of the code that are to be copied. Before gives the block
// from which a block's part is entered, or nil if it is in none.
func readEscapingFrom(f *ssa.Function, before func(*ir.Block) *ir.Block) (*ir.Variables, map[*ir.Block][]*ir.Value) {
	variables, escaping, seen := ir.NewVariables(f.Func), map[*ir.Block][]*ir.Value{}, map[*ir.Value]bool{}
	for _, b := range f.Blocks {
		ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
			v := *use
			part := before(v.Block)
			if part == nil || part == before(at) {
				return
			}
			*use = variables.Read(cmp.Or(before(at), at), int(v.ID), v.Type, v.Pos)
			if !seen[v] {
				seen[v], escaping[part] = true, append(escaping[part], v)
			}
		})
	}
	return variables, escaping
}

// unroll gives the copies of the loop's blocks, and leaves the loop unreachable.
func unroll(f *ssa.Function, loop *ir.Loop, trips int, variables *ir.Variables, escaping []*ir.Value) (copies []*ir.Block) {
	header, last, previous := loop.Header, ssa.Preheader(loop), ssa.NewCloner(f)
	for trip := range trips {
		c, blocks := cloneRound(loop, previous, min(trip, 1), variables, escaping)
		last.Link(blocks[0])
		last, previous, copies = blocks[len(blocks)-1], c, append(copies, blocks...)
	}
	last.Kind = ir.Trap
	ssa.Preheader(loop).Unlink(header)
	return copies
}

// cloneRound copies the loop's blocks, as entered by one of the header's edges after the previous copy.
func cloneRound(loop *ir.Loop, previous *ssa.Cloner, edge int, variables *ir.Variables, escaping []*ir.Value) (*ssa.Cloner, []*ir.Block) {
	c := ssa.NewCloner(previous.F)
	for _, phi := range loop.Header.Phis {
		c.Values[phi] = previous.Of(phi.Args[edge])
	}
	blocks := c.Clone(ssa.BlocksOf(c.F, loop), func(pos ir.Pos) ir.Pos { return pos })
	for _, v := range escaping {
		variables.Write(c.Blocks[v.Block], int(v.ID), c.Of(v))
	}
	return c, blocks
}
