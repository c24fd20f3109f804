// The device's clock.
#pragma once

#include "../../simt_api/detail/imports.h"

__SIMT_INLINE uint64_t clock() { return __simt_clock(); }
