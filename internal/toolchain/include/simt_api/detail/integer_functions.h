// Bit counts, wide products and other integer intrinsics.
#pragma once

#include "base.h"

namespace __simtbox {

// The unsigned type at whose width a bit function works on a T.
template <class T> using operand_of = when<is_integer<T>, either<sizeof(T) == 8, uint64_t, uint32_t>>;

__SIMT_INLINE int32_t low_24_bits(int32_t x) { return int32_t(uint32_t(x) << 8) >> 8; }

}  // namespace __simtbox

template <class T, class U = __simtbox::operand_of<T>> __SIMT_INLINE int __popc(T x) { return __builtin_popcountg(U(x)); }
template <class T, class U = __simtbox::operand_of<T>> __SIMT_INLINE int __clz(T x) {
    return __builtin_clzg(U(x), int(8 * sizeof(U)));
}
template <class T, class U = __simtbox::operand_of<T>> __SIMT_INLINE int __ffs(T x) { return __builtin_ctzg(U(x), -1) + 1; }
template <class T, class U = __simtbox::operand_of<T>>
__SIMT_INLINE __simtbox::either<sizeof(T) == 8 && __is_unsigned(T), T, U> __brev(T x) {
    return __builtin_elementwise_bitreverse(U(x));
}

template <class A, class B, class Product = __simtbox::either<__is_signed(decltype(A() + B())), long long, unsigned long long>>
__SIMT_INLINE Product __mul_i32toi64(A x, B y) {
    using Factor = __simtbox::either<__is_signed(Product), int32_t, uint32_t>;
    return Product(Factor(x)) * Factor(y);
}
__SIMT_INLINE int __mulhi(int x, int y) { return __mul_i32toi64(x, y) >> 32; }
__SIMT_INLINE unsigned __umulhi(unsigned x, unsigned y) { return __mul_i32toi64(x, y) >> 32; }

__SIMT_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    const uint64_t x_low = uint32_t(x), x_high = x >> 32, y_low = uint32_t(y), y_high = y >> 32;
    const uint64_t cross = x_high * y_low + (x_low * y_low >> 32);
    return x_high * y_high + (cross >> 32) + ((x_low * y_high + uint32_t(cross)) >> 32);
}
__SIMT_INLINE long long __mul64hi(long long x, long long y) { return __umul64hi(x, y) - (x >> 63 & y) - (y >> 63 & x); }

__SIMT_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__SIMT_INLINE int __mul24(int x, int y) { return unsigned(__simtbox::low_24_bits(x)) * unsigned(__simtbox::low_24_bits(y)); }

__SIMT_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) { return __simtbox::select(x < y, y - x, x - y) + z; }
__SIMT_INLINE unsigned __sad(int x, int y, unsigned z) { return __usad(x ^ 0x80000000u, y ^ 0x80000000u, z); }

// A template, so that a half and an integer go to the __hadd of halves.
template <class A, class B> __SIMT_INLINE __simtbox::when<__simtbox::is_integer<A> && __simtbox::is_integer<B>, int> __hadd(A x, B y) {
    return (int(x) & int(y)) + ((int(x) ^ int(y)) >> 1);
}
__SIMT_INLINE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__SIMT_INLINE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__SIMT_INLINE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

namespace __simtbox {
__SIMT_INLINE uint32_t byte_of(uint32_t low, uint32_t high, uint32_t index) {
    return select((index & 4) != 0, high, low) >> (index & 3) * 8 & 0xff;
}
}  // namespace __simtbox

__SIMT_INLINE unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
    using __simtbox::byte_of;
    return byte_of(x, y, s) | byte_of(x, y, s >> 4) << 8 | byte_of(x, y, s >> 8) << 16 | byte_of(x, y, s >> 12) << 24;
}
