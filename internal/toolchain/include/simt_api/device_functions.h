// Conversions, integer intrinsics, lanes, address spaces and cache hints.
#pragma once

#include "detail/conversion_functions.h"
#include "detail/integer_functions.h"
#include "detail/memory_functions.h"

constexpr uint64_t ASC_UB_SIZE = 248 * 1024;

__SIMT_INLINE int32_t laneid() { return __simt_lane_id(); }
__SIMT_INLINE int32_t lanemask_eq() { return 1u << laneid(); }
__SIMT_INLINE int32_t lanemask_ge() { return ~0u << laneid(); }
__SIMT_INLINE int32_t lanemask_gt() { return ~1u << laneid(); }
__SIMT_INLINE int32_t lanemask_le() { return ~lanemask_gt(); }
__SIMT_INLINE int32_t lanemask_lt() { return ~lanemask_ge(); }

__SIMT_INLINE float __saturatef(float x) { return __simtbox::select(x > 0, __simtbox::at_most(x, 1), 0); }
__SIMT_INLINE float __fdividef(float x, float y) { return x / y; }

__SIMT_INLINE void asc_nop() {}
