package lower

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// weaver writes the code for a block from that for a thread. This file has the
// team's part, which goes from segment to segment.
type weaver struct {
	*builder
	*compiler
	*flow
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

func weaveKernel(c *compiler, fl *flow) {
	out := newFunction(c.f.Name)
	w := &weaver{
		builder: out.builder(false), compiler: c, flow: fl,
		entries: map[*ir.Block]*ir.Block{}, reentries: map[*ir.Block]*ir.Block{},
	}
	w.planStorage()
	w.block = out.Blocks[0]
	w.state = w.value(ir.Param, i32, 0)
	body := w.newBlock()
	w.jump(body)
	w.start(body)
	w.repeat(w.i32(0), func(unused *ir.Value) (_, again *ir.Value) {
		w.weaveBlock()
		left := w.with(wasm.I32Sub, w.field(StateBlocksLeft), 1)
		w.storeState(w.state, StateBlocksLeft, left)
		return unused, left
	})
	w.block.Kind = ir.Return
	w.finishFrames()
	out.Analyze()
	finish(out, w.variables)
	c.f = out
}

func (w *weaver) thread() *function { return w.plan.code }

func (w *weaver) field(offset int) *ir.Value { return w.loadState(i32, w.state, offset) }

func (w *weaver) weaveBlock() {
	if w.usesShared() {
		w.zero(w.field(StateShared), w.with(wasm.I32Add, w.field(StateDynShared), int64(w.kernel.StaticShared)))
	}
	w.zero(w.field(StateStacks), w.constant(i32, w.program.StackBytes))
	if w.byWarp {
		w.scheduleWarps()
	} else {
		w.teamStart, w.teamEnd = w.i32(0), w.i32(w.paddedThreads)
		w.weaveSegments()
	}
	w.pos = 0
	w.withFuel(func() { w.burn(Refuel, sizeOf(w.thread().Blocks)*w.paddedThreads/w.width) })
	w.advanceBlock(0)
}

func (w *weaver) usesShared() bool {
	for v := range w.thread().All {
		if v.Op == opSetting && v.Aux == StateShared {
			return true
		}
	}
	return false
}

func (w *weaver) advanceBlock(axis int) {
	next := w.with(wasm.I32Add, w.field(StateBlock+4*axis), 1)
	if w.storeState(w.state, StateBlock+4*axis, next); axis < 2 {
		w.rarely(w.op(wasm.I32Eq, next, w.field(StateGrid+4*axis)), func() {
			w.storeState(w.state, StateBlock+4*axis, w.i32(0))
			w.advanceBlock(axis + 1)
		})
	}
}

// zero clears device memory from an offset on, and up to 127 bytes past its end.
func (w *weaver) zero(first, size *ir.Value) {
	const piece = 128
	w.when(size, func() {
		end := w.add(first, w.with(wasm.I32And, w.with(wasm.I32Add, size, piece-1), -piece))
		w.count(first, end, piece, func(at *ir.Value) {
			for offset := piece - 16; offset >= 0; offset -= 16 {
				w.opAux(wasm.V128Store, machine.EngineSize+uint64(offset), at, w.constant(v128, 0))
			}
		})
	})
}

// burn takes fuel, and asks the host for more when it has run out.
func (w *weaver) burn(kind SiteKind, amount int) {
	fuel := w.with(wasm.I32Sub, w.get(fuelVariable, i32), int64(min(amount, 1<<30)))
	w.set(fuelVariable, fuel)
	w.rarely(w.with(wasm.I32LtS, fuel, 0), func() {
		w.set(fuelVariable, w.op(wasm.I32WrapI64, w.callHost(Site{Kind: kind}, w.i32(-1))))
	})
}

// withFuel keeps the fuel in a variable for a while. Elsewhere it takes no register.
func (w *weaver) withFuel(do func()) {
	w.set(fuelVariable, w.field(StateFuel))
	do()
	w.storeState(w.state, StateFuel, w.get(fuelVariable, i32))
}

// burnRound charges one round of a loop, in which the given number of groups take part.
func (w *weaver) burnRound(loop *ir.Loop, groups int) {
	const waitingCharge = 20_000
	w.pos = loop.Last.Pos
	if amount := sizeOf(blocksOf(w.thread(), loop)) * groups; w.waits[loop] {
		w.burn(Wait, amount+waitingCharge)
	} else {
		w.burn(Refuel, amount)
	}
}

func (w *weaver) callHost(site Site, thread *ir.Value, operands ...*ir.Value) *ir.Value {
	site.pos = w.pos
	args := append([]*ir.Value{w.state, w.i32(w.program.SiteIndex(site)), thread}, operands...)
	for len(args) < CallParams {
		args = append(args, w.i32(0))
	}
	return w.value(opHost, i64, 0, args...)
}

func (w *weaver) groupsInTeam() int {
	if w.byWarp {
		return hostabi.WarpSize / w.width
	}
	return w.paddedThreads / w.width
}

func (w *weaver) weaveSegments() {
	for _, s := range w.segments {
		w.entries[s.first] = w.newBlock()
	}
	w.done = w.newBlock()
	if w.byWarp {
		w.warps.dispatch()
	} else {
		w.jump(w.entries[w.segments[0].first])
	}
	for _, s := range w.segments {
		w.start(w.entries[s.first])
		if s.first.IsHeader() && !w.byWarp {
			w.enterTeamLoop(s.first)
		}
		w.weaveSegment(s)
	}
	w.start(w.done)
}

func (w *weaver) enterTeamLoop(header *ir.Block) {
	w.setTeamPhis(header, 0)
	w.reentries[header] = w.newBlock()
	w.jump(w.reentries[header])
	w.start(w.reentries[header])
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

func (w *weaver) weaveSegment(s *segment) {
	for _, variable := range []int{againVariable, choiceVariable, arrivalsVariable} {
		w.set(variable, w.i32(0))
	}
	groups := func() { w.eachGroup(s, func() { w.weaveGroup(s) }) }
	if slices.ContainsFunc(w.thread().Blocks[s.first.Index+1:s.last.Index+1], (*ir.Block).IsHeader) {
		w.withFuel(groups)
	} else {
		groups()
	}
	if hasBarrier(s.last) {
		w.pos = s.last.Values[len(s.last.Values)-1].Pos
		w.passBarrier(s)
	}
	switch {
	case s.branches:
		w.branchAsTeam(s.last)
	case s.again != nil && s.next != nil:
		again, leave := w.newBlock(), w.newBlock()
		w.branch(w.get(againVariable, i32), again, leave)
		w.start(again)
		w.goRound(s.again)
		w.start(leave)
		w.jump(w.entries[s.next])
	case s.again != nil:
		w.goRound(s.again)
	case s.next != nil:
		w.jump(w.entries[s.next])
	default:
		w.jump(w.done)
	}
}

func (w *weaver) goRound(header *ir.Block) {
	w.withFuel(func() { w.burnRound(header.Loop, w.groupsInTeam()) })
	if w.byWarp {
		w.warps.suspend(header, false)
		return
	}
	w.setTeamPhis(header, 1)
	w.jump(w.reentries[header])
}

func (w *weaver) branchAsTeam(b *ir.Block) {
	condition := w.get(choiceVariable, i32)
	if w.ofTeam[b.Control.ID] {
		condition = w.scalar(b.Control)
	}
	arms := []*ir.Block{w.newBlock(), w.newBlock()}
	w.branch(condition, arms[0], arms[1])
	for i, next := range b.Succs {
		w.start(arms[i])
		w.eachGroup(nil, func() {
			w.mask = w.fullMask()
			w.takeEdge(b, next, w.mask)
			w.clearAbsent(blockSet{next.Index}, w.waiting[next.Index])
		})
		w.jump(w.entries[next])
	}
}

// passBarrier follows a segment that ends in a barrier.
func (w *weaver) passBarrier(s *segment) {
	arrivals := w.get(arrivalsVariable, i32)
	switch {
	case w.byWarp:
		w.warps.waitAtBarrier(s, arrivals)
	case !w.team.together(s.last):
		w.when(arrivals, func() {
			w.checkArrivals(arrivals, w.i32(w.program.SiteIndex(Site{Kind: DivergentBarrier, pos: w.pos})))
		})
	}
}

// checkArrivals warns, once per launch and core, unless the whole block has come to a barrier.
func (w *weaver) checkArrivals(arrivals, site *ir.Value) {
	w.rarely(w.with(wasm.I32Ne, arrivals, int64(w.config.Threads())), func() {
		w.rarely(w.with(wasm.I32Eq, w.field(StateWarned), 0), func() {
			w.storeState(w.state, StateWarned, w.i32(1))
			w.value(opHost, i64, 0, w.state, site, w.i32(-1), arrivals, w.i32(0), w.i32(0))
		})
	})
}

// eachGroup builds a loop over the team's groups, unless the body does nothing.
func (w *weaver) eachGroup(s *segment, body func()) {
	before, loop, after := w.block, w.newBlock(), w.newBlock()
	first := len(w.Blocks)
	w.start(loop)
	w.group = group{segment: s}
	start, end := w.teamStart, w.teamEnd
	if s != nil {
		start, end = w.busyThreads(s)
	}
	w.count(start, end, w.width, func(firstThread *ir.Value) {
		w.enterGroup(firstThread)
		body()
	})
	matters := w.matters || slices.ContainsFunc(w.Blocks[first:], func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, isNeeded) })
	if w.jump(after); !matters {
		loop = after
	}
	w.block, w.group = before, group{}
	w.jump(loop)
	w.start(after)
}
