package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/wasm"
)

// group steers one group through the blocks of a segment. Each block has a mask
// of the lanes that wait at it, and gets two ways in: checks first looks whether
// there are any, and runs knows.
type group struct {
	*evaluator
	checks, runs map[*ir.Block]*ir.Block
	end          *ir.Block
}

// weaveGroup writes a segment's blocks in their order, which is the order in which a warp runs
// them.
func (g *group) weaveGroup(s *plan.Segment) {
	blocks := g.Thread.Blocks[s.First.Index : s.Last.Index+1]
	g.checks, g.runs, g.end = map[*ir.Block]*ir.Block{}, map[*ir.Block]*ir.Block{}, g.EmptyBlock()
	for _, b := range blocks {
		g.checks[b], g.runs[b] = g.EmptyBlock(), g.EmptyBlock()
	}
	g.publishAbsent(s.Last)
	g.goTo(s.First, false)
	for _, b := range blocks {
		if plan.IsFatal(b) {
			continue
		}
		g.Pos = b.Pos
		if !g.Together(b) {
			skip := g.EmptyBlock()
			g.Start(g.checks[b])
			g.Branch(g.read(g.maskCell(b))[0], g.runs[b], skip)
			g.Start(skip)
			g.goOn(g.Others(b), nil)
		}
		first := len(g.Blocks)
		g.Start(g.runs[b])
		g.mask = g.fullMask()
		if !g.IsFull(b) && g.Width > 1 {
			g.mask = g.read(g.maskCell(b))[0]
		}
		g.weaveValues(b)
		g.weaveEnd(b)
		if g.Doomed[b.Index] {
			g.MarkCold(first)
		}
	}
	g.Start(g.end)
}

// goTo skips the test of a block's mask if it is sure to have lanes.
func (g *group) goTo(b *ir.Block, hasLanes bool) {
	if hasLanes || g.Together(b) {
		g.Jump(g.runs[b])
	} else {
		g.Jump(g.checks[b])
	}
}

// goOn continues with the first of the blocks where lanes may wait. There are
// some for certain at the block occupied, which may be nil.
func (g *group) goOn(waiting plan.BlockSet, occupied *ir.Block) {
	if len(waiting) == 0 {
		g.Jump(g.end)
	} else if next := g.Target(g.segment, waiting); next != nil {
		g.clearAbsent(waiting, g.Waiting[next.Index])
		g.goTo(next, next == occupied)
	} else {
		for _, next := range []*ir.Block{g.segment.Again, g.segment.Next} {
			if next != nil {
				g.clearAbsent(waiting, g.Waiting[next.Index])
				waiting = waiting.Union(g.Waiting[next.Index])
			}
		}
		g.Jump(g.end)
	}
}

// clearAbsent empties the blocks that the coming code will look at, but at which no lane can be.
func (g *group) clearAbsent(actual, assumed plan.BlockSet) {
	for _, index := range assumed {
		b := g.Thread.Blocks[index]
		if actual.Has(b) {
			continue
		}
		if !g.Together(b) {
			g.write(g.maskCell(b), g.I32(0))
		}
		for _, phi := range b.Phis {
			if !g.ofTeam[phi.ID] {
				g.forget(g.cellOf(phi))
			}
		}
	}
}

// weaveValues computes a block's values. A saved phi is read once, as the block starts,
// because a later edge may overwrite it.
func (g *group) weaveValues(b *ir.Block) {
	for _, phi := range b.Phis {
		if !g.ofTeam[phi.ID] && g.cellOf(phi).saved {
			g.write(g.localCell(phi), g.read(g.cellOf(phi))...)
		}
	}
	for rest := b.Values; len(rest) > 0; {
		count, hasSums := g.hastyStretch(rest)
		if hasSums {
			g.weaveHastily(rest[:count])
		} else {
			g.weaveEach(rest[:count])
		}
		rest = rest[count:]
	}
	if len(b.Succs) == 1 && b.Succs[0].IsHeader() && b.Succs[0].Index > b.Index {
		for _, v := range g.keptFrom[b.Succs[0].Loop] {
			g.forget(g.keptCell(v))
		}
	}
	g.Pos = b.Pos
}

