// The ACL calls. They pass their arguments on as they are, and results come back through the pointers among them.
#include "acl/acl.h"

#include <stdio.h>
#include <string.h>

#include "call.h"
#include "tiling/platform/platform_ascendc.h"
#include "version/asc_devkit_version.h"

using simtbox::call;
using simtbox::call_with;

#define FORWARD(...) { return call(__func__, ##__VA_ARGS__); }

aclError aclrtSetDevice(int32_t id) FORWARD(id)
aclError aclrtResetDevice(int32_t id) FORWARD(id)
aclError aclrtResetDeviceForce(int32_t id) FORWARD(id)
aclError aclrtGetDevice(int32_t* id) FORWARD(id)
aclError aclrtGetDeviceCount(uint32_t* count) FORWARD(count)
aclError aclrtGetRunMode(aclrtRunMode* mode) FORWARD(mode)
aclError aclrtGetDeviceInfo(uint32_t id, aclrtDevAttr attribute, int64_t* value) FORWARD(id, attribute, value)
aclError aclrtSynchronizeDevice() FORWARD()
aclError aclrtSynchronizeDeviceWithTimeout(int32_t milliseconds) FORWARD(milliseconds)
aclError aclrtDeviceSetLimit(aclrtDeviceLimit limit, size_t value) FORWARD(limit, value)
aclError aclrtDeviceGetLimit(aclrtDeviceLimit limit, size_t* value) FORWARD(limit, value)
aclError aclrtQueryDeviceStatus(int32_t id, aclrtDeviceStatus* status) FORWARD(id, status)
aclError aclrtGetPrimaryCtxState(int32_t id, uint32_t* flags, int32_t* active) FORWARD(id, flags, active)
aclError aclrtGetLogicDevIdByUserDevId(int32_t id, int32_t* result) FORWARD(id, result)
aclError aclrtGetUserDevIdByLogicDevId(int32_t id, int32_t* result) FORWARD(id, result)
aclError aclrtGetLogicDevIdByPhyDevId(int32_t id, int32_t* result) FORWARD(id, result)
aclError aclrtGetPhyDevIdByLogicDevId(int32_t id, int32_t* result) FORWARD(id, result)
aclError aclrtGetUserDevIdByPhyDevId(int32_t id, int32_t* result) FORWARD(id, result)
aclError aclrtGetPhyDevIdByUserDevId(int32_t id, int32_t* result) FORWARD(id, result)

aclError aclrtSetSysParamOpt(aclSysParamOpt option, int64_t value) FORWARD(option, value)
aclError aclrtGetSysParamOpt(aclSysParamOpt option, int64_t* value) FORWARD(option, value)
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt option, int64_t value) FORWARD(option, value)
aclError aclrtCtxGetSysParamOpt(aclSysParamOpt option, int64_t* value) FORWARD(option, value)
aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) FORWARD(mode)
aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) FORWARD(mode)
aclError aclrtSetOpWaitTimeout(uint32_t seconds) FORWARD(seconds)
aclError aclrtSetOpExecuteTimeOut(uint32_t seconds) FORWARD(seconds)
aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t milliseconds) FORWARD(milliseconds)
aclError aclrtSetOpExecuteTimeOutV2(uint64_t microseconds, uint64_t* actual) FORWARD(microseconds, actual)
aclError aclrtGetOpExecuteTimeout(uint32_t* milliseconds) FORWARD(milliseconds)

aclError aclrtSetDeviceResLimit(int32_t id, aclrtDevResLimitType type, uint32_t cores) FORWARD(id, type, cores)
aclError aclrtGetDeviceResLimit(int32_t id, aclrtDevResLimitType type, uint32_t* cores) FORWARD(id, type, cores)
aclError aclrtResetDeviceResLimit(int32_t id) FORWARD(id)
aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t cores) FORWARD(stream, type, cores)
aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* cores) FORWARD(stream, type, cores)
aclError aclrtResetStreamResLimit(aclrtStream stream) FORWARD(stream)
aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) FORWARD(stream)
aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) FORWARD(stream)
aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* cores) FORWARD(type, cores)

aclError aclrtCreateContext(aclrtContext* context, int32_t id) FORWARD(context, id)
aclError aclrtDestroyContext(aclrtContext context) FORWARD(context)
aclError aclrtSetCurrentContext(aclrtContext context) FORWARD(context)
aclError aclrtGetCurrentContext(aclrtContext* context) FORWARD(context)
aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) FORWARD(stream)

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy) FORWARD(pointer, size, policy)
aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy)
    FORWARD(pointer, size, policy)
aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy) FORWARD(pointer, size, policy)
aclError aclrtMallocHost(void** pointer, size_t size) FORWARD(pointer, size)
aclError aclrtMallocWithCfg(void** pointer, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* config)
    FORWARD(pointer, size, policy, config)
aclError aclrtMallocHostWithCfg(void** pointer, uint64_t size, aclrtMallocConfig* config) FORWARD(pointer, size, config)
aclError aclrtFree(void* pointer) FORWARD(pointer)
aclError aclrtFreeWithDevSync(void* pointer) FORWARD(pointer)
aclError aclrtFreeHost(void* pointer) FORWARD(pointer)
aclError aclrtFreeHostWithDevSync(void* pointer) FORWARD(pointer)
aclError aclrtGetMemInfo(aclrtMemAttr attribute, size_t* free, size_t* total) FORWARD(attribute, free, total)
aclError aclrtPointerGetAttributes(const void* pointer, aclrtPtrAttributes* attributes) FORWARD(pointer, attributes)
aclError aclrtMemGetAddressRange(void* pointer, void** start, size_t* size) FORWARD(pointer, start, size)
aclError aclrtMemFlush(void* pointer, size_t size) FORWARD(pointer, size)
aclError aclrtMemInvalidate(void* pointer, size_t size) FORWARD(pointer, size)
aclError aclrtCmoAsync(void* pointer, size_t size, aclrtCmoType type, aclrtStream stream) FORWARD(pointer, size, type, stream)

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind)
    FORWARD(dst, destMax, src, count, kind)
aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) FORWARD(dst, destMax, src, count, kind, stream)
aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) FORWARD(dst, dpitch, src, spitch, width, height, kind)
aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream)
    FORWARD(dst, dpitch, src, spitch, width, height, kind, stream)
aclError aclrtMemset(void* dst, size_t maxCount, int32_t value, size_t count)
    FORWARD(dst, maxCount, value, count)
aclError aclrtMemsetAsync(void* dst, size_t maxCount, int32_t value, size_t count, aclrtStream stream)
    FORWARD(dst, maxCount, value, count, stream)
aclError aclrtMemsetD32(void* dst, size_t maxBytes, uint32_t value, size_t words) FORWARD(dst, maxBytes, value, words)
aclError aclrtMemsetD32Async(void* dst, size_t maxBytes, uint32_t value, size_t words, aclrtStream stream)
    FORWARD(dst, maxBytes, value, words, stream)
aclError aclrtValueWrite(void* dst, uint64_t value, uint32_t flags, aclrtStream stream) FORWARD(dst, value, flags, stream)
aclError aclrtMemcpyAsyncWithCondition(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                                       aclrtStream stream)
    FORWARD(dst, destMax, src, count, kind, stream)
aclError aclrtMemcpyBatchV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                            aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount)
    FORWARD(dsts, destMaxs, srcs, sizes, count, attrs, firsts, attrCount)
aclError aclrtMemcpyBatch(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                          aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount, size_t* failIndex)
    FORWARD(dsts, destMaxs, srcs, sizes, count, attrs, firsts, attrCount, failIndex)
aclError aclrtMemcpyBatchAsyncV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                                 aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount, aclrtStream stream)
    FORWARD(dsts, destMaxs, srcs, sizes, count, attrs, firsts, attrCount, stream)
aclError aclrtMemcpyBatchAsync(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                               aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount, size_t* failIndex, aclrtStream stream)
    FORWARD(dsts, destMaxs, srcs, sizes, count, attrs, firsts, attrCount, failIndex, stream)

aclError aclrtCreateStream(aclrtStream* stream) FORWARD(stream)
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flags)
    FORWARD(stream, priority, flags)
aclError aclrtDestroyStream(aclrtStream stream) FORWARD(stream)
aclError aclrtDestroyStreamForce(aclrtStream stream) FORWARD(stream)
aclError aclrtSynchronizeStream(aclrtStream stream) FORWARD(stream)
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds) FORWARD(stream, milliseconds)
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) FORWARD(stream, status)
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) FORWARD(stream, mode)
aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr attribute, aclrtStreamAttrValue* value)
    FORWARD(stream, attribute, value)
aclError aclrtGetStreamAttribute(aclrtStream stream, aclrtStreamAttr attribute, aclrtStreamAttrValue* value)
    FORWARD(stream, attribute, value)
