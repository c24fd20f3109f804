package vectors_test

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

// rule gives a result from the two sources and the destination's old element.
type rule func(k *kind, a, b, old uint64) uint64

func arithmetic(ofFloats func(a, b float64) float64, ofIntegers func(z, a, b *big.Int) *big.Int) rule {
	return func(k *kind, a, b, _ uint64) uint64 {
		if k.isFloat() {
			return k.of(ofFloats(k.value(a), k.value(b)))
		}
		return k.wrap(ofIntegers(new(big.Int), k.integer(a), k.integer(b)))
	}
}

func function(f func(float64) float64) rule {
	return arithmetic(func(a, _ float64) float64 { return f(a) }, nil)
}

func extreme(wanted int) rule {
	return func(k *kind, a, b, _ uint64) uint64 {
		order := k.compare(a, b)
		if order == 2 {
			return k.nan()
		} else if order == wanted || order == 0 && (a < b) == (wanted == 1) {
			return a
		}
		return b
	}
}

func fused(k *kind, a, b, c uint64) uint64 {
	if !k.isFloat() {
		return add(k, mul(k, a, b, 0), c, 0)
	}
	product, addend := k.value(a)*k.value(b), k.value(c)
	if sum := product + addend; sum == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return k.of(sum)
	}
	return k.of(toOdd(new(big.Float).SetPrec(1000).Add(big.NewFloat(product), big.NewFloat(addend))))
}

func then(outer, inner rule) rule {
	return func(k *kind, a, b, old uint64) uint64 { return outer(k, inner(k, a, b, old), 0, 0) }
}

// flushing takes each subnormal operand and result for zero.
func flushing(inner rule) rule {
	return func(k *kind, a, b, _ uint64) uint64 {
		flush := func(code uint64) uint64 {
			if code&k.top == 0 {
				return code & k.sign()
			}
			return code
		}
		return flush(inner(k, flush(a), flush(b), 0))
	}
}

var (
	add = arithmetic(func(a, b float64) float64 { return a + b }, (*big.Int).Add)
	sub = arithmetic(func(a, b float64) float64 { return a - b }, (*big.Int).Sub)
	mul = arithmetic(func(a, b float64) float64 { return a * b }, (*big.Int).Mul)
	div = arithmetic(func(a, b float64) float64 { return a / b }, func(z, a, b *big.Int) *big.Int {
		if b.Sign() == 0 {
			return big.NewInt(-1)
		}
		return z.Quo(a, b)
	})
	abs        = arithmetic(func(a, _ float64) float64 { return math.Abs(a) }, func(z, a, _ *big.Int) *big.Int { return z.Abs(a) })
	neg        = arithmetic(func(a, _ float64) float64 { return -a }, func(z, a, _ *big.Int) *big.Int { return z.Neg(a) })
	shiftLeft  = arithmetic(nil, func(z, a, b *big.Int) *big.Int { return z.Lsh(a, uint(min(b.Uint64(), 64))) })
	shiftRight = arithmetic(nil, func(z, a, b *big.Int) *big.Int { return z.Rsh(a, uint(min(b.Uint64(), 64))) })
	and        = arithmetic(nil, (*big.Int).And)
	or         = arithmetic(nil, (*big.Int).Or)
)

func relu(k *kind, a, _, _ uint64) uint64       { return extreme(1)(k, a, 0, 0) }
func scaleOld(k *kind, a, b, old uint64) uint64 { return fused(k, a, old, b) }

func leakyRelu(k *kind, a, b, _ uint64) uint64 {
	if k.value(a) >= 0 {
		return a
	}
	return mul(k, a, b, 0)
}

type operation struct {
	// operands has a t for each source that is a tensor, and an s for a scalar.
	name, operands string
	kinds          []*kind
	rule           rule
	ulps           uint64
	countOnly      bool
}

var (
	floats     = []*kind{f16, f32}
	numbers    = append([]*kind{f16, bf16, f32}, integers...)
	wide       = []*kind{f16, bf16, f32, i16, u16, i32, u32, i64, u64}
	withSigns  = []*kind{f16, f32, i8, i16, i32, i64}
	forScalars = []*kind{f16, bf16, f32, i16, i32, i64, u64}
	forFusing  = []*kind{f16, f32, i64, u64}
)

