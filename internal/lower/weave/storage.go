package weave

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// storage says where the thread's values live. One that a later segment needs
// is computed again there if that is cheap, and otherwise saved in the group's frame.
type storage struct {
	variables *ir.Variables
	// ofTeam marks, by ID, the values that are the same in the whole team and
	// that it can compute by itself. Repeatable ones can be computed by any group.
	ofTeam, repeatable, saved, used []bool
	// keptIn lists the values that lanes keep as they leave their own loop, and
	// keptFrom lists them by the outermost loop that they are taken out of.
	keptIn, keptFrom map[*ir.Loop][]*ir.Value
	keptSaved        map[*ir.Value]bool
	// savedMasks marks, by index, the blocks at which lanes wait between segments.
	savedMasks []bool
	slots      map[int]int
	// frameSize is the bytes per thread, and stands in for a constant until all slots are known.
	frameSize *ir.Value
	frameEnd  int
	// repeated has the values that have been computed again in one block.
	repeated   map[*ir.Value][]*ir.Value
	repeatedIn *ir.Block
}

// cell is a variable with one scalar, or with a group's vectors.
type cell struct {
	variable int
	t        ir.Type
	varying  bool
	// saved puts it in the group's frame.
	saved bool
}

// A value has maxParts variables for each of its roles.
const maxParts = 8

const (
	roleOwn = iota
	roleLocal
	roleKept
	roleMask
	roles
)

func variableOf(v *ir.Value, role int) int { return (int(v.ID)*roles + role) * maxParts }

// The most operations that are repeated for one value of the team's, and of a group's.
const (
	maxTeamRepeat  = 200
	maxGroupRepeat = 24
)

func (w *weaver) planStorage() {
	f := w.thread()
	w.storage = storage{
		variables: ir.NewVariables(w.Func), used: ssa.UsedValues(f), saved: make([]bool, f.NumValues), savedMasks: make([]bool, len(f.Blocks)),
		keptIn: map[*ir.Loop][]*ir.Value{}, keptFrom: map[*ir.Loop][]*ir.Value{}, keptSaved: map[*ir.Value]bool{},
		slots: map[int]int{}, frameSize: w.Append(w.Blocks[0], ir.Param, wasm.I32, 0),
	}
	w.findRepeatable()
	w.findKept()
	for _, s := range w.Segments {
		for _, index := range w.Waiting[s.First.Index] {
			w.savedMasks[index] = true
		}
	}
	for _, b := range f.Blocks {
		w.findSaved(b)
	}
}

func (w *weaver) findRepeatable() {
	f := w.thread()
	w.ofTeam, w.repeatable = make([]bool, f.NumValues), make([]bool, f.NumValues)
	var phis []*ir.Value
	for loop := range w.TeamLoops {
		for _, phi := range loop.Header.Phis {
			w.ofTeam[phi.ID], phis = !w.ByWarp && w.Of(phi).IsUniform(), append(phis, phi)
		}
	}
	notOfTeam := func(v *ir.Value) bool { return !w.ofTeam[v.ID] }
	for changed := true; changed; {
		w.spreadRepeatable()
		changed = false
		for _, phi := range phis {
			if w.ofTeam[phi.ID] && slices.ContainsFunc(phi.Args, notOfTeam) {
				w.ofTeam[phi.ID], changed = false, true
			}
		}
	}
}

