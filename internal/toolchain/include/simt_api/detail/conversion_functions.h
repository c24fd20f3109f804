// The named conversions between integers, float, half and bfloat16_t.
#pragma once

#include "imports.h"

__SIMT_SHARED constexpr float __int_as_float(int x) { return __simtbox::as<float>(x); }
__SIMT_SHARED constexpr float __uint_as_float(unsigned x) { return __simtbox::as<float>(x); }
__SIMT_SHARED constexpr int __float_as_int(float x) { return __simtbox::as<int>(x); }
__SIMT_SHARED constexpr unsigned __float_as_uint(float x) { return __simtbox::as<unsigned>(x); }
__SIMT_SHARED constexpr half __ushort_as_half(unsigned short x) { return __simtbox::as<half>(x); }
__SIMT_SHARED constexpr bfloat16_t __ushort_as_bfloat16(unsigned short x) { return __simtbox::as<bfloat16_t>(x); }

__SIMT_SHARED constexpr half __float2half(float x) { return x; }
__SIMT_SHARED constexpr bfloat16_t __float2bfloat16(float x) { return x; }
__SIMT_SHARED constexpr float __half2float(half x) { return x; }
__SIMT_SHARED constexpr float __bfloat162float(bfloat16_t x) { return x; }

namespace __simtbox {

template <class To, rounding Mode, class From> __SIMT_SHARED To rounded(From x) {
    if constexpr (length_of<To> == 2) return {convert<decltype(To::x), Mode>(x.x), convert<decltype(To::x), Mode>(x.y)};
    else if constexpr (__is_same(To, From)) return integral<Mode>(x);
    // The device takes 64 bits to a float first, and from an unsigned number always to the nearest.
    else if constexpr (__is_same(To, bfloat16_t) && sizeof(From) == 8) return convert<To, Mode>(integer_to_float<__is_signed(From) ? Mode : rounding::rn>(x));
    else if constexpr (is_narrow<To>) return convert<To, Mode>(x);
    else if constexpr (is_integer<From>) return integer_to_float<Mode>(x);
    else return saturate_to<To>(integral<Mode>(x));
}

// Whether saturating would have given another value.
template <class T> __SIMT_INLINE bool needs_saturation(T x) {
    if constexpr (is_pair<T>) return needs_saturation(x.x) | needs_saturation(x.y);
    else return (x.__bits & T::__format::overflow) == T::__format::overflow;
}

#ifdef __SIMTBOX_HYBRID__
// There the control register decides: see simtbox/hybrid/saturating.h.
template <class T> __SIMT_INLINE T saturate_if_allowed(T x);
#else
template <class T> __SIMT_INLINE T saturate_if_allowed(T x) {
    if (needs_saturation(x)) {
        __simt_warn(address("a _sat conversion gives infinity or NaN here, because pure SIMT code "
                            "cannot switch saturation on; clamp the value first"));
    }
    return x;
}
#endif

}  // namespace __simtbox

// Templates, so that the hundreds that a program does not call cost it little.
#define __SIMT_CONVERT(name, mode, To, From) \
    template <int = 0> __SIMT_SHARED To name##_##mode(From x) { return __simtbox::rounded<To, __simtbox::rounding::mode>(x); }
#define __SIMT_CONVERT_WITH_SAT(name, mode, To, From) \
    __SIMT_CONVERT(name, mode, To, From)              \
    template <int = 0> __SIMT_INLINE To name##_##mode##_sat(From x) { return __simtbox::saturate_if_allowed(name##_##mode(x)); }

