// The element types of hybrid kernels, and the enumerations that tensor and register operations share.
#pragma once

#include "../builtins.h"

using float16_t = half;
using float32_t = float;
using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;

// A power of two: the exponent of a bfloat16_t.
struct fp8_e8m0_t { uint8_t __bits; };
struct int4x2_t { uint8_t __bits; };

// In memory two of these share a byte, the first in its low half.
struct int4b_t {
    uint8_t __bits;

    int4b_t() = default;
    __SIMT_SHARED constexpr int4b_t(int value) : __bits(value & 15) {}
    __SIMT_SHARED constexpr operator int() const { return ((__bits & 15) ^ 8) - 8; }
};

namespace AscendC {

template <class T> struct Complex {
    T real, imag;

    Complex() = default;
    template <class Real, class Imaginary = int, class = __simtbox::when<__simtbox::is_scalar<Real>>>
    __SIMT_SHARED constexpr Complex(Real real, Imaginary imag = 0) : real(real), imag(imag) {}
    __SIMT_SHARED constexpr bool operator==(const Complex& other) const { return (real == other.real) & (imag == other.imag); }
    __SIMT_SHARED constexpr bool operator!=(const Complex& other) const { return !(*this == other); }
};
using complex32 = Complex<half>;
using complex64 = Complex<float>;
using ::int4b_t;

enum class RoundMode : int8_t { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID, CAST_EVEN, CAST_ZERO, UNKNOWN = -1 };
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class ReduceType { SUM, MAX, MIN };

// The algorithms give the same results here, but that those named FTZ_TRUE flush subnormals.
enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo { INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE };
enum class RsqrtAlgo { INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE };
enum class DivAlgo { INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE };

}  // namespace AscendC

using AscendC::complex32;
using AscendC::complex64;

namespace __simtbox {

template <class T> constexpr bool is_complex = is_one_of<T, complex32, complex64>;
template <class T> constexpr bool is_real_float = __is_floating_point(T) || is_narrow<T>;
template <class T> constexpr bool is_four_bit = is_one_of<T, int4b_t, int4x2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>;

// The bits that one element takes in memory.
template <class T> constexpr uint32_t element_bits = is_four_bit<T> ? 4 : 8 * sizeof(T);

}  // namespace __simtbox
