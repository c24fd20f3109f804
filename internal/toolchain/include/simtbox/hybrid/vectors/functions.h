// The mathematical functions that the vendor builds from vector operations. Here each is one, and leaves its scratch tensor alone.
#pragma once

#include "arithmetic.h"

namespace AscendC {

// Each algorithm gives the same result, over the whole range.
#define __SIMT_ALGORITHMS(name)                                                          \
    enum class name##Algo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };                \
    struct name##Config { name##Algo algo = name##Algo::POLYNOMIAL_APPROXIMATION; };     \
    inline constexpr name##Config default##name##Config;
__SIMT_ALGORITHMS(Sin)
__SIMT_ALGORITHMS(Cos)
#undef __SIMT_ALGORITHMS

// With a scratch tensor or without, and for a count or the whole of the first source.
#define __SIMT_WHOLE_FORM(name, types, parameters, Op, first, ...)                                                        \
    __SIMT_COUNT_FORM(name, types, parameters, on_tensors<Op>(form, dst, first __SIMT_SPREAD_AFTER(__VA_ARGS__)))         \
    template <__SIMT_SPREAD types> __SIMT_INLINE void name parameters {                                                   \
        using namespace __simtbox::vectors;                                                                               \
        on_tensors<Op>(by_count{first.GetSize()}, dst, first __SIMT_SPREAD_AFTER(__VA_ARGS__));                           \
    }
#define __SIMT_SCRATCH_FORMS(name, later, parameters, ...)                                                                \
    __SIMT_WHOLE_FORM(name, (class T, bool = false __SIMT_SPREAD_AFTER later), parameters, __VA_ARGS__)                   \
    __SIMT_WHOLE_FORM(name, (class T, bool = false __SIMT_SPREAD_AFTER later), (__SIMT_SPREAD parameters, const LocalTensor<uint8_t>&), __VA_ARGS__)
#define __SIMT_FUNCTION(name, Op, ...) __SIMT_SCRATCH_FORMS(name, (__VA_ARGS__), (__SIMT_ONE_SOURCE(T, T)), Op, src)

__SIMT_FUNCTION(Sin, op::sin, const SinConfig& = defaultSinConfig)
__SIMT_FUNCTION(Cos, op::cos, const CosConfig& = defaultCosConfig)
__SIMT_FUNCTION(Log, op::ln)
__SIMT_FUNCTION(Log2, op::log2)
__SIMT_FUNCTION(Log10, op::log10)
__SIMT_SCRATCH_FORMS(Xor, (), (__SIMT_TWO_SOURCES(T, T)), op::bit_xor, src0, src1)

#undef __SIMT_FUNCTION
#undef __SIMT_SCRATCH_FORMS
#undef __SIMT_WHOLE_FORM

}  // namespace AscendC
