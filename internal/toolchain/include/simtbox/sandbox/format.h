// printf and scanf as an LP64 machine has them, where %ld and %zu take 64 bits and every argument has a
// register of its own. The functions are in support/format.cpp.
#pragma once

#include <stdarg.h>
#include <stdio.h>

// Formats from a va_list can only be taken at their word.
extern "C" {
int vprint$(const char* format, va_list arguments);
int vfprint$(FILE* file, const char* format, va_list arguments);
int vsprint$(char* text, const char* format, va_list arguments);
int vsnprint$(char* text, unsigned long long size, const char* format, va_list arguments);
int vasprint$(char** text, const char* format, va_list arguments);
int scan$(const char* format, ...);
int fscan$(FILE* file, const char* format, ...);
int sscan$(const char* text, const char* format, ...);
}

namespace __simtbox::lp64 {

using word = unsigned long long;

template <class T> __attribute__((always_inline, nodebug)) inline word to_word(T value) {
    if constexpr (__is_floating_point(T)) return __builtin_bit_cast(word, double(value));
    else if constexpr (__is_class(T)) return to_word(float(value));
    else return (word)value;
}

// These take one word for each argument.
int print_to_file(FILE* file, const char* format, const word* words, int count);
int print_to_text(char* text, word size, const char* format, const word* words, int count);
int print_to_heap(char** text, const char* format, const word* words, int count);

}  // namespace __simtbox::lp64

// A template is a better match than the C function's ellipsis.
#define __SIMT_PRINTF(name, parameters, sink, ...)                                                 \
    template <class __First, class... __Rest>                                                      \
    __attribute__((always_inline, nodebug)) inline int name parameters {                           \
        using namespace __simtbox::lp64;                                                           \
        const word __words[] = {to_word(__first), to_word(__rest)...};                             \
        return sink(__VA_ARGS__, __format, __words, 1 + sizeof...(__rest));                        \
    }
#define __SIMT_FORMAT const char *__format, __First __first, __Rest... __rest

__SIMT_PRINTF(printf, (__SIMT_FORMAT), print_to_file, stdout)
__SIMT_PRINTF(fprintf, (FILE* __file, __SIMT_FORMAT), print_to_file, __file)
__SIMT_PRINTF(sprintf, (char* __text, __SIMT_FORMAT), print_to_text, __text, -1)
__SIMT_PRINTF(snprintf, (char* __text, unsigned long __size, __SIMT_FORMAT), print_to_text, __text, __size)
__SIMT_PRINTF(asprintf, (char** __text, __SIMT_FORMAT), print_to_heap, __text)
#undef __SIMT_FORMAT
#undef __SIMT_PRINTF

namespace std {
using ::fprintf, ::printf, ::snprintf, ::sprintf;
using ::fscan$, ::scan$, ::sscan$, ::vfprint$, ::vprint$, ::vsnprint$, ::vsprint$;
}  // namespace std
