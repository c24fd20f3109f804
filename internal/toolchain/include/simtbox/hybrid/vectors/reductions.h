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

// The elements of a source that take part, as terms of a sum.
template <class Sum, class From> struct terms {
    From from;
    selection chosen;
    saturation set;

    __SIMT_INLINE Sum add(Sum a, Sum b) const { return saturated(op::add::of(a, b), set); }

    template <bool Checks> __SIMT_INLINE Sum term(uint32_t index) const {
        const place at = place_of<lanes_of<From>>(index);
        if constexpr (Checks)
            if (is_dense<From> ? index >= chosen.count : !chosen.has(at)) return Sum(0);
        return Sum(*from.address(at));
    }

    template <uint32_t Count, bool Checks = true> __SIMT_INLINE Sum tree(uint32_t first) const {
        if constexpr (Count == 1) return term<Checks>(first);
        else return add(tree<Count / 2, Checks>(first), tree<Count / 2, Checks>(first + Count / 2));
    }
};

// The tree over sums that come one after another. It keeps one for each bit that is set in their count.
template <class Sum> struct growing_tree {
    Sum partial[24];
    uint32_t count = 0;

    template <class Terms> __SIMT_INLINE void take(const Terms& of, Sum sum) {
        uint32_t level = 0;
        for (; count >> level & 1; ++level) sum = of.add(partial[level], sum);
        partial[level] = sum;
        ++count;
    }

    template <class Terms> __SIMT_INLINE Sum total(const Terms& of) const {
        Sum sum = partial[__builtin_ctz(count)];
        for (uint32_t rest = count & (count - 1); rest != 0; rest &= rest - 1) sum = of.add(partial[__builtin_ctz(rest)], sum);
        return sum;
    }
};

template <class Terms, class Sum> __SIMT_INLINE Sum across_warp(const Terms& of, Sum sum) {
    if constexpr (sizeof(Sum) == 4) return asc_reduce_add(sum);
    for (uint32_t distance = 1; distance < warpSize; distance *= 2) sum = of.add(sum, asc_shfl_xor(sum, distance));
    return sum;
}

// With `folds`, the repeats are first added lane by lane.
template <class T, class From> __SIMT_INLINE void sum_all(T* to, T* also, From from, selection chosen, saturation set, bool folds) {
    constexpr uint32_t lanes = lanes_of<From>, share = lanes / warpSize, run = sizeof(T) == 4 && is_dense<From> ? 16 : 8;
    const terms<T, From> of{from, chosen, set};
    T total;
    if (folds) {
        T sums[share];
        for (uint32_t i = 0; i < share; ++i) {
            sums[i] = of.template term<true>(threadIdx.x * share + i);
            for (uint32_t first = lanes; first < chosen.count; first += lanes) sums[i] = of.add(sums[i], of.template term<true>(first + threadIdx.x * share + i));
        }
        total = across_warp(of, terms<T, dense<T>>{{sums}, {share}, set}.template tree<share, false>(0));
    } else {
        growing_tree<T> rounds;
        for (uint32_t start = 0; start < chosen.count; start += run * warpSize) {
            const uint32_t first = start + threadIdx.x * run;
            T sum = 0;
            if (is_dense<From> && first + run <= chosen.count) sum = of.template tree<run, false>(first);
            else if (first < chosen.count) sum = of.template tree<run>(first);
            rounds.take(of, across_warp(of, sum));
        }
        total = rounds.total(of);
    }
    asc_syncthreads();
    if (threadIdx.x == 0) *to = *also = total;
}

// The first of the greatest or least elements so far.
template <class T> struct extreme {
    static constexpr uint32_t nowhere = ~0u;
    rank_of<T> best = 0;
    uint32_t index = nowhere;

    __SIMT_INLINE void meet(rank_of<T> other, uint32_t other_index) {
        const bool wins = (other > best) | ((other == best) & (other_index < index));
        best = select(wins, other, best);
        index = select(wins, other_index, index);
    }

    template <class From> __SIMT_INLINE T value(const From& from, bool least) const {
        if (index == nowhere) return pick(least, neutral<op::min, T>(), neutral<op::max, T>());
        return *from.address(place_of<lanes_of<From>>(index));
    }
};

