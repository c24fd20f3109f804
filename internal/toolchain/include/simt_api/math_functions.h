// Float and integer mathematics. Nearly all of it is straight-line arithmetic
// without tables, so that it runs on several lanes at once like any other code.
#pragma once

#include "detail/arithmetic.h"
#include "detail/special.h"

// Classes and signs.

#define __SIMT_CLASSIFY(Result, name, ...) \
    template <class T, class = __simtbox::when<__simtbox::is_scalar<T>>> __SIMT_INLINE Result name(T value) { \
        const __simtbox::either<(sizeof(T) > 4), double, float> x = value;                                    \
        return __VA_ARGS__;                                                                                   \
    }
__SIMT_CLASSIFY(bool, isnan, x != x)
__SIMT_CLASSIFY(bool, isinf, __builtin_elementwise_abs(x) == __simtbox::infinity)
__SIMT_CLASSIFY(bool, isfinite, __builtin_elementwise_abs(x) < __simtbox::infinity)
__SIMT_CLASSIFY(int, signbit, __simtbox::bits(x) >> (8 * sizeof(x) - 1))
#undef __SIMT_CLASSIFY

__SIMT_INLINE float fabsf(float x) { return __builtin_fabsf(x); }
// The device compares y with zero, and does not read its sign bit.
__SIMT_INLINE float copysignf(float x, float y) { return __simtbox::select(y >= 0, fabsf(x), -fabsf(x)); }
__SIMT_INLINE float fmaxf(float x, float y) { return __simtbox::larger(x, y); }
__SIMT_INLINE float fminf(float x, float y) { return __simtbox::smaller(x, y); }
__SIMT_INLINE float fdimf(float x, float y) { return __simtbox::select(x <= y, 0.0f, x - y); }

// Rounding.

__SIMT_INLINE float truncf(float x) { return __builtin_truncf(x); }
__SIMT_INLINE float floorf(float x) { return __builtin_floorf(x); }
__SIMT_INLINE float ceilf(float x) { return __builtin_ceilf(x); }
__SIMT_INLINE float rintf(float x) { return __builtin_rintf(x); }
__SIMT_INLINE float nearbyintf(float x) { return rintf(x); }
__SIMT_INLINE float roundf(float x) { return __simtbox::integral<__simtbox::rounding::rna>(x); }
__SIMT_INLINE long long llrintf(float x) { return __simtbox::saturate_to<int64_t>(rintf(x)); }
__SIMT_INLINE long long llroundf(float x) { return __simtbox::saturate_to<int64_t>(roundf(x)); }
__SIMT_INLINE int64_t lrintf(float x) { return llrintf(x); }
__SIMT_INLINE int64_t lroundf(float x) { return llroundf(x); }

// A float's parts.

__SIMT_INLINE float modff(float x, float* n) {
    *n = truncf(x);
    return __builtin_copysignf(__simtbox::select(isinf(x), 0.0f, x - truncf(x)), x);
}
__SIMT_INLINE float ldexpf(float x, int exp) { return __simtbox::ldexp(x, exp); }
__SIMT_INLINE float scalbnf(float x, int32_t n) { return __simtbox::ldexp(x, n); }
__SIMT_INLINE float scalblnf(float x, int64_t n) { return __simtbox::ldexp(x, n); }
__SIMT_INLINE float frexpf(float x, int* exp) {
    const int exponent = __simtbox::select(isfinite(x) & (x != 0), __simtbox::exponent_of(x) + 1, 0);
    *exp = exponent;
    return ldexpf(x, -exponent);
}
__SIMT_INLINE int ilogbf(float x) {
    return __simtbox::select(isinf(x), INT32_MAX, __simtbox::select(fabsf(x) > 0, __simtbox::exponent_of(x), INT32_MIN));
}
__SIMT_INLINE float logbf(float x) { return __simtbox::complete_logarithm<float>(fabsf(x), __simtbox::exponent_of(x)); }
// On the device an infinity steps down whatever y is.
__SIMT_INLINE float nextafterf(float x, float y) {
    using namespace __simtbox;
    const bool outward = ((x < y) == (x > 0)) & !isinf(x);
    const float next = select(x == 0, __builtin_copysignf(0x1p-149f, y), as<float>(bits(x) + select(outward, 1, -1)));
    return select((x != x) | (y != y), not_a_number, select((x == y) & !isinf(x), y, next));
}

