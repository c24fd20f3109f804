#include "kernel_operator.h"
#include "tiling.h"

__simt_vf__ __aicore__ LAUNCH_BOUND(256) inline void scale_rows(__gm__ float* matrix, Tiling tiling) {
    for (uint32_t row = blockIdx.x; row < tiling.rows; row += gridDim.x) {
        for (uint32_t column = threadIdx.x; column < tiling.columns; column += blockDim.x) matrix[row * tiling.pitch + column] *= tiling.factor;
    }
}

extern "C" __global__ __aicore__ void scale_kernel(GM_ADDR matrix, const Tiling tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    asc_vf_call<scale_rows>(dim3{256, 1, 1}, reinterpret_cast<__gm__ float*>(matrix), tiling);
}

void launch_scale(uint8_t* matrix, const Tiling& tiling, uint32_t blocks, void* stream) { scale_kernel<<<blocks, nullptr, stream>>>(matrix, tiling); }
