package registers

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// operation works on each element of a, b and the destination d. Where it takes the scalar s, that stands for b.
type operation struct {
	cpp, c, operands string
	types            []element
	whole            func(t element, a, b, d int64) int64
	real             func(a, b, d float64) float64
	complex          func(a, b complex128) complex128
	// steps is how far a float may be from the exact result's.
	steps int
}

var (
	narrowIntegers = of(i8, u8, i16, u16, i32, u32)
	wideIntegers   = of(i64, u64, i64x2, u64x2)
	integers       = slices.Concat(narrowIntegers, wideIntegers)
	floats         = of(f16, f32)
	complexes      = of(c32, c64, c32.inTwo(), c64.inTwo())
	comparables    = slices.Concat(integers, floats, of(bf16))
	numbers        = slices.Concat(comparables, complexes)
	// An operation with a scalar shares all else with that on two registers.
	oneOfEach = of(i8, u16, f16, bf16, i32, f32, u64, i64x2)
)

func (op operation) with(cpp, c, operands string, types []element) operation {
	op.cpp, op.c, op.operands, op.types = cpp, c, operands, types
	return op
}

func unary(cpp, c string, steps int, f func(float64) float64) operation {
	return operation{cpp: cpp, c: c, operands: "a", types: floats, steps: steps, real: func(a, _, _ float64) float64 { return f(a) }}
}

func absolute(a int64) int64 { return max(a, -a) }

func quotient(t element, a, b, _ int64) int64 {
	switch {
	case b == 0:
		return -1
	case t.kind == unsigned:
		return int64(uint64(a) / uint64(b))
	}
	return a / b
}

func shifted(isLeft bool) func(t element, a, b, _ int64) int64 {
	return func(t element, a, b, _ int64) int64 {
		switch {
		case isLeft:
			return a << uint64(b)
		case t.kind == unsigned:
			return int64(uint64(a) >> uint64(b))
		}
		return a >> uint64(b)
	}
}

func extreme(isGreatest bool) func(t element, a, b, _ int64) int64 {
	return func(t element, a, b, _ int64) int64 {
		if t.less(a, b) == isGreatest {
			return b
		}
		return a
	}
}

// multiplyAdd takes numbers whose product a float64 holds.
func multiplyAdd(a, b, c float64) float64 {
	if sum := a*b + c; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return sum
	}
	return oddFloat(new(big.Float).SetPrec(1024).Add(big.NewFloat(a*b), big.NewFloat(c)))
}

func leaky(a, b, _ float64) float64 {
	if a >= 0 {
		return a
	}
	return a * b
}

