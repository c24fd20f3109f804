// What every header of the device library builds on.
#pragma once

#include "../../simtbox/core.h"

// Like __SIMT_INLINE, for what the host may call too.
#define __SIMT_SHARED __host__ __SIMT_INLINE
// For long or rare computations, which must not touch the caller's memory.
#define __SIMT_OUTLINE __aicore__ inline __attribute__((noinline, nodebug))

// A rule for a function's arguments, whose breach is an error at the call.
#define __SIMT_REQUIRE(condition, rule) __attribute__((diagnose_if(!(condition), rule, "error")))
// Declares a function of the vendor's that pure SIMT code cannot call.
#define __SIMT_REFUSE(name, reason) \
    template <class... Arguments> __host__ __aicore__ __attribute__((unavailable(reason))) int name(Arguments...)

namespace __simtbox {

template <bool Holds, class T = void> struct enable {};
template <class T> struct enable<true, T> { using type = T; };
template <bool Holds, class T = void> using when = typename enable<Holds, T>::type;

// A parameter of this type takes no part in deducing T.
template <class T> using exactly = when<sizeof(T) != 0, T>;

template <bool First, class A, class B> struct choice { using type = A; };
template <class A, class B> struct choice<false, A, B> { using type = B; };
template <bool First, class A, class B> using either = typename choice<First, A, B>::type;

template <class T, class... Options> constexpr bool is_one_of = (__is_same(T, Options) || ...);
template <class T> constexpr bool is_integer = __is_integral(T) || __is_enum(T);
template <class T> constexpr bool is_number = is_integer<T> || __is_floating_point(T);

template <size_t Size> struct unsigned_of_size;
template <> struct unsigned_of_size<1> { using type = uint8_t; };
template <> struct unsigned_of_size<2> { using type = uint16_t; };
template <> struct unsigned_of_size<4> { using type = uint32_t; };
template <> struct unsigned_of_size<8> { using type = uint64_t; };
template <class T> using bits_of = typename unsigned_of_size<sizeof(T)>::type;

template <class To, class From> __SIMT_SHARED constexpr To as(From value) { return __builtin_bit_cast(To, value); }
template <class T> __SIMT_SHARED constexpr bits_of<T> bits(T value) { return __builtin_bit_cast(bits_of<T>, value); }

// A choice without a branch, so that the lanes of a warp stay together. Device
// code keeps the control flow of its source, where only a conditional on
// vectors is not a branch.
template <class T> __SIMT_SHARED constexpr T select(bool condition, T yes, exactly<T> no) {
    if (__builtin_is_constant_evaluated()) return condition ? yes : no;
    typedef T Value __attribute__((vector_size(sizeof(T))));
    typedef bits_of<T> Mask __attribute__((vector_size(sizeof(T))));
    return (Mask{condition} ? Value{yes} : Value{no})[0];
}

// These keep x when it is NaN.
template <class T> __SIMT_SHARED constexpr T at_most(T x, exactly<T> limit) { return select(limit < x, limit, x); }
template <class T> __SIMT_SHARED constexpr T at_least(T x, exactly<T> limit) { return select(x < limit, limit, x); }
template <class T> __SIMT_SHARED constexpr T clamp(T x, exactly<T> low, exactly<T> high) {
    return at_most(at_least(x, low), high);
}

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_bit_cast(float, 0x7fffffff);
constexpr float smallest_normal = 0x1p-126f;

}  // namespace __simtbox
