// Making masks, and their logic.
#pragma once

#include "lanes.h"
#include "start.h"

namespace __simtbox::reg {

// Patterns are constants in every call, and so leave no branch.
template <class V> __SIMT_INLINE MaskReg mask_of_pattern(AscendC::Reg::MaskPattern pattern) {
    using AscendC::Reg::MaskPattern;
    using L = lanes<V>;
    const uint32_t code = uint32_t(pattern);
    uint32_t length = select(pattern <= MaskPattern::VL4, code, 1u << (code - 2) % 32);
    length = select((pattern == MaskPattern::ALL) | (pattern >= MaskPattern::M3), L::total, length);
    length = select(pattern == MaskPattern::H, L::total / 2, select(pattern == MaskPattern::Q, L::total / 4, length));
    const uint32_t period = select(pattern == MaskPattern::M3, 3u, select(pattern == MaskPattern::M4, 4u, 1));
    return L::mask_where(__SIMT_LAMBDA(uint32_t i) {
        return (pattern != MaskPattern::ALLF) & ((length >= L::total) | (L::index(i) < length)) & (L::index(i) % period == 0);
    });
}

// The mask that has `Bytes` flags for each bit of a bitmap, whose 32-bit words `word` gives.
template <uint32_t Bytes, class Word> __SIMT_INLINE MaskReg mask_of_bitmap(Word word) {
    static_assert(Bytes == 2 || Bytes == 4, "a bitmap can become a mask only for 16-bit and 32-bit elements");
    return {by_half(__SIMT_LAMBDA(uint32_t h) {
        const uint32_t bit = word_index(h) * (word_bytes / Bytes);
        return flags_of_bits<Bytes>(word(bit / 32) >> bit % 32);
    })};
}

template <class V> __SIMT_INLINE MaskReg mask_of_part(const V& src, uint32_t part) {
    constexpr uint32_t bytes = lanes<V>::bytes;
    return mask_of_bitmap<bytes>(__SIMT_LAMBDA(uint32_t index) { return word_at(src.reg[0], part * (8 / bytes) + index); });
}

template <class Operation> __SIMT_INLINE MaskReg mask_logic(const MaskReg& a, const MaskReg& b, const MaskReg& mask) {
    return {by_half(__SIMT_LAMBDA(uint32_t h) { return Operation::of(a.flags.half[h], b.flags.half[h]) & mask.flags.half[h]; })};
}

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne> __SIMT_INLINE MaskReg CreateMask() {
    return __simtbox::reg::mask_of_pattern<RegTensor<T, regTrait>>(mode);
}

template <class T, const RegTrait& regTrait = RegTraitNumOne> __SIMT_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
    using L = __simtbox::reg::lanes<RegTensor<T, regTrait>>;
    const uint32_t taken = __simtbox::at_most(scalarValue, L::total);
    scalarValue -= taken;
    return L::first(taken);
}

template <class T> __SIMT_INLINE MaskReg MoveMask() {
    using namespace __simtbox;
    return reg::mask_of_bitmap<sizeof(T)>(__SIMT_LAMBDA(uint32_t index) {
        const reg::settings& inherited = reg::special().inherited;
        return uint32_t(select(index < 2, inherited.mask_low, inherited.mask_high) >> index % 2 * 32);
    });
}

template <class T = DefaultType, int16_t offset, class U> __SIMT_INLINE void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg) {
    static_assert(offset >= 0 && offset < 8 * sizeof(typename U::ActualT), "offset must be below 16 for 16-bit elements, and below 32 for 32-bit ones");
    dst = __simtbox::reg::mask_of_part(srcReg, offset);
}

#define __SIMT_MASK_LOGIC(Name, operation)                                                                 \
    __SIMT_INLINE void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
        dst = __simtbox::reg::mask_logic<__simtbox::op::operation>(src0, src1, mask);                      \
    }
__SIMT_MASK_LOGIC(And, bit_and) __SIMT_MASK_LOGIC(Or, bit_or) __SIMT_MASK_LOGIC(Xor, bit_xor)
#undef __SIMT_MASK_LOGIC

__SIMT_INLINE void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { Xor(dst, src, mask, mask); }
__SIMT_INLINE void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { And(dst, src, src, mask); }
__SIMT_INLINE void Move(MaskReg& dst, const MaskReg& src) { dst = src; }

__SIMT_INLINE void Select(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) {
    dst = {__simtbox::reg::blend<1>(mask.flags, src0.flags, src1.flags)};
}

}  // namespace AscendC::Reg
