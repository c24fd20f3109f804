// Ascend's long and size_t have 64 bits, and those of the WASI libraries 32. In the user's files the
// toolchain replaces the last character of each name below by $, and this file gives it the chip's meaning.
#pragma once

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <string>

#include "format.h"

#define lon$ long long
#define sizeo$ (size_$)sizeof
typedef long long Lon$, ssize_$, ptrdiff_$, intptr_$;
typedef unsigned long long size_$, uintptr_$, ulon$;

#define LONG_MA$ LLONG_MAX
#define LONG_MI$ LLONG_MIN
#define ULONG_MA$ ULLONG_MAX
#define SIZE_MA$ ULLONG_MAX
#define SSIZE_MA$ LLONG_MAX
#define PTRDIFF_MA$ LLONG_MAX
#define PTRDIFF_MI$ LLONG_MIN
#define INTPTR_MA$ LLONG_MAX
#define INTPTR_MI$ LLONG_MIN
#define UINTPTR_MA$ ULLONG_MAX
#define __SIZEOF_LONG_$ 8
#define __SIZEOF_SIZE_T_$ 8
#define __LP64_$ 1
#define _LP6$ 1

#define __builtin_clz$ __builtin_clzll
#define __builtin_ctz$ __builtin_ctzll
#define __builtin_ffs$ __builtin_ffsll
#define __builtin_popcount$ __builtin_popcountll
#define __builtin_parity$ __builtin_parityll
#define __builtin_lab$ __builtin_llabs
#define __builtin_saddl_overflo$ __builtin_saddll_overflow
#define __builtin_smull_overflo$ __builtin_smulll_overflow
#define __builtin_uaddl_overflo$ __builtin_uaddll_overflow
#define __builtin_umull_overflo$ __builtin_umulll_overflow

#define ato$ atoll
#define strto$ strtoll
#define strtou$ strtoull
#define sto$ stoll
#define stou$ stoull
#define to_ulon$ to_ullong
#define lab$ llabs
#define ldi$ lldiv
#define lroun$ llround
#define lround$ llroundf
#define lrin$ llrint
#define lrint$ llrintf

// No operator binds tighter than ->*, so x.size() stays one operand.
#define siz$(...) size(__VA_ARGS__)->*::__simtbox::lp64::widen()
#define lengt$(...) length(__VA_ARGS__)->*::__simtbox::lp64::widen()
#define capacit$(...) capacity(__VA_ARGS__)->*::__simtbox::lp64::widen()
#define strle$(...) strlen(__VA_ARGS__)->*::__simtbox::lp64::widen()
#define distanc$(...) distance(__VA_ARGS__)->*::__simtbox::lp64::widen()
#define coun$(...) count(__VA_ARGS__)->*::__simtbox::lp64::widen()
#define count_i$(...) count_if(__VA_ARGS__)->*::__simtbox::lp64::widen()

#define __SIMT_GLUE __attribute__((always_inline, nodebug)) inline

namespace __simtbox::lp64 {

struct widen {};

template <class T> __SIMT_GLUE constexpr T operator->*(T&& other, widen) { return static_cast<T&&>(other); }
__SIMT_GLUE constexpr size_$ operator->*(unsigned long&& size, widen) { return size; }
__SIMT_GLUE constexpr ptrdiff_$ operator->*(long&& difference, widen) { return difference; }

// The type of a pair of numbers that have the same one on the chip.
template <class A, class B> struct common {};
template <> struct common<long, long long> { using type = long long; };
template <> struct common<long long, long> { using type = long long; };
template <> struct common<unsigned long, size_$> { using type = size_$; };
template <> struct common<size_$, unsigned long> { using type = size_$; };

template <class T, class Result = int> struct if_wide {};
template <class Result> struct if_wide<size_$, Result> { using type = Result; };

}  // namespace __simtbox::lp64

// A size that no allocation can have is refused, and not cut to 32 bits.
extern "C" {
void* mallo$(size_$ size);
void* callo$(size_$ count, size_$ size);
void* reallo$(void* memory, size_$ size);
void* aligned_allo$(size_$ alignment, size_$ size);
int posix_memalig$(void** memory, size_$ alignment, size_$ size);
}

template <class Size> __SIMT_GLUE auto getline(char** line, Size* capacity, FILE* file) -> typename __simtbox::lp64::if_wide<Size, ssize_$>::type {
    size_t narrow = *capacity;
    const ssize_t length = getline(line, &narrow, file);
    *capacity = narrow;
    return length;
}

namespace std {

using ::aligned_allo$, ::callo$, ::mallo$, ::reallo$;
using ::intptr_$, ::ptrdiff_$, ::size_$, ::uintptr_$;

template <class A, class B> __SIMT_GLUE constexpr typename __simtbox::lp64::common<A, B>::type min(A a, B b) { return b < a ? b : a; }
template <class A, class B> __SIMT_GLUE constexpr typename __simtbox::lp64::common<A, B>::type max(A a, B b) { return a < b ? b : a; }
template <class A, class B> __SIMT_GLUE constexpr typename __simtbox::lp64::common<A, B>::type clamp(A x, B low, B high) {
    return x < low ? low : high < x ? high : x;
}

#define __SIMT_PARSE(name)                                                                                 \
    template <class __Size, class... __Base, class = typename __simtbox::lp64::if_wide<__Size>::type>      \
    __SIMT_GLUE auto name(const string& __text, __Size* __used, __Base... __base) {                        \
        size_t __narrow = 0;                                                                               \
        const auto __value = name(__text, &__narrow, __base...);                                           \
        if (__used) *__used = __narrow;                                                                    \
        return __value;                                                                                    \
    }
__SIMT_PARSE(stoi)
__SIMT_PARSE(stoll)
__SIMT_PARSE(stoull)
__SIMT_PARSE(stof)
__SIMT_PARSE(stod)
__SIMT_PARSE(stold)
#undef __SIMT_PARSE

}  // namespace std
