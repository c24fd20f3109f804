// The kernel imports that the library calls. Package hostabi defines them.
#pragma once

#include "vector_types.h"

__SIMT_IMPORT("lane_id") uint32_t __simt_lane_id();
__SIMT_IMPORT("shared_window") uint32_t __simt_shared_window();
__SIMT_IMPORT("stack_base") uint32_t __simt_stack_base();
__SIMT_IMPORT("stack_size") uint32_t __simt_stack_size();
__SIMT_IMPORT("barrier") void __simt_barrier();
__SIMT_IMPORT("fence") void __simt_fence(uint32_t scope);
__SIMT_IMPORT("group_sync") void __simt_group_sync(uint32_t lanes);
__SIMT_IMPORT("active_mask") uint32_t __simt_active_mask();
__SIMT_IMPORT("ballot") uint32_t __simt_ballot(uint32_t predicate);
__SIMT_IMPORT("shuffle") uint32_t __simt_shuffle(uint32_t value, uint32_t lane, uint32_t width);
__SIMT_IMPORT("shuffle_up") uint32_t __simt_shuffle_up(uint32_t value, uint32_t distance, uint32_t width);
__SIMT_IMPORT("shuffle_down") uint32_t __simt_shuffle_down(uint32_t value, uint32_t distance, uint32_t width);
__SIMT_IMPORT("shuffle_xor") uint32_t __simt_shuffle_xor(uint32_t value, uint32_t mask, uint32_t width);
__SIMT_IMPORT("reduce") uint32_t __simt_reduce(uint32_t value, uint32_t op);
__SIMT_IMPORT("atomic") uint32_t __simt_atomic(uintptr_t address, uint32_t value, uint32_t op);
__SIMT_IMPORT("atomic64") uint64_t __simt_atomic64(uintptr_t address, uint64_t value, uint32_t op);
__SIMT_IMPORT("cache_hint") void __simt_cache_hint(uint32_t skip);
__SIMT_IMPORT("cache_invalidate") void __simt_cache_invalidate(uintptr_t address);
__SIMT_IMPORT("cache_invalidate_all") void __simt_cache_invalidate_all();
__SIMT_IMPORT("clock") uint64_t __simt_clock();
__SIMT_IMPORT("print") void __simt_print(uintptr_t format, uintptr_t arguments, uint32_t count);
__SIMT_IMPORT("assert_fail") void __simt_assert_fail(uintptr_t text);
__SIMT_IMPORT("warn") void __simt_warn(uintptr_t text);

namespace __simtbox {

__SIMT_INLINE uintptr_t address(const volatile void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// The op operand of reduce, atomic and atomic64 for each type.
template <class T> struct combine {
    static constexpr uint32_t add = 0, min = __is_signed(T) ? 1 : 3, max = min + 1, inc = 5, dec = 6;
};
template <uint32_t First> struct combine_floats {
    static constexpr uint32_t add = First, min = First + 1, max = First + 2;
};
template <> struct combine<float> : combine_floats<7> {};
template <> struct combine<half> : combine_floats<10> {};
template <> struct combine<bfloat16_t> : combine_floats<13> {};
template <> struct combine<half2> : combine_floats<16> {};
template <> struct combine<bfloat16x2_t> : combine_floats<19> {};

}  // namespace __simtbox
