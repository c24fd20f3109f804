// Devices, contexts, memory, streams and events. docs/runtime.md says how each call behaves.
#pragma once

#include "acl_rt_types.h"
#include "acl_rt_unsupported.h"

#ifdef __cplusplus
extern "C" {
#endif

aclError aclInit(const char* configPath);
aclError aclFinalize(void);
aclError aclFinalizeReference(uint64_t* remaining);
aclError aclrtGetVersion(int32_t* major, int32_t* minor, int32_t* patch);
aclError aclsysGetVersionStr(char* package, char* version);
aclError aclsysGetVersionNum(char* package, int32_t* version);

aclError aclrtSetDevice(int32_t id);
aclError aclrtResetDevice(int32_t id);
aclError aclrtResetDeviceForce(int32_t id);
aclError aclrtGetDevice(int32_t* id);
aclError aclrtGetDeviceCount(uint32_t* count);
aclError aclrtGetRunMode(aclrtRunMode* mode);
aclError aclrtGetDeviceInfo(uint32_t id, aclrtDevAttr attribute, int64_t* value);
aclError aclrtSynchronizeDevice(void);
aclError aclrtSynchronizeDeviceWithTimeout(int32_t milliseconds);
aclError aclrtDeviceSetLimit(aclrtDeviceLimit limit, size_t value);
aclError aclrtDeviceGetLimit(aclrtDeviceLimit limit, size_t* value);
aclError aclrtQueryDeviceStatus(int32_t id, aclrtDeviceStatus* status);
aclError aclrtGetPrimaryCtxState(int32_t id, uint32_t* flags, int32_t* active);
aclError aclrtGetLogicDevIdByUserDevId(int32_t id, int32_t* result);
aclError aclrtGetUserDevIdByLogicDevId(int32_t id, int32_t* result);
aclError aclrtGetLogicDevIdByPhyDevId(int32_t id, int32_t* result);
aclError aclrtGetPhyDevIdByLogicDevId(int32_t id, int32_t* result);
aclError aclrtGetUserDevIdByPhyDevId(int32_t id, int32_t* result);
aclError aclrtGetPhyDevIdByUserDevId(int32_t id, int32_t* result);

aclError aclrtSetSysParamOpt(aclSysParamOpt option, int64_t value);
aclError aclrtGetSysParamOpt(aclSysParamOpt option, int64_t* value);
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt option, int64_t value);
aclError aclrtCtxGetSysParamOpt(aclSysParamOpt option, int64_t* value);
aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode);
aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode);
aclError aclrtSetOpWaitTimeout(uint32_t seconds);
aclError aclrtSetOpExecuteTimeOut(uint32_t seconds);
aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t milliseconds);
aclError aclrtSetOpExecuteTimeOutV2(uint64_t microseconds, uint64_t* actual);
aclError aclrtGetOpExecuteTimeout(uint32_t* milliseconds);

aclError aclrtSetDeviceResLimit(int32_t id, aclrtDevResLimitType type, uint32_t cores);
aclError aclrtGetDeviceResLimit(int32_t id, aclrtDevResLimitType type, uint32_t* cores);
aclError aclrtResetDeviceResLimit(int32_t id);
aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t cores);
aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* cores);
aclError aclrtResetStreamResLimit(aclrtStream stream);
aclError aclrtUseStreamResInCurrentThread(aclrtStream stream);
aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream);
aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* cores);

