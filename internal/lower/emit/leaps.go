package emit

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// wazero climbs the whole tree of dominators for each edge, which takes quadratic time in a long
// kernel. So that tree is kept low, by branches that are never taken from a loop's start to places along it.

// leapDistance is the depth of dominators between two such places.
const leapDistance = 128

// leap is one of those places, and the values of its loop that are used from there on.
type leap struct {
	target *ir.Block
	values []*ir.Value
}

// leapSource gives the block at whose start the leap to b begins.
func leapSource(f *ssa.Function, b *ir.Block) *ir.Block {
	if b.Loop == nil {
		return f.Blocks[0]
	}
	return b.Loop.Header
}

// findLeaps gives the leaps in the order of their targets.
func findLeaps(f *ssa.Function, distance int) (leaps []leap) {
	depths := make([]int, len(f.Blocks))
	for _, b := range f.Blocks[1:] {
		depths[b.Index] = depths[b.Dominator.Index] + 1
		if source := leapSource(f, b); depths[b.Index] > depths[source.Index]+cmp.Or(distance, leapDistance) {
			depths[b.Index], leaps = depths[source.Index], append(leaps, leap{target: b})
		}
	}
	if leaps == nil {
		return nil
	}
	lastUse := make([]int32, f.NumValues)
	for _, b := range f.Blocks {
		ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) { lastUse[(*use).ID] = max(lastUse[(*use).ID], at.Index) })
	}
	for _, b := range f.Blocks[1:] {
		first, _ := slices.BinarySearchFunc(leaps, b.Index+1, func(l leap, index int32) int { return int(l.target.Index - index) })
		for v := range b.All {
			for i := first; i < len(leaps) && leaps[i].target.Index <= lastUse[v.ID]; i++ {
				if source := leapSource(f, leaps[i].target); b.Index > source.Index || b == source && v.Op != ir.Phi {
					leaps[i].values = append(leaps[i].values, v)
				}
			}
		}
	}
	return leaps
}

// leapFrom writes the leaps that begin at a block.
func (e *emitter) leapFrom(b *ir.Block) {
	for _, l := range e.leaps[b] {
		e.neverBranch(b, l.target, l.values)
	}
}
