// The buffer dumps, which are for SIMD code.
#pragma once

#ifdef __SIMTBOX_HYBRID__
#include "../../kernel_operator.h"
#else
#include "../../simt_api/detail/base.h"

#define __SIMT_DUMP(name) __SIMT_REFUSE(name, "SIMT threads cannot dump buffers; use printf, or simtbox replay");
__SIMT_DUMP(asc_dump) __SIMT_DUMP(asc_dump_gm) __SIMT_DUMP(asc_dump_ubuf)
__SIMT_DUMP(asc_dump_cbuf) __SIMT_DUMP(asc_dump_l1buf) __SIMT_DUMP(asc_dump_reg)
#undef __SIMT_DUMP
#endif
