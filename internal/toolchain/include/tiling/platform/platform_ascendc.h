// The chip's numbers of cores and sizes of memory, for choosing a grid.
#ifndef __SIMTBOX_PLATFORM_ASCENDC_H
#define __SIMTBOX_PLATFORM_ASCENDC_H

#include <stdint.h>

#include "../../platform/soc_spec.h"

extern "C" bool __simtbox_choose_part(const char* name);
extern "C" uint32_t __simtbox_vector_cores();
extern "C" uint64_t __simtbox_core_memory(int type);

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950,
    ASCEND910_93 = 11, KIRINX90 = 19, KIRIN9030, ASCEND350 = 22, RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const { return __simtbox_vector_cores(); }
    uint32_t GetCoreNumAic() const { return GetCoreNumAiv() / 2; }
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
        size = __simtbox_core_memory(static_cast<int>(type)) - (type == CoreMemType::UB ? reserved_ : 0);
    }
    // Only the 310P has vector cores that stand alone.
    uint32_t GetCoreNumVector() const { return 0; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND950; }
    NpuArch GetCurNpuArch() const { return NpuArch::DAV_3510; }
    uint32_t GetVecRegLen() const { return 256; }
    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192u << static_cast<int>(size); }

    // A block of a mixed kernel is a cube core with its vector cores. Too many give 0.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        const uint32_t perBlock = cubeCores ? vectorCores / cubeCores : 0;
        if (perBlock == 0) return slices;
        const uint32_t blocks = (slices + perBlock - 1) / perBlock;
        return perBlock == 2 && blocks > cubeCores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const { return CalcTschNumBlocks(slices, cubeCores, vectorCores); }

private:
    uint32_t reserved_ = 0;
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
