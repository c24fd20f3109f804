// Package weave writes the code for a block from that for a thread and its plan.
package weave

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// weaver writes the code for a block from that for a thread. This file has the
// team's part, which goes from segment to segment.
type weaver struct {
	*ssa.Builder
	*ssa.Unit
	*plan.Flow
	storage

	// state is the address of the core's state.
	state *ir.Value
	// entries has the block in which the team starts each segment, by its first
	// block, and reentries the one for later rounds of a loop.
	entries, reentries map[*ir.Block]*ir.Block
	// done is where the team goes when its threads have ended.
	done *ir.Block
	// teamStart and teamEnd bound the team's threads.
	teamStart, teamEnd *ir.Value
	warps              *warpScheduler

	group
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
)

func Kernel(c *ssa.Unit, fl *plan.Flow) {
	out := ssa.NewFunction(c.Code.Name)
	w := &weaver{
		Builder: out.NewBuilder(false), Unit: c, Flow: fl,
		entries: map[*ir.Block]*ir.Block{}, reentries: map[*ir.Block]*ir.Block{},
	}
	w.planStorage()
	w.Block = out.Blocks[0]
	w.state = w.Value(ir.Param, wasm.I32, 0)
	body := w.EmptyBlock()
	w.Jump(body)
	w.Start(body)
	w.DoWhile(w.I32(0), func(unused *ir.Value) (_, again *ir.Value) {
		w.weaveBlock()
		left := w.With(wasm.I32Sub, w.field(abi.StateBlocksLeft), 1)
		w.StoreState(w.state, abi.StateBlocksLeft, left)
		return unused, left
	})
	w.Block.Kind = ir.Return
	w.finishFrames()
	out.Analyze()
	ssa.ResolveVariables(out, w.variables)
	c.Code = out
}

func (w *weaver) thread() *ssa.Function { return w.Plan.Thread }

func (w *weaver) field(offset int) *ir.Value { return w.LoadState(wasm.I32, w.state, offset) }

func (w *weaver) weaveBlock() {
	if w.usesShared() {
		w.zero(w.field(abi.StateShared), w.With(wasm.I32Add, w.field(abi.StateDynShared), int64(w.Kernel.StaticShared)))
	}
	w.zero(w.field(abi.StateStacks), w.Constant(wasm.I32, w.Program.StackBytes))
	if w.ByWarp {
		w.scheduleWarps()
	} else {
		w.teamStart, w.teamEnd = w.I32(0), w.I32(w.PaddedThreads)
		w.weaveSegments()
	}
	w.Pos = 0
	w.withFuel(func() { w.chargeFuel(abi.Refuel, ssa.SizeOf(w.thread().Blocks)*w.PaddedThreads/w.Width) })
	w.advanceBlock(0)
}

func (w *weaver) usesShared() bool {
	for v := range w.thread().All {
		if v.Op == ssa.OpSetting && v.Aux == abi.StateShared {
			return true
		}
	}
	return false
}

func (w *weaver) advanceBlock(axis int) {
	next := w.With(wasm.I32Add, w.field(abi.StateBlock+4*axis), 1)
	if w.StoreState(w.state, abi.StateBlock+4*axis, next); axis < 2 {
		w.Rarely(w.Op(wasm.I32Eq, next, w.field(abi.StateGrid+4*axis)), func() {
			w.StoreState(w.state, abi.StateBlock+4*axis, w.I32(0))
			w.advanceBlock(axis + 1)
		})
	}
}

// zero clears device memory from an offset on, and up to 127 bytes past its end.
func (w *weaver) zero(first, size *ir.Value) {
	const piece = 128
	w.When(size, func() {
		end := w.Add(first, w.With(wasm.I32And, w.With(wasm.I32Add, size, piece-1), -piece))
		w.CountedLoop(first, end, piece, func(at *ir.Value) {
			for offset := piece - 16; offset >= 0; offset -= 16 {
				w.OpAux(wasm.V128Store, machine.EngineSize+uint64(offset), at, w.Constant(wasm.V128, 0))
			}
		})
	})
}

// chargeFuel takes fuel, and asks the host for more when it has run out.
func (w *weaver) chargeFuel(kind abi.SiteKind, amount int) {
	fuel := w.With(wasm.I32Sub, w.get(fuelVariable, wasm.I32), int64(min(amount, 1<<30)))
	w.set(fuelVariable, fuel)
	w.Rarely(w.With(wasm.I32LtS, fuel, 0), func() {
		w.set(fuelVariable, w.Op(wasm.I32WrapI64, w.callHost(abi.Site{Kind: kind}, w.I32(-1))))
	})
}

// withFuel keeps the fuel in a variable for a while. Elsewhere it takes no register.
func (w *weaver) withFuel(do func()) {
	w.set(fuelVariable, w.field(abi.StateFuel))
	do()
	w.StoreState(w.state, abi.StateFuel, w.get(fuelVariable, wasm.I32))
}

