package weave

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// A wasm.F32SumF64 that is rounded to a double and then to a float is wrong only if the double
// is inexact and lies halfway between two floats. So a group rounds twice through a whole stretch
// of code without effects, looks once whether that may have happened, and if so repeats the stretch with care.

// doubts sums up the tests of a stretch. Each is nil until a sum has added to it.
type doubts struct {
	// nearest has the least of halfwayDistance, and inexact is a mask.
	nearest, inexact *ir.Value
}

// hastyStretch counts the first values up to the last varying sum before which nothing depends on
// a sum's being right. If there is no such sum, it counts those that need not be looked at again.
func (e *evaluator) hastyStretch(values []*ir.Value) (count int, hasSums bool) {
	unsure := map[*ir.Value]bool{}
	for i, v := range values {
		dependent := len(unsure) > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return unsure[arg] })
		switch {
		case ssa.HasEffect(v) && v.Op != ssa.OpCheck, dependent && !ssa.IsPure(v):
			return cmp.Or(count, i+1), count > 0
		case v.Op == wasm.F32SumF64 && e.Of(v).Varying:
			unsure[v], count = true, i+1
		case dependent:
			unsure[v] = true
		}
	}
	return cmp.Or(count, len(values)), count > 0
}

// weaveHastily computes such a stretch. The second time it loads again, so that the first need keep nothing for it.
func (e *evaluator) weaveHastily(values []*ir.Value) {
	found := &doubts{}
	e.doubts = found
	e.weaveEach(values)
	e.doubts = nil
	mask := e.Constant(wasm.V128, 0)
	if found.nearest != nil {
		limits := e.VectorOf(wasm.I32, 0, int64(math.Float64bits(0x1p-126)>>32)-2)
		mask = e.Op(wasm.I32x4Eq, found.nearest, e.Op(wasm.I32x4MinU, found.nearest, limits))
	}
	e.Rarely(e.Op(wasm.I32x4Bitmask, e.accumulate(wasm.V128Or, found.inexact, mask)), func() {
		e.weaveEach(slices.DeleteFunc(slices.Clone(values), func(v *ir.Value) bool { return !e.Of(v).Varying }))
	})
}

func (l *lanes) accumulate(op ir.Op, earlier, v *ir.Value) *ir.Value {
	if earlier == nil {
		return v
	}
	return l.Op(op, earlier, v)
}

// sumToFloats does a varying wasm.F32SumF64.
func (e *evaluator) sumToFloats(v *ir.Value) []*ir.Value {
	var floats []*ir.Value
	xs, ys, factorBits := e.allLanes(v.Args[0]), e.allLanes(v.Args[1]), bitsOfFactor(v.Args[0])
	for i, x := range xs {
		y := ys[i]
		sum := e.Op(wasm.F64x2Add, x, y)
		switch d := e.doubts; {
		case d == nil:
			sum = e.roundedToOdd(sum, x, y)
		case factorBits <= fewBits:
			// The larger operand's difference from the sum is exact.
			d.inexact = e.accumulate(wasm.V128Or, d.inexact, e.Op(wasm.F64x2Ne, e.Op(wasm.F64x2Sub, sum, x), y))
			if factorBits > harmlessBits || !isFloat(v.Args[1]) {
				d.inexact = e.Op(wasm.V128Or, d.inexact, e.Op(wasm.F64x2Ne, e.Op(wasm.F64x2Sub, sum, y), x))
			}
		default:
			d.nearest = e.accumulate(wasm.I32x4MinU, d.nearest, e.halfwayDistance(sum))
		}
		floats = append(floats, e.Op(wasm.F32x4DemoteF64x2Zero, sum))
	}
	return e.PackWords(floats, 0, 1, 4, 5)
}

const (
	// A constant factor of fewBits, such as 1.5, makes sums that are often halfway and seldom inexact.
	fewBits = 10
	// With harmlessBits a product that is added to a larger float loses nothing unless it is far from halfway.
	harmlessBits = 4
)

// bitsOfFactor counts the significant bits of the constant by which v multiplies a float, or gives those of any double.
func bitsOfFactor(v *ir.Value) int {
	const all = 53
	for i, factor := range v.Args {
		if v.Op == wasm.F64Mul && factor.Op == ir.Const && isFloat(v.Args[1-i]) {
			return all - min(bits.TrailingZeros64(factor.Aux), all-1)
		}
	}
	return all
}

// isFloat reports whether a double is sure to have the value of a float.
func isFloat(v *ir.Value) bool {
	x := math.Float64frombits(v.Aux)
	return v.Op == wasm.F64PromoteF32 || v.Op == ir.Const && float64(float32(x)) == x
}

// halfwayDistance has 0 in a double's low word if the bits that a normal float drops are a 1 and then zeros. The high
// word is one less than that of the double's size, which tells what is not 0 but below the normal floats.
func (l *lanes) halfwayDistance(doubles *ir.Value) *ir.Value {
	const dropped = 52 - 23
	return l.Op(wasm.I32x4Add, l.Op(wasm.V128And, doubles, l.VectorOf(wasm.I32, 1<<dropped-1, math.MaxInt32)), l.VectorOf(wasm.I32, -1<<(dropped-1), -1))
}

// sumToFloat does one wasm.F32SumF64 without a branch, so that it can be computed anywhere.
func (l *lanes) sumToFloat(x, y *ir.Value) *ir.Value {
	x, y = l.Splat(x), l.Splat(y)
	return l.Op(wasm.F32DemoteF64, l.OpAux(wasm.F64x2ExtractLane, 0, l.roundedToOdd(l.Op(wasm.F64x2Add, x, y), x, y)))
}

// roundedToOdd moves each inexact sum of doubles to the odd one of the two around the exact sum, which is never halfway.
func (l *lanes) roundedToOdd(sum, x, y *ir.Value) *ir.Value {
	zero := l.Constant(wasm.V128, 0)
	lost := l.Op(wasm.F64x2Add, l.Op(wasm.F64x2Sub, x, l.Op(wasm.F64x2Sub, sum, y)), l.Op(wasm.F64x2Sub, y, l.Op(wasm.F64x2Sub, sum, x)))
	outwards := l.Op(wasm.V128Xor, lost, l.Op(wasm.V128And, sum, l.VectorOf(wasm.I64, math.MinInt64)))
	tooLarge := l.Op(wasm.F64x2Lt, outwards, zero)
	inexact := l.Op(wasm.V128Or, tooLarge, l.Op(wasm.F64x2Lt, zero, outwards))
	return l.Op(wasm.V128Or, l.Op(wasm.I64x2Add, sum, tooLarge), l.Op(wasm.V128And, inexact, l.VectorOf(wasm.I64, 1)))
}
