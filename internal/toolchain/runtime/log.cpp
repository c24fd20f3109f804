// The vendor's log. It goes where the environment says, and otherwise nowhere.
#include "simtbox/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "acl/acl_base_rt.h"

namespace {

constexpr int32_t kAllModules = -1, kModules = 128, kModuleBits = 0xffff;

// Each is a level plus one, so that zero leaves it to the environment.
int32_t chosen_levels[kModules];
int32_t events_enabled = 1;

int32_t default_level() {
    const char* level = getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return level && level[0] >= '0' && level[0] <= '0' + DLOG_NULL && !level[1] ? level[0] - '0' : DLOG_ERROR;
}

FILE* open_log(int32_t module) {
    const char* printed = getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
    if (module & STDOUT_LOG_MASK || (printed && !strcmp(printed, "1"))) return stdout;
    const char* folder = getenv("ASCEND_PROCESS_LOG_PATH");
    if (!folder || !*folder) return nullptr;
    mkdir(folder, 0750);
    char path[4096];
    snprintf(path, sizeof path, "%s/plog-%d.log", folder, getpid());
    return fopen(path, "a");
}

}  // namespace

int32_t dlog_setlevel(int32_t module, int32_t level, int32_t enableEvent) {
    if (module < kAllModules || module >= kModules || level < DLOG_DEBUG || level > DLOG_NULL) return -1;
    for (int32_t each = 0; each < kModules; ++each) {
        if (module == each || module == kAllModules) __atomic_store_n(&chosen_levels[each], level + 1, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&events_enabled, enableEvent != 0, __ATOMIC_RELAXED);
    return 0;
}

int32_t dlog_getlevel(int32_t module, int32_t* enableEvent) {
    if (enableEvent) *enableEvent = __atomic_load_n(&events_enabled, __ATOMIC_RELAXED);
    const int32_t chosen = __atomic_load_n(&chosen_levels[(module & kModuleBits) % kModules], __ATOMIC_RELAXED);
    return chosen ? chosen - 1 : default_level();
}

int32_t CheckLogLevel(int32_t module, int32_t level) { return level >= dlog_getlevel(module, nullptr) && level < DLOG_NULL; }

void DlogVaList(int32_t module, int32_t level, const char* format, va_list values) {
    FILE* log = format && CheckLogLevel(module, level) ? open_log(module) : nullptr;
    if (!log) return;
    static const char* const levels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    flockfile(log);
    fprintf(log, "[%s] ", levels[level]);
    vfprintf(log, format, values);
    if (!*format || format[strlen(format) - 1] != '\n') fputc('\n', log);
    funlockfile(log);
    if (log != stdout) fclose(log);
}

void DlogRecord(int32_t module, int32_t level, const char* format, ...) {
    va_list values;
    va_start(values, format);
    DlogVaList(module, level, format, values);
    va_end(values);
}

void DlogFlush() { fflush(stdout); }

// The ACL's levels have the log's numbers.
void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line, const char* format, ...) {
    constexpr int32_t kApplication = 33;
    if (!function || !file || !format) return;
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    DlogRecord(kApplication, level, "[%s:%u] %s: %s", file, line, function, message);
}