template <class T, class From> __SIMT_INLINE void find_extreme(T* to, From from, selection chosen, bool least, bool with_index) {
    extreme<T> found;
    for (uint32_t index = threadIdx.x; index < chosen.count; index += warpSize) {
        const place at = place_of<lanes_of<From>>(index);
        if (is_dense<From> || chosen.has_lane(at.lane)) found.meet(rank(*from.address(at), -rank_of<T>(least)), index);
    }
    for (uint32_t distance = 1; distance < warpSize; distance *= 2) found.meet(asc_shfl_xor(found.best, distance), asc_shfl_xor(found.index, distance));
    asc_syncthreads();
    if (threadIdx.x != 0) return;
    to[0] = found.value(from, least);
    if (with_index) to[1] = as<T>(bits_of<T>(select(found.index == found.nowhere, 0u, found.index)));
}

// What becomes of a group of neighbours in a repeat: their sum, or an extreme and its lane.
template <class Sum, class T, uint32_t Group> struct group_sum {
    saturation set;

    __SIMT_INLINE Sum of(const strided<T>& from, const selection& chosen, uint32_t first) const {
        constexpr uint32_t run = Group < 8 ? Group : 8;
        const terms<Sum, strided<T>> all{from, chosen, set};
        if constexpr (run == Group) return all.template tree<run>(first);
        growing_tree<Sum> runs;
        for (uint32_t i = 0; i < Group; i += run) runs.take(all, all.template tree<run>(first + i));
        return runs.total(all);
    }
    __SIMT_INLINE void write(uint8_t* to, Sum sum) const { *reinterpret_cast<Sum*>(to) = sum; }
};

template <class T, uint32_t Group> struct group_extreme {
    bool least;
    ReduceOrder order;
    struct result { T value; uint32_t lane; };

    __SIMT_INLINE result of(const strided<T>& from, const selection& chosen, uint32_t first) const {
        extreme<T> found;
        for (uint32_t index = first; index < first + Group; ++index) {
            const place at = place_of<lanes_of<strided<T>>>(index);
            if (chosen.has(at)) found.meet(rank(*from.address(at), -rank_of<T>(least)), index);
        }
        return {found.value(from, least), select(found.index == found.nowhere, 0u, found.index - first)};
    }
    __SIMT_INLINE void write(uint8_t* to, result found) const {
        const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
        if (order == ReduceOrder::ORDER_ONLY_INDEX) return void(*reinterpret_cast<uint32_t*>(to) = found.lane);
        reinterpret_cast<T*>(to)[index_first] = found.value;
        if (order != ReduceOrder::ORDER_ONLY_VALUE) reinterpret_cast<bits_of<T>*>(to)[!index_first] = found.lane;
    }
};

// A thread takes a group. All read before any writes, since the results often replace the source.
template <uint32_t Group, class T, class Reducer>
__SIMT_INLINE void reduce_each_group(uint8_t* to, uint32_t result_bytes, uint32_t stride, strided<T> from, selection chosen, Reducer reducer) {
    constexpr uint32_t lanes = lanes_of<strided<T>>, per_repeat = lanes / Group;
    const uint32_t repeats = (chosen.count + lanes - 1) / lanes;
    for (uint32_t start = 0; start < repeats * per_repeat; start += warpSize) {
        const place at = place_of<per_repeat>(start + threadIdx.x);
        // With no stride, the last repeat's results are those that stay.
        const bool live = (at.repeat < repeats) & ((stride != 0) | (at.repeat + 1 == repeats));
        decltype(reducer.of(from, chosen, 0)) result{};
        if (live) result = reducer.of(from, chosen, at.index * Group);
        asc_syncthreads();
        if (live) reducer.write(to + (at.repeat * stride * per_repeat + at.lane) * result_bytes, result);
    }
}