#define __SIMT_FLOAT_CONVERSIONS(name, T, mode, FROM_32_BITS)     \
    __SIMT_CONVERT(__##name##2##name, mode, T, T)                 \
    __SIMT_CONVERT(__##name##2int, mode, int, T)                  \
    __SIMT_CONVERT(__##name##2uint, mode, unsigned, T)            \
    __SIMT_CONVERT(__##name##2ll, mode, long long, T)             \
    __SIMT_CONVERT(__##name##2ull, mode, unsigned long long, T)   \
    FROM_32_BITS(__int2##name, mode, T, int)                      \
    FROM_32_BITS(__uint2##name, mode, T, unsigned)                \
    __SIMT_CONVERT(__ll2##name, mode, T, long long)               \
    __SIMT_CONVERT(__ull2##name, mode, T, unsigned long long)

#define __SIMT_FLOAT_TO_HALF(mode)                                \
    __SIMT_CONVERT_WITH_SAT(__float2half, mode, half, float)      \
    __SIMT_CONVERT_WITH_SAT(__float22half2, mode, half2, float2)

#define __SIMT_CONVERSIONS(mode)                                             \
    __SIMT_FLOAT_CONVERSIONS(float, float, mode, __SIMT_CONVERT)             \
    __SIMT_FLOAT_CONVERSIONS(half, half, mode, __SIMT_CONVERT_WITH_SAT)      \
    __SIMT_FLOAT_CONVERSIONS(bfloat16, bfloat16_t, mode, __SIMT_CONVERT)     \
    __SIMT_FLOAT_TO_HALF(mode)                                               \
    __SIMT_CONVERT_WITH_SAT(__float2bfloat16, mode, bfloat16_t, float)       \
    __SIMT_CONVERT_WITH_SAT(__float22bfloat162, mode, bfloat16x2_t, float2)  \
    __SIMT_CONVERT_WITH_SAT(__bfloat162half, mode, half, bfloat16_t)         \
    __SIMT_CONVERT(__half2bfloat16, mode, bfloat16_t, half)

__SIMT_CONVERSIONS(rn) __SIMT_CONVERSIONS(rz) __SIMT_CONVERSIONS(rd) __SIMT_CONVERSIONS(ru) __SIMT_CONVERSIONS(rna)
__SIMT_FLOAT_TO_HALF(ro)

#undef __SIMT_CONVERSIONS
#undef __SIMT_FLOAT_TO_HALF
#undef __SIMT_FLOAT_CONVERSIONS
#undef __SIMT_CONVERT_WITH_SAT
#undef __SIMT_CONVERT

#define __SIMT_PAIR_CONVERSIONS(name, T, Pair)                                                     \
    __SIMT_SHARED constexpr Pair __floats2##name##2_rn(float x, float y) { return {x, y}; }        \
    __SIMT_SHARED constexpr Pair __halves2##name##2(T x, T y) { return {x, y}; }                   \
    __SIMT_SHARED constexpr float2 __##name##22float2(Pair x) { return {x.x, x.y}; }               \
    __SIMT_SHARED constexpr float __low2float(Pair x) { return x.x; }                              \
    __SIMT_SHARED constexpr float __high2float(Pair x) { return x.y; }                             \
    __SIMT_SHARED constexpr T __low2##name(Pair x) { return x.x; }                                 \
    __SIMT_SHARED constexpr T __high2##name(Pair x) { return x.y; }                                \
    __SIMT_SHARED constexpr Pair __low2##name##2(Pair x) { return {x.x, x.x}; }                    \
    __SIMT_SHARED constexpr Pair __high2##name##2(Pair x) { return {x.y, x.y}; }                   \
    __SIMT_SHARED constexpr Pair __lows2##name##2(Pair x, Pair y) { return {x.x, y.x}; }           \
    __SIMT_SHARED constexpr Pair __highs2##name##2(Pair x, Pair y) { return {x.y, y.y}; }          \
    __SIMT_SHARED constexpr Pair __lowhigh2highlow(Pair x) { return {x.y, x.x}; }
__SIMT_PAIR_CONVERSIONS(half, half, half2)
__SIMT_PAIR_CONVERSIONS(bfloat16, bfloat16_t, bfloat16x2_t)
#undef __SIMT_PAIR_CONVERSIONS

__SIMT_SHARED constexpr bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
__SIMT_SHARED constexpr bfloat16x2_t __float2bfloat162_rn(float x) { return __bfloat162bfloat162(x); }
