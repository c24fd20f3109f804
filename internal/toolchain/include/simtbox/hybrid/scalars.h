// The arithmetic of scalar code: rounding to multiples, counting bits, and casts.
#pragma once

#include "conversions.h"

namespace AscendC {

// These give 0 for a divisor of 0.
__SIMT_SHARED constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : int32_t((int64_t(a) + b - 1) / b); }
__SIMT_SHARED constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return b == 0 ? 0 : a / b + (a % b != 0); }
__SIMT_SHARED constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return Ceil(a, b); }
__SIMT_SHARED constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return Ceil(a, b) * b; }

// The numbers with which Simt::UintDiv divides. Long division finds the magic, which has no wider type to be computed in.
template <class T> __SIMT_INLINE void GetUintDivMagicAndShift(T& magic, T& shift, __simtbox::exactly<T> divisor) {
    static_assert(__is_unsigned(T) && sizeof(T) >= 4, "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    constexpr T width = 8 * sizeof(T);
    const T power = divisor <= 1 ? 0 : 64 - __builtin_clzll(divisor - 1);
    T rest = (power == width ? 0 : T(1) << power) - divisor, quotient = 0;
    for (T bit = 0; bit < width; ++bit) {
        const bool fits = rest >= divisor - rest;
        rest = 2 * rest - fits * divisor;
        quotient = 2 * quotient + fits;
    }
    magic = quotient + 1, shift = power;
}

__SIMT_INLINE int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
__SIMT_INLINE int64_t CountBitsCntSameAsSignBit(int64_t value) { return value == value >> 63 ? -1 : CountLeadingZero(value ^ value >> 63) - 1; }
template <int Bit> __SIMT_INLINE int64_t GetBitCount(uint64_t value) { return __builtin_popcountll(Bit ? value : ~value); }
template <int Bit> __SIMT_INLINE int64_t GetSFFValue(uint64_t value) { return __builtin_ffsll(Bit ? value : ~value) - 1; }

template <class From, class To, RoundMode Mode> __SIMT_INLINE To Cast(From value) {
    return __simtbox::cast_element<To, Mode>(value, __simtbox::saturation::integers);
}
__SIMT_INLINE bfloat16_t Cast(const float& value) { return Cast<float, bfloat16_t, RoundMode::CAST_RINT>(value); }
template <class From, class To = float,
          class = __simtbox::when<__simtbox::is_one_of<From, bfloat16_t, hifloat8_t, fp8_e5m2_t, fp8_e4m3fn_t, fp4x2_e1m2_t, fp4x2_e2m1_t>>>
__SIMT_INLINE To Cast(From value) {
    return Cast<From, float, RoundMode::CAST_NONE>(value);
}

__SIMT_INLINE int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
template <int Bit> __SIMT_INLINE int64_t ScalarGetCountOfValue(uint64_t value) { return GetBitCount<Bit>(value); }
template <int Bit> __SIMT_INLINE int64_t ScalarGetSFFValue(uint64_t value) { return GetSFFValue<Bit>(value); }
template <class From, class To, RoundMode Mode> __SIMT_INLINE To ScalarCast(From value) { return Cast<From, To, Mode>(value); }
__SIMT_INLINE bfloat16_t ToBfloat16(float value) { return Cast(value); }
template <class From> __SIMT_INLINE float ToFloat(From value) { return Cast<From, float, RoundMode::CAST_NONE>(value); }

}  // namespace AscendC

__SIMT_INLINE int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
__SIMT_INLINE int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
__SIMT_INLINE int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
__SIMT_INLINE int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }

// The compiler's own names, as templates that give way to a program's functions.
template <int = 0> __SIMT_INLINE int64_t clz(uint64_t value) { return asc_clz(value); }
template <int = 0> __SIMT_INLINE int64_t bcnt1(uint64_t value) { return asc_popc(value); }
template <int = 0> __SIMT_INLINE int64_t bcnt0(uint64_t value) { return asc_zero_bits_cnt(value); }

__SIMT_INLINE int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
__SIMT_INLINE int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
__SIMT_INLINE uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return bits | uint64_t(1) << (index & 63); }
__SIMT_INLINE uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return bits & ~asc_set_nthbit(0, index); }

#define __SIMT_TO_INT32(suffix, mode) \
    __SIMT_INLINE int32_t asc_float2int32_##suffix(float value) { return AscendC::Cast<float, int32_t, AscendC::RoundMode::mode>(value); }
__SIMT_TO_INT32(rn, CAST_RINT) __SIMT_TO_INT32(rna, CAST_ROUND) __SIMT_TO_INT32(rd, CAST_FLOOR) __SIMT_TO_INT32(ru, CAST_CEIL)
#undef __SIMT_TO_INT32