var operations = []operation{
	{name: "Add", operands: "tt", kinds: numbers, rule: add},
	{name: "Sub", operands: "tt", kinds: numbers, rule: sub},
	{name: "Mul", operands: "tt", kinds: wide, rule: mul},
	{name: "Div", operands: "tt", kinds: wide, rule: div},
	{name: "Max", operands: "tt", kinds: numbers, rule: extreme(1)},
	{name: "Min", operands: "tt", kinds: numbers, rule: extreme(-1)},
	{name: "And", operands: "tt", kinds: integers, rule: and},
	{name: "Or", operands: "tt", kinds: integers, rule: or},
	{name: "Xor", operands: "tt", kinds: []*kind{i16, u16}, rule: arithmetic(nil, (*big.Int).Xor), countOnly: true},
	{name: "Not", operands: "t", kinds: slices.Concat(floats, integers), rule: func(k *kind, a, _, _ uint64) uint64 { return a ^ k.all() }},
	{name: "Abs", operands: "t", kinds: withSigns, rule: abs},
	{name: "Neg", operands: "t", kinds: withSigns, rule: neg},
	{name: "Relu", operands: "t", kinds: []*kind{f16, f32, i32, i64}, rule: relu},
	{name: "Prelu", operands: "tt", kinds: floats, rule: leakyRelu},
	{name: "AbsSub", operands: "tt", kinds: floats, rule: then(abs, sub)},
	{name: "AddRelu", operands: "tt", kinds: append(forFusing, i16), rule: then(relu, add)},
	{name: "SubRelu", operands: "tt", kinds: append(forFusing, i16), rule: then(relu, sub)},
	{name: "MulAddDst", operands: "tt", kinds: forFusing, rule: fused},
	{name: "Axpy", operands: "ts", kinds: append(forFusing, bf16), rule: fused},
	{name: "FusedMulAdd", operands: "tt", kinds: append(forFusing, bf16), rule: scaleOld},
	{name: "MulAddRelu", operands: "tt", kinds: forFusing, rule: then(relu, scaleOld)},
	{name: "Adds", operands: "ts", kinds: append(forScalars, i8, u8), rule: add},
	{name: "Subs", operands: "st", kinds: forScalars, rule: sub},
	{name: "Muls", operands: "ts", kinds: forScalars, rule: mul},
	{name: "Divs", operands: "st", kinds: forFusing, rule: div},
	{name: "Maxs", operands: "ts", kinds: append(forScalars, i8, u8), rule: extreme(1)},
	{name: "Mins", operands: "st", kinds: append(forScalars, i8, u8), rule: extreme(-1)},
	{name: "Ands", operands: "ts", kinds: []*kind{i16, u16, i64, u64}, rule: and},
	{name: "Ors", operands: "st", kinds: []*kind{i16, u16, i64, u64}, rule: or},
	{name: "LeakyRelu", operands: "ts", kinds: floats, rule: leakyRelu},
	{name: "ShiftLeft", operands: "ts", kinds: []*kind{u8, i16, u32, i64}, rule: shiftLeft},
	{name: "ShiftRight", operands: "ts", kinds: []*kind{i8, u16, i32, u64}, rule: shiftRight},
	{name: "Sqrt", operands: "t", kinds: floats, rule: function(math.Sqrt)},
	{name: "Reciprocal", operands: "t", kinds: forFusing, rule: func(k *kind, a, _, _ uint64) uint64 { return div(k, k.of(1), a, 0) }},
	{name: "Rsqrt", operands: "t", kinds: floats, rule: function(func(x float64) float64 { return 1 / math.Sqrt(x) }), ulps: 1},
	{name: "Exp", operands: "t", kinds: floats, rule: function(math.Exp), ulps: 1},
	{name: "Ln", operands: "t", kinds: floats, rule: function(math.Log), ulps: 1},
	{name: "Log", operands: "t", kinds: floats, rule: function(math.Log), ulps: 1, countOnly: true},
	{name: "Log2", operands: "t", kinds: floats, rule: function(math.Log2), ulps: 1, countOnly: true},
	{name: "Log10", operands: "t", kinds: floats, rule: function(math.Log10), ulps: 2, countOnly: true},
	{name: "Sin", operands: "t", kinds: floats, rule: function(math.Sin), ulps: 1, countOnly: true},
	{name: "Cos", operands: "t", kinds: floats, rule: function(math.Cos), ulps: 1, countOnly: true},
	{name: "Tan", operands: "t", kinds: floats, rule: function(math.Tan), ulps: 2, countOnly: true},
	{name: "Asin", operands: "t", kinds: floats, rule: function(math.Asin), ulps: 2, countOnly: true},
	{name: "Acos", operands: "t", kinds: floats, rule: function(math.Acos), ulps: 2, countOnly: true},
	{name: "Atan", operands: "t", kinds: floats, rule: function(math.Atan), ulps: 2, countOnly: true},
	{name: "Sinh", operands: "t", kinds: floats, rule: function(math.Sinh), ulps: 2, countOnly: true},
	{name: "Cosh", operands: "t", kinds: floats, rule: function(math.Cosh), ulps: 2, countOnly: true},
	{name: "Tanh", operands: "t", kinds: floats, rule: function(math.Tanh), ulps: 2, countOnly: true},
	{name: "Asinh", operands: "t", kinds: floats, rule: function(math.Asinh), ulps: 2, countOnly: true},
	{name: "Acosh", operands: "t", kinds: floats, rule: function(math.Acosh), ulps: 2, countOnly: true},
	{name: "Atanh", operands: "t", kinds: floats, rule: function(math.Atanh), ulps: 2, countOnly: true},
	{name: "Erf", operands: "t", kinds: floats, rule: function(math.Erf), ulps: 2, countOnly: true},
	{name: "Erfc", operands: "t", kinds: floats, rule: function(math.Erfc), ulps: 2, countOnly: true},
	{name: "Floor", operands: "t", kinds: floats, rule: function(math.Floor), countOnly: true},
	{name: "Ceil", operands: "t", kinds: floats, rule: function(math.Ceil), countOnly: true},
	{name: "Round", operands: "t", kinds: floats, rule: function(math.RoundToEven), countOnly: true},
	{name: "Trunc", operands: "t", kinds: floats, rule: function(math.Trunc), countOnly: true},
	{name: "Frac", operands: "t", kinds: floats, rule: function(func(x float64) float64 { return x - math.Trunc(x) }), countOnly: true},
	{name: "Sign", operands: "t", kinds: append(floats, i64), countOnly: true, rule: func(k *kind, a, _, _ uint64) uint64 { return k.of(float64(k.compare(a, 0) % 2)) }},
}

