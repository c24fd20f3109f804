// The types of register code.
#pragma once

#include "words.h"

namespace AscendC {

enum class SpecialPurposeReg { AR = 74 };
using Log2Algo = LogAlgo;
using Log10Algo = LogAlgo;

namespace Reg {

using AscendC::ReduceType;

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

// Programs cast references between element types, so all have the same members.
template <class T, const RegTrait& regTrait = RegTraitNumOne> struct RegTensor {
    static_assert(regTrait.REG_NUM == 1 || sizeof(T) == 8 || __is_same(T, complex32), "RegTraitNumTwo is for 64-bit elements and complex32");
    using ActualT = T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    __simtbox::reg::words reg[REG_NUM];

    RegTensor() = default;
    template <class Other, class = __simtbox::when<sizeof(Other) && REG_NUM == 1>>
    __SIMT_INLINE explicit RegTensor(const RegTensor<Other>& other) : reg{other.reg[0]} {}
};

struct MaskReg {
    __simtbox::reg::words flags;
    // Flags that are known to be set in every word. All threads agree on these, so a branch on them is cheap.
    uint32_t everywhere;
};

struct AddrReg {
    int32_t bytes;
};

// Unaligned accesses take effect at once, so these hold nothing.
struct UnalignReg {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class HighLowPart { LOWEST, HIGHEST };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };

// A distribution's value is its kind times 16, plus the bytes in an element.
enum class LoadDist {
    DIST_NORM, DIST_BLK = 0x10,
    DIST_BRC_B8 = 0x21, DIST_BRC_B16, DIST_BRC_B32 = 0x24,
    DIST_US_B8 = 0x31, DIST_US_B16,
    DIST_DS_B8 = 0x41, DIST_DS_B16,
    DIST_UNPACK_B8 = 0x51, DIST_UNPACK_B16, DIST_UNPACK_B32 = 0x54,
    DIST_UNPACK4_B8 = 0x61,
    DIST_E2B_B16 = 0x72, DIST_E2B_B32 = 0x74,
    DIST_DINTLV_B8 = 0x81, DIST_DINTLV_B16, DIST_DINTLV_B32 = 0x84,
};
enum class StoreDist {
    DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32 = 0x04,
    DIST_FIRST_ELEMENT_B8 = 0x11, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32 = 0x14,
    DIST_PACK_B16 = 0x22, DIST_PACK_B32 = 0x24, DIST_PACK_B64 = 0x28,
    DIST_PACK4_B32 = 0x34,
    DIST_INTLV_B8 = 0x41, DIST_INTLV_B16, DIST_INTLV_B32 = 0x44,
};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

#define __SIMT_SPECIFIC_MODE(Name, ...)                 \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        __VA_ARGS__                                     \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    };
__SIMT_SPECIFIC_MODE(Exp) __SIMT_SPECIFIC_MODE(Ln) __SIMT_SPECIFIC_MODE(Log) __SIMT_SPECIFIC_MODE(Log2) __SIMT_SPECIFIC_MODE(Log10)
__SIMT_SPECIFIC_MODE(Div, bool precisionMode = false;) __SIMT_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef __SIMT_SPECIFIC_MODE

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

namespace __simtbox::reg {

using AscendC::Reg::AddrReg, AscendC::Reg::MaskMergeMode, AscendC::Reg::MaskReg, AscendC::Reg::PostLiteral, AscendC::Reg::RegTensor;

template <class V> constexpr bool is_register = false;
template <class T, const AscendC::Reg::RegTrait& Trait> constexpr bool is_register<RegTensor<T, Trait>> = true;

template <class Dist> constexpr Dist sized(Dist kind, uint32_t bytes) { return Dist(uint32_t(kind) / 16 * 16 + bytes); }
template <auto Dist> constexpr uint32_t bytes_of = uint32_t(Dist) % 16;
template <auto Dist, decltype(Dist) Kind> constexpr bool is_kind = uint32_t(Dist) / 16 == uint32_t(Kind) / 16;

}  // namespace __simtbox::reg

// The result of a function for registers alone. Programs open AscendC and Reg together, which share many names.
#define __SIMT_FOR_REGISTER(V) __SIMT_INLINE ::__simtbox::when<::__simtbox::reg::is_register<V>>
