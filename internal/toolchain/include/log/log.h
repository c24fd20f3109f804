// The macros by which an operator's host code logs and checks.
#ifndef __SIMTBOX_OPERATOR_LOG_H
#define __SIMTBOX_OPERATOR_LOG_H
#pragma GCC system_header

// Operators rely on getting these from here.
#include <unistd.h>

#include <cinttypes>
#include <sstream>
#include <string>

#include "../simtbox/log.h"

#ifndef OP_MODULE_ID
constexpr int32_t OP_MODULE_ID = 63;
#endif

namespace __simtbox {
inline const char* operator_name(const char* name) { return name ? name : "nil"; }
inline const char* operator_name(const std::string& name) { return name.c_str(); }
}  // namespace __simtbox

#define __SIMT_OPERATOR_LOG(level, name, format, ...) \
    Dlog(OP_MODULE_ID, level, "[%s] OpName:[%s] " format, __func__, ::__simtbox::operator_name(name), ##__VA_ARGS__)
#define OP_LOGD(...) __SIMT_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) __SIMT_OPERATOR_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) __SIMT_OPERATOR_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(...) __SIMT_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

#define OP_CHECK_IF(condition, log, statement) \
    do { if (condition) { log; statement; } } while (0)

#ifndef likely
#define likely(condition) __builtin_expect(condition, 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(condition, 0)
#endif

#endif
