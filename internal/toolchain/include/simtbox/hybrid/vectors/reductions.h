// Reductions. Sums of floats keep the chip's order, a tree that joins neighbours first. None uses its scratch tensor.
#pragma once

#include "arithmetic.h"
#include "ranks.h"

namespace AscendC {
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
}

namespace __simtbox::vectors {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

template <class Operand> using element_of = __decay(decltype(*Operand::start));
template <class Operand> constexpr bool is_dense = __is_same(Operand, dense<element_of<Operand>>);
template <class From> __SIMT_INLINE bool takes_part(const selection& chosen, place at) {
    return is_dense<From> ? at.index < chosen.count : chosen.has(at);
}

// Joins the values of each run of Width threads, neighbours first.
template <uint32_t Width, class T, class Join> __SIMT_INLINE T across(T value, const Join& join) {
    if constexpr (Width == 1) {
        return value;
    } else if constexpr (Width == warpSize && sizeof(T) == 4 && is_one_of<Join, op::add, op::max, op::min>) {
        return __is_same(Join, op::add) ? asc_reduce_add(value) : __is_same(Join, op::max) ? asc_reduce_max(value) : asc_reduce_min(value);
    } else {
        value = across<Width / 2>(value, join);
        return join.of(value, asc_shfl_xor(value, Width / 2));
    }
}

// Adds halves that are held as floats, which spares each level of a tree two conversions. A small sum is exact.
struct half_add {
    saturation set;

