package lower

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// plan divides a thread's code into segments. The team, which is the whole block
// or else one warp, finishes a segment before any of its threads goes on.
type plan struct {
	// code is the thread's.
	code *function
	// starts marks the first block of each segment.
	starts map[*ir.Block]bool
	// teamLoops go round once for the whole team at a time.
	teamLoops map[*ir.Loop]bool
	// waits marks the loops that may be waiting for another warp or block.
	waits map[*ir.Loop]bool
	// byWarp makes each warp a team, which can stop and be resumed.
	byWarp bool
	// team is the flow of the block taken as one group.
	team    *flow
	private map[*ir.Value]bool
	// doomed marks, by index, the blocks after which the launch is sure to fail.
	doomed []bool
}

func planSegments(c *compiler) *flow {
	f := c.f
	p := &plan{code: f, starts: map[*ir.Block]bool{}, teamLoops: map[*ir.Loop]bool{}, waits: map[*ir.Loop]bool{}, private: privatePointers(f)}
	p.splitAtCuts()
	advanceFatalBlocks(f)
	assignArrays(f)
	shapeLoops(f)
	separateExits(f)
	markLeft(f)
	p.doomed = findDoomed(f)
	if p.team = analyzeFlow(p, 0); p.team == nil {
		c.decline("its branches are too tangled")
		return nil
	}
	p.findWaits()
	p.byWarp = p.byWarp || !p.barriersInStep()
	p.chooseTeamLoops(c.config.Block[0])
	p.splitInductions()
	p.team, p.private = analyzeFlow(p, 0), privatePointers(f)
	p.startAtTeamBranches()
	c.program.Waits = len(p.waits) > 0
	fl := chooseWidth(c, p)
	if fl == nil {
		c.decline("its branches are too tangled")
	}
	return fl
}

// splitAtCuts starts a segment after each barrier and cut, and before each
// atomic access if its order among a warp's others could matter.
func (p *plan) splitAtCuts() {
	b, lockstep := p.code.builder(false), p.needsLockstep()
	cut := func() {
		next := b.newBlock()
		b.jump(next)
		b.start(next)
		p.starts[next] = true
	}
	b.expand(func(v *ir.Value) *ir.Value {
		if lockstep && isAtomic(v) {
			cut()
		}
		if b.append(v); isCut(v) {
			cut()
		}
		return v
	})
}

func (p *plan) needsLockstep() bool {
	type kind struct {
		op      ir.Op
		combine *ir.Value
	}
	used, kinds := usedValues(p.code), map[bool]kind{}
	sites, fenced, commute, repeats := 0, false, true, false
	for v := range p.code.All {
		if fenced = fenced || v.Calls(hostabi.Fence); !isAtomic(v) {
			continue
		}
		sites, repeats = sites+1, repeats || v.Block.Loop != nil
		k := kind{op: v.Op}
		if v.Op == ir.Intrinsic {
			k.combine = v.Args[2]
		} else if v.Op.Info().Class != wasm.AtomicUpdate || v.Op.UpdateBase() == wasm.I32AtomicRMWXchg {
			commute = false
		}
		space := p.private[v.Args[0]]
		if other, seen := kinds[space]; used[v.ID] || seen && other != k {
			commute = false
		}
		kinds[space] = k
	}
	return fenced || !commute && (sites > 1 || repeats)
}

// advanceFatalBlocks moves each block that ends the launch up to its branch.
func advanceFatalBlocks(f *function) {
	in := newInsertion()
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool {
		if b.Kind != ir.Trap || len(b.Preds) != 1 || b.Preds[0].Kind != ir.If || in.after[b.Preds[0]] != nil {
			return false
		}
		in.after[b.Preds[0]] = []*ir.Block{b}
		return true
	})
	in.apply(f)
}

func findDoomed(f *function) []bool {
	returns := reaching(f, func(b *ir.Block) bool { return b.Kind == ir.Return })
	traps := reaching(f, func(b *ir.Block) bool { return b.Kind == ir.Trap })
	for i := range traps {
		traps[i] = traps[i] && !returns[i]
	}
	return traps
}

// reaching marks, by index, the blocks from which one that pick accepts can be reached.
func reaching(f *function, pick func(*ir.Block) bool) []bool {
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
func separateExits(f *function) {
	in := newInsertion()
	for _, b := range f.Blocks {
		var loops []*ir.Loop
		leaving := map[*ir.Loop][]*ir.Block{}
		for _, pred := range b.Preds {
			if loop := outermostLeft(pred, b); loop != nil {
				if leaving[loop] == nil {
					loops = append(loops, loop)
				}
				leaving[loop] = append(leaving[loop], pred)
			}
		}
		for _, loop := range loops {
			in.after[loop.Last] = append(in.after[loop.Last], gather(f, b, leaving[loop]))
		}
	}
	in.apply(f)
	f.RemoveCopies()
}

// markLeft routes each use of a value outside its loop through an opLeft.
func markLeft(f *function) {
	type site struct {
		v  *ir.Value
		at *ir.Block
	}
	lefts, added := map[site]*ir.Value{}, map[*ir.Block][]*ir.Value{}
	for _, b := range f.Blocks {
		eachUseAt(b, func(use **ir.Value, at *ir.Block) {
			s := site{*use, at}
			if s.v.Block.Loop.Contains(at) {
				return
			}
			if lefts[s] == nil {
				lefts[s] = f.NewValue(at, opLeft, s.v.Type, s.v.Pos, s.v)
				added[at] = append(added[at], lefts[s])
			}
			*use = lefts[s]
		})
	}
	for b, values := range added {
		b.Values = append(values, b.Values...)
	}
}

// barriersInStep reports whether threads that are elsewhere while some pass a
// barrier can never come to one. Then a barrier only needs to end a segment.
func (p *plan) barriersInStep() bool {
	reaches := reaching(p.code, hasBarrier)
	return !slices.ContainsFunc(p.code.Blocks, func(b *ir.Block) bool {
		return hasBarrier(b) && slices.ContainsFunc(p.team.others(b), func(index int32) bool { return reaches[index] })
	})
}

func hasBarrier(b *ir.Block) bool {
	return len(b.Values) > 0 && b.Values[len(b.Values)-1].Calls(hostabi.Barrier)
}

// startAtTeamBranches lets the team as a whole take the edges that all its
// threads take together and that pass over the start of a segment.
func (p *plan) startAtTeamBranches() {
	blocks := p.code.Blocks
	startsBefore := make([]int, len(blocks)+1)
	for changed := true; changed; {
		changed = false
		for i, b := range blocks {
			if startsBefore[i+1] = startsBefore[i]; p.starts[b] {
				startsBefore[i+1]++
			}
		}
		for i, b := range blocks {
			passesStart := func(next *ir.Block) bool { return startsBefore[next.Index] > startsBefore[i+1] }
			if !slices.ContainsFunc(b.Succs, passesStart) || !p.team.together(b) || b.Loop != nil && !p.teamLoops[b.Loop] ||
				b.Kind == ir.If && (len(liveSuccs(b)) < 2 || !p.team.of(b.Control).isUniform()) {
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
func assignArrays(f *function) {
	size, published := 4*(f.lastThread+1)+2*arrayMargin, uint64(0)
	for v := range f.All {
		if v.Op == opPublish {
			published++
		}
		if v.Op == opPublish || v.Op == opPeer {
			v.Aux = stateArrays + published%2*size + arrayMargin
		}
	}
}
