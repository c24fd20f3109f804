package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// expandRemainders does without the remainder instructions, which wazero 1.12
// can miscompile on arm64 (its issue 2508). All processors get the same code.
func expandRemainders(f *function) {
	b := f.builder(false)
	b.rebuild(func(v *ir.Value) *ir.Value {
		op := generic(v.Op)
		if op != wasm.I32RemS && op != wasm.I32RemU {
			return b.append(v)
		}
		x, divisor := v.Args[0], v.Args[1]
		if op == wasm.I32RemS {
			// Dividing by -1 could trap, and 1 leaves the same remainder.
			divisor = b.choose(b.with(wasm.I32Eq, divisor, -1), b.constant(v.Type, 1), divisor)
		}
		return b.op(wasm.I32Sub, x, b.op(wasm.I32Mul, b.op(op-wasm.I32RemS+wasm.I32DivS, x, divisor), divisor))
	})
}
