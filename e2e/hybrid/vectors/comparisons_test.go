package vectors_test

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var comparisons = []struct {
	mode, sign string
	orders     []int
}{{"LT", "<", []int{-1}}, {"GT", ">", []int{1}}, {"EQ", "==", []int{0}}, {"LE", "<=", []int{-1, 0}}, {"GE", ">=", []int{0, 1}}, {"NE", "!=", []int{-1, 1, 2}}}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func TestComparisons(t *testing.T) {
	var trials []trial
	one := func(k *kind, code string, count int, holds func(m buffer, i int) bool) {
		trials = append(trials, trial{code: code, prepare: inputs(k, areaSize*8/k.bits), want: func(m buffer) {
			m.d.fill(u1, count, func(i int) uint64 { return bit(holds(m, i)) })
		}})
	}
	for i, c := range comparisons {
		holds := func(k *kind, a, b uint64) bool { return slices.Contains(c.orders, k.compare(a, b)) }
		for _, k := range append(numbers, f64) {
			one(k, typed(k, "Compare(D(uint8_t), A($), B($), CMPMODE::%s, %d)", c.mode, 5*k.lanes()+7), 5*k.lanes(),
				func(m buffer, i int) bool { return holds(k, m.a.get(k, i), m.b.get(k, i)) })
		}
		other := numbers[i]
		one(other, typed(other, "Compares(D(uint8_t), A($), $(2), CMPMODE::%s, 512)", c.mode), 512, func(m buffer, i int) bool { return holds(other, m.a.get(other, i), other.of(2)) })
		one(f32, "CompareScalar(D(uint8_t), 1.0f, B(float), CMPMODE::"+c.mode+", 192)", 192, func(m buffer, i int) bool { return holds(f32, f32.of(1), m.b.get(f32, i)) })
		one(f32, "auto a = A(float); a.SetSize(128); D(uint8_t) = a "+c.sign+" B(float)", 128,
			func(m buffer, i int) bool { return holds(f32, m.a.get(f32, i), m.b.get(f32, i)) })
		k, picked := floats[i%2], allMasks[i]
		one(k, typed(k, "%sCompare<$, uint8_t, %s>(D(uint8_t), A($), B($), CMPMODE::%s, %s, %d, {1, 2, 1, 8, 16, 0})", picked.before, picked.setsMask, c.mode, picked.argument, picked.repeats),
			picked.repeatCount(k.lanes())*k.lanes(), func(m buffer, i int) bool {
				repeat, lane := i/k.lanes(), i%k.lanes()
				return picked.has(k.lanes(), repeat, lane) && holds(k, m.a.get(k, strides{2, 16}.index(k, repeat, lane)), m.b.get(k, lane))
			})
	}
	one(i32, "Compares<BinaryDefaultType, BinaryDefaultType, true, scalar_first>(D(uint8_t), A(int32_t)[2], B(int32_t), CMPMODE::LT, 64, 2, {})", 128,
		func(m buffer, i int) bool { return i32.compare(m.a.get(i32, 2), m.b.get(i32, i)) < 0 })
	one(f16, "Compare(A(half), B(half), CMPMODE::GT, 100, {}); GetCmpMask(D(uint8_t))", 128,
		func(m buffer, i int) bool { return i < 100 && f16.compare(m.a.get(f16, i), m.b.get(f16, i)) == 1 })
	try(t, trials)
}

func TestSelect(t *testing.T) {
	var trials []trial
	// The bits start again after `period`, and a scalar is 3.
	one := func(k *kind, code string, picked mask, period int, operands string) {
		trials = append(trials, trial{code: typed(k, "%s", code), want: func(m buffer) {
			picked.each(k.lanes(), func(repeat, lane int) {
				i := repeat*k.lanes() + lane
				from, side := m.b, 1
				if m.c.get(u1, i%period) == 1 {
					from, side = m.a, 0
				}
				m.d.set(k, i, map[byte]uint64{'t': from.get(k, i), 's': k.of(3), 'e': from.get(k, 5)}[operands[side]])
			})
		}})
	}
	const never = 1 << 20
	counted := mask{total: 333, enables: everyLane}
	for _, k := range numbers {
		one(k, "Select(D($), C(uint8_t), A($), B($), SELMODE::VSEL_TENSOR_TENSOR_MODE, 333)", counted, never, "tt")
		one(k, "Select(D($), C(uint16_t), A($), B($), SELMODE::VSEL_CMPMASK_SPR, 333)", counted, k.lanes(), "tt")
	}
	one(u64, "Select(D(complex64), C(uint8_t), A(complex64), B(complex64), SELMODE::VSEL_TENSOR_TENSOR_MODE, 333)", counted, never, "tt")
	for _, k := range floats {
		one(k, "Select<$, uint64_t>(D($), C(uint64_t), A($), $(3), SELMODE::VSEL_TENSOR_SCALAR_MODE, 333)", counted, never, "ts")
		one(k, "Select(D($), C(uint8_t), $(3), B($), SELMODE::VSEL_TENSOR_SCALAR_MODE, 45, 4, {})", lengthMask, never, "st")
		one(k, "Select<$, uint8_t, scalar_second>(D($), C(uint8_t), A($), B($)[5], SELMODE::VSEL_TENSOR_SCALAR_MODE, 333)", counted, never, "te")
		one(k, "Select<$, uint8_t, true, scalar_first>(D($), C(uint8_t), A($)[5], B($), SELMODE::VSEL_TENSOR_SCALAR_MODE, 45, 4, {})", lengthMask, never, "et")
		one(k, bitMask.before+"Select(D($), C(uint8_t), A($), B($), SELMODE::VSEL_CMPMASK_SPR, bits, 3, {})", bitMask, k.lanes(), "tt")
		one(k, setLength.before+"SetCmpMask(C(uint8_t)); Select<$, SELMODE::VSEL_CMPMASK_SPR>(D($), A($), B($), 3, {})", setLength, k.lanes(), "tt")
		// These two borrow an element, which they put back.
		one(k, setCounter.before+"const $ old = B($)(0); B($)(0) = 3; SetCmpMask(B($)); B($)(0) = old; Select(D($), C(uint8_t), A($), 1, {})", setCounter, never, "ts")
		one(k, setLength.before+"const auto old = D(uint32_t)(0); D(uint32_t)(0) = C(uint8_t).GetPhyAddr(); SetCmpMask(D(int64_t)); D(uint32_t)(0) = old; "+
			"Select<$, SELMODE::VSEL_TENSOR_TENSOR_MODE>(D($), A($), B($), 3, {})", setLength, never, "tt")
	}
	try(t, trials)
}

