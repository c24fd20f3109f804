// The functions of "secure C" that are told the size of their destination, for C and C++.
// One that fails leaves its destination empty if it can, and then has 128 added to its code.
#ifndef __SIMTBOX_SECUREC_H
#define __SIMTBOX_SECUREC_H

// Callers are not held to -Wformat by the vendor, so these functions are not marked for it.
#pragma GCC system_header

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int errno_t;

#ifndef EOK
#define EOK 0
#endif
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

#ifdef __cplusplus
extern "C" {
#endif

// In the vendor's CPU library kernels are host code, and a test's macros copy the tiling data with these.
#if defined __SIMTBOX__ && (defined __CCE_KT_TEST__ || defined ASCENDC_CPU_DEBUG)
#define __SIMT_SECURE __attribute__((host, device)) static inline
#else
#define __SIMT_SECURE static inline
#endif

__SIMT_SECURE errno_t __simtbox_check_destination(const void* to, size_t room) {
    return room == 0 || room > SECUREC_MEM_MAX_LEN ? ERANGE : to ? EOK : EINVAL;
}

__SIMT_SECURE int __simtbox_overlap(const void* a, size_t a_size, const void* b, size_t b_size) {
    return (uintptr_t)a < (uintptr_t)b + b_size && (uintptr_t)b < (uintptr_t)a + a_size;
}

__SIMT_SECURE errno_t __simtbox_reset(void* to, size_t size, errno_t code) {
    __builtin_memset(to, 0, size);
    return code;
}

__SIMT_SECURE errno_t memset_s(void* to, size_t room, int byte, size_t count) {
    const errno_t code = __simtbox_check_destination(to, room);
    if (code) return code;
    __builtin_memset(to, byte, count < room ? count : room);
    return count > room ? ERANGE_AND_RESET : EOK;
}

__SIMT_SECURE errno_t memmove_s(void* to, size_t room, const void* from, size_t count) {
    const errno_t code = __simtbox_check_destination(to, room);
    if (code) return code;
    if (!from || count > room) return __simtbox_reset(to, room, from ? ERANGE_AND_RESET : EINVAL_AND_RESET);
    __builtin_memmove(to, from, count);
    return EOK;
}

__SIMT_SECURE errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
    const int is_valid = !__simtbox_check_destination(to, room) && from && count <= room;
    if (is_valid && to != from && __simtbox_overlap(to, count, from, count)) return __simtbox_reset(to, room, EOVERLAP_AND_RESET);
    return memmove_s(to, room, from, count);
}
#undef __SIMT_SECURE

// Puts at most count characters behind the first `kept` of the destination.
static inline errno_t __simtbox_put_text(char* to, size_t room, size_t kept, const char* from, size_t count) {
    size_t length = 0;
    if (!from || kept == room) return __simtbox_reset(to, 1, EINVAL_AND_RESET);
    while (length < count && length < room - kept && from[length]) ++length;
    if (count > SECUREC_STRING_MAX_LEN || length == room - kept) return __simtbox_reset(to, 1, ERANGE_AND_RESET);
    if (to + kept != from && __simtbox_overlap(to, kept + length + 1, from, length)) return __simtbox_reset(to, 1, EOVERLAP_AND_RESET);
    memmove(to + kept, from, length);
    to[kept + length] = 0;
    return EOK;
}

static inline errno_t strncpy_s(char* to, size_t room, const char* from, size_t count) {
    const errno_t code = __simtbox_check_destination(to, room);
    return code ? code : __simtbox_put_text(to, room, 0, from, count);
}

static inline errno_t strncat_s(char* to, size_t room, const char* from, size_t count) {
    const errno_t code = __simtbox_check_destination(to, room);
    size_t kept = 0;
    if (code) return code;
    while (kept < room && to[kept]) ++kept;
    return __simtbox_put_text(to, room, kept, from, count);
}

static inline errno_t strcpy_s(char* to, size_t room, const char* from) { return strncpy_s(to, room, from, SECUREC_STRING_MAX_LEN); }
static inline errno_t strcat_s(char* to, size_t room, const char* from) { return strncat_s(to, room, from, SECUREC_STRING_MAX_LEN); }

// Gives the length of the whole text, of which as much is written as fits, or -1.
static inline int __simtbox_format(char* to, size_t room, const char* format, va_list values) {
    if (__simtbox_check_destination(to, room)) return -1;
    to[0] = 0;
    return format ? vsnprintf(to, room, format, values) : -1;
}

static inline int vsprintf_s(char* to, size_t room, const char* format, va_list values) {
    const int length = __simtbox_format(to, room, format, values);
    return length >= 0 && (size_t)length >= room ? __simtbox_reset(to, 1, -1) : length;
}

static inline int vsnprintf_s(char* to, size_t room, size_t count, const char* format, va_list values) {
    if (count >= room) return vsprintf_s(to, room, format, values);
    const int length = room > SECUREC_STRING_MAX_LEN ? -1 : __simtbox_format(to, count + 1, format, values);
    return length >= 0 && (size_t)length > count ? -1 : length;
}

static inline int vsnprintf_truncated_s(char* to, size_t room, const char* format, va_list values) {
    const int length = __simtbox_format(to, room, format, values);
    return length >= 0 && (size_t)length >= room ? (int)(room - 1) : length;
}

#define __SIMT_WITH_VALUES(call) \
    va_list values;              \
    va_start(values, format);    \
    const int result = call;     \
    va_end(values);              \
    return result;
static inline int sprintf_s(char* to, size_t room, const char* format, ...) { __SIMT_WITH_VALUES(vsprintf_s(to, room, format, values)) }
static inline int snprintf_s(char* to, size_t room, size_t count, const char* format, ...) { __SIMT_WITH_VALUES(vsnprintf_s(to, room, count, format, values)) }
static inline int snprintf_truncated_s(char* to, size_t room, const char* format, ...) { __SIMT_WITH_VALUES(vsnprintf_truncated_s(to, room, format, values)) }
#undef __SIMT_WITH_VALUES

#ifdef __cplusplus
}
#endif

#endif
