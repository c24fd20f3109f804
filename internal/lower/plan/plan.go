// Package plan decides how a block will run a thread's code: where its segments start, how
// many lanes make a group, which values they share, and where they can wait.
package plan

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Plan divides a thread's code into segments. The team, which is the whole block
// or else one warp, finishes a segment before any of its threads goes on.
type Plan struct {
	// Thread is the code of one thread.
	Thread *ssa.Function
	// starts marks the first block of each segment.
	starts map[*ir.Block]bool
	// TeamLoops go round once for the whole team at a time.
	TeamLoops map[*ir.Loop]bool
	// Waits marks the loops that may be waiting for another warp or block.
	Waits map[*ir.Loop]bool
	// Spins has the waits of a hybrid kernel that only read, each with the place of its load.
	Spins map[*ir.Loop]ir.Pos
	// ByWarp makes each warp a team, which can stop and be resumed.
	ByWarp bool
	// TeamFlow is the flow of the block taken as one group.
	TeamFlow *Flow
	// Spaces tells which accesses need not mind other cores.
	Spaces *ssa.Spaces
	// Doomed marks, by index, the blocks after which the launch is sure to fail.
	Doomed []bool
	// sharing marks the accesses that can use the bounds check of one that is followed.
	sharing, followed map[*ir.Value]bool
	// even marks the loops in which neighbouring threads take about the same rounds.
	even map[*ir.Loop]bool
	// RowFlows has the flows for the rounds of each of the thread's rows, the widest first.
	RowFlows [][]*Flow
	// Zero is there for weaving, which must add no value to the thread: the flows would not know it.
	Zero *ir.Value
}

// Segments plans a thread's code, which it also brings into the form that weaving needs. It
// gives nil if it declines the kernel.
func Segments(u *ssa.Unit) *Flow {
	f := u.Code
	p := &Plan{Thread: f, starts: map[*ir.Block]bool{}, TeamLoops: map[*ir.Loop]bool{}, Waits: map[*ir.Loop]bool{}, Spaces: ssa.FindSpaces(f)}
	// First the code gets its form, which the flows describe by index and so must not change.
	p.splitAtCuts()
	advanceFatalBlocks(f)
	assignArrays(f, u.PaddedThreads)
	ssa.ShapeLoops(f)
	separateExits(f)
	markExitValues(f)
	p.Doomed = findDoomed(f)
	p.TeamFlow = analyzeFlow(p, 0)
	if p.TeamFlow == nil {
		u.Decline("its branches are too tangled")
		return nil
	}
	p.findWaits()
	p.ByWarp = p.ByWarp || !p.barriersInStep()
	p.chooseTeamLoops(u.Config.Block[0])
	p.splitCounters()
	p.Zero = f.I32(0)
	// Splitting has added values, and made some uniform.
	p.TeamFlow, p.Spaces = analyzeFlow(p, 0), ssa.FindSpaces(f)
	p.startAtTeamBranches()
	if f.Hybrid {
		p.findSpins()
	}
	u.Program.Waits = len(p.Waits) > 0
	for _, round := range f.Rows {
		p.RowFlows = append(p.RowFlows, planRow(u, round))
	}
	fl := chooseWidth(u, p)
	if fl == nil {
		u.Decline("its branches are too tangled")
	}
	return fl
}

// planRow plans a row's round as a thread without neighbours beyond its group, which has one segment.
func planRow(u *ssa.Unit, round *ssa.Function) []*Flow {
	config := &ssa.Config{Block: machine.Dim3{ssa.MaxWidth, 1, 1}, Width: u.Config.Width}
	rounds := &ssa.Unit{Code: round, Config: config, Program: &abi.Program{}, PaddedThreads: ssa.MaxWidth}
	flows := []*Flow{Segments(rounds)}
	if rounds.Err == nil && flows[0].Width > ssa.Quad {
		flows = append(flows, analyzeFlow(flows[0].Plan, ssa.Quad))
	}
	if slices.Contains(flows, nil) {
		u.Decline("its branches are too tangled")
	}
	return flows
}

// splitAtCuts starts a segment after each barrier and cut, and before each
// atomic access if its order among a warp's others could matter.
func (p *Plan) splitAtCuts() {
	b, lockstep := p.Thread.NewBuilder(false), p.needsLockstep()
	cut := func() {
		b.Split()
		p.starts[b.Block] = true
	}
	b.Expand(func(v *ir.Value) *ir.Value {
		if lockstep && ssa.IsAtomic(v) {
			cut()
		}
		b.Put(v)
		if ssa.IsCut(v) {
			cut()
		}
		return v
	})
}

// needsLockstep reports whether a kernel could tell if one group ran ahead of the rest of its
// warp. It cannot if it has no fence, and has one atomic access that runs once, or only
// updates of one kind whose results are unused.
func (p *Plan) needsLockstep() bool {
	type kind struct {
		op      ir.Op
		combine *ir.Value
	}
	used, kinds := ssa.UsedValues(p.Thread), map[bool]kind{}
	sites, fenced, commute, repeats := 0, false, true, false
	for v := range p.Thread.All {
		fenced = fenced || v.Calls(hostabi.Fence)
		if !ssa.IsAtomic(v) {
			continue
		}
		sites, repeats = sites+1, repeats || v.Block.Loop != nil
		k := kind{op: v.Op}
		if v.Op == ir.Intrinsic {
			k.combine = v.Args[2]
		} else if v.Op.Info().Class != wasm.AtomicUpdate || v.Op.UpdateBase() == wasm.I32AtomicRMWXchg {
			commute = false
		}
		space := p.Spaces.IsPrivate(v.Args[0])
		if other, seen := kinds[space]; used[v.ID] || seen && other != k {
			commute = false
		}
		kinds[space] = k
	}
	return fenced || !commute && (sites > 1 || repeats)
}

