// Runs a kernel on 4096 words that count from 0, and compares what it writes to as many zeros.
#include <cstdio>
#include <numeric>
#include <vector>
#include "acl/acl.h"

constexpr int kWords = 4096;

template <class Want> int expect(void (*kernel)(__gm__ int32_t*, __gm__ int32_t*), int blocks, Want want) {
    std::vector<int32_t> host(kWords);
    const size_t size = kWords * sizeof(int32_t);
    int32_t *x, *y;
    aclrtSetDevice(0);
    aclrtMalloc((void**)&x, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&y, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(y, size, 0, size);
    std::iota(host.begin(), host.end(), 0);
    aclrtMemcpy(x, size, host.data(), size, ACL_MEMCPY_HOST_TO_DEVICE);
    kernel<<<blocks, 0, nullptr>>>(x, y);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host.data(), size, y, size, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(x);
    aclrtFree(y);
    int wrong = 0;
    for (int i = 0; i < kWords; ++i) wrong += host[i] != want(i);
    std::puts(wrong ? "FAIL" : "PASS");
    return wrong != 0;
}

#define TENSORS                                        \
    AscendC::GlobalTensor<int32_t> source, target;     \
    source.SetGlobalBuffer(x), target.SetGlobalBuffer(y)
