package lower

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// findWaits marks the loops that look for fresh data and have no count of their
// own. Unless each round has a barrier, the other warps must get turns meanwhile.
func (p *plan) findWaits() {
	used := usedValues(p.code)
	looksAround := func(v *ir.Value) bool {
		return isAtomic(v) && used[v.ID] || v.Calls(hostabi.Fence) || v.Calls(hostabi.CacheInvalidateAll)
	}
	for _, loop := range p.code.Loops {
		blocks := blocksOf(p.code, loop)
		if !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, looksAround) }) || isCounted(loop, blocks) {
			continue
		}
		p.waits[loop] = true
		p.byWarp = p.byWarp || !slices.ContainsFunc(blocks, func(b *ir.Block) bool { return hasBarrier(b) && b.Dominates(loop.Last) })
	}
}

func (p *plan) chooseTeamLoops(blockWidth uint32) {
	var groups *flow
	if blockWidth > maxWidth {
		groups = analyzeFlow(&plan{code: p.code}, maxWidth)
	}
	for _, loop := range slices.Backward(p.code.Loops) {
		blocks := blocksOf(p.code, loop)
		if p.waits[loop] || slices.ContainsFunc(blocks, func(b *ir.Block) bool { return p.starts[b] }) ||
			groups != nil && p.stridesFar(loop, blocks, groups) {
			p.teamLoops[loop], p.starts[loop.Header] = true, true
			if after := int(loop.Last.Index) + 1; after < len(p.code.Blocks) {
				p.starts[p.code.Blocks[after]] = true
			}
		}
	}
}

// farStep is the distance in bytes from which a processor fetches nothing ahead.
const farStep = 2048

// stridesFar reports whether neighbouring threads touch neighbouring bytes in
// the loop, while each round is far from the last, as in a grid-stride loop.
// The cache then does better if all threads take each round together.
func (p *plan) stridesFar(loop *ir.Loop, blocks []*ir.Block, groups *flow) bool {
	steps := map[*ir.Value]step{}
	for _, b := range blocks {
		for _, v := range b.Values {
			if b.Loop == loop && isAccess(v) && !p.private[v.Args[0]] {
				stride, regular := groups.of(v.Args[0]).stride()
				if s := stepOf(v.Args[0], loop, steps); regular && stride > 0 && stride <= 16 && (s.unknown || max(s.size, -s.size) >= farStep) {
					return true
				}
			}
		}
	}
	return false
}

// splitInductions rewrites each counter of a team's loop as the thread's start
// plus a count that all threads share, so that no thread has to save it.
func (p *plan) splitInductions() {
	b := p.code.builder(false)
	for _, loop := range p.code.Loops {
		for _, phi := range loop.Header.Phis {
			if p.teamLoops[loop] && isInt(phi.Type) && !p.team.of(phi).isUniform() {
				p.splitInduction(b, loop, phi)
			}
		}
	}
	p.code.RemoveCopies()
}

func (p *plan) splitInduction(b *builder, loop *ir.Loop, phi *ir.Value) {
	isStep := func(v *ir.Value) bool {
		return !loop.Contains(v.Block) && int(v.ID) < len(p.team.byID) && p.team.of(v).isUniform()
	}
	var steps []*ir.Value
	for v := phi.Args[1]; v != phi; {
		if generic(v.Op) != wasm.I32Add {
			return
		}
		side := slices.IndexFunc(v.Args, isStep)
		if side < 0 {
			return
		}
		steps, v = append(steps, v.Args[side]), v.Args[1-side]
	}
	header := loop.Header
	count := b.Append(header, ir.Phi, phi.Type, phi.Pos, b.constant(phi.Type, 0))
	next := count
	for _, s := range steps {
		next = b.Append(loop.Last, sized(wasm.I32Add, phi.Type), phi.Type, phi.Pos, next, s)
	}
	count.Args = append(count.Args, next)
	sum := b.NewValue(header, sized(wasm.I32Add, phi.Type), phi.Type, phi.Pos, phi.Args[0], count)
	header.Values = slices.Insert(header.Values, 0, sum)
	phi.Become(sum)
}
