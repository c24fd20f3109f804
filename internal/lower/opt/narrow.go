package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// NarrowAddresses gives each access of a 64-bit module the low half of its address,
// computed in 32 bits as a 32-bit module would, which keeps consecutive lanes
// consecutive. Where that half might stand for an address outside the window, a
// check comes first. The passes before this one see whole addresses, and so
// never take two that are 2^32 apart for the same.
func NarrowAddresses(u *ssa.Unit) {
	if u.Module.Pointer == wasm.I32 {
		return
	}
	f := u.Code
	ssa.ShapeLoops(f)
	splitPointerCounters(f)
	checks := planChecks(u)
	n := narrower{Builder: f.NewBuilder(true), low: map[*ir.Value]*ir.Value{}, needed: addressParts(f, true)}
	n.addPhis()
	n.Rebuild(func(v *ir.Value) *ir.Value {
		if check := checks[v]; check != nil {
			n.check(check)
		}
		if ssa.IsAccess(v) {
			v.Args[0] = n.lowOf(v.Args[0])
		}
		n.Put(v)
		// Beside the whole value, its low half is as far out of loops as it can be.
		if n.needed[v.ID] {
			n.lowOf(v)
		}
		return v
	})
	n.fillPhis()
}

// addressParts marks, by ID, the 64-bit values that addresses are summed or
// chosen from. With indices it also follows products, which no pointer is part of.
func addressParts(f *ssa.Function, indices bool) []bool {
	marked := make([]bool, f.NumValues)
	var work []*ir.Value
	for v := range f.All {
		if ssa.IsAccess(v) {
			work = append(work, v.Args[0])
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if v := work[0]; !marked[v.ID] {
			marked[v.ID], work = true, append(work, pointerOperands(v)...)
			if indices && (v.Op == wasm.I64Mul || v.Op == wasm.I64Shl || v.Op == wasm.I64Sub) {
				work = append(work, v.Args...)
			}
		}
	}
	return marked
}

// splitPointerCounters writes a pointer that steps through a loop as its start
// plus a distance. A check then sees the pointer and the index that it started
// from, instead of 64 bits for each lane.
func splitPointerCounters(f *ssa.Function) {
	isPointer := addressParts(f, false)
	for _, loop := range f.Loops {
		for _, phi := range loop.Header.Phis {
			if counter, ok := ssa.CounterOf(phi); ok && isPointer[phi.ID] && counter.Start.Op != ir.Const {
				counter.Split(f)
			}
		}
	}
	f.RemoveCopies()
}

// narrower computes the low halves of 64-bit values.
type narrower struct {
	*ssa.Builder
	low    map[*ir.Value]*ir.Value
	needed []bool
	// phis are the pointers that have a 32-bit phi beside them.
	phis []*ir.Value
}

// addPhis leaves out counters, for which a second register would cost more than taking the low half.
func (n *narrower) addPhis() {
	isPointer := addressParts(n.Function, false)
	for _, b := range n.Blocks {
		for _, phi := range slices.Clone(b.Phis) {
			if _, isCounter := ssa.CounterOf(phi); isPointer[phi.ID] && !isCounter {
				n.low[phi], n.phis = n.Append(b, ir.Phi, wasm.I32, phi.Pos), append(n.phis, phi)
			}
		}
	}
}

// fillPhis comes last, since an operand from the end of a loop has no low half before.
func (n *narrower) fillPhis() {
	for _, phi := range n.phis {
		for i, arg := range phi.Args {
			n.Block = phi.Block.Preds[i]
			n.low[phi].Args = append(n.low[phi].Args, n.lowOf(arg))
		}
	}
}

// lowOf gives the low half of v. Only those that were made at v's own place can serve all its uses.
func (n *narrower) lowOf(v *ir.Value) *ir.Value {
	if low := n.low[v]; low != nil {
		return low
	}
	var low *ir.Value
	switch op := ssa.Generic(v.Op); {
	case op == wasm.I32Add || op == wasm.I32Sub || op == wasm.I32Mul, op == wasm.I32Shl && v.Args[1].Op == ir.Const && v.Args[1].Aux < 32:
		low = n.Op(op, n.lowOf(v.Args[0]), n.lowOf(v.Args[1]))
	case op == wasm.Select:
		low = n.Choose(v.Args[2], n.lowOf(v.Args[0]), n.lowOf(v.Args[1]))
	default:
		low = n.Op(wasm.I32WrapI64, v)
	}
	if n.Block == v.Block {
		n.low[v] = low
	}
	return low
}

// check writes a planned check in terms of the 32-bit values, so that the 64-bit ones can die.
func (n *narrower) check(c *check) {
	if c.isIndex {
		index := n.I32(0)
		for _, t := range c.terms {
			index = n.Add(index, n.With(wasm.I32Mul, n.lowOf(t.value), t.scale))
		}
		// Moving a constant into the limits saves its addition.
		index, addend := ssa.SplitConstant(index)
		n.Check(ssa.Check{Limits: c.limits.Plus(ssa.Exactly(-addend)), Tolerance: c.tolerance}, index)
		return
	}
	wide := ssa.Check{Limits: c.limits, Tolerance: c.tolerance}
	var operands []*ir.Value
	for _, t := range c.terms {
		operand, extension := t.value, ir.Op(0)
		if ssa.IsExtension(operand) {
			operand, extension = operand.Args[0], operand.Op
		}
		operands, wide.Terms = append(operands, operand), append(wide.Terms, ssa.Term{Scale: t.scale, Extension: extension})
	}
	if len(operands) == 0 {
		operands, wide.Terms = []*ir.Value{n.Constant(wasm.I64, 0)}, []ssa.Term{{Scale: 1}}
	}
	n.Check(wide, operands...)
}
