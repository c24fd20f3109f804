package interp

import (
	"golang.org/x/sys/cpu"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Go's compiler does not vectorise, and AVX2 does 32 lanes in a fifth of the time.
var hasVectors = cpu.X86.HasAVX2

// An absent second operand is zero, which makes eqz an eq.
var vectorLoops = map[ir.Op]vectorLoop{
	wasm.I32Add: vectorI32Add, wasm.I32Sub: vectorI32Sub, wasm.I32Mul: vectorI32Mul, wasm.I64Add: vectorI64Add,
	wasm.I64Sub: vectorI64Sub, wasm.I64Mul: vectorI64Mul, wasm.I32And: vectorAnd, wasm.I64And: vectorAnd,
	wasm.I32Or: vectorOr, wasm.I64Or: vectorOr, wasm.I32Xor: vectorXor, wasm.I64Xor: vectorXor,
	wasm.I32Shl: vectorI32Shl, wasm.I32ShrU: vectorI32ShrU, wasm.I32ShrS: vectorI32ShrS, wasm.I64Shl: vectorI64Shl,
	wasm.I64ShrU: vectorI64ShrU, wasm.I32Eq: vectorI32Eq, wasm.I32Eqz: vectorI32Eq, wasm.I32Ne: vectorI32Ne,
	wasm.I32GtS: vectorI32GtS, wasm.I32LeS: vectorI32LeS, wasm.I32LtS: vectorI32LtS, wasm.I32GeS: vectorI32GeS,
	wasm.I32GtU: vectorI32GtU, wasm.I32LeU: vectorI32LeU, wasm.I32LtU: vectorI32LtU, wasm.I32GeU: vectorI32GeU,
	wasm.I64Eq: vectorI64Eq, wasm.I64Eqz: vectorI64Eq, wasm.I64Ne: vectorI64Ne, wasm.I64GtS: vectorI64GtS,
	wasm.I64LeS: vectorI64LeS, wasm.I64LtS: vectorI64LtS, wasm.I64GeS: vectorI64GeS, wasm.I64GtU: vectorI64GtU,
	wasm.I64LeU: vectorI64LeU, wasm.I64LtU: vectorI64LtU, wasm.I64GeU: vectorI64GeU, wasm.F32Eq: vectorF32Eq,
	wasm.F32Ne: vectorF32Ne, wasm.F32Lt: vectorF32Lt, wasm.F32Le: vectorF32Le, wasm.F32Gt: vectorF32Gt,
	wasm.F32Ge: vectorF32Ge, wasm.F32Add: vectorF32Add, wasm.F32Sub: vectorF32Sub, wasm.F32Mul: vectorF32Mul,
	wasm.F32Div: vectorF32Div, wasm.F64Add: vectorF64Add, wasm.F64Sub: vectorF64Sub, wasm.F64Mul: vectorF64Mul,
	wasm.F64Div: vectorF64Div, wasm.F32Sqrt: vectorF32Sqrt, wasm.F32Abs: vectorF32Abs, wasm.F32Neg: vectorF32Neg,
	wasm.F32Nearest: vectorF32Nearest, wasm.F32Floor: vectorF32Floor, wasm.F32Ceil: vectorF32Ceil, wasm.F32Trunc: vectorF32Trunc,
	wasm.I32WrapI64: vectorI32WrapI64, wasm.I64ExtendI32S: vectorI64ExtendI32S, wasm.F32ConvertI32S: vectorF32ConvertI32S, wasm.I32TruncSatF32S: vectorI32TruncSatF32S,
	wasm.F64PromoteF32: vectorF64PromoteF32, wasm.F32DemoteF64: vectorF32DemoteF64, wasm.I64ExtendI32U: vectorSame, wasm.I32ReinterpretF32: vectorSame,
	wasm.I64ReinterpretF64: vectorSame, wasm.F32ReinterpretI32: vectorSame, wasm.F64ReinterpretI64: vectorSame,
}

func vectorI32Add(r, a, b *Lanes) bool
func vectorI32Sub(r, a, b *Lanes) bool
func vectorI32Mul(r, a, b *Lanes) bool
func vectorI64Add(r, a, b *Lanes) bool
func vectorI64Sub(r, a, b *Lanes) bool
func vectorI64Mul(r, a, b *Lanes) bool
func vectorAnd(r, a, b *Lanes) bool
func vectorOr(r, a, b *Lanes) bool
func vectorXor(r, a, b *Lanes) bool
func vectorI32Shl(r, a, b *Lanes) bool
func vectorI32ShrU(r, a, b *Lanes) bool
func vectorI32ShrS(r, a, b *Lanes) bool
func vectorI64Shl(r, a, b *Lanes) bool
func vectorI64ShrU(r, a, b *Lanes) bool
func vectorI32Eq(r, a, b *Lanes) bool
func vectorI32Ne(r, a, b *Lanes) bool
func vectorI32GtS(r, a, b *Lanes) bool
func vectorI32LeS(r, a, b *Lanes) bool
func vectorI32LtS(r, a, b *Lanes) bool
func vectorI32GeS(r, a, b *Lanes) bool
func vectorI32GtU(r, a, b *Lanes) bool
func vectorI32LeU(r, a, b *Lanes) bool
func vectorI32LtU(r, a, b *Lanes) bool
func vectorI32GeU(r, a, b *Lanes) bool
func vectorI64Eq(r, a, b *Lanes) bool
func vectorI64Ne(r, a, b *Lanes) bool
func vectorI64GtS(r, a, b *Lanes) bool
func vectorI64LeS(r, a, b *Lanes) bool
func vectorI64LtS(r, a, b *Lanes) bool
func vectorI64GeS(r, a, b *Lanes) bool
func vectorI64GtU(r, a, b *Lanes) bool
func vectorI64LeU(r, a, b *Lanes) bool
func vectorI64LtU(r, a, b *Lanes) bool
func vectorI64GeU(r, a, b *Lanes) bool
func vectorF32Eq(r, a, b *Lanes) bool
func vectorF32Ne(r, a, b *Lanes) bool
func vectorF32Lt(r, a, b *Lanes) bool
func vectorF32Le(r, a, b *Lanes) bool
func vectorF32Gt(r, a, b *Lanes) bool
func vectorF32Ge(r, a, b *Lanes) bool
func vectorF32Add(r, a, b *Lanes) bool
func vectorF32Sub(r, a, b *Lanes) bool
func vectorF32Mul(r, a, b *Lanes) bool
func vectorF32Div(r, a, b *Lanes) bool
func vectorF64Add(r, a, b *Lanes) bool
func vectorF64Sub(r, a, b *Lanes) bool
func vectorF64Mul(r, a, b *Lanes) bool
func vectorF64Div(r, a, b *Lanes) bool
func vectorF32Sqrt(r, a, b *Lanes) bool
func vectorF32Abs(r, a, b *Lanes) bool
func vectorF32Neg(r, a, b *Lanes) bool
func vectorF32Nearest(r, a, b *Lanes) bool
func vectorF32Floor(r, a, b *Lanes) bool
func vectorF32Ceil(r, a, b *Lanes) bool
func vectorF32Trunc(r, a, b *Lanes) bool
func vectorI32WrapI64(r, a, b *Lanes) bool
func vectorI64ExtendI32S(r, a, b *Lanes) bool
func vectorF32ConvertI32S(r, a, b *Lanes) bool
func vectorI32TruncSatF32S(r, a, b *Lanes) bool
func vectorF64PromoteF32(r, a, b *Lanes) bool
func vectorF32DemoteF64(r, a, b *Lanes) bool
func vectorSame(r, a, b *Lanes) bool

//go:noescape
func vectorFill(to *Lanes, bits uint64)

//go:noescape
func vectorSpread(to *Lanes, base uint64, step, jump int64, rowShift, width uint64)

//go:noescape
func vectorNonzero(lanes *Lanes) Mask

//go:noescape
func vectorBlend(to, inside, outside *Lanes, mask Mask)

//go:noescape
func vectorLoad(to *Lanes, from *words)

//go:noescape
func vectorStore(to *words, from *Lanes) bool

//go:noescape
func vectorAbove(lanes *Lanes, bits, limit uint64) Mask

//go:noescape
func vectorBounds(lanes *Lanes) (least, greatest, anyBits uint64)
