package ssa

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Resampling finds an index by way of floats, as in int(x * scale + 0.5f). Rounding keeps
// the order of numbers, so the same operations on the ends of a range give its new ends.

// floatRange is the floats from least to greatest, of which none is infinite or NaN.
type floatRange struct{ least, greatest float32 }

// rangeOfTruncation gives the range of a float's whole part.
func rangeOfTruncation(v *ir.Value, of func(*ir.Value) Range) Range {
	r, known := rangeOfFloat(v.Args[0], of, FactDepth)
	if !known || r.least < -1<<30 || r.greatest > 1<<30 || r.least < 0 && !isSignedTruncation(v.Op) {
		return AllOf(v.Type)
	}
	return Range{int64(r.least), int64(r.greatest)}
}

func isSignedTruncation(op ir.Op) bool {
	return op == wasm.I32TruncSatF32S || op == wasm.I64TruncSatF32S
}

func isTruncation(op ir.Op) bool {
	return isSignedTruncation(op) || op == wasm.I32TruncSatF32U || op == wasm.I64TruncSatF32U
}

func rangeOfFloat(v *ir.Value, of func(*ir.Value) Range, depth int) (_ floatRange, known bool) {
	switch v.Op {
	case ir.Const:
		return spanning(math.Float32frombits(uint32(v.Aux)))
	case wasm.F32ConvertI32S, wasm.F32ConvertI32U, wasm.F32ConvertI64S, wasm.F32ConvertI64U:
		r, isSigned := of(v.Args[0]), v.Op == wasm.F32ConvertI32S || v.Op == wasm.F32ConvertI64S
		return floatRange{float32(r.Min), float32(r.Max)}, !r.isEmpty() && (isSigned || r.Min >= 0)
	}
	apply := monotonic[v.Op]
	if apply == nil || depth == 0 {
		return floatRange{}, false
	}
	x, known := rangeOfFloat(v.Args[0], of, depth-1)
	y := x
	if known && len(v.Args) > 1 {
		y, known = rangeOfFloat(v.Args[1], of, depth-1)
	}
	if !known || v.Op == wasm.F32Div && y.least <= 0 {
		return floatRange{}, false
	}
	return spanning(apply(x.least, y.least), apply(x.least, y.greatest), apply(x.greatest, y.least), apply(x.greatest, y.greatest))
}

// monotonic has the operations whose extremes lie at those of their operands.
var monotonic = map[ir.Op]func(x, y float32) float32{
	wasm.F32Add:   func(x, y float32) float32 { return x + y },
	wasm.F32Sub:   func(x, y float32) float32 { return x - y },
	wasm.F32Mul:   func(x, y float32) float32 { return x * y },
	wasm.F32Div:   func(x, y float32) float32 { return x / y },
	wasm.F32Floor: func(x, _ float32) float32 { return float32(math.Floor(float64(x))) },
	wasm.F32Ceil:  func(x, _ float32) float32 { return float32(math.Ceil(float64(x))) },
}

func spanning(floats ...float32) (_ floatRange, finite bool) {
	r := floatRange{floats[0], floats[0]}
	for _, x := range floats {
		r = floatRange{min(r.least, x), max(r.greatest, x)}
	}
	return r, r.least >= -math.MaxFloat32 && r.greatest <= math.MaxFloat32
}
