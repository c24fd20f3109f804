package opt

import (
	"math"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

var (
	signedWords   = ssa.AllOf(wasm.I32)
	unsignedWords = ssa.Range{Max: math.MaxUint32}
)

// ShrinkIntegers does in 32 bits, and without a sign, what the ranges allow, and settles what
// they decide. It rewrites only the operations that need their operands whole. Sums and
// products follow when the builder takes their low halves, and their 64 bits then die.
func ShrinkIntegers(f *ssa.Function) {
	s := shrinker{Builder: f.NewBuilder(true), ranges: ssa.FindRanges(f)}
	// The ranges know none of the new values, so all is decided before anything is changed.
	rewrites, phis := map[*ir.Value]func() *ir.Value{}, map[*ir.Value]ir.Op{}
	for v := range f.All {
		if v.Op == ir.Phi {
			phis[v] = s.extensionOf(v)
		} else if rewrite := s.rewriteOf(v); rewrite != nil {
			rewrites[v] = rewrite
		}
	}
	for _, b := range f.Blocks {
		shrinkPhis(f, b, phis)
	}
	s.Rebuild(func(v *ir.Value) *ir.Value {
		if rewrite := rewrites[v]; rewrite != nil {
			return rewrite()
		}
		return s.Place(v)
	})
}

type shrinker struct {
	*ssa.Builder
	ranges *ssa.Ranges
}

// shrinkPhis puts 32-bit phis in the place of those that have an extension.
func shrinkPhis(f *ssa.Function, b *ir.Block, extensions map[*ir.Value]ir.Op) {
	var extended []*ir.Value
	for i, phi := range b.Phis {
		if extension := extensions[phi]; extension != 0 {
			b.Phis[i] = f.NewValue(b, ir.Phi, wasm.I32, phi.Pos)
			for edge, arg := range phi.Args {
				b.Phis[i].Args = append(b.Phis[i].Args, f.Append(b.Preds[edge], wasm.I32WrapI64, wasm.I32, phi.Pos, arg))
			}
			phi.Op, phi.Args = extension, []*ir.Value{b.Phis[i]}
			extended = append(extended, phi)
		}
	}
	b.Values = append(extended, b.Values...)
}

func (s shrinker) low(v *ir.Value) *ir.Value {
	if v.Type == wasm.I32 {
		return v
	}
	return s.Op(wasm.I32WrapI64, v)
}

// extensionOf gives the operation that makes a 64-bit value of its low half, or 0. No address
// in the window has one, so pointers stay as the checks need them.
func (s shrinker) extensionOf(v *ir.Value) ir.Op {
	if v.Type != wasm.I64 {
		return 0
	}
	switch r := s.ranges.At(v, v.Block); {
	case !r.Within(signedWords):
		return 0
	case r.Min < 0:
		return wasm.I64ExtendI32S
	}
	return wasm.I64ExtendI32U
}

// rewriteOf gives nil for a value that stays as it is.
func (s shrinker) rewriteOf(v *ir.Value) func() *ir.Value {
	op := ssa.Generic(v.Op)
	if len(v.Args) == 0 || !ssa.IsPure(v) && !ssa.IsDivision(op) {
		return nil
	}
	if ssa.IsInt(v.Type) && ssa.IsPure(v) {
		if r := s.ranges.Of(v); r.Min == r.Max {
			return func() *ir.Value { return s.Constant(v.Type, uint64(r.Min)) }
		}
	}
	switch {
	case ssa.IsIntCompare(op) && len(v.Args) == 2:
		return s.comparison(v)
	case ssa.IsDivision(op):
		return s.division(v)
	case op == wasm.I32ShrS || op == wasm.I32ShrU:
		return s.shift(v)
	case op == wasm.Select:
		if extension := s.extensionOf(v); extension != 0 {
			return func() *ir.Value { return s.Op(extension, s.Choose(v.Args[2], s.low(v.Args[0]), s.low(v.Args[1]))) }
		}
	}
	return s.conversion(v)
}

func (s shrinker) operandRanges(v *ir.Value) (x, y ssa.Range) {
	return s.ranges.At(v.Args[0], v.Block), s.ranges.At(v.Args[1], v.Block)
}

// onLowHalves does a 32-bit operation in v's place.
func (s shrinker) onLowHalves(v *ir.Value, op, extension ir.Op) func() *ir.Value {
	return func() *ir.Value {
		result := s.Op(op, s.low(v.Args[0]), s.low(v.Args[1]))
		if v.Type == wasm.I64 {
			return s.Op(extension, result)
		}
		return result
	}
}

// comparison prefers signed ones, which vectors have instructions for.
func (s shrinker) comparison(v *ir.Value) func() *ir.Value {
	op := ssa.Generic(v.Op)
	x, y := s.operandRanges(v)
	switch holds, decided := x.Compare(op, y); {
	case decided && holds:
		return func() *ir.Value { return s.I32(1) }
	case decided:
		return func() *ir.Value { return s.I32(0) }
	case !x.Within(signedWords) || !y.Within(signedWords):
		if x.Within(unsignedWords) && y.Within(unsignedWords) {
			return s.onLowHalves(v, ssa.Unsigned(op), 0)
		}
		return nil
	case x.Min >= 0 && y.Min >= 0:
		return s.onLowHalves(v, ssa.WithSign(op), 0)
	}
	return s.onLowHalves(v, op, 0)
}

func (s shrinker) division(v *ir.Value) func() *ir.Value {
	op := ssa.Generic(v.Op)
	switch x, y := s.operandRanges(v); {
	case x.Within(unsignedWords) && y.Within(unsignedWords):
		return s.onLowHalves(v, ssa.Unsigned(op), wasm.I64ExtendI32U)
	case op.Info().Signed && x.Within(signedWords) && x.Min > math.MinInt32 && y.Within(signedWords):
		return s.onLowHalves(v, op, wasm.I64ExtendI32S)
	}
	return nil
}

func (s shrinker) shift(v *ir.Value) func() *ir.Value {
	x, amount := s.operandRanges(v)
	if product := v.Args[0]; product.Op == wasm.I64Mul && amount == ssa.Exactly(32) && (v.Op == wasm.I64ShrU || x.Min >= 0) {
		if s.ranges.At(product.Args[0], v.Block).Within(unsignedWords) && s.ranges.At(product.Args[1], v.Block).Within(unsignedWords) {
			x, y := product.Args[0], product.Args[1]
			return func() *ir.Value {
				return s.Op(wasm.I64ExtendI32U, s.Value(ssa.OpMulHigh, wasm.I32, 0, s.low(x.Resolve()), s.low(y.Resolve())))
			}
		}
	}
	switch {
	case !amount.Within(ssa.Range{Max: 31}):
	case x.Within(unsignedWords):
		return s.onLowHalves(v, wasm.I32ShrU, wasm.I64ExtendI32U)
	case x.Within(signedWords) && v.Op == wasm.I64ShrS:
		return s.onLowHalves(v, wasm.I32ShrS, wasm.I64ExtendI32S)
	}
	return nil
}

// conversion picks those between floats and signed 32-bit integers, which are the cheapest.
func (s shrinker) conversion(v *ir.Value) func() *ir.Value {
	var to ir.Op
	fits := ssa.Range{Max: math.MaxInt32}
	switch v.Op {
	case wasm.F32ConvertI64S:
		to, fits = wasm.F32ConvertI32S, signedWords
	case wasm.F64ConvertI64S:
		to, fits = wasm.F64ConvertI32S, signedWords
	case wasm.F32ConvertI32U, wasm.F32ConvertI64U:
		to = wasm.F32ConvertI32S
	case wasm.F64ConvertI32U, wasm.F64ConvertI64U:
		to = wasm.F64ConvertI32S
	case wasm.I64TruncSatF32S, wasm.I64TruncSatF32U:
		if extension := s.extensionOf(v); extension != 0 {
			return func() *ir.Value { return s.Op(extension, s.Op(wasm.I32TruncSatF32S, v.Args[0])) }
		}
	}
	if to == 0 || !s.ranges.At(v.Args[0], v.Block).Within(fits) {
		return nil
	}
	return func() *ir.Value { return s.Op(to, s.low(v.Args[0])) }
}
