// Circular functions. Angles are counted in half turns, where reducing one is exact.
#pragma once

#include "exponential.h"

namespace __simtbox {

constexpr double pi = 3.141592653589793;

// An angle of pi * (whole + rest), where rounded is whole + rounder and rest is
// at most a little over 1/2. Only the parity of whole matters.
struct half_turns {
    double rounded, rest;
};

__SIMT_INLINE half_turns split_turns(double turns) {
    const double rounded = turns + rounder<double>;
    return {rounded, turns - (rounded - rounder<double>)};
}

// x / pi + phase, for any float. Its products with 26-bit pieces of 1 / pi are
// exact, and so is dropping whole turns from them.
template <class... Pieces> __SIMT_INLINE half_turns sum_turns(double x, double phase, Pieces... pieces) {
    double whole = 0, rest = phase, part, carry;
    ((part = x * pieces, rest += part - 2 * __builtin_rint(0.5 * part),
      carry = __builtin_rint(rest), rest -= carry, whole += carry), ...);
    return {whole + rounder<double>, rest};
}

__SIMT_INLINE half_turns reduce_any(float x, double phase) {
    return sum_turns(x, phase, 0x1.45f3068p-2, 0x1.7272208p-28, 0x1.4a7f098p-55, 0x1.57d1f5p-81, 0x1.a6ee068p-108,
                     0x1.6c52b3p-134, 0x1.3c439p-161, 0x1.07f9458p-187);
}

// The same below 2^24, where two pieces are enough.
__SIMT_INLINE half_turns reduce_small(float x, double phase) {
    half_turns angle = split_turns(x * 0x1.45f306dp-2 + phase);
    angle.rest += x * 0x1.9391054a7f09dp-31;
    return angle;
}

template <bool Precise = false> __SIMT_INLINE double sine(half_turns angle) {
    const double squared = angle.rest * angle.rest;
    const double value = angle.rest * (Precise ? precise_sinpi_ratio(squared) : sinpi_ratio(squared));
    return as<double>(bits(value) ^ bits(angle.rounded) << 63);
}

__SIMT_OUTLINE double precise_sine(float x, double phase) { return sine<true>(reduce_any(x, phase)); }

// The phase that leaves every angle as it is, -0 included, and the one that gives the cosine.
constexpr double sine_phase = -0.0, cosine_phase = 0.5;

// sin(x + pi * phase).
template <bool Precise = false> __SIMT_INLINE double sine(float x, double phase) {
    if (__builtin_expect(__builtin_fabsf(x) >= 0x1p24f, false)) return precise_sine(x, phase);
    return sine<Precise>(reduce_small(x, phase));
}

// sin(pi * (x + phase)), which the device gives as NaN once pi * x overflows.
__SIMT_INLINE double sine_of_turns(float x, double phase) {
    const float within_turn = x - 2 * __builtin_truncf(0.5f * x) + (x * float(pi)) * 0;
    const double value = sine(split_turns(within_turn + phase));
    return select(value == 0, __builtin_copysign(0.0, phase == 0 ? x : 1), value);
}

// The angle of the point (x, y), for y >= 0. Two infinities give NaN.
__SIMT_INLINE double angle_of(double y, double x) {
    const double size = __builtin_fabs(x);
    const bool steep = y > size;
    const double slope = select(steep, size, y) / select(steep, y, size), flat = slope * atan_ratio(slope * slope);
    const double acute = select(steep, pi / 2 - flat, flat);
    return select(x < 0, pi - acute, acute);
}

__SIMT_INLINE float atan2(float y, float x) {
    const float height = __builtin_fabsf(y);
    const bool diagonal = height == __builtin_fabsf(x);
    const float run = select(diagonal, __builtin_copysignf(1, x), x);
    const float rise = select(diagonal & (y != 0), 1.0f, height);
    return __builtin_copysignf(angle_of(rise, run), y);
}

// The other side of a right triangle whose hypotenuse is 1.
__SIMT_INLINE double other_side(double x) { return __builtin_sqrt(1 - x * x); }

}  // namespace __simtbox
