// C++ computes a function of a float and an integer, such as pow(x, 2), in double. The
// arguments of these are floats or integers, so they are far from the ends of double's range.
#pragma once

namespace __simtbox::mixed {

// 1 + x/3 + x^2/5 + ..., the series of atanh and of atan, for |x| up to 0.04.
__SIMT_INLINE double odd_series(double x) {
    double sum = 0;
    for (int n = 23; n > 0; n -= 2) sum = sum * x + 1.0 / n;
    return sum;
}

// Exact wherever the result can be.
__SIMT_INLINE double whole_power(double x, int n) {
    double power = 1;
    for (int rest = select(n < 0, -n, n); rest != 0; rest >>= 1, x *= x) power *= select(rest & 1, x, 1.0);
    return select(n < 0, 1 / power, power);
}

// For a positive, finite x.
__SIMT_INLINE double real_power(double x, double y) {
    const int exponent = exponent_of(x * root_2);
    const double near_one = x * power_of_two(-exponent), ratio = (near_one - 1) / (near_one + 1);
    const double large = y * exponent, small = y * (2 * log2_e) * ratio * odd_series(ratio * ratio);
    const double total = large + small, whole = __builtin_rint(clamp(total, -1100, 1100));
    const double rest = select(__builtin_fabs(total) < 1100, (large - whole + small) * ln_2, 0.0);
    double power = 1;
    for (int n = 14; n > 0; --n) power = 1 + power * rest / n;
    return power * power_of_two(int(whole) / 2) * power_of_two(int(whole) - int(whole) / 2);
}

__SIMT_INLINE double pow(double x, double y) {
    if (y == 2) return x * x;
    const bool whole = __builtin_trunc(y) == y, odd = whole & (__builtin_trunc(0.5 * y) != 0.5 * y);
    if (whole & (__builtin_fabs(y) <= 64)) return whole_power(x, int(y));
    const double size = __builtin_fabs(x);
    // What is left of the special cases gives 0, 1, infinity or NaN, as it does for floats.
    const bool special = (size == 0) | !(size < infinity) | !(__builtin_fabs(y) < infinity) | ((x < 0) & !whole);
    const double power = special ? __simtbox::pow(select(whole, size, x), y) : real_power(size, y);
    return select(odd, __builtin_copysign(power, x), power);
}

__SIMT_INLINE double atan2(double y, double x) {
    const double rise = __builtin_fabs(y), run = __builtin_fabs(x);
    double tangent = select(rise > run, run / rise, select(rise + run == 0, 0.0, rise / run));
    for (int halvings = 0; halvings < 2; ++halvings) tangent /= 1 + __builtin_sqrt(1 + tangent * tangent);
    const double flat = 4 * tangent * odd_series(-tangent * tangent), acute = select(rise > run, pi / 2 - flat, flat);
    return __builtin_copysign(select(bits(x) >> 63, pi - acute, acute), y);
}

// Each subtraction is exact. The float function is faster, and exact too where the integer is a float.
__SIMT_INLINE double fmod(double x, double y) {
    if ((float(x) == x) & (float(y) == y)) return fmodf(x, y);
    double rest = __builtin_fabs(x);
    const double divisor = __builtin_fabs(y);
    if (!(rest < infinity) | !(divisor > 0)) return not_a_number;
    while (rest >= divisor) {
        const double step = divisor * power_of_two(exponent_of(rest) - exponent_of(divisor));
        rest -= select(step > rest, 0.5 * step, step);
    }
    return __builtin_copysign(rest, x);
}

__SIMT_INLINE double remainder(double x, double y) {
    const double divisor = __builtin_fabs(y);
    double rest = fmod(__builtin_fabs(x), 2 * divisor);
    if (2 * rest > divisor) rest -= select(2 * (rest - divisor) >= divisor, 2 * divisor, divisor);
    return rest * __builtin_copysign(1, x);
}

__SIMT_INLINE double hypot(double x, double y) { return __builtin_sqrt(x * x + y * y); }
__SIMT_INLINE double fmax(double x, double y) { return larger(x, y); }
__SIMT_INLINE double fmin(double x, double y) { return smaller(x, y); }
__SIMT_INLINE double fdim(double x, double y) { return select(x <= y, 0.0, x - y); }
// The product is exact unless an integer in it is beyond 2^26.
__SIMT_INLINE double fma(double x, double y, double z) { return x * y + z; }

}  // namespace __simtbox::mixed
