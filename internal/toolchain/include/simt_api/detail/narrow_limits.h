// std::numeric_limits of the narrow floats. The library forwards const and volatile types to these.
#pragma once
// The members about subnormals are deprecated in C++23.
#pragma clang system_header

#include "vector_types.h"

namespace __simtbox {

// Digits and the exponents are counted as in <cfloat>, and Largest is the code of the largest finite number.
template <class T, int Digits, int MinExponent, int MaxExponent, int MinExponent10, int MaxExponent10, uint32_t Largest>
struct narrow_limits {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false;
    static constexpr bool is_bounded = true, is_modulo = false, is_iec559 = __is_same(T, half);
    static constexpr bool traps = false, tinyness_before = false, has_denorm_loss = false;
    static constexpr bool has_infinity = T::__format::overflow != T::__format::nan, has_quiet_NaN = true;
    static constexpr bool has_signaling_NaN = has_infinity && !__is_same(T, hifloat8_t);
    static constexpr std::float_denorm_style has_denorm = std::denorm_present;
    static constexpr std::float_round_style round_style = std::round_to_nearest;
    static constexpr int radix = 2, digits = Digits, digits10 = (Digits - 1) * 301 / 1000, max_digits10 = 2 + Digits * 301 / 1000;
    static constexpr int min_exponent = MinExponent, min_exponent10 = MinExponent10;
    static constexpr int max_exponent = MaxExponent, max_exponent10 = MaxExponent10;

    __SIMT_SHARED static constexpr T(min)() noexcept { return two_to(MinExponent - 1); }
    __SIMT_SHARED static constexpr T(max)() noexcept { return from_code<T>(Largest); }
    __SIMT_SHARED static constexpr T lowest() noexcept { return from_code<T>(Largest | T::__format::sign); }
    __SIMT_SHARED static constexpr T epsilon() noexcept { return two_to(1 - Digits); }
    __SIMT_SHARED static constexpr T round_error() noexcept { return 0.5f; }
    __SIMT_SHARED static constexpr T denorm_min() noexcept { return from_code<T>(1); }
    __SIMT_SHARED static constexpr T quiet_NaN() noexcept { return from_code<T>(T::__format::nan); }
    // The standard gives 0 for what a type does not have.
    __SIMT_SHARED static constexpr T infinity() noexcept { return from_code<T>(has_infinity ? T::__format::overflow : 0); }
    __SIMT_SHARED static constexpr T signaling_NaN() noexcept {
        return from_code<T>(has_signaling_NaN ? T::__format::overflow | 1 << (Digits - 3) : 0);
    }

private:
    __SIMT_SHARED static constexpr float two_to(int exponent) { return as<float>((127 + exponent) << 23); }
};

// The library's own answer for a vector would be zeros.
struct vector_limits {
    static constexpr bool is_specialized = false, is_signed = false, is_integer = false, is_exact = false, is_bounded = false;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false, is_iec559 = false;
#define __SIMT_NO_LIMIT(name) \
    __host__ __aicore__ __attribute__((unavailable("a vector has no numeric_limits; ask for those of its element"))) static int name();
    __SIMT_NO_LIMIT((min)) __SIMT_NO_LIMIT((max)) __SIMT_NO_LIMIT(lowest) __SIMT_NO_LIMIT(epsilon) __SIMT_NO_LIMIT(infinity)
#undef __SIMT_NO_LIMIT
};

}  // namespace __simtbox

template <> struct std::numeric_limits<half> : __simtbox::narrow_limits<half, 11, -13, 16, -4, 4, 0x7bff> {};
template <> struct std::numeric_limits<bfloat16_t> : __simtbox::narrow_limits<bfloat16_t, 8, -125, 128, -37, 38, 0x7f7f> {};
template <> struct std::numeric_limits<float8_e4m3_t> : __simtbox::narrow_limits<float8_e4m3_t, 4, -5, 9, -1, 2, 0x7e> {};
template <> struct std::numeric_limits<float8_e5m2_t> : __simtbox::narrow_limits<float8_e5m2_t, 3, -13, 16, -4, 4, 0x7b> {};
// Its digits are those that it has near 1.
template <> struct std::numeric_limits<hifloat8_t> : __simtbox::narrow_limits<hifloat8_t, 4, -14, 16, -4, 4, 0x6e> {};

#define __SIMT_NO_LIMITS(Vector) template <> struct std::numeric_limits<Vector> : __simtbox::vector_limits {};
#define __SIMT_FAMILY_HAS_NO_LIMITS(name, Element) __SIMT_NO_LIMITS(name##2) __SIMT_NO_LIMITS(name##3) __SIMT_NO_LIMITS(name##4)
__SIMT_EACH_VECTOR_FAMILY(__SIMT_FAMILY_HAS_NO_LIMITS)
__SIMT_NO_LIMITS(half2) __SIMT_NO_LIMITS(bfloat16x2_t)
__SIMT_NO_LIMITS(float8_e4m3x2_t) __SIMT_NO_LIMITS(float8_e5m2x2_t) __SIMT_NO_LIMITS(hifloat8x2_t)
#undef __SIMT_FAMILY_HAS_NO_LIMITS
#undef __SIMT_NO_LIMITS