func operations() []operation {
	add := operation{"Add", "asc_add", "a, b", numbers, func(_ element, a, b, _ int64) int64 { return a + b },
		func(a, b, _ float64) float64 { return a + b }, func(a, b complex128) complex128 { return a + b }, 0}
	mul := operation{"Mul", "asc_mul", "a, b", numbers[2:], func(_ element, a, b, _ int64) int64 { return a * b },
		func(a, b, _ float64) float64 { return a * b }, func(a, b complex128) complex128 { return a * b }, 0}
	greater := operation{"Max", "asc_max", "a, b", comparables, extreme(true), func(a, b, _ float64) float64 { return max(a, b) }, nil, 0}
	lesser := operation{"Min", "asc_min", "a, b", comparables, extreme(false), func(a, b, _ float64) float64 { return min(a, b) }, nil, 0}
	fused := operation{"MulAddDst", "", "a, b", comparables[2:], func(_ element, a, b, d int64) int64 { return a*b + d }, multiplyAdd, nil, 0}
	left := operation{cpp: "ShiftLeft", c: "asc_shiftleft", operands: "a, b", types: integers, whole: shifted(true)}
	right := operation{cpp: "ShiftRight", c: "asc_shiftright", operands: "a, b", types: integers, whole: shifted(false)}
	all := []operation{
		add, add.with("Adds", "asc_add_scalar", "a, s", append(complexes[:1:1], oneOfEach...)),
		mul, mul.with("Muls", "asc_mul_scalar", "a, s", append(complexes[3:], oneOfEach[1:]...)),
		greater, greater.with("Maxs", "asc_max_scalar", "a, s", oneOfEach),
		lesser, lesser.with("Mins", "asc_min_scalar", "a, s", oneOfEach),
		fused, fused.with("Axpy", "asc_axpy", "a, s", of(f16, f32, i64, u64x2)),
		left, left.with("ShiftLefts", "asc_shiftleft_scalar", "a, s", of(i8, u16, i32, u32, i64, u64x2)),
		right, right.with("ShiftRights", "asc_shiftright_scalar", "a, s", of(u8, i16, i32, u32, u64, i64x2)),
		{"Sub", "asc_sub", "a, b", numbers, func(_ element, a, b, _ int64) int64 { return a - b },
			func(a, b, _ float64) float64 { return a - b }, func(a, b complex128) complex128 { return a - b }, 0},
		{"Div", "asc_div", "a, b", slices.Concat(integers[2:], floats, complexes), quotient,
			func(a, b, _ float64) float64 { return a / b }, func(a, b complex128) complex128 { return a / b }, 0},
		{"MulDstAdd", "asc_madd", "a, b", of(f16, f32, bf16), nil, func(a, b, d float64) float64 { return multiplyAdd(d, a, b) }, nil, 0},
		{"AbsSub", "asc_abs_sub", "a, b", of(f16, f32, i64, i64x2), func(_ element, a, b, _ int64) int64 { return absolute(a - b) },
			func(a, b, _ float64) float64 { return math.Abs(a - b) }, nil, 0},
		{"Abs", "asc_abs", "a", of(i8, i16, i32, i64, i64x2, f16, f32), func(_ element, a, _, _ int64) int64 { return absolute(a) },
			func(a, _, _ float64) float64 { return math.Abs(a) }, nil, 0},
		{"Neg", "asc_neg", "a", of(i8, i16, i32, i64, i64x2, f16, f32), func(_ element, a, _, _ int64) int64 { return -a },
			func(a, _, _ float64) float64 { return -a }, nil, 0},
		{"Relu", "asc_relu", "a", of(i32, i64, i64x2, f16, f32), func(_ element, a, _, _ int64) int64 { return max(a, 0) },
			func(a, _, _ float64) float64 { return max(a, 0) }, nil, 0},
		{cpp: "Prelu", c: "asc_prelu", operands: "a, b", types: floats, real: leaky},
		{cpp: "LeakyRelu", c: "asc_leakyrelu", operands: "a, s", types: floats, real: leaky},
		{cpp: "And", c: "asc_and", operands: "a, b", types: of(i8, u16, i32, u64, i64x2), whole: func(_ element, a, b, _ int64) int64 { return a & b }},
		{cpp: "Or", c: "asc_or", operands: "a, b", types: of(u8, i16, u32, i64, u64x2), whole: func(_ element, a, b, _ int64) int64 { return a | b }},
		{cpp: "Xor", c: "asc_xor", operands: "a, b", types: of(i8, u16, i32, u64, i64x2), whole: func(_ element, a, b, _ int64) int64 { return a ^ b }},
		{cpp: "Not", c: "asc_not", operands: "a", types: of(u8, i16, u32, i64, u64x2), whole: func(_ element, a, _, _ int64) int64 { return ^a }},
		unary("Exp", "asc_exp", 1, math.Exp), unary("Ln", "asc_ln", 1, math.Log), unary("Log", "", 1, math.Log),
		unary("Log2", "", 1, math.Log2), unary("Log10", "", 1, math.Log10), unary("Sqrt", "asc_sqrt", 0, math.Sqrt),
	}
	for i, mode := range roundings {
		truncate := unary("Truncate<T, RoundMode::"+mode.name+">", []string{"asc_rint", "asc_round", "asc_floor", "asc_ceil", "asc_trunc"}[i], 0, mode.toWhole)
		truncate.types = of(f16, f32, bf16)
		all = append(all, truncate)
	}
	return all
}

func (in *input) limit(t element, x float64) float64 {
	if t.name == f16.name && in.control == floatsSaturate {
		return t.saturated(t.real(t.code(x)))
	}
	return x
}

func (t element) complex(code uint64) complex128 {
	return complex(t.part().real(code&t.part().ones()), t.part().real(code>>(4*t.size)))
}

func (op operation) trial(t element, call string) trial {
	tr := trial{t: t, code: call + "(d, " + op.operands + ", m); keep(out, d);"}
	if strings.HasPrefix(op.cpp, "Shift") {
		tr.alter = func(in *input, r *rand.Rand) {
			for i := range t.lanes() {
				t.put(in.b, i, r.Uint64N(uint64(10*t.size)))
			}
		}
	}
	tr.want = func(in *input, out *output) {
		for i := range t.lanes() {
			a, b, d := t.at(in.a, i), t.at(in.b, i), t.at(in.d, i)
			if strings.HasSuffix(op.operands, "s") {
				b = t.at(in.b, 0)
			}
			switch {
			case !in.m.enables(t, i):
				out.set(t, 0, i, unless(!strings.Contains(call, "MERGING"), d))
			case t.kind == floating:
				out.setFloat(t, i, in.limit(t, op.real(t.real(a), t.real(b), t.real(d))), op.steps)
			case t.kind == complexPair:
				z := op.complex(t.complex(a), t.complex(b))
				out.setFloat(t.part(), 2*i, real(z), 1)
				out.setFloat(t.part(), 2*i+1, imag(z), 1)
			default:
				out.set(t, 0, i, uint64(op.whole(t, t.whole(a), t.whole(b), t.whole(d))))
			}
		}
	}
	return tr.usesOnlyEnabled()
}

