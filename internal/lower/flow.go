package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

// blockSet is a sorted set of blocks by index. It is never changed in place.
type blockSet []int32

func (s blockSet) has(b *ir.Block) bool {
	_, found := slices.BinarySearch(s, b.Index)
	return found
}

func (s blockSet) with(blocks ...*ir.Block) blockSet {
	for _, b := range blocks {
		s = s.union(blockSet{b.Index})
	}
	return s
}

func (s blockSet) without(b *ir.Block) blockSet {
	return slices.DeleteFunc(slices.Clone(s), func(index int32) bool { return index == b.Index })
}

func (s blockSet) union(other blockSet) blockSet {
	all := slices.Concat(s, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// segment is a run of blocks that one group of lanes goes through before the
// next group starts on it.
type segment struct {
	first, last *ir.Block
	// waiting is where a group's lanes may be when it leaves.
	waiting blockSet
	// again is the header of the loop that the segment ends, and next is where
	// the team goes when no lane goes there.
	again, next *ir.Block
	// branches is set if all threads take the last block's branch together.
	branches bool
}

// flow says where the lanes of a group may wait while others run. It depends
// on which conditions are uniform, and that depends on it in turn.
type flow struct {
	shapes
	*plan
	// waiting has, by index, the blocks that may have lanes when a block's turn comes.
	waiting []blockSet
	// divergent marks the loops that lanes may leave at different times.
	divergent map[*ir.Loop]bool
	segments  []*segment
	segmentOf []*segment
	changed   bool
}

// maxWaiting bounds the sets, whose total size could otherwise be quadratic.
const maxWaiting = 400

// analyzeFlow gives nil if the lanes can be in too many places.
func analyzeFlow(p *plan, width int) *flow {
	blocks := p.code.Blocks
	fl := &flow{
		shapes: shapes{width, make([]shape, p.code.NumValues)}, plan: p,
		waiting: make([]blockSet, len(blocks)), divergent: map[*ir.Loop]bool{},
	}
	for i, b := range blocks {
		if i == 0 || width > 0 && p.starts[b] {
			fl.segments = append(fl.segments, &segment{first: b})
		}
		current := fl.segments[len(fl.segments)-1]
		current.last, fl.segmentOf = b, append(fl.segmentOf, current)
	}
	fl.waiting[0] = blockSet{0}
	for fl.changed = true; fl.changed; {
		fl.changed = false
		for _, b := range blocks {
			if len(fl.waiting[b.Index]) > maxWaiting {
				return nil
			}
			fl.updateShapes(b)
			fl.pass(b)
		}
	}
	return fl
}

// together reports whether all of a group's lanes are at b when it runs.
func (fl *flow) together(b *ir.Block) bool { return len(fl.waiting[b.Index]) == 1 }

// others is where lanes may wait while b runs.
func (fl *flow) others(b *ir.Block) blockSet { return fl.waiting[b.Index].without(b) }

func (fl *flow) updateShapes(b *ir.Block) {
	mixed := false
	for _, pred := range b.Preds {
		if fl.waiting[pred.Index].has(b) {
			mixed = true
			for loop := pred.Loop; !loop.Contains(b); loop = loop.Parent {
				fl.changed = fl.changed || !fl.divergent[loop]
				fl.divergent[loop] = true
			}
		}
	}
	for v := range b.All {
		var result shape
		switch {
		case v.Op == ir.Phi && mixed, v.Op == opLeft && fl.isKept(v):
			result = fl.anything()
		case v.Op == ir.Phi || v.Op == opLeft:
			result = fl.of(v)
			for _, arg := range v.Args {
				result = fl.meet(result, fl.of(arg))
			}
		default:
			result = fl.compute(v)
		}
		if !result.equal(fl.of(v)) {
			fl.byID[v.ID], fl.changed = result, true
		}
	}
}

// isKept reports whether an opLeft needs a copy that is taken as each lane leaves.
func (fl *flow) isKept(left *ir.Value) bool {
	for loop := left.Args[0].Block.Loop; !loop.Contains(left.Block); loop = loop.Parent {
		if fl.divergent[loop] {
			return true
		}
	}
	return false
}

// pass hands on the lanes of a block.
func (fl *flow) pass(b *ir.Block) {
	s, others := fl.segmentOf[b.Index], fl.others(b)
	if b == s.first {
		s.waiting = nil
	}
	if !isFatal(b) {
		fl.send(s, others)
	}
	if b == s.last {
		s.branches = len(s.waiting) == 0 && fl.canBranchAsTeam(b)
	}
	switch succs := liveSuccs(b); {
	case b == s.last && s.branches:
		for _, next := range succs {
			fl.arrive(next, blockSet{next.Index})
		}
	case len(succs) == 2 && !fl.of(b.Control).isUniform():
		fl.send(s, others.with(succs...))
	default:
		for _, next := range succs {
			fl.send(s, others.with(next))
		}
	}
	if b == s.last {
		fl.leave(s)
	}
}

func (fl *flow) canBranchAsTeam(b *ir.Block) bool {
	return len(liveSuccs(b)) == 2 && fl.width > 0 && fl.together(b) && fl.team.of(b.Control).isUniform() &&
		fl.starts[b.Succs[0]] && fl.starts[b.Succs[1]]
}

// target is the block whose turn is next for the lanes in the set, or nil if
// the group has to leave the segment first.
func (fl *flow) target(s *segment, set blockSet) *ir.Block {
	if next := fl.code.Blocks[set[0]]; next.Index > s.first.Index && next.Index <= s.last.Index {
		return next
	}
	return nil
}

func (fl *flow) send(s *segment, set blockSet) {
	if len(set) == 0 {
		return
	}
	if next := fl.target(s, set); next != nil {
		fl.arrive(next, set)
	} else {
		s.waiting = s.waiting.union(set)
	}
}

func (fl *flow) arrive(b *ir.Block, set blockSet) {
	if all := fl.waiting[b.Index].union(set); len(all) > len(fl.waiting[b.Index]) {
		fl.waiting[b.Index], fl.changed = all, true
	}
}

func (fl *flow) leave(s *segment) {
	rest := s.waiting
	if s.again, s.next = nil, nil; len(rest) > 0 && rest[0] <= s.first.Index {
		s.again, rest = fl.code.Blocks[rest[0]], rest[1:]
		fl.arrive(s.again, s.waiting)
	}
	if len(rest) > 0 {
		s.next = fl.segmentOf[rest[0]].first
		fl.arrive(s.next, rest)
	}
}

// isFatal reports whether the block ends the launch straight after its only
// predecessor, so that lanes never wait for it nor for each other because of it.
func isFatal(b *ir.Block) bool {
	return b.Kind == ir.Trap && len(b.Preds) == 1 && b.Preds[0].Kind == ir.If && b.Preds[0].Index == b.Index-1 &&
		!slices.ContainsFunc(b.Values, isCut)
}

func liveSuccs(b *ir.Block) []*ir.Block {
	if !slices.ContainsFunc(b.Succs, isFatal) {
		return b.Succs
	}
	return slices.DeleteFunc(slices.Clone(b.Succs), isFatal)
}
