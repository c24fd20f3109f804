#include "graph/types.h"
#include "kernel_operator.h"

static_assert(ge::DT_INT32 == 3);

extern "C" __global__ __aicore__ void add(__gm__ int* x) {
    ASSERT(AscendC::GetBlockNum() != 0 && "there is no block");
    *x += STEP + SIDE;
    dcci(x, cache_line_t::ENTIRE_DATA_CACHE, dcci_dst_t::CACHELINE_OUT);
    dcci(x, SINGLE_CACHE_LINE);
    dsb(DSB_ALL);
}

void add_do(int* x) { add<<<1, nullptr, nullptr>>>(x); }
