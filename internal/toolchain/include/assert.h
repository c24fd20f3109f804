// The C library's assert, extended to device code and to an optional message:
// assert(condition, format, ...). Like the original it has no include guard,
// and follows NDEBUG anew at each inclusion.
#include_next <assert.h>

// Plain host compilers come here too.
#ifdef __SIMT_INLINE

extern "C++" {
#include "utils/debug/asc_printf.h"
}

#undef assert
#undef ascendc_assert
#undef __SIMT_ASSERT
#define ascendc_assert(...) assert(__VA_ARGS__)
#define assert(condition, ...) __SIMT_ASSERT(#condition, (condition), ##__VA_ARGS__)

#if defined(NDEBUG)
#define __SIMT_ASSERT(...) static_cast<void>(0)
#elif defined(__HIP_DEVICE_COMPILE__) && defined(__SIMT_PRINTING_IS_OFF)
// The condition stays in sight, so that a lambda captures the same in both passes.
#define __SIMT_ASSERT(text, condition, ...) static_cast<void>(false && static_cast<bool>(condition))
#else
#define __SIMT_ASSERT(text, condition, ...)              \
    (static_cast<bool>(condition) ? static_cast<void>(0) \
                                  : ::__simtbox::fail_assertion(text, __FILE__, __LINE__, __PRETTY_FUNCTION__, ##__VA_ARGS__))

#ifndef __SIMT_HOST_ASSERTION
#define __SIMT_HOST_ASSERTION
extern "C++" {
namespace __simtbox {
template <class... __Message>
[[noreturn]] void fail_assertion(const char* __text, const char* __file, int __line, const char* __function, __Message...) {
    __assert_fail(__text, __file, __line, __function);
}
}  // namespace __simtbox
}
#endif
#endif

#endif
