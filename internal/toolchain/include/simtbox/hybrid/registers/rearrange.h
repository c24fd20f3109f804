// Operations that move elements to other places.
#pragma once

#include "arithmetic.h"

namespace __simtbox::reg {

using AscendC::Reg::HighLowPart;

template <uint32_t Bytes> __SIMT_INLINE void interleave(words& low, words& high, words a, words b) {
    static_assert(Bytes <= word_bytes, "64-bit elements are interleaved only with RegTraitNumTwo");
    low = interleaved<Bytes>(a.half[0], b.half[0]);
    high = interleaved<Bytes>(a.half[1], b.half[1]);
}

template <uint32_t Bytes> __SIMT_INLINE void deinterleave(words& even, words& odd, words a, words b) {
    static_assert(Bytes <= word_bytes, "64-bit elements are deinterleaved only with RegTraitNumTwo");
    const parted low = deinterleaved<Bytes>(a), high = deinterleaved<Bytes>(b);
    even = {{low.even, high.even}};
    odd = {{low.odd, high.odd}};
}

// The even elements in one half, and zero in the other.
template <uint32_t Bytes, HighLowPart Part> __SIMT_INLINE words packed(words all) {
    words result{};
    result.half[int(Part)] = deinterleaved<Bytes>(all).even;
    return result;
}

// The signs of a word's elements, each spread over its width.
template <class T> __SIMT_INLINE uint32_t extensions(uint32_t word) {
    if constexpr (__is_signed(T)) return enabled_bits<sizeof(T)>(word >> (8 * sizeof(T) - 1));
    else return 0;
}

}  // namespace __simtbox::reg

namespace AscendC::Reg {

#define __SIMT_REARRANGE(Name, function)                                                                               \
    template <class T = DefaultType, class U> __SIMT_FOR_REGISTER(U) Name(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1) { \
        __SIMT_UNROLLED(r, U::REG_NUM) {                                                                               \
            __simtbox::reg::function<__simtbox::reg::lanes<U>::bytes>(dstReg0.reg[r], dstReg1.reg[r], srcReg0.reg[r], srcReg1.reg[r]); \
        };                                                                                                             \
    }                                                                                                                  \
    template <class T> __SIMT_INLINE void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) { \
        __simtbox::reg::function<sizeof(T)>(dst0.flags, dst1.flags, src0.flags, src1.flags);                           \
        dst0.everywhere = dst1.everywhere = 0;                                                                         \
    }
__SIMT_REARRANGE(Interleave, interleave) __SIMT_REARRANGE(DeInterleave, deinterleave)
#undef __SIMT_REARRANGE

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S, class V>
__SIMT_FOR_REGISTER(S) Pack(S& dstReg, const V& srcReg) {
    constexpr uint32_t bytes = sizeof(typename S::ActualT);
    static_assert(sizeof(typename V::ActualT) == 2 * bytes, "Pack halves the width of each element");
    static_assert(V::REG_NUM == 1 || part == HighLowPart::LOWEST, "with RegTraitNumTwo, Pack takes only HighLowPart::LOWEST");
    if constexpr (V::REG_NUM == 2) dstReg.reg[0] = srcReg.reg[0];
    else dstReg.reg[0] = __simtbox::reg::packed<bytes, part>(srcReg.reg[0]);
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S, class V>
__SIMT_FOR_REGISTER(S) UnPack(S& dstReg, const V& srcReg) {
    using namespace __simtbox::reg;
    using Narrow = typename V::ActualT;
    static_assert(sizeof(typename S::ActualT) == 2 * sizeof(Narrow), "UnPack doubles the width of each element");
    static_assert(S::REG_NUM == 1 || part == HighLowPart::LOWEST, "with RegTraitNumTwo, UnPack takes only HighLowPart::LOWEST");
    const words source = srcReg.reg[0], signs = by_half(__SIMT_LAMBDA(uint32_t h) { return extensions<Narrow>(source.half[h]); });
    if constexpr (S::REG_NUM == 2) dstReg.reg[0] = source, dstReg.reg[1] = signs;
    else dstReg.reg[0] = interleaved<sizeof(Narrow)>(source.half[int(part)], signs.half[int(part)]);
}

template <HighLowPart part = HighLowPart::LOWEST> __SIMT_INLINE void Pack(MaskReg& dst, const MaskReg& src) {
    dst = {__simtbox::reg::packed<1, part>(src.flags)};
}

template <HighLowPart part = HighLowPart::LOWEST> __SIMT_INLINE void UnPack(MaskReg& dst, const MaskReg& src) {
    dst = {__simtbox::reg::interleaved<1>(src.flags.half[int(part)], 0)};
}

template <class T = DefaultType, class U = DefaultType, class S, class V> __SIMT_FOR_REGISTER(S) Gather(S& dstReg, const S& srcReg, const V& indexReg) {
    using namespace __simtbox::reg;
    static_assert(lanes<S>::total == lanes<V>::total, "the indices must be as wide as the elements");
    dstReg = lanes<S>::build(__SIMT_LAMBDA(uint32_t i) { return lanes<S>::at(srcReg, lanes<V>::get(indexReg, i)); });
}

}  // namespace AscendC::Reg
