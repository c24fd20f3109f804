// Kernels that their test includes.
#include "kernel_operator.h"

template <class T, int Times> __simt_vf__ inline void gather_each(__gm__ T* const __gm__* sources, __gm__ T* y) {
    y[threadIdx.x] += Times * *sources[threadIdx.x];
}

template <class T, int Times> __global__ __aicore__ void gather(GM_ADDR sources, GM_ADDR y, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(ScaleTiling, data, tiling);
    asc_vf_call<gather_each<T, Times>>(dim3(data.each), (__gm__ T* const __gm__*)sources, (__gm__ T*)y);
}

__global__ __aicore__ void tell(GM_ADDR workspace) {
    auto* words = (__gm__ uint64_t*)AscendC::GetUserWorkspace(workspace) + 8 * AscendC::GetBlockIdx();
    words[0] = TILING_KEY_VAR;
    words[1] = GetSysWorkSpacePtr() == workspace;
}
