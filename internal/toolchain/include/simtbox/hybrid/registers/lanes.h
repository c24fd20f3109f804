// A register as elements of one type.
#pragma once

#include "types.h"

namespace __simtbox::reg {

// Tells the profile of an operation under a mask, on elements of this width. A cast may have fewer lanes than that gives.
template <uint32_t Bytes> __SIMT_INLINE void mark_masked(const MaskReg& mask, uint32_t total = register_bytes / Bytes) {
    constexpr uint32_t leading = leading_flags<(Bytes < word_bytes ? Bytes : word_bytes)>;
    const uint32_t own = __builtin_popcount((mask.flags.half[0] & leading) | (mask.flags.half[1] & leading) << 1);
    mark_lanes(Bytes > word_bytes ? own * (~thread() & 1) : own, total);
}

// Each thread has `count` of the elements. With two registers, each holds half of every element. A 64-bit
// element in one register lies across two threads, which both work on it.
template <class V> struct lanes {
    using element = typename V::ActualT;
    static constexpr uint32_t registers = V::REG_NUM, bytes = sizeof(element) / registers, total = register_bytes / bytes;
    static constexpr bool straddles = bytes > word_bytes;
    static constexpr uint32_t part = straddles ? word_bytes : bytes, per_word = word_bytes / part, count = 2 * per_word;

    // The place in the register of the thread's element i.
    static __SIMT_INLINE uint32_t index(uint32_t i) {
        if constexpr (straddles) return word_index(i) / 2;
        else return word_index(i / per_word) * per_word + i % per_word;
    }

    static __SIMT_INLINE uint32_t part_of(words all, uint32_t i) { return field<part>(all.half[i / per_word], i % per_word); }
    static __SIMT_INLINE void set_part(words& all, uint32_t i, uint32_t value) { all.half[i / per_word] |= placed<part>(value, i % per_word); }

    static __SIMT_INLINE element joined(uint32_t low, uint32_t high) { return as<element>(bits_of<element>(low | bits_of<element>(high) << 8 * part)); }

    static __SIMT_INLINE element get(const V& v, uint32_t i) {
        const uint32_t own = part_of(v.reg[0], i);
        if constexpr (straddles) {
            const uint32_t other = from_partner(own);
            return joined(select(thread() & 1, other, own), select(thread() & 1, own, other));
        } else if constexpr (registers == 2) {
            return joined(own, part_of(v.reg[1], i));
        } else {
            return from_code<element>(own);
        }
    }

    // Any thread's element, by its place, which wraps around.
    static __SIMT_INLINE element at(const V& v, uint32_t place) {
        if constexpr (straddles) return joined(word_at(v.reg[0], 2 * place), word_at(v.reg[0], 2 * place + 1));
        const auto fetch = __SIMT_LAMBDA(words all) { return field<part>(word_at(all, place / per_word), place % per_word); };
        if constexpr (registers == 2) return joined(fetch(v.reg[0]), fetch(v.reg[1]));
        else if constexpr (!straddles) return from_code<element>(fetch(v.reg[0]));
    }

    // The element's place must hold zero.
    static __SIMT_INLINE void set(V& v, uint32_t i, element value) {
        const auto code = bits(value);
        if constexpr (straddles) {
            set_part(v.reg[0], i, select(thread() & 1, uint32_t(code >> 32), uint32_t(code)));
        } else {
            // clang drops a mask that it can prove needless, and the checker would then take an uninitialised element's
            // neighbours for uninitialised too. So this one comes from the number of threads, which only `lower` knows.
            const uint32_t own_bits = part == word_bytes ? ones<part> : ~0u >> (__simt_block_dim(0) - 8 * part);
            set_part(v.reg[0], i, code & own_bits);
            if constexpr (registers == 2) set_part(v.reg[1], i, code >> 8 * part & own_bits);
        }
    }

    // The register whose element i is make(i).
    template <class Make> static __SIMT_INLINE V build(Make make) {
        V v{};
        __SIMT_UNROLLED(i, count) { set(v, i, element(make(i))); };
        return v;
    }

    // A mask's flags, such that each word has those that govern it.
    static __SIMT_INLINE words flags(const MaskReg& mask) {
        if constexpr (straddles) return by_half(__SIMT_LAMBDA(uint32_t h) { return from_thread(mask.flags.half[h], thread() & ~1u); });
        else return mask.flags;
    }

    static __SIMT_INLINE bool enabled(words flags, uint32_t i) { return part_of(flags, i) & 1; }

    // The mask that enables element i if test(i).
    template <class Test> static __SIMT_INLINE MaskReg mask_where(Test test) {
        MaskReg mask{};
        __SIMT_UNROLLED(i, count) { set_part(mask.flags, i, test(i) & !(straddles & thread())); };
        return mask;
    }

    static __SIMT_INLINE MaskReg first(uint32_t n) {
        return {mask_where(__SIMT_LAMBDA(uint32_t i) { return index(i) < n; }).flags, select(!straddles & (n >= total), leading_flags<part>, 0)};
    }

    static __SIMT_INLINE V chosen(const MaskReg& mask, const V& yes, const V& no) {
        const words governing = flags(mask);
        V v;
        __SIMT_UNROLLED(r, registers) { v.reg[r] = blend<part>(governing, yes.reg[r], no.reg[r]); };
        return v;
    }
};

// The mode of an operation is a MaskMergeMode, or points at a struct that has one.
template <auto Mode> constexpr bool merges() {
    if constexpr (__is_enum(decltype(Mode))) return Mode == MaskMergeMode::MERGING;
    else return Mode->mrgMode == MaskMergeMode::MERGING;
}

template <auto Mode, class V> __SIMT_INLINE void assign(V& dst, const V& result, const MaskReg& mask, uint32_t total = lanes<V>::total) {
    mark_masked<lanes<V>::bytes>(mask, total);
    if constexpr (merges<Mode>()) dst = lanes<V>::chosen(mask, result, dst);
    else dst = lanes<V>::chosen(mask, result, V{});
}

// An operand's element i, where a scalar stands for a register that is full of it.
template <class V, class Operand> __SIMT_INLINE auto operand(const Operand& x, uint32_t i) {
    if constexpr (is_register<Operand>) return lanes<Operand>::get(x, i);
    else return typename V::ActualT(x);
}

}  // namespace __simtbox::reg
