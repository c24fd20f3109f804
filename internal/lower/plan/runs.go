package plan

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// The lanes of a group mostly have a run of indices. Nearly every such run lies within one row,
// and on one side of each border, but a shape cannot say "nearly". So a region of the code gets a
// second version, for full groups, that takes this for granted and tests it. If a test fails, the
// group starts the region again in the first version, so no test may follow a store.

// Region is blocks that are worth a second version. The first dominates the others.
type Region struct {
	Blocks []*ir.Block
	Hopes  map[*ir.Value]Hope
	// Settled marks the values that have a regular shape in the first version too.
	Settled map[*ir.Value]bool
}

const (
	// maxRegion is the most operations in a region, and maxVersioned in all.
	maxRegion    = 1500
	maxVersioned = 6000
	// A second version must save leastGain instructions, and a share of the first's.
	leastGain, leastShare = 24, 0.15
)

// regionFinder tries out regions on the flow of the widest group.
type regionFinder struct {
	*Flow
	ranges *ssa.Ranges
	// budget is the operations that may still be looked at, and room those that may be copied.
	budget, room int
	// trialWaiting and trialParted are for the flow of the region that is being tried, and are otherwise empty.
	trialWaiting []BlockSet
	trialParted  []bool
}

// FindRegions needs the form that ssa.ShapeLoops gives, and a block of its own for the
// return and for whatever CanVersion refuses. It also gives the comparisons of two runs with the same
// offsets, which need no test.
func FindRegions(f *ssa.Function) (regions []*Region, parallel []*ir.Value) {
	fl := analyzeFlow(&Plan{Thread: f, Spaces: ssa.FindSpaces(f)}, ssa.MaxWidth)
	if fl == nil {
		return nil, nil
	}
	r := regionFinder{fl, ssa.FindRanges(f), 4*ssa.SizeOf(f.Blocks) + maxRegion, maxVersioned, make([]BlockSet, len(f.Blocks)), make([]bool, len(f.Blocks))}
	for v := range f.All {
		if hope, ok := r.hopeFor(v, fl); ok && hope.isCertain() {
			parallel = append(parallel, v)
		}
	}
	lockstep := fl.needsLockstep()
	for at := 1; at < len(f.Blocks) && r.budget > 0; at++ {
		if b := f.Blocks[at]; !f.Cold[b] && r.opensRegion(b) {
			if region := r.try(extentFrom(f, b, lockstep)); region != nil {
				regions, at = append(regions, region), at+len(region.Blocks)-1
			}
		}
	}
	return regions, parallel
}

// CanVersion reports whether it does not matter which of two versions of v each group runs.
// An atomic access is a further matter of the whole kernel's.
func CanVersion(v *ir.Value) bool {
	return !ssa.IsCut(v) && v.Op != ssa.OpPublish && v.Op != ssa.OpPeer && (v.Op != ir.Intrinsic || ssa.IsAtomic(v))
}

// changesMemory reports whether a thread that has done v cannot start again.
func changesMemory(v *ir.Value) bool {
	return ssa.HasEffect(v) && v.Op != ssa.OpCheck && !ir.MayTrap(v.Op)
}

func (r *regionFinder) opensRegion(b *ir.Block) bool {
	for _, v := range b.Values {
		if hope, ok := r.hopeFor(v, r.Flow); ok && !hope.isCertain() {
			return true
		} else if changesMemory(v) {
			return false
		} else if ssa.IsAccess(v) && r.Of(v.Args[0]).IsFarApart() && !r.IsFull(b) {
			return true
		}
	}
	return false
}

// extentFrom gives the blocks that follow one in the same round of its loop, with whole inner loops.
func extentFrom(f *ssa.Function, first *ir.Block, lockstep bool) (blocks []*ir.Block) {
	refuses := func(v *ir.Value) bool {
		return !CanVersion(v) && (v.Block.Kind != ir.Trap || ssa.IsCut(v)) || ssa.IsAtomic(v) && (lockstep || !isUpdate(v))
	}
	size := 0
	for _, b := range f.Blocks[first.Index:] {
		if b.Loop == first.Loop {
			blocks = f.Blocks[first.Index:b.Index]
		}
		size += ssa.SizeOf([]*ir.Block{b})
		if size > maxRegion || b.Kind == ir.Return || first.Loop != nil && b == first.Loop.Last || !first.Dominates(b) || slices.ContainsFunc(b.Values, refuses) {
			break
		}
	}
	return blocks
}