// A Group of 0 is a whole repeat.
template <ReduceType Type, uint32_t Group, bool SetsMask, class To, class T, class Mask>
__SIMT_INLINE void reduce_groups(const LocalTensor<To>& dst, const LocalTensor<T>& src, const Mask& mask, uint32_t repeats, uint32_t stride, strides step,
                                 ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
    static_assert(Type == ReduceType::SUM || __is_same(To, T), "the greatest or least element has its source's type");
    constexpr uint32_t lanes = repeat_bytes / sizeof(T), group = Group == 0 ? lanes : Group;
    const selection chosen = selected<lanes, SetsMask>(mask, repeats);
    if (chosen.count == 0) return;
    const bool alone = Type == ReduceType::SUM || order == ReduceOrder::ORDER_ONLY_VALUE;
    const uint32_t result_bytes = alone ? sizeof(To) : order == ReduceOrder::ORDER_ONLY_INDEX ? 4 : 2 * sizeof(T);
    require((dst.GetPhyAddr() & (at_most(result_bytes * (lanes / group), data_block) - 1)) == 0,
            "a reduction's destination must start at a multiple of the size of one repeat's results, or of 32 bytes", fault::misaligned);
    const auto queue = [&](auto reducer) __attribute__((always_inline, nodebug)) {
        queue_threads<reduce_each_group<group, T, decltype(reducer)>>(dim3(warpSize), reinterpret_cast<uint8_t*>(dst.GetPhyAddr()), result_bytes, stride,
                                                                      strided<T>{aligned_start(src), step}, chosen, reducer);
    };
    if constexpr (Type == ReduceType::SUM) queue(group_sum<To, T, group>{current_saturation()});
    else queue(group_extreme<T, group>{Type == ReduceType::MIN, order});
}

template <ReduceType Type, class T, class From>
__SIMT_INLINE void reduce_all(const LocalTensor<T>& dst, From from, selection chosen, bool counts, bool with_index = false) {
    if (chosen.count == 0) return;
    if constexpr (is_dense<From>) require_count(chosen.count);
    require_alignment(address_bits(from));
    require(dst.GetPhyAddr() % sizeof(T) == 0, "a reduction's destination must start at a multiple of its element's size", fault::misaligned);
    if constexpr (Type == ReduceType::SUM) {
        const bool folds = counts & (chosen.count * sizeof(T) - repeat_bytes <= 3 * repeat_bytes);
        queue_threads<sum_all<T, From>>(dim3(warpSize), start_of(dst), reinterpret_cast<T*>(&vector_registers().results.sum), from, chosen, current_saturation(), folds);
    } else {
        queue_threads<find_extreme<T, From>>(dim3(warpSize), start_of(dst), from, chosen, Type == ReduceType::MIN, with_index);
    }
}

}  // namespace __simtbox::vectors

namespace AscendC {

#define __SIMT_REDUCTION_FORMS(name, type, last, ...)                                                                                        \
    template <class T, bool = true> __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), const LocalTensor<T>&, uint32_t count __SIMT_SPREAD_AFTER last) { \
        using namespace __simtbox::vectors;                                                                                                  \
        reduce_all<ReduceType::type>(dst, dense<T>{start_of(src)}, {count}, true __SIMT_SPREAD_AFTER(__VA_ARGS__));               \
    }                                                                                                                                        \
    template <class T, class Mask>                                                                                                           \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), const LocalTensor<T>&, const Mask& mask, uint32_t repeatTime, uint32_t srcRepStride __SIMT_SPREAD_AFTER last) { \
        using namespace __simtbox::vectors;                                                                                                  \
        reduce_all<ReduceType::type>(dst, strided<T>{start_of(src), {1, srcRepStride}}, selected<repeat_bytes / sizeof(T), true>(mask, repeatTime), \
                                     __simtbox::vector_registers().mask_counts __SIMT_SPREAD_AFTER(__VA_ARGS__));                            \
    }
