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

// The results are a query's last two arguments.
inline bool answer_query(uint32_t first, uint32_t second, uint32_t& firstResult, uint32_t& secondResult) {
    firstResult = first, secondResult = second;
    return true;
}
template <class Input, class Next, class Third, class... Rest>
bool answer_query(uint32_t first, uint32_t second, Input&, Next& next, Third& third, Rest&... rest) {
    return answer_query(first, second, next, third, rest...);
}
}  // namespace __simtbox

namespace AscendC {

// No answer depends on what is asked. Operations that are not simulated have their queries too, so that a library's host code compiles.
#define __SIMT_QUERY(name, first, second) \
    template <class... Arguments> bool Get##name(Arguments&&... arguments) { return __simtbox::answer_query(first, second, arguments...); }
#define __SIMT_RANGE(name) __SIMT_QUERY(name##MaxMinTmpSize, __simtbox::least_scratch, __simtbox::least_scratch)
#define __SIMT_FACTOR(name) __SIMT_QUERY(name##TmpBufferFactorSize, 1, 0)
#define __SIMT_BOTH(name) __SIMT_RANGE(name) __SIMT_FACTOR(name)
#define __SIMT_ENDS(name)                                                                                                \
    template <class... Arguments> uint32_t Get##name##MaxTmpSize(const Arguments&...) { return __simtbox::least_scratch; } \
    template <class... Arguments> uint32_t Get##name##MinTmpSize(const Arguments&...) { return __simtbox::least_scratch; }
__SIMT_BOTH(Acos) __SIMT_BOTH(Acosh) __SIMT_BOTH(AntiQuantize) __SIMT_BOTH(AscendAntiQuant) __SIMT_BOTH(AscendDequant) __SIMT_BOTH(AscendQuant)
__SIMT_BOTH(Asin) __SIMT_BOTH(Asinh) __SIMT_BOTH(Atan) __SIMT_BOTH(Atanh) __SIMT_BOTH(Axpy) __SIMT_BOTH(BitwiseAnd) __SIMT_BOTH(BitwiseNot)
__SIMT_BOTH(BitwiseOr) __SIMT_BOTH(BitwiseXor) __SIMT_BOTH(Ceil) __SIMT_BOTH(Clamp) __SIMT_BOTH(Cos) __SIMT_BOTH(Cosh) __SIMT_BOTH(Dequantize)
__SIMT_BOTH(Digamma) __SIMT_BOTH(Erf) __SIMT_BOTH(Erfc) __SIMT_BOTH(Exp) __SIMT_BOTH(Floor) __SIMT_BOTH(Fma) __SIMT_BOTH(Fmod) __SIMT_BOTH(Frac)
__SIMT_BOTH(GeGLU) __SIMT_BOTH(Hypot) __SIMT_BOTH(IsInf) __SIMT_BOTH(IsNan) __SIMT_BOTH(Lgamma) __SIMT_BOTH(Log) __SIMT_BOTH(Log10) __SIMT_BOTH(Log2)
__SIMT_BOTH(LogicalAnd) __SIMT_BOTH(LogicalAnds) __SIMT_BOTH(LogicalNot) __SIMT_BOTH(LogicalOr) __SIMT_BOTH(LogicalOrs) __SIMT_BOTH(LogicalXor)
__SIMT_BOTH(Mean) __SIMT_BOTH(Power) __SIMT_BOTH(Quantize) __SIMT_BOTH(Rint) __SIMT_BOTH(Round) __SIMT_BOTH(Sign) __SIMT_BOTH(Sin) __SIMT_BOTH(SinCos)
__SIMT_BOTH(Sinh) __SIMT_BOTH(Tan) __SIMT_BOTH(Tanh) __SIMT_BOTH(Trunc) __SIMT_BOTH(Where) __SIMT_BOTH(Xor)
__SIMT_RANGE(Arange) __SIMT_RANGE(ArithProgression) __SIMT_RANGE(BroadCast) __SIMT_RANGE(ConfusionTranspose) __SIMT_RANGE(CumSum)
__SIMT_RANGE(DeepNorm) __SIMT_RANGE(DropOut) __SIMT_RANGE(Gelu) __SIMT_RANGE(GroupNorm) __SIMT_RANGE(LayerNorm) __SIMT_RANGE(LayerNormGrad)
__SIMT_RANGE(LayerNormGradBeta) __SIMT_RANGE(Normalize) __SIMT_RANGE(Pad) __SIMT_RANGE(ReGlu) __SIMT_RANGE(ReduceAll) __SIMT_RANGE(ReduceAny)
__SIMT_RANGE(ReduceMax) __SIMT_RANGE(ReduceMean) __SIMT_RANGE(ReduceMin) __SIMT_RANGE(ReduceProd) __SIMT_RANGE(ReduceSum) __SIMT_RANGE(ReduceXorSum)
__SIMT_RANGE(Select) __SIMT_RANGE(SelectWithBytesMask) __SIMT_RANGE(Sigmoid) __SIMT_RANGE(Sum) __SIMT_RANGE(TransData) __SIMT_RANGE(Transpose)
__SIMT_RANGE(UnPad) __SIMT_RANGE(WelfordFinalize) __SIMT_RANGE(WelfordUpdate)
__SIMT_ENDS(AscendAntiQuant) __SIMT_ENDS(DropOut) __SIMT_ENDS(Gelu) __SIMT_ENDS(LogSoftMax) __SIMT_ENDS(Select) __SIMT_ENDS(SelectWithBytesMask)
__SIMT_ENDS(SoftMax) __SIMT_ENDS(SoftMaxFlash) __SIMT_ENDS(SoftMaxFlashV2) __SIMT_ENDS(SoftMaxGrad)
__SIMT_FACTOR(SwiGLU)
__SIMT_QUERY(SiluTmpSize, __simtbox::least_scratch, __simtbox::least_scratch)
__SIMT_QUERY(SwishTmpSize, __simtbox::least_scratch, __simtbox::least_scratch)
#undef __SIMT_ENDS
#undef __SIMT_BOTH
#undef __SIMT_FACTOR
#undef __SIMT_RANGE
#undef __SIMT_QUERY

// These have flags after their results, or a config that may be given as a list in braces.
#define __SIMT_SCRATCH(name, ...)                                                                                                  \
    inline bool Get##name##MaxMinTmpSize(const TensorShape&, __VA_ARGS__, uint32_t& most, uint32_t& least, bool = false, bool = false) { \
        return __simtbox::answer_query(__simtbox::least_scratch, __simtbox::least_scratch, most, least);                           \
    }
__SIMT_SCRATCH(BatchNorm, const TensorShape&, uint32_t, bool) __SIMT_SCRATCH(RmsNorm, uint32_t) __SIMT_SCRATCH(SoftMaxFlashV3, uint32_t, uint32_t)
__SIMT_SCRATCH(SwiGLU, uint32_t) __SIMT_SCRATCH(Sort, TensorDataType, TensorDataType, bool, const SortConfig&)
#undef __SIMT_SCRATCH

enum class ReducePattern : uint32_t { AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA };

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
