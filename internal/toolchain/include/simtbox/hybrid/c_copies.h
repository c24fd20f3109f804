// The C API's copies. Their lengths are in bytes, and their strides run from start to start.
#pragma once

#include "copies.h"
#include "flags.h"

enum class asc_load_l2_cache_mode : uint8_t { NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_KEEP = 4, NOTALLOC_CLEAN, NOTALLOC_DROP };
enum class asc_store_l2_cache_mode : uint8_t { NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_CLEAN = 4 };

union asc_ndim_pad_count_config {
    uint64_t config = 0;
    struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count, loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
    };
};

namespace __simtbox {

__SIMT_INLINE rows one_row_of_blocks(uint32_t size) {
    require(size % data_block == 0, "this copy's size must be a multiple of 32 bytes: use the long form of asc_copy_gm2ub_align or asc_copy_ub2gm_align",
            fault::misaligned);
    return {size};
}

// Rows in the UB are either packed or start on blocks.
__SIMT_INLINE void check_rows_in_ub(uint32_t count, uint32_t length, uint32_t stride) {
    check_row_count(count);
    require((count <= 1) | (stride == length) | (stride % data_block == 0), "a copy's stride in the UB must be its length, or a multiple of 32 bytes", fault::misaligned);
}

template <class T> constexpr uint32_t size_of_pointee = sizeof(either<__is_void(T), char, T>);

}  // namespace __simtbox

template <class T, class CacheMode>
__SIMT_INLINE void asc_copy_gm2ub_align(T* dst, const void* src, uint16_t count, uint32_t length, uint8_t left, uint8_t right, bool pads_with_value, CacheMode,
                                        uint64_t src_stride, uint32_t dst_stride) {
    using namespace __simtbox;
    constexpr uint32_t size = size_of_pointee<T>;
    check_rows_in_ub(count, length, dst_stride);
    const bool packed = (dst_stride == length) & (left + right == 0);
    transfer_padded<size>(aligned_in_ub(dst), bytes_at(src), {length, count, dst_stride, int64_t(src_stride)},
                          {left * size, right * size, packed, pads_with_value, copy_registers().padding});
}

template <class CacheMode>
__SIMT_INLINE void asc_copy_ub2gm_align(void* dst, const void* src, uint16_t count, uint32_t length, CacheMode, uint64_t dst_stride, uint32_t src_stride) {
    using namespace __simtbox;
    check_rows_in_ub(count, length, src_stride);
    transfer<pipe::copy_out>(bytes_at(dst), aligned_in_ub(src), {length, count, int64_t(dst_stride), src_stride});
}

__SIMT_INLINE void asc_copy_gm2ub(void* dst, const void* src, uint16_t count, uint16_t length, uint16_t src_stride, uint16_t dst_stride) {
    asc_copy_gm2ub_align(dst, src, count, length, 0, 0, false, 0, src_stride, dst_stride);
}
__SIMT_INLINE void asc_copy_ub2gm(void* dst, const void* src, uint16_t count, uint16_t length, uint16_t dst_stride, uint16_t src_stride) {
    asc_copy_ub2gm_align(dst, src, count, length, 0, dst_stride, src_stride);
}

// This one counts blocks, and has gaps.
__SIMT_INLINE void asc_copy_ub2ub(void* dst, const void* src, uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap) {
    using namespace __simtbox;
    transfer<pipe::vector>(aligned_in_ub(dst), aligned_in_ub(src), rows_of_blocks(count, length, src_gap, dst_gap));
}

#define __SIMT_SHORT_COPY(name, on, to, from)                                                      \
    __SIMT_INLINE void name(void* dst, const void* src, uint32_t size) {                           \
        using namespace __simtbox;                                                                 \
        transfer<pipe::on>(to(dst), from(src), one_row_of_blocks(size));                           \
    }                                                                                              \
    __SIMT_INLINE void name##_sync(void* dst, const void* src, uint32_t size) { name(dst, src, size), __simtbox::pipe_barrier(__simtbox::pipe::all); }
