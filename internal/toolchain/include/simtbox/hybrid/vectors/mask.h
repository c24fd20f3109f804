// The vector mask, which picks the elements of an operation in its repeat form.
#pragma once

#include "operands.h"

namespace AscendC {
enum class MaskMode : uint8_t { NORMAL, COUNTER };
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
}  // namespace AscendC

namespace __simtbox::vectors {

// The elements that take part: of the first `count`, those whose lane's bit is set.
struct selection {
    uint32_t count;
    uint64_t low = ~uint64_t(0), high = ~uint64_t(0);

    __SIMT_INLINE bool has_lane(uint32_t lane) const { return select((lane & 64) != 0, high, low) >> (lane & 63) & 1; }
    __SIMT_INLINE bool has(place at) const { return (at.index < count) & has_lane(at.lane); }
};

// Tells the profile of an operation whose repeats have this many lanes. Only a mask of all of them leaves the last repeat short.
template <uint32_t Lanes> __SIMT_INLINE void mark_selection(const selection& chosen) {
    constexpr uint32_t low_lanes = Lanes < 64 ? Lanes : 64;
    const uint32_t in_repeat = (__builtin_popcountll(chosen.low << (64 - low_lanes)) + (Lanes > 64 ? __builtin_popcountll(chosen.high) : 0)) * ((Lanes + 127) / 128);
    mark_lanes(chosen.count / Lanes * in_repeat + chosen.count % Lanes, (chosen.count + Lanes - 1) / Lanes * Lanes);
}

__SIMT_INLINE void set_mask(uint64_t high, uint64_t low) {
    vector_state& registers = vector_registers();
    registers.mask_low = ~low;
    registers.mask_high = ~high;
}

__SIMT_INLINE uint64_t lowest_bits(uint64_t count) { return op::shift_left::of(uint64_t(1), count) - 1; }

__SIMT_INLINE void set_mask_length(uint64_t length, bool counts) {
    set_mask(lowest_bits(at_least(length, 64) - 64), select(counts, length, lowest_bits(length)));
}

// Mask is a count or an array of bits, which has a second word only if a repeat needs one.
template <uint32_t Lanes, bool SetsMask, class Mask> __SIMT_INLINE selection selected(const Mask& mask, uint32_t repeats) {
    static_assert(Lanes <= 128, "with 8-bit elements, this operation has only the form that takes a count");
    const vector_state& registers = vector_registers();
    if constexpr (SetsMask && __is_pointer(__decay(Mask))) set_mask(Lanes > 64 && !registers.mask_counts ? mask[1] : 0, mask[0]);
    else if constexpr (SetsMask) set_mask_length(mask, registers.mask_counts);
    const uint64_t count = select<uint64_t>(registers.mask_counts, ~registers.mask_low, uint64_t(repeats) * Lanes);
    require(count <= INT32_MAX, "a vector operation has a negative repeatTime, or a mask in counter mode that is no count");
    const uint64_t all = -uint64_t(registers.mask_counts);
    return {uint32_t(count), ~registers.mask_low | all, ~registers.mask_high | all};
}

}  // namespace __simtbox::vectors

namespace AscendC {

__SIMT_INLINE void SetMaskCount() { __simtbox::vector_registers().mask_counts = true; }
__SIMT_INLINE void SetMaskNorm() { __simtbox::vector_registers().mask_counts = false; }
__SIMT_INLINE void ResetMask() { __simtbox::vectors::set_mask(~uint64_t(0), ~uint64_t(0)); }

template <class T, MaskMode = MaskMode::NORMAL> __SIMT_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
    __simtbox::vectors::set_mask(maskHigh, maskLow);
}

template <class T, MaskMode mode = MaskMode::NORMAL> __SIMT_INLINE void SetVectorMask(int32_t len) {
    __simtbox::vectors::set_mask_length(len, (mode == MaskMode::COUNTER) | __simtbox::vector_registers().mask_counts);
}

}  // namespace AscendC
