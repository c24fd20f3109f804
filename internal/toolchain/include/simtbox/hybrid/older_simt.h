// AscendC::Simt, the older names of the device library.
#pragma once

#include "conversions.h"
#include "language.h"

namespace AscendC {

// The older name of asc_vf_call.
template <auto funcPtr, class... Args> __SIMT_INLINE void VF_CALL(Args&&... args) { asc_vf_call<funcPtr>(args...); }

namespace Simt {

using Dim3 = dim3;
enum class SatMode { NO_SAT, SAT };

template <auto funcPtr, class... Args> __SIMT_INLINE void VF_CALL(Dim3 threadNums, Args&&... args) { asc_vf_call<funcPtr>(threadNums, args...); }

__SIMT_INLINE constexpr int32_t GetWarpSize() { return warpSize; }
template <int32_t dim = 0> __SIMT_INLINE uint32_t GetThreadNum() __SIMT_REQUIRE(0 <= dim && dim <= 2, "dim must be 0, 1 or 2") {
    return __simt_block_dim(dim);
}
template <int32_t dim = 0> __SIMT_INLINE uint32_t GetThreadIdx() __SIMT_REQUIRE(0 <= dim && dim <= 2, "dim must be 0, 1 or 2") {
    return __simt_thread_idx(dim);
}
__SIMT_INLINE uint32_t GetBlockIdx() { return blockIdx.x; }
__SIMT_INLINE uint32_t GetBlockNum() { return gridDim.x; }
__SIMT_INLINE void ThreadBarrier() { asc_syncthreads(); }
__SIMT_INLINE void ThreadFence() { asc_threadfence(); }

template <class... Args> __SIMT_INLINE void PRINTF(const char* fmt, Args&&... args) { ::printf(fmt, args...); }
using ::printf;

// Each of these has arguments and a result of one type. A narrow float is worked on as a float.
#define __SIMT_OLDER(Name, ...) \
    template <class T> __SIMT_INLINE T Name(__VA_ARGS__) __SIMT_REQUIRE(sizeof(T) <= 4, #Name " takes a float, a half or a bfloat16_t")
#define __SIMT_OF_1(Name, newer) __SIMT_OLDER(Name, T x) { return T(::newer(x)); }
#define __SIMT_OF_2(Name, newer) __SIMT_OLDER(Name, T x, T y) { return T(::newer(x, y)); }
#define __SIMT_OF_3(Name, newer) __SIMT_OLDER(Name, T x, T y, T z) { return T(::newer(x, y, z)); }
#define __SIMT_OF_4(Name, newer) __SIMT_OLDER(Name, T x, T y, T z, T w) { return T(::newer(x, y, z, w)); }
__SIMT_OF_1(Round, roundf) __SIMT_OF_1(Rint, rintf) __SIMT_OF_1(Floor, floorf) __SIMT_OF_1(Ceil, ceilf) __SIMT_OF_1(Trunc, truncf)
__SIMT_OF_1(NearbyInt, nearbyintf) __SIMT_OF_1(Sqrt, sqrtf) __SIMT_OF_1(Rsqrt, rsqrtf) __SIMT_OF_1(Cbrt, cbrtf) __SIMT_OF_1(Rcbrt, rcbrtf)
__SIMT_OF_1(Sin, sinf) __SIMT_OF_1(Sinh, sinhf) __SIMT_OF_1(Sinpi, sinpif) __SIMT_OF_1(Asin, asinf) __SIMT_OF_1(Asinh, asinhf)
__SIMT_OF_1(Cos, cosf) __SIMT_OF_1(Cosh, coshf) __SIMT_OF_1(Cospi, cospif) __SIMT_OF_1(Acos, acosf) __SIMT_OF_1(Acosh, acoshf)
__SIMT_OF_1(Tan, tanf) __SIMT_OF_1(Tanh, tanhf) __SIMT_OF_1(Tanpi, tanpif) __SIMT_OF_1(Atan, atanf) __SIMT_OF_1(Atanh, atanhf)
__SIMT_OF_1(Exp, expf) __SIMT_OF_1(Exp2, exp2f) __SIMT_OF_1(Exp10, exp10f) __SIMT_OF_1(Expm1, expm1f)
__SIMT_OF_1(Log, logf) __SIMT_OF_1(Log2, log2f) __SIMT_OF_1(Log10, log10f) __SIMT_OF_1(Log1p, log1pf) __SIMT_OF_1(Logb, logbf)
__SIMT_OF_1(Erf, erff) __SIMT_OF_1(Erfc, erfcf) __SIMT_OF_1(Erfinv, erfinvf) __SIMT_OF_1(Erfcinv, erfcinvf) __SIMT_OF_1(Erfcx, erfcxf)
__SIMT_OF_1(Tgamma, tgammaf) __SIMT_OF_1(Lgamma, lgammaf) __SIMT_OF_1(Normcdf, normcdff)
__SIMT_OF_1(CylBesselI0, cyl_bessel_i0f) __SIMT_OF_1(CylBesselI1, cyl_bessel_i1f)
__SIMT_OF_1(J0, j0f) __SIMT_OF_1(J1, j1f) __SIMT_OF_1(Y0, y0f) __SIMT_OF_1(Y1, y1f)
__SIMT_OF_2(Atan2, atan2f) __SIMT_OF_2(Pow, powf) __SIMT_OF_2(Hypot, hypotf) __SIMT_OF_2(Rhypot, rhypotf) __SIMT_OF_2(Fdim, fdimf)
__SIMT_OF_2(Remainder, remainderf) __SIMT_OF_2(CopySign, copysignf)
__SIMT_OF_3(Norm3d, norm3df) __SIMT_OF_3(Rnorm3d, rnorm3df) __SIMT_OF_4(Norm4d, norm4df) __SIMT_OF_4(Rnorm4d, rnorm4df)
#undef __SIMT_OF_1
#undef __SIMT_OF_2
#undef __SIMT_OF_3
#undef __SIMT_OF_4
#undef __SIMT_OLDER

template <class T> __SIMT_INLINE T Mod(T x, T y) {
    if constexpr (__is_integral(T)) return x % y;
    else return T(::fmodf(x, y));
}
template <class T> __SIMT_INLINE T Fma(T x, T y, T z) {
    if constexpr (__simtbox::is_narrow<T>) return __hfma(x, y, z);
    else return ::fma(x, y, z);
}
template <class T> __SIMT_INLINE T NextAfter(T x, T y) __SIMT_REQUIRE(__is_same(T, float), "NextAfter takes floats") { return ::nextafterf(x, y); }
template <class T, class U> __SIMT_INLINE U Jn(T n, U x) { return U(::jnf(n, x)); }
template <class T, class U> __SIMT_INLINE U Yn(T n, U x) { return U(::ynf(n, x)); }
template <class T, class U> __SIMT_INLINE U Norm(T n, U* a) { return ::normf(n, a); }
template <class T, class U> __SIMT_INLINE U Rnorm(T n, U* a) { return ::rnormf(n, a); }
template <class T, class U> __SIMT_INLINE T Ldexp(T x, U exp) { return T(::scalblnf(x, exp)); }
template <class T, class U> __SIMT_INLINE T ScaLbn(T x, U n) { return Ldexp(x, n); }
template <class T> __SIMT_INLINE int Ilogb(T x) { return ::ilogbf(x); }
template <class T> __SIMT_INLINE void Sincos(T x, T& s, T& c) { s = Sin(x), c = Cos(x); }
template <class T> __SIMT_INLINE void Sincospi(T x, T& s, T& c) { s = Sinpi(x), c = Cospi(x); }
template <class T, class U> __SIMT_INLINE T Frexp(T x, U& exp) {
    int exponent;
    const float fraction = ::frexpf(x, &exponent);
    exp = exponent;
    return T(fraction);
}
template <class T, class U> __SIMT_INLINE T RemQuo(T x, T y, U* quo) {
    int quotient;
    const float remainder = ::remquof(x, y, &quotient);
    *quo = quotient;
    return T(remainder);
}

template <class T> __SIMT_INLINE bool IsFinite(T x) { return ::isfinite(float(x)); }
template <class T> __SIMT_INLINE bool IsNan(T x) { return ::isnan(float(x)); }
template <class T> __SIMT_INLINE bool IsInf(T x) { return ::isinf(float(x)); }
template <class T> __SIMT_INLINE T Abs(T x) { return T(::abs(x)); }
template <class T> __SIMT_INLINE T Max(T x, T y) { return __simtbox::extreme<true>(x, y); }
template <class T> __SIMT_INLINE T Min(T x, T y) { return __simtbox::extreme<false>(x, y); }

// Conversions to integers clamp in either mode.
template <class T, class U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT> __SIMT_INLINE T Cast(U x) {
    using namespace __simtbox;
    constexpr saturation wished = satMode == SatMode::SAT ? saturation::floats : saturation::none;
    if constexpr (length_of<T> == 2) return {Cast<decltype(T::x), decltype(U::x), roundMode, satMode>(x.x), Cast<decltype(T::y), decltype(U::y), roundMode, satMode>(x.y)};
    else return cast_element<T, roundMode>(x, saturation(uint32_t(saturation::integers) | uint32_t(wished)));
}

template <class T> __SIMT_INLINE T Brev(T x) { return __builtin_elementwise_bitreverse(x); }
template <class T> __SIMT_INLINE int32_t Clz(T x) { return __clz(x); }
template <class T> __SIMT_INLINE int32_t Popc(T x) { return __popc(x); }
template <class T> __SIMT_INLINE int32_t Ffs(T x) { return __ffs(x); }
template <class T> __SIMT_INLINE T BytePerm(T x, T y, T s) { return __byte_perm(x, y, s); }
template <class T> __SIMT_INLINE T MulHi(T x, T y) __SIMT_REQUIRE(__simtbox::atomic_integer<T>, "MulHi takes 32- or 64-bit integers") {
    if constexpr (sizeof(T) == 8) return __is_signed(T) ? __mul64hi(x, y) : __umul64hi(x, y);
    else return __is_signed(T) ? __mulhi(x, y) : __umulhi(x, y);
}
template <class T> __SIMT_INLINE T UintDiv(T dividend, T magic, T shift) __SIMT_REQUIRE(__simtbox::atomic_unsigned<T>, "UintDiv takes uint32_t or uint64_t") {
    return (MulHi(dividend, magic) + dividend) >> shift;
}

#define __SIMT_OLDER_ATOMIC(Name, op) \
    template <class T> __SIMT_INLINE T Atomic##Name(T* address, __simtbox::exactly<T> val) { return asc_atomic_##op(address, val); }
__SIMT_OLDER_ATOMIC(Add, add) __SIMT_OLDER_ATOMIC(Sub, sub) __SIMT_OLDER_ATOMIC(Exch, exch) __SIMT_OLDER_ATOMIC(Max, max) __SIMT_OLDER_ATOMIC(Min, min)
__SIMT_OLDER_ATOMIC(Inc, inc) __SIMT_OLDER_ATOMIC(Dec, dec) __SIMT_OLDER_ATOMIC(And, and) __SIMT_OLDER_ATOMIC(Or, or) __SIMT_OLDER_ATOMIC(Xor, xor)
#undef __SIMT_OLDER_ATOMIC
template <class T> __SIMT_INLINE T AtomicCas(T* address, __simtbox::exactly<T> compare, __simtbox::exactly<T> val) {
    return asc_atomic_cas(address, compare, val);
}

__SIMT_INLINE int32_t WarpAllSync(int32_t predicate) { return asc_all(predicate); }
__SIMT_INLINE int32_t WarpAnySync(int32_t predicate) { return asc_any(predicate); }
// Whether the active lanes agree.
__SIMT_INLINE int32_t Uni(int32_t predicate) { return asc_all(predicate) | asc_all(!predicate); }
__SIMT_INLINE uint32_t WarpBallotSync(int32_t predicate) { return asc_ballot(predicate); }
__SIMT_INLINE uint32_t WarpActiveMask() { return asc_activemask(); }
template <class T> __SIMT_INLINE T WarpShflSync(T var, int32_t srcLane, int32_t width = warpSize) { return asc_shfl(var, srcLane, width); }
template <class T> __SIMT_INLINE T WarpShflUpSync(T var, uint32_t delta, int32_t width = warpSize) { return asc_shfl_up(var, delta, width); }
template <class T> __SIMT_INLINE T WarpShflDownSync(T var, uint32_t delta, int32_t width = warpSize) { return asc_shfl_down(var, delta, width); }
template <class T> __SIMT_INLINE T WarpShflXorSync(T var, int32_t laneMask, int32_t width = warpSize) { return asc_shfl_xor(var, laneMask, width); }
template <class T> __SIMT_INLINE T WarpReduceAddSync(T val) { return asc_reduce_add(val); }
template <class T> __SIMT_INLINE T WarpReduceMaxSync(T val) { return asc_reduce_max(val); }
template <class T> __SIMT_INLINE T WarpReduceMinSync(T val) { return asc_reduce_min(val); }

}  // namespace Simt
}  // namespace AscendC
