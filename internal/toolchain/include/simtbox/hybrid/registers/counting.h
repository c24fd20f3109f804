// Operations that count elements: those that a mask enables, or those of each value.
#pragma once

#include "lanes.h"
#include "start.h"

namespace __simtbox::reg {

// Every thread's view of a whole mask: a bit from each thread, for each of its elements.
template <class V> struct census {
    using L = lanes<V>;
    static_assert(sizeof(typename V::ActualT) <= 4, "Squeeze and Unsqueeze take elements of up to 32 bits");
    uint32_t votes[L::count];

    __SIMT_INLINE explicit census(const MaskReg& mask) {
        __SIMT_UNROLLED(i, L::count) { votes[i] = __simt_ballot(L::enabled(mask.flags, i)); };
    }

    __SIMT_INLINE uint32_t in_slot(bool upper, uint32_t slot) const { return select(upper, votes[L::per_word + slot], votes[slot]); }

    // The enabled elements of one half that these threads hold.
    __SIMT_INLINE uint32_t among(bool upper, uint32_t holders = ~0u) const {
        uint32_t count = 0;
        __SIMT_UNROLLED(slot, L::per_word) { count += __builtin_popcount(in_slot(upper, slot) & holders); };
        return count;
    }

    __SIMT_INLINE uint32_t total() const { return among(false) + among(true); }

    // The place of the enabled element that has `rank` others before it.
    __SIMT_INLINE uint32_t place_of(uint32_t rank) const {
        const bool upper = rank >= among(false);
        rank -= select(upper, among(false), 0);
        uint32_t holder = 0;
        for (uint32_t step = threads / 2; step != 0; step /= 2) holder += select(among(upper, (1u << (holder + step)) - 1) <= rank, step, 0);
        uint32_t seen = among(upper, (1u << holder) - 1), place = (upper * threads + holder) * L::per_word;
        __SIMT_UNROLLED(slot, L::per_word - 1) {
            seen += in_slot(upper, slot) >> holder & 1;
            place += seen <= rank;
        };
        return place;
    }
};

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>
__SIMT_FOR_REGISTER(U) Squeeze(U& dstReg, const U& srcReg, const MaskReg& mask) {
    using namespace __simtbox;
    using L = reg::lanes<U>;
    const reg::census<U> census(mask);
    const uint32_t kept = census.total();
    dstReg = L::chosen(L::first(kept), L::build(__SIMT_LAMBDA(uint32_t i) { return L::at(srcReg, census.place_of(L::index(i))); }), U{});
    if constexpr (store == GatherMaskMode::STORE_REG) reg::set_squeezed(reg::special().squeezed + kept * L::bytes, kept * L::bytes);
}

template <class T = DefaultType, class U> __SIMT_FOR_REGISTER(U) Unsqueeze(U& dstReg, const MaskReg& mask) {
    using namespace __simtbox;
    using L = reg::lanes<U>;
    const reg::census<U> census(mask);
    U ranks{};
    __SIMT_UNROLLED(h, 2) {
        uint32_t rank = h * census.among(false) + census.among(h, (1u << reg::thread()) - 1);
        __SIMT_UNROLLED(slot, L::per_word) {
            L::set(ranks, h * L::per_word + slot, rank);
            rank += L::enabled(mask.flags, h * L::per_word + slot);
        };
    };
    dstReg = ranks;
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType mode, HistogramsType type, class S, class V>
__SIMT_FOR_REGISTER(S) Histograms(V& dstReg, const S& srcReg, const MaskReg& mask) {
    using namespace __simtbox;
    using Bins = reg::lanes<V>;
    static_assert(reg::lanes<S>::bytes == 1 && Bins::bytes == 2, "Histograms counts uint8_t values in uint16_t bins");
    reg::mark_masked<1>(mask);
    // The even bytes and the odd ones, each with a ninth bit that puts a disabled one beyond every bin.
    reg::words values[2];
    __SIMT_UNROLLED(i, 4) {
        const uint32_t shift = i / 2 * 8, enabled = reg::enabled_bits<2>(mask.flags.half[i % 2] >> shift);
        values[i / 2].half[i % 2] = (srcReg.reg[0].half[i % 2] >> shift & enabled & 0x00ff00ff) | (~enabled & 0x01000100);
    };
    // Each 16-bit half of a word counts by itself. The top bit of a difference tells that a value is at most the bin.
    constexpr uint32_t top = 0x80008000;
    const reg::words bins = Bins::build(__SIMT_LAMBDA(uint32_t i) { return uint32_t(mode) * Bins::total + Bins::index(i); }).reg[0];
    reg::words counts{};
    for (uint32_t holder = 0; holder < reg::threads; ++holder) {
        uint32_t held[4];
        __SIMT_UNROLLED(i, 4) { held[i] = reg::from_thread(values[i / 2].half[i % 2], holder); };
        __SIMT_UNROLLED(i, 16) {
            const uint32_t value = reg::repeated<2>(reg::field<2>(held[i / 4], i / 2 % 2)), bin = bins.half[i % 2];
            const uint32_t difference = type == HistogramsType::FREQUENCY ? top - (bin ^ value) : (top | bin) - value;
            counts.half[i % 2] += (difference & top) >> 15;
        };
    }
    dstReg = Bins::build(__SIMT_LAMBDA(uint32_t i) { return Bins::get(dstReg, i) + Bins::part_of(counts, i); });
}

}  // namespace AscendC::Reg
