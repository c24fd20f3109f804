package opt

import (
	"math/bits"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ExpandRemainders does without the remainder instructions, which wazero 1.12
// can miscompile on arm64 (its issue 2508). All processors get the same code.
// It also multiplies instead of dividing by a constant, which wazero does not.
func ExpandRemainders(f *ssa.Function) {
	b := f.NewBuilder(false)
	b.Rebuild(func(v *ir.Value) *ir.Value {
		op := ssa.Generic(v.Op)
		if op == wasm.I32DivU {
			return divide(b, op, v.Args[0], v.Args[1])
		} else if op != wasm.I32RemS && op != wasm.I32RemU {
			return b.Put(v)
		}
		x, divisor := v.Args[0], v.Args[1]
		if op == wasm.I32RemS {
			// Dividing by -1 could trap, and 1 leaves the same remainder.
			divisor = b.Choose(b.With(wasm.I32Eq, divisor, -1), b.Constant(v.Type, 1), divisor)
		}
		return b.Op(wasm.I32Sub, x, b.Op(wasm.I32Mul, divide(b, op-wasm.I32RemS+wasm.I32DivS, x, divisor), divisor))
	})
}

// divide multiplies an unsigned 32-bit integer by 2^32 plus a magic number, which is the divisor's reciprocal rounded up.
func divide(b *ssa.Builder, op ir.Op, x, divisor *ir.Value) *ir.Value {
	if op != wasm.I32DivU || x.Type != wasm.I32 || divisor.Op != ir.Const || divisor.Aux == 0 {
		return b.Op(op, x, divisor)
	}
	shift := bits.Len64(divisor.Aux - 1)
	magic, wide := (1<<shift-divisor.Aux)<<32/divisor.Aux+1, b.Op(wasm.I64ExtendI32U, x)
	high := b.With(wasm.I32ShrU, b.With(wasm.I32Mul, wide, int64(magic)), 32)
	return b.Op(wasm.I32WrapI64, b.With(wasm.I32ShrU, b.Add(high, wide), int64(shift)))
}
