package plan

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// findWaits marks the loops that look for fresh data and have no count of their
// own. Unless each round has a barrier, the other warps must get turns meanwhile.
func (p *Plan) findWaits() {
	used := ssa.UsedValues(p.Thread)
	looksAround := func(v *ir.Value) bool {
		return ssa.IsAtomic(v) && used[v.ID] || v.Calls(hostabi.Fence) || v.Calls(hostabi.CacheInvalidateAll) ||
			v.Calls(hostabi.Copy) || v.Calls(hostabi.VFCall)
	}
	for _, loop := range p.Thread.Loops {
		blocks := ssa.BlocksOf(p.Thread, loop)
		if !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, looksAround) }) || ssa.InductionOf(p.Thread, loop).IsCounted() {
			continue
		}
		p.Waits[loop] = true
		p.ByWarp = p.ByWarp || !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return HasBarrier(b) && b.Dominates(loop.Last) })
	}
}

// chooseTeamLoops makes segments of the loops that hold a cut, that wait, or that stride far.
// Inner loops come first, since one of the team's makes those around it the team's too.
func (p *Plan) chooseTeamLoops(blockWidth uint32) {
	var groups *Shapes
	if blockWidth > ssa.MaxWidth && len(p.Thread.Loops) > 0 {
		groups = ShapesOf(p.Thread)
	}
	for _, loop := range slices.Backward(p.Thread.Loops) {
		blocks := ssa.BlocksOf(p.Thread, loop)
		if p.Waits[loop] || slices.ContainsFunc(blocks, func(b *ir.Block) bool { return p.starts[b] }) ||
			groups != nil && p.stridesFar(ssa.InductionOf(p.Thread, loop), groups) {
			p.TeamLoops[loop], p.starts[loop.Header] = true, true
			if after := int(loop.Last.Index) + 1; after < len(p.Thread.Blocks) {
				p.starts[p.Thread.Blocks[after]] = true
			}
		}
	}
}

// farStep is the distance in bytes from which a processor fetches too little ahead.
const farStep = 512

// shortWindow is the most rounds that a processor follows as streams of their own.
const shortWindow = 16

// stridesFar reports whether neighbouring threads touch neighbouring bytes in
// the loop, while each round is far from the last, as in a grid-stride loop.
// The cache then does better if all threads take each round together.
func (p *Plan) stridesFar(induction *ssa.Induction, groups *Shapes) bool {
	if induction.MostRounds(nil) <= shortWindow {
		return false
	}
	for _, b := range induction.Blocks {
		for _, v := range b.Values {
			if b.Loop == induction.Loop && ssa.IsAccess(v) && !p.Spaces.IsPrivate(v.Args[0]) {
				stride, regular := groups.Of(v.Args[0]).Stride()
				if s := induction.Step(v.Args[0]); regular && stride > 0 && stride <= 64 && (s.Unknown || s.Distance() >= farStep) {
					return true
				}
			}
		}
	}
	return false
}

// splitCounters rewrites each counter of a team's loop as the thread's start
// plus a count that all threads share, so that no thread has to save it.
func (p *Plan) splitCounters() {
	differs := func(v *ir.Value) bool { return int(v.ID) >= len(p.TeamFlow.byID) || !p.TeamFlow.Of(v).IsUniform() }
	for _, loop := range p.Thread.Loops {
		for _, phi := range loop.Header.Phis {
			if counter, ok := ssa.CounterOf(phi); ok && p.TeamLoops[loop] && differs(phi) && !slices.ContainsFunc(counter.Increments, differs) {
				counter.Split(p.Thread)
			}
		}
	}
	p.Thread.RemoveCopies()
}
