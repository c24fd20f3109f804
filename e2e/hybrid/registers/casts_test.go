package registers

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var layouts = []string{"ZERO", "ONE", "TWO", "THREE"}

// cast is a pair of types, with the roundings that it has. saturable tells that the C API has a form with _sat.
type cast struct {
	from, to  element
	modes     []rounding
	saturable bool
}

func casts() []cast {
	none := []rounding{lossless}
	all := []cast{
		{f32, f16, append(roundings[:5:5], toOdd), true}, {f32, e5m2, roundings[:1], true}, {f32, e4m3, roundings[:1], true},
		{f32, hif8, roundings[1:2], true}, {f16, hif8, roundings[1:2], true}, {f16, i4x2, roundings[:4], true},
		{bf16, e2m1, roundings[:4], false}, {bf16, e1m2, roundings[1:], false}, {bf16, e8m0, none, false}, {i16, i4x2, none, false},
		{f32, i64x2, roundings[2:3], true}, {i64x2, f32, roundings[3:4], false}, {i32, i64x2, none, false}, {i64x2, i32, none, true},
	}
	add := func(modes []rounding, saturable bool, pairs ...element) {
		for pair := range slices.Chunk(pairs, 2) {
			all = append(all, cast{pair[0], pair[1], modes, saturable})
		}
	}
	add(roundings, true, f32, bf16, f32, i16, f32, i32, f32, i64, f16, i8, f16, u8, f16, i16, bf16, f16, bf16, i32)
	add(roundings, false, f16, i32, f16, bf16, i16, f16, i32, f32, i64, f32)
	add([]rounding{lossless, lossless}, true, i16, u8, u16, u8, i32, u8, i32, i16, i32, u16, u32, u8, u32, i16, u32, u16, i64, i32)
	add([]rounding{lossless, lossless}, false, f16, f32, bf16, f32, hif8, f16, hif8, f32, e4m3, f32, e5m2, f32, e8m0, bf16, e1m2, bf16, e2m1, bf16,
		i4x2, bf16, i4x2, f16, i4x2, i16, i8, f16, i8, i16, i8, i32, u8, f16, u8, u16, u8, u32, i16, f32, i16, i32, i16, u32, u16, u32, i32, i64)
	return all
}

func (c cast) convert(code uint64, mode rounding, wish bool, setting control) uint64 {
	x, isWhole := c.from.real(code), c.to.kind == signed || c.to.kind == unsigned
	if !isWhole {
		mayOverflow := c.to.kind == floating && (c.from.size > c.to.size && c.to.size < 4 || c.from.name == bf16.name && c.to.name == f16.name)
		if mayOverflow && (setting == floatsSaturate || setting == castsChoose && wish) {
			x = c.to.saturated(x)
		}
		return c.to.rounded(x, mode)
	}
	least, greatest := c.to.extremes()
	value, saturates := c.from.exact(code), setting == initial || setting == floatsSaturate || setting == castsChoose && wish
	switch {
	case math.IsNaN(x):
		return 0
	case math.IsInf(x, 0):
		return map[bool]uint64{true: least, false: greatest}[x < 0]
	case c.from.kind == floating || c.from.kind == listed:
		value, _ = big.NewFloat(mode.toWhole(x)).Int(nil)
	case c.to.size > c.from.size:
		saturates = true
	}
	switch {
	case saturates && value.Cmp(c.to.exact(least)) < 0:
		return least
	case saturates && value.Cmp(c.to.exact(greatest)) > 0:
		return greatest
	}
	return value.And(value, new(big.Int).SetUint64(c.to.ones())).Uint64()
}

// useListedValues keeps to the values that the tests know of a listed type.
func (c cast) useListedValues(in *input, r *rand.Rand) {
	values := slices.Concat(slices.Sorted(maps.Values(c.from.values)), slices.Sorted(maps.Values(c.to.values)))
	for i := 0; i < c.from.lanes() && len(values) > 0; i++ {
		c.from.put(in.a, i, c.from.code(values[r.IntN(len(values))])|unless(!c.from.packed, c.from.code(values[r.IntN(len(values))])<<4))
	}
}

