// What all forms of copy share: their registers, their rules, padding, and copies of several dimensions.
#pragma once

#include "tensor.h"

namespace __simtbox {

// One dimension of a copy. Strides are in bytes, from start to start.
struct extent {
    uint32_t count = 1;
    int64_t to = 0, from = 0;
};

// A loop around each copy. It holds its count less one, so that it runs once while it is zero.
struct copy_loop {
    uint32_t repeats;
    int64_t to, from;
};

constexpr uint32_t max_dimensions = 5;

struct copy_state {
    copy_loop loops[2][2];  // outward and inward, each inner and outer
    uint64_t padding;
    bool has_padding;
    uint8_t atomic_stores;
    merge how;
    merged_type type;
    // The C API sets these before its copy of five dimensions. The strides count elements.
    uint64_t from_strides[max_dimensions];
    uint32_t to_strides[max_dimensions];
    uint64_t border_sizes, border;
};

__SIMT_INLINE copy_state& copy_registers() { return core_state<copy_state, state::copies>(); }

template <class T> __SIMT_INLINE uint8_t* bytes_at(const T* start) { return reinterpret_cast<uint8_t*>(const_cast<T*>(start)); }

__SIMT_INLINE uint8_t* aligned_in_ub(const void* start) {
    require(address(start) % data_block == 0, "a copy's address in the UB must be a multiple of 32 bytes", fault::misaligned);
    return bytes_at(start);
}

template <class T> __SIMT_INLINE uint8_t* copy_operand(const AscendC::LocalTensor<T>& tensor) {
    require_ub(AscendC::TPosition(tensor.GetPosition()));
    return aligned_in_ub(start_of(tensor));
}

template <class T> __SIMT_INLINE uint8_t* copy_operand(const AscendC::GlobalTensor<T>& tensor) {
    require(address(start_of(tensor)) % alignof(T) == 0, "DataCopy needs an address in global memory that is a multiple of the element's size: use DataCopyPad",
            fault::misaligned);
    return bytes_at(start_of(tensor));
}

__SIMT_INLINE void check_row_count(uint32_t count) { require(count <= 4095, "one copy can have 4095 blocks: divide it into several"); }

// Only copies to global memory can be atomic.
template <pipe On> __SIMT_INLINE void copy_rows(uint8_t* to, const uint8_t* from, rows shape) {
    if constexpr (On == pipe::copy_out) queue_copy(On, to, from, shape, copy_registers().how, copy_registers().type);
    else queue_copy(On, to, from, shape);
}

// Calls copy(to, from) for each round of the loop mode.
template <pipe On, class Copy> __SIMT_INLINE void in_loop_mode(uint8_t* to, const uint8_t* from, Copy copy) {
    const auto& [inner, outer] = copy_registers().loops[On == pipe::copy_in];
    for (uint32_t j = 0; j != outer.repeats + 1; ++j) {
        for (uint32_t i = 0; i != inner.repeats + 1; ++i) copy(to + j * outer.to + i * inner.to, from + j * outer.from + i * inner.from);
    }
}

template <pipe On> __SIMT_INLINE void transfer(uint8_t* to, const uint8_t* from, rows shape) {
    if ((shape.length == 0) | (shape.count == 0)) return;
    if constexpr (On == pipe::vector) {
        copy_rows<On>(to, from, shape);
    } else {
        mark(tensor_event::copy_begins);
        in_loop_mode<On>(to, from, [&](uint8_t* to, const uint8_t* from) __SIMT_INLINED { copy_rows<On>(to, from, shape); });
    }
}

__SIMT_INLINE rows rounded_down(uint32_t length) {
    mark(tensor_event::count_rounded, 0, length);
    return {length & -data_block};
}

// Rows whose length, and the gaps between which, count blocks of 32 bytes.
__SIMT_INLINE rows rows_of_blocks(uint32_t count, uint32_t length, uint32_t from_gap, uint32_t to_gap) {
    check_row_count(count);
    return {length * data_block, count, (length + to_gap) * data_block, (length + from_gap) * data_block};
}

// The bytes around each row of an inward copy, or after its last row if the rows are packed.
// They hold the pattern, or else the row's first element.
struct row_padding {
    uint32_t left, right;
    bool packed, has_pattern;
    uint64_t pattern;
};

// The UB's rows end on a block, so more is padded than was asked for.
template <uint32_t ElementSize> __SIMT_INLINE void transfer_padded(uint8_t* to, const uint8_t* from, rows shape, row_padding padding) {
    if ((shape.length == 0) | (shape.count == 0)) return;
    require(shape.length % ElementSize == 0, "a copy's length counts bytes, and must be a whole number of elements");
    require((padding.left <= data_block) & (padding.right <= data_block), "a copy's padding can be at most 32 bytes on each side");
    const uint32_t padded_rows = select(padding.packed, 1u, shape.count);
    const uint32_t data_end = padding.left + shape.length * select(padding.packed, shape.count, 1);
    const uint32_t tail = whole_blocks(data_end + padding.right) - data_end;

    mark(tensor_event::copy_begins);
    in_loop_mode<pipe::copy_in>(to, from, [&](uint8_t* to, const uint8_t* from) __SIMT_INLINED {
        queue_copy(pipe::copy_in, to + padding.left, from, shape);
        for (uint32_t side = padding.left == 0; side < 1u + (tail != 0); ++side) {
            uint8_t* start = to + side * data_end;
            const uint32_t length = select(side == 0, padding.left, tail);
            if (padding.has_pattern) {
                queue_fill(pipe::copy_in, start, padding.pattern, {length, padded_rows, shape.to_stride});
                continue;
            }
            mark(tensor_event::garbage, 0, padding.left + padding.right != 0);
            for (uint32_t row = 0; row < padded_rows; ++row) {
                mark(tensor_event::padding);
                queue_copy(pipe::copy_in, start + row * shape.to_stride, from + row * shape.from_stride, {ElementSize, length / ElementSize, ElementSize, 0});
            }
            mark(tensor_event::garbage, 0, false);
        }
    });
}

// Calls move(to, from, rows) until a box of pieces of `length` bytes is covered, with as few calls as it can find.
template <uint32_t Rank, class Move> __SIMT_INLINE void in_rows(uint8_t* to, const uint8_t* from, uint32_t length, extent (&box)[Rank], Move move) {
    uint32_t longest = 0;
    uint64_t pieces = length != 0;
    for (uint32_t d = 0; d < Rank; ++d) {
        if ((box[d].to == length) & (box[d].from == length) & (box[d].count != 0)) length *= box[d].count, box[d].count = 1;
        if (box[d].count > box[longest].count) longest = d;
        pieces *= box[d].count;
    }
    const rows shape = {length, box[longest].count, box[longest].to, box[longest].from};
    box[longest].count = 1;
    for (uint64_t call = 0; call * shape.count < pieces; ++call) {
        int64_t to_offset = 0, from_offset = 0;
        uint64_t rest = call;
        for (uint32_t d = 0; d < Rank; rest /= box[d++].count) {
            to_offset += rest % box[d].count * box[d].to;
            from_offset += rest % box[d].count * box[d].from;
        }
        move(to + to_offset, from + from_offset, shape);
    }
}

template <pipe On, uint32_t Rank> __SIMT_INLINE void transfer_box(uint8_t* to, const uint8_t* from, uint32_t length, extent (&box)[Rank]) {
    in_rows(to, from, length, box, [](uint8_t* to, const uint8_t* from, rows shape) __SIMT_INLINED { copy_rows<On>(to, from, shape); });
}

// One dimension of an inward copy by elements, with a border of some elements before and after it.
struct bordered_extent {
    extent body;
    uint32_t before, after;
};

// Each dimension has three parts, and each choice of parts is a box. A border holds the pattern, or else the nearest element.
template <uint32_t Rank>
__SIMT_INLINE void transfer_bordered(uint8_t* to, const uint8_t* from, uint32_t element_size, const bordered_extent (&shape)[Rank], bool has_pattern, uint64_t pattern) {
    mark(tensor_event::copy_begins);
    uint32_t choices = 1;
    for (uint32_t d = 0; d < Rank; ++d) choices *= (shape[d].body.count != 0) * (1 + 2 * (shape[d].before + shape[d].after != 0));
    for (uint32_t choice = 0; choice < choices; ++choice) {
        extent box[Rank];
        int64_t to_offset = 0, from_offset = 0;
        bool in_border = false;
        for (uint32_t d = 0, rest = choice; d < Rank; ++d) {
            const auto& [body, before, after] = shape[d];
            uint32_t part = 0;
            if (before + after != 0) part = rest % 3, rest /= 3;
            in_border |= part != 0;
            box[d] = part == 0 ? body : extent{part == 1 ? before : after, body.to, 0};
            to_offset += ((part != 1) * before + (part == 2) * body.count) * body.to;
            from_offset += (part == 2) * (body.count - 1) * body.from;
        }
        const bool fills = in_border & has_pattern;
        // A fill has no source to keep its pieces apart.
        for (uint32_t d = 0; fills && d < Rank; ++d) box[d].from = box[d].to;
        in_rows(to + to_offset, from + from_offset, element_size, box, [&](uint8_t* to, const uint8_t* from, rows part) __SIMT_INLINED {
            if (in_border) mark(tensor_event::padding);
            if (fills) queue_fill(pipe::copy_in, to, pattern, part);
            else queue_copy(pipe::copy_in, to, from, part);
        });
    }
}

}  // namespace __simtbox
