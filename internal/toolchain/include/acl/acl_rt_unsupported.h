// The vendor's calls that simtbox does not simulate. A library that names one compiles and links, so that the rest of it
// can be tested, and each call is an unsupported finding. Only their commonest types are here.
#pragma once

#include "acl_base.h"

typedef void *aclmdlRI, *aclmdlRITask, *aclrtTaskGrp, *aclrtBinary, *aclrtBinHandle, *aclrtArgsHandle, *aclrtParamHandle;
typedef void *aclrtDrvMemHandle, *aclrtCntNotify, *aclrtLabel, *aclrtLabelList, *aclrtMbuf;
typedef struct aclrtExceptionInfo aclrtExceptionInfo;
typedef struct { uint32_t addrOffset, dataOffset; } aclrtPlaceHolderInfo;
typedef enum { ACL_MODEL_RI_CAPTURE_MODE_GLOBAL, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL, ACL_MODEL_RI_CAPTURE_MODE_RELAXED } aclmdlRICaptureMode;
typedef enum { ACL_MODEL_RI_CAPTURE_STATUS_NONE, ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE, ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED } aclmdlRICaptureStatus;
typedef enum { ACL_HOST_REGISTER_MAPPED, ACL_HOST_REGISTER_IOMEMORY = 4, ACL_HOST_REGISTER_READONLY = 8 } aclrtHostRegisterType;

#define ACL_HOST_REG_MAPPED 0x2ul
#define ACL_HOST_REG_PINNED 0x10000000ul
#define ACL_RT_MEM_ATTACH_GLOBAL 0x1u
#define ACL_STREAM_WAIT_VALUE_GEQ 0x0u
#define ACL_STREAM_WAIT_VALUE_EQ 0x1u
#define ACL_STREAM_WAIT_VALUE_AND 0x2u
#define ACL_STREAM_WAIT_VALUE_NOR 0x3u

