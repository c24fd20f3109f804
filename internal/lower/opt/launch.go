package opt

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// thread gives the linear index in the block.
func (b binder) thread() *ir.Value { return b.Value(ssa.OpThread, wasm.I32, 0) }

// setting reads a field of the core's state that stays the same while a block runs.
func (b binder) setting(offset int) *ir.Value {
	return b.Value(ssa.OpSetting, wasm.I32, uint64(offset))
}

// windowAddress reads a setting that is a distance from the window's start. It
// adds the base as a constant, which cancels with the one that each access subtracts.
func (b binder) windowAddress(offset int, t ir.Type) *ir.Value {
	return b.With(wasm.I32Add, b.resized(b.setting(offset), t), int64(b.Config.Base))
}

// pointerSetting is windowAddress as a pointer of the module's own size.
func (b binder) pointerSetting(offset int) *ir.Value {
	return b.windowAddress(offset, b.Module.Pointer)
}

// resized gives an unsigned integer, which must fit, the type t.
func (b binder) resized(v *ir.Value, t ir.Type) *ir.Value {
	switch {
	case v.Type == t:
		return v
	case t == wasm.I64:
		return b.Op(wasm.I64ExtendI32U, v)
	}
	return b.Op(wasm.I32WrapI64, v)
}

func (b binder) toInt(v *ir.Value) *ir.Value     { return b.resized(v, wasm.I32) }
func (b binder) toPointer(v *ir.Value) *ir.Value { return b.resized(v, b.Module.Pointer) }

// argument reads one of the kernel's, as abi.Classes.Argument has written it.
func (b binder) argument(index int, t ir.Type, isPointer bool) *ir.Value {
	offset, class := abi.StateArgs+8*index, b.Config.Classes.Of(index)
	base := machine.Address(b.Config.Base)
	least, greatest := class.Bounds(base)
	if class.InWindow() {
		b.Given[ssa.Source{Op: ssa.OpSetting, Aux: uint64(offset + 4)}] = ssa.Range{Min: least - int64(base), Max: greatest - int64(base)}
	} else {
		b.Given[ssa.Source{Op: ssa.OpSetting, Aux: uint64(offset)}] = ssa.Range{Min: least, Max: greatest}
	}
	// These masks change nothing, and tell that to the passes.
	if class == abi.WholeWarps {
		return b.With(wasm.I32And, b.setting(offset), -hostabi.WarpSize)
	}
	if class == abi.AlignedBuffer {
		return b.With(wasm.I32Add, b.resized(b.With(wasm.I32And, b.setting(offset+4), -abi.BufferAlignment), t), int64(b.Config.Base))
	}
	if class.InWindow() || isPointer && t == wasm.I32 {
		return b.windowAddress(offset+4, t)
	}
	return b.Value(ssa.OpSetting, t, uint64(offset))
}
