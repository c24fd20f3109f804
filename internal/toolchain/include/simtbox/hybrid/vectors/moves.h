// Operations that fill tensors, or move their elements about.
#pragma once

#include "arithmetic.h"

namespace AscendC {

struct BrcbRepeatParams {
    __SIMT_SHARED constexpr BrcbRepeatParams() {}
    __SIMT_SHARED constexpr BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}
    uint16_t dstBlkStride = 1, dstRepStride = 8;
};

struct GatherRepeatParams {
    __SIMT_SHARED constexpr GatherRepeatParams() {}
    __SIMT_SHARED constexpr GatherRepeatParams(uint8_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    uint16_t dstRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

}  // namespace AscendC

namespace __simtbox::vectors {

template <class T> constexpr uint32_t per_block = data_block / sizeof(T);

template <class T> __SIMT_INLINE T* at_byte(T* start, uint32_t offset) { return reinterpret_cast<T*>(uintptr_t(start) + offset); }

struct progression {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T first, T step) {
        return T(widened(first) + decltype(widened(step))(index) * widened(step));
    }
};

struct gathering {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T* from, uint32_t* offsets) { return *at_byte(from, offsets[index]); }
};

struct block_gathering {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T* from, uint32_t* offsets) {
        const uint32_t offset = offsets[index / per_block<T>];
        require(offset % data_block == 0, "each offset of Gatherb must be a multiple of 32 bytes", fault::misaligned);
        return at_byte(from, offset)[index % per_block<T>];
    }
};

template <class T> struct scattered {
    T* start;
    const uint32_t* offsets;
    __SIMT_INLINE void write(place at, T value) const { *at_byte(start, offsets[at.index]) = value; }
};

struct broadcasting {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T* from) { return from[index / per_block<T>]; }
};

struct interleaving {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T* even, T* odd) { return select(index % 2 == 0, even[index / 2], odd[index / 2]); }
};

// Every second element of two sources, one after the other.
struct deinterleaving {
    template <class T> static __SIMT_INLINE T of(uint32_t index, T* first, T* second, uint32_t length) {
        return 2 * index < length ? first[2 * index] : second[2 * index - length];
    }
};

template <class Form, class T>
__SIMT_INLINE void gather(const Form& form, const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                          uint32_t base) {
    form.template run<gathering>(form.template operand<0>(dst), position{}, at_byte(aligned_start(src), base), aligned_start(offsets));
}

template <class Form, class T>
__SIMT_INLINE void scatter(const Form& form, const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           uint32_t base) {
    form.template run<op::copy>(scattered<T>{at_byte(aligned_start(dst), base), aligned_start(offsets)}, form.template operand<1>(src));
}

// Writes eight whole blocks in each repeat, whatever the mask.
template <class Op, class T, class Params, class... From>
__SIMT_INLINE void fill_blocks(const LocalTensor<T>& dst, uint32_t repeats, const Params& params, From... from) {
    constexpr uint32_t lanes = repeat_bytes / sizeof(T);
    const strided<T> to{start_of(dst), {at_least<uint32_t>(params.dstBlkStride, 1), params.dstRepStride}};
    queue_repeats<Op, lanes>({repeats * lanes}, to, position{}, from...);
}

template <class T> __SIMT_INLINE void require_apart(const LocalTensor<T>& dst, uint32_t written, const T* from, uint32_t read, const char* rule) {
    require(!overlap(start_of(dst), written * sizeof(T), from, read * sizeof(T)), rule);
}

template <class T> __SIMT_INLINE void interleave(const LocalTensor<T>& dst, T* even, T* odd, uint32_t count, uint32_t half_taken) {
    require(count % 2 == 0, "the count of Interleave must be even");
    require_apart(dst, count, even, count, "a destination of Interleave must not overlap a source");
    require_apart(dst, count, odd, count, "a destination of Interleave must not overlap a source");
    by_count{count}.run<interleaving>(dense<T>{start_of(dst)}, position{half_taken * count}, even, odd);
}

template <class T> __SIMT_INLINE void deinterleave(const LocalTensor<T>& dst, uint32_t count, T* first, T* second, uint32_t length, uint32_t parity) {
    require(length % 2 == 0, "the count of DeInterleave must be even");
    require_apart(dst, count, first, length, "a destination of DeInterleave must not overlap a source");
    require_apart(dst, count, second, length, "a destination of DeInterleave must not overlap a source");
    by_count{count}.run<deinterleaving>(dense<T>{start_of(dst)}, position{}, first + parity, second + parity, length);
}

}  // namespace __simtbox::vectors

