// The C API's masks and operations on registers.
#pragma once

#include "c_types.h"

#define __SIMT_PATTERN(name) PAT_##name = AscendC::Reg::MaskPattern::name
inline constexpr AscendC::Reg::MaskPattern __SIMT_PATTERN(ALL), __SIMT_PATTERN(ALLF), __SIMT_PATTERN(VL1), __SIMT_PATTERN(VL2), __SIMT_PATTERN(VL3),
    __SIMT_PATTERN(VL4), __SIMT_PATTERN(VL8), __SIMT_PATTERN(VL16), __SIMT_PATTERN(VL32), __SIMT_PATTERN(VL64), __SIMT_PATTERN(VL128),
    __SIMT_PATTERN(M3), __SIMT_PATTERN(M4), __SIMT_PATTERN(H), __SIMT_PATTERN(Q);
#undef __SIMT_PATTERN

#define __SIMT_MASKS(width)                                                                                                          \
    template <class T = uint##width##_t> __SIMT_INLINE vector_bool asc_create_mask_b##width(AscendC::Reg::MaskPattern pat_mode) {    \
        return __simtbox::reg::mask_of_pattern<AscendC::Reg::RegTensor<T>>(pat_mode);                                                \
    }                                                                                                                                \
    template <class T = uint##width##_t> __SIMT_INLINE vector_bool asc_update_mask_b##width(uint32_t& value) {                       \
        return AscendC::Reg::UpdateMask<T>(value);                                                                                   \
    }                                                                                                                                \
    template <class T = uint##width##_t> __SIMT_INLINE vector_bool asc_get_mask_spr_b##width() { return AscendC::Reg::MoveMask<T>(); } \
    __SIMT_C_FUNCTION(asc_intlv_b##width, Interleave<uint##width##_t>)                                                               \
    __SIMT_C_FUNCTION(asc_deintlv_b##width, DeInterleave<uint##width##_t>)
__SIMT_MASKS(8) __SIMT_MASKS(16) __SIMT_MASKS(32)
#undef __SIMT_MASKS

__SIMT_C_FUNCTION(asc_abs, Abs)
__SIMT_C_FUNCTION(asc_neg, Neg)
__SIMT_C_FUNCTION(asc_relu, Relu)
__SIMT_C_FUNCTION(asc_exp, Exp)
__SIMT_C_FUNCTION(asc_ln, Ln)
__SIMT_C_FUNCTION(asc_sqrt, Sqrt)
__SIMT_C_FUNCTION(asc_add, Add)
__SIMT_C_FUNCTION(asc_sub, Sub)
__SIMT_C_FUNCTION(asc_addc, AddC)
__SIMT_C_FUNCTION(asc_subc, SubC)
__SIMT_C_FUNCTION(asc_mul, Mul)
__SIMT_C_FUNCTION(asc_mull, Mull)
__SIMT_C_FUNCTION(asc_div, Div)
__SIMT_C_FUNCTION(asc_max, Max)
__SIMT_C_FUNCTION(asc_min, Min)
__SIMT_C_FUNCTION(asc_prelu, Prelu)
__SIMT_C_FUNCTION(asc_add_scalar, Adds)
__SIMT_C_FUNCTION(asc_mul_scalar, Muls)
__SIMT_C_FUNCTION(asc_max_scalar, Maxs)
__SIMT_C_FUNCTION(asc_min_scalar, Mins)
__SIMT_C_FUNCTION(asc_leakyrelu, LeakyRelu)
__SIMT_C_FUNCTION(asc_abs_sub, AbsSub)
__SIMT_C_FUNCTION(asc_axpy, Axpy)
__SIMT_C_FUNCTION(asc_madd, MulDstAdd)
__SIMT_C_FUNCTION(asc_exp_sub, ExpSub)
__SIMT_C_FUNCTION(asc_exp_sub_v2, ExpSub<DefaultType, DefaultType, RegLayout::ONE>)
__SIMT_C_FUNCTION(asc_muls, MulsCast<DefaultType, DefaultType, float>)
__SIMT_C_FUNCTION(asc_muls_v2, MulsCast<DefaultType, DefaultType, float, RegLayout::ONE>)

__SIMT_C_FUNCTION(asc_and, And)
__SIMT_C_FUNCTION(asc_or, Or)
__SIMT_C_FUNCTION(asc_xor, Xor)
__SIMT_C_FUNCTION(asc_not, Not)
__SIMT_C_FUNCTION(asc_shiftleft, ShiftLeft)
__SIMT_C_FUNCTION(asc_shiftright, ShiftRight)
__SIMT_C_FUNCTION(asc_shiftleft_scalar, ShiftLefts)
__SIMT_C_FUNCTION(asc_shiftright_scalar, ShiftRights)

#define __SIMT_COMPARISON(name, Mode)                                             \
    __SIMT_C_FUNCTION(asc_##name, Compare<DefaultType, AscendC::CMPMODE::Mode>)   \
    __SIMT_C_FUNCTION(asc_##name##_scalar, Compares<DefaultType, AscendC::CMPMODE::Mode>)
__SIMT_COMPARISON(eq, EQ) __SIMT_COMPARISON(ne, NE) __SIMT_COMPARISON(lt, LT) __SIMT_COMPARISON(le, LE) __SIMT_COMPARISON(gt, GT) __SIMT_COMPARISON(ge, GE)
#undef __SIMT_COMPARISON
__SIMT_C_FUNCTION(asc_select, Select)

__SIMT_C_FUNCTION(asc_rint, Truncate<DefaultType, AscendC::RoundMode::CAST_RINT>)
__SIMT_C_FUNCTION(asc_round, Truncate<DefaultType, AscendC::RoundMode::CAST_ROUND>)
__SIMT_C_FUNCTION(asc_floor, Truncate<DefaultType, AscendC::RoundMode::CAST_FLOOR>)
__SIMT_C_FUNCTION(asc_ceil, Truncate<DefaultType, AscendC::RoundMode::CAST_CEIL>)
__SIMT_C_FUNCTION(asc_trunc, Truncate<DefaultType, AscendC::RoundMode::CAST_TRUNC>)

#define __SIMT_REDUCTION(name, Type)                                \
    __SIMT_C_FUNCTION(asc_reduce_##name, Reduce<ReduceType::Type>)  \
    __SIMT_C_FUNCTION(asc_reduce_##name##_datablock, ReduceDataBlock<ReduceType::Type>)
__SIMT_REDUCTION(sum, SUM) __SIMT_REDUCTION(max, MAX) __SIMT_REDUCTION(min, MIN)
#undef __SIMT_REDUCTION
__SIMT_C_FUNCTION(asc_pair_reduce_sum, PairReduceElem)

#define __SIMT_HISTOGRAM(name, bin, Type) \
    __SIMT_C_FUNCTION(asc_##name##_histogram_bin##bin, Histograms<DefaultType, DefaultType, HistogramsBinType::BIN##bin, HistogramsType::Type>)
__SIMT_HISTOGRAM(frequency, 0, FREQUENCY) __SIMT_HISTOGRAM(frequency, 1, FREQUENCY)
__SIMT_HISTOGRAM(cumulative, 0, ACCUMULATE) __SIMT_HISTOGRAM(cumulative, 1, ACCUMULATE)
#undef __SIMT_HISTOGRAM

__SIMT_C_FUNCTION(asc_duplicate, Duplicate)
__SIMT_C_FUNCTION(asc_duplicate_scalar, Duplicate)
__SIMT_C_FUNCTION(asc_arange, Arange)
__SIMT_C_FUNCTION(asc_arange_descend, Arange<DefaultType, IndexOrder::DECREASE_ORDER>)
__SIMT_C_FUNCTION(asc_intlv, Interleave)
__SIMT_C_FUNCTION(asc_deintlv, DeInterleave)
__SIMT_C_FUNCTION(asc_squeeze, Squeeze)
__SIMT_C_FUNCTION(asc_squeeze_with_status, Squeeze<DefaultType, GatherMaskMode::STORE_REG>)
__SIMT_C_FUNCTION(asc_squeeze_v2, Squeeze<DefaultType, GatherMaskMode::STORE_REG>)
__SIMT_C_FUNCTION(asc_unsqueeze, Unsqueeze)

#define __SIMT_PACKING(name, Function, part)                                                                          \
    template <class V, class Source> __SIMT_INLINE void name(V& dst, const Source& src) {                             \
        using namespace AscendC::Reg;                                                                                 \
        if constexpr (__simtbox::reg::is_mask<V>) AscendC::Reg::Function<HighLowPart::part>(dst, src);                \
        else AscendC::Reg::Function<DefaultType, DefaultType, HighLowPart::part>(dst, src);                           \
    }
__SIMT_PACKING(asc_pack_to_low, Pack, LOWEST) __SIMT_PACKING(asc_pack_to_high, Pack, HIGHEST)
__SIMT_PACKING(asc_pack, Pack, LOWEST) __SIMT_PACKING(asc_pack_v2, Pack, HIGHEST)
__SIMT_PACKING(asc_unpack_lower, UnPack, LOWEST) __SIMT_PACKING(asc_unpack_upper, UnPack, HIGHEST)
#undef __SIMT_PACKING

template <class V> __SIMT_INLINE void asc_copy(V& dst, const V& src, const vector_bool& mask) { AscendC::Reg::Move(dst, src, mask); }
__SIMT_INLINE void asc_copy(vector_bool& dst, const vector_bool& src) { dst = src; }
template <class V> __SIMT_FOR_REGISTER(V) asc_copy(vector_bool& dst, const V& src, int16_t part) {
    __simtbox::require(uint32_t(part) < 8 * sizeof(typename V::ActualT), "asc_copy's part must be below 16 for 16-bit elements, and below 32 for 32-bit ones");
    dst = __simtbox::reg::mask_of_part(src, part);
}

__SIMT_INLINE void asc_clear_ar_spr() { AscendC::Reg::ClearSpr<AscendC::SpecialPurposeReg::AR>(); }
__SIMT_INLINE int64_t asc_get_squeeze_status() { return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(); }

enum MEM_TYPE { VV_ALL, VST_VLD, VLD_VST, VST_VST, VS_ALL, VST_LD, VLD_ST, VST_ST, SV_ALL, ST_VLD, LD_VST, ST_VST, SS_ALL, ST_LD, LD_ST, ST_ST };
__SIMT_INLINE void asc_mem_bar(MEM_TYPE) {}
