// Sorts, merges and TopK. Each is the work of one thread, within its destination, so none needs room of its own.
#pragma once

#include "arithmetic.h"
#include "ranks.h"
#include "settings.h"

namespace AscendC {

template <class T> struct MrgSortSrcList {
    __SIMT_INLINE MrgSortSrcList() {}
    __SIMT_INLINE MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third, const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1, src2, src3, src4;
};

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    __SIMT_SHARED constexpr MrgSort4Info() {}
    __SIMT_SHARED constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(suspends), validBit(valid), repeatTimes(repeats) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0, repeatTimes = 1;
};

struct TopKInfo { int32_t outter = 1, inner, n; };

}  // namespace AscendC

namespace __simtbox::vectors {

constexpr uint32_t sort_run = 32;

// A half's score has zeros above it.
struct record { uint32_t score, index; };
template <class T> __SIMT_INLINE T score_of(const record& of) { return *reinterpret_cast<const T*>(&of.score); }

template <class T> struct entry {
    T value;
    uint32_t index;
};

// The places that a sort can fill. Each row of results starts a stride after the last.
template <class T> struct records {
    record* start;
    uint32_t stride;

    __SIMT_INLINE entry<T> get(uint32_t at) const { return {score_of<T>(start[at]), start[at].index}; }
    __SIMT_INLINE void set(uint32_t at, entry<T> to) const { start[at] = {bits(to.value), to.index}; }
    __SIMT_INLINE void rename(uint32_t at, uint32_t index) const { start[at].index = index; }
    __SIMT_INLINE void next_row() { start += stride; }
};

// With no indices, equal values need no order.
template <class T, class Index> struct columns {
    T* values;
    Index* indices;
    uint32_t value_stride = 0, index_stride = 0;

    __SIMT_INLINE entry<T> get(uint32_t at) const { return {values[at], indices ? uint32_t(indices[at]) : 0}; }
    __SIMT_INLINE void set(uint32_t at, entry<T> to) const {
        values[at] = to.value;
        if (indices) indices[at] = to.index;
    }
    __SIMT_INLINE void rename(uint32_t at, Index index) const { indices[at] = index; }
    __SIMT_INLINE void next_row() { values += value_stride, indices += index_stride; }
};

// Rows of which the first `length` elements count. With `names`, a result gets its element's name for an index.
template <class T, class Index> struct unsorted {
    const T* values;
    const Index* names;
    uint32_t length, rows = 1, value_stride = 0, name_stride = 0;
};

// A heap whose root is the entry that comes last.
template <class T, class Places> struct heap {
    Places places;
    rank_of<T> flip;

    __SIMT_INLINE bool follows(entry<T> a, entry<T> b) const {
        const rank_of<T> of_a = sort_rank(a.value, flip), of_b = sort_rank(b.value, flip);
        return (of_a < of_b) | ((of_a == of_b) & (a.index > b.index));
    }

    __SIMT_INLINE void sink(entry<T> sinking, uint32_t at, uint32_t size) const {
        for (uint32_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
            child += follows(places.get(at_most(child + 1, size - 1)), places.get(child));
            const entry<T> rising = places.get(child);
            if (!follows(rising, sinking)) break;
            places.set(at, rising);
        }
        places.set(at, sinking);
    }
};

// Puts the first `kept` elements of each row in order.
template <class T, class Index, class Places> __SIMT_INLINE void sort_rows(Places to, unsorted<T, Index> from, uint32_t kept, bool ascends) {
    for (uint32_t row = 0; row < from.rows; ++row, to.next_row()) {
        const heap<T, Places> best{to, -rank_of<T>(ascends)};
        const T* values = from.values + row * from.value_stride;
        for (uint32_t at = kept; at-- > 0;) best.sink({values[at], at}, at, kept);
        for (uint32_t at = kept; at < from.length; ++at)
            if (best.follows(to.get(0), {values[at], at})) best.sink({values[at], at}, 0, kept);
        for (uint32_t size = kept - 1; size > 0; --size) {
            const entry<T> last = to.get(size);
            to.set(size, to.get(0));
            best.sink(last, 0, size);
        }
        if (from.names)
            for (uint32_t at = 0; at < kept; ++at) to.rename(at, from.names[row * from.name_stride + to.get(at).index]);
    }
}

template <class T, class Index, class Places> __SIMT_INLINE void queue_sort(Places to, unsorted<T, Index> from, uint32_t kept, bool ascends) {
    require_count(from.length * from.rows);
    if (kept != 0) queue_threads<sort_rows<T, Index, Places>>(dim3(1), to, from, kept, ascends);
}

__SIMT_INLINE void require_sort_apart(const void* to, uint32_t written, const void* from, uint32_t read) {
    require(!overlap(to, written, from, read) | !from, "the destination of a sort must not overlap its source");
}

template <class T>
__SIMT_INLINE void sort_records(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, uint32_t length,
                                uint32_t rows) {
    static_assert(is_one_of<T, half, float>, "the scores of records are half or float");
    const uint32_t count = length * rows;
    require_sort_apart(start_of(dst), count * sizeof(record), start_of(scores), count * sizeof(T));
    require_sort_apart(start_of(dst), count * sizeof(record), start_of(indices), count * sizeof(uint32_t));
    queue_sort(records<T>{reinterpret_cast<record*>(aligned_start(dst)), length},
               unsorted<T, uint32_t>{aligned_start(scores), aligned_start(indices), length, rows, length, length}, length, false);
}

template <class T, class Index>
__SIMT_INLINE void sort_columns(const LocalTensor<T>& dst, Index* indices, const LocalTensor<T>& src, const Index* names, uint32_t count,
                                bool descends) {
    require_sort_apart(start_of(dst), count * sizeof(T), start_of(src), count * sizeof(T));
    require_sort_apart(indices, count * sizeof(Index), names, count * sizeof(Index));
    queue_sort(columns<T, Index>{aligned_start(dst), indices}, unsorted<T, Index>{aligned_start(src), names, count}, count, !descends);
}

struct sorted_queues {
    const record* starts[4];
    uint32_t lengths[4], count;
};

// With `suspends`, the merge ends when any queue does.
template <class T> __SIMT_INLINE void merge_queues(record* to, sorted_queues from, uint32_t repeats, bool suspends, uint32_t* taken_of_each) {
    const uint32_t total = from.lengths[0] + from.lengths[1] + from.lengths[2] + from.lengths[3];
    for (uint32_t start = 0; start < repeats * total; start += total) {
        uint32_t taken[4] = {};
        for (uint32_t at = start; at < start + total; ++at) {
            uint32_t first = 0, best = 0, ended = 0;
            for (uint32_t queue = from.count; queue-- > 0;) {
                if (taken[queue] == from.lengths[queue]) {
                    ++ended;
                    continue;
                }
                const uint32_t head = sort_rank(score_of<T>(from.starts[queue][start + taken[queue]]), 0);
                first = select(head >= best, queue, first);
                best = at_least(best, head);
            }
            if (suspends && ended != 0) break;
            to[at] = from.starts[first][start + taken[first]++];
        }
        for (uint32_t queue = 0; queue < 4; ++queue) taken_of_each[queue] = taken[queue];
    }
}

// Both parts of records, written in the order of repeats, since either may replace them.
template <class T> struct extracted {
    T* values;
    uint32_t* indices;
    static __SIMT_INLINE entry<T> of(uint32_t index, const record* from) { return {score_of<T>(from[index]), from[index].index}; }
    __SIMT_INLINE void write(place at, entry<T> found) const { values[at.index] = found.value, indices[at.index] = found.index; }
};

struct finishing {
    int32_t* indices;
    uint32_t kept, stride;
    int32_t invalid;
    static __SIMT_INLINE bool of(uint32_t row, const bool* finished) { return finished[row]; }
    __SIMT_INLINE void write(place row, bool finished) const {
        for (uint32_t at = 0; finished && at < kept; ++at) indices[row.index * stride + at] = invalid;
    }
};

}  // namespace __simtbox::vectors

