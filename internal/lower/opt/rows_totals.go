package opt

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// total is an integer to which each round of a loop gives a share, and which has no other use there.
// Unlike a sum of floats, it can take its shares in any order.
type total struct {
	phi *ir.Value
	rule
}

// rule says how a total takes its shares. A round's share is what it makes of the neutral value, xor that value.
type rule struct {
	// op joins two shares, as ssa.OpShare does.
	op      ir.Op
	neutral int64
	// isFlag says that a round either leaves the total or sets it to neutral xor 1.
	isFlag bool
}

// with gives a total's value after shares that have been joined.
func (r rule) with(b *ssa.Builder, start, shares *ir.Value) *ir.Value {
	if r.isFlag {
		return b.Choose(b.With(wasm.I32Ne, shares, 0), b.Constant(start.Type, uint64(r.neutral^1)), start)
	}
	return b.With(wasm.I32Xor, b.JoinShares(r.op, b.With(wasm.I32Xor, start, r.neutral), shares), r.neutral)
}

func isCounter(phi *ir.Value) bool {
	_, ok := ssa.CounterOf(phi)
	return ok
}

// holders marks the values of a round that may owe something to its total. Comparisons
// do not hold the total, and are marked false.
type holders map[*ir.Value]bool

func (h holders) isMarked(v *ir.Value) bool {
	_, marked := h[v]
	return marked
}

// totalOf reports whether a loop hands on nothing but counters and at most one total.
func totalOf(induction *ssa.Induction) (_ total, ok bool) {
	phis := slices.DeleteFunc(slices.Clone(induction.Loop.Header.Phis), isCounter)
	if len(phis) != 1 || !ssa.IsInt(phis[0].Type) {
		return total{}, len(phis) == 0
	}
	t, h := total{phi: phis[0]}, holders{phis[0]: true}
	var values []*ir.Value
	for _, b := range induction.Blocks {
		values = append(append(values, b.Phis...), b.Values...)
	}
	values = slices.DeleteFunc(values, func(v *ir.Value) bool { return v == t.phi })
	for _, v := range values {
		if slices.ContainsFunc(v.Args, h.isMarked) {
			h[v] = !ssa.IsCompare(v.Op)
		}
	}
	for _, v := range values {
		if !slices.ContainsFunc(v.Args, h.isMarked) || h.isMarked(v) && !h[v] {
			continue
		}
		// An inner loop's phi is not marked if only its later rounds take from the total.
		r, ok := h.ruleOf(v)
		if !ok || !h[v] || r.op != 0 && t.op != 0 && r != t.rule {
			return total{}, false
		} else if r.op != 0 {
			t.rule = r
		}
	}
	steers := slices.ContainsFunc(induction.Blocks, func(b *ir.Block) bool { return h.isMarked(b.Control) })
	return t, t.op != 0 && h[t.phi.Args[1]] && !steers
}

// ruleOf reports whether v holds the total exactly once, if its operands do. The rule has no op if v only hands it on.
func (h holders) ruleOf(v *ir.Value) (_ rule, ok bool) {
	holds := func(own, other *ir.Value) bool { return h[own] && !h.isMarked(other) }
	switch op := ssa.Generic(v.Op); op {
	case ir.Phi:
		return rule{}, !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !h[arg] })
	case wasm.I32Sub:
		return rule{op: wasm.I32Add}, holds(v.Args[0], v.Args[1])
	case wasm.I32Add, wasm.I32Or, wasm.I32Xor:
		return rule{op: op}, holds(v.Args[0], v.Args[1]) || holds(v.Args[1], v.Args[0])
	case wasm.Select:
		own, other, condition := v.Args[0], v.Args[1], v.Args[2]
		if !h[own] {
			own, other = other, own
		}
		switch {
		case h.isMarked(condition):
			r, isExtreme := extremeOf(v)
			return r, isExtreme && holds(own, other)
		case h[other]:
			return rule{}, true
		case other.Op == ir.Const:
			return rule{wasm.I32Or, ssa.Signed(other) ^ 1, true}, h[own]
		}
	}
	return rule{}, false
}

// neutrals has, for select(x, y, x OP y), the value that any other replaces.
var neutrals = map[ir.Op]int64{
	wasm.I32GtU: 0, wasm.I32GeU: 0, wasm.I32LtU: -1, wasm.I32LeU: -1,
	wasm.I32GtS: math.MinInt32, wasm.I32GeS: math.MinInt32, wasm.I32LtS: math.MaxInt32, wasm.I32LeS: math.MaxInt32,
}

// extremeOf reports whether a select is a 32-bit minimum or maximum. Xor with its neutral value makes each an unsigned maximum.
func extremeOf(v *ir.Value) (_ rule, ok bool) {
	condition := v.Args[2]
	neutral, isOrder := neutrals[condition.Op]
	switch {
	case !isOrder:
		return rule{}, false
	case condition.Args[0] == v.Args[1] && condition.Args[1] == v.Args[0]:
		return rule{op: wasm.I32GtU, neutral: ^neutral}, true
	}
	return rule{op: wasm.I32GtU, neutral: neutral}, slices.Equal(condition.Args, v.Args[:2])
}
