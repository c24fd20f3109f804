package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// countTrips gives the most times that the loop's header can run, by following
// its constants, or 0 if that may be more than limit.
func countTrips(loop *ir.Loop, blocks []*ir.Block, limit int) int {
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
				if bits, ok := evaluate(v, valueOf); ok {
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

func evaluate(v *ir.Value, valueOf func(*ir.Value) (uint64, bool)) (uint64, bool) {
	if !isPure(v) || len(v.Args) == 0 || len(v.Args) > 2 {
		return 0, false
	}
	x, knownX := valueOf(v.Args[0])
	y, knownY := valueOf(v.Args[len(v.Args)-1])
	if !knownX || !knownY {
		return 0, false
	}
	return ir.Eval(v.Op, x, y)
}

// isCounted reports whether what the loop reads has no say in when it ends.
func isCounted(loop *ir.Loop, blocks []*ir.Block) bool {
	seen := map[*ir.Value]bool{}
	var depends func(v *ir.Value) bool
	depends = func(v *ir.Value) bool {
		if seen[v] || !loop.Contains(v.Block) {
			return false
		}
		seen[v] = true
		computed := isPure(v) || ir.MayTrap(v.Op) || v.Op == ir.Phi && v.Block == loop.Header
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

// step is how much a value grows from one round of a loop to the next.
type step struct {
	size    int64
	unknown bool
}

func stepOf(v *ir.Value, loop *ir.Loop, known map[*ir.Value]step) step {
	s, seen := known[v]
	if seen || !loop.Contains(v.Block) {
		return s
	}
	arg := func(i int) step { return stepOf(v.Args[i], loop, known) }
	switch op := generic(v.Op); {
	case op == ir.Phi && v.Block == loop.Header:
		base, addend := splitConstant(v.Args[1])
		s = step{addend, base != v}
	case op == wasm.I32Add || op == wasm.I32Sub:
		s = step{arg(0).size + arg(1).size, arg(0).unknown || arg(1).unknown}
	case op == wasm.I32Shl && v.Args[1].Op == ir.Const:
		s = step{arg(0).size << (v.Args[1].Aux % 64), arg(0).unknown}
	case op == wasm.I32Mul && v.Args[1].Op == ir.Const:
		s = step{arg(0).size * signed(v.Args[1]), arg(0).unknown}
	case op == wasm.I32WrapI64 || isExtension(v):
		s = arg(0)
	default:
		s.unknown = true
	}
	known[v] = s
	return s
}

func isInvariant(v *ir.Value, loop *ir.Loop) bool {
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return loop.Contains(arg.Block) })
}
