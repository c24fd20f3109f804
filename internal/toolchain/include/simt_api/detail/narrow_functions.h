// Arithmetic, comparisons and mathematics of half, bfloat16_t and their pairs.
#pragma once

#include "../math_functions.h"
#include "vector_types.h"

namespace __simtbox {

// The type that a function of these arguments works in. Other numbers convert to it.
template <class... T> using narrow_for = when<(is_scalar<T> && ...), either<(__is_same(T, bfloat16_t) || ...), bfloat16_t, half>>;

// The same, unless the call is one of the integer __hadd.
template <class A, class B> using narrow_for_two = when<!(is_integer<A> && is_integer<B>), narrow_for<A, B>>;

__SIMT_INLINE float nan_if_either(float x, float y, float otherwise) { return select((x != x) | (y != y), not_a_number, otherwise); }

}  // namespace __simtbox

// Each function is an expression in floats, which is rounded to T, and has a
// twin that applies it to both elements of pairs.
#define __SIMT_PAIR_TEMPLATE template <class Pair, class = __simtbox::when<__simtbox::is_pair<Pair>>> __SIMT_INLINE

#define __SIMT_UNARY(name, twin, ...)                                                           \
    template <class A, class T = __simtbox::narrow_for<A>> __SIMT_INLINE T name(A a) {          \
        const float x = T(a);                                                                   \
        return __VA_ARGS__;                                                                     \
    }                                                                                           \
    __SIMT_PAIR_TEMPLATE Pair twin(Pair x) { return {name(x.x), name(x.y)}; }

#define __SIMT_OF_TWO(Result, name, ...)                                                                        \
    template <class A, class B, class T = __simtbox::narrow_for_two<A, B>> __SIMT_INLINE Result name(A a, B b) { \
        const float x = T(a), y = T(b);                                                                         \
        return __VA_ARGS__;                                                                                     \
    }
#define __SIMT_TWIN_OF_TWO(name, twin) \
    __SIMT_PAIR_TEMPLATE Pair twin(Pair x, Pair y) { return {name(x.x, y.x), name(x.y, y.y)}; }
#define __SIMT_BINARY(name, twin, ...) __SIMT_OF_TWO(T, name, __VA_ARGS__) __SIMT_TWIN_OF_TWO(name, twin)

#define __SIMT_TERNARY(name, twin, ...)                                                                               \
    template <class A, class B, class C, class T = __simtbox::narrow_for<A, B, C>> __SIMT_INLINE T name(A a, B b, C c) { \
        const float x = T(a), y = T(b), z = T(c);                                                                     \
        return __VA_ARGS__;                                                                                           \
    }                                                                                                                 \
    __SIMT_PAIR_TEMPLATE Pair twin(Pair x, Pair y, Pair z) { return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)}; }

__SIMT_UNARY(__hneg, __hnegx2, -x)
__SIMT_UNARY(__habs, __habsx2, fabsf(x))
__SIMT_UNARY(hfloor, h2floor, floorf(x))
__SIMT_UNARY(hceil, h2ceil, ceilf(x))
__SIMT_UNARY(htrunc, h2trunc, truncf(x))
__SIMT_UNARY(hrint, h2rint, rintf(x))
__SIMT_UNARY(hrcp, h2rcp, 1 / x)
__SIMT_UNARY(hsqrt, h2sqrt, sqrtf(x))
__SIMT_UNARY(hrsqrt, h2rsqrt, rsqrtf(x))
__SIMT_UNARY(hexp, h2exp, expf(x))
__SIMT_UNARY(hexp2, h2exp2, exp2f(x))
__SIMT_UNARY(hexp10, h2exp10, exp10f(x))
__SIMT_UNARY(hlog, h2log, logf(x))
__SIMT_UNARY(hlog2, h2log2, log2f(x))
__SIMT_UNARY(hlog10, h2log10, log10f(x))
__SIMT_UNARY(hsin, h2sin, __simtbox::sine<true>(x, __simtbox::sine_phase))
__SIMT_UNARY(hcos, h2cos, __simtbox::sine<true>(x, __simtbox::cosine_phase))
__SIMT_UNARY(htanh, h2tanh, tanhf(x))