// sources gives the arguments between the destination and the count. A scalar is 3.
func (o operation) sources() string {
	return map[string]string{"t": "A($)", "tt": "A($), B($)", "ts": "A($), $(3)", "st": "$(3), B($)"}[o.operands]
}

func (o operation) apply(k *kind, m buffer, to, first, second int) {
	a, b := m.a.get(k, first), m.b.get(k, second)
	switch o.operands {
	case "ts":
		b = k.of(3)
	case "st":
		a = k.of(3)
	}
	m.d.set(k, to, o.rule(k, a, b, m.d.get(k, to)))
}

func (o operation) counted(k *kind, count int, code string) trial {
	return trial{typed(k, "%s", code), inputs(k, count), func(m buffer) {
		for i := range count {
			o.apply(k, m, i, i, i)
		}
	}, k, o.ulps}
}

func (o operation) repeated(k *kind, picked mask) trial {
	to, first, second, params := strides{2, 17}, strides{1, 9}, strides{0, 1}, "{2, 1, 0, 17, 9, 1}"
	if o.operands != "tt" {
		second, params = first, "{2, 1, 17, 9}"
	}
	types := "$"
	if o.name == "Axpy" || o.name == "MulAddDst" {
		types = "$, $"
	}
	code := typed(k, "%s%s<%s, %s>(D($), %s, %s, %d, %s)", picked.before, o.name, types, picked.setsMask, o.sources(), picked.argument, picked.repeats, params)
	return trial{code, inputs(k, 8*k.lanes()), func(m buffer) {
		picked.each(k.lanes(), func(repeat, lane int) {
			o.apply(k, m, to.index(k, repeat, lane), first.index(k, repeat, lane), second.index(k, repeat, lane))
		})
	}, k, o.ulps}
}

func TestCountForms(t *testing.T) {
	var trials []trial
	for _, o := range operations {
		for _, k := range o.kinds {
			count := 257 + len(trials)%131
			trials = append(trials, o.counted(k, count, fmt.Sprintf("%s(D($), %s, %d)", o.name, o.sources(), count)))
		}
	}
	try(t, trials)
}

