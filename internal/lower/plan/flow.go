package plan

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// BlockSet is a sorted set of blocks by index. It is never changed in place.
type BlockSet []int32

// Has reports whether the block is in the set.
func (s BlockSet) Has(b *ir.Block) bool {
	_, found := slices.BinarySearch(s, b.Index)
	return found
}

// With gives the set with more blocks.
func (s BlockSet) With(blocks ...*ir.Block) BlockSet {
	for _, b := range blocks {
		s = s.Union(BlockSet{b.Index})
	}
	return s
}

func (s BlockSet) without(b *ir.Block) BlockSet {
	return slices.DeleteFunc(slices.Clone(s), func(index int32) bool { return index == b.Index })
}

// Union gives the blocks of both sets.
func (s BlockSet) Union(other BlockSet) BlockSet {
	all := slices.Concat(s, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// Segment is a run of blocks that one group of lanes goes through before the
// next group starts on it.
type Segment struct {
	First, Last *ir.Block
	// waiting is where a group's lanes may be when it leaves.
	waiting BlockSet
	// parted is set if they may then be in more than one of those places.
	parted bool
	// Again is the header of the loop that the segment ends, and Next is where
	// the team goes when no lane goes there.
	Again, Next *ir.Block
	// Branches is set if all threads take the last block's branch together.
	Branches bool
}

// Flow says where the lanes of a group may wait while others run. It depends
// on which conditions are uniform, and that depends on it in turn.
type Flow struct {
	Shapes
	*Plan
	// Waiting has, by index, the blocks that may have lanes when a block's turn comes.
	Waiting []BlockSet
	// parted marks, by index, the blocks that may run for only some of a group's lanes.
	parted []bool
	// divergent marks the loops that lanes may leave at different times.
	divergent map[*ir.Loop]bool
	// Segments are in their order, and SegmentOf has each block's by index.
	Segments  []*Segment
	SegmentOf []*Segment
	changed   bool
	// hoped, if set, may give a value a better shape than it is sure to have.
	hoped func(v *ir.Value, sure Shape) Shape
}

// maxWaiting bounds the sets, whose total size could otherwise be quadratic.
const maxWaiting = 400

// analyzeFlow gives nil if the lanes can be in too many places.
func analyzeFlow(p *Plan, width int) *Flow {
	blocks := p.Thread.Blocks
	fl := &Flow{
		Shapes: Shapes{width, make([]Shape, p.Thread.NumValues)}, Plan: p,
		Waiting: make([]BlockSet, len(blocks)), parted: make([]bool, len(blocks)), divergent: map[*ir.Loop]bool{},
	}
	for i, b := range blocks {
		if i == 0 || width > 0 && p.starts[b] {
			fl.Segments = append(fl.Segments, &Segment{First: b})
		}
		current := fl.Segments[len(fl.Segments)-1]
		current.Last, fl.SegmentOf = b, append(fl.SegmentOf, current)
	}
	fl.Waiting[0] = BlockSet{0}
	if !fl.settle(blocks) {
		return nil
	}
	return fl
}

// ShapesOf gives the shapes in the widest group, before there are any segments, or nil.
// They may only guide a choice, since they overlook that lanes leave a loop in different rounds.
func ShapesOf(f *ssa.Function) *Shapes {
	if fl := analyzeFlow(&Plan{Thread: f}, ssa.MaxWidth); fl != nil {
		return &fl.Shapes
	}
	return nil
}

// FindUniform gives a test of whether all the block's threads that come to a place together are sure to have the same v.
func FindUniform(f *ssa.Function) func(v *ir.Value, at *ir.Block) bool {
	markExitValues(f)
	fl := analyzeFlow(&Plan{Thread: f}, 0)
	for v := range f.All {
		if v.Op == ssa.OpAtExit {
			v.Become(v.Args[0])
		}
	}
	f.RemoveCopies()
	return func(v *ir.Value, at *ir.Block) bool {
		return fl != nil && fl.Of(v).IsUniform() && !fl.leavesDivergentLoop(v, at)
	}
}

// settle goes through blocks until nothing changes. It reports false if it gives up.
func (fl *Flow) settle(blocks []*ir.Block) bool {
	for fl.changed = true; fl.changed; {
		fl.changed = false
		for _, b := range blocks {
			if len(fl.Waiting[b.Index]) > maxWaiting {
				return false
			}
			fl.updateShapes(b)
			fl.passLanes(b)
		}
	}
	return true
}

// Together reports whether all of a group's lanes are at b when it runs.
func (fl *Flow) Together(b *ir.Block) bool { return len(fl.Waiting[b.Index]) == 1 }

// IsFull reports whether b runs for all of a group's lanes or for none. A segment may so be
// left by whole groups for different places.
func (fl *Flow) IsFull(b *ir.Block) bool { return !fl.parted[b.Index] }

// Others is where lanes may wait while b runs.
func (fl *Flow) Others(b *ir.Block) BlockSet { return fl.Waiting[b.Index].without(b) }

// Beside is where other lanes may wait when all those at b go to one successor.
func (fl *Flow) Beside(b, next *ir.Block) BlockSet {
	if b.Kind == ir.If && b.Control.Op == ssa.OpIsFull && b.Control.Block == b && next == b.Succs[0] {
		return nil
	}
	return fl.Others(b)
}

// updateShapes recomputes a block's shapes. If lanes can wait at the block while a predecessor
// runs, they come by different edges or in different rounds, and its phis vary.
func (fl *Flow) updateShapes(b *ir.Block) {
	mixed := false
	for _, pred := range b.Preds {
		if fl.Waiting[pred.Index].Has(b) {
			mixed = true
			for loop := pred.Loop; !loop.Contains(b); loop = loop.Parent {
				fl.changed = fl.changed || !fl.divergent[loop]
				fl.divergent[loop] = true
			}
		}
	}
	for v := range b.All {
		var result Shape
		switch {
		case v.Op == ir.Phi && mixed, v.Op == ssa.OpAtExit && fl.NeedsExitCopy(v):
			result = fl.Anything()
		case v.Op == ir.Phi || v.Op == ssa.OpAtExit:
			result = fl.Of(v)
			for _, arg := range v.Args {
				result = fl.meet(result, fl.Of(arg))
			}
		default:
			result = fl.compute(v)
			if fl.hoped != nil {
				result = fl.hoped(v, result)
			}
		}
		if !result.equal(fl.Of(v)) {
			fl.byID[v.ID], fl.changed = result, true
		}
	}
}

// NeedsExitCopy reports whether an OpAtExit needs a copy that is taken as each lane leaves.
func (fl *Flow) NeedsExitCopy(atExit *ir.Value) bool {
	return fl.leavesDivergentLoop(atExit.Args[0], atExit.Block)
}

func (fl *Flow) leavesDivergentLoop(v *ir.Value, to *ir.Block) bool {
	for loop := v.Block.Loop; !loop.Contains(to); loop = loop.Parent {
		if fl.divergent[loop] {
			return true
		}
	}
	return false
}

// passLanes hands on the lanes of a block.
func (fl *Flow) passLanes(b *ir.Block) {
	s, others, parted := fl.SegmentOf[b.Index], fl.Others(b), fl.parted[b.Index]
	if b == s.First {
		s.waiting, s.parted = nil, false
	}
	if !IsFatal(b) {
		fl.send(s, others, parted)
	}
	if b == s.Last {
		s.Branches = len(s.waiting) == 0 && fl.canBranchAsTeam(b)
	}
	switch succs := LiveSuccs(b); {
	case b == s.Last && s.Branches:
		for _, next := range succs {
			fl.arrive(next, BlockSet{next.Index}, false)
		}
	case len(succs) == 2 && !fl.Of(b.Control).IsUniform():
		fl.send(s, others.With(succs...), true)
	default:
		for _, next := range succs {
			fl.send(s, fl.Beside(b, next).With(next), parted)
		}
	}
	if b == s.Last {
		fl.leave(s)
	}
}

// canBranchAsTeam reports whether every thread takes a segment's last branch alike, so that no
// group needs a mask for it.
func (fl *Flow) canBranchAsTeam(b *ir.Block) bool {
	return len(LiveSuccs(b)) == 2 && fl.Width > 0 && fl.Together(b) && fl.TeamFlow.Of(b.Control).IsUniform() &&
		fl.starts[b.Succs[0]] && fl.starts[b.Succs[1]]
}

// Target is the block whose turn is next for the lanes in the set, or nil if
// the group has to leave the segment first.
func (fl *Flow) Target(s *Segment, set BlockSet) *ir.Block {
	if next := fl.Thread.Blocks[set[0]]; next.Index > s.First.Index && next.Index <= s.Last.Index {
		return next
	}
	return nil
}

// send gives lanes that wait at a set of blocks to the first of them, or to the end of the
// segment.
func (fl *Flow) send(s *Segment, set BlockSet, parted bool) {
	if len(set) == 0 {
		return
	}
	if next := fl.Target(s, set); next != nil {
		fl.arrive(next, set, parted)
	} else {
		s.waiting, s.parted = s.waiting.Union(set), s.parted || parted && len(set) > 1
	}
}

// arrive notes where lanes may be when a block's turn comes.
func (fl *Flow) arrive(b *ir.Block, set BlockSet, parted bool) {
	if parted && len(set) > 1 && !fl.parted[b.Index] {
		fl.parted[b.Index], fl.changed = true, true
	}
	if all := fl.Waiting[b.Index].Union(set); len(all) > len(fl.Waiting[b.Index]) {
		fl.Waiting[b.Index], fl.changed = all, true
	}
}

// leave decides where the team goes after a segment. A loop's next round comes before anything
// that follows the loop.
func (fl *Flow) leave(s *Segment) {
	rest := s.waiting
	s.Again, s.Next = nil, nil
	if len(rest) > 0 && rest[0] <= s.First.Index {
		s.Again, rest = fl.Thread.Blocks[rest[0]], rest[1:]
		fl.arrive(s.Again, s.waiting, s.parted)
	}
	if len(rest) > 0 {
		s.Next = fl.SegmentOf[rest[0]].First
		fl.arrive(s.Next, rest, s.parted)
	}
}

// IsFatal reports whether the block ends the launch straight after its only
// predecessor, so that lanes never wait for it nor for each other because of it.
func IsFatal(b *ir.Block) bool {
	return b.Kind == ir.Trap && len(b.Preds) == 1 && b.Preds[0].Kind == ir.If && b.Preds[0].Index == b.Index-1 &&
		!slices.ContainsFunc(b.Values, ssa.IsCut)
}

// LiveSuccs gives the successors at which lanes can wait.
func LiveSuccs(b *ir.Block) []*ir.Block {
	if !slices.ContainsFunc(b.Succs, IsFatal) {
		return b.Succs
	}
	return slices.DeleteFunc(slices.Clone(b.Succs), IsFatal)
}
