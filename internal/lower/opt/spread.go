package opt

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// nearOverrun is how far past its ends a stack is spread like its inside. That
// lets accesses at constant distances share one base, and stays within abi.ScratchMargin.
const nearOverrun = 128

// SpreadOffsets writes out each ssa.OpInterleaved. An offset within the stack is
// multiplied by the number of threads that share its lines. One outside it must
// not be: it would land 16 times as far away as the kernel said, or wrap around.
// So only the part of it that is inside grows.
func SpreadOffsets(u *ssa.Unit) {
	var ranges *ssa.Ranges
	size, isInside := int64(u.Kernel.StackSize), map[*ir.Value]bool{}
	for v := range u.Code.All {
		if v.Op != ssa.OpInterleaved {
			continue
		}
		if ranges == nil {
			ranges = ssa.FindRanges(u.Code)
		}
		isInside[v] = ranges.At(v.Args[0], v.Block).Within(ssa.Range{Min: -nearOverrun, Max: size + nearOverrun})
	}
	if ranges == nil {
		return
	}
	b := binder{u, u.Code.NewBuilder(true)}
	b.Rebuild(func(v *ir.Value) *ir.Value {
		if v.Op != ssa.OpInterleaved {
			return b.Place(v)
		}
		offset, isAligned := v.Args[0], v.Aux >= stackWord
		if isInside[v] {
			return b.spread(offset, offset, isAligned)
		}
		// The low half is exact for an offset inside, and shows its constant even if adding that may overflow.
		low := b.toInt(offset)
		_, addend := ssa.SplitConstant(low)
		near := ssa.NearPart(addend, nearOverrun) &^ (stackWord - 1)
		inside := b.Combine(hostabi.MinUnsigned, b.With(wasm.I32Sub, low, near-nearOverrun), b.I32(int(size+2*nearOverrun)))
		return b.spread(offset, b.With(wasm.I32Add, b.toPointer(inside), near-nearOverrun), isAligned)
	})
}

// spread multiplies the whole words of the part of an offset that is inside.
func (b binder) spread(offset, inside *ir.Value, isAligned bool) *ir.Value {
	if !isAligned {
		inside = b.With(wasm.I32And, inside, -stackWord)
	}
	return b.Add(b.Op(wasm.I32Sub, offset, inside), b.With(wasm.I32Mul, inside, ssa.MaxWidth))
}
