package replay

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// An idle thread may fail several conditions, such as i < n and then threadIdx.x == 0. The reason for its
// idleness is the one that guards the most work: the accesses behind it, times the threads that it lets through.

// arm is one of the two ways on from a condition.
type arm struct {
	code *ir.Block
	side int
}

// bypass is an arm with work in it that some lanes did not take.
type bypass struct {
	arm
	at    *place
	lanes interp.Mask
}

type idleness struct {
	// takers counts the lanes that have gone each way, in all blocks of the launch so far.
	takers map[*ir.Block]*[2]int
	// work remembers workIn.
	work map[arm]int
	// ended are idle lanes whose reason depends on what the other warps will do.
	ended []idleLanes
}

type idleLanes struct {
	Ending
	bypasses []bypass
}

func newIdleness() idleness { return idleness{takers: map[*ir.Block]*[2]int{}, work: map[arm]int{}} }

func (all *idleness) count(code *ir.Block, active, taken interp.Mask) {
	takers := all.takers[code]
	if takers == nil {
		takers = new([2]int)
		all.takers[code] = takers
	}
	takers[0] += taken.Count()
	takers[1] += (active &^ taken).Count()
}

// workIn counts the accesses and calls that only this arm leads to. To stay in a loop is to miss nothing.
func (all *idleness) workIn(a arm) int {
	work, known := all.work[a]
	if known {
		return work
	}
	if start, other := a.code.Succs[a.side], a.code.Succs[1-a.side]; a.code.Loop.Contains(start) || !a.code.Loop.Contains(other) {
		common := onwards(other)
		for code := range onwards(start) {
			for _, v := range code.Values {
				if !common[code] && isWork(v) {
					work++
				}
			}
		}
	}
	all.work[a] = work
	return work
}

func isWork(v *ir.Value) bool {
	return v.Op.Info().Class >= wasm.Load || v.Op == wasm.MemoryCopy || v.Op == wasm.MemoryFill || v.Op == ir.Call || v.Op == ir.CallIndirect ||
		v.Calls(hostabi.Atomic) || v.Calls(hostabi.Atomic64) || v.Calls(hostabi.Print)
}

// onwards gives the code that can follow without going round a loop.
func onwards(start *ir.Block) map[*ir.Block]bool {
	reached := map[*ir.Block]bool{start: true}
	for work := []*ir.Block{start}; len(work) > 0; work = work[1:] {
		for _, next := range work[0].Succs {
			if next.Index > work[0].Index && !reached[next] {
				reached[next], work = true, append(work, next)
			}
		}
	}
	return reached
}

func (r *recorder) passBy(state *warp, missed arm, lanes interp.Mask) {
	if lanes == 0 || r.idleness.workIn(missed) == 0 {
		return
	}
	if i := slices.IndexFunc(state.passedBy, func(b bypass) bool { return b.arm == missed }); i >= 0 {
		state.passedBy[i].lanes |= lanes
	} else {
		state.passedBy = append(state.passedBy, bypass{missed, state.at, lanes})
	}
}

// forgetBypasses is for lanes that have done some work after all.
func (w *warp) forgetBypasses(lanes interp.Mask) {
	for i := range w.passedBy {
		w.passedBy[i].lanes &^= lanes
	}
}

// putOffIdleLanes takes those of the exiting lanes that a condition has kept from all work.
func (r *recorder) putOffIdleLanes(w *interp.Warp, state *warp) (lanes interp.Mask) {
	for _, b := range state.passedBy {
		lanes |= b.lanes & w.Active &^ state.busy
	}
	if lanes != 0 && w.Block.Execution.HasThreads() {
		ending := r.endingOf(w, Left, true)
		ending.Mask = uint32(lanes)
		r.idleness.ended = append(r.idleness.ended, idleLanes{ending, slices.Clone(state.passedBy)})
	}
	return lanes
}

// endIdleLanes gives them their Endings, once the rest of their block has run.
func (r *recorder) endIdleLanes() {
	weight := func(b bypass) int { return r.idleness.workIn(b.arm) * (1 + r.idleness.takers[b.code][b.side]) }
	for _, idle := range r.idleness.ended {
		slices.SortStableFunc(idle.bypasses, func(a, b bypass) int { return cmp.Compare(weight(b), weight(a)) })
		rest := idle.Mask
		for _, b := range idle.bypasses {
			if idle.Mask = rest & uint32(b.lanes); idle.Mask != 0 {
				idle.File, idle.Line, rest = b.at.file, b.at.line, rest&^idle.Mask
				r.recording.Endings = append(r.recording.Endings, idle.Ending)
			}
		}
	}
	r.idleness.ended = nil
}
