// The mathematical functions that the vendor builds from vector operations. Here each is one, and leaves its scratch tensor alone.
#pragma once

#include "arithmetic.h"
#include "settings.h"

namespace __simtbox::vectors {

struct fraction {
    template <class T> static __SIMT_INLINE T of(T x) { return op::sub::of(x, op::truncate<AscendC::RoundMode::CAST_TRUNC>::of(x)); }
};

struct signum {
    template <class T> static __SIMT_INLINE T of(T x) { return T((ordered(x) > 0) - (ordered(x) < 0)); }
};

}  // namespace __simtbox::vectors

namespace AscendC {

// With a scratch tensor or without, and for a count or the whole of the first source.
#define __SIMT_WHOLE_FORM(name, types, parameters, Op, first, ...)                                                \
    __SIMT_COUNT_FORM(name, types, parameters, on_tensors<Op>(form, dst, first __SIMT_SPREAD_AFTER(__VA_ARGS__))) \
    template <__SIMT_SPREAD types> __SIMT_INLINE void name parameters {                                           \
        using namespace __simtbox::vectors;                                                                       \
        on_tensors<Op>(by_count{first.GetSize()}, dst, first __SIMT_SPREAD_AFTER(__VA_ARGS__));                   \
    }
#define __SIMT_SCRATCH_FORMS(name, later, parameters, ...)                                              \
    __SIMT_WHOLE_FORM(name, (class T, bool = false __SIMT_SPREAD_AFTER later), parameters, __VA_ARGS__) \
    __SIMT_WHOLE_FORM(name, (class T, bool = false __SIMT_SPREAD_AFTER later), (__SIMT_SPREAD parameters, const LocalTensor<uint8_t>&), __VA_ARGS__)
#define __SIMT_FUNCTION(name, Op, ...) __SIMT_SCRATCH_FORMS(name, (__VA_ARGS__), (__SIMT_ONE_SOURCE(T, T)), Op, src)

__SIMT_FUNCTION(Sin, op::sin, const SinConfig& = defaultSinConfig)
__SIMT_FUNCTION(Cos, op::cos, const CosConfig& = defaultCosConfig)
__SIMT_FUNCTION(Log, op::ln)
__SIMT_FUNCTION(Log2, op::log2)
__SIMT_FUNCTION(Log10, op::log10)
__SIMT_FUNCTION(Tan, op::tan)
__SIMT_FUNCTION(Asin, op::asin)
__SIMT_FUNCTION(Acos, op::acos)
__SIMT_FUNCTION(Atan, op::atan, const AtanConfig& = defaultAtanConfig)
__SIMT_FUNCTION(Sinh, op::sinh)
__SIMT_FUNCTION(Cosh, op::cosh)
__SIMT_FUNCTION(Tanh, op::tanh, const TanhConfig& = DEFAULT_TANH_CONFIG)
__SIMT_FUNCTION(Asinh, op::asinh)
__SIMT_FUNCTION(Acosh, op::acosh)
__SIMT_FUNCTION(Atanh, op::atanh)
__SIMT_FUNCTION(Erf, op::erf, const ErfConfig& = defaultErfConfig)
__SIMT_FUNCTION(Erfc, op::erfc)
__SIMT_FUNCTION(Floor, op::truncate<RoundMode::CAST_FLOOR>)
__SIMT_FUNCTION(Ceil, op::truncate<RoundMode::CAST_CEIL>)
__SIMT_FUNCTION(Round, op::truncate<RoundMode::CAST_RINT>)
__SIMT_FUNCTION(Trunc, op::truncate<RoundMode::CAST_TRUNC>)
__SIMT_FUNCTION(Frac, fraction)
__SIMT_FUNCTION(Sign, signum)
__SIMT_SCRATCH_FORMS(Xor, (), (__SIMT_TWO_SOURCES(T, T)), op::bit_xor, src0, src1)

#undef __SIMT_FUNCTION
#undef __SIMT_SCRATCH_FORMS
#undef __SIMT_WHOLE_FORM

}  // namespace AscendC