func isUpdate(v *ir.Value) bool {
	return v.Op == ir.Intrinsic || v.Op.Info().Class == wasm.AtomicUpdate
}

// try gives nil unless a second version of the blocks would be clearly faster.
func (r *regionFinder) try(blocks []*ir.Block) *Region {
	size := ssa.SizeOf(blocks)
	if r.budget -= size; len(blocks) == 0 || size > r.room {
		return nil
	}
	region := &Region{Blocks: blocks, Hopes: map[*ir.Value]Hope{}, Settled: map[*ir.Value]bool{}}
	before, plain := r.costOfRegion(blocks), map[*ir.Value]Shape{}
	for _, b := range blocks {
		for v := range b.All {
			plain[v], region.Settled[v] = r.Of(v), !r.Of(v).Varying
			if v.Op != ir.Phi || b != blocks[0] {
				r.byID[v.ID] = Shape{}
			}
		}
	}
	after, ok := r.costWithHopes(region)
	for v, shape := range plain {
		r.byID[v.ID] = shape
	}
	if !ok || before-after < max(leastGain, leastShare*before) {
		return nil
	}
	r.room -= size
	return region
}

// costWithHopes follows a full group through the region alone, and overwrites its shapes.
func (r *regionFinder) costWithHopes(region *Region) (cost float64, ok bool) {
	first, clean := region.Blocks[0], beforeStores(region.Blocks)
	fl := &Flow{Shapes: r.Shapes, Plan: r.Plan, Waiting: r.trialWaiting, parted: r.trialParted, divergent: map[*ir.Loop]bool{}, SegmentOf: r.SegmentOf}
	defer func() {
		for _, b := range region.Blocks {
			for _, reached := range append([]*ir.Block{b}, b.Succs...) {
				fl.Waiting[reached.Index], fl.parted[reached.Index] = nil, false
			}
		}
	}()
	fl.Waiting[first.Index] = BlockSet{first.Index}
	fl.hoped = func(v *ir.Value, sure Shape) Shape {
		delete(region.Hopes, v)
		hope, ok := r.hopeFor(v, fl)
		if !ok || !hope.isCertain() && (!clean[v] || !fl.Together(v.Block) || !region.canTest(v, hope)) {
			return sure
		}
		region.Hopes[v] = hope
		return hope.shape
	}
	if !fl.settle(region.Blocks) {
		return 0, false
	}
	return fl.costOfRegion(region.Blocks) + testCost*float64(len(region.Hopes)), true
}

const testCost = 3

// canTest refuses to guess at a choice that no run makes, and needs all the steps of a function to copy.
func (region *Region) canTest(v *ir.Value, hope Hope) bool {
	isOutside := func(v *ir.Value) bool { return v.Block.Index < region.Blocks[0].Index }
	if hope.Kind == SameArm {
		return !isOutside(v.Args[2]) && !region.Settled[v.Args[2]]
	}
	return !slices.ContainsFunc(hope.Steps, isOutside)
}

// costOfRegion leaves out the branch of a first block without loads, which is mostly a guard that is cheap either way.
func (fl *Flow) costOfRegion(blocks []*ir.Block) (total float64) {
	for _, b := range blocks {
		total += fl.blockCost(b, blocks[0].Loop)
	}
	if slices.ContainsFunc(blocks[0].Values, ssa.IsLoad) {
		return total
	}
	return total - fl.controlCost(blocks[0])
}

// beforeStores marks the values of a region that no store of it can precede.
func beforeStores(blocks []*ir.Block) map[*ir.Value]bool {
	storing := map[*ir.Loop]bool{}
	for _, b := range blocks {
		if slices.ContainsFunc(b.Values, changesMemory) {
			for loop := b.Loop; loop != blocks[0].Loop && !storing[loop]; loop = loop.Parent {
				storing[loop] = true
			}
		}
	}
	clean, endsDirty := map[*ir.Value]bool{}, map[*ir.Block]bool{}
	for i, b := range blocks {
		dirty := i > 0 && (storing[b.Loop] || slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return endsDirty[pred] }))
		for _, v := range b.Values {
			clean[v], dirty = !dirty, dirty || changesMemory(v)
		}
		endsDirty[b] = dirty
	}
	return clean
}
