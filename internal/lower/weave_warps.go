package lower

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// warpScheduler writes the general form of a block, in which the warps take
// turns. A turn lasts until a barrier, or the end of a round of a team's loop.
// A warp's place is the index of the block where it goes on.
type warpScheduler struct {
	*weaver
	// place is the address of the present warp's place.
	place *ir.Value
	// turnEnds is where a warp goes once it has stored its place.
	turnEnds *ir.Block
}

// Flags in a warp's place. One that has neither can run.
const (
	atBarrier = 1 << 30
	ended     = 1 << 29
)

// More variables, which sum up a round of turns.
const (
	runnableVariable = arrivalsVariable - 1 - iota
	// waitingVariable counts the threads at the latest barrier that any came to, and
	// barrierVariable is that barrier's site, or -1.
	waitingVariable
	barrierVariable
)

func (w *weaver) scheduleWarps() {
	s := &warpScheduler{weaver: w}
	w.warps = s
	s.eachWarp(func(*ir.Value) { s.setPlace(s.i32(0)) })
	s.clearBarrier()
	s.repeat(s.i32(0), func(unused *ir.Value) (_, again *ir.Value) {
		s.set(runnableVariable, s.i32(0))
		s.eachWarp(s.takeTurn)
		s.when(s.with(wasm.I32Eq, s.get(runnableVariable, i32), 0), s.releaseBarrier)
		return unused, s.get(runnableVariable, i32)
	})
}

func (s *warpScheduler) eachWarp(body func(warp *ir.Value)) {
	warps := (s.paddedThreads + lastLane) / hostabi.WarpSize
	s.count(s.i32(0), s.i32(warps), 1, func(warp *ir.Value) {
		s.place = s.add(s.state, s.with(wasm.I32Shl, warp, 2))
		body(warp)
	})
}

func (s *warpScheduler) getPlace() *ir.Value  { return s.loadState(i32, s.place, stateWarps) }
func (s *warpScheduler) setPlace(v *ir.Value) { s.storeState(s.place, stateWarps, v) }

func (s *warpScheduler) clearBarrier() {
	s.set(waitingVariable, s.i32(0))
	s.set(barrierVariable, s.i32(-1))
}

func (s *warpScheduler) takeTurn(warp *ir.Value) {
	s.teamStart = s.with(wasm.I32Mul, warp, hostabi.WarpSize)
	s.teamEnd = s.combine(hostabi.MinUnsigned, s.with(wasm.I32Add, s.teamStart, hostabi.WarpSize), s.i32(s.paddedThreads))
	s.turnEnds = s.newBlock()
	s.when(s.with(wasm.I32LtU, s.getPlace(), ended), func() {
		s.weaveSegments()
		s.setPlace(s.i32(ended))
		s.jump(s.turnEnds)
		s.start(s.turnEnds)
	})
}

// dispatch goes to the segment at the warp's place.
func (s *warpScheduler) dispatch() {
	starts := []*ir.Block{s.segments[0].first}
	for _, segment := range s.segments {
		if segment.again != nil {
			starts = append(starts, segment.again)
		}
		if hasBarrier(segment.last) && segment.next != nil {
			starts = append(starts, segment.next)
		}
	}
	slices.SortFunc(starts, func(a, b *ir.Block) int { return int(a.Index - b.Index) })
	s.search(s.getPlace(), slices.Compact(starts))
}

func (s *warpScheduler) search(place *ir.Value, starts []*ir.Block) {
	if len(starts) == 1 {
		s.jump(s.entries[starts[0]])
		return
	}
	half, low, high := len(starts)/2, s.newBlock(), s.newBlock()
	s.branch(s.with(wasm.I32LtU, place, int64(starts[half].Index)), low, high)
	s.start(low)
	s.search(place, starts[:half])
	s.start(high)
	s.search(place, starts[half:])
}

// suspend ends the warp's turn.
func (s *warpScheduler) suspend(next *ir.Block, barrier bool) {
	if barrier {
		s.setPlace(s.i32(int(next.Index) | atBarrier))
	} else {
		s.setPlace(s.i32(int(next.Index)))
		s.set(runnableVariable, s.i32(1))
	}
	s.jump(s.turnEnds)
}

func (s *warpScheduler) waitAtBarrier(segment *segment, arrivals *ir.Value) {
	wait, pass := s.newBlock(), s.newBlock()
	s.branch(arrivals, wait, pass)
	s.start(wait)
	site := s.i32(s.program.SiteIndex(Site{Kind: DivergentBarrier, pos: s.pos}))
	earlier := s.choose(s.op(wasm.I32Eq, s.get(barrierVariable, i32), site), s.get(waitingVariable, i32), s.i32(0))
	s.set(waitingVariable, s.add(earlier, arrivals))
	s.set(barrierVariable, site)
	s.suspend(segment.next, true)
	s.start(pass)
}

// releaseBarrier lets the waiting warps go on, when no other can run.
func (s *warpScheduler) releaseBarrier() {
	site := s.get(barrierVariable, i32)
	s.when(s.with(wasm.I32GeS, site, 0), func() {
		s.checkArrivals(s.get(waitingVariable, i32), site)
		s.clearBarrier()
		s.eachWarp(func(*ir.Value) { s.setPlace(s.with(wasm.I32And, s.getPlace(), ^atBarrier)) })
		s.set(runnableVariable, s.i32(1))
	})
}