__SIMT_SHORT_COPY(asc_copy_gm2ub, copy_in, aligned_in_ub, bytes_at)
__SIMT_SHORT_COPY(asc_copy_gm2ub_align, copy_in, aligned_in_ub, bytes_at)
__SIMT_SHORT_COPY(asc_copy_ub2gm, copy_out, bytes_at, aligned_in_ub)
__SIMT_SHORT_COPY(asc_copy_ub2gm_align, copy_out, bytes_at, aligned_in_ub)
__SIMT_SHORT_COPY(asc_copy_ub2ub, vector, aligned_in_ub, aligned_in_ub)
#undef __SIMT_SHORT_COPY

template <class T> __SIMT_INLINE void asc_set_copy_pad_val(T value) { AscendC::SetPadValue(value); }
__SIMT_INLINE void asc_set_gm2ub_pad(uint32_t bits) { AscendC::SetPadValue(bits); }

#define __SIMT_LOOP_STRIDES(direction, inward, number)                                                   \
    __SIMT_INLINE void asc_set_##direction##_loop##number##_stride(uint64_t src_stride, uint64_t dst_stride) { \
        __simtbox::copy_loop& loop = __simtbox::copy_registers().loops[inward][number - 1];              \
        loop.from = src_stride, loop.to = dst_stride;                                                    \
    }
#define __SIMT_LOOPS(direction, inward)                                                                  \
    __SIMT_LOOP_STRIDES(direction, inward, 1) __SIMT_LOOP_STRIDES(direction, inward, 2)                  \
    __SIMT_INLINE void asc_set_##direction##_loop_size(uint32_t inner_count, uint32_t outer_count) {     \
        auto& [inner, outer] = __simtbox::copy_registers().loops[inward];                                \
        inner.repeats = inner_count - 1, outer.repeats = outer_count - 1;                                \
    }
__SIMT_LOOPS(gm2ub, true) __SIMT_LOOPS(ub2gm, false)
#undef __SIMT_LOOPS
#undef __SIMT_LOOP_STRIDES

#define __SIMT_DIMENSION(d)                                                                              \
    __SIMT_INLINE void asc_set_ndim_loop##d##_stride(uint64_t dst_stride, uint64_t src_stride) {         \
        __simtbox::copy_registers().to_strides[d] = dst_stride;                                          \
        __simtbox::copy_registers().from_strides[d] = src_stride;                                        \
    }
__SIMT_DIMENSION(0) __SIMT_DIMENSION(1) __SIMT_DIMENSION(2) __SIMT_DIMENSION(3) __SIMT_DIMENSION(4)
#undef __SIMT_DIMENSION

__SIMT_INLINE void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& counts) { __simtbox::copy_registers().border_sizes = counts.config; }
template <class T> __SIMT_INLINE void asc_set_ndim_pad_value(T value) { __simtbox::copy_registers().border = __simtbox::pattern_of(value); }

template <class T, class CacheMode>
__SIMT_INLINE void asc_ndim_copy_gm2ub(T* dst, const void* src, uint32_t count0, uint32_t count1, uint32_t count2, uint32_t count3, uint32_t count4, uint8_t left,
                                       uint8_t right, bool pads_with_value, CacheMode) {
    using namespace __simtbox;
    constexpr int64_t size = size_of_pointee<T>;
    const copy_state& registers = copy_registers();
    const uint32_t counts[] = {count0, count1, count2, count3, count4};
    bordered_extent shape[max_dimensions];
    for (uint32_t d = 0; d < max_dimensions; ++d) {
        const uint32_t borders = d == 0 ? left | right << 8 : uint16_t(registers.border_sizes >> 16 * (d - 1));
        shape[d] = {{counts[d], registers.to_strides[d] * size, int64_t(registers.from_strides[d]) * size}, borders % 256, borders / 256};
    }
    transfer_bordered(bytes_at(dst), bytes_at(src), size, shape, pads_with_value, registers.border);
}
