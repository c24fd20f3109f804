// The tensor API, which serves cube cores. Only what stands in signatures is declared. The token pass
// empties each device function that needs more, so that the rest of its file and library can run.
#pragma once

#include "../../kernel_operator.h"

namespace AscendC::Te {

#define __SIMT_LAYOUT(name) struct name##LayoutPtn {};
__SIMT_LAYOUT(ND) __SIMT_LAYOUT(DN) __SIMT_LAYOUT(NDExt) __SIMT_LAYOUT(DNExt) __SIMT_LAYOUT(NN) __SIMT_LAYOUT(NZ) __SIMT_LAYOUT(ZN) __SIMT_LAYOUT(ZZ)
__SIMT_LAYOUT(ScaleAND) __SIMT_LAYOUT(ScaleADN) __SIMT_LAYOUT(ScaleBND) __SIMT_LAYOUT(ScaleBDN) __SIMT_LAYOUT(NCHW) __SIMT_LAYOUT(NHWC) __SIMT_LAYOUT(NC1HWC0)
#undef __SIMT_LAYOUT

// Helpers that deduce their result from these keep their bodies, which must at least parse.
#define __SIMT_MAKER(name) template <class..., class... Arguments> __aicore__ void Make##name(Arguments&&...) = delete;
__SIMT_MAKER(Coord) __SIMT_MAKER(Shape) __SIMT_MAKER(Stride) __SIMT_MAKER(Layout) __SIMT_MAKER(FrameLayout) __SIMT_MAKER(MemPtr) __SIMT_MAKER(Tensor)
#undef __SIMT_MAKER

}  // namespace AscendC::Te

namespace Blaze::Gemm {}
