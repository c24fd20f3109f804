package vectors_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// control is what the control register says of results that are out of range.
type control struct {
	code                                string
	wraps, floatsSaturate, keepsTheNaNs bool
}

func cast(to, from *kind, code uint64, mode string, set control) uint64 {
	x := from.value(code)
	switch {
	case !to.isFloat():
		return castToInteger(to, from, code, mode, set)
	case to == from:
		return to.of(roundToWhole(x, mode))
	case to == f64:
		modes := map[string]big.RoundingMode{"FLOOR": big.ToNegativeInf, "CEIL": big.ToPositiveInf, "ROUND": big.ToNearestAway, "TRUNC": big.ToZero}
		rounded, _ := new(big.Float).SetMode(modes[mode]).SetPrec(53).SetInt(from.integer(code)).Float64()
		return to.of(rounded)
	case to.bits == 4 || set.floatsSaturate:
		if math.IsNaN(x) && (!set.keepsTheNaNs || to != e4m3 && to != e5m2) {
			return 0
		}
		largest := to.value(to.top - 1)
		x = max(-largest, min(x, largest))
	}
	return to.round(x, mode)
}

func castToInteger(to, from *kind, code uint64, mode string, set control) uint64 {
	whole, x := from.integer(code), from.value(code)
	if math.IsNaN(x) {
		return 0
	} else if from.isFloat() {
		big.NewFloat(roundToWhole(max(-math.MaxFloat64, min(x, math.MaxFloat64)), mode)).Int(whole)
	}
	if !set.wraps || math.IsInf(x, 0) || !from.isFloat() && to.bits > from.bits {
		return to.clamp(whole)
	}
	return to.wrap(whole)
}

// castInputs adds to the usual ones the numbers at, and next to, the ties between two of the destination's.
func castInputs(to, from *kind, count int) func(buffer, *rand.Rand) {
	return func(m buffer, random *rand.Rand) {
		m.a.fill(from, count, func(i int) uint64 {
			if ends := from.ends(); i < len(ends) {
				return ends[i]
			} else if from.bits <= 8 {
				return uint64(i)
			} else if i%2 == 0 {
				return from.any(random)
			}
			near := to.any(random)
			tie := from.of((to.value(near) + to.value((near+1)&to.all())) / 2)
			if to == f64 {
				tie = (random.Uint64()>>random.IntN(10))&^0x3ff | 0x200>>random.IntN(4)
			}
			return tie + uint64(random.IntN(3)) - 1
		})
	}
}

func castTrial(to, from *kind, mode string, set control) trial {
	const count = 602
	code := fmt.Sprintf("%sCast(D(%s), A(%s), RoundMode::CAST_%s, %d)", set.code, to.name, from.name, mode, count)
	return trial{code, castInputs(to, from, count), func(m buffer) {
		m.d.fill(to, count, func(i int) uint64 { return cast(to, from, m.a.get(from, i), mode, set) })
	}, to, 0}
}

const usualModes = "RINT FLOOR CEIL ROUND TRUNC"

var castPairs = []struct {
	from  *kind
	to    []*kind
	modes string
}{
	{i4, []*kind{i16, f16, bf16}, "NONE"}, {i8, []*kind{i16, f16, i32}, "NONE"}, {u8, []*kind{u16, f16, u32}, "NONE"},
	{e2m1, []*kind{bf16}, "NONE"}, {e1m2, []*kind{bf16}, "NONE"}, {hif8, []*kind{f16, f32}, "NONE"},
	{e5m2, []*kind{f32}, "NONE"}, {e4m3, []*kind{f32}, "NONE"},
	{i16, []*kind{i4, u8, i32, u32, f32}, "NONE"}, {i16, []*kind{f16}, usualModes}, {u16, []*kind{u8, u32}, "NONE"},
	{f16, []*kind{i4, i8, u8, i16, bf16, i32}, usualModes}, {f16, []*kind{hif8}, "ROUND"}, {f16, []*kind{f32}, "NONE"},
	{bf16, []*kind{e2m1, e1m2, f16, i32}, usualModes}, {bf16, []*kind{f32}, "NONE"},
	{i32, []*kind{u8, i16, u16, i64}, "NONE"}, {i32, []*kind{f32}, usualModes}, {u32, []*kind{u8, i16, u16}, "NONE"},
	{f32, []*kind{hif8}, "ROUND"}, {f32, []*kind{e5m2, e4m3}, "RINT"}, {f32, []*kind{f16}, "ODD NONE"},
	{f32, []*kind{i16, f16, bf16, i32, f32, i64}, usualModes},
	{i64, []*kind{i32}, "NONE"}, {i64, []*kind{f32, f64}, usualModes},
	{f64, []*kind{bf16, f32}, usualModes}, {f64, []*kind{i32, i64}, "TRUNC"},
}