// places is the number of elements that take part. A pair of 4-bit ones counts as one.
func (c cast) places() int {
	if c.from.packed || c.to.packed {
		return 64
	}
	return min(c.from.lanes(), c.to.lanes())
}

func (c cast) slots() int { return max(c.from.lanes(), c.to.lanes()) / c.places() }

func (c cast) expect(in *input, out *output, slot int, convert func(code uint64) uint64) {
	out.fill(c.to, 0, func(int) uint64 { return 0 })
	for place := range c.places() {
		from, to := place*c.from.lanes()/c.places(), place*c.to.lanes()/c.places()
		if c.from.stride() < c.to.stride() {
			from += slot
		} else if c.to.stride() < c.from.stride() {
			to += slot
		}
		switch code := c.from.at(in.a, from); {
		case !in.m.enables(c.from, from):
		case c.from.packed:
			out.set(c.to, 0, to, convert(code&15))
			out.set(c.to, 0, to+1, convert(code>>4))
		case c.to.packed:
			out.set(c.to, 0, to, convert(code)|convert(c.from.at(in.a, from+1))<<4)
		case c.to.kind == floating:
			out.setFloat(c.to, to, c.to.real(convert(code)), 0)
		default:
			out.set(c.to, 0, to, convert(code))
		}
	}
}

func TestCasts(t *testing.T) {
	var trials []trial
	for _, c := range casts() {
		for _, mode := range c.modes {
			// The forms, slots and wishes take turns, at rates that let each meet the others.
			turn := len(trials)
			slot, wish := (turn+turn/4)%c.slots(), c.saturable && turn%3 != 0
			call := fmt.Sprintf("static constexpr CastTrait trait{RegLayout::%s, SatMode::%s, MaskMergeMode::ZEROING, RoundMode::%s}; Cast<%s, T, trait>",
				layouts[slot], map[bool]string{true: "SAT", false: "NO_SAT"}[wish], mode.name, c.to.name)
			if hasName := c.from.short != "" && c.to.short != "" && (c.from.name != i16.name || !c.to.packed); turn%2 == 0 && hasName && c.from.inC() && c.to.inC() {
				call = "asc_" + c.from.short + "2" + c.to.short + mode.suffix + map[bool]string{true: "_sat"}[wish] + []string{"", "_v2", "_v3", "_v4"}[slot]
			}
			tr := trial{c.from, c.to.register() + " result; " + call + "(result, a, m); keep(out, result);", c.useListedValues, func(in *input, out *output) {
				c.expect(in, out, slot, func(code uint64) uint64 { return c.convert(code, mode, wish, in.control) })
			}}
			if !c.to.packed {
				tr = tr.usesOnlyEnabled()
			}
			trials = append(trials, tr)
		}
	}
	runTrials(t, append(trials, fusedCasts()...))
}

func fusedCasts() (trials []trial) {
	for i, call := range []string{"MulsCast", "MulsCast<half, T, T, RegLayout::ONE>", "asc_muls", "asc_muls_v2"} {
		c := cast{from: f32, to: f16}
		trials = append(trials, trial{t: f32, code: "RegTensor<half> result; " + call + "(result, a, s, m); keep(out, result);", want: func(in *input, out *output) {
			c.expect(in, out, i%2, func(code uint64) uint64 {
				return c.convert(f32.code(f32.real(code)*f32.real(f32.at(in.b, 0))), away, false, in.control)
			})
		}})
	}
	for i, call := range []string{"ExpSub", "ExpSub<float, T, RegLayout::ONE>", "asc_exp_sub", "asc_exp_sub_v2", "FusedExpSub"} {
		t := of(f16, f32)[i/4]
		trials = append(trials, trial{t: t, code: "RegTensor<float> result; " + call + "(result, a, b, m); keep(out, result);", want: func(in *input, out *output) {
			for place := range f32.lanes() {
				from := place*t.lanes()/f32.lanes() + i%2
				power := float32(t.real(t.at(in.a, from)) - t.real(t.at(in.b, from)))
				out.setFloat(f32, place, f32.real(unless(!in.m.enables(t, from), f32.code(math.Exp(float64(power))))), 1)
			}
		}})
	}
	return trials
}
