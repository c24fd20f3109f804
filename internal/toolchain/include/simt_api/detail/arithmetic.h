// Float operations whose results are exact, or rounded only once.
#pragma once

#include "narrow_types.h"

__SIMT_IMPORT("sum_to_float") __attribute__((const)) float __simt_sum_to_float(double x, double y);

namespace __simtbox {

// Whether a limit is a constant that one comparison can apply: no NaN, nor the zero that must lose to the other.
template <class T> __SIMT_SHARED constexpr bool is_plain_limit(T limit, exactly<T> losing_zero) {
    return __builtin_constant_p(limit) & (limit == limit) & (bits(limit) != bits(losing_zero));
}

// These ignore one NaN, and put -0 below +0.
template <class T> __SIMT_SHARED constexpr T larger(T x, T y) {
    return select(is_plain_limit(y, -0.0f), select(y < x, x, y), select(x == y, as<T>(bits(x) & bits(y)), select((x < y) | (x != x), y, x)));
}
template <class T> __SIMT_SHARED constexpr T smaller(T x, T y) {
    return select(is_plain_limit(y, 0.0f), select(x < y, x, y), select(x == y, as<T>(bits(x) | bits(y)), select((y < x) | (x != x), y, x)));
}

// x * y + z for operands that are values of T, as a float that rounds to T as the exact result would.
template <class T> __SIMT_INLINE float fused(float x, float y, float z) {
    if constexpr (__is_same(T, float)) {
        return __simt_sum_to_float(double(x) * y, z);
    } else if constexpr (__is_same(T, half)) {
        // The product of two halves is exact as a float.
        const float product = x * y, sum = product + z;
        return odd_from(sum, (product - (sum - z)) + (z - (sum - product)));
    } else {
        // The difference is inexact only if the product is too small to move the result from z.
        const double product = double(x) * y;
        const float sum = float(product + z);
        return odd_from(sum, float((product - sum + z) * 0x1p200));
    }
}

// The root of a quotient is within 1 ULP, which the quotient by a root is not.
// Powers of two keep the quotient normal.
__SIMT_INLINE float rsqrt(float x) {
    const uint32_t large = bits(x) & 0x40000000;
    const float root = __builtin_sqrtf(as<float>(bits(0x1p-64f) + large) / select(x < 0, not_a_number, __builtin_fabsf(x)));
    return root * __builtin_copysignf(as<float>(bits(0x1p32f) - (large >> 1)), x);
}

__SIMT_INLINE double power_of_two(int n) { return as<double>(uint64_t(n + 1023) << 52); }

// The exponent of a float's leading bit. As a double, none is subnormal.
__SIMT_INLINE int exponent_of(double x) { return int(bits(x) >> 52 & 0x7ff) - 1023; }

template <class Integer> __SIMT_INLINE float ldexp(float x, Integer n) { return x * power_of_two(clamp(n, -300, 300)); }

// x modulo y, both positive with a float's 24 bits. It is exact, because a step's quotient has at most 28.
__SIMT_INLINE double modulo(double x, double y) {
    y = select(y == 0, double(not_a_number), at_most(y, 0x1p200));
    while (x > y * 0x1p27) {
        const double step = y * power_of_two(at_most(exponent_of(x) - exponent_of(y), 400) - 26);
        x -= __builtin_trunc(x / step) * step;
    }
    return x - __builtin_trunc(x / y) * y;
}

struct division {
    float remainder;
    // The quotient's sign and its lowest three bits.
    int quotient;
};

// Divides with the quotient rounded to nearest even.
__SIMT_INLINE division divide(float x, float y) {
    const double divisor = at_most(__builtin_fabs(y), 0x1p200), rest = modulo(__builtin_fabs(x), 8 * divisor);
    const double quotient = __builtin_rint(rest / divisor);
    const int low_bits = saturate_to<int>(quotient) & 7;
    return {float(rest - quotient * divisor) * __builtin_copysignf(1, x), select(int(bits(x) ^ bits(y)) < 0, -low_bits, low_bits)};
}

// A sum of squares that no float can overflow, in which an infinity outweighs NaN.
struct squares {
    double sum = 0;
    bool infinite = false;

    __SIMT_INLINE void add(float x) {
        sum += double(x) * x;
        infinite |= __builtin_fabsf(x) == infinity;
    }
    __SIMT_INLINE double root() const { return select(infinite, double(infinity), __builtin_sqrt(sum)); }
};

template <class... Sides> __SIMT_INLINE double norm(Sides... sides) {
    squares total;
    (total.add(sides), ...);
    return total.root();
}

// The first element counts even if there are none.
__SIMT_INLINE double norm_of_array(int count, const float* sides) {
    squares total;
    int i = 0;
    do total.add(sides[i]);
    while (++i < count);
    return total.root();
}

}  // namespace __simtbox
