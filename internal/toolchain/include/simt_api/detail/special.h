// Error, gamma and Bessel functions.
#pragma once

#include "trigonometric.h"

namespace __simtbox {

constexpr double root_2 = 1.4142135623730951, euler_gamma = 0.5772156649015329;

// e^(x^2) erfc(x), for x >= 0.
__SIMT_INLINE double scaled_erfc(double x) {
    const double t = 2 / (2 + x);
    return t * erfcx_ratio(t);
}

__SIMT_INLINE double erfc(double x) {
    const double tail = exp(-x * x) * scaled_erfc(__builtin_fabs(x));
    return select(x < 0, 2 - tail, tail);
}

__SIMT_INLINE double erfcx(double x) {
    const double mirrored = scaled_erfc(__builtin_fabs(x));
    return select(x < 0, 2 * exp(x * x) - mirrored, mirrored);
}

// The caller knows 1 - x^2 better than it could be computed from x.
__SIMT_INLINE double erfinv(double x, double one_less_square) {
    return x * select(one_less_square == 0, double(infinity), erfinv_ratio(__builtin_sqrt(-log(one_less_square))));
}

__SIMT_INLINE double erfcinv(double x) { return erfinv(1 - x, at_most(x * (2 - x), 1)); }

// log |gamma(x)|.
__SIMT_OUTLINE double lgamma(double x) {
    const double size = __builtin_fabs(x);
    if (size < 8) {
        // Stepping to within 1/2 of 2 keeps the digits of the zeros at 1 and 2.
        double product = 1;
        const bool upward = x < 1.5;
        for (; x < 1.5; x += 1) product *= x;
        for (; x > 2.5; x -= 1) product *= x - 1;
        return (x - 2) * lgamma_ratio(x - 2) + (upward ? -1 : 1) * log(__builtin_fabs(product));
    }
    if (!(size < infinity)) return size;
    constexpr double half_log_2_pi = 0.9189385332046728;
    const double positive = (size - 0.5) * log(size) - size + half_log_2_pi + stirling_tail(1 / (size * size)) / size;
    if (x > 0) return positive;
    return log(pi / __builtin_fabs(x * sine<true>(split_turns(x - __builtin_rint(x))))) - positive;
}

__SIMT_INLINE float tgamma(float x) {
    const float size = exp(lgamma(x)), below = __builtin_floorf(x);
    const bool negative = (x < 0) & (__builtin_floorf(0.5f * below) != 0.5f * below);
    return select(x == 0, 1 / x, select((x < 0) & (x == below), not_a_number, select(negative, -size, size)));
}

// The modified Bessel function of order 0 or 1, by its series of positive terms.
__SIMT_OUTLINE double bessel_i(int order, double x) {
    const double half = 0.5 * clamp(x, -100, 100), first = order == 0 ? 1 : half;
    double term = 1, sum = half - half + 1;
    for (double k = 1; term > sum * 0x1p-36; k += 1) {
        term *= half * half / (k * (k + order));
        sum += term;
    }
    return first * sum;
}

// The Bessel functions of orders 0 and 1, which start the recurrence for the others.
struct bessel_start {
    double j0, j1, y0, y1;
};

// Below this the recurrence is short. Above, Hankel's expansion reaches double precision.
constexpr float bessel_far = 20;

// J(n) / J(n - 1), from the next such ratio. Any error dies away as n falls.
__SIMT_INLINE double bessel_ratio(double n, double x, double next) { return x / (2 * n - x * next); }

// Miller's method, with Neumann's series for Y. Each sum is kept relative to the current J(n).
__SIMT_INLINE bessel_start bessel_near(double x) {
    double ratio = 0, unity = 0, even = 0, odd = 0;
    for (int n = int(1.5 * x) + 26; n > 0; --n) {
        const double k = n / 2, sign = n & 2 ? -1 : 1;
        if (n % 2 == 0) unity += 2, even += sign / k;
        else if (n > 1) odd += sign * n / (k * (k + 1));
        ratio = bessel_ratio(n, x, ratio);
        unity *= ratio, even *= ratio, odd *= ratio;
    }
    const double j0 = 1 / (1 + unity), j1 = j0 * ratio, growth = log(x / 2) + euler_gamma;
    return {j0, j1, 2 / pi * j0 * (growth - 2 * even), 2 / pi * ((growth - 1) * j1 - j0 * (1 / x + odd))};
}

// Hankel's expansion: H(order) is this complex factor times a wave.
struct hankel_factor {
    double real = 1, imaginary = 0;

    __SIMT_INLINE hankel_factor(int order, double x) {
        double term = 1;
        for (int k = 1; k < 2 * bessel_far && __builtin_fabs(term) > 0x1p-56; k += 2) {
            imaginary += term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
            real += term *= ((2 * k + 1) * (2 * k + 1) - 4 * order) / (8 * (k + 1) * x);
        }
    }
};

__SIMT_INLINE bessel_start bessel_wave(float x) {
    const hankel_factor zero(0, x), one(1, x);
    const double size = __builtin_sqrt(2 / (pi * x)), s = size * precise_sine(x, -0.25), c = size * precise_sine(x, 0.25);
    return {zero.real * c - zero.imaginary * s, one.real * s + one.imaginary * c,
            zero.real * s + zero.imaginary * c, one.imaginary * s - one.real * c};
}

// J or Y of order n >= 0, for a positive and finite x.
__SIMT_OUTLINE double bessel(bool second_kind, int n, float x) {
    const bessel_start start = x < bessel_far ? bessel_near(x) : bessel_wave(x);
    double lower = second_kind ? start.y0 : start.j0, upper = second_kind ? start.y1 : start.j1;
    if (n == 0) return lower;
    if (second_kind || n <= x) {
        for (int k = 1; k < n && __builtin_fabs(upper) < 0x1p200; ++k) {
            const double next = 2.0 * k / x * upper - lower;
            lower = upper, upper = next;
        }
        return upper;
    }
    // Past its last zero J only falls, and going upward would magnify every error.
    if (n > 2.0 * x + 200) return 0;
    double ratio = 0, product = 1;
    for (double k = n + 20 + __builtin_floor(4 * __builtin_sqrt(double(n))); k > 1; k -= 1) {
        ratio = bessel_ratio(k, x, ratio);
        if (k <= n) product *= ratio;
    }
    // Of J(0) and J(1), the larger has the more correct digits.
    return product * (__builtin_fabs(lower) > __builtin_fabs(upper) ? lower * bessel_ratio(1, x, ratio) : upper);
}

__SIMT_INLINE float bessel_j(int n, float x) {
    const float size = __builtin_fabsf(x);
    if (n < 0 || x != x) return not_a_number;
    const float value = size == 0 ? n == 0 : size == infinity ? 0 : bessel(false, n, size);
    return value * select(n % 2 == 1, __builtin_copysignf(1, x), 1);
}

__SIMT_INLINE float bessel_y(int n, float x) {
    if (n < 0 || !(x >= 0)) return not_a_number;
    return x == 0 ? -infinity : x == infinity ? 0 : bessel(true, n, x);
}

}  // namespace __simtbox