func (w *weaver) spreadRepeatable() {
	costs := make([]int, len(w.ofTeam))
	for v := range w.thread().All {
		if v.Op == ir.Phi {
			w.repeatable[v.ID] = w.ofTeam[v.ID]
			continue
		}
		ofTeam := ssa.IsPure(v) && v.Op != ssa.OpThread || v.Op == ssa.OpAtExit && !w.NeedsExitCopy(v)
		// A comparison is repeated because it is cheaper as a mask than as a saved vector.
		repeatable := (ofTeam || v.Op == ssa.OpThread) && (!w.Of(v).Varying || ssa.IsCompare(v.Op)) && !ir.MayTrap(v.Op)
		teamCost, groupCost := min(len(v.Args), 1), 1
		for _, arg := range v.Args {
			ofTeam, repeatable = ofTeam && w.ofTeam[arg.ID], repeatable && w.repeatable[arg.ID]
			if teamCost += costs[arg.ID]; !w.ofTeam[arg.ID] {
				groupCost += costs[arg.ID]
			}
		}
		w.ofTeam[v.ID] = ofTeam && teamCost <= maxTeamRepeat
		w.repeatable[v.ID] = w.ofTeam[v.ID] || repeatable && !ofTeam && groupCost <= maxGroupRepeat
		if costs[v.ID] = min(groupCost, maxGroupRepeat+1); w.ofTeam[v.ID] {
			costs[v.ID] = teamCost
		}
	}
}

func (w *weaver) findKept() {
	scopes := map[*ir.Value]*ir.Loop{}
	var kept []*ir.Value
	for left := range w.thread().All {
		if left.Op != ssa.OpAtExit || !w.NeedsExitCopy(left) {
			continue
		}
		v := left.Args[0]
		scope := ssa.OutermostExited(v.Block, left.Block)
		if scopes[v] == nil {
			kept = append(kept, v)
		}
		if scopes[v] == nil || scope.Depth < scopes[v].Depth {
			scopes[v] = scope
		}
		w.keptSaved[v] = w.keptSaved[v] || w.inOtherSegments(ssa.Preheader(scope), left.Block)
	}
	for _, v := range kept {
		w.keptIn[v.Block.Loop] = append(w.keptIn[v.Block.Loop], v)
		w.keptFrom[scopes[v]] = append(w.keptFrom[scopes[v]], v)
	}
}

// keptOn lists the values that lanes keep as they take an edge.
func (w *weaver) keptOn(from, to *ir.Block) (kept []*ir.Value) {
	for loop := from.Loop; !loop.Contains(to); loop = loop.Parent {
		for _, v := range w.keptIn[loop] {
			if v.Block.Dominates(from) {
				kept = append(kept, v)
			}
		}
	}
	return kept
}

func (w *weaver) inOtherSegments(a, b *ir.Block) bool {
	return w.SegmentOf[a.Index] != w.SegmentOf[b.Index]
}

func (w *weaver) findSaved(b *ir.Block) {
	ssa.EachUseAt(b, func(use **ir.Value, at *ir.Block) {
		w.saved[(*use).ID] = w.saved[(*use).ID] || w.inOtherSegments((*use).Block, at)
	})
	for i, pred := range b.Preds {
		s := w.SegmentOf[pred.Index]
		for _, phi := range b.Phis {
			w.saved[phi.ID] = w.saved[phi.ID] || w.inOtherSegments(pred, b)
			if s.Branches && s.Last == pred {
				w.saved[phi.Args[i].ID] = true
			}
		}
		for _, v := range w.keptOn(pred, b) {
			if w.inOtherSegments(v.Block, pred) || s.Branches && s.Last == pred {
				w.saved[v.ID] = true
			}
		}
	}
}

func (w *weaver) cellOf(v *ir.Value) cell {
	return cell{variableOf(v, roleOwn), v.Type, w.Of(v).Varying, w.saved[v.ID] && !w.repeatable[v.ID]}
}

// localCell has a value within its own segment.
func (w *weaver) localCell(v *ir.Value) cell {
	c := w.cellOf(v)
	if c.saved {
		c.variable, c.saved = variableOf(v, roleLocal), false
	}
	return c
}

func (w *weaver) keptCell(v *ir.Value) cell {
	return cell{variableOf(v, roleKept), v.Type, w.Width > 1, w.keptSaved[v]}
}

