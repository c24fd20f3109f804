package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// total is an integer to which each round of a loop gives a share, and which has no other use there.
// Unlike a sum of floats, it can take its shares in any order.
type total struct {
	phi *ir.Value
	// op joins two shares, and changes nothing with 0.
	op ir.Op
}

func isCounter(phi *ir.Value) bool {
	_, ok := ssa.CounterOf(phi)
	return ok
}

// totalOf reports whether a loop hands on nothing but counters and at most one total.
func totalOf(induction *ssa.Induction) (_ total, ok bool) {
	phis := slices.DeleteFunc(slices.Clone(induction.Loop.Header.Phis), isCounter)
	if len(phis) != 1 || !ssa.IsInt(phis[0].Type) {
		return total{}, len(phis) == 0
	}
	t, partial := total{phi: phis[0]}, map[*ir.Value]bool{phis[0]: true}
	isPartial := func(v *ir.Value) bool { return partial[v] }
	var users []*ir.Value
	for _, b := range induction.Blocks {
		// An inner loop's phi comes before its second operand, and takes its first from the total or fails below.
		for _, v := range slices.Concat(b.Phis, b.Values) {
			if v != t.phi && slices.ContainsFunc(v.Args, isPartial) {
				partial[v], users = true, append(users, v)
			}
		}
	}
	for _, b := range induction.Blocks {
		if partial[b.Control] || slices.ContainsFunc(b.Phis, func(phi *ir.Value) bool { return !partial[phi] && slices.ContainsFunc(phi.Args, isPartial) }) {
			return total{}, false
		}
	}
	for _, v := range users {
		if !t.isPassedOnBy(v, partial) {
			return total{}, false
		}
	}
	return t, t.op != 0 && partial[t.phi.Args[1]]
}

// isPassedOnBy reports whether v holds the total exactly once, if each partial operand does. It settles the operation.
func (t *total) isPassedOnBy(v *ir.Value, partial map[*ir.Value]bool) bool {
	op := ssa.Generic(v.Op)
	switch op {
	case ir.Phi:
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !partial[arg] })
	case wasm.Select:
		return partial[v.Args[0]] && partial[v.Args[1]] && !partial[v.Args[2]]
	case wasm.I32Sub:
		if op = wasm.I32Add; partial[v.Args[1]] {
			return false
		}
	case wasm.I32Add, wasm.I32Or, wasm.I32Xor:
		if partial[v.Args[0]] && partial[v.Args[1]] {
			return false
		}
	default:
		return false
	}
	if t.op == 0 {
		t.op = op
	}
	return t.op == op
}
