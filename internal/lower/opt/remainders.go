package opt

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ExpandRemainders does without the remainder instructions, which wazero 1.12
// can miscompile on arm64 (its issue 2508). All processors get the same code.
func ExpandRemainders(f *ssa.Function) {
	b := f.NewBuilder(false)
	b.Rebuild(func(v *ir.Value) *ir.Value {
		op := ssa.Generic(v.Op)
		if op != wasm.I32RemS && op != wasm.I32RemU {
			return b.Put(v)
		}
		x, divisor := v.Args[0], v.Args[1]
		if op == wasm.I32RemS {
			// Dividing by -1 could trap, and 1 leaves the same remainder.
			divisor = b.Choose(b.With(wasm.I32Eq, divisor, -1), b.Constant(v.Type, 1), divisor)
		}
		return b.Op(wasm.I32Sub, x, b.Op(wasm.I32Mul, b.Op(op-wasm.I32RemS+wasm.I32DivS, x, divisor), divisor))
	})
}