namespace AscendC {

template <class T> __SIMT_INLINE void Sort32(__SIMT_ONE_SOURCE(T, T), const LocalTensor<uint32_t>& index, uint32_t repeatTime) {
    __simtbox::vectors::sort_records(dst, src, index, __simtbox::vectors::sort_run, repeatTime);
}

template <class T, bool isFullSort>
__SIMT_INLINE void Sort(__SIMT_ONE_SOURCE(T, T), const LocalTensor<uint32_t>& index, const LocalTensor<T>&,
                        __simtbox::when<__simtbox::is_real_float<T>, uint32_t> repeatTime) {
    using namespace __simtbox::vectors;
    sort_records(dst, src, index, isFullSort ? sort_run * repeatTime : sort_run, isFullSort ? 1 : repeatTime);
}

// Each form comes with a scratch tensor, and without.
#define __SIMT_SORT_FORMS(types, parameters, indices, names)                                                                 \
    __SIMT_COUNT_FORM(Sort, (__SIMT_SPREAD types, bool = false, const SortConfig& config = DEFAULT_SORT_CONFIG), parameters, \
                      sort_columns(dst, indices, src, names, form.count, config.isDescend))                                  \
    __SIMT_COUNT_FORM(Sort, (__SIMT_SPREAD types, bool = false, const SortConfig& config = DEFAULT_SORT_CONFIG),             \
                      (__SIMT_SPREAD parameters, const LocalTensor<uint8_t>&), sort_columns(dst, indices, src, names, form.count, config.isDescend))
__SIMT_SORT_FORMS((class T), (__SIMT_ONE_SOURCE(T, T)), (uint32_t*)nullptr, (uint32_t*)nullptr)
__SIMT_SORT_FORMS((class T), (const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src), aligned_start(dstIndex),
                  (uint32_t*)nullptr)
__SIMT_SORT_FORMS((class T, class U),
                  (const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src, const LocalTensor<U>& srcIndex),
                  aligned_start(dstIndex), aligned_start(srcIndex))
#undef __SIMT_SORT_FORMS

template <class T> __SIMT_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    using namespace __simtbox::vectors;
    using __simtbox::require;
    require(params.validBit == 3 || params.validBit == 7 || params.validBit == 15, "the validBit of MrgSort must be 3, 7 or 15");
    const uint64_t addresses[] = {src.src1.GetPhyAddr(), src.src2.GetPhyAddr(), src.src3.GetPhyAddr(), src.src4.GetPhyAddr()};
    sorted_queues queues{{}, {}, uint32_t(__builtin_popcount(params.validBit))};
    bool repeats = params.validBit == 15 && !params.ifExhaustedSuspension;
    for (uint32_t i = 0; i < queues.count; ++i) {
        queues.starts[i] = reinterpret_cast<const record*>(addresses[i]);
        queues.lengths[i] = params.elementLengths[i];
        require(queues.lengths[i] == 0 || addresses[i] % sizeof(record) == 0, "each queue of MrgSort must start at a multiple of 8 bytes",
                __simtbox::fault::misaligned);
        repeats &= queues.lengths[i] == queues.lengths[0] && queues.starts[i] == queues.starts[0] + i * queues.lengths[0];
    }
    __simtbox::queue_threads<merge_queues<T>>(dim3(1), reinterpret_cast<record*>(aligned_start(dst)), queues,
                                              uint32_t(repeats ? params.repeatTimes : params.repeatTimes != 0),
                                              params.ifExhaustedSuspension, &__simtbox::vector_registers().results.merged[0]);
}

