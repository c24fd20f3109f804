package plan

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// GuessBudget is how many values a guess may look at.
const GuessBudget = 32

// MayBeContiguous guesses whether a varying value often grows by step from lane
// to lane, as one that is clamped, wrapped or swizzled does.
// It looks at no more values than the budget allows.
func MayBeContiguous(fl *Flow, v *ir.Value, step int64, budget *int) bool {
	if stride, regular := fl.Of(v).Stride(); !fl.Of(v).Varying {
		return regular && stride == step
	}
	*budget--
	if *budget < 0 {
		return false
	}
	may := func(arg *ir.Value) bool { return MayBeContiguous(fl, arg, step, budget) }
	isIndexFromMemory := func(arg *ir.Value) bool { return ssa.IsLoad(arg) && fl.Of(arg).Varying }
	switch op := ssa.Generic(v.Op); op {
	case wasm.I32Shl:
		shift := v.Args[1]
		return shift.Op == ir.Const && shift.Aux < 4 && step%(1<<shift.Aux) == 0 && MayBeContiguous(fl, v.Args[0], step>>shift.Aux, budget)
	case wasm.I32Add, wasm.I32Sub:
		return !slices.ContainsFunc(v.Args, isIndexFromMemory) && slices.ContainsFunc(v.Args, may)
	case wasm.I32And, wasm.I32Or, wasm.I32Xor, wasm.I32RemS, wasm.I32RemU, wasm.Select, ir.Phi, ssa.OpAtExit,
		wasm.I32WrapI64, wasm.I64ExtendI32S, wasm.I64ExtendI32U:
		return slices.ContainsFunc(v.Args[:min(len(v.Args), 2)], may)
	}
	return false
}

// IsErratic guesses whether a block runs for lanes that are picked by what each has just read.
func IsErratic(fl *Flow, b *ir.Block) bool {
	if len(b.Preds) != 1 || b.Preds[0].Kind != ir.If || b.Preds[0].IsHeader() {
		return false
	}
	return ssa.DependsOn(b.Preds[0].Control, func(v *ir.Value) bool { return ssa.IsLoad(v) && fl.Of(v).Varying }, ssa.FactDepth)
}

// MayBeSorted guesses whether a load's addresses come from a table or a quotient, and so may turn
// out to be a run or all the same. A test would cost a load its neighbours' shared bounds checks.
func MayBeSorted(fl *Flow, load *ir.Value) bool {
	return !fl.sharing[load] && !fl.followed[load] && !fl.Thread.Cold[load.Block] && ssa.DependsOn(load.Args[0], func(v *ir.Value) bool {
		return fl.Of(v).Varying && (ssa.IsLoad(v) || ssa.Unsigned(ssa.Generic(v.Op)) == wasm.I32DivU)
	}, 2*ssa.FactDepth)
}