func TestCasts(t *testing.T) {
	wrapping := control{code: "SetCtrlSpr<59, 59>(1); ", wraps: true}
	saturating := control{code: "SetCtrlSpr<48, 48>(0); ", floatsSaturate: true}
	var trials []trial
	for _, pairs := range castPairs {
		for _, to := range pairs.to {
			modes := strings.Fields(pairs.modes)
			for _, mode := range modes {
				trials = append(trials, castTrial(to, pairs.from, mode, control{}))
			}
			if mode := modes[len(trials)%len(modes)]; !to.isFloat() {
				trials = append(trials, castTrial(to, pairs.from, mode, wrapping))
			} else if to.bits <= 16 && (to.bits < pairs.from.bits || pairs.from == bf16) {
				trials = append(trials, castTrial(to, pairs.from, mode, saturating))
			}
		}
	}
	try(t, append(trials,
		castTrial(e4m3, f32, "RINT", control{"SetCtrlSpr<48, 50>(4); ", false, true, true}),
		castTrial(i16, f32, "RINT", control{code: "SetCtrlSpr<59, 60>(1); "}),
		castTrial(i16, f32, "RINT", control{code: "SetCtrlSpr<59, 59>(1); InitSocState(); "}),
	))
}

// dithered rounds to hifloat8 as CAST_HYBRID does. Away from 1, a size goes up if its share of the step, in so many bits, reaches a threshold.
func dithered(x float64, bits int, threshold uint64) uint64 {
	size := math.Abs(x)
	if !(size >= 0x1p-23 && size < 0x1p-3 || size >= 16 && size < 0x1.8p15) {
		return hif8.round(x, "ROUND")
	}
	below, above := hif8.value(hif8.round(size, "FLOOR")), hif8.value(hif8.round(math.Nextafter(size, math.Inf(1)), "CEIL"))
	if share := (size - below) / (min(above, 0x1.8p15) - below); uint64(math.Ldexp(share, bits)) >= threshold {
		below = above
	}
	return hif8.of(math.Copysign(below, x))
}