// chargeRound charges one round of a loop, in which the given number of groups take part.
func (w *weaver) chargeRound(loop *ir.Loop, groups int) {
	const waitingCharge = 20_000
	w.Pos = loop.Last.Pos
	if amount := ssa.SizeOf(ssa.BlocksOf(w.thread(), loop)) * groups; w.Waits[loop] {
		w.chargeFuel(abi.Wait, amount+waitingCharge)
	} else {
		w.chargeFuel(abi.Refuel, amount)
	}
}

func (w *weaver) callHost(site abi.Site, thread *ir.Value, operands ...*ir.Value) *ir.Value {
	site.Pos = w.Pos
	args := append([]*ir.Value{w.state, w.I32(w.Program.SiteIndex(site)), thread}, operands...)
	for len(args) < abi.CallParams {
		args = append(args, w.I32(0))
	}
	return w.Value(ssa.OpHost, wasm.I64, 0, args...)
}

func (w *weaver) groupsInTeam() int {
	if w.ByWarp {
		return hostabi.WarpSize / w.Width
	}
	return w.PaddedThreads / w.Width
}

func (w *weaver) weaveSegments() {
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

func (w *weaver) enterTeamLoop(header *ir.Block) {
	w.setTeamPhis(header, 0)
	w.reentries[header] = w.EmptyBlock()
	w.Jump(w.reentries[header])
	w.Start(w.reentries[header])
}

func (w *weaver) setTeamPhis(header *ir.Block, edge int) {
	phis := slices.DeleteFunc(slices.Clone(header.Phis), func(phi *ir.Value) bool { return !w.ofTeam[phi.ID] })
	var values []*ir.Value
	for _, phi := range phis {
		values = append(values, w.scalar(phi.Args[edge]))
	}
	for i, phi := range phis {
		w.set(variableOf(phi, 0), values[i])
	}
}

func (w *weaver) weaveSegment(s *plan.Segment) {
	for _, variable := range []int{againVariable, choiceVariable, arrivalsVariable} {
		w.set(variable, w.I32(0))
	}
	groups := func() { w.eachGroup(s, func() { w.weaveGroup(s) }) }
	if slices.ContainsFunc(w.thread().Blocks[s.First.Index+1:s.Last.Index+1], (*ir.Block).IsHeader) {
		w.withFuel(groups)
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

func (w *weaver) goRound(header *ir.Block) {
	w.withFuel(func() { w.chargeRound(header.Loop, w.groupsInTeam()) })
	if w.ByWarp {
		w.warps.suspend(header, false)
		return
	}
	w.setTeamPhis(header, 1)
	w.Jump(w.reentries[header])
}

func (w *weaver) branchAsTeam(b *ir.Block) {
	condition := w.get(choiceVariable, wasm.I32)
	if w.ofTeam[b.Control.ID] {
		condition = w.scalar(b.Control)
	}
	arms := []*ir.Block{w.EmptyBlock(), w.EmptyBlock()}
	w.Branch(condition, arms[0], arms[1])
	for i, next := range b.Succs {
		w.Start(arms[i])
		w.eachGroup(nil, func() {
			w.mask = w.fullMask()
			w.takeEdge(b, next, w.mask)
			w.clearAbsent(plan.BlockSet{next.Index}, w.Waiting[next.Index])
		})
		w.Jump(w.entries[next])
	}
}

// passBarrier follows a segment that ends in a barrier.
func (w *weaver) passBarrier(s *plan.Segment) {
	arrivals := w.get(arrivalsVariable, wasm.I32)
	switch {
	case w.ByWarp:
		w.warps.waitAtBarrier(s, arrivals)
	case !w.TeamFlow.Together(s.Last):
		w.When(arrivals, func() {
			w.checkArrivals(arrivals, w.I32(w.Program.SiteIndex(abi.Site{Kind: abi.DivergentBarrier, Pos: w.Pos})))
		})
	}
}

// checkArrivals warns, once per launch and core, unless the whole block has come to a barrier.
func (w *weaver) checkArrivals(arrivals, site *ir.Value) {
	w.Rarely(w.With(wasm.I32Ne, arrivals, int64(w.Config.Threads())), func() {
		w.Rarely(w.With(wasm.I32Eq, w.field(abi.StateWarned), 0), func() {
			w.StoreState(w.state, abi.StateWarned, w.I32(1))
			w.Value(ssa.OpHost, wasm.I64, 0, w.state, site, w.I32(-1), arrivals, w.I32(0), w.I32(0))
		})
	})
}

// eachGroup builds a loop over the team's groups, unless the body does nothing.
func (w *weaver) eachGroup(s *plan.Segment, body func()) {
	before, loop, after := w.Block, w.EmptyBlock(), w.EmptyBlock()
	first := len(w.Blocks)
	w.Start(loop)
	w.group = group{segment: s}
	start, end := w.teamStart, w.teamEnd
	if s != nil {
		start, end = w.busyThreads(s)
	}
	w.CountedLoop(start, end, w.Width, func(firstThread *ir.Value) {
		w.enterGroup(firstThread)
		body()
	})
	matters := w.hasHiddenEffect || slices.ContainsFunc(w.Blocks[first:], func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, ssa.HasEffect) })
	if w.Jump(after); !matters {
		loop = after
	}
	w.Block, w.group = before, group{}
	w.Jump(loop)
	w.Start(after)
}
