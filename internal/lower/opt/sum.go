package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// sum is an integer taken apart, modulo its size, into a constant and multiples of other values.
type sum struct {
	constant int64
	terms    []term
}

type term struct {
	value *ir.Value
	scale int64
}

// sumOf goes through a bounded number of operations, since they may share their operands.
func sumOf(v *ir.Value) sum { return sum{}.plus(v, 1) }

func differenceOf(x, y *ir.Value) sum { return sumOf(x).plus(y, -1) }

// plus adds a multiple of v. It uses up the sum.
func (s sum) plus(v *ir.Value, scale int64) sum {
	s.add(v, scale, new(32))
	s.terms = slices.DeleteFunc(s.terms, func(t term) bool { return t.scale == 0 })
	return s
}

// build computes the sum as a value of type t.
func (s sum) build(b *ssa.Builder, t ir.Type) *ir.Value {
	total := b.Constant(t, uint64(s.constant))
	for _, term := range s.terms {
		total = b.Add(total, b.With(wasm.I32Mul, term.value, term.scale))
	}
	return total
}

func (s *sum) add(v *ir.Value, scale int64, budget *int) {
	*budget--
	switch op := ssa.Generic(v.Op); {
	case op == ir.Const:
		s.constant += scale * ssa.Signed(v)
	case *budget < 0:
		s.addTerm(v, scale)
	case op == wasm.I32Add:
		s.add(v.Args[0], scale, budget)
		s.add(v.Args[1], scale, budget)
	case op == wasm.I32Sub:
		s.add(v.Args[0], scale, budget)
		s.add(v.Args[1], -scale, budget)
	case op == wasm.I32Mul && v.Args[1].Op == ir.Const:
		s.add(v.Args[0], scale*ssa.Signed(v.Args[1]), budget)
	case op == wasm.I32Shl && v.Args[1].Op == ir.Const:
		s.add(v.Args[0], scale<<(v.Args[1].Aux%ssa.BitsOf(v.Type)), budget)
	default:
		s.addTerm(v, scale)
	}
}

func (s *sum) addTerm(v *ir.Value, scale int64) {
	if i := slices.IndexFunc(s.terms, func(t term) bool { return t.value == v }); i >= 0 {
		s.terms[i].scale += scale
	} else {
		s.terms = append(s.terms, term{v, scale})
	}
}
