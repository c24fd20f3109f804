// The extent of a grid or block. Plain host compilers include this too.
#ifndef __SIMTBOX_DIM3_H
#define __SIMTBOX_DIM3_H
#pragma GCC system_header

struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
#endif
};

#endif
