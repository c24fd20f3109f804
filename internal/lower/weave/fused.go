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

// doubts sums up the tests of a stretch. Each vector is nil until a sum has added to it.
type doubts struct {
	// nearest has the least of suspectWords, lowest the least of droppedBits, and inexact is a mask.
	nearest, lowest, inexact *ir.Value
	// uses counts the sums of each second operand, and tested marks the vectors of those that are in nearest.
	uses   map[*ir.Value]int
	tested map[*ir.Value]bool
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
	found := &doubts{uses: map[*ir.Value]int{}, tested: map[*ir.Value]bool{}}
	for _, v := range values {
		if v.Op == wasm.F32SumF64 {
			found.uses[v.Args[1]]++
		}
	}
	e.doubts = found
	e.weaveEach(values)
	e.doubts = nil
	mask := found.inexact
	if found.nearest != nil {
		limits := e.VectorOf(wasm.I32, 0, int64(math.Float64bits(tiny)>>32)-2)
		mask = e.accumulate(wasm.V128Or, mask, e.Op(wasm.I32x4Eq, found.nearest, e.Op(wasm.I32x4MinU, found.nearest, limits)))
	}
	if found.lowest != nil {
		mask = e.accumulate(wasm.V128Or, mask, e.Op(wasm.I32x4Eq, found.lowest, e.VectorOf(wasm.I32, math.MinInt32)))
	}
	e.Rarely(e.Op(wasm.I32x4Bitmask, mask), func() {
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
func (e *evaluator) sumToFloats(v *ir.Value) (floats []*ir.Value) {
	xs, ys := e.allLanes(v.Args[0]), e.allLanes(v.Args[1])
	for i, x := range xs {
		sum := e.Op(wasm.F64x2Add, x, ys[i])
		if e.doubts == nil {
			sum = e.roundedToOdd(sum, x, ys[i])
		}
		floats = append(floats, e.Op(wasm.F32x4DemoteF64x2Zero, sum))
		if e.doubts != nil {
			e.doubt(v, sum, x, ys[i])
		}
	}
	return e.PackWords(floats, 0, 1, 4, 5)
}

// doubt adds one vector of sums to the cheapest test that suits their operands.
func (e *evaluator) doubt(v, sum, x, y *ir.Value) {
	d, addend := e.doubts, v.Args[1]
	switch factorBits := bitsOfFactor(v.Args[0]); {
	case factorBits <= fewBits:
		// The larger operand's difference from the sum is exact.
		d.inexact = e.accumulate(wasm.V128Or, d.inexact, e.Op(wasm.F64x2Ne, e.Op(wasm.F64x2Sub, sum, x), y))
		if factorBits > harmlessBits || !isFloat(addend) {
			d.inexact = e.Op(wasm.V128Or, d.inexact, e.Op(wasm.F64x2Ne, e.Op(wasm.F64x2Sub, sum, y), x))
		}
	case isFloat(addend) && (!e.Of(addend).Varying || d.uses[addend] > 2):
		// A subnormal sum is exact unless this operand is tiny too, so one test of it serves all its sums.
		d.lowest = e.accumulate(wasm.I32x4MinS, d.lowest, e.droppedBits(sum))
		if !d.tested[y] && (addend.Op != ir.Const || math.Abs(math.Float64frombits(addend.Aux)) < tiny) {
			d.tested[y], d.nearest = true, e.accumulate(wasm.I32x4MinU, d.nearest, e.suspectWords(y))
		}
	default:
		d.nearest = e.accumulate(wasm.I32x4MinU, d.nearest, e.suspectWords(sum))
	}
}

const (
	// dropped is the bits of a double that a normal float lacks, and tiny is twice the least such float.
	dropped = 52 - 23
	tiny    = 0x1p-125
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

// droppedBits moves them to the top of each double's low word, which is then the least there is if they are
// a 1 and zeros. That needs only the word's upper half multiplied.
func (l *lanes) droppedBits(doubles *ir.Value) *ir.Value {
	return l.Op(wasm.I16x8Mul, doubles, l.VectorOf(wasm.I32, 1<<(32-dropped)<<16|1, 0))
}

// suspectWords tests both words of a double at once. The low one becomes 0 if its dropped bits are a 1
// and zeros. The high one becomes one less than that of its size, which tells what is tiny but not 0.
func (l *lanes) suspectWords(doubles *ir.Value) *ir.Value {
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
