// Transposes of tensors.
#pragma once

#include "moves.h"

namespace AscendC {

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N, TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY, TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
    __SIMT_SHARED constexpr TransposeParamsExt() {}
    __SIMT_SHARED constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
    __SIMT_SHARED constexpr TransDataTo5HDParams() {}
    __SIMT_SHARED constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRepeat), srcRepStride(srcRepeat) {}

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

}  // namespace AscendC

namespace __simtbox::vectors {

constexpr uint32_t square_side = 16;

// Of matrices that lie one after another.
struct transposing {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T* from, uint32_t rows, uint32_t columns) {
        const uint32_t line = index / rows, matrix = line / columns;
        return from[(matrix * rows + (index - line * rows)) * columns + (line - matrix * columns)];
    }
};

// As one repeat, so that the two tensors may coincide.
template <class T> __SIMT_INLINE void transpose_square(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    constexpr uint32_t count = square_side * square_side;
    queue_repeats<transposing, count>({count}, dense<T>{start_of(dst)}, position{}, aligned_start(src), square_side, square_side);
}

// Sixteen blocks anywhere in the UB, which move by a stride at each repeat.
struct block_list {
    uint32_t addresses[square_side], stride;
    template <class T> __SIMT_INLINE T* element(place at, uint32_t block, uint32_t index) const {
        return reinterpret_cast<T*>(uintptr_t(addresses[block] + at.repeat * stride * data_block)) + index;
    }
};

// Of 8-bit elements only half a block counts, and 32-bit ones fill two blocks for each column.
template <class T> constexpr uint32_t used_of_block = sizeof(T) == 4 ? 8 : 16;

template <class T> struct listed_columns {
    block_list blocks;
    __SIMT_INLINE void write(place at, T value) const { *blocks.element<T>(at, at.lane / used_of_block<T>, at.lane % used_of_block<T>) = value; }
};

template <class T> struct listed_rows {
    static __SIMT_INLINE T of(uint32_t index, const block_list& blocks) {
        const place at = place_of<square_side * used_of_block<T>>(index);
        return *blocks.element<T>(at, at.lane % square_side, at.lane / square_side);
    }
};

// A single repeat starts a stride after the addresses, as the chip's does.
template <class T, class List> __SIMT_INLINE block_list list_blocks(const List& list, bool high_half, uint32_t stride, uint32_t repeats) {
    block_list blocks;
    blocks.stride = stride;
    for (uint32_t i = 0; i < square_side; ++i) {
        uint32_t address;
        if constexpr (is_tensor<List>) address = list.GetValue(i);
        else if constexpr (is_tensor<__decay(decltype(list[0]))>) address = list[i].GetPhyAddr();
        else address = uintptr_t(list[i]);
        require_alignment(address);
        blocks.addresses[i] = address + (repeats == 1) * stride * data_block + (sizeof(T) == 1 && high_half) * data_block / 2;
    }
    return blocks;
}

template <class T, class To, class From>
__SIMT_INLINE void transpose_blocks(const To& to, const From& from, const AscendC::TransDataTo5HDParams& params) {
    static_assert(sizeof(T) <= 4, "TransDataTo5HD takes elements of at most 32 bits");
    constexpr uint32_t lanes = square_side * used_of_block<T>;
    queue_repeats<listed_rows<T>, lanes>({params.repeatTimes * lanes},
                                         listed_columns<T>{list_blocks<T>(to, params.dstHighHalf, params.dstRepStride,
                                                                          params.repeatTimes)}, position{},
                                         list_blocks<T>(from, params.srcHighHalf, params.srcRepStride, params.repeatTimes));
}

}  // namespace __simtbox::vectors

namespace AscendC {

template <class T> __SIMT_INLINE void Transpose(__SIMT_ONE_SOURCE(T, T)) {
    using namespace __simtbox::vectors;
    static_assert(sizeof(T) == 2, "the Transpose of 16 by 16 elements takes those of 16 bits");
    transpose_square(as_bits(dst), as_bits(src));
}

template <class T> __SIMT_INLINE void Transpose(__SIMT_ONE_SOURCE(T, T), const LocalTensor<uint8_t>&, const TransposeParamsExt& params) {
    using namespace __simtbox::vectors;
    static_assert(!__simtbox::is_four_bit<T>, "simtbox does not transpose 4-bit elements; cast the tensors to uint8_t to move pairs");
    const TransposeType type = params.transposeType;
    if (type == TransposeType::TRANSPOSE_TYPE_NONE) return;
    if constexpr (sizeof(T) == 2)
        if (type == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src);
    __simtbox::require(type == TransposeType::TRANSPOSE_NCHW2NHWC || type == TransposeType::TRANSPOSE_NHWC2NCHW,
                       "Transpose takes TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW or, for 16-bit elements, TRANSPOSE_ND2ND_B16");
    const uint32_t plane = uint32_t(params.hSize) * params.wSize, channels = params.cSize, count = params.nSize * channels * plane;
    const bool by_channel = type == TransposeType::TRANSPOSE_NCHW2NHWC;
    const auto from = aligned_start(as_bits(src));
    require_apart(as_bits(dst), count, from, count, "a Transpose between NCHW and NHWC must not write over its source");
    compute<transposing>(by_count{count}, as_bits(dst), position{}, from, by_channel ? channels : plane, by_channel ? plane : channels);
}

// The lists are arrays of addresses, or tensors of them.
template <class T, class To, class From>
__SIMT_INLINE void TransDataTo5HD(const To& dstList, const From& srcList, const TransDataTo5HDParams& params) {
    __simtbox::vectors::transpose_blocks<__simtbox::bits_of<T>>(dstList, srcList, params);
}

template <class T>
__SIMT_INLINE void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                  const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params) {
    __simtbox::vectors::transpose_blocks<__simtbox::bits_of<T>>(dstList, srcList, params);
}

}  // namespace AscendC
