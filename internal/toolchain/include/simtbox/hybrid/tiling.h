// The macros by which a kernel reads what an operator's host code prepared.
#pragma once

#include "../../simt_api/detail/base.h"
#include "machine.h"

// What a test of the CPU library has chosen for its launch. It is acl.testSettings.
struct __simt_test_settings_t {
    uint64_t given, tiling_key;
    uint8_t* system_workspace;
};
inline __attribute__((device)) __simt_test_settings_t __simt_test_settings;

namespace __simtbox {

template <class T> __SIMT_INLINE void read_tiling(T& copy, const void* from) { __builtin_memcpy((void*)__builtin_addressof(copy), from, sizeof copy); }

struct test_tiling_key {
    __SIMT_INLINE operator uint64_t() const {
        if (!__simt_test_settings.given) fail(fault::invalid_launch, "the kernel has no tiling key; build it with -DTILING_KEY_VAR=N, or start it by ICPU_RUN_KF");
        return __simt_test_settings.tiling_key;
    }
};

}  // namespace __simtbox

#define REGISTER_TILING_DEFAULT(...) using __default_tiling_struct [[maybe_unused]] = __VA_ARGS__;
#define REGISTER_TILING_FOR_TILINGKEY(keys, ...)
#define REGISTER_NONE_TILING
#define __tiling_data_ptr__ __gm__

// A build may bring its own, made for its structs.
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(__default_tiling_struct, name, tiling)
#endif
#ifndef GET_TILING_DATA_WITH_STRUCT
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) Struct name = *(const Struct*)(tiling);
#endif
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
    decltype(Struct::member) name;                           \
    ::__simtbox::read_tiling(name, &((const Struct*)(tiling))->member);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) Struct* name = (Struct*)(tiling);
#define COPY_TILING_WITH_STRUCT(Struct, from, name)                \
    const Struct __copy_of_##name = *(const Struct*)(from);        \
    const Struct* name = &__copy_of_##name;
#define COPY_TILING_WITH_ARRAY(Element, count, from, name) \
    Element __copy_of_##name[count];                       \
    ::__simtbox::read_tiling(__copy_of_##name, from);      \
    const Element(*name)[count] = &__copy_of_##name;

// A build defines TILING_KEY_VAR once for each key. This is no macro, so that such a definition can follow a precompiled header.
#ifndef TILING_KEY_VAR
constexpr __simtbox::test_tiling_key TILING_KEY_VAR{};
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// Macros, since programs compare a tensor's ORIG_DTYPE_ with them in #if.
#define __SIMT_DATA_TYPE(number) number
#define DT_FLOAT __SIMT_DATA_TYPE(0)
#define DT_FLOAT16 __SIMT_DATA_TYPE(1)
#define DT_INT8 __SIMT_DATA_TYPE(2)
#define DT_INT32 __SIMT_DATA_TYPE(3)
#define DT_UINT8 __SIMT_DATA_TYPE(4)
#define DT_INT16 __SIMT_DATA_TYPE(6)
#define DT_UINT16 __SIMT_DATA_TYPE(7)
#define DT_UINT32 __SIMT_DATA_TYPE(8)
#define DT_INT64 __SIMT_DATA_TYPE(9)
#define DT_UINT64 __SIMT_DATA_TYPE(10)
#define DT_DOUBLE __SIMT_DATA_TYPE(11)
#define DT_BOOL __SIMT_DATA_TYPE(12)
#define DT_COMPLEX64 __SIMT_DATA_TYPE(16)
#define DT_COMPLEX128 __SIMT_DATA_TYPE(17)
#define DT_BF16 __SIMT_DATA_TYPE(27)
#define DT_INT4 __SIMT_DATA_TYPE(29)
#define DT_UINT1 __SIMT_DATA_TYPE(30)
#define DT_INT2 __SIMT_DATA_TYPE(31)
#define DT_COMPLEX32 __SIMT_DATA_TYPE(33)
#define DT_HIFLOAT8 __SIMT_DATA_TYPE(34)
#define DT_FLOAT8_E5M2 __SIMT_DATA_TYPE(35)
#define DT_FLOAT8_E4M3FN __SIMT_DATA_TYPE(36)
#define DT_FLOAT8_E8M0 __SIMT_DATA_TYPE(37)
#define DT_FLOAT4_E2M1 __SIMT_DATA_TYPE(40)
#define DT_FLOAT4_E1M2 __SIMT_DATA_TYPE(41)
