// libstdc++'s std::pair, with its operators open to device code. In C++17 assignment is the one
// that is not constexpr, so a kernel could make a pair but not change it.
#pragma once

#if defined(__SIMT_INLINE) && __cplusplus < 202002L
// What it includes comes first, and stays as it is.
#include <type_traits>
#include <bits/move.h>

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wkeyword-macro"
#define operator __host__ __aicore__ operator
#include_next <bits/stl_pair.h>
#undef operator
#pragma clang diagnostic pop
#else
#include_next <bits/stl_pair.h>
#endif
