// Each file here holds many small programs, and the first argument chooses one.
// A scenario's text runs from a line that starts with "// ==" to the next such line.
// In it "// BUG: kind" marks the lines of an error and "// WARN: kind" those of a warning,
// "// says: text" is part of a message, and no other finding may come.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

struct Scenario {
    const char* name;
    void (*run)();
    Scenario* next;
    static inline Scenario* first = nullptr;
    Scenario(const char* name, void (*run)()) : name(name), run(run), next(first) { first = this; }
};

#define SCENARIO(name)                            \
    static void run_##name();                     \
    static Scenario is_##name(#name, run_##name); \
    static void run_##name()

#define EXPECT(condition) \
    if (!(condition)) std::printf("line %d: %s\n", __LINE__, #condition), std::exit(1)

static std::vector<void*> buffers;

// An uninitialised buffer, which is freed at the end.
template <class T> T* fresh(size_t count) {
    void* device = nullptr;
    aclrtMalloc(&device, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    buffers.push_back(device);
    return static_cast<T*>(device);
}

template <class T> T* upload(const std::vector<T>& host) {
    T* device = fresh<T>(host.size());
    aclrtMemcpy(device, host.size() * sizeof(T), host.data(), host.size() * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
    return device;
}

template <class T> T* filled(size_t count, T value = T()) { return upload(std::vector<T>(count, value)); }

template <class T> std::vector<T> download(const T* device, size_t count) {
    std::vector<T> host(count);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host.data(), count * sizeof(T), device, count * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
    return host;
}

inline aclrtStream new_stream() {
    aclrtStream stream = nullptr;
    aclrtCreateStream(&stream);
    return stream;
}

inline __aicore__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

int main(int, char** argv) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    Scenario* scenario = Scenario::first;
    while (std::strcmp(scenario->name, argv[1]) != 0) scenario = scenario->next;
    scenario->run();
    aclrtSynchronizeDevice();
    for (void* buffer : buffers) aclrtFree(buffer);
    aclrtResetDevice(0);
    aclFinalize();
}
