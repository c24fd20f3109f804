// The cast of one element, which tensors and registers share. It branches only on what all lanes have in common.
#pragma once

#include "elements.h"

namespace __simtbox {

// What the control register says of results that are out of range, as a set of these bits.
// Scalar code gets it from current_saturation(), in control.h, and passes it to a VF.
enum class saturation : uint32_t { none = 0, integers = 1, floats = 2, keeps_nan = 4, left_to_cast = 8 };

__SIMT_INLINE bool has(saturation set, saturation bit) { return uint32_t(set) & uint32_t(bit); }

// The saturation of a cast that has a wish of its own, which counts only if the register allows.
__SIMT_INLINE saturation with_wish(saturation set, bool saturates) {
    constexpr uint32_t both = uint32_t(saturation::integers) | uint32_t(saturation::floats);
    return saturation(uint32_t(set) | select(saturates & has(set, saturation::left_to_cast), both, 0));
}

// The result of arithmetic, of which only a half's can saturate.
template <class T> __SIMT_INLINE T saturated(T x, saturation set) {
    if constexpr (__is_same(T, half)) {
        if (has(set, saturation::floats)) {
            constexpr uint32_t overflow = half::__format::overflow;
            const uint32_t code = x.__bits, size = code & half::__format::nan;
            return from_code<half>(select(size > overflow, 0u, code - (size == overflow)));
        }
    }
    return x;
}

template <AscendC::RoundMode Mode>
constexpr rounding rounding_of = Mode == AscendC::RoundMode::CAST_FLOOR   ? rounding::rd
                                 : Mode == AscendC::RoundMode::CAST_CEIL  ? rounding::ru
                                 : Mode == AscendC::RoundMode::CAST_ROUND ? rounding::rna
                                 : Mode == AscendC::RoundMode::CAST_TRUNC ? rounding::rz
                                 : Mode == AscendC::RoundMode::CAST_ZERO  ? rounding::rz
                                 : Mode == AscendC::RoundMode::CAST_ODD   ? rounding::ro
                                                                          : rounding::rn;

namespace op {
// Rounds to a whole number of the same type.
template <AscendC::RoundMode Mode> struct truncate {
    template <class T> static __SIMT_INLINE T of(T x) { return T(integral<rounding_of<Mode>>(float(x))); }
};
}  // namespace op

namespace casts {

template <class T> constexpr bool is_int4 = is_one_of<T, int4b_t, int4x2_t>;
template <class T> constexpr bool is_fp4 = is_one_of<T, fp4x2_e2m1_t, fp4x2_e1m2_t>;
template <class T> constexpr bool is_whole = __is_integral(T) || is_int4<T>;
template <class T> constexpr uint64_t highest = ~uint64_t(0) >> (64 - element_bits<T> + (__is_signed(T) || is_int4<T>));
template <class T> constexpr int64_t lowest = __is_unsigned(T) ? 0 : ~int64_t(highest<T>);

// An element's value, in a type of C++'s own.
template <class T> __SIMT_INLINE auto value_of(T x) {
    if constexpr (is_int4<T>) {
        return int(int4b_t(x.__bits));
    } else if constexpr (is_fp4<T>) {
        const int size = x.__bits & 7, quarters = __is_same(T, fp4x2_e1m2_t) ? size : 2 * size + 2 * at_least(size - 4, 0) + 4 * (size == 7);
        return as<float>(bits(0.25f * quarters) | uint32_t(x.__bits & 8) << 28);
    } else if constexpr (__is_same(T, fp8_e8m0_t)) {
        return select(x.__bits == 0xff, not_a_number, as<float>(at_least(uint32_t(x.__bits) << 23, 1u << 22)));
    } else if constexpr (__is_integral(T)) {
        return +x;
    } else {
        return ordered(x);
    }
}

template <class To, class Integer> __SIMT_INLINE To low_bits(Integer x) {
    if constexpr (is_int4<To>) return from_code<To>(x & 15);
    else return To(x);
}

template <class To, class Integer> __SIMT_INLINE To clamped(Integer x) {
    if constexpr (lowest<To> > lowest<Integer>) x = at_least(x, Integer(lowest<To>));
    if constexpr (highest<To> < highest<Integer>) x = at_most(x, Integer(highest<To>));
    return low_bits<To>(x);
}

__host__ __aicore__ int64_t double_to_int64(double) noexcept __asm__("llvm.fptosi.sat.i64.f64");

template <class To> __SIMT_INLINE To clamped_whole(float x) {
    if constexpr (sizeof(To) >= 4) return saturate_to<To>(x);
    else return clamped<To>(saturate_to<int32_t>(x));
}
template <class To> __SIMT_INLINE To clamped_whole(double x) { return clamped<To>(double_to_int64(x)); }

// x is whole, unless it is a double, which is truncated.
template <class To, class Real> __SIMT_INLINE To to_integer(Real x, bool saturates) {
    if (saturates) return clamped_whole<To>(x);
    using Signed = either<sizeof(To) == 8, int64_t, int32_t>;
    constexpr Real period = sizeof(To) == 8 ? 0x1p64 : 0x1p32;
    const Real whole = __builtin_elementwise_trunc(x), rest = whole - __builtin_elementwise_roundeven(whole * (1 / period)) * period;
    const To wrapped = low_bits<To>(clamped_whole<Signed>(select(rest == period / 2, -rest, rest)));
    return pick(__builtin_elementwise_abs(x) == infinity, clamped_whole<To>(x), wrapped);
}

template <rounding Mode> __SIMT_INLINE float double_to_float(double x) {
    const float nearest = float(x);
    if constexpr (Mode == rounding::rn) return nearest;
    if constexpr (Mode == rounding::ro) return odd_float(x);
    const uint32_t inner = bits(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(x));
    const double below = as<float>(inner), above = as<float>(inner + 1);
    if constexpr (Mode == rounding::rna) return select(x - below == above - x, as<float>(inner + 1), nearest);
    return as<float>(inner + (rounds_outward<Mode>(x < 0) & (__builtin_fabs(below) < __builtin_fabs(x))));
}

template <rounding Mode> __SIMT_INLINE double integer_to_double(int64_t x) {
    if constexpr (Mode == rounding::rn) return double(x);
    const uint64_t size = op::abs::of(x), lost = (uint64_t(1) << at_least(11 - __builtin_clzll(size | 1), 0)) - 1;
    const uint64_t push = Mode == rounding::rna ? (lost + 1) / 2 : select(rounds_outward<Mode>(x < 0), lost, 0);
    const double rounded = double((size + push) & ~lost);
    return select(x < 0, -rounded, rounded);
}

// The 4-bit floats have neither infinity nor NaN, and always saturate.
template <class To, rounding Mode> __SIMT_INLINE To to_fp4(float x) {
    constexpr bool even_steps = __is_same(To, fp4x2_e1m2_t);
    const float size = at_most(__builtin_fabsf(x), even_steps ? 1.75f : 6.0f);
    const int binade = even_steps ? 0 : (size >= 2) + (size >= 4);
    const float steps = __builtin_copysignf(size, x) * as<float>(bits(even_steps ? 4.0f : 2.0f) - (binade << 23));
    const uint32_t code = saturate_to<int>(__builtin_fabsf(integral<Mode>(steps))) + 2 * binade;
    return from_code<To>(select(x != x, 0u, code | (bits(x) >> 28 & 8)));
}

// CAST_HYBRID: away from 1, the source's last bits are the threshold above which a number rounds outward.
template <class From> __SIMT_INLINE float dithered_for_hifloat8(From source) {
    constexpr int compared = __is_same(From, half) ? 2 : 14;
    const float x = source;
    const uint32_t threshold = __is_same(From, half) ? (bits(source) & 1) << 1 | 1 : bits(x) & 0x3fff;
    const int exponent = int(bits(x) >> 23 & 0xff) - 127, distance = op::abs::of(exponent);
    const int dropped = 21 + (distance > 7) + (distance > 15);
    const uint32_t fraction = select(exponent == -23, 1u << 31 | (bits(x) << 9 >> 1), bits(x) << (32 - dropped)) >> (32 - compared);
    const float rounded = as<float>(((bits(x) >> dropped) + (fraction >= threshold)) << dropped);
    const bool vanishes = (exponent == -23) & (fraction < threshold);
    return select((distance < 4) | (exponent > 15) | (exponent < -23), x, select(vanishes, 0.0f, rounded));
}

template <class To> __SIMT_INLINE float within_range_of(float x, bool keeps_nan) {
    const float largest = To::__format::widen(To::__format::overflow - 1);
    return select((x != x) & !(keeps_nan & is_one_of<To, fp8_e4m3fn_t, fp8_e5m2_t>), 0.0f, clamp(x, -largest, largest));
}

template <class To, AscendC::RoundMode Mode, class From> __SIMT_INLINE To to_narrow(From source, saturation set) {
    float x;
    if constexpr (Mode == AscendC::RoundMode::CAST_HYBRID && __is_same(To, hifloat8_t)) x = dithered_for_hifloat8(source);
    else if constexpr (is_whole<From> && sizeof(From) <= 2) x = value_of(source);
    else x = odd_float(value_of(source));
    constexpr bool may_overflow = sizeof(From) > sizeof(To) || (__is_same(From, bfloat16_t) && __is_same(To, half));
    if constexpr (may_overflow)
        if (has(set, saturation::floats)) x = within_range_of<To>(x, has(set, saturation::keeps_nan));
    if constexpr (__is_same(To, hifloat8_t)) return To(x);
    else return convert<To, rounding_of<Mode>>(x);
}

}  // namespace casts

// A 4-bit element is in the low half of its byte, on either side. To its own type, a float rounds to a whole number.
template <class To, AscendC::RoundMode Mode, class From> __SIMT_INLINE To cast_element(From x, saturation set) {
    using namespace casts;
    constexpr rounding mode = rounding_of<Mode>;
    if constexpr (is_complex<To>) {
        using Part = decltype(To::real);
        return To(cast_element<Part, Mode>(x.real, set), cast_element<Part, Mode>(x.imag, set));
    } else if constexpr (__is_same(To, From)) {
        if constexpr (is_real_float<To> && Mode != AscendC::RoundMode::CAST_NONE) return op::truncate<Mode>::of(x);
        else return x;
    } else if constexpr (is_whole<To> && is_whole<From>) {
        if constexpr (element_bits<To> > element_bits<From>) return clamped<To>(value_of(x));
        else return pick(has(set, saturation::integers), clamped<To>(value_of(x)), low_bits<To>(value_of(x)));
    } else if constexpr (is_whole<To>) {
        if constexpr (__is_same(From, double)) return to_integer<To>(x, has(set, saturation::integers));
        else return to_integer<To>(integral<mode>(value_of(x)), has(set, saturation::integers));
    } else if constexpr (is_fp4<To>) {
        return to_fp4<To, mode>(value_of(x));
    } else if constexpr (__is_same(To, fp8_e8m0_t)) {
        const float value = value_of(x);
        return from_code<To>(select(value != value, 0xffu, at_most(bits(value) >> 23 & 0xff, 0xfe)));
    } else if constexpr (is_narrow<To>) {
        return to_narrow<To, Mode>(x, set);
    } else if constexpr (is_whole<From> && sizeof(From) >= sizeof(To)) {
        if constexpr (__is_same(To, double)) return integer_to_double<mode>(x);
        else return integer_to_float<mode>(x);
    } else if constexpr (sizeof(From) > sizeof(To)) {
        return double_to_float<mode>(x);
    } else {
        return To(value_of(x));
    }
}

}  // namespace __simtbox
