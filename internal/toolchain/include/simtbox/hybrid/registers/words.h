// How a warp holds a register, and the movements of bytes that all element types share.
//
// A SIMD function runs as one warp. Thread t has words t and t + 32 of each register's 64, so a load is two
// accesses that are contiguous across the threads, and no element of up to 32 bits lies across two of them.
#pragma once

#include "../../../simt_api/detail/imports.h"
#include "../conversions.h"
#include "../positions.h"

#define __SIMT_LAMBDA(...) [&](__VA_ARGS__) __SIMT_INLINED

// A loop with a constant index in each round, which keeps registers out of memory. Its body ends with `};`.
#define __SIMT_UNROLLED(index, count) ::__simtbox::reg::unrolled<count>{} % __SIMT_LAMBDA(uint32_t index)

namespace __simtbox::reg {

template <class, uint32_t... Index> struct rounds {
    template <class Body> __SIMT_INLINE void operator%(Body body) const { (body(Index), ...); }
};
template <uint32_t Count> using unrolled = __make_integer_seq<rounds, uint32_t, Count>;

constexpr uint32_t register_bytes = 256, word_bytes = 4, threads = 32, block_words = data_block / word_bytes;

// A thread's share of a register. In a mask's, each byte is 0 or 1: its *flag*.
struct words {
    uint32_t half[2];
};

__SIMT_INLINE uint32_t thread() { return __simt_thread_idx(0); }

// The place in the register of the thread's word in that half.
__SIMT_INLINE uint32_t word_index(uint32_t half) { return thread() + threads * half; }

__SIMT_INLINE uint32_t from_thread(uint32_t value, uint32_t source) { return __simt_shuffle(value, source, threads); }
__SIMT_INLINE uint32_t from_partner(uint32_t value, uint32_t distance = 1) { return __simt_shuffle_xor(value, distance, threads); }

__SIMT_INLINE uint32_t word_at(words all, uint32_t index) {
    const uint32_t source = index % threads;
    return select((index & threads) != 0, from_thread(all.half[1], source), from_thread(all.half[0], source));
}

template <uint32_t Bytes> struct unit {
    typedef typename unsigned_of_size<Bytes>::type type __attribute__((aligned(1)));
};

// A store that each thread makes for itself. The toolchain knows it by the mark "nontemporal", and leaves all other
// stores of a SIMD function to one thread.
template <uint32_t Bytes> __SIMT_INLINE void write(void* address, uint32_t index, uint64_t value) {
    __builtin_nontemporal_store(value, static_cast<typename unit<Bytes>::type*>(address) + index);
}

template <class Make> __SIMT_INLINE words by_half(Make make) { return {{make(0), make(1)}}; }

template <uint32_t Bytes> constexpr uint32_t ones = ~0u >> (32 - 8 * Bytes);
// The flags that count for elements of this width.
template <uint32_t Bytes> constexpr uint32_t leading_flags = ~0u / ones<Bytes>;

// Of the fields of this width in a word, one, and the word that has only that one.
template <uint32_t Bytes> __SIMT_INLINE uint32_t field(uint32_t word, uint32_t slot) { return word >> 8 * Bytes * slot & ones<Bytes>; }
template <uint32_t Bytes> __SIMT_INLINE uint32_t placed(uint32_t value, uint32_t slot) { return value << 8 * Bytes * slot; }

// Shifts and no product, so that the checker can tell which bytes are uninitialised.
template <uint32_t Bytes> __SIMT_INLINE uint32_t repeated(uint32_t value) {
    if constexpr (Bytes < word_bytes) return repeated<2 * Bytes>(value | value << 8 * Bytes);
    else return value;
}

// All the bits of each element whose flag is set.
template <uint32_t Bytes> __SIMT_INLINE uint32_t enabled_bits(uint32_t flags) {
    const uint32_t leading = flags & leading_flags<Bytes>;
    if constexpr (Bytes == word_bytes) return -leading;
    else return (leading << 8 * Bytes) - leading;
}

// The elements of `yes` whose flag is set, and otherwise those of `no`.
template <uint32_t Bytes> __SIMT_INLINE words blend(words flags, words yes, words no) {
    return by_half(__SIMT_LAMBDA(uint32_t h) {
        if constexpr (Bytes == word_bytes) return select(flags.half[h] & 1, yes.half[h], no.half[h]);
        const uint32_t chosen = enabled_bits<Bytes>(flags.half[h]);
        return (yes.half[h] & chosen) | (no.half[h] & ~chosen);
    });
}

// The two bytes, or the one half-word, in the low 16 bits, each zero-extended to twice its width.
template <uint32_t Bytes> __SIMT_INLINE uint32_t extended(uint32_t value) {
    if constexpr (Bytes == 1) return (value & 0xff) | (value & 0xff00) << 8;
    else return value & 0xffff;
}

// Word `which`, of the two in which the elements of a and b alternate.
template <uint32_t Bytes> __SIMT_INLINE uint32_t zipped(uint32_t a, uint32_t b, uint32_t which) {
    if constexpr (Bytes == word_bytes) return select(which != 0, b, a);
    else return extended<Bytes>(select(which != 0, a >> 16, a)) | extended<Bytes>(select(which != 0, b >> 16, b)) << 8 * Bytes;
}

// The even (0) or the odd (1) elements of two consecutive words.
template <uint32_t Bytes> __SIMT_INLINE uint32_t unzipped(uint32_t first, uint32_t second, uint32_t parity) {
    if constexpr (Bytes == word_bytes) return select(parity != 0, second, first);
    else if constexpr (Bytes == 2) return field<2>(first, parity) | field<2>(second, parity) << 16;
    else return field<1>(first, parity) | field<1>(first, parity + 2) << 8 | field<1>(second, parity) << 16 | field<1>(second, parity + 2) << 24;
}

// The register in which the elements of two half registers alternate.
template <uint32_t Bytes> __SIMT_INLINE words interleaved(uint32_t a, uint32_t b) {
    return by_half(__SIMT_LAMBDA(uint32_t h) {
        const uint32_t source = word_index(h) / 2;
        return zipped<Bytes>(from_thread(a, source), from_thread(b, source), thread() & 1);
    });
}

// A register's even and odd elements, each of which fill half a register.
struct parted {
    uint32_t even, odd;
};

template <uint32_t Bytes> __SIMT_INLINE parted deinterleaved(words all) {
    // Each thread offers one word at a time, so the two halves' readers take turns at the even and the odd words.
    const bool is_odd = thread() & 1, in_upper = thread() >= threads / 2;
    const uint32_t pair = 2 * thread() % threads;
    const uint32_t early = from_thread(select(is_odd, all.half[1], all.half[0]), pair + in_upper);
    const uint32_t late = from_thread(select(is_odd, all.half[0], all.half[1]), pair + !in_upper);
    const uint32_t first = select(in_upper, late, early), second = select(in_upper, early, late);
    return {unzipped<Bytes>(first, second, 0), unzipped<Bytes>(first, second, 1)};
}

// The flags of a word whose bytes take the low bits of a bitmap, `Repeat` bytes for each bit.
template <uint32_t Repeat, uint32_t Step = 1> __SIMT_INLINE uint32_t flags_of_bits(uint32_t bitmap) {
    uint32_t flags = 0;
    __SIMT_UNROLLED(byte, word_bytes) { flags |= placed<1>(bitmap >> byte / Repeat * Step & 1, byte); };
    return flags;
}

}  // namespace __simtbox::reg
