// The short vectors. One of three elements has the size and alignment of four.
#pragma once

#include "narrow_types.h"

namespace __simtbox {
// The number of elements, or 0 for any other type.
template <class T> constexpr int length_of = 0;
}  // namespace __simtbox

#define __SIMT_VECTOR(Name, Element, length, ...)                                          \
    struct alignas(sizeof(Element) * (length == 2 ? 2 : 4)) Name { Element __VA_ARGS__; }; \
    template <> inline constexpr int __simtbox::length_of<Name> = length;

#define __SIMT_EACH_VECTOR_FAMILY(F)                                                       \
    F(char, signed char) F(uchar, unsigned char) F(short, short) F(ushort, unsigned short) \
    F(int, int) F(uint, unsigned) F(long, int64_t) F(ulong, uint64_t)                      \
    F(longlong, long long) F(ulonglong, unsigned long long) F(float, float)

#define __SIMT_VECTOR_FAMILY(name, Element)      \
    __SIMT_VECTOR(name##2, Element, 2, x, y)     \
    __SIMT_VECTOR(name##3, Element, 3, x, y, z)  \
    __SIMT_VECTOR(name##4, Element, 4, x, y, z, w)

__SIMT_EACH_VECTOR_FAMILY(__SIMT_VECTOR_FAMILY)
__SIMT_VECTOR(half2, half, 2, x, y)
__SIMT_VECTOR(bfloat16x2_t, bfloat16_t, 2, x, y)
__SIMT_VECTOR(float8_e4m3x2_t, float8_e4m3_t, 2, x, y)
__SIMT_VECTOR(float8_e5m2x2_t, float8_e5m2_t, 2, x, y)
__SIMT_VECTOR(hifloat8x2_t, hifloat8_t, 2, x, y)
#undef __SIMT_VECTOR_FAMILY
#undef __SIMT_VECTOR

// Two 4-bit floats, for storage only: no function of pure SIMT reads them.
struct float4_e2m1x2_t { uint8_t __bits; };
struct float4_e1m2x2_t { uint8_t __bits; };

namespace __simtbox {

template <class T> constexpr bool is_pair = is_one_of<T, half2, bfloat16x2_t>;

// The vector of an operation on two of one type, or on one and a scalar.
template <class A, class B, bool = length_of<A> + length_of<B> != 0> struct vector_operation {};
template <class A, class B> struct vector_operation<A, B, true>
    : enable<__is_same(A, B) || is_scalar<A> || is_scalar<B>, either<is_scalar<A>, B, A>> {};

template <class Vector, class T> __SIMT_SHARED constexpr Vector spread(T value) {
    if constexpr (__is_same(T, Vector)) {
        return value;
    } else {
        const auto element = static_cast<decltype(Vector::x)>(value);
        if constexpr (length_of<Vector> == 2) return {element, element};
        else if constexpr (length_of<Vector> == 3) return {element, element, element};
        else return {element, element, element, element};
    }
}

}  // namespace __simtbox

// Arithmetic goes element by element. A program's own operators take precedence.
#define __SIMT_ARITHMETIC(op)                                                                 \
    template <class A, class B, class V = typename __simtbox::vector_operation<A, B>::type>   \
    __SIMT_SHARED constexpr V operator op(const A& a, const B& b) {                           \
        V left = __simtbox::spread<V>(a);                                                     \
        const V right = __simtbox::spread<V>(b);                                              \
        left.x op##= right.x;                                                                 \
        left.y op##= right.y;                                                                 \
        if constexpr (__simtbox::length_of<V> > 2) left.z op##= right.z;                      \
        if constexpr (__simtbox::length_of<V> > 3) left.w op##= right.w;                      \
        return left;                                                                          \
    }                                                                                         \
    template <class V, class B, class = typename __simtbox::vector_operation<V, B>::type>     \
    __SIMT_SHARED constexpr V& operator op##=(V& a, const B& b) {                             \
        return a = V(a) op b;                                                                 \
    }
__SIMT_ARITHMETIC(+) __SIMT_ARITHMETIC(-) __SIMT_ARITHMETIC(*) __SIMT_ARITHMETIC(/)
#undef __SIMT_ARITHMETIC

template <class V, class = __simtbox::when<__simtbox::length_of<V> != 0>> __SIMT_SHARED constexpr V operator-(const V& v) {
    V negated = v;
    negated.x = -negated.x;
    negated.y = -negated.y;
    if constexpr (__simtbox::length_of<V> > 2) negated.z = -negated.z;
    if constexpr (__simtbox::length_of<V> > 3) negated.w = -negated.w;
    return negated;
}

template <class V, class = __simtbox::when<__simtbox::length_of<V> != 0>> __SIMT_SHARED constexpr V operator+(const V& v) { return v; }

#define __SIMT_STEP(op, change)                                                                                                   \
    template <class V, class = __simtbox::when<__simtbox::length_of<V> != 0>> __SIMT_SHARED constexpr V& operator op(V& v) {      \
        return v change 1;                                                                                                        \
    }                                                                                                                             \
    template <class V, class = __simtbox::when<__simtbox::length_of<V> != 0>> __SIMT_SHARED constexpr V operator op(V& v, int) {  \
        const V old = v;                                                                                                          \
        v change 1;                                                                                                               \
        return old;                                                                                                               \
    }
__SIMT_STEP(++, +=) __SIMT_STEP(--, -=)
#undef __SIMT_STEP
