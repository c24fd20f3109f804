// The runtime's calls for C++: typed pointers, variables by name, and options under the plain names.
#pragma once
#pragma GCC system_header

#include "acl_rt.h"

#ifdef __cplusplus

inline aclError aclrtSynchronizeDevice(int32_t milliseconds) { return aclrtSynchronizeDeviceWithTimeout(milliseconds); }
inline aclError aclrtSynchronizeStream(aclrtStream stream, int32_t milliseconds) { return aclrtSynchronizeStreamWithTimeout(stream, milliseconds); }
inline aclError aclrtSynchronizeEvent(aclrtEvent event, int32_t milliseconds) { return aclrtSynchronizeEventWithTimeout(event, milliseconds); }
inline aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event, int32_t seconds) {
    return aclrtStreamWaitEventWithTimeout(stream, event, seconds);
}
inline aclError aclrtCreateStream(aclrtStream* stream, uint32_t priority, uint32_t flags) { return aclrtCreateStreamWithConfig(stream, priority, flags); }
inline aclError aclrtCreateEvent(aclrtEvent* event, uint32_t flags) { return aclrtCreateEventExWithFlag(event, flags); }
inline aclError aclrtSetOpExecuteTimeOut(uint64_t microseconds, uint64_t* actual) { return aclrtSetOpExecuteTimeOutV2(microseconds, actual); }

// Copies and the pointer query need no overloads, since their pointers convert by themselves.

template <class T> aclError aclrtMalloc(T** pointer, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* config = nullptr) {
    return aclrtMallocWithCfg((void**)pointer, size, policy, config);
}
template <class T> aclError aclrtMalloc(T** pointer, size_t size, aclrtMallocConfig* config = nullptr) {
    return aclrtMalloc(pointer, size, ACL_MEM_MALLOC_HUGE_FIRST, config);
}
template <class T> aclError aclrtMallocHost(T** pointer, size_t size, aclrtMallocConfig* config = nullptr) {
    return aclrtMallocHostWithCfg((void**)pointer, size, config);
}

// A batch takes attributes for each run of copies, or one for all. Only its form in a stream gives the index of a failure.

template <class To, class From>
aclError aclrtMemcpyBatch(To** dsts, size_t* destMaxs, From** srcs, size_t* sizes, size_t count, aclrtMemcpyBatchAttr* attrs,
                          size_t* firsts, size_t attrCount, size_t* = nullptr) {
    return aclrtMemcpyBatchV2((void**)dsts, destMaxs, (void**)srcs, sizes, count, attrs, firsts, attrCount);
}
template <class To, class From>
aclError aclrtMemcpyBatch(To** dsts, size_t* destMaxs, From** srcs, size_t* sizes, size_t count, aclrtMemcpyBatchAttr all, size_t* = nullptr) {
    size_t first = 0;
    return aclrtMemcpyBatch(dsts, destMaxs, srcs, sizes, count, &all, &first, 1);
}
template <class To, class From>
aclError aclrtMemcpyBatchAsync(To** dsts, size_t* destMaxs, From** srcs, size_t* sizes, size_t count, aclrtMemcpyBatchAttr* attrs,
                               size_t* firsts, size_t attrCount, size_t* failIndex, aclrtStream stream) {
    return aclrtMemcpyBatchAsync((void**)dsts, destMaxs, (void**)srcs, sizes, count, attrs, firsts, attrCount, failIndex, stream);
}
template <class To, class From>
aclError aclrtMemcpyBatchAsync(To** dsts, size_t* destMaxs, From** srcs, size_t* sizes, size_t count, aclrtMemcpyBatchAttr* attrs,
                               size_t* firsts, size_t attrCount, aclrtStream stream) {
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, count, attrs, firsts, attrCount, nullptr, stream);
}
template <class To, class From>
aclError aclrtMemcpyBatchAsync(To** dsts, size_t* destMaxs, From** srcs, size_t* sizes, size_t count, aclrtMemcpyBatchAttr all,
                               size_t* failIndex, aclrtStream stream) {
    size_t first = 0;
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, count, &all, &first, 1, failIndex, stream);
}
template <class To, class From>
aclError aclrtMemcpyBatchAsync(To** dsts, size_t* destMaxs, From** srcs, size_t* sizes, size_t count, aclrtMemcpyBatchAttr all,
                               aclrtStream stream) {
    return aclrtMemcpyBatchAsync(dsts, destMaxs, srcs, sizes, count, all, nullptr, stream);
}

namespace __simtbox {

// A variable stands for its address. So does an address that the caller has taken itself, which is a temporary.
template <class T> const void* symbol_of(T& variable) { return (const void*)&variable; }
template <class T> const void* symbol_of(T*&& address) { return (const void*)address; }
inline const void* symbol_of(decltype(nullptr)) { return nullptr; }

}  // namespace __simtbox

#define __ACL_SYMBOL ::__simtbox::symbol_of(static_cast<T&&>(symbol))
template <class T> aclError aclrtGetSymbolAddress(T&& symbol, void** address) { return aclrtGetSymbolAddress(__ACL_SYMBOL, address); }
template <class T> aclError aclrtGetSymbolSize(T&& symbol, size_t* size) { return aclrtGetSymbolSize(__ACL_SYMBOL, size); }
template <class T> aclError aclrtMemcpyToSymbol(T&& symbol, const void* src, size_t count, size_t offset, aclrtMemcpyKind kind) {
    return aclrtMemcpyToSymbol(__ACL_SYMBOL, src, count, offset, kind);
}
template <class T>
aclError aclrtMemcpyToSymbolAsync(T&& symbol, const void* src, size_t count, size_t offset, aclrtMemcpyKind kind, aclrtStream stream) {
    return aclrtMemcpyToSymbolAsync(__ACL_SYMBOL, src, count, offset, kind, stream);
}
template <class T> aclError aclrtMemcpyFromSymbol(void* dst, size_t destMax, T&& symbol, size_t count, size_t offset, aclrtMemcpyKind kind) {
    return aclrtMemcpyFromSymbol(dst, destMax, __ACL_SYMBOL, count, offset, kind);
}
template <class T>
aclError aclrtMemcpyFromSymbolAsync(void* dst, size_t destMax, T&& symbol, size_t count, size_t offset, aclrtMemcpyKind kind,
                                    aclrtStream stream) {
    return aclrtMemcpyFromSymbolAsync(dst, destMax, __ACL_SYMBOL, count, offset, kind, stream);
}
#undef __ACL_SYMBOL

#endif
