// The forms of DataCopy that change a shape: NdDma, slices, and between the ND and NZ layouts.
#pragma once

#include "transfers.h"

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};
constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

template <uint8_t Rank> struct NdDmaLoopInfo {
    uint64_t loopSrcStride[Rank] = {};
    uint32_t loopDstStride[Rank] = {}, loopSize[Rank] = {};
    uint8_t loopLpSize[Rank] = {}, loopRpSize[Rank] = {};
};

template <class T, uint8_t Rank> struct NdDmaParams {
    NdDmaLoopInfo<Rank> loopInfo;
    T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t Rank> using MultiCopyLoopInfo = NdDmaLoopInfo<Rank>;
template <class T, uint8_t Rank> using MultiCopyParams = NdDmaParams<T, Rank>;

__SIMT_INLINE void NdDmaDci() {}

template <class T, uint8_t Rank, const NdDmaConfig& Config = kDefaultNdDmaConfig>
__SIMT_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, Rank>& params) {
    using namespace __simtbox;
    static_assert(1 <= Rank && Rank <= max_dimensions, "NdDmaParams has 1 to 5 dimensions");
    constexpr NdDmaConfig config = Config;
    const NdDmaLoopInfo<Rank>& loops = params.loopInfo;
    bordered_extent shape[Rank];
    for (uint32_t d = 0; d < Rank; ++d) {
        shape[d] = {{loops.loopSize[d], int64_t(loops.loopDstStride[d] * sizeof(T)), int64_t(loops.loopSrcStride[d] * sizeof(T))},
                    config.loopLpSize == config.unsetPad ? loops.loopLpSize[d] : uint32_t(config.loopLpSize),
                    config.loopRpSize == config.unsetPad ? loops.loopRpSize[d] : uint32_t(config.loopRpSize)};
    }
    require_ub(TPosition(dst.GetPosition()));
    transfer_bordered(bytes_at(start_of(dst)), bytes_at(start_of(src)), sizeof(T), shape, !config.isNearestValueMode, pattern_of(params.constantValue));
}

struct SliceInfo {
    __SIMT_SHARED constexpr SliceInfo() {}
    __SIMT_SHARED constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t length = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length) {}

    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 1, shapeValue = 0;
};

struct Nd2NzParams {
    __SIMT_SHARED constexpr Nd2NzParams() {}
    __SIMT_SHARED constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t from_matrix, uint64_t from_row, uint16_t to_block,
                                        uint16_t to_row, uint32_t to_matrix)
        : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(from_matrix), srcDValue(from_row), dstNzC0Stride(to_block),
          dstNzNStride(to_row), dstNzMatrixStride(to_matrix) {}

    uint16_t ndNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    __SIMT_SHARED constexpr Nz2NdParamsFull() {}
    __SIMT_SHARED constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t from_matrix, uint16_t from_strip, uint16_t to_row,
                                            uint16_t to_matrix)
        : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(from_matrix), srcNStride(from_strip), dstDStride(to_row), dstNdMatrixStride(to_matrix) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0, dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace __simtbox {

// One side of a copy by slices. Dimension 0 is the innermost, and its pieces are `burstLen` blocks long.
template <class T> struct sliced {
    uint8_t* start;
    uint32_t counts[AscendC::K_MAX_DIM];
    int64_t strides[AscendC::K_MAX_DIM];

    // Without lengths in the slices, those of the tensor's ShapeInfo serve.
    template <class Tensor> __SIMT_INLINE sliced(const Tensor& tensor, const AscendC::SliceInfo* slices, uint32_t rank) : start(bytes_at(start_of(tensor))) {
        const AscendC::ShapeInfo shape = tensor.GetShapeInfo();
        int64_t unit = sizeof(T);
        for (uint32_t d = 0; d < rank; ++d) {
            const AscendC::SliceInfo& slice = slices[d];
            require((d == 0) | (slice.burstLen == 1), "a slice's burstLen must be 1 in every dimension but the first");
            const uint32_t step = (d == 0 ? slice.burstLen * data_block / sizeof(T) : 1) + slice.stride;
            const uint32_t span = slice.endIndex + 1 - slice.startIndex + slice.stride;
            require(step != 0 && slice.startIndex <= slice.endIndex && span % step == 0, "a slice must end where one of its pieces does: check its endIndex");
            counts[d] = span / step, strides[d] = step * unit;
            start += slice.startIndex * unit;
            require((slice.shapeValue != 0) | (d < shape.shapeDim) | (d + 1 == rank), "a slice needs the length of its dimension in shapeValue");
            unit *= slice.shapeValue == 0 && d < shape.shapeDim ? shape.shape[d] : slice.shapeValue;
        }
    }

    __SIMT_INLINE uint64_t pieces(uint32_t rank) const {
        uint64_t product = 1;
        for (uint32_t d = 0; d < rank; ++d) product *= counts[d];
        return product;
    }
    __SIMT_INLINE uint8_t* piece(uint64_t index, uint32_t rank) const {
        uint8_t* at = start;
        for (uint32_t d = 0; d < rank; index /= counts[d++]) at += index % counts[d] * strides[d];
        return at;
    }
};

// The two sides need only have as many pieces, which pair up in order.
template <pipe On, class To, class From>
__SIMT_INLINE void transfer_slices(const To& dst, const From& src, const AscendC::SliceInfo* to_slices, const AscendC::SliceInfo* from_slices, uint32_t rank) {
    require(rank - 1 < AscendC::K_MAX_DIM, "a copy by slices has 1 to 8 dimensions");
    const sliced<typename To::PrimType> to(dst, to_slices, rank), from(src, from_slices, rank);
    require((to_slices->burstLen == from_slices->burstLen) & (to.pieces(rank) == from.pieces(rank)), "the two sides of a copy by slices need the same burstLen and as many pieces");
    mark(tensor_event::copy_begins);
    for (uint64_t index = 0; index < to.pieces(rank); ++index) {
        aligned_in_ub((On == pipe::copy_in ? to : from).piece(index, rank));
        copy_rows<On>(to.piece(index, rank), from.piece(index, rank), {to_slices->burstLen * data_block});
    }
}

}  // namespace __simtbox

