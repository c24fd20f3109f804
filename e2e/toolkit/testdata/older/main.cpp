#include <cstdio>

#include "acl/acl.h"

void add_do(int* x);
int host_side();

int main() {
    int *device, host = host_side();
    aclrtSetDevice(0);
    aclrtMalloc(reinterpret_cast<void**>(&device), sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, sizeof host, &host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);
    add_do(device);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("sum %d\n", host);
}
