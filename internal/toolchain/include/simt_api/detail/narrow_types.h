// half, bfloat16_t and the 8-bit floats. On the device they are built-in types,
// so they convert implicitly and follow the usual arithmetic conversions: with
// an integer they keep their type, and with a float they become one.
#pragma once

#include "float_format.h"

// Only the operators are in this namespace, since argument-dependent lookup
// shows all of it to users' calls.
namespace __simtbox::operators {
struct narrow_float {};
}  // namespace __simtbox::operators

namespace __simtbox {

template <class T> constexpr bool is_narrow = __is_convertible_to(T*, const volatile operators::narrow_float*);
template <class T> constexpr bool is_scalar = is_number<T> || is_narrow<T>;

template <class T> __SIMT_SHARED constexpr T from_code(uint32_t code) { return as<T>(bits_of<T>(code)); }

// Any number, as a float that rounds to a narrow type as the number itself would.
template <class T> __SIMT_SHARED constexpr float to_float(const T& x) {
    if constexpr (is_narrow<T>) return T::__format::widen(x.__bits);
    else return odd_float(x);
}

template <class T, rounding Mode = rounding::rn, class From> __SIMT_SHARED constexpr T convert(From x) {
    return from_code<T>(T::__format::template narrow<Mode>(to_float(x)));
}

}  // namespace __simtbox

// The members for volatile objects are templates, which keeps the type trivial.
#define __SIMT_NARROW_TYPE(Name, Bits, ...)                                                          \
    struct Name : __simtbox::operators::narrow_float {                                               \
        using __format = __VA_ARGS__;                                                                \
        Bits __bits;                                                                                 \
                                                                                                     \
        Name() = default;                                                                            \
        template <class T, class = __simtbox::when<__simtbox::is_scalar<T>>>                         \
        __SIMT_SHARED constexpr Name(T x) : __bits(__format::narrow(__simtbox::to_float(x))) {}      \
        template <class T, class = __simtbox::when<__is_same(T, volatile Name) || __is_same(T, const volatile Name)>> \
        __SIMT_SHARED Name(T& x, int = 0) : __bits(x.__bits) {}                                      \
        template <class = void> __SIMT_SHARED void operator=(Name x) volatile { __bits = x.__bits; } \
        __SIMT_SHARED constexpr operator float() const { return __format::widen(__bits); }           \
        __SIMT_SHARED operator float() const volatile { return __format::widen(__bits); }            \
    }

__SIMT_NARROW_TYPE(half, uint16_t, __simtbox::float_format<5, 10>);
__SIMT_NARROW_TYPE(bfloat16_t, uint16_t, __simtbox::float_format<8, 7>);
__SIMT_NARROW_TYPE(float8_e4m3_t, uint8_t, __simtbox::float_format<4, 3, false>);
__SIMT_NARROW_TYPE(float8_e5m2_t, uint8_t, __simtbox::float_format<5, 2>);
__SIMT_NARROW_TYPE(hifloat8_t, uint8_t, __simtbox::hifloat8_format);
#undef __SIMT_NARROW_TYPE

namespace __simtbox {

// The type of an operation that stays narrow. The others are float's own.
template <class A, class B>
using narrow_result = when<is_narrow<A> ? __is_same(A, B) || is_integer<B> : is_integer<A> && is_narrow<B>,
                           either<is_narrow<A>, A, B>>;

}  // namespace __simtbox

namespace __simtbox::operators {

// A float has over twice the bits, so rounding its result again does no harm.
#define __SIMT_ARITHMETIC(op)                                                                                      \
    template <class A, class B, class T = narrow_result<A, B>> __SIMT_SHARED constexpr T operator op(A a, B b) {   \
        return T(float(T(a)) op float(T(b)));                                                                      \
    }                                                                                                              \
    template <class T, class B, class = when<is_narrow<T> && is_scalar<B>>>                                        \
    __SIMT_SHARED constexpr T& operator op##=(T& a, B b) {                                                         \
        a = static_cast<__remove_cv(T)>(a op b);                                                                   \
        return a;                                                                                                  \
    }
__SIMT_ARITHMETIC(+) __SIMT_ARITHMETIC(-) __SIMT_ARITHMETIC(*) __SIMT_ARITHMETIC(/)
#undef __SIMT_ARITHMETIC

#define __SIMT_COMPARISON(op)                                                                                      \
    template <class A, class B, class T = narrow_result<A, B>> __SIMT_SHARED constexpr bool operator op(A a, B b) { \
        return float(T(a)) op float(T(b));                                                                         \
    }
__SIMT_COMPARISON(==) __SIMT_COMPARISON(!=) __SIMT_COMPARISON(<) __SIMT_COMPARISON(<=) __SIMT_COMPARISON(>) __SIMT_COMPARISON(>=)
#undef __SIMT_COMPARISON

#define __SIMT_STEP(op, change)                                                                                    \
    template <class T> __SIMT_SHARED constexpr when<is_narrow<T>, T&> operator op(T& x) { return x += change; }    \
    template <class T> __SIMT_SHARED constexpr when<is_narrow<T>, __remove_cv(T)> operator op(T& x, int) {         \
        const __remove_cv(T) old = x;                                                                              \
        x = old + change;                                                                                          \
        return old;                                                                                                \
    }
__SIMT_STEP(++, 1) __SIMT_STEP(--, -1)
#undef __SIMT_STEP

template <class T> __SIMT_SHARED constexpr when<is_narrow<T>, T> operator+(T x) { return x; }
template <class T> __SIMT_SHARED constexpr when<is_narrow<T>, T> operator-(T x) {
    if constexpr (__is_same(T, hifloat8_t)) return T(-float(x));
    else return from_code<T>(x.__bits ^ T::__format::sign);
}

}  // namespace __simtbox::operators

namespace __simtbox {

// An arm of a conditional, converted as the other arm's type demands.
template <class Other, class T> __SIMT_SHARED constexpr decltype(auto) arm(T&& own) {
    using A = __decay(T);
    using B = __decay(Other);
    if constexpr ((is_narrow<A> || is_narrow<B>) && !__is_same(A, B)) return static_cast<decltype(A() + B())>(own);
    else return static_cast<T>(own);
}

}  // namespace __simtbox

// The toolchain puts this in a conditional that mixes a narrow float with another number.
#define __SIMT_ARMS(yes, no) ::__simtbox::arm<decltype(no)>(yes) : ::__simtbox::arm<decltype(yes)>(no)