// Products, quotients and roots.

__SIMT_INLINE float fmaf(float x, float y, float z) { return __simtbox::fused<float>(x, y, z); }
__SIMT_INLINE float fdividef(float x, float y) { return x / y; }
__SIMT_INLINE float fmodf(float x, float y) { return __builtin_copysignf(__simtbox::modulo(fabsf(x), fabsf(y)), x); }
__SIMT_INLINE float remainderf(float x, float y) { return __simtbox::divide(x, y).remainder; }
__SIMT_INLINE float remquof(float x, float y, int* quo) {
    const __simtbox::division result = __simtbox::divide(x, y);
    *quo = result.quotient;
    return result.remainder;
}
__SIMT_INLINE float sqrtf(float x) { return __builtin_sqrtf(x); }
__SIMT_INLINE float rsqrtf(float x) { return __simtbox::rsqrt(x); }
__SIMT_INLINE float cbrtf(float x) { return __builtin_copysignf(__simtbox::exp2(__simtbox::precise_log2(fabsf(x)) * (1.0 / 3)), x); }
__SIMT_INLINE float rcbrtf(float x) { return __builtin_copysignf(__simtbox::exp2(__simtbox::precise_log2(fabsf(x)) * (-1.0 / 3)), x); }
__SIMT_INLINE float hypotf(float x, float y) { return __simtbox::norm(x, y); }
__SIMT_INLINE float rhypotf(float x, float y) { return 1 / __simtbox::norm(x, y); }
__SIMT_INLINE float norm3df(float a, float b, float c) { return __simtbox::norm(a, b, c); }
__SIMT_INLINE float rnorm3df(float a, float b, float c) { return 1 / __simtbox::norm(a, b, c); }
__SIMT_INLINE float norm4df(float a, float b, float c, float d) { return __simtbox::norm(a, b, c, d); }
__SIMT_INLINE float rnorm4df(float a, float b, float c, float d) { return 1 / __simtbox::norm(a, b, c, d); }
__SIMT_INLINE float normf(int n, const float* a) { return __simtbox::norm_of_array(n, a); }
__SIMT_INLINE float rnormf(int n, const float* a) { return 1 / __simtbox::norm_of_array(n, a); }

// Exponentials and logarithms.

__SIMT_INLINE float expf(float x) { return __simtbox::exp(x); }
__SIMT_INLINE float exp2f(float x) { return __simtbox::exp2(x); }
__SIMT_INLINE float exp10f(float x) { return __simtbox::exp2(x * __simtbox::log2_10); }
__SIMT_INLINE float expm1f(float x) { return __builtin_copysignf(__simtbox::expm1(x), x); }
__SIMT_INLINE float powf(float x, float y) { return __simtbox::pow(x, y); }
__SIMT_INLINE float logf(float x) { return __simtbox::log(x); }
__SIMT_INLINE float log2f(float x) { return __simtbox::log2(x); }
__SIMT_INLINE float log10f(float x) { return __simtbox::precise_log2(x) * __simtbox::log10_2; }
__SIMT_INLINE float log1pf(float x) { return __simtbox::log1p(x); }

// Circular functions.

