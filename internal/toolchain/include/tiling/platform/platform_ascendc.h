// The chip's numbers of cores and sizes of memory, for choosing a grid.
#ifndef __SIMTBOX_PLATFORM_ASCENDC_H
#define __SIMTBOX_PLATFORM_ASCENDC_H

#include <stdint.h>

extern "C" bool __simtbox_choose_part(const char* name);
extern "C" uint32_t __simtbox_vector_cores();
extern "C" uint64_t __simtbox_core_memory(int type);

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT };

class PlatformAscendC {
public:
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return __simtbox_vector_cores(); }
    uint32_t GetCoreNumAic() const { return GetCoreNumAiv() / 2; }
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
        size = __simtbox_core_memory(static_cast<int>(type));
    }
};

class PlatformAscendCManager {
public:
    // The first call that succeeds chooses the part. An unknown name gives null.
    static PlatformAscendC* GetInstance(const char* part = nullptr) {
        static PlatformAscendC platform;
        return __simtbox_choose_part(part) ? &platform : nullptr;
    }
};

}  // namespace platform_ascendc

#endif