__SIMT_REDUCTION_FORMS(ReduceSum, SUM, ())
__SIMT_REDUCTION_FORMS(ReduceMax, MAX, (bool calIndex = false), calIndex)
__SIMT_REDUCTION_FORMS(ReduceMin, MIN, (bool calIndex = false), calIndex)
#undef __SIMT_REDUCTION_FORMS

template <class T> __SIMT_INLINE T GetReduceRepeatSumSpr() { return __simtbox::as<T>(__simtbox::bits_of<T>(__simtbox::vectors::awaited_results().sum)); }
template <class T> __SIMT_INLINE T GetAccVal() { return GetReduceRepeatSumSpr<T>(); }

// Programs for several chips name these in branches that the Ascend 950 does not take.
template <class T, class... Index> __SIMT_INLINE void GetReduceRepeatMaxMinSpr(T&, Index&...) {
    __simtbox::fail(__simtbox::fault::unsupported, "the Ascend 950 has no GetReduceRepeatMaxMinSpr or GetReduceMaxMinCount; read the reduction's destination");
}
template <class T, class... Index> __SIMT_INLINE void GetReduceMaxMinCount(T& value, Index&... index) { GetReduceRepeatMaxMinSpr(value, index...); }

#define __SIMT_GROUP_STRIDES uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride
#define __SIMT_REDUCE_GROUPS(type, group, ...) \
    __simtbox::vectors::reduce_groups<type, group, isSetMask>(dst, src, mask, repeatTime, dstRepStride, {srcBlkStride, srcRepStride} __SIMT_SPREAD_AFTER(__VA_ARGS__))

template <ReduceType type, class T, class U, bool isSetMask = true, class Mask>
__SIMT_INLINE void ReduceRepeat(__SIMT_ONE_SOURCE(T, U), const Mask& mask, uint32_t repeatTime, __SIMT_GROUP_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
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
#define __SIMT_WHOLE_REDUCTION(name, type)                                                                                                          \
    template <class T, bool isSetMask = true, class U, class Mask>                                                                                  \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(U, T), const Mask& mask, uint32_t repeatTime, __SIMT_GROUP_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) { \
        __SIMT_REDUCE_GROUPS(ReduceType::type, 0, order);                                                                                           \
    }
#define __SIMT_PART_REDUCTION(name, type, group)                                                                      \
    template <class T, bool isSetMask = true, class Mask>                                                             \
    __SIMT_INLINE void name(__SIMT_ONE_SOURCE(T, T), uint32_t repeatTime, const Mask& mask, __SIMT_GROUP_STRIDES) {   \
        __SIMT_REDUCE_GROUPS(ReduceType::type, group);                                                                \
    }
__SIMT_WHOLE_REDUCTION(WholeReduceSum, SUM)
__SIMT_WHOLE_REDUCTION(WholeReduceMax, MAX)
__SIMT_WHOLE_REDUCTION(WholeReduceMin, MIN)
__SIMT_PART_REDUCTION(BlockReduceSum, SUM, __simtbox::data_block / sizeof(T))
__SIMT_PART_REDUCTION(BlockReduceMax, MAX, __simtbox::data_block / sizeof(T))
__SIMT_PART_REDUCTION(BlockReduceMin, MIN, __simtbox::data_block / sizeof(T))
__SIMT_PART_REDUCTION(PairReduceSum, SUM, 2)

template <class T, bool isSetMask = true>
__SIMT_INLINE void RepeatReduceSum(__SIMT_ONE_SOURCE(T, T), uint32_t repeatTime, int32_t mask, uint32_t, uint32_t srcBlkStride, uint32_t dstRepStride, uint32_t srcRepStride) {
    __SIMT_REDUCE_GROUPS(ReduceType::SUM, 0);
}
#undef __SIMT_PART_REDUCTION
#undef __SIMT_WHOLE_REDUCTION
#undef __SIMT_REDUCE_GROUPS
#undef __SIMT_GROUP_STRIDES

}  // namespace AscendC
