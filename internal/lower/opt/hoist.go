package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// Hoist moves each computation out of the loops in which it does not change.
func Hoist(f *ssa.Function) {
	ssa.ShapeLoops(f)
	hoistFrom(f, func(*ir.Loop) bool { return true })
}

// HoistInnermost leaves alone the loops that spend their time in other loops,
// where a value that waits in a register costs more than it saves.
func HoistInnermost(f *ssa.Function) {
	ssa.ShapeLoops(f)
	outer := map[*ir.Loop]bool{}
	for _, loop := range f.Loops {
		outer[loop.Parent] = outer[loop.Parent] || !f.Cold[loop.Header]
	}
	hoistFrom(f, func(loop *ir.Loop) bool { return !outer[loop] })
}

// hoistFrom leaves cold code where it is: its values would take registers from the usual path.
func hoistFrom(f *ssa.Function, chosen func(*ir.Loop) bool) {
	written := stateWrites(f)
	for _, b := range f.Blocks {
		if b.Loop == nil || f.Cold[b] || b.Kind == ir.Trap {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if !ssa.IsPure(v) && v.Op != ssa.OpStateLoad {
				return false
			}
			for loop := b.Loop; loop != nil && chosen(loop) && ssa.IsInvariant(v, loop) && (ssa.IsPure(v) || !written[loop][ssa.StatePlace(v)]); loop = loop.Parent {
				v.Block = ssa.Preheader(loop)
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

// stateWrites gives what each loop, with those inside it, stores in the core's state.
func stateWrites(f *ssa.Function) map[*ir.Loop]stateSet {
	written := map[*ir.Loop]stateSet{}
	for _, loop := range f.Loops {
		written[loop] = stateSet{}
	}
	for v := range f.All {
		for loop := v.Block.Loop; v.Op == ssa.OpStateStore && loop != nil; loop = loop.Parent {
			written[loop][ssa.StatePlace(v)] = true
		}
	}
	return written
}
