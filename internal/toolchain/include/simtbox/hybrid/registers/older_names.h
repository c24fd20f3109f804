// The names that operator libraries still use. Each takes the template arguments of the function that it stands for.
#pragma once

#include "indexed.h"
#include "masks.h"
#include "rearrange.h"
#include "reductions.h"
#include "stores.h"

namespace AscendC::Reg {

// The macro's last arguments are the call's template arguments. A call that `New` cannot take leaves the name to others.
#define __SIMT_OLDER(Old, New, Parameters, ...)                                                                       \
    template <__SIMT_LIST Parameters class... Arguments>                                                              \
    __SIMT_INLINE auto Old(Arguments&&... arguments) -> decltype(Reg::New __VA_ARGS__(static_cast<Arguments&&>(arguments)...)) { \
        Reg::New __VA_ARGS__(static_cast<Arguments&&>(arguments)...);                                                 \
    }
#define __SIMT_LIST(...) __VA_ARGS__
#define __SIMT_RENAMED(Old, New) __SIMT_OLDER(Old, New, (class T = DefaultType, auto... options, ), <T, options...>)

// The two functions behind one name need declarations that differ.
__SIMT_RENAMED(DataCopy, LoadAlign)
__SIMT_OLDER(DataCopy, StoreAlign, (class T = DefaultType, auto... options, class = void, ), <T, options...>)
__SIMT_RENAMED(DataCopyUnAlign, LoadUnAlign)
__SIMT_OLDER(DataCopyUnAlign, StoreUnAlign, (class T = DefaultType, auto... options, class = void, ), <T, options...>)
__SIMT_RENAMED(DataCopyUnAlignPre, LoadUnAlignPre)
__SIMT_RENAMED(DataCopyUnAlignPost, StoreUnAlignPost)
__SIMT_RENAMED(DataCopyGatherB, GatherB)
__SIMT_OLDER(DataCopyGather, Gather, (class... Types, ), <Types...>)
__SIMT_OLDER(DataCopyScatter, Scatter, (class... Types, ), <Types...>)
__SIMT_RENAMED(Copy, Move)
__SIMT_RENAMED(CompareScalar, Compares)
__SIMT_RENAMED(FusedAbsSub, AbsSub)
__SIMT_RENAMED(FusedMulDstAdd, MulDstAdd)
__SIMT_OLDER(FusedExpSub, ExpSub, (class T = DefaultType, class U = DefaultType, auto... options, ), <T, U, options...>)

#define __SIMT_REDUCTION(Name, type)                                                                                                   \
    __SIMT_OLDER(Reduce##Name, Reduce, (class T = DefaultType, class U = DefaultType, auto... options, ), <ReduceType::type, T, U, options...>) \
    __SIMT_OLDER(Reduce##Name, Reduce, (class T, MaskMergeMode mode, ), <ReduceType::type, T, DefaultType, mode>)                      \
    __SIMT_OLDER(Reduce##Name##WithDataBlock, ReduceDataBlock, (class T = DefaultType, auto... options, ), <ReduceType::type, T, options...>)
__SIMT_REDUCTION(Sum, SUM) __SIMT_REDUCTION(Max, MAX) __SIMT_REDUCTION(Min, MIN)
#undef __SIMT_REDUCTION

__SIMT_OLDER(MaskAnd, And, ())
__SIMT_OLDER(MaskOr, Or, ())
__SIMT_OLDER(MaskXor, Xor, ())
__SIMT_OLDER(MaskNot, Not, ())
__SIMT_OLDER(MaskMov, Move, ())
__SIMT_OLDER(MaskSel, Select, ())
__SIMT_RENAMED(MaskInterleave, Interleave)
__SIMT_RENAMED(MaskDeInterleave, DeInterleave)
__SIMT_OLDER(MaskPack, Pack, (HighLowPart part = HighLowPart::LOWEST, ), <part>)
__SIMT_OLDER(MaskUnPack, UnPack, (HighLowPart part = HighLowPart::LOWEST, ), <part>)

#undef __SIMT_RENAMED
#undef __SIMT_LIST
#undef __SIMT_OLDER

}  // namespace AscendC::Reg

namespace AscendC {
// The vendor's samples use these, although its manual does not have them.
inline constexpr Reg::CastTrait layoutZMrgZ{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
}  // namespace AscendC