// weaveEnd hands the block's lanes on. A uniform condition is a real branch; any other splits
// the mask, and both successors get a turn.
func (g *group) weaveEnd(b *ir.Block) {
	if at := slices.IndexFunc(b.Succs, plan.IsFatal); at >= 0 {
		g.weaveFatal(b.Succs[at], g.lanesTaking(b, at))
	}
	others := g.Others(b)
	switch succs := plan.LiveSuccs(b); {
	case b.Kind == ir.Trap:
		g.host.trap()
		g.Jump(g.end)
	case b.Kind == ir.Return:
		g.Jump(g.end)
	case b == g.segment.Last && g.segment.Branches:
		if !g.ofTeam[b.Control.ID] {
			// The threads agree, but the group may still hold the condition as vectors.
			g.set(choiceVariable, g.bits(b.Control))
			g.hasHiddenEffect = true
		}
		g.Jump(g.end)
	case len(succs) == 1:
		g.takeEdge(b, succs[0], g.mask)
		g.goOn(others.With(succs[0]), succs[0])
	case g.Of(b.Control).IsUniform():
		arms := []*ir.Block{g.EmptyBlock(), g.EmptyBlock()}
		g.Branch(g.scalar(b.Control), arms[0], arms[1])
		for i, next := range succs {
			g.Start(arms[i])
			g.takeEdge(b, next, g.mask)
			g.goOn(g.Beside(b, next).With(next), next)
		}
	default:
		taken := g.lanesTaking(b, 0)
		g.takeEdge(b, succs[0], taken)
		g.takeEdge(b, succs[1], g.Op(wasm.I32Xor, g.mask, taken))
		g.goOn(others.With(succs...), nil)
	}
}

// lanesTaking gives the active lanes that go to one successor.
func (g *group) lanesTaking(b *ir.Block, side int) *ir.Value {
	taken := g.bits(b.Control)
	if g.mask != g.fullMask() {
		taken = g.Op(wasm.I32And, taken, g.mask)
	}
	if side == 1 {
		return g.Op(wasm.I32Xor, g.mask, taken)
	}
	return taken
}

// weaveFatal writes a block that ends the launch as cold code, if any lane goes there.
func (g *group) weaveFatal(b *ir.Block, lanes *ir.Value) {
	mask, pos := g.mask, g.Pos
	g.Rarely(lanes, func() {
		g.mask = lanes
		g.weaveValues(b)
		g.host.trap()
	})
	g.mask, g.Pos = mask, pos
}

// takeEdge makes some of the lanes at b wait at next, with the values that they bring.
func (g *group) takeEdge(b, next *ir.Block, lanes *ir.Value) {
	joins := g.Waiting[b.Index].Has(next) && g.Width > 1
	var blended []assignment
	for _, a := range g.phiAssignments(b, next) {
		if joins {
			blended = append(blended, a)
		} else {
			defer g.write(a.cell, a.parts()...) // once all are read
		}
	}
	for _, v := range g.keptOn(b, next) {
		blended = append(blended, assignment{g.keptCell(v), func() []*ir.Value { return g.allLanes(v) }})
	}
	if len(blended) > 0 && lanes != g.mask && !b.Loop.Contains(next) {
		g.Rarely(lanes, func() { g.blend(blended, lanes) })
	} else {
		g.blend(blended, lanes)
	}
	if !g.Together(next) {
		if joins {
			lanes = g.Op(wasm.I32Or, lanes, g.read(g.maskCell(next))[0])
		}
		g.write(g.maskCell(next), lanes)
	}
	if next.Index > b.Index {
		return
	} else if !g.TeamLoops[next.Loop] {
		g.host.chargeRound(next.Loop, 1)
	} else if g.segment.Next != nil {
		g.set(againVariable, g.I32(1))
		g.hasHiddenEffect = true
	}
}

// assignment sets a cell on an edge. Its parts are computed only where they are needed, which
// may be in cold code.
type assignment struct {
	cell  cell
	parts func() []*ir.Value
}

func (g *group) phiAssignments(b, next *ir.Block) (assignments []assignment) {
	for _, phi := range next.Phis {
		arg := phi.Args[next.PredIndex(b)]
		switch {
		case g.ofTeam[phi.ID]:
		case g.Of(phi).Varying:
			assignments = append(assignments, assignment{g.cellOf(phi), func() []*ir.Value { return g.allLanes(arg) }})
		default:
			assignments = append(assignments, assignment{g.cellOf(phi), func() []*ir.Value { return g.parts(arg) }})
		}
	}
	return assignments
}

// blend assigns in the given lanes only.
func (g *group) blend(assignments []assignment, lanes *ir.Value) {
	for _, a := range assignments {
		parts := a.parts()
		if g.Width > 1 && lanes != g.fullMask() {
			parts = g.SelectLanes(a.cell.t, g.expandMask(lanes), parts, g.read(a.cell))
		}
		g.write(a.cell, parts...)
	}
}
