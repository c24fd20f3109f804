package interp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

func edgeValues(t ir.Type) []uint64 {
	values := []uint64{0, 1, 31, 32, 63, 64, 0x80, 0x8000, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1<<63 - 1, 1 << 63, math.MaxUint64}
	for _, f := range []float64{0.5, 1.5, 2.5, 1 << 31, 1<<31 - 128, 1 << 32, 1e-40, 3e38, math.Inf(1), math.NaN()} {
		if t == wasm.F32 {
			values = append(values, bits32(float32(f)), bits32(float32(-f)))
		} else {
			values = append(values, bits64(f), bits64(-f))
		}
	}
	for i := range values {
		values[i] &= t.AllOnes()
	}
	return values
}

func isNaN(t ir.Type, bits uint64) bool {
	return t == wasm.F32 && math.IsNaN(float64(f32(bits))) || t == wasm.F64 && math.IsNaN(f64(bits))
}

func TestKernelsAgreeWithEval(t *testing.T) {
	for op, laneLoop := range laneLoops {
		info := op.Info()
		values := edgeValues(info.Params[0])
		for _, x := range values {
			for _, y := range values {
				var got [1]uint64
				laneLoop(got[:], []uint64{x}, []uint64{y})
				if want, _ := ir.Eval(op, x, y); got[0] != want && (!isNaN(info.Result, want) || !isNaN(info.Result, got[0])) {
					t.Errorf("%s(%#x, %#x) = %#x, want %#x", op, x, y, got[0], want)
				}
			}
		}
	}
}

func TestDivisionByAConstantAgreesWithEval(t *testing.T) {
	for _, first := range []ir.Op{wasm.I32DivS, wasm.I64DivS} {
		for op := first; op < first+4; op++ {
			values := edgeValues(op.Info().Result)
			for _, divisor := range slices.DeleteFunc(slices.Clone(values), func(v uint64) bool { return v == 0 }) {
				got := make([]uint64, len(values))
				divisionLoop(op)(got, values, []uint64{divisor})
				for i, x := range values {
					if want, _ := ir.Eval(op, x, divisor); got[i] != want {
						t.Errorf("%s(%#x, %#x) = %#x, want %#x", op, x, divisor, got[i], want)
					}
				}
			}
		}
	}
}

// A bit that counts as defined must be the same whatever the undefined bits of the operands are.
func TestDefinedBitsDoNotDependOnUndefinedOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sparse := func() uint64 { return random.Uint64() & random.Uint64() & random.Uint64() >> random.UintN(80) }
	for op := range laneLoops {
		info := op.Info()
		width, other := info.Params[0].AllOnes(), info.Params[0].AllOnes()
		if len(info.Params) == 1 {
			other = 0
		}
		for range 2000 {
			a, b, x, y := sparse()&width, sparse()&other, sparse()&width, sparse()&other
			undefined, _ := undefinedBits(op, a, b, x, y)
			first, _ := ir.Eval(op, a, b)
			second, _ := ir.Eval(op, a^x&random.Uint64(), b^y&random.Uint64())
			if (first^second)&^undefined != 0 {
				t.Fatalf("%s(%#x, %#x) with undefined %#x and %#x gives %#x or %#x, but only %#x is undefined", op, a, b, x, y, first, second, undefined)
			}
		}
	}
}

func TestShuffleVisitsEveryBlockOnce(t *testing.T) {
	for _, count := range []uint64{1, 2, 3, 4, 5, 64, 1000} {
		for seed := range uint64(5) {
			order, seen, inPlace := newShuffle(seed, 0, count), map[uint64]bool{}, uint64(0)
			for place := range count {
				block := order.at(place)
				if block >= count || seen[block] {
					t.Fatalf("seed %d gives block %d of %d again or out of range", seed, block, count)
				}
				seen[block], inPlace = true, inPlace+truth(block == place)
			}
			if count >= 64 && (inPlace == count) != (seed == 0) {
				t.Errorf("seed %d leaves %d of %d blocks in place", seed, inPlace, count)
			}
		}
	}
}
