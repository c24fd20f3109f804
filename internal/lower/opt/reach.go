package opt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// FindReach sets Program.Roams if an address may be made from a far buffer's: from 64 bits that were read
// or passed, and are not known to be small. A value that is multiplied first is an index, and stays near its pointer,
// unless it was divided before that, as an address is to align it.
func FindReach(u *ssa.Unit) {
	far := markAlong(u.Code, func(v *ir.Value, fromFar bool) bool {
		if v.Type != wasm.I64 || u.Code.RangeOf(v).Within(ssa.Range{Min: -machine.FarBase / 4, Max: machine.FarBase / 4}) {
			return false
		}
		switch v.Op {
		case wasm.I64Mul, wasm.I64Shl:
			// Such a factor puts a pointer together from its parts.
			const largeShift = 24
			factor := v.Args[1]
			return fromFar && ssa.DependsOn(v, isWideQuotient, ssa.FactDepth) ||
				factor.Op == ir.Const && (v.Op == wasm.I64Shl && factor.Aux >= largeShift || ssa.Signed(factor) >= 1<<largeShift)
		case ir.Phi, wasm.Select:
			return fromFar
		}
		return fromFar || !ssa.IsPure(v) && !ir.MayTrap(v.Op) || len(v.Args) == 0 || v.Args[0].Type != wasm.I64
	})
	for v := range u.Code.All {
		u.Program.Roams = u.Program.Roams || ssa.IsAccess(v) && far[v.Args[0].ID]
	}
}

func isWideQuotient(v *ir.Value) bool {
	return v.Op == wasm.I64DivU || v.Op == wasm.I64DivS || v.Op == wasm.I64ShrU || v.Op == wasm.I64ShrS
}

// markAlong marks, by ID, the values that a rule picks when it is told whether an operand is marked.
func markAlong(f *ssa.Function, picks func(v *ir.Value, fromMarked bool) bool) []bool {
	marked, users := make([]bool, f.NumValues), make([][]*ir.Value, f.NumValues)
	var work []*ir.Value
	for v := range f.All {
		work = append(work, v)
		for _, arg := range v.Args {
			users[arg.ID] = append(users[arg.ID], v)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if v := work[0]; !marked[v.ID] && picks(v, slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return marked[arg.ID] })) {
			marked[v.ID], work = true, append(work, users[v.ID]...)
		}
	}
	return marked
}
