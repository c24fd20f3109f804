// How much scratch space the host should set aside for an operation. None uses any, so each asks for one block, which keeps
// a buffer of that size valid. Plain host compilers come here too.
#ifndef __SIMTBOX_SCRATCH_SIZES_H
#define __SIMTBOX_SCRATCH_SIZES_H

#include "../../../tiling/platform/platform_ascendc.h"
#include "../shapes.h"
#include "settings.h"

namespace optiling {
using AscendC::TopkTiling;
}

namespace __simtbox {
constexpr uint32_t least_scratch = 32;
}

namespace AscendC {

#define __SIMT_SCRATCH_RANGE(name, ...) \
    inline void Get##name##MaxMinTmpSize(__VA_ARGS__ uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = __simtbox::least_scratch; }
// The arguments come before the usual ones.
#define __SIMT_SCRATCH(name, ...)                                                                                         \
    __SIMT_SCRATCH_RANGE(name, __VA_ARGS__ const TensorShape&, uint32_t, bool, )                                          \
    inline void Get##name##TmpBufferFactorSize(__VA_ARGS__ uint32_t, uint32_t& maxLiveNodeCount, uint32_t& extraBuffer) { \
        maxLiveNodeCount = 1, extraBuffer = 0;                                                                            \
    }
__SIMT_SCRATCH(Sin, ) __SIMT_SCRATCH(Sin, const SinConfig&, ) __SIMT_SCRATCH(Cos, ) __SIMT_SCRATCH(Cos, const CosConfig&, ) __SIMT_SCRATCH(Tan, )
__SIMT_SCRATCH(Asin, ) __SIMT_SCRATCH(Acos, ) __SIMT_SCRATCH(Atan, ) __SIMT_SCRATCH(Sinh, ) __SIMT_SCRATCH(Cosh, ) __SIMT_SCRATCH(Tanh, )
__SIMT_SCRATCH(Asinh, ) __SIMT_SCRATCH(Acosh, ) __SIMT_SCRATCH(Atanh, ) __SIMT_SCRATCH(Erf, ) __SIMT_SCRATCH(Erfc, )
__SIMT_SCRATCH(Log, ) __SIMT_SCRATCH(Log2, ) __SIMT_SCRATCH(Log10, ) __SIMT_SCRATCH(Xor, ) __SIMT_SCRATCH(Sign, ) __SIMT_SCRATCH(Frac, )
__SIMT_SCRATCH(Floor, ) __SIMT_SCRATCH(Ceil, ) __SIMT_SCRATCH(Trunc, ) __SIMT_SCRATCH(Round, const platform_ascendc::PlatformAscendC&, )
__SIMT_SCRATCH_RANGE(Arange, ) __SIMT_SCRATCH_RANGE(ArithProgression, )
__SIMT_SCRATCH_RANGE(Sort, const TensorShape&, TensorDataType, TensorDataType, bool, const SortConfig&, )
#undef __SIMT_SCRATCH
#undef __SIMT_SCRATCH_RANGE

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return __simtbox::least_scratch; }
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return __simtbox::least_scratch; }

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t, bool, bool, TopKMode, bool, uint32_t,
                                 uint32_t& maxValue, uint32_t& minValue) {
    maxValue = minValue = __simtbox::least_scratch;
    return inner % 32 == 0;
}

inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t, bool, bool, TopKMode mode, bool, TensorDataType, const TopKConfig&,
                                 uint32_t& maxValue, uint32_t& minValue) {
    return GetTopKMaxMinTmpSize({}, inner, outter, false, false, mode, false, 0, maxValue, minValue);
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t, int32_t, uint32_t, bool, TopKMode, bool,
                           TopkTiling& tiling) {
    tiling = {};
    tiling.tmpLocalSize = __simtbox::least_scratch;
    return inner % 32 == 0;
}

}  // namespace AscendC

#endif
