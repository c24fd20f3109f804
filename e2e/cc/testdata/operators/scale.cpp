// A kernel that its test only declares.
#ifdef __CCE_KT_TEST__
#undef __aicore__
#define __aicore__
#endif
#include "kernel_operator.h"

using namespace AscendC;

__aicore__ inline void scale_part(GM_ADDR x, GM_ADDR y, const ScaleTiling& tiling, float factor) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 1, tiling.each * sizeof(DTYPE_X));
    pipe.InitBuffer(out, 1, tiling.each * sizeof(DTYPE_X));
    GlobalTensor<DTYPE_X> from, to;
    from.SetGlobalBuffer((__gm__ DTYPE_X*)x + GetBlockIdx() * tiling.each);
    to.SetGlobalBuffer((__gm__ DTYPE_X*)y + GetBlockIdx() * tiling.each);
    auto source = in.AllocTensor<DTYPE_X>();
    DataCopy(source, from, tiling.each);
    in.EnQue(source);
    source = in.DeQue<DTYPE_X>();
    auto result = out.AllocTensor<DTYPE_X>();
    Muls(result, source, factor, tiling.each);
    out.EnQue(result);
    in.FreeTensor(source);
    result = out.DeQue<DTYPE_X>();
    DataCopy(to, result, tiling.each);
    out.FreeTensor(result);
}

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(1)) {
        scale_part(x, y, data, data.factor);
    } else if (TILING_KEY_IS(10000000002UL)) {
        scale_part(x, y, data, -data.factor);
    }
}
