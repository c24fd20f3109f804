// The host's planning, with the headers that only C++ can read.
#include <cstdio>

#include "acl/acl.h"
#include "graph/tensor.h"
#include "log/log.h"
#include "tiling/tiling_api.h"

using namespace AscendC;

int main() {
    ge::Shape shape({4, 8});
    OP_CHECK_IF(shape.SetDim(1, 5) != ge::GRAPH_SUCCESS || shape.SetDim(2, 1) != ge::GRAPH_FAILED, OP_LOGE("plan", "bad shape"), return 1);
    std::printf("%d %d %d;", int(shape.GetShapeSize()), int(ge::Shape({2, -1}).GetShapeSize()), int(ge::Shape().GetShapeSize()));

    uint32_t typeSize = 4, sizes[6] = {};
    GetReduceSumMaxMinTmpSize(shape, ge::DT_FLOAT, ReducePattern::AR, true, false, sizes[0], sizes[1]);
    GetPowerTmpBufferFactorSize(true, true, false, typeSize, sizes[2], sizes[3]);
    GetRmsNormMaxMinTmpSize(shape, typeSize, sizes[4], sizes[5], true);
    for (uint32_t size : sizes) std::printf(" %u", size);
    std::printf(" %u %u\n", GetSoftMaxMinTmpSize(shape, typeSize, false), typeSize);
}