func TestGatherMask(t *testing.T) {
	var trials []trial
	one := func(k *kind, arguments string, lanes, repeats int, step strides, keeps func(m buffer, repeat, lane int) bool) {
		trials = append(trials, trial{code: typed(k, "uint64_t kept; GatherMask(A($), A($), %s, kept); D(uint64_t)(0) = kept", arguments), want: func(m buffer) {
			kept := 0
			for i := range repeats * lanes {
				if keeps(m, i/lanes, i%lanes) {
					m.a.set(k, kept, m.a.get(k, step.index(k, i/lanes, i%lanes)))
					kept++
				}
			}
			m.d.set(u64, 0, uint64(kept))
		}})
	}
	for i, every := range [][2]int{{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}} {
		k := numbers[i]
		one(k, typed(k, "%d, false, 0, {1, 3, 9, 0}", i+1), k.lanes(), 3, strides{1, 9}, func(_ buffer, _, lane int) bool { return lane%every[0] == every[1] })
	}
	for _, k := range []*kind{u8, u16, u32} {
		one(k, "C($), false, 0, {2, 3, 16, 0}", k.lanes(), 3, strides{2, 16}, func(m buffer, _, lane int) bool { return m.c.get(u1, lane) == 1 })
		one(k, "C($), true, 301, {1, 2, 40, 2}", 301, 2, strides{1, 40}, func(m buffer, repeat, lane int) bool { return m.c.get(u1, 512*repeat+lane) == 1 })
	}
	try(t, trials)
}

// Padding that nothing wrote takes part in operations, but its results stay in the buffer.
func TestPaddingIsNoFinding(t *testing.T) {
	const fresh = "LocalTensor<float> x(TPosition::VECCALC, 32768, 128), y(TPosition::VECCALC, 33280, 128); " +
		"LocalTensor<uint8_t> bits(TPosition::VECCALC, 33792, 32); Adds(x, A(float), 0.0f, 67); "
	prepare := func(m buffer, random *rand.Rand) { m.a.fill(f32, 67, func(int) uint64 { return f32.moderate(random) }) }
	want := func(rule rule) func(buffer) {
		return func(m buffer) { m.d.fill(f32, 67, func(i int) uint64 { return rule(f32, m.a.get(f32, i), 0, 0) }) }
	}
	const out = "; Muls(D(float), y, 1.0f, 67)"
	try(t, []trial{
		{fresh + "Abs(y, x, 128)" + out, prepare, want(abs), f32, 0},
		{fresh + "Abs(y, x, 64, 2, {})" + out, prepare, want(abs), f32, 0},
		{fresh + "Compares(bits, x, 0.0f, CMPMODE::GT, 128); Select(y, bits, x, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128)" + out, prepare, want(relu), f32, 0},
		{fresh + "Cast(y.ReinterpretCast<int32_t>(), x, RoundMode::CAST_FLOOR, 128); Cast(y, y.ReinterpretCast<int32_t>(), RoundMode::CAST_RINT, 128)" + out, prepare,
			want(function(func(x float64) float64 { return roundToWhole(x, "FLOOR") })), f32, 0},
		{fresh + "WholeReduceMax(y, x, 64, 2, 1, 1, 8); WholeReduceSum(y, x, 64, 2, 1, 1, 8); Abs(y, x, 67)" + out, prepare, want(abs), f32, 0},
		{fresh + "Sin(y, x, 128); Exp(y, x, 128); Div(y.ReinterpretCast<int32_t>(), y.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), 128); " +
			"Reciprocal(y.ReinterpretCast<int64_t>(), x.ReinterpretCast<int64_t>(), 64); Abs(y, x, 67)" + out, prepare, want(abs), f32, 0},
	})
}
