package ssa

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// sample gives a range of the type, often at an edge, and a number in it.
func sample(random *rand.Rand, t ir.Type) (Range, uint64) {
	var three [3]int64
	for i := range three {
		edges := []int64{0, 0, 16, 1 << 31, 1 << 32, math.MinInt64, random.Int64() >> random.IntN(64), -1 << random.IntN(64)}
		three[i] = WrapTo(t, edges[random.IntN(len(edges))]+random.Int64N(5)-2)
	}
	if random.IntN(3) == 0 {
		three[0], three[2] = three[1], three[1]
	}
	slices.Sort(three[:])
	return Range{three[0], three[2]}, uint64(three[random.IntN(3)]) & t.AllOnes()
}

func TestEveryResultLiesInItsRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for op := range wasm.FirstFreeOpcode {
		info := op.Info()
		if info.Class != wasm.Numeric || !IsInt(info.Result) || !IsInt(info.Params[0]) {
			continue
		}
		v := &ir.Value{Op: op, Type: info.Result}
		for i, t := range info.Params {
			v.Args = append(v.Args, &ir.Value{ID: int32(i), Type: t})
		}
		for range 10_000 {
			var ranges [2]Range
			var bits [2]uint64
			for i, t := range info.Params {
				ranges[i], bits[i] = sample(random, t)
			}
			result, ok := ir.Eval(op, bits[0], bits[1])
			got := NewFunction("").rangeFrom(v, func(arg *ir.Value) Range { return ranges[arg.ID] })
			if ok && !Exactly(WrapTo(v.Type, int64(result))).Within(got) {
				t.Fatalf("%s of %#x is %#x, but that of %v is said to be %v", op, bits, result, ranges, got)
			}
			if !IsIntCompare(op) || len(v.Args) < 2 || result == 0 {
				continue
			}
			if got := ranges[0].where(Generic(op), ranges[1]); !Exactly(WrapTo(info.Params[0], int64(bits[0]))).Within(got) {
				t.Fatalf("%s holds for %#x, but for %v it is said to leave %v", op, bits, ranges, got)
			}
		}
	}
}
