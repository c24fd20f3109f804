// How the library reports a rule that a kernel breaks as it runs.
#pragma once

#include "../../simtbox/core.h"

__SIMT_IMPORT("fail") void __simt_fail(uint32_t kind, uintptr_t text);

namespace __simtbox {

// Ends the launch with a finding of that kind at the user's line. The text is its whole message.
enum class fault : uint32_t { invalid_launch, out_of_bounds, misaligned, deadlock, api_misuse, unsupported };
[[noreturn]] __SIMT_INLINE void fail(fault kind, const char* text) {
    __simt_fail(uint32_t(kind), uintptr_t(text));
    __builtin_unreachable();
}

}  // namespace __simtbox
