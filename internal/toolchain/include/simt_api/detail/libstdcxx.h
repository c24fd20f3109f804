// What libstdc++ calls when a precondition fails, so that device code can use std::clamp, std::array and the like.
#pragma once

#include "imports.h"

namespace std {

// From GCC 14 on, this one is named even when nothing is checked, but only ever reached while compiling.
__SIMT_INLINE void __glibcxx_assert_fail() {}

// With _GLIBCXX_ASSERTIONS.
[[noreturn]] __SIMT_INLINE void __glibcxx_assert_fail(const char*, int, const char*, const char* condition) noexcept {
    __simt_assert_fail(__simtbox::address(condition));
    __builtin_trap();
}

}  // namespace std