    __SIMT_INLINE float of(float a, float b) const {
        constexpr int dropped = half::__format::dropped;
        const float sum = as<float>(drop_bits<rounding::rn, dropped>(bits(a + b), false) << dropped) * 0x1p112f * 0x1p-112f;
        return has(set, saturation::floats) ? casts::within_range_of<half>(sum, false) : sum;
    }
};

// The elements of a source that take part, as the terms of a sum of type T.
template <class T, class From> struct terms {
    static_assert(!is_narrow<T> || __is_same(T, half), "of the narrow floats, only half can be summed");
    using sum = either<__is_same(T, half), float, T>;

    From from;
    selection chosen;
    saturation set;

    __SIMT_INLINE auto adder() const {
        if constexpr (__is_same(T, half)) return half_add{set};
        else return op::add{};
    }

    template <uint32_t Count, bool Checks = true> __SIMT_INLINE sum tree(uint32_t first) const {
        if constexpr (Count > 1) {
            return adder().of(tree<Count / 2, Checks>(first), tree<Count / 2, Checks>(first + Count / 2));
        } else {
            const place at = place_of<lanes_of<From>>(first);
            if (Checks && !takes_part<From>(chosen, at)) return 0;
            return *from.address(at);
        }
    }

    // The same, over the sums of each lane in all the repeats.
    template <uint32_t Count> __SIMT_INLINE sum tree_of_lanes(uint32_t lane) const {
        if constexpr (Count > 1) return adder().of(tree_of_lanes<Count / 2>(lane), tree_of_lanes<Count / 2>(lane + Count / 2));
        sum total = -sum(0);
        for (uint32_t first = 0; first < chosen.count; first += lanes_of<From>) total = adder().of(total, tree<1>(first + lane));
        return total;
    }
};

// With `folds`, the repeats are first added lane by lane.
template <class T, class From> __SIMT_INLINE void sum_all(T* to, T* also, From from, selection chosen, saturation set, bool folds) {
    constexpr uint32_t share = lanes_of<From> / warpSize, run = is_dense<From> && sizeof(T) == 4 ? 16 : 8;
    const terms<T, From> of{from, chosen, set};
    // The tree goes on over the rounds. It keeps a sum for each bit that is set in their count.
    typename terms<T, From>::sum sum, waiting[24];
    uint32_t rounds = 0;
    for (; rounds * run * warpSize < (folds ? 1 : chosen.count); ++rounds) {
        const uint32_t first = (rounds * warpSize + threadIdx.x) * run;
        if (folds) sum = of.template tree_of_lanes<share>(threadIdx.x * share);
        else if (is_dense<From> && first + run <= chosen.count) sum = of.template tree<run, false>(first);
        else sum = first < chosen.count ? of.template tree<run>(first) : 0;
        sum = across<warpSize>(sum, of.adder());
        uint32_t level = 0;
        for (; rounds >> level & 1; ++level) sum = of.adder().of(waiting[level], sum);
        waiting[level] = sum;
    }
    asc_syncthreads();
    if (threadIdx.x != 0) return;
    for (uint32_t rest = rounds & (rounds - 1); rest != 0; rest &= rest - 1) sum = of.adder().of(waiting[__builtin_ctz(rest)], sum);
    *to = *also = T(sum);
}

template <class T> struct extreme {
    T value;
    uint32_t index;
};

// The first of the greatest or least elements that a run of Width threads has. Each has `count`, a step apart.
template <uint32_t Width, class From, class T = element_of<From>>
__SIMT_INLINE extreme<T> find_extreme(const From& from, const selection& chosen, uint32_t first, uint32_t step, uint32_t count, bool least,
                                      bool with_index) {
    constexpr uint32_t nowhere = ~0u;
    const rank_of<T> flip = -rank_of<T>(least);
    rank_of<T> best = rank(pick(least, neutral<op::min, T>(), neutral<op::max, T>()), flip);
    for (uint32_t i = 0; i < count; ++i)
        if (const place at = place_of<lanes_of<From>>(first + i * step); takes_part<From>(chosen, at))
            best = op::max::of(best, rank(*from.address(at), flip));
    best = across<Width>(best, op::max{});
    if (!with_index) return {of_rank<T>(best, flip), 0};

    uint32_t index = nowhere;
    for (uint32_t i = count; i-- > 0;)
        if (const place at = place_of<lanes_of<From>>(first + i * step); takes_part<From>(chosen, at))
            index = select(rank(*from.address(at), flip) == best, at.index, index);
    index = across<Width>(index, op::min{});
    return {of_rank<T>(best, flip), select(index == nowhere, 0u, index)};
}

template <class T, class From> __SIMT_INLINE void extreme_of_all(T* to, From from, selection chosen, bool least, bool with_index) {
    const extreme<T> found = find_extreme<warpSize>(from, chosen, threadIdx.x, warpSize, (chosen.count + warpSize - 1) / warpSize, least, with_index);
    asc_syncthreads();
    if (threadIdx.x != 0) return;
    to[0] = found.value;
    if (with_index) to[1] = as<T>(bits_of<T>(found.index));
}

// What becomes of a group of neighbours in a repeat: their sum, or an extreme and its lane. Width threads have a Share each.
template <class To> struct group_sum {
    saturation set;

    template <uint32_t Width, uint32_t Share, class From> __SIMT_INLINE To of(const From& from, const selection& chosen, uint32_t first) const {
        const terms<To, From> all{from, chosen, set};
        return To(across<Width>(all.template tree<Share>(first), all.adder()));
    }
    __SIMT_INLINE void write(uint8_t* to, To sum) const { *reinterpret_cast<To*>(to) = sum; }
};

template <class T> struct group_extreme {
    bool least;
    ReduceOrder order;

    template <uint32_t Width, uint32_t Share, class From>
    __SIMT_INLINE extreme<T> of(const From& from, const selection& chosen, uint32_t first) const {
        return find_extreme<Width>(from, chosen, first, 1, Share, least, Width == warpSize && order != ReduceOrder::ORDER_ONLY_VALUE);
    }
    __SIMT_INLINE void write(uint8_t* to, extreme<T> found) const {
        const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
        const uint32_t lane = found.index % lanes_of<dense<T>>;
        if (order == ReduceOrder::ORDER_ONLY_INDEX) return void(*reinterpret_cast<uint32_t*>(to) = lane);
        reinterpret_cast<T*>(to)[index_first] = found.value;
        if (order != ReduceOrder::ORDER_ONLY_VALUE) reinterpret_cast<bits_of<T>*>(to)[!index_first] = lane;
    }
};

// The barriers let results replace the source.
template <uint32_t Group, uint32_t Share, class T, class Reducer>
__SIMT_INLINE void reduce_each_group(uint8_t* to, uint32_t result_bytes, uint32_t stride, strided<T> from, selection chosen, Reducer reducer) {
    constexpr uint32_t lanes = lanes_of<strided<T>>, width = Group / Share;
    for (uint32_t repeat = 0; repeat * lanes < chosen.count; ++repeat) {
        const auto result = reducer.template of<width, Share>(from, chosen, repeat * lanes + threadIdx.x * Share);
        asc_syncthreads();
        if (threadIdx.x % width == 0) reducer.write(to + (repeat * stride * (lanes / Group) + threadIdx.x / width) * result_bytes, result);
        asc_syncthreads();
    }
}

// A Group of 0 is a whole repeat.
template <ReduceType Type, uint32_t Group, bool SetsMask, class To, class T, class Mask>
__SIMT_INLINE void reduce_groups(const LocalTensor<To>& dst, const LocalTensor<T>& src, const Mask& mask, uint32_t repeats, uint32_t stride,
                                 strides step,
                                 ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
    static_assert(Type == ReduceType::SUM || __is_same(To, T), "the greatest or least element has its source's type");
    constexpr uint32_t lanes = repeat_bytes / sizeof(T), group = Group == 0 ? lanes : Group, share = at_most(lanes / warpSize, group);
    const selection chosen = selected<lanes, SetsMask>(mask, repeats);
    if (chosen.count == 0) return;
    const bool alone = Type == ReduceType::SUM || order == ReduceOrder::ORDER_ONLY_VALUE;
    const uint32_t result_bytes = alone ? sizeof(To) : order == ReduceOrder::ORDER_ONLY_INDEX ? 4 : 2 * sizeof(T);
    require((dst.GetPhyAddr() & (at_most(result_bytes * (lanes / group), data_block) - 1)) == 0,
            "a reduction's destination must start at a multiple of the size of one repeat's results, or of 32 bytes", fault::misaligned);
    mark_selection<lanes>(chosen);
    const auto queue = [&](auto reducer) __SIMT_INLINED {
        queue_threads<reduce_each_group<group, share, T, decltype(reducer)>>(dim3(lanes / share), reinterpret_cast<uint8_t*>(dst.GetPhyAddr()),
                                                                             result_bytes, stride,
                                                                             strided<T>{aligned_start(src), step}, chosen, reducer);
    };
    if constexpr (Type == ReduceType::SUM) queue(group_sum<To>{current_saturation()});
    else queue(group_extreme<T>{Type == ReduceType::MIN, order});
}

template <ReduceType Type, class T, class From>
__SIMT_INLINE void reduce_all(const LocalTensor<T>& dst, From from, selection chosen, bool counts, bool with_index = false) {
    if (chosen.count == 0) return;
    if constexpr (is_dense<From>) require_count(chosen.count);
    require_alignment(address_bits(from));
    require(dst.GetPhyAddr() % sizeof(T) == 0, "a reduction's destination must start at a multiple of its element's size", fault::misaligned);
    mark_selection<lanes_of<From>>(chosen);
    if constexpr (Type == ReduceType::SUM) {
        const bool folds = counts & (chosen.count * sizeof(T) - repeat_bytes <= 3 * repeat_bytes);
        queue_threads<sum_all<T, From>>(dim3(warpSize), start_of(dst), reinterpret_cast<T*>(&vector_registers().results.sum), from, chosen,
                                        current_saturation(), folds);
    } else {
        queue_threads<extreme_of_all<T, From>>(dim3(warpSize), start_of(dst), from, chosen, Type == ReduceType::MIN, with_index);
    }
}

}  // namespace __simtbox::vectors

