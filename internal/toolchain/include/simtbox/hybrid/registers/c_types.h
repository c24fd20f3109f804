// The C API's types of registers.
#pragma once

#include "../registers.h"

#define __SIMT_VECTOR(T) using vector_##T = AscendC::Reg::RegTensor<T>;
__SIMT_VECTOR(int8_t) __SIMT_VECTOR(int16_t) __SIMT_VECTOR(int32_t) __SIMT_VECTOR(int64_t) __SIMT_VECTOR(int4x2_t)
__SIMT_VECTOR(uint8_t) __SIMT_VECTOR(uint16_t) __SIMT_VECTOR(uint32_t) __SIMT_VECTOR(uint64_t)
__SIMT_VECTOR(half) __SIMT_VECTOR(bfloat16_t) __SIMT_VECTOR(float) __SIMT_VECTOR(hifloat8_t)
__SIMT_VECTOR(fp8_e4m3fn_t) __SIMT_VECTOR(fp8_e5m2_t) __SIMT_VECTOR(fp8_e8m0_t) __SIMT_VECTOR(fp4x2_e2m1_t) __SIMT_VECTOR(fp4x2_e1m2_t)
#undef __SIMT_VECTOR

using vector_bool = AscendC::Reg::MaskReg;
using vector_load_unalign = AscendC::Reg::UnalignRegForLoad;
using vector_store_unalign = AscendC::Reg::UnalignRegForStore;
using addr_reg = AscendC::Reg::AddrReg;
using iter_reg = addr_reg;

namespace __simtbox::reg {
template <class V> constexpr bool is_mask = __is_same(V, MaskReg);
}

// Defines a function whose first parameter is a register or a mask, of type V, by a call within AscendC::Reg.
#define __SIMT_C_FUNCTION(name, ...)                                                                       \
    template <class V, class... Arguments>                                                                 \
    __SIMT_INLINE __simtbox::when<__simtbox::reg::is_register<V> || __simtbox::reg::is_mask<V>> name(V& dst, Arguments&&... arguments) { \
        using namespace AscendC::Reg;                                                                      \
        AscendC::Reg::__VA_ARGS__(dst, arguments...);                                                      \
    }
