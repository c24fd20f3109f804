// DataCopy and DataCopyPad by counts and by blocks, their modes, and fills of global memory.
#pragma once

#include "transfers.h"

namespace AscendC {

struct DataCopyParams {
    __SIMT_SHARED constexpr DataCopyParams() {}
    __SIMT_SHARED constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t from_gap, uint16_t to_gap)
        : blockCount(count), blockLen(length), srcStride(from_gap), dstStride(to_gap) {}

    uint16_t blockCount = 1, blockLen = 0;
    union { uint16_t srcStride = 0, srcGap; };
    union { uint16_t dstStride = 0, dstGap; };
};

struct DataCopyExtParams {
    __SIMT_SHARED constexpr DataCopyExtParams() {}
    __SIMT_SHARED constexpr DataCopyExtParams(uint16_t count, uint32_t length, int64_t from_gap, int64_t to_gap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(from_gap), dstStride(to_gap), rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
};

template <class T> struct DataCopyPadExtParams {
    __SIMT_INLINE DataCopyPadExtParams() {}
    __SIMT_INLINE DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value) : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
    // Programs write 0 for types that no number converts to.
    template <class U = T, class = __simtbox::when<!__is_convertible(int, U)>>
    __SIMT_INLINE DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, uint8_t bits)
        : DataCopyPadExtParams(pads, left, right, __simtbox::as<U>(__simtbox::bits_of<U>(bits))) {}

    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue{};
};

// Its value is an element's bits.
struct DataCopyPadParams {
    __SIMT_SHARED constexpr DataCopyPadParams() {}
    __SIMT_SHARED constexpr DataCopyPadParams(bool pads, uint8_t left, uint8_t right, uint64_t bits)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(bits) {}

    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    uint64_t paddingValue = 0;
};

enum class PaddingMode : uint8_t { Normal, Compact };

// Declares the three directions of a copy whose rows a function of its parameter gives.
#define __SIMT_COPY(To, From, on, Parameter, ...)                                                                        \
    template <class T> __SIMT_INLINE void DataCopy(const To<T>& dst, const From<T>& src, Parameter given) {              \
        using namespace __simtbox;                                                                                       \
        transfer<pipe::on>(copy_operand(dst), copy_operand(src), __VA_ARGS__);                                           \
    }
#define __SIMT_COPIES(...)                                      \
    __SIMT_COPY(LocalTensor, GlobalTensor, copy_in, __VA_ARGS__) \
    __SIMT_COPY(GlobalTensor, LocalTensor, copy_out, __VA_ARGS__) __SIMT_COPY(LocalTensor, LocalTensor, vector, __VA_ARGS__)
__SIMT_COPIES(uint32_t, rounded_down(bytes_of<T>(given)))
__SIMT_COPIES(const DataCopyParams&, rows_of_blocks(given.blockCount, given.blockLen, given.srcStride, given.dstStride))
#undef __SIMT_COPIES
#undef __SIMT_COPY