__SIMT_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
    const uint32_t* merged = __simtbox::vectors::awaited_results().merged;
    first = merged[0], second = merged[1], third = merged[2], fourth = merged[3];
}

template <class T, bool isExhaustedSuspension = false>
__SIMT_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList, const uint16_t elementCountList[4], uint32_t sortedNum[4],
                           uint16_t validBit, int32_t repeatTime) {
    MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
    if constexpr (isExhaustedSuspension) __builtin_memcpy(sortedNum, __simtbox::vectors::awaited_results().merged, 4 * sizeof(uint32_t));
}

// On the Ascend 950 scores need no preparation.
template <class T> __SIMT_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t) { concat = src; }

template <class T>
__SIMT_INLINE void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& sorted, uint32_t repeatTime) {
    using namespace __simtbox::vectors;
    require_count(repeatTime);
    queue_repeats<extracted<T>, sort_run>({repeatTime * sort_run}, extracted<T>{aligned_start(dstValue), aligned_start(dstIndex)}, position{},
                                          reinterpret_cast<const record*>(aligned_start(sorted)));
}

// These count elements of T, as an index into a tensor of records does.
template <class T> __SIMT_SHARED constexpr uint32_t GetSortLen(uint32_t elemCount) {
    return elemCount * (sizeof(__simtbox::vectors::record) / sizeof(T));
}
template <class T> __SIMT_SHARED constexpr uint32_t GetSortOffset(uint32_t elemOffset) { return GetSortLen<T>(elemOffset); }