func TestRepeatForms(t *testing.T) {
	var trials []trial
	for i, o := range operations {
		kinds := slices.DeleteFunc(slices.Clone(o.kinds), func(k *kind) bool { return k.bits != 16 && k.bits != 32 })
		if !o.countOnly {
			trials = append(trials, o.repeated(kinds[i%len(kinds)], allMasks[i%len(allMasks)]))
		}
	}
	for _, picked := range allMasks {
		trials = append(trials, operations[0].repeated(f16, picked), operations[0].repeated(i32, picked))
	}
	try(t, append(trials,
		trial{"Add(D(float), A(float), D(float), 64, 5, {1, 1, 1, 0, 8, 0})", inputs(f32, 320), func(m buffer) {
			for i := range 320 {
				m.d.set(f32, i%64, add(f32, m.a.get(f32, i), m.d.get(f32, i%64), 0))
			}
		}, f32, 0},
		trial{code: "Adds(D(int32_t)[64], D(int32_t), 1, 64, 3, {1, 0, 8, 8})", want: func(m buffer) {
			for i := range 192 {
				m.d.set(i32, 64+i, m.d.get(i32, i/64*64+i%8)+1)
			}
		}},
		trial{code: "Add(D(half), A(half), B(half), 0, 3, {}); Add(D(half), A(half), B(half), 9, 0, {}) /* nothing */", want: func(buffer) {}},
	))
}

func named(name string) operation {
	return operations[slices.IndexFunc(operations, func(o operation) bool { return o.name == name })]
}

func TestSpellings(t *testing.T) {
	var trials []trial
	for name, sign := range map[string]string{"Add": "+", "Sub": "-", "Mul": "*", "Div": "/", "And": "&", "Or": "|"} {
		trials = append(trials, named(name).counted(i16, 77, "auto d = D($); d.SetSize(77); d = A($) "+sign+" B($)"))
	}
	slices.SortFunc(trials, func(a, b trial) int { return strings.Compare(a.code, b.code) })
	fromElement := func(code string, rule rule, first bool) trial {
		return trial{code, inputs(f32, 200), func(m buffer) {
			m.d.fill(f32, 99, func(i int) uint64 {
				if first {
					return rule(f32, m.a.get(f32, 135), m.b.get(f32, i), 0)
				}
				return rule(f32, m.a.get(f32, i), m.b.get(f32, 135), 0)
			})
		}, f32, 0}
	}
	try(t, append(trials,
		fromElement("Subs(D(float), A(float), B(float)[135], 99)", sub, false),
		fromElement("Divs<BinaryDefaultType, true, scalar_first>(D(float), A(float)[135], B(float), 99)", div, true),
		named("Muls").counted(f16, 33, "Muls<half, half>(D($), A($), 3, 33)"),
		named("Muls").counted(f16, 1, "Muls(D($), A($), 3.0f, 1)"),
		named("Div").counted(f32, 65, "Div<float, exact>(D($), A($), B($), 65)"),
		named("MulAddRelu").counted(f32, 65, "FusedMulAddRelu(D($), A($), B($), 65)"),
		named("Sin").counted(f32, 31, "auto a = A($); a.SetSize(31); Sin<float, true, defaultSinConfig>(D($), a, C(uint8_t))"),
		named("Xor").counted(u16, 31, "Xor(D($), A($), B($), C(uint8_t), 31)"),
		named("ShiftRight").counted(i32, 64, "ShiftRight(D($), A($), 3, 64, 1, {}, false)"),
		trial{"Mul(A(half), A(half), A(half), 1001)", inputs(f16, 1001), func(m buffer) {
			m.a.fill(f16, 1001, func(i int) uint64 { return mul(f16, m.a.get(f16, i), m.a.get(f16, i), 0) })
		}, f16, 0},
		trial{code: "Add(D(float)[1], A(float), B(float), 0) /* nothing */", want: func(buffer) {}},
	))
}