template <class T, bool = true> __SIMT_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    using namespace __simtbox;
    transfer<pipe::vector>(copy_operand(dst), copy_operand(src), {uint32_t(bytes_of<T>(count))});
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
__SIMT_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& blocks, const DataCopyPadExtParams<T>& pad) {
    using namespace __simtbox;
    constexpr bool packed = Mode == PaddingMode::Compact;
    constexpr uint32_t unit = packed ? 0 : sizeof(T);
    const copy_state& registers = copy_registers();
    const row_padding padding = {pad.leftPadding * unit, pad.rightPadding * unit, packed, bool(pad.isPad | registers.has_padding),
                                 select(pad.isPad, pattern_of(pad.paddingValue), registers.padding)};
    if constexpr (sizeof(T) == 8) require(!pad.isPad | (padding.pattern == 0) | (padding.left + padding.right == 0), "the paddingValue of a 64-bit type must be 0");
    check_row_count(blocks.blockCount);
    const int64_t to_stride = packed ? blocks.blockLen : whole_blocks(padding.left + blocks.blockLen + padding.right) + blocks.dstStride * data_block;
    transfer_padded<sizeof(T)>(copy_operand(dst), bytes_at(start_of(src)), {blocks.blockLen, blocks.blockCount, to_stride, blocks.blockLen + blocks.srcStride}, padding);
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
__SIMT_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& blocks) {
    using namespace __simtbox;
    check_row_count(blocks.blockCount);
    require(blocks.blockLen % sizeof(T) == 0, "a copy's length counts bytes, and must be a whole number of elements");
    const int64_t from_stride = Mode == PaddingMode::Compact ? blocks.blockLen : whole_blocks(blocks.blockLen) + blocks.srcStride * data_block;
    transfer<pipe::copy_out>(bytes_at(start_of(dst)), copy_operand(src), {blocks.blockLen, blocks.blockCount, blocks.blockLen + blocks.dstStride, from_stride});
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
__SIMT_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& blocks, const DataCopyPadParams& pad) {
    using namespace __simtbox;
    DataCopyPad<T, Mode>(dst, src, DataCopyExtParams(blocks.blockCount, blocks.blockLen, blocks.srcStride, blocks.dstStride, 0),
                         DataCopyPadExtParams<T>(pad.isPad, pad.leftPadding, pad.rightPadding, as<T>(bits_of<T>(pad.paddingValue))));
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
__SIMT_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& blocks) {
    DataCopyPad<T, Mode>(dst, src, DataCopyExtParams(blocks.blockCount, blocks.blockLen, blocks.srcStride, blocks.dstStride, 0));
}

template <class T, TPosition = TPosition::MAX> __SIMT_INLINE void SetPadValue(T value) {
    __simtbox::copy_registers().padding = __simtbox::pattern_of(value);
    __simtbox::copy_registers().has_padding = true;
}

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    __SIMT_SHARED constexpr LoopModeParams() {}
    __SIMT_SHARED constexpr LoopModeParams(uint32_t inner, uint32_t outer, uint64_t inner_from, uint64_t inner_to, uint64_t outer_from, uint64_t outer_to)
        : loop1Size(inner), loop2Size(outer), loop1SrcStride(inner_from), loop1DstStride(inner_to), loop2SrcStride(outer_from), loop2DstStride(outer_to) {}

    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

__SIMT_INLINE void SetLoopModePara(const LoopModeParams& mode, DataCopyMVType direction) {
    using namespace __simtbox;
    const bool inward = direction == DataCopyMVType::OUT_TO_UB;
    const uint64_t ub_strides = (mode.loop1Size > 1) * select(inward, mode.loop1DstStride, mode.loop1SrcStride) |
                                (mode.loop2Size > 1) * select(inward, mode.loop2DstStride, mode.loop2SrcStride);
    require(ub_strides % data_block == 0, "the loop mode's strides in the UB must be multiples of 32 bytes", fault::misaligned);
    copy_registers().loops[inward][0] = {mode.loop1Size - 1, int64_t(mode.loop1DstStride), int64_t(mode.loop1SrcStride)};
    copy_registers().loops[inward][1] = {mode.loop2Size - 1, int64_t(mode.loop2DstStride), int64_t(mode.loop2SrcStride)};
}

__SIMT_INLINE void ResetLoopModePara(DataCopyMVType direction) {
    auto& [inner, outer] = __simtbox::copy_registers().loops[direction == DataCopyMVType::OUT_TO_UB];
    inner.repeats = outer.repeats = 0;
}

template <class T> __SIMT_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t count, __simtbox::exactly<T> value) {
    using namespace __simtbox;
    constexpr uint64_t longest = 1 << 30;
    const uint64_t size = bytes_of<T>(count);
    mark(tensor_event::copy_begins);
    for (uint64_t done = 0; done < size; done += longest) {
        queue_fill(pipe::copy_out, bytes_at(start_of(dst)) + done, pattern_of(value), {uint32_t(at_most(size - done, longest))});
    }
}
template <class T> __SIMT_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, __simtbox::exactly<T> value) { Fill<T>(dst, count, value); }
template <class T> __SIMT_INLINE void InitOutput(const GlobalTensor<T>& dst, uint32_t count, __simtbox::exactly<T> value = {}) { Fill<T>(dst, count, value); }

}  // namespace AscendC
