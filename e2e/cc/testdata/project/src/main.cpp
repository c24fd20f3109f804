#include <cstdio>

#include "acl/acl.h"
#include "scale.h"
#include "tiling/platform/platform_ascendc.h"

// Plain C++ may use the device library's names for itself.
struct half {};

int main(int argc, char**) {
    float values[] = {1, 2, 3};
    const aclError error = scale(values, 3, argc > 1);
    const unsigned cores = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv();
    std::printf("%g %g %g on %u cores\n", values[0], values[1], values[2], cores);
    return error;
}
