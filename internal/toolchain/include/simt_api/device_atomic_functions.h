// Atomic operations. Each gives the old value, and none is a fence.
#pragma once

#include "detail/imports.h"

namespace __simtbox {

template <class T> constexpr bool atomic_integer = __is_integral(T) && sizeof(T) >= 4;
template <class T> constexpr bool atomic_unsigned = atomic_integer<T> && __is_unsigned(T);
template <class T> constexpr bool atomic_word = atomic_integer<T> || __is_same(T, float) || is_pair<T>;
template <class T> constexpr bool atomic_number = atomic_word<T> || is_one_of<T, half, bfloat16_t>;

// For the operations that WebAssembly has no instruction for.
template <uint32_t Op, class T> __SIMT_INLINE T combine_into(T* target, T value) {
    if constexpr (sizeof(T) == 8) return __simt_atomic64(address(target), value, Op);
    else return from_code<T>(__simt_atomic(address(target), bits(value), Op));
}

template <class T> __SIMT_INLINE bits_of<T>* bits_at(T* target) { return reinterpret_cast<bits_of<T>*>(target); }

template <class T> __SIMT_INLINE T atomic_add(T* target, T value) {
    if constexpr (is_integer<T>) return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
    else return combine_into<combine<T>::add>(target, value);
}

template <class T> __SIMT_INLINE T atomic_sub(T* target, T value) {
    if constexpr (is_integer<T>) return __atomic_fetch_sub(target, value, __ATOMIC_RELAXED);
    else return atomic_add(target, T(-value));
}

template <class T> __SIMT_INLINE T atomic_exchange(T* target, T value) {
    return as<T>(__atomic_exchange_n(bits_at(target), bits(value), __ATOMIC_RELAXED));
}

}  // namespace __simtbox

#define __SIMT_atomic_unsigned "uint32_t or uint64_t"
#define __SIMT_atomic_integer "a 32- or 64-bit integer"
#define __SIMT_atomic_word __SIMT_atomic_integer ", float, half2 or bfloat16x2_t"
#define __SIMT_atomic_number __SIMT_atomic_integer ", float, half, bfloat16_t, half2 or bfloat16x2_t"
#define __SIMT_ATOMIC_ON(op, types) __SIMT_REQUIRE(__simtbox::types<T>, "asc_atomic_" #op " takes a pointer to " __SIMT_##types)

#define __SIMT_ATOMIC(op, types, ...)                                                                                \
    template <class T> __SIMT_INLINE T asc_atomic_##op(volatile T* address, __simtbox::exactly<T> val)               \
        __SIMT_ATOMIC_ON(op, types) {                                                                                \
        T* const target = const_cast<T*>(address);                                                                   \
        return __VA_ARGS__;                                                                                          \
    }
__SIMT_ATOMIC(add, atomic_number, __simtbox::atomic_add(target, val))
__SIMT_ATOMIC(min, atomic_number, __simtbox::combine_into<__simtbox::combine<T>::min>(target, val))
__SIMT_ATOMIC(max, atomic_number, __simtbox::combine_into<__simtbox::combine<T>::max>(target, val))
__SIMT_ATOMIC(sub, atomic_word, __simtbox::atomic_sub(target, val))
__SIMT_ATOMIC(exch, atomic_word, __simtbox::atomic_exchange(target, val))
__SIMT_ATOMIC(and, atomic_integer, __atomic_fetch_and(target, val, __ATOMIC_RELAXED))
__SIMT_ATOMIC(or, atomic_integer, __atomic_fetch_or(target, val, __ATOMIC_RELAXED))
__SIMT_ATOMIC(xor, atomic_integer, __atomic_fetch_xor(target, val, __ATOMIC_RELAXED))
__SIMT_ATOMIC(inc, atomic_unsigned, __simtbox::combine_into<__simtbox::combine<T>::inc>(target, val))
__SIMT_ATOMIC(dec, atomic_unsigned, __simtbox::combine_into<__simtbox::combine<T>::dec>(target, val))
#undef __SIMT_ATOMIC

// Floats are compared by their bits.
template <class T> __SIMT_INLINE T asc_atomic_cas(volatile T* address, __simtbox::exactly<T> compare, __simtbox::exactly<T> val)
    __SIMT_ATOMIC_ON(cas, atomic_word) {
    using namespace __simtbox;
    return as<T>(__sync_val_compare_and_swap(bits_at(const_cast<T*>(address)), bits(compare), bits(val)));
}