func (w *weaver) maskCell(b *ir.Block) cell {
	return cell{variable: (int(b.Index)*roles + roleMask) * maxParts, t: wasm.I32, saved: w.savedMasks[b.Index]}
}

func (w *weaver) get(variable int, t ir.Type) *ir.Value {
	return w.variables.Read(w.Block, variable, t, w.Pos)
}

func (w *weaver) set(variable int, v *ir.Value) { w.variables.Write(w.Block, variable, v) }

// layout gives the type and number of a cell's parts.
func (w *weaver) layout(c cell) (ir.Type, int) {
	if c.varying {
		return wasm.V128, w.vectorCount(c.t)
	}
	return c.t, 1
}

func (w *weaver) vectorCount(t ir.Type) int { return w.Width * int(t.Size()) / 16 }

func (w *weaver) slot(variable int, t ir.Type) int {
	offset, known := w.slots[variable]
	if !known {
		size := int(t.Size())
		offset = (w.frameEnd + size - 1) / size * size
		w.slots[variable], w.frameEnd = offset, offset+size
	}
	return abi.FrameStart + offset
}

func (w *weaver) read(c cell) []*ir.Value {
	t, count := w.layout(c)
	parts := make([]*ir.Value, count)
	for i := range parts {
		if c.saved {
			parts[i] = w.LoadState(t, w.frame, w.slot(c.variable+i, t))
		} else {
			parts[i] = w.get(c.variable+i, t)
		}
	}
	return parts
}

func (w *weaver) write(c cell, parts ...*ir.Value) {
	for i, part := range parts {
		if c.saved {
			w.StoreState(w.frame, w.slot(c.variable+i, part.Type), part)
		} else {
			w.set(c.variable+i, part)
		}
	}
}

// forget tells that a cell's old content is of no use, so that it need not stay in a register.
func (w *weaver) forget(c cell) {
	if t, count := w.layout(c); !c.saved {
		w.write(c, ssa.RepeatValue(w.Constant(t, 0), count)...)
	}
}

func (w *weaver) define(v *ir.Value, parts []*ir.Value) {
	if w.write(w.localCell(v), parts...); w.cellOf(v).saved {
		w.write(w.cellOf(v), parts...)
	}
}

// isAtHand reports whether v's operands can be had in the present segment.
func (w *weaver) isAtHand(v *ir.Value) bool {
	return w.repeatable[v.ID] || w.SegmentOf[v.Block.Index] == w.segment
}

// parts gives the base of a value, or its vectors if it is varying.
func (w *weaver) parts(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ir.Const:
		return []*ir.Value{w.Constant(v.Type, v.Aux)}
	case v.Op == ir.Phi && w.ofTeam[v.ID]:
		return []*ir.Value{w.get(variableOf(v, roleOwn), v.Type)}
	case w.SegmentOf[v.Block.Index] == w.segment && !w.ofTeam[v.ID]:
		return w.read(w.localCell(v))
	}
	if w.repeatedIn != w.Block {
		w.repeatedIn, w.repeated = w.Block, map[*ir.Value][]*ir.Value{}
	}
	parts := w.repeated[v]
	if parts == nil && w.repeatable[v.ID] {
		parts = w.compute(v)
	} else if parts == nil {
		parts = w.read(w.cellOf(v))
	}
	w.repeated[v] = parts
	return parts
}

func (w *weaver) scalar(v *ir.Value) *ir.Value { return w.parts(v)[0] }

func (w *weaver) enterGroup(firstThread *ir.Value) {
	w.firstThread, w.frame = firstThread, w.Add(w.state, w.Op(wasm.I32Mul, firstThread, w.frameSize))
}

func (w *weaver) finishFrames() {
	size := (w.frameEnd + 15) &^ 15 / w.Width
	if w.frameSize.Become(w.I32(size)); abi.FrameStart+size*w.PaddedThreads > abi.StateSize {
		w.Decline("its threads keep too many values across barriers")
	}
}
