package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
)

// hoist moves each computation out of the loops in which it does not change.
func hoist(f *function) {
	shapeLoops(f)
	written := stateWrites(f)
	for _, b := range f.Blocks {
		if b.Loop == nil || f.cold[b] || b.Kind == ir.Trap {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if !isPure(v) && v.Op != opStateLoad {
				return false
			}
			for loop := b.Loop; loop != nil && isInvariant(v, loop) && (isPure(v) || !written[loop].overlaps(v)); loop = loop.Parent {
				v.Block = preheader(loop)
			}
			if v.Block != b {
				v.Block.Values = append(v.Block.Values, v)
			}
			return v.Block != b
		})
	}
}

func isInvariant(v *ir.Value, loop *ir.Loop) bool {
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return loop.Contains(arg.Block) })
}

// stateSet is a set of places in the core's state. A slot of a group's frame is
// always accessed whole, at the same static offset; the rest counts as one place.
type stateSet map[uint64]bool

func placeOf(access *ir.Value) uint64 {
	if access.Aux < frameStart {
		return 0
	}
	return access.Aux
}

func (s stateSet) overlaps(access *ir.Value) bool { return s[placeOf(access)] }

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