#define __ACL_EACH_UNSUPPORTED(X) \
    X(aclFinalizeCallbackRegister) X(aclFinalizeCallbackUnRegister) X(aclGetCannAttribute) X(aclGetCannAttributeList) \
    X(aclInitCallbackRegister) X(aclInitCallbackUnRegister) X(aclmdlFinalizeDump) X(aclmdlInitDump) X(aclmdlRIAbort) \
    X(aclmdlRIAddCondTask) X(aclmdlRIBindStream) X(aclmdlRIBuildBegin) X(aclmdlRIBuildEnd) X(aclmdlRICaptureBegin) X(aclmdlRICaptureEnd) \
    X(aclmdlRICaptureGetInfo) X(aclmdlRICaptureTaskGrpBegin) X(aclmdlRICaptureTaskGrpEnd) X(aclmdlRICaptureTaskUpdateBegin) \
    X(aclmdlRICaptureTaskUpdateEnd) X(aclmdlRICaptureThreadExchangeMode) X(aclmdlRICaptureToModelRIBegin) X(aclmdlRICondHandleCreate) \
    X(aclmdlRICondHandleGetCondPtr) X(aclmdlRIDebugJsonPrint) X(aclmdlRIDebugPrint) X(aclmdlRIDestroy) \
    X(aclmdlRIDestroyRegisterCallback) X(aclmdlRIDestroyUnregisterCallback) X(aclmdlRIEndTask) X(aclmdlRIExecute) \
    X(aclmdlRIExecuteAsync) X(aclmdlRIGetId) X(aclmdlRIGetName) X(aclmdlRIGetStreams) X(aclmdlRIGetTasksByStream) \
    X(aclmdlRIKernelTaskGetAttribute) X(aclmdlRISetName) X(aclmdlRITaskDisable) X(aclmdlRITaskGetParams) X(aclmdlRITaskGetSeqId) \
    X(aclmdlRITaskGetType) X(aclmdlRITaskSetParams) X(aclmdlRIUnbindStream) X(aclmdlRIUpdate) X(aclmdlSetDump) X(aclrtActiveStream) \
    X(aclrtAllocBuf) X(aclrtAppendBufChain) X(aclrtBinaryGetDevAddress) X(aclrtBinaryGetFunction) X(aclrtBinaryGetFunctionByEntry) \
    X(aclrtBinaryGetGlobal) X(aclrtBinaryLoad) X(aclrtBinaryLoadFromData) X(aclrtBinaryLoadFromFile) X(aclrtBinarySetExceptionCallback) \
    X(aclrtBinaryUnLoad) X(aclrtCacheLastTaskExtendInfo) X(aclrtCacheLastTaskOpInfo) X(aclrtCheckArchCompatibility) X(aclrtCheckMemType) \
    X(aclrtCmoAsyncWithBarrier) X(aclrtCmoAsyncWithDesc) X(aclrtCmoGetDescSize) X(aclrtCmoSetDesc) X(aclrtCmoWaitBarrier) \
    X(aclrtCntNotifyCreate) X(aclrtCntNotifyDestroy) X(aclrtCntNotifyGetId) X(aclrtCntNotifyRecord) X(aclrtCntNotifyReset) \
    X(aclrtCntNotifyWaitWithTimeout) X(aclrtCopyBufRef) X(aclrtCreateLabel) X(aclrtCreateLabelList) X(aclrtCreateStreamV2) \
    X(aclrtCtxGetFloatOverflowAddr) X(aclrtDestroyBinary) X(aclrtDestroyGroupInfo) X(aclrtDestroyLabel) X(aclrtDestroyLabelList) \
    X(aclrtDestroyStreamConfigHandle) X(aclrtDeviceCanAccessPeer) X(aclrtDeviceDisablePeerAccess) X(aclrtDeviceEnablePeerAccess) \
    X(aclrtDeviceGetBareTgid) X(aclrtDeviceGetByPCIBusId) X(aclrtDeviceGetHostAtomicCapabilities) X(aclrtDeviceGetP2PAtomicCapabilities) \
    X(aclrtDeviceGetPCIBusId) X(aclrtDeviceGetUuid) X(aclrtDeviceL2CacheFlush) X(aclrtDevicePeerAccessStatus) X(aclrtDeviceTaskAbort) \
    X(aclrtExceptionInfoCallbackRegister) X(aclrtExceptionInfoCallbackUnregister) X(aclrtFreeBuf) X(aclrtFreePhysical) \
    X(aclrtFunctionGetAvailDynUbufPerBlock) X(aclrtFunctionGetBinary) X(aclrtFunctionGetParamCount) X(aclrtFunctionGetParamInfo) \
    X(aclrtGetAllGroupInfo) X(aclrtGetArgsFromExceptionInfo) X(aclrtGetBufChainNum) X(aclrtGetBufData) X(aclrtGetBufDataLen) \
    X(aclrtGetBufFromChain) X(aclrtGetBufUserData) X(aclrtGetDeviceCapability) X(aclrtGetDeviceUtilizationRate) X(aclrtGetDevicesTopo) \
    X(aclrtGetErrorVerbose) X(aclrtGetFloatOverflowStatus) X(aclrtGetFuncHandleFromExceptionInfo) X(aclrtGetFunctionAddr) \
    X(aclrtGetFunctionAttribute) X(aclrtGetFunctionName) X(aclrtGetFunctionSize) X(aclrtGetGroupCount) X(aclrtGetGroupInfoDetail) \
    X(aclrtGetHardwareSyncAddr) X(aclrtGetMemUceInfo) X(aclrtGetMemUsageInfo) X(aclrtGetMemcpyDescSize) X(aclrtGetOpTimeOutInterval) \
    X(aclrtGetOverflowStatus) X(aclrtGetStreamOverflowSwitch) X(aclrtGetThreadLastTaskId) X(aclrtHostGetDevicePointer) \
    X(aclrtHostMemMapCapabilities) X(aclrtHostRegister) X(aclrtHostRegisterV2) X(aclrtHostUnregister) X(aclrtIpcGetEventHandle) \
    X(aclrtIpcMemClose) X(aclrtIpcMemGetExportKey) X(aclrtIpcMemImportByKey) X(aclrtIpcMemImportPidInterServer) X(aclrtIpcMemSetAttr) \
    X(aclrtIpcMemSetImportPid) X(aclrtIpcOpenEventHandle) X(aclrtKernelArgsAppend) X(aclrtKernelArgsAppendPlaceHolder) \
    X(aclrtKernelArgsFinalize) X(aclrtKernelArgsGetHandleMemSize) X(aclrtKernelArgsGetMemSize) X(aclrtKernelArgsGetPlaceHolderBuffer) \
    X(aclrtKernelArgsInit) X(aclrtKernelArgsInitByUserMem) X(aclrtKernelArgsParaUpdate) X(aclrtLaunchKernel) X(aclrtLaunchKernelV2) \
    X(aclrtLaunchKernelWithConfig) X(aclrtLaunchKernelWithHostArgs) X(aclrtLaunchSIMTKernelWithHostArgs) X(aclrtMallocForTaskScheduler) \
    X(aclrtMallocPhysical) X(aclrtMapMem) X(aclrtMemAllocManaged) X(aclrtMemExportToShareableHandle) \
    X(aclrtMemExportToShareableHandleV2) X(aclrtMemGetAccess) X(aclrtMemGetAllocationGranularity) \
    X(aclrtMemGetAllocationPropertiesFromHandle) X(aclrtMemImportFromShareableHandle) X(aclrtMemImportFromShareableHandleV2) \
    X(aclrtMemManagedAdvise) X(aclrtMemManagedGetAttr) X(aclrtMemManagedGetAttrs) X(aclrtMemManagedPrefetchAsync) \
    X(aclrtMemManagedPrefetchBatchAsync) X(aclrtMemMapNoAccess) X(aclrtMemMapSelectedLink) X(aclrtMemMapSetLink) X(aclrtMemP2PMap) \
    X(aclrtMemRetainAllocationHandle) X(aclrtMemSetAccess) X(aclrtMemSetPidToShareableHandle) X(aclrtMemSetPidToShareableHandleV2) \
    X(aclrtMemUceRepair) X(aclrtMemcpyAsyncWithDesc) X(aclrtMemcpyAsyncWithOffset) X(aclrtNotifyBatchReset) X(aclrtNotifyGetExportKey) \
    X(aclrtNotifyImportByKey) X(aclrtNotifySetImportPid) X(aclrtNotifySetImportPidInterServer) X(aclrtNpuClearFloatOverFlowStatus) \
    X(aclrtNpuGetFloatOverFlowStatus) X(aclrtPersistentTaskClean) X(aclrtProcessHostFunc) X(aclrtProfTrace) X(aclrtRandomNumAsync) \
    X(aclrtReduceAsync) X(aclrtRegDeviceStateCallback) X(aclrtRegStreamStateCallback) X(aclrtRegisterCpuFunc) X(aclrtReleaseMemAddress) \
    X(aclrtRepairError) X(aclrtReserveMemAddress) X(aclrtReserveMemAddressNoUCMemory) X(aclrtResetFloatOverflowStatus) \
    X(aclrtResetOverflowStatus) X(aclrtSetBufDataLen) X(aclrtSetBufUserData) X(aclrtSetDeviceTaskAbortCallback) \
    X(aclrtSetExceptionInfoCallback) X(aclrtSetGroup) X(aclrtSetLabel) X(aclrtSetMemcpyDesc) X(aclrtSetStreamConfigOpt) \
    X(aclrtSetStreamOverflowSwitch) X(aclrtSetTsDevice) X(aclrtSnapShotCallbackRegister) X(aclrtSnapShotCallbackUnregister) \
    X(aclrtSnapShotProcessBackup) X(aclrtSnapShotProcessLock) X(aclrtSnapShotProcessRestore) X(aclrtSnapShotProcessUnlock) \
    X(aclrtStreamAbort) X(aclrtStreamStop) X(aclrtSubscribeHostFunc) X(aclrtSwitchLabelByIndex) X(aclrtSwitchStream) \
    X(aclrtTaskUpdateAsync) X(aclrtUnSubscribeHostFunc) X(aclrtUnmapMem) X(aclrtValueWait) X(aclsysGetCANNVersion)

// Each takes any arguments.
#ifdef __cplusplus
#define __ACL_DECLARE(name) extern "C" aclError name(...);
#else
#pragma GCC system_header
#define __ACL_DECLARE(name) aclError name();
#endif
__ACL_EACH_UNSUPPORTED(__ACL_DECLARE)
#undef __ACL_DECLARE