namespace AscendC {

#define __SIMT_REDUCTION_FORMS(name, type, last, ...)                                                                                                  \
    template <class T, bool = true> __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), const LocalTensor<T>&, uint32_t count __SIMT_SPREAD_AFTER last) { \
        using namespace __simtbox::vectors;                                                                                                            \
        reduce_all<ReduceType::type>(dst, dense<T>{start_of(src)}, {count}, true __SIMT_SPREAD_AFTER(__VA_ARGS__));                                    \
    }                                                                                                                                                  \
    template <class T, class Mask>                                                                                                                     \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), const LocalTensor<T>&, const Mask& mask, uint32_t repeatTime,                                     \
                            uint32_t srcRepStride __SIMT_SPREAD_AFTER last) {                                                                          \
        using namespace __simtbox::vectors;                                                                                                            \
        reduce_all<ReduceType::type>(dst, strided<T>{start_of(src), {1, srcRepStride}}, selected<repeat_bytes / sizeof(T), true>(mask, repeatTime),    \
                                     __simtbox::vector_registers().mask_counts __SIMT_SPREAD_AFTER(__VA_ARGS__));                                      \
    }
__SIMT_REDUCTION_FORMS(ReduceSum, SUM, ())
__SIMT_REDUCTION_FORMS(ReduceMax, MAX, (bool calIndex = false), calIndex)
__SIMT_REDUCTION_FORMS(ReduceMin, MIN, (bool calIndex = false), calIndex)
#undef __SIMT_REDUCTION_FORMS

