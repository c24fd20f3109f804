// The functions that make short vectors.
#pragma once

#include "detail/vector_types.h"

#define __SIMT_MAKERS(name, T)                                                                \
    __SIMT_SHARED constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }               \
    __SIMT_SHARED constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }       \
    __SIMT_SHARED constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__SIMT_EACH_VECTOR_FAMILY(__SIMT_MAKERS)
#undef __SIMT_MAKERS

__SIMT_SHARED constexpr half2 make_half2(half x, half y) { return {x, y}; }
__SIMT_SHARED constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
