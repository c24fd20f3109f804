// The operands of a vector operation, as its threads see them. Whatever else it is given is the same for all of them.
#pragma once

#include "../control.h"
#include "../tensor.h"

namespace __simtbox::vectors {

namespace op = __simtbox::op;
using AscendC::LocalTensor;
using __simtbox::start_of;

constexpr uint32_t repeat_bytes = 256;

// One bit of a comparison's result.
struct flag { uint8_t byte; };
template <class T> constexpr uint32_t width = __is_same(T, flag) ? 1 : element_bits<T>;

// An element's number in the whole operation, and within its repeat.
struct place { uint32_t index, repeat, lane; };
template <uint32_t Lanes> __SIMT_INLINE place place_of(uint32_t index) { return {index, index / Lanes, index % Lanes}; }

template <class T> struct dense {
    T* start;
    __SIMT_INLINE T* address(place at) const { return start + at.index / uint32_t(8 * sizeof(T) / width<T>); }
};

// In blocks of 32 bytes.
struct strides { uint32_t block, repeat; };

template <class T> struct strided {
    T* start;
    strides step;
    __SIMT_INLINE T* address(place at) const {
        constexpr uint32_t per_block = 8 * data_block / width<T>;
        const uint32_t block = at.repeat * step.repeat + at.lane / per_block * step.block;
        return dense<T>{start}.address({block * per_block + at.lane % per_block});
    }
};

// One element of a tensor, as a scalar.
template <class T> struct single { const T* element; };

// Gives each element its own number.
struct position { uint32_t first = 0; };

// The bits in an element of an operand that is a tensor, or 0.
template <class Operand> constexpr uint32_t operand_width = 0;
template <class T> constexpr uint32_t operand_width<dense<T>> = width<T>;
template <class T> constexpr uint32_t operand_width<strided<T>> = width<T>;

template <class Operand> __SIMT_INLINE auto read_at(const Operand& from, place at) {
    if constexpr (operand_width<Operand> == 4) return from_code<__decay(decltype(*from.start))>(from.address(at)->__bits >> at.index % 2 * 4 & 15);
    else if constexpr (operand_width<Operand> != 0) return *from.address(at);
    else return from;
}
template <class T> __SIMT_INLINE T read_at(const single<T>& from, place) { return *from.element; }
__SIMT_INLINE uint32_t read_at(const position& from, place at) { return from.first + at.index; }

// Lanes that a mask drops call this too, since elements that share a byte are written together.
template <class Operand, class Value> __SIMT_INLINE void write_at(const Operand& to, place at, bool live, Value value) {
    if constexpr (operand_width<Operand> == 1) {
        const uint32_t word = asc_ballot(live & value);
        if (threadIdx.x % warpSize == 0) *reinterpret_cast<uint32_t*>(to.address(at)) = word;
    } else if constexpr (operand_width<Operand> == 4) {
        const uint32_t pair = value.__bits | asc_shfl_xor(uint32_t(value.__bits), 1) << 4;
        if (live & (threadIdx.x % 2 == 0)) to.address(at)->__bits = pair;
    } else if constexpr (operand_width<Operand> != 0) {
        if (live) *to.address(at) = value;
    } else {
        if (live) to.write(at, value);
    }
}

// The widest operand decides how many elements a repeat has.
template <class... Operands> constexpr uint32_t lanes_of = [] {
    uint32_t widest = 1;
    ((widest = operand_width<Operands> > widest ? operand_width<Operands> : widest), ...);
    return 8 * repeat_bytes / widest;
}();

__SIMT_INLINE void require_alignment(uint32_t addresses) {
    require(addresses % data_block == 0, "each tensor of a vector operation must start at a multiple of 32 bytes", fault::misaligned);
}

template <class Operand> __SIMT_INLINE uint32_t address_bits(const Operand& operand) {
    if constexpr (operand_width<Operand> != 0) return uintptr_t(operand.start);
    else return 0;
}

// The start of a tensor that an operation finds its own way about.
template <class T> __SIMT_INLINE T* aligned_start(const LocalTensor<T>& tensor) {
    require_alignment(tensor.GetPhyAddr());
    return start_of(tensor);
}

// An operation that only moves elements is the same for all types of one size.
template <class T> __SIMT_INLINE LocalTensor<bits_of<T>> as_bits(const LocalTensor<T>& tensor) {
    return tensor.template ReinterpretCast<bits_of<T>>();
}

__SIMT_INLINE bool overlap(const void* a, uint32_t a_bytes, const void* b, uint32_t b_bytes) {
    return (uint32_t(uintptr_t(a) - uintptr_t(b)) < b_bytes) | (uint32_t(uintptr_t(b) - uintptr_t(a)) < a_bytes);
}

}  // namespace __simtbox::vectors
