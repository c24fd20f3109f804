package ssa

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Lanewise has the operations that one vector instruction does for each lane.
var Lanewise = map[ir.Op]ir.Op{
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

// VectorShifts shift all lanes by one amount.
var VectorShifts = map[ir.Op]ir.Op{
	wasm.I32Shl: wasm.I32x4Shl, wasm.I32ShrS: wasm.I32x4ShrS, wasm.I32ShrU: wasm.I32x4ShrU,
	wasm.I64Shl: wasm.I64x2Shl, wasm.I64ShrS: wasm.I64x2ShrS, wasm.I64ShrU: wasm.I64x2ShrU,
}

// Widening has the conversions from 32 to 64 bits, which take the low half of a vector.
var Widening = map[ir.Op]ir.Op{
	wasm.I64ExtendI32S: wasm.I64x2ExtendLowI32x4S, wasm.I64ExtendI32U: wasm.I64x2ExtendLowI32x4U,
	wasm.F64ConvertI32S: wasm.F64x2ConvertLowI32x4S, wasm.F64ConvertI32U: wasm.F64x2ConvertLowI32x4U,
	wasm.F64PromoteF32: wasm.F64x2PromoteLowF32x4,
}

// Narrowing has those from 64 to 32 bits, which fill the low half of one.
var Narrowing = map[ir.Op]ir.Op{
	wasm.F32DemoteF64:    wasm.F32x4DemoteF64x2Zero,
	wasm.I32TruncSatF64S: wasm.I32x4TruncSatF64x2SZero, wasm.I32TruncSatF64U: wasm.I32x4TruncSatF64x2UZero,
}