aclError aclrtStreamGetId(aclrtStream stream, int32_t* id) FORWARD(stream, id)
aclError aclrtStreamGetPriority(aclrtStream stream, uint32_t* priority) FORWARD(stream, priority)
aclError aclrtStreamGetFlags(aclrtStream stream, uint32_t* flags) FORWARD(stream, flags)
aclError aclrtDeviceGetStreamPriorityRange(int32_t* least, int32_t* greatest) FORWARD(least, greatest)
aclError aclrtGetStreamAvailableNum(uint32_t* count) FORWARD(count)
aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc function, void* argument)
    FORWARD(stream, function, argument)

aclError aclrtCreateEvent(aclrtEvent* event) FORWARD(event)
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) FORWARD(event, flags)
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) FORWARD(event, flags)
aclError aclrtDestroyEvent(aclrtEvent event) FORWARD(event)
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) FORWARD(event, stream)
aclError aclrtRecordEventWithFlag(aclrtEvent event, aclrtStream stream, uint32_t flag) FORWARD(event, stream, flag)
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) FORWARD(event, stream)
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) FORWARD(stream, event)
aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t seconds) FORWARD(stream, event, seconds)
aclError aclrtStreamWaitEventWithFlag(aclrtStream stream, aclrtEvent event, uint32_t seconds, uint32_t flag)
    FORWARD(stream, event, seconds, flag)
aclError aclrtSynchronizeEvent(aclrtEvent event) FORWARD(event)
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds) FORWARD(event, milliseconds)
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) FORWARD(event, status)
aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) FORWARD(event, status)
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) FORWARD(milliseconds, start, end)
aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* microseconds) FORWARD(event, microseconds)
aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) FORWARD(event, status)
aclError aclrtGetEventId(aclrtEvent event, uint32_t* id) FORWARD(event, id)
aclError aclrtGetEventAvailNum(uint32_t* count) FORWARD(count)

aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t flag) FORWARD(notify, flag)
aclError aclrtDestroyNotify(aclrtNotify notify) FORWARD(notify)
aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) FORWARD(notify, stream)
aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t seconds) FORWARD(notify, stream, seconds)
aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t* id) FORWARD(notify, id)

aclError aclrtGetLastError(aclrtLastErrLevel level) FORWARD(level)
aclError aclrtPeekAtLastError(aclrtLastErrLevel level) FORWARD(level)

aclError aclFinalize() FORWARD()
aclError aclFinalizeReference(uint64_t* remaining) FORWARD(remaining)
aclError aclGetDeviceCapability(uint32_t id, aclDeviceInfo what, int64_t* value) FORWARD(id, what, value)
aclError aclrtGetVersion(int32_t* major, int32_t* minor, int32_t* patch) FORWARD(major, minor, patch)

#define REFUSE(name) aclError name(...) FORWARD()
__ACL_EACH_UNSUPPORTED(REFUSE)

// All packages have the release of the kit.
aclError aclsysGetVersionStr(char*, char* version) { return call_with(ASC_DEVKIT_VERSION_STR, sizeof ASC_DEVKIT_VERSION_STR, __func__, version); }

aclError aclsysGetVersionNum(char*, int32_t* version) {
    const int32_t number = ASC_DEVKIT_VERSION_NUM;
    return call_with(&number, sizeof number, __func__, version);
}

// The file is read here, where the program's own view of the file system holds.
aclError aclInit(const char* configPath) {
    if (!configPath || !*configPath) return call(__func__, true);
    static char text[64 << 10];
    FILE* file = fopen(configPath, "r");
    const size_t size = file ? fread(text, 1, sizeof text, file) : 0;
    const bool readable = file && !ferror(file);
    if (file) fclose(file);
    return readable ? call_with(text, size, __func__, true) : call_with(configPath, strlen(configPath), __func__, false);
}

const char* aclGetRecentErrMsg() {
    static thread_local char text[8 << 10];
    text[0] = 0;
    call(__func__, text, sizeof text);
    return text[0] ? text : nullptr;
}

const char* aclrtGetSocName() {
    static char name[32];
    return call(__func__, name, sizeof name) == ACL_SUCCESS ? name : nullptr;
}

bool __simtbox_choose_part(const char* name) {
    return call_with(name, name ? strlen(name) : 0, "GetInstance") == ACL_SUCCESS;
}

uint32_t __simtbox_vector_cores() {
    uint32_t cores = 0;
    call("GetCoreNumAiv", &cores);
    return cores;
}

uint64_t __simtbox_core_memory(int type) {
    uint64_t size = 0;
    call("GetCoreMemSize", type, &size);
    return size;
}
