// Atomic copies to global memory, and the atomics of scalar code.
#pragma once

#include "transfers.h"

namespace __simtbox {

template <class T> __SIMT_INLINE constexpr merged_type merged_type_of() {
    static_assert(is_one_of<T, int8_t, int16_t, int32_t, half, bfloat16_t, float>, "atomic copies take int8_t, int16_t, int32_t, half, bfloat16_t or float");
    if constexpr (__is_integral(T)) return sizeof(T) == 1 ? merged_type::int8 : sizeof(T) == 2 ? merged_type::int16 : merged_type::int32;
    else return __is_same(T, float) ? merged_type::float32 : __is_same(T, half) ? merged_type::float16 : merged_type::bfloat16;
}

}  // namespace __simtbox

namespace AscendC {

template <class T> __SIMT_INLINE void SetAtomicType() { __simtbox::copy_registers().type = __simtbox::merged_type_of<T>(); }
__SIMT_INLINE void DisableDmaAtomic() { __simtbox::copy_registers().how = __simtbox::merge::replace; }
__SIMT_INLINE void SetAtomicNone() { DisableDmaAtomic(); }

#define __SIMT_ATOMICS(Name, name)                                                                                                    \
    template <class T> __SIMT_INLINE void SetAtomic##Name() { SetAtomicType<T>(), __simtbox::copy_registers().how = __simtbox::merge::name; } \
    template <class T> __SIMT_INLINE T Atomic##Name(T* address, __simtbox::exactly<T> value) { return asc_atomic_##name(address, value); }
__SIMT_ATOMICS(Add, add) __SIMT_ATOMICS(Max, max) __SIMT_ATOMICS(Min, min)
#undef __SIMT_ATOMICS

template <class T> __SIMT_INLINE T AtomicExch(T* address, __simtbox::exactly<T> value) { return asc_atomic_exch(address, value); }
template <class T> __SIMT_INLINE T AtomicCas(T* address, __simtbox::exactly<T> expected, __simtbox::exactly<T> value) {
    return asc_atomic_cas(address, expected, value);
}

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

// The configuration is only read back: it governs store instructions that no documented function makes.
template <AtomicDtype Type, AtomicOp> __SIMT_INLINE void SetStoreAtomicConfig() { __simtbox::copy_registers().atomic_stores = uint8_t(Type); }
__SIMT_INLINE void GetStoreAtomicConfig(uint16_t& type, uint16_t& operation) { type = __simtbox::copy_registers().atomic_stores, operation = 0; }

}  // namespace AscendC

#define __SIMT_ATOMIC_TYPE(suffix, T)                                                   \
    __SIMT_INLINE void asc_set_atomic_add_##suffix() { AscendC::SetAtomicAdd<T>(); }    \
    __SIMT_INLINE void asc_set_atomic_max_##suffix() { AscendC::SetAtomicMax<T>(); }    \
    __SIMT_INLINE void asc_set_atomic_min_##suffix() { AscendC::SetAtomicMin<T>(); }
__SIMT_ATOMIC_TYPE(int8, int8_t) __SIMT_ATOMIC_TYPE(int16, int16_t) __SIMT_ATOMIC_TYPE(int, int32_t)
__SIMT_ATOMIC_TYPE(float16, half) __SIMT_ATOMIC_TYPE(bfloat, bfloat16_t) __SIMT_ATOMIC_TYPE(float, float)
#undef __SIMT_ATOMIC_TYPE
__SIMT_INLINE void asc_set_atomic_none() { AscendC::DisableDmaAtomic(); }
