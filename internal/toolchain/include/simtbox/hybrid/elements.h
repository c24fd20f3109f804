// Each operation on one element, which tensors and registers share: `op::add::of(a, b)`.
// None branches on its operands, and none traps, so a lane that a mask drops may hold anything.
#pragma once

#include "types.h"

namespace __simtbox {

// `select`, for any element type.
template <class T> __SIMT_INLINE T pick(bool condition, T yes, exactly<T> no) {
    if constexpr (__is_floating_point(T)) return select(condition, yes, no);
    else return as<T>(select(condition, bits(yes), bits(no)));
}

// What an element is computed in. Integers are unsigned there, so that they wrap.
template <class T> __SIMT_INLINE auto widened(T x) {
    if constexpr (is_narrow<T>) return float(x);
    else if constexpr (__is_integral(T)) return either<sizeof(T) == 8, uint64_t, uint32_t>(x);
    else return x;
}

// What an element is compared as.
template <class T> __SIMT_INLINE auto ordered(T x) {
    if constexpr (is_narrow<T>) return float(x);
    else return x;
}

template <class T> constexpr bits_of<T> sign_bit = bits_of<T>(1) << (8 * sizeof(T) - 1);

// NaN wins, and -0 is below +0.
__host__ __aicore__ float ieee_maximum(float, float) noexcept __asm__("llvm.maximum.f32");
__host__ __aicore__ float ieee_minimum(float, float) noexcept __asm__("llvm.minimum.f32");

template <class T> __SIMT_INLINE auto size_of(T integer) { return select(integer < 0, 0 - widened(integer), widened(integer)); }

// Integers are divided as doubles, since lanes of padding may have divisors that are zero or unset.
__host__ __aicore__ uint32_t double_to_uint32(double) noexcept __asm__("llvm.fptoui.sat.i32.f64");
__host__ __aicore__ uint64_t double_to_uint64(double) noexcept __asm__("llvm.fptoui.sat.i64.f64");
__SIMT_INLINE uint32_t quotient_of(uint32_t a, uint32_t b) { return double_to_uint32(double(a) / b); }

// Each estimate is a little low: the first by less than 2^16, and with the second by at most 1.
__SIMT_INLINE uint64_t quotient_of(uint64_t a, uint64_t b) {
    const double inverse = (1 - 0x1p-50) / double(b);
    uint64_t quotient = double_to_uint64(double(a) * inverse);
    quotient += double_to_uint64(double(a - quotient * b) * inverse);
    return quotient + (a - quotient * b >= b);
}

namespace op {

#define __SIMT_OPERATION(name, parameters, ...) \
    struct name {                               \
        template <class T> static __SIMT_INLINE T of parameters { __VA_ARGS__ } \
    };

__SIMT_OPERATION(copy, (T x), return x;)

__SIMT_OPERATION(add, (T a, T b),
    if constexpr (is_complex<T>) return T(a.real + b.real, a.imag + b.imag);
    else return T(widened(a) + widened(b));)

__SIMT_OPERATION(sub, (T a, T b),
    if constexpr (is_complex<T>) return T(a.real - b.real, a.imag - b.imag);
    else return T(widened(a) - widened(b));)

__SIMT_OPERATION(mul, (T a, T b),
    if constexpr (is_complex<T>) {
        const float p = a.real, q = a.imag, r = b.real, s = b.imag;
        return T(p * r - q * s, p * s + q * r);
    } else {
        return T(widened(a) * widened(b));
    })

// An integer divided by zero has every bit set.
__SIMT_OPERATION(div, (T a, T b),
    if constexpr (is_complex<T>) {
        const double p = float(a.real), q = float(a.imag), r = float(b.real), s = float(b.imag), size = r * r + s * s;
        return T((p * r + q * s) / size, (q * r - p * s) / size);
    } else if constexpr (__is_integral(T)) {
        const auto size = quotient_of(size_of(a), size_of(b));
        return select<T>(b == 0, T(-1), T(select((a < 0) != (b < 0), 0 - size, size)));
    } else {
        return T(widened(a) / widened(b));
    })

// The upper half of the product of two 32-bit integers.
__SIMT_OPERATION(mul_high, (T a, T b), return T(__mul_i32toi64(a, b) >> 32);)

// a * b + c, rounded once.
__SIMT_OPERATION(mul_add, (T a, T b, T c),
    if constexpr (is_real_float<T>) return T(fused<T>(widened(a), widened(b), widened(c)));
    else return add::of(mul::of(a, b), c);)

__SIMT_OPERATION(max, (T a, T b),
    if constexpr (is_real_float<T>) return T(ieee_maximum(a, b));
    else return select(a < b, b, a);)

__SIMT_OPERATION(min, (T a, T b),
    if constexpr (is_real_float<T>) return T(ieee_minimum(a, b));
    else return select(b < a, b, a);)

__SIMT_OPERATION(neg, (T x),
    if constexpr (is_real_float<T>) return -x;
    else return sub::of(T(0), x);)

// Of a complex number, its modulus, which is real.
struct abs {
    template <class T> static __SIMT_INLINE auto of(T x) {
        if constexpr (is_complex<T>) return decltype(x.real)(norm(float(x.real), float(x.imag)));
        else if constexpr (is_real_float<T>) return as<T>(bits_of<T>(bits(x) & ~sign_bit<T>));
        else return select(x < 0, neg::of(x), x);
    }
};

__SIMT_OPERATION(relu, (T x), return max::of(x, T(0));)
__SIMT_OPERATION(leaky_relu, (T x, T slope), return pick(ordered(x) >= 0, x, mul::of(x, slope));)
__SIMT_OPERATION(abs_sub, (T a, T b), return abs::of(sub::of(a, b));)
__SIMT_OPERATION(reciprocal, (T x), return div::of(T(1), x);)

#define __SIMT_FLOAT_OPERATION(name, function) \
    __SIMT_OPERATION(name, (T x), static_assert(is_real_float<T>, "this operation takes floating-point elements"); return T(function(float(x)));)
__SIMT_FLOAT_OPERATION(exp, __simtbox::exp)
__SIMT_FLOAT_OPERATION(ln, __simtbox::log)
__SIMT_FLOAT_OPERATION(log2, __simtbox::log2)
__SIMT_FLOAT_OPERATION(log10, ::log10f)
__SIMT_FLOAT_OPERATION(sqrt, __builtin_sqrtf)
__SIMT_FLOAT_OPERATION(rsqrt, __simtbox::rsqrt)
__SIMT_FLOAT_OPERATION(sin, ::sinf)
__SIMT_FLOAT_OPERATION(cos, ::cosf)
__SIMT_FLOAT_OPERATION(tan, ::tanf)
__SIMT_FLOAT_OPERATION(asin, ::asinf)
__SIMT_FLOAT_OPERATION(acos, ::acosf)
__SIMT_FLOAT_OPERATION(atan, ::atanf)
__SIMT_FLOAT_OPERATION(sinh, ::sinhf)
__SIMT_FLOAT_OPERATION(cosh, ::coshf)
__SIMT_FLOAT_OPERATION(tanh, ::tanhf)
__SIMT_FLOAT_OPERATION(asinh, ::asinhf)
__SIMT_FLOAT_OPERATION(acosh, ::acoshf)
__SIMT_FLOAT_OPERATION(atanh, ::atanhf)
__SIMT_FLOAT_OPERATION(erf, ::erff)
__SIMT_FLOAT_OPERATION(erfc, ::erfcf)
#undef __SIMT_FLOAT_OPERATION

// It is computed, and given, as a float.
struct exp_sub {
    template <class T> static __SIMT_INLINE float of(T a, T b) { return __simtbox::exp(float(a) - float(b)); }
};

__SIMT_OPERATION(bit_not, (T x), return as<T>(bits_of<T>(~bits(x)));)
__SIMT_OPERATION(bit_and, (T a, T b), return as<T>(bits_of<T>(bits(a) & bits(b)));)
__SIMT_OPERATION(bit_or, (T a, T b), return as<T>(bits_of<T>(bits(a) | bits(b)));)
__SIMT_OPERATION(bit_xor, (T a, T b), return as<T>(bits_of<T>(bits(a) ^ bits(b)));)
#undef __SIMT_OPERATION

// A shift by the element's width or more, or by a negative amount, moves every bit out.
struct shift_left {
    template <class T, class Amount> static __SIMT_INLINE T of(T x, Amount by) {
        constexpr uint32_t width = 8 * sizeof(T);
        return select<T>(widened(by) < width, T(widened(x) << (uint32_t(by) & (width - 1))), 0);
    }
};

struct shift_right {
    template <class T, class Amount> static __SIMT_INLINE T of(T x, Amount by) {
        constexpr uint32_t width = 8 * sizeof(T);
        const T shifted = x >> uint32_t(at_most(widened(by), width - 1));
        if constexpr (__is_signed(T)) return shifted;
        else return select<T>(widened(by) < width, shifted, 0);
    }
};

template <AscendC::CMPMODE Mode> struct compare {
    template <class T> static __SIMT_INLINE bool of(T a, T b) {
        using AscendC::CMPMODE;
        if constexpr (Mode == CMPMODE::LT) return ordered(a) < ordered(b);
        if constexpr (Mode == CMPMODE::GT) return ordered(a) > ordered(b);
        if constexpr (Mode == CMPMODE::EQ) return ordered(a) == ordered(b);
        if constexpr (Mode == CMPMODE::LE) return ordered(a) <= ordered(b);
        if constexpr (Mode == CMPMODE::GE) return ordered(a) >= ordered(b);
        if constexpr (Mode == CMPMODE::NE) return ordered(a) != ordered(b);
    }
};

// Whether an algorithm asks by name for subnormal operands and results to count as zero.
template <auto Algorithm> constexpr bool flushes() {
    using Algorithms = __decay(decltype(Algorithm));
    if constexpr (__is_same(Algorithms, AscendC::DivAlgo))
        if (Algorithm == Algorithms::PRECISION_0ULP_FTZ_TRUE) return true;
    return Algorithm == Algorithms::PRECISION_1ULP_FTZ_TRUE;
}

template <class Operation> struct flushing {
    template <class T> static __SIMT_INLINE T flushed(T x) {
        constexpr float least_normal = __is_same(T, half) ? half::__format::least_normal : smallest_normal;
        return pick(__builtin_fabsf(x) < least_normal, from_code<T>(bits(x) & sign_bit<T>), x);
    }
    template <class... Elements> static __SIMT_INLINE auto of(Elements... elements) { return flushed(Operation::of(flushed(elements)...)); }
};

// The operation of a reduction.
template <AscendC::ReduceType Type>
using joining = either<Type == AscendC::ReduceType::SUM, add, either<Type == AscendC::ReduceType::MAX, max, min>>;

}  // namespace op

// What an element that a mask drops counts as in a reduction.
template <class Join, class T> __SIMT_INLINE T neutral() {
    constexpr bool least = __is_same(Join, op::max);
    if constexpr (__is_same(Join, op::add)) return T(0);
    else if constexpr (is_real_float<T>) return T(least ? -infinity : infinity);
    else return T((__is_signed(T) ? sign_bit<T> : 0) - !least);
}

}  // namespace __simtbox
