// As the vendor's tools make it for an operator's test, to be given by -include.
#ifndef SCALE_TILING_H
#define SCALE_TILING_H

#include <cstdint>
#include <cstring>

#include "kernel_log.h"
#include "securec.h"

#define __aicore__

#pragma pack(1)
struct ScaleTiling {
    uint32_t each;
    float factor;
};
#pragma pack()

inline void ReadScaleTiling(uint8_t* bytes, ScaleTiling* copy) {
    memcpy(&copy->each, bytes, sizeof copy->each);
    memcpy_s(&copy->factor, sizeof copy->factor, bytes + sizeof copy->each, sizeof copy->factor);
}

#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, bytes) \
    ScaleTiling name;                \
    ReadScaleTiling(bytes, &name)
#endif

#endif
