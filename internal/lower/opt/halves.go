package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ExpandHalves writes out the conversions between half and float. A result that goes
// straight on into more arithmetic is only rounded, and stays a float.
func ExpandHalves(f *ssa.Function) {
	// unrounded has the float from which each half was made.
	unrounded := map[*ir.Value]*ir.Value{}
	b := f.NewBuilder(true)
	b.Rebuild(func(v *ir.Value) *ir.Value {
		switch v.Op {
		case wasm.I32HalfFromF32:
			bits := b.ToHalf(v.Args[0])
			unrounded[bits] = v.Args[0]
			return bits
		case wasm.F32FromHalf:
			if x := unrounded[lowHalfword(v.Args[0])]; x != nil {
				return b.RoundToHalf(x)
			}
			return b.FromHalf(v.Args[0])
		}
		return b.Put(v)
	})
	removeDead(f)
}

// lowHalfword looks through what leaves the low 16 bits of an integer as they are.
func lowHalfword(v *ir.Value) *ir.Value {
	for v.Op == wasm.I32And && ssa.IsConstOf(v.Args[1], 0xffff) || v.Op == wasm.I32Extend16S {
		v = v.Args[0]
	}
	return v
}