// advanceFatalBlocks moves each block that ends the launch up to its branch.
func advanceFatalBlocks(f *ssa.Function) {
	in := ssa.NewInsertion()
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool {
		if b.Kind != ir.Trap || len(b.Preds) != 1 || b.Preds[0].Kind != ir.If || in.After[b.Preds[0]] != nil {
			return false
		}
		in.After[b.Preds[0]] = []*ir.Block{b}
		return true
	})
	in.Apply(f)
}

// findDoomed marks, by index, the blocks that lead to a trap and to no return.
func findDoomed(f *ssa.Function) []bool {
	returns := reaching(f, func(b *ir.Block) bool { return b.Kind == ir.Return })
	traps := reaching(f, func(b *ir.Block) bool { return b.Kind == ir.Trap })
	for i := range traps {
		traps[i] = traps[i] && !returns[i]
	}
	return traps
}

// reaching marks, by index, the blocks from which one that pick accepts can be reached.
func reaching(f *ssa.Function, pick func(*ir.Block) bool) []bool {
	reaches := make([]bool, len(f.Blocks))
	work := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return !pick(b) })
	for ; len(work) > 0; work = work[1:] {
		if b := work[0]; !reaches[b.Index] {
			reaches[b.Index], work = true, append(work, b.Preds...)
		}
	}
	return reaches
}

// separateExits makes the lanes that leave a loop wait in blocks of its own,
// straight after it, so that they can be told from lanes that never entered.
func separateExits(f *ssa.Function) {
	in := ssa.NewInsertion()
	for _, b := range f.Blocks {
		var loops []*ir.Loop
		leaving := map[*ir.Loop][]*ir.Block{}
		for _, pred := range b.Preds {
			if loop := ssa.OutermostExited(pred, b); loop != nil {
				if leaving[loop] == nil {
					loops = append(loops, loop)
				}
				leaving[loop] = append(leaving[loop], pred)
			}
		}
		for _, loop := range loops {
			in.After[loop.Last] = append(in.After[loop.Last], ssa.MergeEdges(f, b, leaving[loop]))
		}
	}
	in.Apply(f)
	f.RemoveCopies()
}

// markExitValues routes each use of a value outside its loop through an OpAtExit.
func markExitValues(f *ssa.Function) {
	type site struct {
		v  *ir.Value
		at *ir.Block
	}
	atExit, added := map[site]*ir.Value{}, map[*ir.Block][]*ir.Value{}
	for _, b := range f.Blocks {
		ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
			s := site{*use, at}
			if s.v.Block.Loop.Contains(at) {
				return
			}
			if atExit[s] == nil {
				atExit[s] = f.NewValue(at, ssa.OpAtExit, s.v.Type, s.v.Pos, s.v)
				added[at] = append(added[at], atExit[s])
			}
			*use = atExit[s]
		})
	}
	for b, values := range added {
		b.Values = append(values, b.Values...)
	}
}

// barriersInStep reports whether threads that are elsewhere while some pass a
// barrier can never come to one. Then a barrier only needs to end a segment.
func (p *Plan) barriersInStep() bool {
	reaches := reaching(p.Thread, HasBarrier)
	return !slices.ContainsFunc(p.Thread.Blocks, func(b *ir.Block) bool {
		return HasBarrier(b) && slices.ContainsFunc(p.TeamFlow.Others(b), func(index int32) bool { return reaches[index] })
	})
}

// HasBarrier looks at a block's last value, where splitAtCuts has left any barrier.
func HasBarrier(b *ir.Block) bool {
	return len(b.Values) > 0 && b.Values[len(b.Values)-1].Calls(hostabi.Barrier)
}

// startAtTeamBranches lets the team as a whole take the edges that all its
// threads take together and that pass over the start of a segment or leave a loop of the team's.
func (p *Plan) startAtTeamBranches() {
	blocks := p.Thread.Blocks
	startsBefore := make([]int, len(blocks)+1)
	for changed := true; changed; {
		changed = false
		for i, b := range blocks {
			startsBefore[i+1] = startsBefore[i]
			if p.starts[b] {
				startsBefore[i+1]++
			}
		}
		for i, b := range blocks {
			passesStart := func(next *ir.Block) bool {
				return startsBefore[next.Index] > startsBefore[i+1] || !b.Loop.Contains(next)
			}
			if !slices.ContainsFunc(b.Succs, passesStart) || !p.TeamFlow.Together(b) || b.Loop != nil && !p.TeamLoops[b.Loop] ||
				b.Kind == ir.If && (len(LiveSuccs(b)) < 2 || !p.TeamFlow.Of(b.Control).IsUniform()) {
				continue
			}
			for _, start := range append([]*ir.Block{blocks[i+1]}, b.Succs...) {
				changed = changed || !p.starts[start]
				p.starts[start] = true
			}
		}
	}
}

// assignArrays takes two arrays in turn, since one segment may read the last
// warp function's operands while it publishes the next one's.
func assignArrays(f *ssa.Function, threads int) {
	size, published := 4*uint64(threads)+2*abi.ArrayMargin, uint64(0)
	for v := range f.All {
		if v.Op == ssa.OpPublish {
			published++
		}
		if v.Op == ssa.OpPublish || v.Op == ssa.OpPeer {
			v.Aux = abi.StateArrays + published%2*size + abi.ArrayMargin
		}
	}
}
