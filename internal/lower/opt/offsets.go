package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
)

// maxFolded is the largest constant that moves from an address into the static offset.
const maxFolded = 16 << 10

// FoldOffsets lets accesses at constant distances share one base, and so one
// bounds check. The base lies within the guards of a valid address, so a module
// whose memory has none keeps its addresses.
func FoldOffsets(u *ssa.Unit) {
	if u.Config.Base == 0 {
		return
	}
	b := u.Code.NewBuilder(true)
	b.Rebuild(func(v *ir.Value) *ir.Value {
		if ssa.IsLoad(v) || ssa.IsStore(v) {
			base, addend := ssa.SplitConstant(v.Args[0])
			near := ssa.NearPart(addend, maxFolded)
			v.Args[0], v.Aux = b.Add(base, b.I32(int(addend-near))), v.Aux+uint64(near)
		}
		return b.Place(v)
	})
}
