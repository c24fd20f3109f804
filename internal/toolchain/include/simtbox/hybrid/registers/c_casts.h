// The C API's casts of registers. A name is asc_FROM2TO, then a rounding, then _sat, then _v2 to _v4 for a slot but the first.
#pragma once

#include "c_types.h"

#define __SIMT_CAST(name, From, To, Round, saturates, Slot)                                                          \
    template <class V = vector_##From>                                                                               \
    __SIMT_INLINE void name(vector_##To& dst, const __simtbox::when<true, V>& src, const vector_bool& mask) {        \
        __simtbox::reg::cast<AscendC::RoundMode::CAST_##Round, AscendC::Reg::RegLayout::Slot, AscendC::Reg::MaskMergeMode::ZEROING>(dst, src, mask, saturates); \
    }

// Each family passes the name so far, and the arguments so far, to the next.
#define __SIMT_SLOTS_1(name, ...) __SIMT_CAST(name, __VA_ARGS__, ZERO)
#define __SIMT_SLOTS_2(name, ...) __SIMT_SLOTS_1(name, __VA_ARGS__) __SIMT_CAST(name##_v2, __VA_ARGS__, ONE)
#define __SIMT_SLOTS_4(name, ...) __SIMT_SLOTS_2(name, __VA_ARGS__) __SIMT_CAST(name##_v3, __VA_ARGS__, TWO) __SIMT_CAST(name##_v4, __VA_ARGS__, THREE)
#define __SIMT_PLAIN(slots, name, ...) __SIMT_SLOTS_##slots(name, __VA_ARGS__, false)
#define __SIMT_SATURATING(slots, name, ...) __SIMT_PLAIN(slots, name, __VA_ARGS__) __SIMT_SLOTS_##slots(name##_sat, __VA_ARGS__, true)
#define __SIMT_ROUNDING(Next, slots, name, ...)                                                         \
    Next(slots, name##_rn, __VA_ARGS__, RINT) Next(slots, name##_rna, __VA_ARGS__, ROUND) Next(slots, name##_rd, __VA_ARGS__, FLOOR) \
    Next(slots, name##_ru, __VA_ARGS__, CEIL) Next(slots, name##_rz, __VA_ARGS__, TRUNC)

__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_float2half, float, half)
__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_float2bfloat16, float, bfloat16_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_float2int16, float, int16_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 1, asc_float2int32, float, int32_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_float2int64, float, int64_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 4, asc_half2int4x2, half, int4x2_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_half2int8, half, int8_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_half2uint8, half, uint8_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 1, asc_half2int16, half, int16_t)
__SIMT_ROUNDING(__SIMT_SATURATING, 1, asc_bfloat162half, bfloat16_t, half)
__SIMT_ROUNDING(__SIMT_SATURATING, 2, asc_bfloat162int32, bfloat16_t, int32_t)

__SIMT_ROUNDING(__SIMT_PLAIN, 2, asc_half2int32, half, int32_t)
__SIMT_ROUNDING(__SIMT_PLAIN, 1, asc_half2bfloat16, half, bfloat16_t)
__SIMT_ROUNDING(__SIMT_PLAIN, 4, asc_bfloat162e1m2x2, bfloat16_t, fp4x2_e1m2_t)
__SIMT_ROUNDING(__SIMT_PLAIN, 4, asc_bfloat162e2m1x2, bfloat16_t, fp4x2_e2m1_t)
__SIMT_ROUNDING(__SIMT_PLAIN, 1, asc_int162half, int16_t, half)
__SIMT_ROUNDING(__SIMT_PLAIN, 1, asc_int322float, int32_t, float)
__SIMT_ROUNDING(__SIMT_PLAIN, 2, asc_int642float, int64_t, float)

__SIMT_SATURATING(2, asc_float2half_ro, float, half, ODD)
__SIMT_SATURATING(4, asc_float2e4m3_rn, float, fp8_e4m3fn_t, RINT)
__SIMT_SATURATING(4, asc_float2e5m2_rn, float, fp8_e5m2_t, RINT)
__SIMT_SATURATING(4, asc_float2hif8_rna, float, hifloat8_t, ROUND)
__SIMT_SATURATING(4, asc_float2hif8_rh, float, hifloat8_t, HYBRID)
__SIMT_SATURATING(2, asc_half2hif8_rna, half, hifloat8_t, ROUND)
__SIMT_SATURATING(2, asc_half2hif8_rh, half, hifloat8_t, HYBRID)
__SIMT_SATURATING(2, asc_int162uint8, int16_t, uint8_t, NONE)
__SIMT_SATURATING(2, asc_uint162uint8, uint16_t, uint8_t, NONE)
__SIMT_SATURATING(4, asc_int322uint8, int32_t, uint8_t, NONE)
__SIMT_SATURATING(2, asc_int322int16, int32_t, int16_t, NONE)
__SIMT_SATURATING(2, asc_int322uint16, int32_t, uint16_t, NONE)
__SIMT_SATURATING(4, asc_uint322uint8, uint32_t, uint8_t, NONE)
__SIMT_SATURATING(2, asc_uint322int16, uint32_t, int16_t, NONE)
__SIMT_SATURATING(2, asc_uint322uint16, uint32_t, uint16_t, NONE)
__SIMT_SATURATING(2, asc_int642int32, int64_t, int32_t, NONE)

__SIMT_PLAIN(2, asc_half2float, half, float, NONE)
__SIMT_PLAIN(2, asc_bfloat162float, bfloat16_t, float, NONE)
__SIMT_PLAIN(2, asc_hif82half, hifloat8_t, half, NONE)
__SIMT_PLAIN(4, asc_hif82float, hifloat8_t, float, NONE)
__SIMT_PLAIN(4, asc_e4m32float, fp8_e4m3fn_t, float, NONE)
__SIMT_PLAIN(4, asc_e5m22float, fp8_e5m2_t, float, NONE)
__SIMT_PLAIN(4, asc_e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t, NONE)
__SIMT_PLAIN(4, asc_e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t, NONE)
__SIMT_PLAIN(4, asc_int4x22bfloat16, int4x2_t, bfloat16_t, NONE)
__SIMT_PLAIN(4, asc_int4x22half, int4x2_t, half, NONE)
__SIMT_PLAIN(4, asc_int4x22int16, int4x2_t, int16_t, NONE)
__SIMT_PLAIN(2, asc_int82half, int8_t, half, NONE)
__SIMT_PLAIN(2, asc_int82int16, int8_t, int16_t, NONE)
__SIMT_PLAIN(4, asc_int82int32, int8_t, int32_t, NONE)
__SIMT_PLAIN(2, asc_uint82half, uint8_t, half, NONE)
__SIMT_PLAIN(2, asc_uint82uint16, uint8_t, uint16_t, NONE)
__SIMT_PLAIN(4, asc_uint82uint32, uint8_t, uint32_t, NONE)
__SIMT_PLAIN(2, asc_int162float, int16_t, float, NONE)
__SIMT_PLAIN(2, asc_int162int32, int16_t, int32_t, NONE)
__SIMT_PLAIN(2, asc_int162uint32, int16_t, uint32_t, NONE)
__SIMT_PLAIN(2, asc_uint162uint32, uint16_t, uint32_t, NONE)
__SIMT_PLAIN(2, asc_int322int64, int32_t, int64_t, NONE)

#undef __SIMT_ROUNDING
#undef __SIMT_SATURATING
#undef __SIMT_PLAIN
#undef __SIMT_SLOTS_4
#undef __SIMT_SLOTS_2
#undef __SIMT_SLOTS_1
#undef __SIMT_CAST
