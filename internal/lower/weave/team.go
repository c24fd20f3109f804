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

// team writes the outer part of the block's code, which goes from segment to segment.
type team struct {
	*evaluator
	unit *ssa.Unit
	// entries has the block in which the team starts each segment, by its first
	// block, and reentries the one for later rounds of a loop.
	entries, reentries map[*ir.Block]*ir.Block
	// done is where the team goes when its threads have ended.
	done *ir.Block
	// teamStart and teamEnd bound the team's threads.
	teamStart, teamEnd *ir.Value
	warps              *warpScheduler
}

// Variables of the block's code that do not stand for a value of the thread's.
const (
	// againVariable is set when a lane goes round a team's loop again.
	againVariable = -1 - iota
	fuelVariable
	// choiceVariable is the condition of a branch that the team takes.
	choiceVariable
	// arrivalsVariable counts the threads at a barrier.
	arrivalsVariable
	// sharesVariable is a vector of what a row's rounds have given to its total so far.
	sharesVariable
	// The rest sum up a round of the warps' turns. runnableVariable is set if a warp can go on.
	runnableVariable
	// waitingVariable counts the threads at the latest barrier that any came to, and
	// barrierVariable is that barrier's site, or -1.
	waitingVariable
	barrierVariable
	// idleVariable counts the rounds of turns since a warp did anything but spin, and spinVariable is a spin's site.
	idleVariable
	spinVariable
)

// weaveBlock runs one block. Its memory starts as zeros, as in the interpreter, whatever ran
// on the core before.
func (w *team) weaveBlock() {
	if w.unit.SharedWrites == nil {
		w.zeroShared()
	}
	for _, part := range w.unit.SharedWrites {
		w.memory.zero(w.With(wasm.I32Add, w.field(abi.StateShared), part.Min), w.I32(int(part.Width())+1))
	}
	w.memory.zero(w.field(abi.StateStacks), w.Constant(wasm.I32, w.unit.Program.StackBytes))
	if w.ByWarp {
		w.scheduleWarps()
	} else {
		w.teamStart, w.teamEnd = w.I32(0), w.I32(w.unit.PaddedThreads)
		w.weaveSegments()
	}
	w.Pos = 0
	w.host.withFuel(func() { w.host.chargeFuel(abi.Refuel, ssa.SizeOf(w.Thread.Blocks)*w.unit.PaddedThreads/w.Width) })
	w.advanceBlock(0)
}

func (w *team) zeroShared() {
	// Package pipes zeroes the window of a hybrid kernel.
	if w.usesShared() && !w.Thread.Hybrid {
		w.memory.zero(w.field(abi.StateShared), w.With(wasm.I32Add, w.field(abi.StateDynShared), int64(w.unit.Kernel.StaticShared)))
	}
}

func (w *team) usesShared() bool {
	for v := range w.Thread.All {
		if v.Op == ssa.OpSetting && v.Aux == abi.StateShared {
			return true
		}
	}
	return false
}

// advanceBlock counts to the next block's index, which saves a division for each block.
func (w *team) advanceBlock(axis int) {
	next := w.With(wasm.I32Add, w.field(abi.StateBlock+4*axis), 1)
	w.StoreState(w.state, abi.StateBlock+4*axis, next)
	if axis < 2 {
		w.Rarely(w.Op(wasm.I32Eq, next, w.field(abi.StateGrid+4*axis)), func() {
			w.StoreState(w.state, abi.StateBlock+4*axis, w.I32(0))
			w.advanceBlock(axis + 1)
		})
	}
}

func (w *team) groupsInTeam() int {
	if w.ByWarp {
		return hostabi.WarpSize / w.Width
	}
	return w.unit.PaddedThreads / w.Width
}

func (w *team) weaveSegments() {
	for _, s := range w.Segments {
		w.entries[s.First] = w.EmptyBlock()
	}
	w.done = w.EmptyBlock()
	if w.ByWarp {
		w.warps.dispatch()
	} else {
		w.Jump(w.entries[w.Segments[0].First])
	}
	for _, s := range w.Segments {
		w.Start(w.entries[s.First])
		if s.First.IsHeader() && !w.ByWarp {
			w.enterTeamLoop(s.First)
		}
		w.weaveSegment(s)
	}
	w.Start(w.done)
}

// enterTeamLoop gives a loop two entries, so that its first values are set only on the way in.
func (w *team) enterTeamLoop(header *ir.Block) {
	w.setTeamPhis(header, 0)
	w.reentries[header] = w.EmptyBlock()
	w.Jump(w.reentries[header])
	w.Start(w.reentries[header])
}

// setTeamPhis reads all the values before it sets any, since one phi may be another's operand.
func (w *team) setTeamPhis(header *ir.Block, edge int) {
	phis := slices.DeleteFunc(slices.Clone(header.Phis), func(phi *ir.Value) bool { return !w.ofTeam[phi.ID] })
	var values []*ir.Value
	for _, phi := range phis {
		values = append(values, w.scalar(phi.Args[edge]))
	}
	for i, phi := range phis {
		w.set(variableOf(phi, 0), values[i])
	}
}

