// NumericLimits, whose values a tensor can be filled with too.
#pragma once

#include <limits>

#include "../../../simt_api/detail/narrow_limits.h"
#include "moves.h"

namespace AscendC {

template <class T> struct NumericLimits {
#define __SIMT_LIMIT(name, ...)                                     \
    static __SIMT_SHARED constexpr T name() { return __VA_ARGS__; } \
    static __SIMT_INLINE void name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, name(), count); }
    __SIMT_LIMIT(Max, (std::numeric_limits<T>::max)())
    __SIMT_LIMIT(Min, (std::numeric_limits<T>::min)())
    __SIMT_LIMIT(Lowest, std::numeric_limits<T>::lowest())
    __SIMT_LIMIT(Infinity, std::numeric_limits<T>::infinity())
    __SIMT_LIMIT(NegativeInfinity, -std::numeric_limits<T>::infinity())
    // With only the highest bit of its mantissa set.
    __SIMT_LIMIT(QuietNaN, __simtbox::from_code<T>(__simtbox::bits(Infinity()) | 1 << (std::numeric_limits<T>::digits - 2)))
    __SIMT_LIMIT(SignalingNaN, std::numeric_limits<T>::signaling_NaN())
    __SIMT_LIMIT(DeNormMin, std::numeric_limits<T>::denorm_min())
#undef __SIMT_LIMIT
};

}  // namespace AscendC
