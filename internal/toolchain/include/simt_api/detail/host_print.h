// half and bfloat16_t are classes here, which an ellipsis does not promote, so the host's printf
// and its kin convert them first.
#pragma once

#include <stdio.h>

#include "narrow_types.h"

namespace __simtbox {
template <class T> using through_ellipsis = either<is_narrow<T>, float, T>;
}  // namespace __simtbox

#define __SIMT_PRINTF(name, parameters, ...)                                               \
    template <class... T, class = __simtbox::when<(__simtbox::is_narrow<T> || ...)>>       \
    __attribute__((always_inline, nodebug)) inline int name parameters {                   \
        return name(__VA_ARGS__, static_cast<__simtbox::through_ellipsis<T>>(values)...); \
    }
__SIMT_PRINTF(printf, (const char* format, T... values), format)
__SIMT_PRINTF(fprintf, (FILE* file, const char* format, T... values), file, format)
__SIMT_PRINTF(sprintf, (char* text, const char* format, T... values), text, format)
__SIMT_PRINTF(snprintf, (char* text, size_t size, const char* format, T... values), text, size, format)
#undef __SIMT_PRINTF
