// Launches a kernel, and prints the words that it leaves.
#include <cstdio>
#include "acl/acl.h"

template <class Launch> void show(const char* title, int count, Launch launch) {
    int32_t *words, host[64];
    aclrtMalloc((void**)&words, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(words, sizeof host, 0, sizeof host);
    launch(words);
    aclrtSynchronizeDevice();
    aclrtMemcpy(host, sizeof host, words, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(words);
    std::printf("%s:", title);
    for (int i = 0; i < count; ++i) std::printf(" %d", host[i]);
    std::puts("");
}
