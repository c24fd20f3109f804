// The vendor's log, for C and C++. The names of its modules are too short to impose on all who log, and are in dlog_pub.h.
#ifndef __SIMTBOX_LOG_H
#define __SIMTBOX_LOG_H
#pragma GCC system_header

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4

// Or-ed into a module's number, these choose among the vendor's files. There is one log here.
#define DEBUG_LOG_MASK 0x00010000U
#define SECURITY_LOG_MASK 0x00100000U
#define RUN_LOG_MASK 0x01000000U
#define STDOUT_LOG_MASK 0x10000000U

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// The module -1 stands for all.
int32_t dlog_setlevel(int32_t module, int32_t level, int32_t enableEvent);
int32_t dlog_getlevel(int32_t module, int32_t* enableEvent);
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
void DlogVaList(int32_t module, int32_t level, const char* format, va_list values);
void DlogFlush(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

// The values are evaluated only for a message that is logged.
#define Dlog(module, level, format, ...) \
    do { if (CheckLogLevel(module, level)) DlogRecord(module, level, "[%s:%d]" format, __FILE__, __LINE__, ##__VA_ARGS__); } while (0)
#define DlogSub(module, part, level, format, ...) Dlog(module, level, "[%s]" format, part, ##__VA_ARGS__)
#define dlog_debug(module, ...) Dlog(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) Dlog(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) Dlog(module, DLOG_ERROR, __VA_ARGS__)

#endif