namespace AscendC {

template <class T> __SIMT_INLINE void Duplicate(const LocalTensor<T>& dst, const __simtbox::exactly<T>& scalarValue, uint32_t count) {
    using namespace __simtbox;
    if (count == 0) return;
    vectors::require_count(count);
    vectors::mark_selection<vectors::lanes_of<vectors::dense<T>>>({count});
    queue_fill(pipe::vector, vectors::aligned_start(dst), pattern_of(scalarValue), {uint32_t(bytes_of<T>(count))});
}

__SIMT_COUNT_FORM(Duplicate, (class T), (__SIMT_ONE_SOURCE(T, T)),
                  static_assert(!__simtbox::is_four_bit<T>, "simtbox duplicates a 4-bit element only from a scalar");
                  form.run<op::copy>(form.operand<0>(as_bits(dst)), single<__simtbox::bits_of<T>>{start_of(as_bits(src))}))

template <class T, bool isSetMask = true, class Mask>
__SIMT_INLINE void Duplicate(const LocalTensor<T>& dst, const __simtbox::exactly<T>& scalarValue, const Mask& mask, uint8_t repeatTime,
                             uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    using namespace __simtbox::vectors;
    compute<op::copy>(repeating<isSetMask>(mask, repeatTime, strides{dstBlockStride, dstRepeatStride}), as_bits(dst), __simtbox::bits(scalarValue));
}

#define __SIMT_PROGRESSION(name)                                                                                                       \
    __SIMT_COUNT_FORM(name, (class T), (const LocalTensor<T>& dst, __simtbox::exactly<T> firstValue, __simtbox::exactly<T> diffValue), \
                      compute<progression>(form, dst, position{}, firstValue, diffValue))
__SIMT_PROGRESSION(Arange)
__SIMT_PROGRESSION(ArithProgression)
#undef __SIMT_PROGRESSION

template <class T> __SIMT_INLINE void CreateVecIndex(const LocalTensor<T>& dst, __simtbox::exactly<T> firstValue, uint32_t count) {
    Arange(dst, firstValue, 1, count);
}

template <class T, class Mask>
__SIMT_INLINE void CreateVecIndex(const LocalTensor<T>& dst, __simtbox::exactly<T> firstValue, const Mask& mask, uint8_t repeatTime,
                                  uint16_t dstBlkStride, uint8_t dstRepStride) {
    using namespace __simtbox::vectors;
    compute<progression>(repeating<true>(mask, repeatTime, strides{dstBlkStride, dstRepStride}), dst, position{}, firstValue, T(1));
}

#define __SIMT_INDEXED_MOVE(name, function)                                                                                                         \
    __SIMT_COUNT_FORM(name, (class T), (__SIMT_ONE_SOURCE(T, T), const LocalTensor<uint32_t>& offsets, uint32_t baseAddr),                          \
                      function(form, as_bits(dst), as_bits(src), offsets, baseAddr))                                                                \
    template <class T, class Mask>                                                                                                                  \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), const LocalTensor<uint32_t>& offsets, uint32_t baseAddr, const Mask& mask, uint8_t repeatTime, \
                            uint16_t repStride) {                                                                                                   \
        using namespace __simtbox::vectors;                                                                                                         \
        function(repeating<true>(mask, repeatTime, strides{1, repStride}), as_bits(dst), as_bits(src), offsets, baseAddr);                          \
    }
__SIMT_INDEXED_MOVE(Gather, gather)
__SIMT_INDEXED_MOVE(Scatter, scatter)
#undef __SIMT_INDEXED_MOVE

template <class T>
__SIMT_INLINE void Gatherb(__SIMT_ONE_SOURCE(T, T), const LocalTensor<uint32_t>& offset, uint8_t repeatTime, const GatherRepeatParams& repeatParams) {
    using namespace __simtbox::vectors;
    fill_blocks<block_gathering>(as_bits(dst), repeatTime, repeatParams, aligned_start(as_bits(src)), aligned_start(offset));
}

template <class T> __SIMT_INLINE void Brcb(__SIMT_ONE_SOURCE(T, T), uint8_t repeatTime, const BrcbRepeatParams& repeatParams) {
    using namespace __simtbox::vectors;
    fill_blocks<broadcasting>(as_bits(dst), repeatTime, repeatParams, aligned_start(as_bits(src)));
}

template <class T> __SIMT_INLINE void Interleave(const LocalTensor<T>& dst0, __SIMT_TWO_SOURCES(T, T), uint32_t count) {
    using namespace __simtbox::vectors;
    const auto even = aligned_start(as_bits(src0)), odd = aligned_start(as_bits(src1));
    interleave(as_bits(dst0), even, odd, count, 0);
    interleave(as_bits(dst), even, odd, count, 1);
}

template <class T> __SIMT_INLINE void DeInterleave(const LocalTensor<T>& dst0, __SIMT_TWO_SOURCES(T, T), uint32_t count) {
    using namespace __simtbox::vectors;
    const auto first = aligned_start(as_bits(src0)), second = aligned_start(as_bits(src1));
    deinterleave(as_bits(dst0), count, first, second, count, 0);
    deinterleave(as_bits(dst), count, first, second, count, 1);
}

template <class T> __SIMT_INLINE void DeInterleave(const LocalTensor<T>& dst0, __SIMT_ONE_SOURCE(T, T), uint32_t srcCount) {
    using namespace __simtbox::vectors;
    const auto from = aligned_start(as_bits(src));
    deinterleave(as_bits(dst0), srcCount / 2, from, from, srcCount, 0);
    deinterleave(as_bits(dst), srcCount / 2, from, from, srcCount, 1);
}

}  // namespace AscendC
