package lower

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// sameLanes has the operations that one vector instruction does for each lane.
var sameLanes = map[ir.Op]ir.Op{
	wasm.I32Add: wasm.I32x4Add, wasm.I32Sub: wasm.I32x4Sub, wasm.I32Mul: wasm.I32x4Mul,
	wasm.I64Add: wasm.I64x2Add, wasm.I64Sub: wasm.I64x2Sub, wasm.I64Mul: wasm.I64x2Mul,
	wasm.I32And: wasm.V128And, wasm.I32Or: wasm.V128Or, wasm.I32Xor: wasm.V128Xor,
	wasm.I64And: wasm.V128And, wasm.I64Or: wasm.V128Or, wasm.I64Xor: wasm.V128Xor,
	wasm.F32Abs: wasm.F32x4Abs, wasm.F32Neg: wasm.F32x4Neg, wasm.F32Sqrt: wasm.F32x4Sqrt,
	wasm.F32Ceil: wasm.F32x4Ceil, wasm.F32Floor: wasm.F32x4Floor, wasm.F32Trunc: wasm.F32x4Trunc, wasm.F32Nearest: wasm.F32x4Nearest,
	wasm.F32Add: wasm.F32x4Add, wasm.F32Sub: wasm.F32x4Sub, wasm.F32Mul: wasm.F32x4Mul, wasm.F32Div: wasm.F32x4Div,
	wasm.F32Min: wasm.F32x4Min, wasm.F32Max: wasm.F32x4Max,
	wasm.F64Abs: wasm.F64x2Abs, wasm.F64Neg: wasm.F64x2Neg, wasm.F64Sqrt: wasm.F64x2Sqrt,
	wasm.F64Ceil: wasm.F64x2Ceil, wasm.F64Floor: wasm.F64x2Floor, wasm.F64Trunc: wasm.F64x2Trunc, wasm.F64Nearest: wasm.F64x2Nearest,
	wasm.F64Add: wasm.F64x2Add, wasm.F64Sub: wasm.F64x2Sub, wasm.F64Mul: wasm.F64x2Mul, wasm.F64Div: wasm.F64x2Div,
	wasm.F64Min: wasm.F64x2Min, wasm.F64Max: wasm.F64x2Max,
	wasm.F32ConvertI32S: wasm.F32x4ConvertI32x4S, wasm.F32ConvertI32U: wasm.F32x4ConvertI32x4U,
	wasm.I32TruncSatF32S: wasm.I32x4TruncSatF32x4S, wasm.I32TruncSatF32U: wasm.I32x4TruncSatF32x4U,
}

// vectorShifts shift all lanes by one amount.
var vectorShifts = map[ir.Op]ir.Op{
	wasm.I32Shl: wasm.I32x4Shl, wasm.I32ShrS: wasm.I32x4ShrS, wasm.I32ShrU: wasm.I32x4ShrU,
	wasm.I64Shl: wasm.I64x2Shl, wasm.I64ShrS: wasm.I64x2ShrS, wasm.I64ShrU: wasm.I64x2ShrU,
}

var widening = map[ir.Op]ir.Op{
	wasm.I64ExtendI32S: wasm.I64x2ExtendLowI32x4S, wasm.I64ExtendI32U: wasm.I64x2ExtendLowI32x4U,
	wasm.F64ConvertI32S: wasm.F64x2ConvertLowI32x4S, wasm.F64ConvertI32U: wasm.F64x2ConvertLowI32x4U,
	wasm.F64PromoteF32: wasm.F64x2PromoteLowF32x4,
}

var narrowing = map[ir.Op]ir.Op{
	wasm.F32DemoteF64:    wasm.F32x4DemoteF64x2Zero,
	wasm.I32TruncSatF64S: wasm.I32x4TruncSatF64x2SZero, wasm.I32TruncSatF64U: wasm.I32x4TruncSatF64x2UZero,
}

// hasVectorForm reports whether a varying operation need not be done lane by lane.
func (fl *flow) hasVectorForm(v *ir.Value) bool {
	switch op := generic(v.Op); op {
	case wasm.I32Shl, wasm.I32ShrS, wasm.I32ShrU, wasm.I32Rotl, wasm.I32Rotr:
		return fl.of(v.Args[1]).isUniform() || v.Op == wasm.I32Shl
	case wasm.I32DivS, wasm.I32DivU, wasm.I32RemS, wasm.I32RemU, wasm.I32Popcnt:
		return v.Type == i32
	case wasm.Select, wasm.I32WrapI64, wasm.F32Copysign, wasm.F64Copysign, wasm.I32Extend8S, wasm.I32Extend16S:
		return true
	}
	return isCompare(v.Op) || sameLanes[v.Op]+widening[v.Op]+narrowing[v.Op]+undoes[v.Op] != 0
}