template <class T> __SIMT_INLINE T GetReduceRepeatSumSpr() {
    return __simtbox::as<T>(__simtbox::bits_of<T>(__simtbox::vectors::awaited_results().sum));
}
template <class T> __SIMT_INLINE T GetAccVal() { return GetReduceRepeatSumSpr<T>(); }

// Programs for several chips name these in branches that the Ascend 950 does not take.
template <class T, class... Index> __SIMT_INLINE void GetReduceRepeatMaxMinSpr(T&, Index&...) {
    __simtbox::fail(__simtbox::fault::unsupported,
                    "the Ascend 950 has no GetReduceRepeatMaxMinSpr or GetReduceMaxMinCount; read the reduction's destination");
}
template <class T, class... Index> __SIMT_INLINE void GetReduceMaxMinCount(T& value, Index&... index) { GetReduceRepeatMaxMinSpr(value, index...); }

#define __SIMT_GROUP_STRIDES uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride
#define __SIMT_REDUCE_GROUPS(type, group, ...)                                                          \
    __simtbox::vectors::reduce_groups<type, group, isSetMask>(dst, src, mask, repeatTime, dstRepStride, \
                                                              {srcBlkStride, srcRepStride} __SIMT_SPREAD_AFTER(__VA_ARGS__))

template <ReduceType type, class T, class U, bool isSetMask = true, class Mask>
__SIMT_INLINE void ReduceRepeat(__SIMT_ONE_SOURCE(T, U), const Mask& mask, uint32_t repeatTime, __SIMT_GROUP_STRIDES,
                                ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    __SIMT_REDUCE_GROUPS(type, 0, order);
}

template <ReduceType type, class T, class U, bool isSetMask = true, class Mask>
__SIMT_INLINE void ReduceDataBlock(__SIMT_ONE_SOURCE(T, U), const Mask& mask, uint32_t repeatTime, __SIMT_GROUP_STRIDES) {
    __SIMT_REDUCE_GROUPS(type, __simtbox::data_block / sizeof(U));
}

template <ReduceType type, class T, class U, bool isSetMask = true, class Mask>
__SIMT_INLINE void ReducePairElem(__SIMT_ONE_SOURCE(T, U), const Mask& mask, uint32_t repeatTime, __SIMT_GROUP_STRIDES) {
    static_assert(type == ReduceType::SUM, "ReducePairElem only adds");
    __SIMT_REDUCE_GROUPS(type, 2);
}

// The older names. Those for blocks and pairs take repeatTime before the mask.
#define __SIMT_WHOLE_REDUCTION(name, type)                                                                        \
    template <class T, bool isSetMask = true, class U, class Mask>                                                \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(U, T), const Mask& mask, uint32_t repeatTime, __SIMT_GROUP_STRIDES, \
                            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                 \
        __SIMT_REDUCE_GROUPS(ReduceType::type, 0, order);                                                         \
    }
#define __SIMT_PART_REDUCTION(name, type, group)                                                                    \
    template <class T, bool isSetMask = true, class Mask>                                                           \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), uint32_t repeatTime, const Mask& mask, __SIMT_GROUP_STRIDES) { \
        __SIMT_REDUCE_GROUPS(ReduceType::type, group);                                                              \
    }
__SIMT_WHOLE_REDUCTION(WholeReduceSum, SUM)
__SIMT_WHOLE_REDUCTION(WholeReduceMax, MAX)
__SIMT_WHOLE_REDUCTION(WholeReduceMin, MIN)
__SIMT_PART_REDUCTION(BlockReduceSum, SUM, __simtbox::data_block / sizeof(T))
__SIMT_PART_REDUCTION(BlockReduceMax, MAX, __simtbox::data_block / sizeof(T))
__SIMT_PART_REDUCTION(BlockReduceMin, MIN, __simtbox::data_block / sizeof(T))
__SIMT_PART_REDUCTION(PairReduceSum, SUM, 2)

template <class T, bool isSetMask = true>
__SIMT_INLINE void RepeatReduceSum(__SIMT_ONE_SOURCE(T, T), uint32_t repeatTime, int32_t mask, uint32_t, uint32_t srcBlkStride, uint32_t dstRepStride,
                                   uint32_t srcRepStride) {
    __SIMT_REDUCE_GROUPS(ReduceType::SUM, 0);
}
#undef __SIMT_PART_REDUCTION
#undef __SIMT_WHOLE_REDUCTION
#undef __SIMT_REDUCE_GROUPS
#undef __SIMT_GROUP_STRIDES

}  // namespace AscendC
