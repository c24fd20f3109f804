package lower

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

const guessBudget = 32

// mayBeContiguous guesses whether a varying value often grows by step from lane
// to lane, as one that is clamped, wrapped or swizzled does.
// It looks at no more values than the budget allows.
func mayBeContiguous(fl *flow, v *ir.Value, step int64, budget *int) bool {
	if stride, regular := fl.of(v).stride(); !fl.of(v).varying {
		return regular && stride == step
	} else if *budget--; *budget < 0 {
		return false
	}
	may := func(arg *ir.Value) bool { return mayBeContiguous(fl, arg, step, budget) }
	isIndexFromMemory := func(arg *ir.Value) bool { return isLoad(arg) && fl.of(arg).varying }
	switch op := generic(v.Op); op {
	case wasm.I32Shl:
		shift := v.Args[1]
		return shift.Op == ir.Const && shift.Aux < 4 && step%(1<<shift.Aux) == 0 && mayBeContiguous(fl, v.Args[0], step>>shift.Aux, budget)
	case wasm.I32Add, wasm.I32Sub:
		return !slices.ContainsFunc(v.Args, isIndexFromMemory) && slices.ContainsFunc(v.Args, may)
	case wasm.I32And, wasm.I32Or, wasm.I32Xor, wasm.I32RemS, wasm.I32RemU, wasm.Select, ir.Phi, opLeft,
		wasm.I32WrapI64, wasm.I64ExtendI32S, wasm.I64ExtendI32U:
		return slices.ContainsFunc(v.Args[:min(len(v.Args), 2)], may)
	}
	return false
}