func TestArithmetic(t *testing.T) {
	var trials []trial
	var spell speller
	for _, op := range operations() {
		for _, element := range op.types {
			trials = append(trials, op.trial(element, spell.either(element, op.cpp, op.c)))
		}
	}
	runTrials(t, trials)
}

func TestModes(t *testing.T) {
	add := operations()[0]
	var trials []trial
	for _, element := range oneOfEach {
		trials = append(trials, add.trial(element, "Add<T, MaskMergeMode::MERGING>"))
	}
	root := unary("", "", 0, math.Sqrt)
	trials = append(trials,
		root.trial(f32, "static constexpr SqrtSpecificMode mode{MaskMergeMode::MERGING, true, SqrtAlgo::FAST_INVERSE}; Sqrt<T, &mode>"),
		root.trial(f16, "static constexpr SqrtSpecificMode mode{MaskMergeMode::ZEROING}; Sqrt<T, &mode>"))
	for _, e := range floats {
		flushed := func(x float64) float64 {
			if x = e.real(e.code(x)); math.Abs(x) < math.Ldexp(1, 1-e.bias()) {
				return math.Copysign(0, x)
			}
			return x
		}
		divide := operation{operands: "a, b", real: func(a, b, _ float64) float64 { return flushed(flushed(a) / flushed(b)) }}
		root.real = func(a, _, _ float64) float64 { return math.Sqrt(flushed(a)) }
		trials = append(trials,
			divide.trial(e, "static constexpr DivSpecificMode mode{MaskMergeMode::ZEROING, true, DivAlgo::PRECISION_0ULP_FTZ_TRUE}; Div<T, &mode>"),
			root.trial(e, "static constexpr SqrtSpecificMode mode{MaskMergeMode::ZEROING, false, SqrtAlgo::PRECISION_1ULP_FTZ_TRUE}; Sqrt<T, &mode>"))
	}
	runTrials(t, trials)
}

func comparisons(t element, spell *speller) (trials []trial) {
	for _, other := range []string{"b", "s"} {
		cpp, c := "", ""
		for place, mode := range []string{"EQ", "NE", "LT", "LE", "GT", "GE"} {
			keep := fmt.Sprintf("(result, a, %s, m); keep(out, result, %d); ", other, place)
			cpp += map[string]string{"b": "Compare", "s": []string{"Compares", "CompareScalar"}[place%2]}[other] + "<T, CMPMODE::" + mode + ">" + keep
			c += "asc_" + strings.ToLower(mode) + map[string]string{"s": "_scalar"}[other] + keep
		}
		if other == "s" && !slices.ContainsFunc(oneOfEach, func(u element) bool { return u.register() == t.register() }) {
			continue
		}
		trials = append(trials, trial{t: t, code: "MaskReg result; " + spell.either(t, cpp, c), want: func(in *input, out *output) {
			for place := range 6 {
				copy(out.bytes[32*place:], maskFor(t, func(i int) bool {
					a, b := t.at(in.a, i), t.at(in.b, int(unless(other == "s", uint64(i))))
					less, equal, greater := t.less(int64(a), int64(b)), a == b, t.less(int64(b), int64(a))
					if x, y := t.real(a), t.real(b); t.kind == floating {
						less, equal, greater = x < y, x == y, x > y
					}
					return in.m.enables(t, i) && []bool{equal, !equal, less, less || equal, greater, greater || equal}[place]
				}))
			}
		}}.usesOnlyEnabled())
	}
	return trials
}

func withCarry(t element, call string, subtracts, takesCarry bool) trial {
	carryIn := map[bool]string{true: "k, "}[takesCarry]
	return trial{t: t, code: "MaskReg carry; " + call + "(carry, d, a, b, " + carryIn + "m); keep(out, d); keep(out, carry, 8);", want: func(in *input, out *output) {
		sum := func(i int) uint64 {
			total := t.at(in.a, i) + (t.at(in.b, i) ^ unless(!subtracts, t.ones()))
			if takesCarry && in.k.enables(t, i) || !takesCarry && subtracts {
				total++
			}
			return unless(!in.m.enables(t, i), total)
		}
		out.fill(t, 0, sum)
		copy(out.bytes[256:], maskFor(t, func(i int) bool { return sum(i)>>32 != 0 }))
	}}.usesOnlyEnabled()
}

