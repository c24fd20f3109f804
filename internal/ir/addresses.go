package ir

import (
	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// ImportType is the signature of a kernel import, in a module with the given type of pointer.
func ImportType(i hostabi.Import, pointer Type) wasm.FuncType {
	types := func(letters string) (list []Type) {
		for _, letter := range letters {
			list = append(list, map[rune]Type{'i': wasm.I32, 'l': wasm.I64, 'f': wasm.F32, 'd': wasm.F64, 'p': pointer}[letter])
		}
		return list
	}
	return wasm.FuncType{Params: types(i.Info().Params), Results: types(i.Info().Result)}
}

// Arithmetic has the imports that are lifted as instructions, since they only compute.
var Arithmetic = map[hostabi.Import]Op{
	hostabi.SumToFloat: wasm.F32SumF64, hostabi.HalfToFloat: wasm.F32FromHalf, hostabi.FloatToHalf: wasm.I32HalfFromF32,
}

// callImport gives an Intrinsic addresses as wide as the module's pointers,
// even if the module has declared the import with i32.
func (m *Module) callImport(emit func(Op, Type, ...*Value) *Value, imported hostabi.Import, result Type, args []*Value) *Value {
	if op, computes := Arithmetic[imported]; computes {
		return emit(op, result, args...)
	}
	info := imported.Info()
	for i, letter := range info.Params {
		if letter == 'p' && args[i].Type != m.Pointer {
			args[i] = emit(wasm.I64ExtendI32U, wasm.I64, args[i])
		}
	}
	call := emit(Intrinsic, result, args...)
	call.Aux = uint64(imported)
	if info.Result == "p" && result != m.Pointer {
		call.Type = m.Pointer
		return emit(wasm.I32WrapI64, result, call)
	}
	return call
}

// IsObjectAddress reports whether the value is an Address, at either width.
func (v *Value) IsObjectAddress() bool {
	return v.Op == Address || v.Op == wasm.I64ExtendI32U && v.Args[0].Op == Address
}

// AddressOperands lists the indices of the value's operands that have the type
// Module.Pointer: addresses, and the sizes of ranges.
func (v *Value) AddressOperands() []int {
	switch {
	case v.Op == wasm.MemoryCopy:
		return []int{0, 1, 2}
	case v.Op == wasm.MemoryFill:
		return []int{0, 2}
	case v.Op == Intrinsic:
		var indices []int
		for i, letter := range hostabi.Import(v.Aux).Info().Params {
			if letter == 'p' {
				indices = append(indices, i)
			}
		}
		return indices
	case v.Op.Info().Class >= wasm.Load:
		return []int{0}
	}
	return nil
}
