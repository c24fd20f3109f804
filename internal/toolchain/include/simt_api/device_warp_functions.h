// Votes, shuffles and reductions among the active lanes of a warp.
#pragma once

#include "detail/imports.h"

__SIMT_INLINE uint32_t asc_activemask() { return __simt_active_mask(); }
__SIMT_INLINE uint32_t asc_ballot(int32_t predicate) { return __simt_ballot(predicate); }
__SIMT_INLINE int32_t asc_any(int32_t predicate) { return __simt_ballot(predicate) != 0; }
__SIMT_INLINE int32_t asc_all(int32_t predicate) { return __simt_ballot(predicate == 0) == 0; }

namespace __simtbox {

template <class T> constexpr bool can_shuffle = is_scalar<T> || is_pair<T> || __is_pointer(T);

// An integer narrower than int is promoted, as it would be by a set of overloads.
template <class T> using promoted = either<is_integer<T> && sizeof(T) < 4, int32_t, T>;

template <class T> constexpr bool can_reduce = (is_integer<T> && sizeof(T) <= 4) || is_one_of<T, float, half>;

}  // namespace __simtbox

#define __SIMT_SHUFFLE(name, import, Operand)                                                              \
    template <class T, class Value = __simtbox::promoted<T>>                                               \
    __SIMT_INLINE Value name(T var, Operand operand, int32_t width = warpSize)                             \
        __SIMT_REQUIRE(__simtbox::can_shuffle<T>,                                                          \
                       #name " takes a number, half2 or bfloat16x2_t; shuffle others member by member") { \
        const auto bits = __simtbox::bits(Value(var));                                                     \
        __simtbox::bits_of<Value> moved = import(uint32_t(bits), operand, width);                          \
        if constexpr (sizeof(Value) == 8) moved |= uint64_t(import(bits >> 32, operand, width)) << 32;     \
        return __simtbox::as<Value>(moved);                                                                \
    }
__SIMT_SHUFFLE(asc_shfl, __simt_shuffle, int32_t)
__SIMT_SHUFFLE(asc_shfl_up, __simt_shuffle_up, uint32_t)
__SIMT_SHUFFLE(asc_shfl_down, __simt_shuffle_down, uint32_t)
__SIMT_SHUFFLE(asc_shfl_xor, __simt_shuffle_xor, int32_t)
#undef __SIMT_SHUFFLE

namespace __simtbox {

// The tree of the reduce import, rounding to half at every level. Each active
// lane holds the sum of its aligned run of lanes, and adds that of the next run.
template <uint32_t Run = 1> __SIMT_INLINE half sum_halves(half sum, uint32_t lane, uint32_t active) {
    const uint32_t others = active & (((1u << Run) - 1) << ((lane ^ Run) & -Run));
    const half other = asc_shfl(sum, select(others != 0, uint32_t(__builtin_ctz(others | 1u << 31)), lane));
    sum = as<half>(select(others != 0, bits(sum + other), bits(sum)));
    if constexpr (2 * Run < warpSize) return sum_halves<2 * Run>(sum, lane, active);
    return sum;
}

template <uint32_t Op, class T> __SIMT_INLINE T reduce(T value) {
    if constexpr (!__is_same(T, half)) return as<T>(__simt_reduce(bits(value), Op));
    else if constexpr (Op == combine<half>::add) return sum_halves(value, __simt_lane_id(), __simt_active_mask());
    else return reduce<Op - combine<half>::add + combine<float>::add>(float(value));
}

}  // namespace __simtbox

#define __SIMT_REDUCTION(op)                                                                                    \
    template <class T, class Value = __simtbox::promoted<T>> __SIMT_INLINE Value asc_reduce_##op(T val)         \
        __SIMT_REQUIRE(__simtbox::can_reduce<T>, "asc_reduce_" #op " takes an int32_t, a uint32_t, a float or a half") { \
        return __simtbox::reduce<__simtbox::combine<Value>::op>(Value(val));                                    \
    }
__SIMT_REDUCTION(add) __SIMT_REDUCTION(min) __SIMT_REDUCTION(max)
#undef __SIMT_REDUCTION
