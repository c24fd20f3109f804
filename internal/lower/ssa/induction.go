package ssa

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// CountTrips gives the most times that the loop's header can run, by following
// its constants, or 0 if that may be more than limit.
func CountTrips(loop *ir.Loop, blocks []*ir.Block, limit int) int {
	known := map[*ir.Value]uint64{}
	valueOf := func(v *ir.Value) (uint64, bool) {
		if v.Op == ir.Const {
			return v.Aux, true
		}
		bits, ok := known[v]
		return bits, ok
	}
	for trip := 1; trip <= limit; trip++ {
		next := map[*ir.Value]uint64{}
		for _, phi := range loop.Header.Phis {
			if bits, ok := valueOf(phi.Args[min(trip-1, 1)]); ok {
				next[phi] = bits
			}
		}
		if known = next; len(known) == 0 {
			break
		}
		for _, b := range blocks {
			for _, v := range b.Values {
				if bits, ok := Evaluate(v, valueOf); ok {
					known[v] = bits
				}
			}
			if b.Kind != ir.If || b.Loop != loop || !b.Dominates(loop.Last) {
				continue
			}
			if bits, ok := valueOf(b.Control); ok && !loop.Contains(b.Succs[1-min(bits, 1)]) {
				return trip
			}
		}
	}
	return 0
}

func Evaluate(v *ir.Value, valueOf func(*ir.Value) (uint64, bool)) (uint64, bool) {
	if !IsPure(v) || len(v.Args) == 0 || len(v.Args) > 2 {
		return 0, false
	}
	x, knownX := valueOf(v.Args[0])
	y, knownY := valueOf(v.Args[len(v.Args)-1])
	if !knownX || !knownY {
		return 0, false
	}
	return ir.Eval(v.Op, x, y)
}

// IsCounted reports whether what the loop reads has no say in when it ends.
func IsCounted(loop *ir.Loop, blocks []*ir.Block) bool {
	seen := map[*ir.Value]bool{}
	var depends func(v *ir.Value) bool
	depends = func(v *ir.Value) bool {
		if seen[v] || !loop.Contains(v.Block) {
			return false
		}
		seen[v] = true
		computed := IsPure(v) || ir.MayTrap(v.Op) || v.Op == ir.Phi && v.Block == loop.Header
		return !computed || slices.ContainsFunc(v.Args, depends)
	}
	exits := 0
	for _, b := range blocks {
		if slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return !loop.Contains(next) }) {
			if exits++; b.Kind != ir.If || !b.Dominates(loop.Last) || depends(b.Control) {
				return false
			}
		}
	}
	return exits > 0
}

// Step is how much a value grows from one round of a loop to the next.
type Step struct {
	Size    int64
	Unknown bool
}

func StepOf(v *ir.Value, loop *ir.Loop, known map[*ir.Value]Step) Step {
	s, seen := known[v]
	if seen || !loop.Contains(v.Block) {
		return s
	}
	arg := func(i int) Step { return StepOf(v.Args[i], loop, known) }
	switch op := Generic(v.Op); {
	case op == ir.Phi && v.Block == loop.Header:
		base, addend := SplitConstant(v.Args[1])
		s = Step{addend, base != v}
	case op == wasm.I32Add || op == wasm.I32Sub:
		s = Step{arg(0).Size + arg(1).Size, arg(0).Unknown || arg(1).Unknown}
	case op == wasm.I32Shl && v.Args[1].Op == ir.Const:
		s = Step{arg(0).Size << (v.Args[1].Aux % 64), arg(0).Unknown}
	case op == wasm.I32Mul && v.Args[1].Op == ir.Const:
		s = Step{arg(0).Size * Signed(v.Args[1]), arg(0).Unknown}
	case op == wasm.I32WrapI64 || IsExtension(v):
		s = arg(0)
	default:
		s.Unknown = true
	}
	known[v] = s
	return s
}

func IsInvariant(v *ir.Value, loop *ir.Loop) bool {
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return loop.Contains(arg.Block) })
}
