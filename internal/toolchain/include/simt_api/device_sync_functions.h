// The block barrier and the fences.
#pragma once

#include "detail/imports.h"

__SIMT_INLINE void asc_syncthreads() { __simt_barrier(); }
__SIMT_INLINE void asc_threadfence_block() { __simt_fence(0); }
__SIMT_INLINE void asc_threadfence() { __simt_fence(1); }
