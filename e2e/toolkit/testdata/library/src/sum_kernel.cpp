#include "kernel_operator.h"
#include "tiling.h"

using namespace AscendC;

constexpr uint32_t kMostColumns = 1024;

__global__ __aicore__ void sum_kernel(GM_ADDR matrix, GM_ADDR sums, const Tiling tiling) {
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(matrix));
    out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(sums));
    TPipe pipe;
    TQue<TPosition::VECIN, 2> rows;
    TQue<TPosition::VECOUT, 2> totals;
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(rows, 2, kMostColumns * sizeof(float));
    pipe.InitBuffer(totals, 2, 32);
    pipe.InitBuffer(scratch, kMostColumns);
    for (uint32_t index = GetBlockIdx(); index < tiling.rows; index += GetBlockNum()) {
        LocalTensor<float> row = rows.AllocTensor<float>(), total = totals.AllocTensor<float>();
        DataCopyPad(row, in[index * tiling.pitch], DataCopyExtParams{1, uint32_t(tiling.columns * sizeof(float)), 0, 0, 0}, DataCopyPadExtParams<float>{});
        rows.EnQue(row);
        row = rows.DeQue<float>();
        ReduceSum(total, row, scratch.Get<float>(), tiling.columns);
        rows.FreeTensor(row);
        totals.EnQue(total);
        total = totals.DeQue<float>();
        DataCopyPad(out[index], total, DataCopyExtParams{1, sizeof(float), 0, 0, 0});
        totals.FreeTensor(total);
    }
}

void launch_sum(uint8_t* matrix, uint8_t* sums, const Tiling& tiling, uint32_t blocks, void* stream) {
    sum_kernel<<<blocks, nullptr, stream>>>(matrix, sums, tiling);
}
