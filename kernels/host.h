// The examples' host-side chores. 01_vec_add.asc spells them out.
#pragma once
#include <cmath>
#include <cstdio>
#include <vector>
#include "acl/acl.h"
#include "simt_api/asc_simt.h"

// Keeps the device open while it lives. Declare it before any DeviceArray.
struct Device {
    aclrtStream stream = nullptr;

    Device() {
        aclInit(nullptr);
        aclrtSetDevice(0);
        aclrtCreateStream(&stream);
    }
    ~Device() {
        aclrtDestroyStream(stream);
        aclrtResetDevice(0);
        aclFinalize();
    }
    // A launch returns at once, so wait before you read its results.
    void wait() { aclrtSynchronizeStream(stream); }
};

// An array in the device's global memory.
template <typename T> struct DeviceArray {
    T* data = nullptr;
    size_t count;

    explicit DeviceArray(size_t count) : count(count) {
        aclrtMalloc((void**)&data, bytes(), ACL_MEM_MALLOC_HUGE_FIRST);
    }
    explicit DeviceArray(const std::vector<T>& values)
        : DeviceArray(values.size()) {
        aclrtMemcpy(data, bytes(), values.data(), bytes(),
                    ACL_MEMCPY_HOST_TO_DEVICE);
    }
    DeviceArray(const DeviceArray&) = delete;
    ~DeviceArray() { aclrtFree(data); }

    size_t bytes() const { return count * sizeof(T); }
    std::vector<T> download() const {
        std::vector<T> values(count);
        aclrtMemcpy(values.data(), bytes(), data, bytes(),
                    ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }
};

// The vector {element(0), element(1), ...}.
template <typename T, typename F>
std::vector<T> tabulate(int count, F element) {
    std::vector<T> values(count);
    for (int i = 0; i < count; ++i) values[i] = element(i);
    return values;
}

// The vector {0, 1, 2, ...}.
template <typename T> std::vector<T> indices(int count) {
    return tabulate<T>(count, [](int i) { return i; });
}

// Prints PASS or the first difference, and gives the exit status for main.
template <typename T>
int verdict(const std::vector<T>& got, const std::vector<T>& want,
            double tolerance = 0) {
    for (int i = 0; i < int(want.size()); ++i) {
        double actual = got[i], wanted = want[i];
        if (std::fabs(actual - wanted) <= tolerance) continue;
        std::printf("FAIL: element %d is %g, not %g\n", i, actual, wanted);
        return 1;
    }
    std::puts("PASS");
    return 0;
}
