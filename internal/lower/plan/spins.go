package plan

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// findSpins picks the waits whose rounds repeat for as long as memory stays the same.
func (p *Plan) findSpins() {
	p.Spins = map[*ir.Loop]ir.Pos{}
	for loop := range p.Waits {
		if poll := p.pollOf(loop); poll != nil {
			p.Spins[loop] = poll.Pos
		}
	}
}

// pollOf gives the load that a loop spins on, or nil if the loop changes
// anything, or is steered by more of its past than what it has just read.
func (p *Plan) pollOf(loop *ir.Loop) (poll *ir.Value) {
	var steering []*ir.Value
	for _, b := range ssa.BlocksOf(p.Thread, loop) {
		if b.Control != nil {
			steering = append(steering, b.Control)
		}
		for _, v := range b.Values {
			switch {
			case v.Op == ssa.OpRow && onlyReads(p.Thread.Rows[v.Aux]):
				// The loop that it was made from follows, and shows what steers it.
				continue
			case v.Op.Info().Class == wasm.AtomicLoad, ssa.IsLoad(v) && (poll == nil || ssa.IsLoad(poll)):
				poll = v
			case ssa.HasEffect(v) && !leavesMemory(v):
				return nil
			}
			if ssa.MustRun(v) {
				steering = append(steering, v)
			}
		}
	}
	// A phi or a peer's value may stem from any earlier round, even where no operand shows it.
	remembers := func(v *ir.Value) bool { return v.Op == ir.Phi || v.Op == ssa.OpPeer }
	for _, v := range sourcesIn(loop, steering) {
		if v.Op == ir.Phi && v.Block == loop.Header && slices.ContainsFunc(sourcesIn(loop, v.Args), remembers) {
			return nil
		}
	}
	return poll
}

// leavesMemory reports whether an effect only orders or checks.
func leavesMemory(v *ir.Value) bool {
	orders := []hostabi.Import{hostabi.Fence, hostabi.CacheInvalidateAll, hostabi.AwaitMemory, hostabi.PipeBarrier}
	return v.Op == ssa.OpCheck || v.Op == ssa.OpCut || v.Op == ssa.OpPublish || slices.ContainsFunc(orders, v.Calls)
}

func onlyReads(round *ssa.Function) bool {
	return !slices.ContainsFunc(round.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, ssa.IsStore) })
}

// sourcesIn lists the values of a loop from which the given ones are computed, and those themselves.
func sourcesIn(loop *ir.Loop, values []*ir.Value) (sources []*ir.Value) {
	seen := map[*ir.Value]bool{}
	for work := slices.Clone(values); len(work) > 0; work = work[1:] {
		if v := work[0]; !seen[v] && loop.Contains(v.Block) {
			seen[v], sources, work = true, append(sources, v), append(work, v.Args...)
		}
	}
	return sources
}