func TestCastForms(t *testing.T) {
	var trials []trial
	for i, pair := range [][2]*kind{{f32, f16}, {f16, f32}, {i8, f16}, {i4, f16}, {f16, i4}, {i64, i32}} {
		to, from, picked := pair[0], pair[1], allMasks[i]
		if min(to.bits, from.bits) == 4 {
			picked = setLength
		}
		code := fmt.Sprintf("%sCast<%s, %s, %s>(D(%[2]s), A(%[3]s), RoundMode::CAST_CEIL, %[5]s, %d, {2, 1, 17, 5})",
			picked.before, to.name, from.name, picked.setsMask, picked.argument, picked.repeats)
		trials = append(trials, trial{code, castInputs(to, from, 512), func(m buffer) {
			picked.each(min(to.lanes(), from.lanes()), func(repeat, lane int) {
				m.d.set(to, strides{2, 17}.index(to, repeat, lane), cast(to, from, m.a.get(from, strides{1, 5}.index(from, repeat, lane)), "CEIL", control{}))
			})
		}, to, 0})
	}
	respelled := func(code string, tr trial) trial {
		tr.code = code
		return tr
	}
	for _, k := range []*kind{f16, bf16, f32} {
		trials = append(trials, respelled(typed(k, "Truncate<$, RoundMode::CAST_ROUND>(D($), A($), 602)"), castTrial(k, k, "ROUND", control{})))
	}
	for _, k := range floats {
		trials = append(trials, trial{typed(k, "Cast(D(hifloat8_t), A($), RoundMode::CAST_HYBRID, 900)"), inputs(k, 900), func(m buffer) {
			m.d.fill(hif8, 900, func(i int) uint64 {
				code := m.a.get(k, i)
				bits, threshold := 14, code&0x3fff
				if k == f16 {
					bits, threshold = 2, code%2*2+1
				}
				if x := k.value(code); math.Abs(x) >= 0x1p-23 && math.Abs(x) < 0x1p-22 && uint64(math.Ldexp(math.Abs(x), 22+bits)) < threshold {
					return 0
				} else if math.Abs(x) < 0x1p-22 {
					return hif8.round(x, "ROUND")
				}
				return dithered(k.value(code), bits, threshold)
			})
		}, hif8, 0})
	}
	inPlace := func(code string, to, from *kind, offset int) trial {
		return trial{code, inputs(from, 2000), func(m buffer) {
			source := slices.Clone(m.a)
			m.a.fill(to, 992, func(i int) uint64 { return cast(to, from, source.get(from, offset+i), "RINT", control{}) })
		}, to, 0}
	}
	thenCast := func(code string, to, from *kind, rule rule, mode string) trial {
		return trial{code, inputs(from, 256), func(m buffer) {
			m.d.fill(to, 256, func(i int) uint64 {
				return cast(to, from, rule(from, m.a.get(from, i), m.b.get(from, i), 0), mode, control{})
			})
		}, to, 0}
	}
	scaled := func(code string, sum rule, last rule) trial {
		return trial{"SetDeqScale(half(0.3125)); " + code, inputs(i32, 256), func(m buffer) {
			m.d.fill(f16, 256, func(i int) uint64 {
				whole := f32.of(i32.value(sum(i32, m.a.get(i32, i), m.b.get(i32, i), 0)))
				return last(f16, f16.of(f32.value(mul(f32, whole, f32.of(0.3125), 0))), 0, 0)
			})
		}, f16, 0}
	}
	same := func(_ *kind, a, _, _ uint64) uint64 { return a }
	try(t, append(trials,
		respelled("Cast(D(int32_t), A(float), RoundMode(2 + GetBlockIdx() / 100), 602)", castTrial(i32, f32, "FLOOR", control{})),
		respelled("Cast(D(complex32), A(complex64), RoundMode::CAST_ODD, 301)", castTrial(f16, f32, "ODD", control{})),
		respelled("Cast(D(complex64), A(complex32), RoundMode::CAST_NONE, 301)", castTrial(f32, f16, "NONE", control{})),
		respelled("Cast(D(complex64), A(complex64), RoundMode::CAST_CEIL, 301)", castTrial(f32, f32, "CEIL", control{})),
		inPlace("Cast(A(half), A(float), RoundMode::CAST_RINT, 992)", f16, f32, 0),
		inPlace("Cast(A(float), A(half)[992], RoundMode::CAST_NONE, 992)", f32, f16, 992),
		thenCast("MulCast(D(int8_t), A(half), B(half), 256)", i8, f16, mul, "RINT"),
		thenCast("MulCast(D(int32_t), A(int64_t), B(int64_t), 256)", i32, i64, mul, "RINT"),
		thenCast("AddReluCast(D(half), A(float), B(float), 64, 4, {1, 1, 1, 4, 8, 8})", f16, f32, then(relu, add), "RINT"),
		thenCast("SubReluCast(D(int8_t), A(int16_t), B(int16_t), 256)", i8, i16, then(relu, sub), "RINT"),
		thenCast("MulsCast(D(half), A(float), 3.0f, 256)", f16, f32, func(k *kind, a, _, _ uint64) uint64 { return mul(k, a, k.of(3), 0) }, "ROUND"),
		scaled("Cast(D(half), A(int32_t), RoundMode::CAST_NONE, 256)", same, same),
		scaled("CastDequant(D(half), A(int32_t), 256)", same, same),
		scaled("AddDeqRelu(D(half), A(int32_t), B(int32_t), 256)", add, relu),
	))
}
