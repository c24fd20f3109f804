#pragma once

#include <cstdint>

struct Tiling {
    uint32_t rows, columns, pitch;
    float factor;
};

void launch_scale(uint8_t* matrix, const Tiling& tiling, uint32_t blocks, void* stream);
void launch_sum(uint8_t* matrix, uint8_t* sums, const Tiling& tiling, uint32_t blocks, void* stream);
