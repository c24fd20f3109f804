// The ACL calls. They pass their arguments on as they are, and results come back through the pointers among them.
#include "acl/acl.h"

#include <stdio.h>
#include <string.h>

#include "call.h"
#include "tiling/platform/platform_ascendc.h"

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

aclError aclrtCreateContext(aclrtContext* context, int32_t id) FORWARD(context, id)
aclError aclrtDestroyContext(aclrtContext context) FORWARD(context)
aclError aclrtSetCurrentContext(aclrtContext context) FORWARD(context)
aclError aclrtGetCurrentContext(aclrtContext* context) FORWARD(context)

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy) FORWARD(pointer, size, policy)
aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy)
    FORWARD(pointer, size, policy)
aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy) FORWARD(pointer, size, policy)
aclError aclrtMallocHost(void** pointer, size_t size) FORWARD(pointer, size)
aclError aclrtFree(void* pointer) FORWARD(pointer)
aclError aclrtFreeWithDevSync(void* pointer) FORWARD(pointer)
aclError aclrtFreeHost(void* pointer) FORWARD(pointer)
aclError aclrtFreeHostWithDevSync(void* pointer) FORWARD(pointer)
aclError aclrtGetMemInfo(aclrtMemAttr attribute, size_t* free, size_t* total) FORWARD(attribute, free, total)
aclError aclrtPointerGetAttributes(const void* pointer, aclrtPtrAttributes* attributes) FORWARD(pointer, attributes)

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

aclError aclrtCreateStream(aclrtStream* stream) FORWARD(stream)
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flags)
    FORWARD(stream, priority, flags)
aclError aclrtDestroyStream(aclrtStream stream) FORWARD(stream)
aclError aclrtDestroyStreamForce(aclrtStream stream) FORWARD(stream)
aclError aclrtSynchronizeStream(aclrtStream stream) FORWARD(stream)
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds) FORWARD(stream, milliseconds)
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) FORWARD(stream, status)
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) FORWARD(stream, mode)
aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc function, void* argument)
    FORWARD(stream, function, argument)

aclError aclrtCreateEvent(aclrtEvent* event) FORWARD(event)
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) FORWARD(event, flags)
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) FORWARD(event, flags)
aclError aclrtDestroyEvent(aclrtEvent event) FORWARD(event)
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) FORWARD(event, stream)
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) FORWARD(event, stream)
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) FORWARD(stream, event)
aclError aclrtSynchronizeEvent(aclrtEvent event) FORWARD(event)
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds) FORWARD(event, milliseconds)
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) FORWARD(event, status)
aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) FORWARD(event, status)
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) FORWARD(milliseconds, start, end)

aclError aclrtGetLastError(aclrtLastErrLevel level) FORWARD(level)
aclError aclrtPeekAtLastError(aclrtLastErrLevel level) FORWARD(level)

aclError aclFinalize() FORWARD()
aclError aclrtGetVersion(int32_t* major, int32_t* minor, int32_t* patch) FORWARD(major, minor, patch)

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

size_t aclDataTypeSize(aclDataType type) {
    switch (type) {
    case ACL_DT_UNDEFINED: case ACL_STRING:
        return 0;
    case ACL_UINT1: case ACL_INT4: case ACL_BOOL: case ACL_INT8: case ACL_UINT8:
    case ACL_HIFLOAT8: case ACL_FLOAT8_E5M2: case ACL_FLOAT8_E4M3FN: case ACL_FLOAT8_E8M0:
        return 1;
    case ACL_FLOAT16: case ACL_BF16: case ACL_INT16: case ACL_UINT16:
        return 2;
    case ACL_FLOAT: case ACL_INT32: case ACL_UINT32: case ACL_COMPLEX32:
        return 4;
    case ACL_COMPLEX128:
        return 16;
    default:
        // The vendor's runtime gives this for the floats of 4 and 6 bits too.
        return 8;
    }
}

// Programs convert whole arrays with these two, so they make no call.
float aclFloat16ToFloat(aclFloat16 value) {
    const uint32_t moved = (value & 0x7fffu) << 13;
    const float magnitude = (value & 0x7c00) == 0x7c00 ? __builtin_bit_cast(float, moved | 0x7f800000u)
                                                       : __builtin_bit_cast(float, moved) * 0x1p112f;
    return value & 0x8000 ? -magnitude : magnitude;
}

aclFloat16 aclFloatToFloat16(float value) {
    const uint32_t bits = __builtin_bit_cast(uint32_t, value), sign = bits >> 16 & 0x8000, magnitude = bits & 0x7fffffff;
    if (magnitude > 0x7f800000) return sign | 0x7e00;
    if (magnitude >= 0x47800000) return sign | 0x7c00;
    // Adding a half rounds a subnormal to its last place.
    if (magnitude < 0x38800000) return sign | (__builtin_bit_cast(uint32_t, __builtin_fabsf(value) + 0.5f) & 0x7ff);
    return sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
}
