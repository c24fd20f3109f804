package weave

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// warpScheduler writes the general form of a block, in which the warps take
// turns. A turn lasts until a barrier, or the end of a round of a team's loop.
// A warp's place is the index of the block where it goes on.
type warpScheduler struct {
	*team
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

// scheduleWarps gives the warps turns until none can run, releases a barrier if they wait at
// one, and goes on until all have ended.
func (w *team) scheduleWarps() {
	s := &warpScheduler{team: w}
	w.warps = s
	s.eachWarp(func(*ir.Value) { s.setPlace(s.I32(0)) })
	s.clearBarrier()
	s.set(idleVariable, s.I32(0))
	s.set(spinVariable, s.I32(0))
	s.DoWhile(s.I32(0), func(unused *ir.Value) (_, again *ir.Value) {
		s.set(runnableVariable, s.I32(0))
		s.eachWarp(s.takeTurn)
		if len(s.Spins) > 0 {
			s.countIdleTurn()
		}
		s.When(s.With(wasm.I32Eq, s.get(runnableVariable, wasm.I32), 0), s.releaseBarrier)
		return unused, s.get(runnableVariable, wasm.I32)
	})
}

func (s *warpScheduler) countIdleTurn() {
	turns := s.With(wasm.I32Add, s.get(idleVariable, wasm.I32), 1)
	s.set(idleVariable, turns)
	s.Rarely(s.With(wasm.I32Eq, s.With(wasm.I32And, turns, abi.IdleTurns-1), 0), func() {
		s.Value(ssa.OpHost, wasm.I64, 0, s.state, s.get(spinVariable, wasm.I32), s.I32(-1), turns, s.I32(0), s.I32(0))
	})
}

func (s *warpScheduler) eachWarp(body func(warp *ir.Value)) {
	warps := (s.unit.PaddedThreads + ssa.LastLane) / hostabi.WarpSize
	s.CountedLoop(s.I32(0), s.I32(warps), 1, func(warp *ir.Value) {
		s.place = s.Add(s.state, s.With(wasm.I32Shl, warp, 2))
		body(warp)
	})
}

func (s *warpScheduler) getPlace() *ir.Value  { return s.LoadState(wasm.I32, s.place, abi.StateWarps) }
func (s *warpScheduler) setPlace(v *ir.Value) { s.StoreState(s.place, abi.StateWarps, v) }

func (s *warpScheduler) clearBarrier() {
	s.set(waitingVariable, s.I32(0))
	s.set(barrierVariable, s.I32(-1))
}

// takeTurn runs a warp from its place, unless it waits or has ended.
func (s *warpScheduler) takeTurn(warp *ir.Value) {
	s.teamStart = s.With(wasm.I32Mul, warp, hostabi.WarpSize)
	s.teamEnd = s.Combine(hostabi.MinUnsigned, s.With(wasm.I32Add, s.teamStart, hostabi.WarpSize), s.I32(s.unit.PaddedThreads))
	s.turnEnds = s.EmptyBlock()
	s.When(s.With(wasm.I32LtU, s.getPlace(), ended), func() {
		s.weaveSegments()
		s.setPlace(s.I32(ended))
		s.set(idleVariable, s.I32(0))
		s.Jump(s.turnEnds)
		s.Start(s.turnEnds)
	})
}

// dispatch goes to the segment at the warp's place.
func (s *warpScheduler) dispatch() {
	starts := []*ir.Block{s.Segments[0].First}
	for _, segment := range s.Segments {
		if segment.Again != nil {
			starts = append(starts, segment.Again)
		}
		if plan.HasBarrier(segment.Last) && segment.Next != nil {
			starts = append(starts, segment.Next)
		}
	}
	slices.SortFunc(starts, func(a, b *ir.Block) int { return int(a.Index - b.Index) })
	s.search(s.getPlace(), slices.Compact(starts))
}

// search jumps to a place by bisection, since the code has no branch with more than two
// targets.
func (s *warpScheduler) search(place *ir.Value, starts []*ir.Block) {
	if len(starts) == 1 {
		s.Jump(s.entries[starts[0]])
		return
	}
	half, low, high := len(starts)/2, s.EmptyBlock(), s.EmptyBlock()
	s.Branch(s.With(wasm.I32LtU, place, int64(starts[half].Index)), low, high)
	s.Start(low)
	s.search(place, starts[:half])
	s.Start(high)
	s.search(place, starts[half:])
}

// suspend ends the warp's turn.
func (s *warpScheduler) suspend(next *ir.Block, barrier bool) {
	idle := s.I32(0)
	if poll, spins := s.Spins[next.Loop]; spins && !barrier {
		// A turn that ends where it began has been one round of the loop.
		idle = s.Choose(s.With(wasm.I32Eq, s.getPlace(), int64(next.Index)), s.get(idleVariable, wasm.I32), idle)
		s.set(spinVariable, s.I32(s.unit.Program.SiteIndex(abi.Site{Kind: abi.Idle, Pos: poll})))
	}
	s.set(idleVariable, idle)
	if barrier {
		s.setPlace(s.I32(int(next.Index) | atBarrier))
	} else {
		s.setPlace(s.I32(int(next.Index)))
		s.set(runnableVariable, s.I32(1))
	}
	s.Jump(s.turnEnds)
}

// waitAtBarrier suspends the warp if any of its lanes have come to the barrier. Arrivals are
// counted for one barrier at a time, to tell when the block has diverged.
func (s *warpScheduler) waitAtBarrier(segment *plan.Segment, arrivals *ir.Value) {
	wait, pass := s.EmptyBlock(), s.EmptyBlock()
	s.Branch(arrivals, wait, pass)
	s.Start(wait)
	site := s.I32(s.unit.Program.SiteIndex(abi.Site{Kind: abi.DivergentBarrier, Pos: s.Pos}))
	earlier := s.Choose(s.Op(wasm.I32Eq, s.get(barrierVariable, wasm.I32), site), s.get(waitingVariable, wasm.I32), s.I32(0))
	s.set(waitingVariable, s.Add(earlier, arrivals))
	s.set(barrierVariable, site)
	s.suspend(segment.Next, true)
	s.Start(pass)
}

// releaseBarrier lets the waiting warps go on, when no other can run.
func (s *warpScheduler) releaseBarrier() {
	site := s.get(barrierVariable, wasm.I32)
	s.When(s.With(wasm.I32GeS, site, 0), func() {
		s.checkArrivals(s.get(waitingVariable, wasm.I32), site)
		s.clearBarrier()
		s.eachWarp(func(*ir.Value) { s.setPlace(s.With(wasm.I32And, s.getPlace(), ^atBarrier)) })
		s.set(runnableVariable, s.I32(1))
	})
}