namespace AscendC {

template <class T> __SIMT_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo to[], const SliceInfo from[], uint32_t rank = 1) {
    __simtbox::require_ub(TPosition(dst.GetPosition()));
    __simtbox::transfer_slices<__simtbox::pipe::copy_in>(dst, src, to, from, rank);
}
template <class T> __SIMT_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo to[], const SliceInfo from[], uint32_t rank = 1) {
    __simtbox::require_ub(TPosition(src.GetPosition()));
    __simtbox::transfer_slices<__simtbox::pipe::copy_out>(dst, src, to, from, rank);
}

// Each row is cut into blocks of 32 bytes, and zeros fill the last one.
template <class T, bool SmallC0 = false> __SIMT_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& layout) {
    using namespace __simtbox;
    uint8_t *to = copy_operand(dst), *from = copy_operand(src);
    require(!SmallC0, "the enableSmallC0 layout is not simulated", fault::unsupported);
    const uint32_t row_size = bytes_of<T>(layout.dValue), whole = row_size / data_block, rest = row_size % data_block;
    const extent strips = {whole, layout.dstNzC0Stride * data_block, data_block};
    const extent lines = {layout.nValue, layout.dstNzNStride * data_block, int64_t(bytes_of<T>(layout.srcDValue))};
    const extent matrices = {layout.ndNum, int64_t(bytes_of<T>(layout.dstNzMatrixStride)), int64_t(bytes_of<T>(layout.srcNdMatrixStride))};
    extent body[] = {strips, lines, matrices}, ends[] = {lines, matrices}, zeros[] = {lines, matrices};
    mark(tensor_event::copy_begins);
    transfer_box<pipe::copy_in>(to, from, data_block, body);
    if (rest == 0) return;
    to += whole * strips.to;
    transfer_box<pipe::copy_in>(to, from + whole * data_block, rest, ends);
    in_rows(to + rest, from, data_block - rest, zeros, [](uint8_t* to, const uint8_t*, rows part) __SIMT_INLINED { queue_fill(pipe::copy_in, to, 0, part); });
}

// The source is in strips of 16 columns, whatever the element's size.
template <class T> __SIMT_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& layout) {
    using namespace __simtbox;
    constexpr int64_t size = sizeof(T), strip = 16 * size;
    require(layout.dValue % 16 == 0, "the dValue of Nz2NdParamsFull must be a multiple of 16");
    extent box[] = {{layout.dValue / 16u, strip, layout.srcNStride * strip},
                    {layout.nValue, layout.dstDStride * size, strip},
                    {layout.ndNum, layout.dstNdMatrixStride * size, layout.srcNdMatrixStride * 16 * strip}};
    mark(tensor_event::copy_begins);
    transfer_box<pipe::copy_out>(copy_operand(dst), copy_operand(src), strip, box);
}

}  // namespace AscendC
