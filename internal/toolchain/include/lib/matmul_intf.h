// The Matmul object. Code that uses it compiles, and a launch that reaches one of its calls ends as unsupported.
#pragma once

#include "../kernel_operator.h"
#include "../kernel_tiling/kernel_tiling.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
};
constexpr MatmulConfig CFG_NORM = {true, false, false}, CFG_MDL = {false, false, true}, CFG_IBSHARE_NORM = {};
template <class... Options> __SIMT_SHARED constexpr MatmulConfig GetNormalConfig(Options...) { return CFG_NORM; }
template <class... Options> __SIMT_SHARED constexpr MatmulConfig GetMDLConfig(Options...) { return CFG_MDL; }

namespace AscendC {

template <TPosition Position, CubeFormat Format, class Element, bool Transposes = false, LayoutMode Layout = LayoutMode::NONE, bool Shares = false,
          TPosition = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = Position;
    static constexpr CubeFormat format = Format;
    static constexpr LayoutMode layout = Layout;
    static constexpr bool isTrans = Transposes, ibShare = Shares;
};

template <auto...> struct MatmulCallBackFunc {};

template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class Callbacks = MatmulCallBackFunc<>> struct Matmul {
#define __SIMT_METHOD(name) \
    template <auto..., class... Arguments> __SIMT_INLINE bool name(const Arguments&...) { __SIMT_NEEDS_CUBE("Matmul"); }
    __SIMT_METHOD(Init) __SIMT_METHOD(End) __SIMT_METHOD(SetTensorA) __SIMT_METHOD(SetTensorB) __SIMT_METHOD(SetBias) __SIMT_METHOD(DisableBias)
    __SIMT_METHOD(ClearBias) __SIMT_METHOD(Iterate) __SIMT_METHOD(IterateAll) __SIMT_METHOD(IterateBatch) __SIMT_METHOD(IterateNBatch)
    __SIMT_METHOD(GetTensorC) __SIMT_METHOD(GetBatchTensorC) __SIMT_METHOD(WaitGetTensorC) __SIMT_METHOD(WaitIterateAll) __SIMT_METHOD(WaitIterateBatch)
    __SIMT_METHOD(SetTail) __SIMT_METHOD(SetOrgShape) __SIMT_METHOD(SetSingleShape) __SIMT_METHOD(SetHF32) __SIMT_METHOD(SetBatchNum)
    __SIMT_METHOD(SetQuantScalar) __SIMT_METHOD(SetQuantVector) __SIMT_METHOD(SetWorkspace) __SIMT_METHOD(SetLocalWorkspace) __SIMT_METHOD(SetSubBlockIdx)
    __SIMT_METHOD(SetTensorScaleA) __SIMT_METHOD(SetTensorScaleB) __SIMT_METHOD(SetUserDefInfo) __SIMT_METHOD(SetSelfDefineData)
#undef __SIMT_METHOD
};

template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class Callbacks = MatmulCallBackFunc<>>
using MatmulImpl = Matmul<A, B, C, Bias, Config, Callbacks>;

}  // namespace AscendC

namespace matmul = AscendC;

#define REGIST_MATMUL_OBJ(...) __SIMT_NEEDS_CUBE("Matmul");
