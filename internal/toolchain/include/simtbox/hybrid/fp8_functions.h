// The conversions of pairs of 8-bit floats. Only simt_api/asc_fp8.h includes this.
#pragma once

#include "control.h"

namespace __simtbox {

template <class Pair, class From> __SIMT_INLINE Pair cast_pair(From x, bool saturates) {
    using To = decltype(Pair::x);
    const saturation set = with_wish(threads_saturation(), saturates);
    return {cast_element<To, AscendC::RoundMode::CAST_RINT>(x.x, set), cast_element<To, AscendC::RoundMode::CAST_RINT>(x.y, set)};
}

}  // namespace __simtbox

// To hifloat8, ties always round away from zero. The vendor does not say how _rh rounds, so it does that too.
#define __SIMT_TO_HIFLOAT8(name, From)                                                                          \
    __SIMT_INLINE hifloat8x2_t name(From x) { return __simtbox::cast_pair<hifloat8x2_t>(x, false); }            \
    __SIMT_INLINE hifloat8x2_t name##_sat(From x) { return __simtbox::cast_pair<hifloat8x2_t>(x, true); }
__SIMT_TO_HIFLOAT8(__float22hif82_rna, float2) __SIMT_TO_HIFLOAT8(__float22hif82_rh, float2)
__SIMT_TO_HIFLOAT8(__half22hif82_rna, half2) __SIMT_TO_HIFLOAT8(__half22hif82_rh, half2)
#undef __SIMT_TO_HIFLOAT8

__SIMT_INLINE float2 __hif822float2(hifloat8x2_t x) { return {x.x, x.y}; }
__SIMT_INLINE half2 __hif822half2(hifloat8x2_t x) { return {x.x, x.y}; }
__SIMT_INLINE float2 __e4m3x22float2(float8_e4m3x2_t x) { return {x.x, x.y}; }
__SIMT_INLINE float2 __e5m2x22float2(float8_e5m2x2_t x) { return {x.x, x.y}; }

__SIMT_INLINE __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturate, __asc_fp8_interpretation_t fp8_interpretation) {
    using namespace __simtbox;
    if (fp8_interpretation == __ASC_E4M3) return bits(cast_pair<float8_e4m3x2_t>(x, saturate == __ASC_SATFINITE));
    return bits(cast_pair<float8_e5m2x2_t>(x, saturate == __ASC_SATFINITE));
}
