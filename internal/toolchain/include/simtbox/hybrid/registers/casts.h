// Operations whose result has another type than their source.
#pragma once

#include "arithmetic.h"

namespace __simtbox::reg {

using AscendC::Reg::RegLayout;

// Of the `Ratio` narrow elements that lie in one wide element's place, the one that takes part.
template <RegLayout Layout, uint32_t Ratio> constexpr uint32_t slot_of() {
    static_assert(Ratio == 1 || int(Layout) < int(Ratio), "RegLayout::TWO and THREE need one type to be four times as wide as the other");
    return Ratio == 1 || Layout == RegLayout::UNKNOWN ? 0 : uint32_t(Layout);
}

// Each wide element's place gets convert(i), where i is the source's element there, if the mask enables that.
template <RegLayout Layout, MaskMergeMode Mode, class From, class To, class Convert>
__SIMT_INLINE void convert_in_place(To& dst, const MaskReg& mask, Convert convert) {
    using S = lanes<From>;
    using D = lanes<To>;
    constexpr uint32_t widening = S::count > D::count ? S::count / D::count : 1, narrowing = D::count > S::count ? D::count / S::count : 1;
    constexpr uint32_t source_slot = slot_of<Layout, widening>(), slot = slot_of<Layout, narrowing>();
    const words flags = S::flags(mask);
    To result{};
    MaskReg written{};
    __SIMT_UNROLLED(wide, S::count / widening) {
        const uint32_t from = wide * widening + source_slot, to = wide * narrowing + slot;
        bool enabled = S::enabled(flags, from);
        if constexpr (S::straddles && !D::straddles) enabled &= (thread() & 1) == slot_of<Layout, 2>();
        D::set(result, to, convert(from));
        D::set_part(written.flags, to, enabled);
    };
    assign<Mode>(dst, result, written, S::total < D::total ? S::total : D::total);
}

// Four-bit elements go in pairs: one byte against one word.
template <AscendC::RoundMode Mode, class To, class From> __SIMT_INLINE auto cast_pair(uint32_t pair, saturation set) {
    constexpr uint32_t from_bits = element_bits<From>, to_bits = element_bits<To>;
    static_assert(from_bits + to_bits == 20, "4-bit elements are cast to and from 16-bit ones only");
    uint32_t result = 0;
    __SIMT_UNROLLED(i, 2) { result |= uint32_t(bits(cast_element<To, Mode>(from_code<From>(pair >> from_bits * i & ((1u << from_bits) - 1)), set))) << to_bits * i; };
    return result;
}

template <AscendC::RoundMode Round, RegLayout Layout, MaskMergeMode Mode, class To, class From>
__SIMT_INLINE void cast_with(To& dst, const From& src, const MaskReg& mask, saturation set) {
    using T = typename To::ActualT;
    using U = typename From::ActualT;
    if constexpr (is_four_bit<T> || is_four_bit<U>) {
        using Source = RegTensor<either<is_four_bit<U>, uint8_t, uint32_t>>;
        auto& pairs = reinterpret_cast<RegTensor<either<is_four_bit<T>, uint8_t, uint32_t>>&>(dst);
        convert_in_place<Layout, Mode, Source>(pairs, mask, __SIMT_LAMBDA(uint32_t i) { return cast_pair<Round, T, U>(lanes<Source>::get(Source(src), i), set); });
    } else if constexpr (lanes<To>::straddles && !lanes<From>::straddles) {
        // Both threads of a 64-bit result need its source, and its flag.
        static_assert(lanes<From>::bytes == word_bytes, "64-bit elements are cast to and from 32-bit ones only");
        const auto from_slot = __SIMT_LAMBDA(words all) {
            return by_half(__SIMT_LAMBDA(uint32_t h) { return from_thread(all.half[h], (thread() & ~1u) + slot_of<Layout, 2>()); });
        };
        From sources;
        __SIMT_UNROLLED(r, From::REG_NUM) { sources.reg[r] = from_slot(src.reg[r]); };
        convert_in_place<Layout, Mode, From>(dst, {from_slot(mask.flags)}, __SIMT_LAMBDA(uint32_t i) { return cast_element<T, Round>(lanes<From>::get(sources, i), set); });
    } else {
        static_assert((sizeof(T) < 8 && sizeof(U) < 8) || (sizeof(T) >= 4 && sizeof(U) >= 4), "64-bit elements are cast to and from 32-bit ones only");
        convert_in_place<Layout, Mode, From>(dst, mask, __SIMT_LAMBDA(uint32_t i) { return cast_element<T, Round>(lanes<From>::get(src, i), set); });
    }
}

// Where saturation is costly, one branch decides for the whole register. Those of single elements would be short enough
// to become selects, which work out both results.
template <AscendC::RoundMode Round, RegLayout Layout, MaskMergeMode Mode, class To, class From>
__SIMT_INLINE void cast(To& dst, const From& src, const MaskReg& mask, bool wants_saturation) {
    using T = typename To::ActualT;
    using U = typename From::ActualT;
    const saturation set = with_wish(threads_saturation(), wants_saturation);
    if constexpr (is_real_float<U> && (__is_integral(T) || (sizeof(T) == 2 && sizeof(U) == 4))) {
        constexpr uint32_t deciding = uint32_t(__is_integral(T) ? saturation::integers : saturation::floats);
        if (uint32_t(set) & deciding) cast_with<Round, Layout, Mode>(dst, src, mask, saturation(uint32_t(set) | deciding));
        else cast_with<Round, Layout, Mode>(dst, src, mask, saturation(uint32_t(set) & ~deciding));
    } else {
        cast_with<Round, Layout, Mode>(dst, src, mask, set);
    }
}

inline constexpr AscendC::Reg::CastTrait default_cast{};

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T = DefaultType, class U = DefaultType, const CastTrait& trait = __simtbox::reg::default_cast, class S, class V>
__SIMT_FOR_REGISTER(S) Cast(S& dstReg, const V& srcReg, const MaskReg& mask) {
    constexpr bool saturates = trait.satMode == SatMode::SAT;
    __simtbox::reg::cast<trait.roundMode, trait.layoutMode, trait.mrgMode>(dstReg, srcReg, mask, saturates);
}

template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
__SIMT_FOR_REGISTER(S) ExpSub(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask) {
    using L = __simtbox::reg::lanes<V>;
    __simtbox::reg::convert_in_place<layout, mode, V>(dstReg, mask, __SIMT_LAMBDA(uint32_t i) {
        return __simtbox::op::exp_sub::of(L::get(srcReg0, i), L::get(srcReg1, i));
    });
}

template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout layout = RegLayout::ZERO, class T3, class T4>
__SIMT_FOR_REGISTER(T3) MulsCast(T3& dstReg, const T4& srcReg, T2 scalarValue, const MaskReg& mask) {
    using namespace __simtbox;
    reg::cast<RoundMode::CAST_ROUND, layout, MaskMergeMode::ZEROING>(dstReg, reg::mapped<op::mul, T4>(srcReg, scalarValue), mask, false);
}

}  // namespace AscendC::Reg
