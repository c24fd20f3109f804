package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// placement says where the thread's values live. One that a later segment needs
// is computed again there if that is cheap, and otherwise saved in the group's frame.
type placement struct {
	*plan.Flow
	// ofTeam marks, by ID, the values that are the same in the whole team and
	// that it can compute by itself. Repeatable ones can be computed by any group.
	ofTeam, repeatable, saved, used []bool
	// keptIn lists the values that lanes keep as they leave their own loop, and
	// keptFrom lists them by the outermost loop that they are taken out of.
	keptIn, keptFrom map[*ir.Loop][]*ir.Value
	keptSaved        map[*ir.Value]bool
	// savedMasks marks, by index, the blocks at which lanes wait between segments.
	savedMasks []bool
}

// The most operations that are repeated for one value of the team's, and of a group's.
const (
	maxTeamRepeat  = 200
	maxGroupRepeat = 24
)

// place decides for a planned thread.
func place(flow *plan.Flow) *placement {
	f := flow.Thread
	p := &placement{
		Flow: flow, used: ssa.UsedValues(f), saved: make([]bool, f.NumValues), savedMasks: make([]bool, len(f.Blocks)),
		keptIn: map[*ir.Loop][]*ir.Value{}, keptFrom: map[*ir.Loop][]*ir.Value{}, keptSaved: map[*ir.Value]bool{},
	}
	p.findRepeatable()
	p.findKept()
	for _, s := range p.Segments {
		for _, index := range p.Waiting[s.First.Index] {
			p.savedMasks[index] = true
		}
	}
	for _, b := range f.Blocks {
		p.findSaved(b)
	}
	return p
}

// findRepeatable assumes that the uniform phis of the team's loops are the team's, and gives
// that up for each that needs a value which is not.
func (p *placement) findRepeatable() {
	f := p.Thread
	p.ofTeam, p.repeatable = make([]bool, f.NumValues), make([]bool, f.NumValues)
	var phis []*ir.Value
	for loop := range p.TeamLoops {
		for _, phi := range loop.Header.Phis {
			p.ofTeam[phi.ID], phis = !p.ByWarp && p.Of(phi).IsUniform(), append(phis, phi)
		}
	}
	notOfTeam := func(v *ir.Value) bool { return !p.ofTeam[v.ID] }
	for changed := true; changed; {
		p.spreadRepeatable()
		changed = false
		for _, phi := range phis {
			if p.ofTeam[phi.ID] && slices.ContainsFunc(phi.Args, notOfTeam) {
				p.ofTeam[phi.ID], changed = false, true
			}
		}
	}
}

// spreadRepeatable marks what can be computed again from values that can, within the budgets.
func (p *placement) spreadRepeatable() {
	costs := make([]int, len(p.ofTeam))
	for v := range p.Thread.All {
		if v.Op == ir.Phi {
			p.repeatable[v.ID] = p.ofTeam[v.ID]
			continue
		}
		ofTeam := ssa.IsPure(v) && v.Op != ssa.OpThread || v.Op == ssa.OpAtExit && !p.NeedsExitCopy(v)
		// A comparison is repeated because it is cheaper as a mask than as a saved vector.
		repeatable := (ofTeam || v.Op == ssa.OpThread) && (!p.Of(v).Varying || ssa.IsCompare(v.Op)) && !ir.MayTrap(v.Op)
		teamCost, groupCost := min(len(v.Args), 1), 1
		for _, arg := range v.Args {
			ofTeam, repeatable = ofTeam && p.ofTeam[arg.ID], repeatable && p.repeatable[arg.ID]
			teamCost += costs[arg.ID]
			if !p.ofTeam[arg.ID] {
				groupCost += costs[arg.ID]
			}
		}
		p.ofTeam[v.ID] = ofTeam && teamCost <= maxTeamRepeat
		p.repeatable[v.ID] = p.ofTeam[v.ID] || repeatable && !ofTeam && groupCost <= maxGroupRepeat
		costs[v.ID] = min(groupCost, maxGroupRepeat+1)
		if p.ofTeam[v.ID] {
			costs[v.ID] = teamCost
		}
	}
}

// findKept finds the values that are used after a loop which lanes leave at different times. A
// lane's copy is taken as it leaves, since the loop goes on to overwrite the value.
func (p *placement) findKept() {
	scopes := map[*ir.Value]*ir.Loop{}
	var kept []*ir.Value
	for atExit := range p.Thread.All {
		if atExit.Op != ssa.OpAtExit || !p.NeedsExitCopy(atExit) {
			continue
		}
		v := atExit.Args[0]
		scope := ssa.OutermostExited(v.Block, atExit.Block)
		if scopes[v] == nil {
			kept = append(kept, v)
		}
		if scopes[v] == nil || scope.Depth < scopes[v].Depth {
			scopes[v] = scope
		}
		p.keptSaved[v] = p.keptSaved[v] || p.inOtherSegments(ssa.Preheader(scope), atExit.Block)
	}
	for _, v := range kept {
		p.keptIn[v.Block.Loop] = append(p.keptIn[v.Block.Loop], v)
		p.keptFrom[scopes[v]] = append(p.keptFrom[scopes[v]], v)
	}
}

// keptOn lists the values that lanes keep as they take an edge.
func (p *placement) keptOn(from, to *ir.Block) (kept []*ir.Value) {
	for loop := from.Loop; !loop.Contains(to); loop = loop.Parent {
		for _, v := range p.keptIn[loop] {
			if v.Block.Dominates(from) {
				kept = append(kept, v)
			}
		}
	}
	return kept
}

func (p *placement) inOtherSegments(a, b *ir.Block) bool {
	return p.SegmentOf[a.Index] != p.SegmentOf[b.Index]
}

// findSaved marks what a block uses from another segment, or hands to one.
func (p *placement) findSaved(b *ir.Block) {
	ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
		p.saved[(*use).ID] = p.saved[(*use).ID] || p.inOtherSegments((*use).Block, at)
	})
	for i, pred := range b.Preds {
		s := p.SegmentOf[pred.Index]
		for _, phi := range b.Phis {
			p.saved[phi.ID] = p.saved[phi.ID] || p.inOtherSegments(pred, b)
			if s.Branches && s.Last == pred {
				p.saved[phi.Args[i].ID] = true
			}
		}
		for _, v := range p.keptOn(pred, b) {
			if p.inOtherSegments(v.Block, pred) || s.Branches && s.Last == pred {
				p.saved[v.ID] = true
			}
		}
	}
}

// cellOf has a value between segments.
func (p *placement) cellOf(v *ir.Value) cell {
	return cell{variableOf(v, roleOwn), v.Type, p.Of(v).Varying, p.saved[v.ID] && !p.repeatable[v.ID]}
}

// localCell has a value within its own segment.
func (p *placement) localCell(v *ir.Value) cell {
	c := p.cellOf(v)
	if c.saved {
		c.variable, c.saved = variableOf(v, roleLocal), false
	}
	return c
}

// keptCell has each lane's copy of a value from when it left the loop.
func (p *placement) keptCell(v *ir.Value) cell {
	return cell{variableOf(v, roleKept), v.Type, p.Width > 1, p.keptSaved[v]}
}

// maskCell has the lanes that wait at a block.
func (p *placement) maskCell(b *ir.Block) cell {
	return cell{variable: (int(b.Index)*roles + roleMask) * maxParts, t: wasm.I32, saved: p.savedMasks[b.Index]}
}
