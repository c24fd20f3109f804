#pragma once

#include <cstdio>

#include "acl/acl.h"

// Gives the number that a launch stores.
template <class Launch> int result_of(Launch launch) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    int* data;
    aclrtMalloc(reinterpret_cast<void**>(&data), sizeof(int), ACL_MEM_MALLOC_HUGE_FIRST);
    launch(data);
    aclrtSynchronizeDevice();
    int result = 0;
    aclrtMemcpy(&result, sizeof result, data, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(data);
    return result;
}