__SIMT_INLINE float sinf(float x) { return __simtbox::sine(x, __simtbox::sine_phase); }
__SIMT_INLINE float cosf(float x) { return __simtbox::sine(x, __simtbox::cosine_phase); }
__SIMT_INLINE float tanf(float x) { return __simtbox::sine(x, __simtbox::sine_phase) / __simtbox::sine(x, __simtbox::cosine_phase); }
__SIMT_INLINE float sinpif(float x) { return __simtbox::sine_of_turns(x, __simtbox::sine_phase); }
__SIMT_INLINE float cospif(float x) { return __simtbox::sine_of_turns(x, __simtbox::cosine_phase); }
__SIMT_INLINE float tanpif(float x) {
    return __simtbox::sine_of_turns(x, __simtbox::sine_phase) / __simtbox::sine_of_turns(x, __simtbox::cosine_phase);
}
__SIMT_INLINE void sincosf(float x, float* s, float* c) { *s = sinf(x), *c = cosf(x); }
__SIMT_INLINE void sincospif(float x, float* s, float* c) { *s = sinpif(x), *c = cospif(x); }
__SIMT_INLINE float asinf(float x) { return __builtin_copysignf(__simtbox::angle_of(fabsf(x), __simtbox::other_side(x)), x); }
__SIMT_INLINE float acosf(float x) { return __simtbox::angle_of(__simtbox::other_side(x), x); }
__SIMT_INLINE float atanf(float x) { return __builtin_copysignf(__simtbox::angle_of(fabsf(x), 1), x); }
__SIMT_INLINE float atan2f(float y, float x) { return __simtbox::atan2(y, x); }

// Hyperbolic functions.

__SIMT_INLINE float sinhf(float x) {
    const double less_one = __simtbox::expm1(fabsf(x));
    return __builtin_copysignf(0.5 * (less_one + less_one / (less_one + 1)), x);
}
__SIMT_INLINE float coshf(float x) {
    const double power = __simtbox::exp(double(x));
    return 0.5 * (power + 1 / power);
}
__SIMT_INLINE float tanhf(float x) {
    const double bounded = __simtbox::clamp(x, -9.25f, 9.25f);
    return bounded * __simtbox::tanh_ratio(bounded * bounded);
}
__SIMT_INLINE float asinhf(float x) {
    const double size = fabsf(x), rise = size * size / (1 + __builtin_sqrt(1 + size * size));
    return __simtbox::select(isinf(x), x, __builtin_copysignf(__simtbox::log1p(size + rise), x));
}
__SIMT_INLINE float acoshf(float x) { return __simtbox::log(x + __builtin_sqrt(__simtbox::select(x < 1, -1.0, double(x) * x - 1))); }
__SIMT_INLINE float atanhf(float x) {
    const double size = fabsf(x);
    return __builtin_copysignf(0.5 * __simtbox::log1p(2 * size / (1 - size)), x);
}

// Special functions.

__SIMT_INLINE float erff(float x) {
    const double bounded = __simtbox::clamp(x, -4, 4);
    return bounded * __simtbox::erf_ratio(bounded * bounded);
}
__SIMT_INLINE float erfcf(float x) { return __simtbox::erfc(x); }
__SIMT_INLINE float erfcxf(float x) { return __simtbox::erfcx(x); }
__SIMT_INLINE float erfinvf(float x) { return __simtbox::erfinv(x, 1 - double(x) * x); }
__SIMT_INLINE float erfcinvf(float x) { return __simtbox::erfcinv(x); }
__SIMT_INLINE float normcdff(float x) { return 0.5 * __simtbox::erfc(x * (-1 / __simtbox::root_2)); }
__SIMT_INLINE float normcdfinvf(float x) { return 0 - __simtbox::root_2 * __simtbox::erfcinv(2.0 * x); }
__SIMT_INLINE float lgammaf(float x) { return __simtbox::lgamma(x); }
__SIMT_INLINE float tgammaf(float x) { return __simtbox::tgamma(x); }
__SIMT_INLINE float cyl_bessel_i0f(float x) { return __simtbox::bessel_i(0, x); }
__SIMT_INLINE float cyl_bessel_i1f(float x) { return __simtbox::bessel_i(1, x); }
__SIMT_INLINE float j0f(float x) { return __simtbox::bessel_j(0, x); }
__SIMT_INLINE float j1f(float x) { return __simtbox::bessel_j(1, x); }
__SIMT_INLINE float jnf(int n, float x) { return __simtbox::bessel_j(n, x); }
__SIMT_INLINE float y0f(float x) { return __simtbox::bessel_y(0, x); }
__SIMT_INLINE float y1f(float x) { return __simtbox::bessel_y(1, x); }
__SIMT_INLINE float ynf(int n, float x) { return __simtbox::bessel_y(n, x); }

#include "detail/generic_math.h"