__SIMT_BINARY(__hadd, __haddx2, x + y)
__SIMT_BINARY(__hsub, __hsubx2, x - y)
__SIMT_BINARY(__hmul, __hmulx2, x * y)
__SIMT_BINARY(__hdiv, __hdivx2, x / y)
__SIMT_BINARY(__hmax_nan, __hmaxx2_nan, __simtbox::nan_if_either(x, y, fmaxf(x, y)))
__SIMT_BINARY(__hmin_nan, __hminx2_nan, __simtbox::nan_if_either(x, y, fminf(x, y)))
// Alone these ignore a NaN, but on pairs they keep it.
__SIMT_OF_TWO(T, __hmax, fmaxf(x, y))
__SIMT_OF_TWO(T, __hmin, fminf(x, y))
__SIMT_TWIN_OF_TWO(__hmax_nan, __hmaxx2)
__SIMT_TWIN_OF_TWO(__hmin_nan, __hminx2)

__SIMT_TERNARY(__hfma, __hfmax2, __simtbox::fused<T>(x, y, z))
__SIMT_TERNARY(__hfma_relu, __hfmax2_relu, __simtbox::at_least(__simtbox::fused<T>(x, y, z), 0))

// The complex x * y + z.
__SIMT_PAIR_TEMPLATE Pair __hcmadd(Pair x, Pair y, Pair z) {
    return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

template <class A, class T = __simtbox::narrow_for<A>> __SIMT_INLINE bool __hisnan(A x) { return isnan(T(x)); }
template <class A, class T = __simtbox::narrow_for<A>> __SIMT_INLINE bool __hisinf(A x) { return isinf(T(x)); }

namespace __simtbox {

__SIMT_INLINE uint32_t pair_mask(bool low, bool high) { return select(low, 0xffffu, 0) | select(high, 0xffff0000u, 0); }

// 1 in the elements that the mask covers, and 0 in the others.
template <class Pair> __SIMT_INLINE Pair ones_in(uint32_t mask) {
    constexpr uint32_t one = decltype(Pair::x)(1.0f).__bits;
    return as<Pair>(mask & (one << 16 | one));
}

}  // namespace __simtbox

__SIMT_PAIR_TEMPLATE Pair __isnanx2(Pair x) { return __simtbox::ones_in<Pair>(__simtbox::pair_mask(isnan(x.x), isnan(x.y))); }

#define __SIMT_PAIR_COMPARISON(name, ...)                                                                           \
    namespace __simtbox {                                                                                           \
    __SIMT_INLINE bool holds_##name(float x, float y) { return __VA_ARGS__; }                                       \
    }                                                                                                               \
    __SIMT_PAIR_TEMPLATE unsigned __h##name##x2_mask(Pair x, Pair y) {                                              \
        return __simtbox::pair_mask(__simtbox::holds_##name(x.x, y.x), __simtbox::holds_##name(x.y, y.y));          \
    }                                                                                                               \
    __SIMT_PAIR_TEMPLATE Pair __h##name##x2(Pair x, Pair y) { return __simtbox::ones_in<Pair>(__h##name##x2_mask(x, y)); } \
    __SIMT_PAIR_TEMPLATE bool __hb##name##x2(Pair x, Pair y) { return __h##name##x2_mask(x, y) == ~0u; }
#define __SIMT_COMPARISON(name, ...) __SIMT_PAIR_COMPARISON(name, __VA_ARGS__) __SIMT_OF_TWO(bool, __h##name, __VA_ARGS__)

// Those that end in u hold if either side is NaN.
__SIMT_COMPARISON(eq, x == y) __SIMT_COMPARISON(equ, !((x < y) | (x > y)))
__SIMT_COMPARISON(lt, x < y) __SIMT_COMPARISON(ltu, !(x >= y))
__SIMT_COMPARISON(le, x <= y) __SIMT_COMPARISON(leu, !(x > y))
__SIMT_COMPARISON(gt, x > y) __SIMT_COMPARISON(gtu, !(x <= y))
__SIMT_COMPARISON(ge, x >= y) __SIMT_COMPARISON(geu, !(x < y))
__SIMT_PAIR_COMPARISON(ne, (x < y) | (x > y)) __SIMT_COMPARISON(neu, x != y)
// On the device __hne holds for NaN too, but only for a single half.
__SIMT_OF_TWO(bool, __hne, __is_same(T, half) ? x != y : __simtbox::holds_ne(x, y))

#undef __SIMT_COMPARISON
#undef __SIMT_PAIR_COMPARISON
#undef __SIMT_TERNARY
#undef __SIMT_BINARY
#undef __SIMT_TWIN_OF_TWO
#undef __SIMT_OF_TWO
#undef __SIMT_UNARY
#undef __SIMT_PAIR_TEMPLATE
