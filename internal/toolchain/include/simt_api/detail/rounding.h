// Rounding in each mode: to an integral value, and to fewer significant bits.
#pragma once

#include "base.h"

namespace __simtbox {

// Named as the suffixes of the conversion functions: to nearest even, toward
// zero, down, up, to nearest with ties away from zero, and to odd.
enum class rounding { rn, rz, rd, ru, rna, ro };

template <rounding Mode> __SIMT_SHARED float integral(float x) {
    if constexpr (Mode == rounding::rn) return __builtin_rintf(x);
    if constexpr (Mode == rounding::rz) return __builtin_truncf(x);
    if constexpr (Mode == rounding::rd) return __builtin_floorf(x);
    if constexpr (Mode == rounding::ru) return __builtin_ceilf(x);
    // Adding 0.5 itself would carry the float just below it up to 1.
    if constexpr (Mode == rounding::rna) return __builtin_truncf(x + __builtin_copysignf(0x1.fffffep-2f, x));
    if constexpr (Mode == rounding::ro) return (__builtin_floorf(0.5f * x) + __builtin_ceilf(0.5f * x));
}

// Whether the mode moves an inexact value of this sign away from zero.
template <rounding Mode> __SIMT_SHARED constexpr bool rounds_outward(bool negative) {
    return Mode == rounding::rd ? negative : Mode == rounding::ru ? !negative : false;
}

// Drops the lowest bits of a magnitude. A carry out of a mantissa lands in the
// exponent above it, as it should.
template <rounding Mode, int Dropped, class Bits> __SIMT_SHARED constexpr Bits drop_bits(Bits magnitude, bool negative) {
    constexpr Bits lost = (Bits(1) << Dropped) - 1;
    if constexpr (Mode == rounding::rn) return (magnitude + lost / 2 + (magnitude >> Dropped & 1)) >> Dropped;
    if constexpr (Mode == rounding::rna) return (magnitude + lost / 2 + 1) >> Dropped;
    if constexpr (Mode == rounding::ro) return (magnitude | ((magnitude & lost) + lost)) >> Dropped;
    return (magnitude + select(rounds_outward<Mode>(negative), lost, 0)) >> Dropped;
}

// A value rounded to odd can be rounded again, in any mode, to a format at
// least two bits narrower, with the result of rounding only once.

template <class Integer> __SIMT_SHARED constexpr double odd_double(Integer x) {
    if constexpr (sizeof(x) <= 4) {
        return double(+x);
    } else {
        constexpr uint64_t lost = 0x7ff, exact = uint64_t(1) << 53;
        const uint64_t whole = uint64_t(x), odd = (whole | ((whole & lost) + lost)) & ~lost;
        const bool fits = __is_signed(decltype(+x)) ? whole + exact < 2 * exact : whole < exact;
        return double(decltype(+x)(select(fits, whole, odd)));
    }
}

template <class Number> __SIMT_SHARED constexpr float odd_float(Number x) {
    if constexpr (__is_same(Number, float)) {
        return x;
    } else if constexpr (is_integer<Number>) {
        return odd_float(odd_double(+x));
    } else {
        const double wide = double(x);
        const float nearest = float(wide);
        const bool outside = __builtin_fabs(nearest) > __builtin_fabs(wide);
        return as<float>((bits(nearest) - outside) | (nearest != wide));
    }
}

// Rounds to odd, given the nearest float and one with the sign of what that lacks.
__SIMT_INLINE float odd_from(float nearest, float lost) {
    const uint32_t outside = (bits(lost) ^ bits(nearest)) >> 31;
    return select(__builtin_fabsf(lost) > 0, as<float>((bits(nearest) - outside) | 1), nearest);
}

template <rounding Mode, class Integer> __SIMT_SHARED float integer_to_float(Integer x) {
    if constexpr (Mode == rounding::rn) return float(x);
    constexpr int surplus = 52 - 23;
    const double wide = odd_double(x);
    return float(as<double>(drop_bits<Mode, surplus>(bits(wide), wide < 0) << surplus));
}

// These clamp, and give 0 for NaN. In C++ itself a cast that is out of range is undefined.
__host__ __aicore__ int32_t saturate_to_int32(float) noexcept __asm__("llvm.fptosi.sat.i32.f32");
__host__ __aicore__ uint32_t saturate_to_uint32(float) noexcept __asm__("llvm.fptoui.sat.i32.f32");
__host__ __aicore__ int64_t saturate_to_int64(float) noexcept __asm__("llvm.fptosi.sat.i64.f32");
__host__ __aicore__ uint64_t saturate_to_uint64(float) noexcept __asm__("llvm.fptoui.sat.i64.f32");

template <class Integer> __SIMT_SHARED Integer saturate_to(float x) {
    if constexpr (sizeof(Integer) == 4) return __is_signed(Integer) ? saturate_to_int32(x) : saturate_to_uint32(x);
    else return __is_signed(Integer) ? saturate_to_int64(x) : saturate_to_uint64(x);
}

}  // namespace __simtbox