aclError aclrtCreateContext(aclrtContext* context, int32_t id);
aclError aclrtDestroyContext(aclrtContext context);
aclError aclrtSetCurrentContext(aclrtContext context);
aclError aclrtGetCurrentContext(aclrtContext* context);
aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream);

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtMallocHost(void** pointer, size_t size);
aclError aclrtMallocWithCfg(void** pointer, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* config);
aclError aclrtMallocHostWithCfg(void** pointer, uint64_t size, aclrtMallocConfig* config);
aclError aclrtFree(void* pointer);
aclError aclrtFreeWithDevSync(void* pointer);
aclError aclrtFreeHost(void* pointer);
aclError aclrtFreeHostWithDevSync(void* pointer);
aclError aclrtGetMemInfo(aclrtMemAttr attribute, size_t* free, size_t* total);
aclError aclrtPointerGetAttributes(const void* pointer, aclrtPtrAttributes* attributes);
aclError aclrtMemGetAddressRange(void* pointer, void** start, size_t* size);
aclError aclrtMemFlush(void* pointer, size_t size);
aclError aclrtMemInvalidate(void* pointer, size_t size);
aclError aclrtCmoAsync(void* pointer, size_t size, aclrtCmoType type, aclrtStream stream);

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind);
aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream);
aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind);
aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream);
aclError aclrtMemset(void* dst, size_t maxCount, int32_t value, size_t count);
aclError aclrtMemsetAsync(void* dst, size_t maxCount, int32_t value, size_t count, aclrtStream stream);
aclError aclrtMemsetD32(void* dst, size_t maxBytes, uint32_t value, size_t words);
aclError aclrtMemsetD32Async(void* dst, size_t maxBytes, uint32_t value, size_t words, aclrtStream stream);
aclError aclrtValueWrite(void* dst, uint64_t value, uint32_t flags, aclrtStream stream);
aclError aclrtMemcpyAsyncWithCondition(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                                       aclrtStream stream);
aclError aclrtMemcpyBatchV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                            aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount);
aclError aclrtMemcpyBatch(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                          aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount, size_t* failIndex);
aclError aclrtMemcpyBatchAsyncV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                                 aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount, aclrtStream stream);
aclError aclrtMemcpyBatchAsync(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                               aclrtMemcpyBatchAttr* attrs, size_t* firsts, size_t attrCount, size_t* failIndex, aclrtStream stream);

aclError aclrtGetSymbolAddress(const void* symbol, void** address);
aclError aclrtGetSymbolSize(const void* symbol, size_t* size);
aclError aclrtMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset, aclrtMemcpyKind kind);
aclError aclrtMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset, aclrtMemcpyKind kind,
                                  aclrtStream stream);
aclError aclrtMemcpyFromSymbol(void* dst, size_t destMax, const void* symbol, size_t count, size_t offset, aclrtMemcpyKind kind);
aclError aclrtMemcpyFromSymbolAsync(void* dst, size_t destMax, const void* symbol, size_t count, size_t offset,
                                    aclrtMemcpyKind kind, aclrtStream stream);

aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flags);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtDestroyStreamForce(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds);
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status);
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode);
aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr attribute, aclrtStreamAttrValue* value);
aclError aclrtGetStreamAttribute(aclrtStream stream, aclrtStreamAttr attribute, aclrtStreamAttrValue* value);
aclError aclrtStreamGetId(aclrtStream stream, int32_t* id);
aclError aclrtStreamGetPriority(aclrtStream stream, uint32_t* priority);
aclError aclrtStreamGetFlags(aclrtStream stream, uint32_t* flags);
aclError aclrtDeviceGetStreamPriorityRange(int32_t* least, int32_t* greatest);
aclError aclrtGetStreamAvailableNum(uint32_t* count);

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc function, void* argument);
aclError aclrtSubscribeReport(uint64_t thread, aclrtStream stream);
aclError aclrtUnSubscribeReport(uint64_t thread, aclrtStream stream);
aclError aclrtLaunchCallback(aclrtCallback function, void* argument, aclrtCallbackBlockType block, aclrtStream stream);
aclError aclrtProcessReport(int32_t milliseconds);

aclError aclrtGetFuncBySymbol(const void* kernel, aclrtFuncHandle* handle);
aclError aclrtLaunchKernelWithArgsArray(void* kernel, uint32_t blocks, aclrtStream stream, aclrtLaunchKernelCfg* config,
                                        void** arguments);
aclError aclrtLaunchSIMTKernelWithArgsArray(void* kernel, struct dim3 grid, struct dim3 block, size_t dynUbufSize,
                                            aclrtStream stream, aclrtLaunchKernelCfg* config, void** arguments);

aclError aclrtCreateEvent(aclrtEvent* event);
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags);
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags);
aclError aclrtDestroyEvent(aclrtEvent event);
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtRecordEventWithFlag(aclrtEvent event, aclrtStream stream, uint32_t flag);
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t seconds);
aclError aclrtStreamWaitEventWithFlag(aclrtStream stream, aclrtEvent event, uint32_t seconds, uint32_t flag);
aclError aclrtSynchronizeEvent(aclrtEvent event);
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds);
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status);
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end);
aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* microseconds);
aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status);
aclError aclrtGetEventId(aclrtEvent event, uint32_t* id);
aclError aclrtGetEventAvailNum(uint32_t* count);

aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t flag);
aclError aclrtDestroyNotify(aclrtNotify notify);
aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream);
aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t seconds);
aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t* id);

aclError aclrtGetLastError(aclrtLastErrLevel level);
aclError aclrtPeekAtLastError(aclrtLastErrLevel level);
// This thread's messages since the last call, newest first, or null if nothing has failed.
const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif
