package check

import (
	"math"
	"math/bits"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Values carry nothing about NaNs, which keeps programs without them fast. A warp notes which
// instruction has made one in which lane. A NaN that it stores is put down to the latest of
// those that the code computes the stored value from.

// birth is the making of a NaN from operands that held none.
type birth struct {
	launch *machine.Launch
	site   *interp.Site
	thread int
	// by words the operation.
	by say.Sayer
}

// nans is the state of a block, once it has made one.
type nans struct {
	// sources has the instructions that have made or loaded one, by warp.
	sources map[int][]*nanSource
	// stored is by the address in the block's own memory.
	stored map[machine.Address]*birth
	events int
}

type nanSource struct {
	value    *ir.Value
	function *ir.Func
	births   [interp.WarpSize]*birth
	when     int
}

func (b *block) nanSource(w *interp.Warp, v *ir.Value) *nanSource {
	if b.nans == nil {
		b.nans = &nans{sources: map[int][]*nanSource{}, stored: map[machine.Address]*birth{}}
	}
	if source := b.nans.find(w, v); source != nil {
		return source
	}
	source := &nanSource{value: v}
	if !w.Block.IsCopy() {
		source.function = w.Func()
	}
	b.nans.sources[w.Index] = append(b.nans.sources[w.Index], source)
	return source
}

func (n *nans) find(w *interp.Warp, v *ir.Value) *nanSource {
	for _, source := range n.sources[w.Index] {
		if source.value == v {
			return source
		}
	}
	return nil
}

func (l *launch) noteBirth(w *interp.Warp, v *ir.Value, lanes interp.Mask, by say.Sayer) {
	b := l.blocks[w.Block.Core]
	source := b.nanSource(w, v)
	b.nans.events++
	source.when = b.nans.events
	for lane := range lanes.Lanes() {
		if known := source.births[lane]; known == nil || known.site != w.Site() {
			source.births[lane] = &birth{w.Block.Execution.Launch, w.Site(), w.Thread(lane), by}
		}
	}
}

var nanOperations = map[ir.Op]say.Phrase{
	wasm.F32Add: "adding infinities of opposite signs", wasm.F32Sub: "subtracting infinity from infinity",
	wasm.F32Mul: "multiplying zero by infinity", wasm.F32Div: "dividing zero by zero, or infinity by infinity",
	wasm.F32Sqrt: "taking the root of a negative number", wasm.F32SumF64: "adding infinities of opposite signs",
}

// madeNaN ignores what a math function makes on its way, since its result tells.
func (l *launch) madeNaN(w *interp.Warp, v *ir.Value, lanes interp.Mask) {
	op := v.Op
	if v.Type == wasm.F64 {
		op -= wasm.F64Add - wasm.F32Add
	}
	if lanes &^= l.warpOf(w).inMathFunction; lanes != 0 {
		l.noteBirth(w, v, lanes, nanOperations[op])
	}
}

func (l *launch) watchReduction(w *interp.Warp, call *interp.Call) {
	if hostabi.CombineOp(call.Args[1].At(0)) == hostabi.AddF32 && call.Result.NaNs(wasm.F32)&w.Active != 0 &&
		(call.Args[0].NaNs(wasm.F32)|call.Args[0].Undefined)&w.Active == 0 {
		l.noteBirth(w, call.Instruction, w.Active, nanOperations[wasm.F32Add])
	}
}

func (l *launch) watchMathFunction(w *interp.Warp, p *interp.Probe) {
	state, lanes := l.warpOf(w), (p.A.Undefined|p.A.Above(interp.FloatLimits(p.Float, p.Size)))&w.Active
	if p.Kind == hostabi.ProbeOperand {
		state.inMathFunction, state.gaveNaN = state.inMathFunction|w.Active, state.gaveNaN|lanes
		return
	}
	// The probe has the result's bits, and other code the result itself.
	for v := p.Instruction.Args[1]; lanes&^state.gaveNaN != 0; v = v.Args[0] {
		l.noteBirth(w, v, lanes&^state.gaveNaN, outsideDomain(p.Name))
		if v.Op != wasm.I32ReinterpretF32 && v.Op != wasm.I64ReinterpretF64 && v.Op != wasm.I32And {
			break
		}
	}
	state.inMathFunction, state.gaveNaN = state.inMathFunction&^w.Active, state.gaveNaN&^w.Active
}

// storedNaNs has a bit for the first byte of each NaN that a lane stores.
func storedNaNs(w *interp.Warp, a *interp.Access, object *interp.Object, lane int) (starts uint8) {
	data, offset := a.Data.At(lane), object.Offset(w, lane, a.Address(lane))
	// Memory of no type holds what the store's size suggests, and a copy moves only NaNs that are known.
	kind, size := hostabi.KindFloat, min(a.Size, 4)
	switch t, _ := memberAt(object, uint64(offset)); {
	case a.Instruction.Op == wasm.F32Store || a.Instruction.Op == wasm.F64Store:
		size = a.Size
	case t != nil && t.Size == 2 && t.Kind == hostabi.KindUnsigned && a.Size == 2 && data&math.MaxUint16 == math.MaxInt16:
		// Programs pass halves as aclFloat16, which is an integer. This is the NaN that the library makes.
	case t != nil && t.Size > 1:
		kind, size = t.Kind, t.Size
	case isCopy(a):
		size = 2
	}
	magnitude, infinity := interp.FloatLimits(kind, size)
	for at := uint32(0); size > 1 && at+size <= a.Size && (kind == hostabi.KindFloat || kind == hostabi.KindBfloat); at += size {
		if data>>(8*at)&magnitude > infinity {
			starts |= 1 << at
		}
	}
	return starts
}

func isCopy(a *interp.Access) bool {
	return a.Instruction.Op == wasm.MemoryCopy || a.Instruction.Calls(hostabi.Copy)
}

func (l *launch) followNaNs(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	switch {
	case b.nans == nil:
	case a.Kind == interp.Load:
		b.followLoadedNaNs(w, a, p)
	default:
		l.followStoredNaNs(w, b, a, p)
	}
}

// followStoredNaNs reports those that reach a buffer, and remembers the others.
func (l *launch) followStoredNaNs(w *interp.Warp, b *block, a *interp.Access, p *piece) {
	for lane := range p.lanes.Lanes() {
		for at := uint64(0); at < uint64(a.Size) && len(b.nans.stored) > 0 && a.Kind != interp.Update; at += 2 {
			delete(b.nans.stored, a.Address(lane).Add(at))
		}
		starts := storedNaNs(w, a, p.object, lane)
		if starts == 0 {
			continue
		}
		switch born := b.nans.birthOf(w, b.ancestryOf(w, a), lane); {
		case born == nil:
		case p.object.Space == interp.Global:
			l.reportNaN(w, a, p.object, lane, born)
		default:
			for ; starts != 0; starts &= starts - 1 {
				b.nans.stored[a.Address(lane).Add(uint64(bits.TrailingZeros8(starts)))] = born
			}
		}
	}
}

func (b *block) followLoadedNaNs(w *interp.Warp, a *interp.Access, p *piece) {
	source := b.nans.find(w, a.Instruction)
	if source == nil && len(b.nans.stored) == 0 {
		return
	}
	for lane := range p.lanes.Lanes() {
		var born *birth
		for at := uint64(0); at < uint64(a.Size) && born == nil; at += 2 {
			born = b.nans.stored[a.Address(lane).Add(at)]
		}
		if born != nil {
			b.nans.events++
			source = b.nanSource(w, a.Instruction)
			source.when = b.nans.events
		}
		// A sum keeps the NaN of an earlier round, but a copy moves only what it has just loaded.
		if born != nil || source != nil && isCopy(a) {
			source.births[lane] = born
		}
	}
}

// ancestry is what a stored value is computed from, within its function.
type ancestry struct {
	// values is true for those that may come from another lane.
	values map[*ir.Value]bool
	// open tells that some come from another function.
	open bool
}

func (b *block) ancestryOf(w *interp.Warp, a *interp.Access) *ancestry {
	if known := b.ancestries[a.Instruction]; known != nil {
		return known
	}
	all := &ancestry{values: map[*ir.Value]bool{a.Instruction: false}}
	var visit func(v *ir.Value, crossed bool)
	visit = func(v *ir.Value, crossed bool) {
		if was, seen := all.values[v]; seen && (was || !crossed) {
			return
		}
		all.values[v] = crossed
		operands := v.Args
		switch {
		case v.Op == ir.Call || v.Op == ir.CallIndirect || v.Op == ir.Param && w.Depth() > 0:
			all.open = true
		case v.Op.Info().Class >= wasm.Load || v.Op >= wasm.I32TruncSatF32S && v.Op <= wasm.I64TruncSatF64U:
			operands = nil
		case v.Op == ir.Intrinsic && len(operands) > 0:
			operands, crossed = operands[:1], true
		}
		for _, operand := range operands {
			visit(operand, crossed)
		}
	}
	for i := 1; !isCopy(a) && i < len(a.Instruction.Args); i++ {
		visit(a.Instruction.Args[i], false)
	}
	if b.ancestries == nil {
		b.ancestries = map[*ir.Value]*ancestry{}
	}
	b.ancestries[a.Instruction] = all
	return all
}

// birthOf prefers a lane's own NaN to another's, and then the latest.
func (n *nans) birthOf(w *interp.Warp, of *ancestry, lane int) (born *birth) {
	best := 0
	for _, source := range n.sources[w.Index] {
		crossed, isAncestor := of.values[source.value]
		if !isAncestor && (!of.open || source.function == w.Func()) {
			continue
		}
		candidate, rank := source.births[lane], source.when+n.events
		for other := 0; other < interp.WarpSize && candidate == nil && (crossed || of.open); other++ {
			candidate, rank = source.births[other], source.when
		}
		if candidate != nil && rank > best {
			born, best = candidate, rank
		}
	}
	return born
}

func (l *launch) reportNaN(w *interp.Warp, a *interp.Access, object *interp.Object, lane int, born *birth) {
	l.report(findingKey{kind: report.NaN, warning: true, site: born.site}, 1, func() report.Finding {
		finding, stored := born.launch.Finding(report.NaN, say.Text{}, born.site.Stack(), w.Block.Index, born.thread), w.Site().Location()
		var there say.Text
		if !sameLine(stored, finding.Location) {
			there = at(stored, finding.Location)
			finding.Notes = note(nil, stored, "it is stored here")
		}
		finding.Text = say.F("%s makes a NaN by %s, and it reaches %s%s", born.launch.Who(w.Block.Index, born.thread), born.by, element(w, a, object, lane), there)
		return finding
	})
}

// outsideDomain is worded only if the NaN that the function made is reported.
type outsideDomain string

func (function outsideDomain) Say() say.Text {
	return say.F("calling %s outside its domain", string(function))
}
