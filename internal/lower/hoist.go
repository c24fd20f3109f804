package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

// hoist moves each computation out of the loops in which it does not change.
func hoist(f *function) {
	shapeLoops(f)
	hoistFrom(f, func(*ir.Loop) bool { return true })
}

// hoistInnermost leaves alone the loops that spend their time in other loops,
// where a value that waits in a register costs more than it saves.
func hoistInnermost(f *function) {
	shapeLoops(f)
	outer := map[*ir.Loop]bool{}
	for _, loop := range f.Loops {
		outer[loop.Parent] = outer[loop.Parent] || !f.cold[loop.Header]
	}
	hoistFrom(f, func(loop *ir.Loop) bool { return !outer[loop] })
}

func hoistFrom(f *function, chosen func(*ir.Loop) bool) {
	written := stateWrites(f)
	for _, b := range f.Blocks {
		if b.Loop == nil || f.cold[b] || b.Kind == ir.Trap {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if !isPure(v) && v.Op != opStateLoad {
				return false
			}
			for loop := b.Loop; loop != nil && chosen(loop) && isInvariant(v, loop) && (isPure(v) || !written[loop][placeOf(v)]); loop = loop.Parent {
				v.Block = preheader(loop)
			}
			if v.Block != b {
				v.Block.Values = append(v.Block.Values, v)
			}
			return v.Block != b
		})
	}
}

// stateSet is a set of places in the core's state.
type stateSet map[uint64]bool

func stateWrites(f *function) map[*ir.Loop]stateSet {
	written := map[*ir.Loop]stateSet{}
	for _, loop := range f.Loops {
		written[loop] = stateSet{}
	}
	for v := range f.All {
		for loop := v.Block.Loop; v.Op == opStateStore && loop != nil; loop = loop.Parent {
			written[loop][placeOf(v)] = true
		}
	}
	return written
}