#define __SIMT_TOP_TYPES \
    class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false, \
    TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig
#define __SIMT_TOP_TENSORS \
    const LocalTensor<T>&dstValue, const LocalTensor<int32_t>&dstIndex, const LocalTensor<T>&src, \
    const LocalTensor<int32_t>&srcIndex, const LocalTensor<bool>&finish

template <__SIMT_TOP_TYPES> __SIMT_INLINE void TopK(__SIMT_TOP_TENSORS, int32_t k, const TopkTiling&, const TopKInfo& info, bool isLargest = true) {
    using namespace __simtbox::vectors;
    __simtbox::require(1 <= k && k <= info.n && info.n <= info.inner && info.inner % sort_run == 0,
                       "TopK needs 1 <= k <= n <= inner, and inner a multiple of 32");
    constexpr bool pads = mode == TopKMode::TOPK_NORMAL;
    const uint32_t kept = k, rows = info.outter, inner = info.inner;
    const uint32_t value_stride = pads ? __simtbox::whole_blocks(kept * sizeof(T)) / sizeof(T) : kept;
    const uint32_t index_stride = pads ? __simtbox::whole_blocks(kept * 4) / 4 : kept;
    require_sort_apart(start_of(dstValue), rows * value_stride * sizeof(T), start_of(src), rows * inner * sizeof(T));
    queue_sort(columns<T, int32_t>{aligned_start(dstValue), aligned_start(dstIndex), value_stride, index_stride},
               unsorted<T, int32_t>{aligned_start(src), isInitIndex ? aligned_start(srcIndex) : nullptr, uint32_t(info.n), rows, inner,
                                    pads ? 0 : inner}, kept,
               config.order == TopKOrder::UNSET ? !isLargest : config.order == TopKOrder::SMALLEST);
    if constexpr (isHasfinish)
        by_count{rows}.run<finishing>(finishing{start_of(dstIndex), kept, index_stride, info.n}, position{},
                                      static_cast<const bool*>(start_of(finish)));
}

template <__SIMT_TOP_TYPES>
__SIMT_INLINE void TopK(__SIMT_TOP_TENSORS, const LocalTensor<uint8_t>&, int32_t k, const TopkTiling& tiling, const TopKInfo& info,
                        bool isLargest = true) {
    TopK<T, isInitIndex, isHasfinish, isReuseSrc, mode, config>(dstValue, dstIndex, src, srcIndex, finish, k, tiling, info, isLargest);
}
#undef __SIMT_TOP_TENSORS
#undef __SIMT_TOP_TYPES

}  // namespace AscendC