func TestMixedTypes(t *testing.T) {
	var trials []trial
	for i, k := range integers {
		amount := integers[i&^1]
		for _, o := range []operation{named("ShiftLeft"), named("ShiftRight")} {
			o.operands = "tt"
			shift := o.counted(k, 203, fmt.Sprintf("%s(D($), A($), B(%s), 203)", o.name, amount.name))
			shift.prepare = func(m buffer, _ *rand.Rand) { m.b.fill(k, 203, func(i int) uint64 { return uint64(i % 70) }) }
			trials = append(trials, shift)
		}
	}
	for _, k := range []*kind{i32, u32} {
		trials = append(trials, trial{typed(k, "Mull(A($), D($), A($), B($), 150)"), inputs(k, 150), func(m buffer) {
			for i := range 150 {
				product := u64.wrap(new(big.Int).Mul(k.integer(m.a.get(k, i)), k.integer(m.b.get(k, i))))
				m.a.set(k, i, product)
				m.d.set(k, i, product>>32)
			}
		}, k, 0})
	}
	widening := func(code string, from *kind, rule rule, ulps uint64) trial {
		return trial{code, inputs(from, 192), func(m buffer) {
			m.d.fill(f32, 192, func(i int) uint64 {
				return rule(f32, f32.of(from.value(m.a.get(from, i))), f32.of(from.value(m.b.get(from, i))), m.d.get(f32, i))
			})
		}, f32, ulps}
	}
	saturating := func(k *kind, a, b, _ uint64) uint64 {
		if product := k.value(a) * k.value(b); !math.IsNaN(product) {
			return k.of(max(-65504, min(product, 65504)))
		}
		return 0
	}
	try(t, append(trials,
		widening("MulAddDst(D(float), A(half), B(half), 192)", f16, fused, 0),
		widening("Axpy(D(float), A(half), half(3), 64, 3, {1, 1, 8, 4})", f16, func(k *kind, a, _, old uint64) uint64 { return fused(k, a, k.of(3), old) }, 0),
		widening("ExpSub(D(float), A(half), B(half), 192)", f16, then(function(math.Exp), sub), 1),
		widening("ExpSub(D(float), A(float), B(float), 192)", f32, then(function(math.Exp), sub), 1),
		operation{operands: "tt", rule: saturating}.counted(f16, 300, "SetCtrlSpr<48, 48>(0); Mul(D($), A($), B($), 300)"),
		operation{operands: "tt", rule: saturating}.counted(f16, 300, "SetCtrlSpr<60, 60>(0); ResetCtrlSpr<48, 60>(); Mul(D($), A($), B($), 300)"),
		named("Mul").counted(f16, 300, "SetCtrlSpr<48, 48>(0); SetCtrlSpr<48, 48>(1); Mul(D($), A($), B($), 300)"),
		operation{operands: "tt", rule: flushing(div)}.counted(f32, 300, "Div<$, flushed_quotient>(D($), A($), B($), 300)"),
		operation{operands: "t", rule: flushing(function(math.Sqrt))}.counted(f16, 256, "Sqrt<$, true, flushed_root>(D($), A($), 128, 2, {})"),
	))
}

// The parts are small whole numbers, so that only a quotient or a modulus is rounded.
func TestComplexNumbers(t *testing.T) {
	var trials []trial
	for _, k := range floats {
		prepare := func(m buffer, random *rand.Rand) {
			m.a.fill(k, 200, func(int) uint64 { return k.of(float64(random.IntN(30)*2 - 29)) })
			m.b.fill(k, 200, func(int) uint64 { return k.of(float64(1 + random.IntN(20))) })
		}
		at := func(a area, i int) complex128 { return complex(k.value(a.get(k, 2*i)), k.value(a.get(k, 2*i+1))) }
		one := func(call string, f func(a, b complex128) complex128) {
			trials = append(trials, trial{typed(k, "using Z = Complex<$>; %s", call), prepare, func(m buffer) {
				for i := range 75 {
					z := f(at(m.a, i), at(m.b, i))
					m.d.set(k, 2*i, k.of(real(z)))
					m.d.set(k, 2*i+1, k.of(imag(z)))
				}
			}, k, 0})
		}
		quotient := func(a, b complex128) complex128 {
			above, below := a*cmplx.Conj(b), real(b*cmplx.Conj(b))
			return complex(real(above)/below, imag(above)/below)
		}
		one("Add(D(Z), A(Z), B(Z), 75)", func(a, b complex128) complex128 { return a + b })
		one("Sub(D(Z), A(Z), B(Z), 75)", func(a, b complex128) complex128 { return a - b })
		one("Mul(D(Z), A(Z), B(Z), 75)", func(a, b complex128) complex128 { return a * b })
		one("Div(D(Z), A(Z), B(Z), 75)", quotient)
		one("Muls(D(Z), A(Z), Z(2, -3), 75)", func(a, _ complex128) complex128 { return a * (2 - 3i) })
		trials = append(trials, trial{typed(k, "Abs(D($), A(Complex<$>), 75)"), prepare, func(m buffer) {
			m.d.fill(k, 75, func(i int) uint64 { return k.of(cmplx.Abs(at(m.a, i))) })
		}, k, 0})
	}
	try(t, trials)
}