func fillings(t element, spell *speller) []trial {
	either := func(in *input, i int, yes, no uint64) uint64 {
		return unless(!in.m.enables(t, i), yes) | unless(in.m.enables(t, i), no)
	}
	var trials []trial
	for _, f := range []struct {
		cpp, c string
		result func(in *input, i int) uint64
	}{
		{"Select(d, a, b, m);", "asc_select(d, a, b, m);", func(in *input, i int) uint64 { return either(in, i, t.at(in.a, i), t.at(in.b, i)) }},
		{"Move(d, a, m);", "asc_copy(d, a, m);", func(in *input, i int) uint64 { return either(in, i, t.at(in.a, i), t.at(in.d, i)) }},
		{"Copy(d, a);", "", func(in *input, i int) uint64 { return t.at(in.a, i) }},
		{"Duplicate(d, s);", "asc_duplicate_scalar(d, s);", func(in *input, _ int) uint64 { return t.at(in.b, 0) }},
		{"Duplicate(d, s, m);", "asc_duplicate_scalar(d, s, m);", func(in *input, i int) uint64 { return either(in, i, t.at(in.b, 0), 0) }},
		{"Duplicate<T, MaskMergeMode::MERGING>(d, s, m);", "", func(in *input, i int) uint64 { return either(in, i, t.at(in.b, 0), t.at(in.d, i)) }},
		{"Duplicate(d, a, m);", "asc_duplicate(d, a, m);", func(in *input, i int) uint64 { return either(in, i, t.at(in.a, 0), 0) }},
	} {
		trials = append(trials, trial{t: t, code: spell.either(t, f.cpp, f.c) + " keep(out, d);", want: func(in *input, out *output) {
			out.fill(t, 0, func(i int) uint64 { return f.result(in, i) })
		}})
	}
	return trials
}

func ranges(t element, spell *speller) trial {
	code := spell.either(t, "Arange(d, s); keep(out, d); Arange<T, IndexOrder::DECREASE_ORDER>(d, s);", "asc_arange(d, s); keep(out, d); asc_arange_descend(d, s);")
	return trial{t: t, code: code + " keep(out, d, V::REG_NUM);", want: func(in *input, out *output) {
		for i := range 2 * t.lanes() {
			if step := min(i, 2*t.lanes()-1-i); t.kind == floating {
				out.setFloat(t, i, t.real(t.at(in.b, 0))+float64(step), 0)
			} else {
				out.set(t, 0, i, t.at(in.b, 0)+uint64(step))
			}
		}
	}}
}

func TestOtherOperationsOnElements(t *testing.T) {
	var trials []trial
	var spell speller
	for _, element := range comparables {
		trials = append(trials, comparisons(element, &spell)...)
	}
	for _, element := range of(e5m2, u8, bf16, f32, i64, u64x2, c32.inTwo()) {
		trials = append(trials, fillings(element, &spell)...)
	}
	for _, element := range of(i8, i16, i32, f16, f32, i64, i64x2) {
		trials = append(trials, ranges(element, &spell))
	}
	for _, e := range of(i32, u32) {
		for i, name := range []string{"Add", "Sub", "AddC", "SubC"} {
			trials = append(trials, withCarry(e, map[kind]string{signed: name, unsigned: "asc_" + strings.ToLower(name)}[e.kind], i%2 == 1, i >= 2))
		}
		trials = append(trials, trial{t: e, code: spell.either(e, "Mull", "asc_mull") + "(a, b, a, b, m); keep(out, a); keep(out, b, 1);", want: func(in *input, out *output) {
			for half := range 2 {
				out.fill(e, half, func(i int) uint64 {
					return unless(!in.m.enables(e, i), uint64(e.whole(e.at(in.a, i))*e.whole(e.at(in.b, i)))>>(32*half))
				})
			}
		}})
	}
	for _, e := range complexes[2:] {
		trials = append(trials, trial{t: e, code: e.part().register() + " size; Abs(size, a, m); keep(out, size);", want: func(in *input, out *output) {
			for i := range e.lanes() {
				out.setFloat(e.part(), i, cmplx.Abs(e.complex(unless(!in.m.enables(e, i), e.at(in.a, i)))), 1)
			}
		}})
	}
	runTrials(t, trials)
}
