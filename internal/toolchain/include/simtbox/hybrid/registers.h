// Register code, which runs within a SIMD function.
#pragma once

#include "machine.h"

namespace __simtbox {

template <auto Function, class... Parameters> __SIMT_INLINE void queue_registers(const Parameters&... arguments) {
    queue_threads<Function>(dim3(32), arguments...);
}

}  // namespace __simtbox
