// The names of a cube core's operations. Code that uses them compiles, and a launch that reaches one ends as unsupported.
#pragma once

#include "copies.h"
#include "shaped_copies.h"

enum QuantMode_t {
    NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, QF322FP8_PRE, VQF322FP8_PRE, QF322HIF8_PRE, VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, QS322BF16_PRE, VQS322BF16_PRE, QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE,
    QF322F32_PRE, VQF322F32_PRE,
};

enum QuantMode_post { NoConv };

union asc_fill_value_config {
    uint64_t config = 0;
    struct { uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15; };
};

namespace __simtbox {

// A parameter that nothing will ever read, since each call that takes it fails. It accepts any value and gives none.
struct unread {
    __SIMT_SHARED constexpr unread() {}
    template <class Value> __SIMT_SHARED constexpr unread(const Value&) {}
};

}  // namespace __simtbox

namespace AscendC {

constexpr int32_t BLOCK_CUBE = 16, DEFAULT_C0_SIZE = 32, PAD_SIZE = 4;
// The vendor's host pass lacks these, and libraries define them there.
#ifdef __NPU_ARCH__
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10, TOTAL_L0C_SIZE = 256 << 10, TOTAL_L1_SIZE = 512 << 10;
#endif

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL, BLOCK_MODE_DEPTHWISE };
enum DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ}, CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR}, CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
};
constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

// The fields are all of one type, so one constructor serves for every list of their first values.
#define __SIMT_FIELDS(Name, ...)                                                                 \
    int64_t __VA_ARGS__;                                                                         \
    template <class... Values, class = decltype((void(int64_t(*(Values*)nullptr)), ...))>        \
    __SIMT_INLINE Name(Values... values) {                                                       \
        struct Fields { int64_t __VA_ARGS__; } given = {int64_t(values)...};                     \
        __builtin_memcpy((void*)this, &given, sizeof given);                                     \
    }
#define __SIMT_PARAMS(Name, ...) struct Name { __SIMT_FIELDS(Name, __VA_ARGS__) };

__SIMT_PARAMS(MmadParams, m, n, k, unitFlag, cmatrixSource, cmatrixInitVal, isBias, disableGemv, kDirectionAlign, fmOffset, enSsparse, enWinogradA, enWinogradB)
__SIMT_PARAMS(LoadData2DParams, startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode)
__SIMT_PARAMS(LoadData2DParamsV2, mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride, ifTranspose, sid)
__SIMT_PARAMS(LoadData2DMxParams, xStartPosition, yStartPosition, xStep, yStep, srcStride, dstStride)
__SIMT_PARAMS(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap, dstFracGap, addrMode)
__SIMT_PARAMS(LoadData2dTransposeParamsV2, startIndex, repeatTimes, srcStride, dstGap, dstFracGap, srcFracGap, addrMode)
__SIMT_PARAMS(LoadData3DParamsV2Pro, channelSize, enTranspose, enSmallK, filterSizeW, filterSizeH, fMatrixCtrl, extConfig, filterConfig)
__SIMT_PARAMS(LoadDataRepeatParam, repeatStride, repeatTime, repeatMode, dstStride)
__SIMT_PARAMS(Dn2NzParams, dnNum, nValue, dValue, srcDnMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride)
__SIMT_PARAMS(DataCopyCO12DstParams, nSize, mSize, dstStride, srcStride, quantPre, reluPre, channelSplit, nz2ndEn, sid, unitFlag, clipReluPre, eltWiseOp)
__SIMT_PARAMS(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, ndNum, srcNdStride, dstNdStride, unitFlag, isChannelSplit)
__SIMT_PARAMS(Nz2NdParams, ndNum, srcNdStride, dstNdStride)
__SIMT_PARAMS(Nz2DnParams, dnNum, srcNzMatrixStride, dstDnMatrixStride, srcNzC0Stride)
using LoadData2dParams = LoadData2DParams;
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;
using FixpipeParamsM300 = FixpipeParamsV220;

template <CO2Layout Layout = CO2Layout::ROW_MAJOR> struct FixpipeParamsArch3510 {
    __SIMT_FIELDS(FixpipeParamsArch3510, nSize, mSize, srcStride, dstStride, quantPre, deqScalar, reluEn, unitFlag, dualDstCtl, subBlockId, isChannelSplit)
    __simtbox::either<Layout == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Nz2NdParams> params;
};
template <CO2Layout Layout = CO2Layout::ROW_MAJOR> using FixpipeParamsC310 = FixpipeParamsArch3510<Layout>;

