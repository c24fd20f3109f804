// The 8-bit floats. Their types are in detail/narrow_types.h, and convert by casts.
#include "asc_bf16.h"

#ifndef __SIMT_FP8_NAMES
#define __SIMT_FP8_NAMES

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
typedef unsigned short __asc_fp8x2_storage_t;

#ifdef __SIMTBOX_HYBRID__
#include "../simtbox/hybrid/fp8_functions.h"
#else
#define __SIMT_HYBRID(name) \
    __SIMT_REFUSE(name, "the fp8 conversion functions work only in hybrid programs; cast each element instead");
__SIMT_HYBRID(__float22hif82_rna) __SIMT_HYBRID(__float22hif82_rna_sat)
__SIMT_HYBRID(__float22hif82_rh) __SIMT_HYBRID(__float22hif82_rh_sat)
__SIMT_HYBRID(__half22hif82_rna) __SIMT_HYBRID(__half22hif82_rna_sat)
__SIMT_HYBRID(__half22hif82_rh) __SIMT_HYBRID(__half22hif82_rh_sat)
__SIMT_HYBRID(__hif822float2) __SIMT_HYBRID(__hif822half2) __SIMT_HYBRID(__e4m3x22float2) __SIMT_HYBRID(__e5m2x22float2)
__SIMT_HYBRID(__asc_cvt_float2_to_fp8x2)
#undef __SIMT_HYBRID
#endif

#endif
