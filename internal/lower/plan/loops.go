package plan

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// findWaits marks the loops that look for fresh data and have no count of their
// own. Unless each round has a barrier, the other warps must get turns meanwhile.
func (p *Plan) findWaits() {
	used := ssa.UsedValues(p.Thread)
	looksAround := func(v *ir.Value) bool {
		return ssa.IsAtomic(v) && used[v.ID] || v.Calls(hostabi.Fence) || v.Calls(hostabi.CacheInvalidateAll)
	}
	for _, loop := range p.Thread.Loops {
		blocks := ssa.BlocksOf(p.Thread, loop)
		if !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, looksAround) }) || ssa.IsCounted(loop, blocks) {
			continue
		}
		p.Waits[loop] = true
		p.ByWarp = p.ByWarp || !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return HasBarrier(b) && b.Dominates(loop.Last) })
	}
}

func (p *Plan) chooseTeamLoops(blockWidth uint32) {
	var groups *Flow
	if blockWidth > ssa.MaxWidth {
		groups = analyzeFlow(&Plan{Thread: p.Thread}, ssa.MaxWidth)
	}
	for _, loop := range slices.Backward(p.Thread.Loops) {
		blocks := ssa.BlocksOf(p.Thread, loop)
		if p.Waits[loop] || slices.ContainsFunc(blocks, func(b *ir.Block) bool { return p.starts[b] }) ||
			groups != nil && p.stridesFar(loop, blocks, groups) {
			p.TeamLoops[loop], p.starts[loop.Header] = true, true
			if after := int(loop.Last.Index) + 1; after < len(p.Thread.Blocks) {
				p.starts[p.Thread.Blocks[after]] = true
			}
		}
	}
}

// farStep is the distance in bytes from which a processor fetches nothing ahead.
const farStep = 2048

// stridesFar reports whether neighbouring threads touch neighbouring bytes in
// the loop, while each round is far from the last, as in a grid-stride loop.
// The cache then does better if all threads take each round together.
func (p *Plan) stridesFar(loop *ir.Loop, blocks []*ir.Block, groups *Flow) bool {
	steps := map[*ir.Value]ssa.Step{}
	for _, b := range blocks {
		for _, v := range b.Values {
			if b.Loop == loop && ssa.IsAccess(v) && !p.Private[v.Args[0]] {
				stride, regular := groups.Of(v.Args[0]).Stride()
				if s := ssa.StepOf(v.Args[0], loop, steps); regular && stride > 0 && stride <= 16 && (s.Unknown || max(s.Size, -s.Size) >= farStep) {
					return true
				}
			}
		}
	}
	return false
}

// splitInductions rewrites each counter of a team's loop as the thread's start
// plus a count that all threads share, so that no thread has to save it.
func (p *Plan) splitInductions() {
	b := p.Thread.NewBuilder(false)
	for _, loop := range p.Thread.Loops {
		for _, phi := range loop.Header.Phis {
			if p.TeamLoops[loop] && ssa.IsInt(phi.Type) && !p.TeamFlow.Of(phi).IsUniform() {
				p.splitInduction(b, loop, phi)
			}
		}
	}
	p.Thread.RemoveCopies()
}

func (p *Plan) splitInduction(b *ssa.Builder, loop *ir.Loop, phi *ir.Value) {
	isStep := func(v *ir.Value) bool {
		return !loop.Contains(v.Block) && int(v.ID) < len(p.TeamFlow.byID) && p.TeamFlow.Of(v).IsUniform()
	}
	var steps []*ir.Value
	for v := phi.Args[1]; v != phi; {
		if ssa.Generic(v.Op) != wasm.I32Add {
			return
		}
		side := slices.IndexFunc(v.Args, isStep)
		if side < 0 {
			return
		}
		steps, v = append(steps, v.Args[side]), v.Args[1-side]
	}
	header := loop.Header
	count := b.Append(header, ir.Phi, phi.Type, phi.Pos, b.Constant(phi.Type, 0))
	next := count
	for _, s := range steps {
		next = b.Append(loop.Last, ssa.Sized(wasm.I32Add, phi.Type), phi.Type, phi.Pos, next, s)
	}
	count.Args = append(count.Args, next)
	sum := b.NewValue(header, ssa.Sized(wasm.I32Add, phi.Type), phi.Type, phi.Pos, phi.Args[0], count)
	header.Values = slices.Insert(header.Values, 0, sum)
	phi.Become(sum)
}
