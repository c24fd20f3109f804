package weave

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// busyThreads gives the range of threads that has work in a segment. It leaves out the groups
// that a guard such as t < 64 sends through it with nothing to do.
func (w *team) busyThreads(s *plan.Segment) (start, end *ir.Value) {
	guard := s.First
	if w.ByWarp || guard.Kind != ir.If || guard == s.Last || guard.IsHeader() || !w.Together(guard) || !w.isIdle(guard) {
		return w.teamStart, w.teamEnd
	}
	idleSide := slices.IndexFunc(guard.Succs, func(b *ir.Block) bool { return w.idlesFrom(b, s) })
	if idleSide < 0 {
		return w.teamStart, w.teamEnd
	}
	skips := func(thread int) bool {
		bits, known := valueInThread(guard.Control, thread, new(maxGroupRepeat))
		return known && (bits != 0) == (idleSide == 0)
	}
	first, last := 0, w.unit.PaddedThreads-1
	for last > 0 && skips(last) {
		last--
	}
	for first < last && skips(first) {
		first++
	}
	return w.I32(first &^ (w.Width - 1)), w.I32(last&^(w.Width-1) + w.Width)
}

// isIdle reports whether a group leaves no trace in a block.
func (p *placement) isIdle(b *ir.Block) bool {
	for v := range b.All {
		if p.cellOf(v).saved || ssa.MustRun(v) && (!v.Calls(hostabi.Barrier) || !p.TeamFlow.Together(b)) {
			return false
		}
	}
	return !p.savedMasks[b.Index] || p.Together(b)
}

// idlesFrom reports whether lanes at b end, or come to the next segment, without a trace.
func (p *placement) idlesFrom(b *ir.Block, s *plan.Segment) bool {
	for ; p.SegmentOf[b.Index] == s; b = b.Succs[0] {
		if b.IsHeader() || !p.isIdle(b) || b.Kind != ir.Jump {
			return b.Kind == ir.Return && p.isIdle(b) && s.Next == nil && s.Again == nil
		}
	}
	return b == s.Next && s.Again == nil && !b.IsHeader() && len(b.Phis) == 0 && p.Together(b)
}

// valueInThread works out what depends on the thread's index alone, within a budget of operations.
func valueInThread(v *ir.Value, thread int, budget *int) (bits uint64, known bool) {
	*budget--
	switch {
	case v.Op == ir.Const:
		return v.Aux, true
	case v.Op == ssa.OpThread:
		return uint64(thread), true
	case *budget < 0:
		return 0, false
	}
	if v.Op == wasm.I32And {
		x, knownX := valueInThread(v.Args[0], thread, budget)
		y, knownY := valueInThread(v.Args[1], thread, budget)
		return x & y, knownX && (knownY || x == 0) || knownY && y == 0
	}
	return ssa.Evaluate(v, func(arg *ir.Value) (uint64, bool) { return valueInThread(arg, thread, budget) })
}
