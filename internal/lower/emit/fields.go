package emit

import (
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// While the code runs, the fields of the core's state are kept in the
// instance's globals, which wazero reads without a bounds check.

// globalArgs bounds the arguments among them, since wazero revisits each global at each call.
const globalArgs = 32

// field is a part of the core's state that is kept in a global.
type field struct {
	offset uint64
	t      ir.Type
}

// fieldOf tells which field a state access is to, if it is to one.
func fieldOf(v *ir.Value) (_ field, ok bool) {
	if !isStateAccess(v) || v.Aux >= abi.StateWarps && (v.Aux < abi.StateArgs || v.Aux >= abi.StateArgs+8*globalArgs) {
		return field{}, false
	} else if v.Op == ssa.OpStateStore {
		return field{v.Aux, v.Args[1].Type}, true
	}
	return field{v.Aux, v.Type}, true
}

func (e *emitter) global(f field) uint32 { return uint32(slices.Index(e.fields, f)) }

// loadFields gives each field that is used its global, and fills it.
func (e *emitter) loadFields() {
	for v := range e.Code.All {
		if f, ok := fieldOf(v); ok && !slices.Contains(e.fields, f) {
			e.fields = append(e.fields, f)
			e.code.Op(wasm.LocalGet, 0)
			e.code.Op(ssa.PlainLoad(f.t, uint8(f.t.Size()), false), 0, uint32(f.offset))
			e.code.Op(wasm.GlobalSet, e.global(f))
		}
	}
}

// storeField is for the fields that the code changes, which all have 32 bits.
func (e *emitter) storeField(f field) {
	e.code.Op(wasm.LocalGet, 0)
	e.code.Op(wasm.GlobalGet, e.global(f))
	e.code.Op(wasm.I32Store, 0, uint32(f.offset))
}

// storeFields keeps for the next call what this one may have changed.
func (e *emitter) storeFields() {
	for _, f := range e.fields {
		if f.offset == abi.StateFuel || f.offset == abi.StateWarned {
			e.storeField(f)
		}
	}
}

// accessField reads or writes a field's global.
func (e *emitter) accessField(v *ir.Value, f field) {
	if v.Op == ssa.OpStateLoad {
		e.code.Op(wasm.GlobalGet, e.global(f))
		e.code.Op(wasm.LocalSet, e.local(v))
		return
	}
	e.get(v.Args[1])
	// The host looks at the block's index in calls and after a trap.
	e.code.Op(wasm.GlobalSet, e.global(f))
	if f.offset < abi.StateBlocksLeft {
		e.storeField(f)
	}
}
