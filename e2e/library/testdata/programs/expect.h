// What the test programs share. A kernel states what it expects, and finish()
// prints PASS if every such statement held.
#pragma once

#include <cstdio>
#include <initializer_list>
#include "acl/acl.h"

struct Tally {
    unsigned held, failed;
};

#define EXPECT(...) ((__VA_ARGS__) ? void(asc_atomic_add(&tally->held, 1u)) : fail(tally, __LINE__))

__aicore__ inline void fail(Tally* tally, int line) {
    if (asc_atomic_add(&tally->failed, 1u) < 10) printf("line %d fails in thread %u\n", line, threadIdx.x);
}

// Zeroed device memory, which finish() frees.
inline void* buffers[16];
inline int buffer_count;

template <class T> T* allocate(size_t count = 1) {
    void*& buffer = buffers[buffer_count++];
    aclrtMalloc(&buffer, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(buffer, count * sizeof(T), 0, count * sizeof(T));
    return static_cast<T*>(buffer);
}

inline Tally* start() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    return allocate<Tally>();
}

inline int finish(Tally* tally) {
    Tally result{};
    const bool ran = aclrtSynchronizeDevice() == ACL_SUCCESS;
    aclrtMemcpy(&result, sizeof result, tally, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST);
    while (buffer_count > 0) aclrtFree(buffers[--buffer_count]);
    aclrtResetDevice(0);
    aclFinalize();
    const bool passed = ran && result.held > 0 && result.failed == 0;
    std::puts(passed ? "PASS" : "FAIL");
    return !passed;
}
