// The device's clock.
#pragma once

#include "../../simt_api/detail/imports.h"

__SIMT_INLINE uint64_t clock() { return __simt_clock(); }

#ifndef __SIMTBOX_HYBRID__
#define __SIMT_MARKER(name) __SIMT_REFUSE(name, "SIMT threads cannot set profiler markers; use clock(), or simtbox profile");
__SIMT_MARKER(asc_time_stamp) __SIMT_MARKER(asc_mark_stamp) __SIMT_MARKER(asc_prof_start) __SIMT_MARKER(asc_prof_stop)
__SIMT_MARKER(TRACE_START) __SIMT_MARKER(TRACE_STOP)
#undef __SIMT_MARKER
#endif