template <class T> struct LoadData3DParamsV2 {
    __SIMT_FIELDS(LoadData3DParamsV2, l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt, strideW, strideH, filterW, filterH, dilationFilterW,
                  dilationFilterH, enTranspose, enSmallK, filterSizeW, filterSizeH, fMatrixCtrl)
    template <class... Values> __SIMT_INLINE LoadData3DParamsV2(const uint8_t*, Values...) : LoadData3DParamsV2() {}
    uint8_t padList[PAD_SIZE] = {};
    T padValue{};
};
#undef __SIMT_PARAMS
#undef __SIMT_FIELDS

template <class T> struct InitConstValueParams {
    __SIMT_INLINE InitConstValueParams(uint16_t repeats = 0, uint16_t blocks = 0, uint16_t gap = 0, T value = {})
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

    uint16_t repeatTimes, blockNum, dstGap;
    T initValue;
};

struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    uint8_t padMode = 0;
    uint64_t deqTensorAddr = 0;
};

// Each takes any arguments, after the kinds of template arguments that the real one has.
#define __SIMT_CUBE_FORM(name, ...) \
    template <__VA_ARGS__> __SIMT_INLINE void name(const Arguments&...) { __SIMT_NEEDS_CUBE(#name); }
#define __SIMT_CUBE(name) __SIMT_CUBE_FORM(name, class..., class... Arguments)
// The second form is for a list in braces as the last argument.
#define __SIMT_CUBE_WITH(name, Params, ...) \
    __SIMT_CUBE(name) template <class...> __SIMT_INLINE void name(__VA_ARGS__, const Params&) { __SIMT_NEEDS_CUBE(#name); }

__SIMT_CUBE_WITH(Mmad, MmadParams, __simtbox::unread, __simtbox::unread, __simtbox::unread)
__SIMT_CUBE_WITH(LoadData, LoadData2DParams, __simtbox::unread, __simtbox::unread)
__SIMT_CUBE_WITH(LoadDataWithTranspose, LoadData2dTransposeParams, __simtbox::unread, __simtbox::unread)
__SIMT_CUBE_FORM(LoadData, class, const IsResetLoad3dConfig&, class..., class... Arguments)
__SIMT_CUBE_FORM(LoadData, TPosition, TPosition, class..., class... Arguments)
__SIMT_CUBE_FORM(Fixpipe, class, class, const FixpipeConfig&, class..., class... Arguments)
__SIMT_CUBE_FORM(SetFixPipeConfig, class, bool, class... Arguments)
__SIMT_CUBE(Fixpipe) __SIMT_CUBE(MmadMx) __SIMT_CUBE(MmadWithSparse) __SIMT_CUBE(LoadDataWithSparse) __SIMT_CUBE(LoadDataWithStride)
__SIMT_CUBE(DataCopyL1ToUB) __SIMT_CUBE(BroadCastVecToMM) __SIMT_CUBE(SetFixPipeConfig) __SIMT_CUBE(SetFixPipeAddr) __SIMT_CUBE(SetFixPipeClipRelu)
__SIMT_CUBE(SetFixpipeNz2ndFlag) __SIMT_CUBE(SetFixpipePreQuantFlag) __SIMT_CUBE(SetFmatrix) __SIMT_CUBE(SetLoadDataBoundary)
__SIMT_CUBE(SetLoadDataPaddingValue) __SIMT_CUBE(SetHF32Mode) __SIMT_CUBE(SetHF32TransMode) __SIMT_CUBE(SetMMLayoutTransform)
__SIMT_CUBE(SetMMColumnMajor) __SIMT_CUBE(SetMMRowMajor)

__SIMT_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam&) { __SIMT_NEEDS_CUBE("SetLoadDataRepeat"); }
__SIMT_INLINE void SetLoadDataRepeatWithStride(const LoadDataRepeatParam&) { __SIMT_NEEDS_CUBE("SetLoadDataRepeatWithStride"); }
template <class T, class U = T> __SIMT_INLINE void Fill(const LocalTensor<T>&, const InitConstValueParams<U>&) { __SIMT_NEEDS_CUBE("Fill of a LocalTensor"); }
template <class T, class U = T> __SIMT_INLINE void InitConstValue(const LocalTensor<T>&, const InitConstValueParams<U>&) { __SIMT_NEEDS_CUBE("InitConstValue"); }

template <class..., class Params, class = __simtbox::when<__simtbox::is_one_of<Params, Dn2NzParams, DataCopyCO12DstParams>>>
__SIMT_INLINE void DataCopy(__simtbox::unread, __simtbox::unread, const Params&) { __SIMT_NEEDS_CUBE("this form of DataCopy"); }
template <class T> __SIMT_INLINE void DataCopy(const LocalTensor<T>&, const LocalTensor<T>&, const Nd2NzParams&) { __SIMT_NEEDS_CUBE("DataCopy from the UB to L1"); }
template <class T, class U, class = __simtbox::when<!__is_same(T, U)>>
__SIMT_INLINE void DataCopy(const LocalTensor<T>&, const LocalTensor<U>&, const DataCopyParams&) { __SIMT_NEEDS_CUBE("DataCopy between two element types"); }
template <class T> __SIMT_INLINE void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const DataCopyExtParams&, const Nd2NzParams&) {
    __SIMT_NEEDS_CUBE("DataCopyPad from the UB to L1");
}

// The further parameters count only on the way out of a cube core.
template <class To, class From> __SIMT_INLINE void DataCopy(const To& dst, const From& src, const DataCopyParams& blocks, const DataCopyEnhancedParams&) {
    if constexpr (__is_same(typename To::PrimType, typename From::PrimType)) DataCopy(dst, src, blocks);
    else __SIMT_NEEDS_CUBE("DataCopy between two element types");
}

}  // namespace AscendC

__SIMT_CUBE(asc_sync_block_arrive) __SIMT_CUBE(asc_sync_block_wait) __SIMT_CUBE(asc_sync_subblock_arrive) __SIMT_CUBE(asc_sync_subblock_wait)
__SIMT_CUBE(asc_sync_intra_arrive) __SIMT_CUBE(asc_sync_intra_wait) __SIMT_CUBE(asc_enable_fp8) __SIMT_CUBE(asc_enable_hf32)
__SIMT_CUBE(asc_enable_hf32_trans) __SIMT_CUBE(asc_enable_hif8) __SIMT_CUBE(asc_mmad) __SIMT_CUBE(asc_mmad_sync)
__SIMT_CUBE(asc_mmad_mx) __SIMT_CUBE(asc_mmad_sparse) __SIMT_CUBE(asc_set_fp32_mode) __SIMT_CUBE(asc_set_mmad_direction_m)
__SIMT_CUBE(asc_set_mmad_direction_n) __SIMT_CUBE(asc_set_l0c2gm_config) __SIMT_CUBE(asc_set_l0c2gm_nz2nd) __SIMT_CUBE(asc_copy_gm2l0a)
__SIMT_CUBE(asc_copy_gm2l0b) __SIMT_CUBE(asc_copy_gm2l1) __SIMT_CUBE(asc_copy_gm2l1_align) __SIMT_CUBE(asc_copy_gm2l1_dn2nz)
__SIMT_CUBE(asc_copy_gm2l1_nd2nz) __SIMT_CUBE(asc_set_gm2l1_nz_para) __SIMT_CUBE(asc_copy_ub2l1) __SIMT_CUBE(asc_copy_l0c2gm)
__SIMT_CUBE(asc_copy_l0c2l1) __SIMT_CUBE(asc_copy_l0c2ub) __SIMT_CUBE(asc_copy_l12bt) __SIMT_CUBE(asc_copy_l12fb)
__SIMT_CUBE(asc_copy_l12gm) __SIMT_CUBE(asc_copy_l12ub) __SIMT_CUBE(asc_copy_l12l0a) __SIMT_CUBE(asc_copy_l12l0a_mx)
__SIMT_CUBE(asc_copy_l12l0a_trans) __SIMT_CUBE(asc_copy_l12l0b) __SIMT_CUBE(asc_copy_l12l0b_mx) __SIMT_CUBE(asc_copy_l12l0b_trans)
__SIMT_CUBE(asc_fill_l0a) __SIMT_CUBE(asc_fill_l0b) __SIMT_CUBE(asc_fill_l1) __SIMT_CUBE(asc_set_l0c_copy_params)
__SIMT_CUBE(asc_set_l0c_copy_prequant) __SIMT_CUBE(asc_dump_cbuf) __SIMT_CUBE(asc_dump_l1buf)
__SIMT_CUBE(asc_copy_l12l0a_transpose) __SIMT_CUBE(asc_copy_l12l0b_transpose)
#undef __SIMT_CUBE_WITH
#undef __SIMT_CUBE
#undef __SIMT_CUBE_FORM
