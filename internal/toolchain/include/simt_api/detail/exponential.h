// Exponentials and logarithms. The float forms are the fast ones. The double
// forms have bits to spare for the functions that are built on them.
#pragma once

#include "coefficients.h"

namespace __simtbox {

constexpr double ln_2 = 0.6931471805599453, log2_e = 1.4426950408889634;
constexpr double log2_10 = 3.321928094887362, log10_2 = 0.3010299956639812;

// Adding this rounds a number to an integer, which is then in the sum's low bits.
template <class T> constexpr T rounder = sizeof(T) == 4 ? 0x1.8p23 : 0x1.8p52;

// ln 2 in two parts, of which the first times an exponent is exact.
constexpr float ln_2_high = 0x1.62e4p-1f, ln_2_low = 0x1.7f7d1cp-20f;

// x * 2^n, for n + rounder. Two steps reach the subnormals with one rounding.
__SIMT_INLINE float scale_up(float x, float rounded) {
    const uint32_t first = bits(rounded) >> 1 << 23, second = (bits(rounded) << 23) - first;
    return x * as<float>(first + bits(1.0f)) * as<float>(second + bits(1.0f));
}

__SIMT_INLINE float exp(float x) {
    const float rounded = x * float(log2_e) + rounder<float>, n = rounded - rounder<float>;
    const float high = x - n * ln_2_high, low = n * ln_2_low, rest = high - low;
    const float result = scale_up(1 + (high + (rest * rest * exp_tail(rest) - low)), rounded);
    return select(x < -104, 0.0f, select(x > 89, infinity, result));
}

__SIMT_INLINE float exp2(float x) {
    const float rounded = x + rounder<float>, rest = x - (rounded - rounder<float>);
    const float result = scale_up(1 + rest * exp2_tail(rest), rounded);
    return select(x < -151, 0.0f, select(x > 129, infinity, result));
}

// 2^x + offset. An offset of -1 loses no bits near 0. Far beyond float's range it levels off.
__SIMT_INLINE double exp2(double x, double offset = -0.0) {
    x = clamp(x, -500, 500);
    const double rounded = x + rounder<double>, rest = x - (rounded - rounder<double>);
    const double scale = as<double>((bits(rounded) << 52) + bits(1.0));
    return (scale + offset) + scale * rest * exp2_tail(rest);
}

__SIMT_INLINE double exp(double x) { return exp2(x * log2_e); }
__SIMT_INLINE double expm1(double x) { return exp2(x * log2_e, -1); }

// A positive number as 2^exponent * (1 + fraction), with 1 + fraction between the square roots of 1/2 and 2.
template <class T> struct factors {
    T exponent, fraction;
};

template <class T> __SIMT_INLINE factors<T> split_normal(T x) {
    constexpr int mantissa_bits = sizeof(T) == 4 ? 23 : 52;
    constexpr auto one = bits(T(1)), least = bits(T(0.7071067811865476)), mantissa = (bits_of<T>(1) << mantissa_bits) - 1;
    const auto shifted = bits(x) + (one - least);
    return {as<T>(shifted >> mantissa_bits | bits(rounder<T>)) - (rounder<T> + (one >> mantissa_bits)),
            as<T>((shifted & mantissa) + least) - 1};
}

__SIMT_INLINE factors<float> split(float x) {
    const bool subnormal = x < smallest_normal;
    const auto [exponent, fraction] = split_normal(x * select(subnormal, 0x1p23f, 1));
    return {exponent - select(subnormal, 23.0f, 0), fraction};
}

// fraction - log(1 + fraction), which is small, and so are its rounding errors.
template <class T> __SIMT_INLINE T excess_of(T fraction) {
    const T ratio = fraction / (2 + fraction), squared = ratio * ratio, first_term = T(0.5) * fraction * fraction;
    return first_term - ratio * (first_term + squared * log_tail(squared));
}

// Any logarithm of x, given what it is if x is positive and finite.
template <class T> __SIMT_INLINE T complete_logarithm(T x, T ordinary) {
    return select(x > 0, select(x < infinity, ordinary, x), select(x == 0, T(-infinity), not_a_number));
}

__SIMT_INLINE float log(float x) {
    const auto [exponent, fraction] = split(x);
    return complete_logarithm(x, exponent * ln_2_high + (fraction - (excess_of(fraction) - exponent * ln_2_low)));
}

__SIMT_INLINE double log(double x) {
    const auto [exponent, fraction] = split_normal(x);
    return complete_logarithm(x, exponent * ln_2 + (fraction - excess_of(fraction)));
}

__SIMT_INLINE float log2(float x) {
    // The leading 12 bits of two factors have an exact product.
    constexpr float log2_e_high = 0x1.714p0f, log2_e_low = log2_e - log2_e_high;
    const auto [exponent, fraction] = split(x);
    const float excess = excess_of(fraction), whole = fraction - excess;
    const float high = as<float>(bits(whole) & 0xfffff000), low = (fraction - high) - excess;
    return complete_logarithm(x, exponent + (high * log2_e_high + (low * log2_e_high + whole * log2_e_low)));
}

__SIMT_INLINE double precise_log2(float x) {
    const auto [exponent, fraction] = split(x);
    const double ratio = fraction / (2.0 + fraction);
    return complete_logarithm(x, exponent) + ratio * log2_ratio(ratio * ratio);
}

__SIMT_INLINE double log1p(double x) { return select(__builtin_fabs(x) < 0x1p-18, x * (1 - 0.5 * x), log(1 + x)); }

__SIMT_INLINE float pow(float x, float y) {
    const float size = __builtin_fabsf(x), power = exp2(y * precise_log2(size));
    const bool whole = __builtin_truncf(y) == y, odd = whole & (__builtin_truncf(0.5f * y) != 0.5f * y);
    const bool one = (y == 0) | (x == 1) | ((size == 1) & (__builtin_fabsf(y) == infinity));
    const bool complex = (x < 0) & (size < infinity) & !whole;
    return select(one, 1.0f, select(complex, not_a_number, select(odd, __builtin_copysignf(power, x), power)));
}

}  // namespace __simtbox