// weaveSegment runs all groups through a segment, and then sends the team on.
func (w *team) weaveSegment(s *plan.Segment) {
	for _, variable := range []int{againVariable, choiceVariable, arrivalsVariable} {
		w.set(variable, w.I32(0))
	}
	groups := func() { w.eachGroup(s, func(g *group) { g.weaveGroup(s) }) }
	loops := func(b *ir.Block) bool {
		return b != s.First && b.IsHeader() || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ssa.OpRow })
	}
	if slices.ContainsFunc(w.Thread.Blocks[s.First.Index:s.Last.Index+1], loops) {
		w.host.withFuel(groups)
	} else {
		groups()
	}
	if plan.HasBarrier(s.Last) {
		w.Pos = s.Last.Values[len(s.Last.Values)-1].Pos
		w.passBarrier(s)
	}
	switch {
	case s.Branches:
		w.branchAsTeam(s.Last)
	case s.Again != nil && s.Next != nil:
		again, leave := w.EmptyBlock(), w.EmptyBlock()
		w.Branch(w.get(againVariable, wasm.I32), again, leave)
		w.Start(again)
		w.goRound(s.Again)
		w.Start(leave)
		w.Jump(w.entries[s.Next])
	case s.Again != nil:
		w.goRound(s.Again)
	case s.Next != nil:
		w.Jump(w.entries[s.Next])
	default:
		w.Jump(w.done)
	}
}

// goRound starts a loop's next round. A warp lets the others have a turn first, since it may
// be waiting for them.
func (w *team) goRound(header *ir.Block) {
	w.host.withFuel(func() { w.host.chargeRound(header.Loop, w.groupsInTeam()) })
	if w.ByWarp {
		w.warps.suspend(header, false)
		return
	}
	w.setTeamPhis(header, 1)
	w.Jump(w.reentries[header])
}

// branchAsTeam takes a branch once for all groups. Each still has to set its own phis and
// masks for the edge.
func (w *team) branchAsTeam(b *ir.Block) {
	condition := w.get(choiceVariable, wasm.I32)
	if w.ofTeam[b.Control.ID] {
		condition = w.scalar(b.Control)
	}
	arms := []*ir.Block{w.EmptyBlock(), w.EmptyBlock()}
	w.Branch(condition, arms[0], arms[1])
	for i, next := range b.Succs {
		w.Start(arms[i])
		w.eachGroup(nil, func(g *group) {
			w.mask = w.fullMask()
			g.takeEdge(b, next, w.mask)
			g.clearAbsent(plan.BlockSet{next.Index}, w.Waiting[next.Index])
		})
		w.Jump(w.entries[next])
	}
}

// passBarrier follows a segment that ends in a barrier.
func (w *team) passBarrier(s *plan.Segment) {
	arrivals := w.get(arrivalsVariable, wasm.I32)
	switch {
	case w.ByWarp:
		w.warps.waitAtBarrier(s, arrivals)
	case !w.TeamFlow.Together(s.Last):
		w.When(arrivals, func() {
			w.checkArrivals(arrivals, w.I32(w.unit.Program.SiteIndex(abi.Site{Kind: abi.DivergentBarrier, Pos: w.Pos})))
		})
	}
}

// checkArrivals warns, once per launch and core, unless the whole block has come to a barrier.
func (w *team) checkArrivals(arrivals, site *ir.Value) {
	w.Rarely(w.With(wasm.I32Ne, arrivals, int64(w.unit.Config.Threads())), func() {
		w.Rarely(w.With(wasm.I32Eq, w.field(abi.StateWarned), 0), func() {
			w.StoreState(w.state, abi.StateWarned, w.I32(1))
			w.Value(ssa.OpHost, wasm.I64, 0, w.state, site, w.I32(-1), arrivals, w.I32(0), w.I32(0))
		})
	})
}

// eachGroup builds a loop over the team's groups, unless the body does nothing.
func (w *team) eachGroup(s *plan.Segment, body func(*group)) {
	before, loop, after := w.Block, w.EmptyBlock(), w.EmptyBlock()
	first := len(w.Blocks)
	w.Start(loop)
	w.segment, w.hasHiddenEffect = s, false
	start, end := w.teamStart, w.teamEnd
	if s != nil {
		start, end = w.busyThreads(s)
	}
	w.CountedLoop(start, end, w.Width, func(firstThread *ir.Value) {
		w.enterGroup(firstThread)
		body(&group{evaluator: w.evaluator})
	})
	matters := w.hasHiddenEffect || slices.ContainsFunc(w.Blocks[first:], func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, ssa.MustRun) })
	w.Jump(after)
	if !matters {
		loop = after
	}
	w.Block, w.segment = before, nil
	w.Jump(loop)
	w.Start(after)
}
