// Cooperative groups. A group is the block, a tile of several warps, or a set of lanes of one warp.
#pragma once

#include "meetings.h"

namespace __simtbox {

// The lane of the set that has this many below it.
template <int Step = 16> __SIMT_INLINE uint32_t lane_of_rank(uint32_t lanes, uint32_t rank, uint32_t lane = 0) {
    lane += select(__popc(lanes & ((1u << (lane + Step)) - 1)) <= rank, Step, 0);
    if constexpr (Step > 1) return lane_of_rank<Step / 2>(lanes, rank, lane);
    return lane;
}

// The lanes of the set whose rank is at least the given one.
__SIMT_INLINE uint32_t from_rank(uint32_t lanes, uint32_t rank) {
    return select(rank < __popc(lanes), lanes & ~0u << lane_of_rank(lanes, rank), 0);
}

constexpr unsigned largest_block = 2048;

__SIMT_SHARED constexpr bool is_tile_size(unsigned size, unsigned largest) { return (size - 1 < largest) & ((size & (size - 1)) == 0); }

// The classes' constructors are not for programs.
struct group_maker {
    template <class Group, class... Arguments> static __SIMT_INLINE Group make(Arguments... arguments) { return Group(arguments...); }
};

}  // namespace __simtbox

namespace cooperative_groups {

enum class group_type : unsigned { thread_block_type, tiled_group_type, coalesced_group_type };

template <unsigned MaxBlockSize = 1024> struct alignas(8) block_tile_memory {
    static_assert(MaxBlockSize - 1 < __simtbox::largest_block && MaxBlockSize % warpSize == 0,
                  "block_tile_memory is for a multiple of 32 threads, up to 2048");
    // The five spare ones make it as large as on the chip.
    __simtbox::meeting __meetings[MaxBlockSize / warpSize + 5];
};

class thread_group {
public:
    __SIMT_INLINE group_type get_type() const { return __type; }
    __SIMT_INLINE unsigned long long num_threads() const { return __size; }
    __SIMT_INLINE unsigned long long size() const { return __size; }
    __SIMT_INLINE unsigned long long thread_rank() const { return __rank; }
    __SIMT_INLINE void sync() const {
        if (__type == group_type::thread_block_type) asc_syncthreads();
        else __sync_tile();
    }

    group_type __type;
    // Of a block or a wide tile, the lanes are those of this thread's warp.
    uint32_t __lanes, __size, __rank;
    // It is a constant in most kernels, which thereby lose the loop that waits.
    bool __is_wide = false;
    __simtbox::meeting* __meetings = nullptr;

protected:
    __SIMT_INLINE thread_group(group_type type, uint32_t lanes, uint32_t size, uint32_t rank)
        : __type(type), __lanes(lanes), __size(size), __rank(rank) {}

    __SIMT_INLINE void __sync_tile() const {
        if (!__is_wide) __simt_group_sync(__lanes);
        else if (__size == __simtbox::largest_block) asc_syncthreads();
        else __simtbox::meet(__meetings, __size, 0);
    }
};

class thread_block : public thread_group {
public:
    static __SIMT_INLINE void sync() { asc_syncthreads(); }
    static __SIMT_INLINE dim3 group_index() { return blockIdx; }
    static __SIMT_INLINE dim3 thread_index() { return threadIdx; }
    static __SIMT_INLINE dim3 dim_threads() { return blockDim; }
    static __SIMT_INLINE dim3 group_dim() { return blockDim; }
    static __SIMT_INLINE unsigned num_threads() { return __simtbox::threads_in_block(); }
    static __SIMT_INLINE unsigned size() { return num_threads(); }
    static __SIMT_INLINE unsigned thread_rank() { return __simtbox::rank_in_block(); }

private:
    friend __simtbox::group_maker;
    __SIMT_INLINE thread_block()
        : thread_group(group_type::thread_block_type, ~0u >> (32 - __simtbox::at_most(size() - (thread_rank() & ~31u), 32)), size(),
                       thread_rank()) {}
};

class tiled_group : public thread_group {
public:
    __SIMT_INLINE void sync() const { __sync_tile(); }

protected:
    friend __simtbox::group_maker;
    using thread_group::thread_group;
    __SIMT_INLINE tiled_group(uint32_t lanes, group_type type = group_type::tiled_group_type)
        : thread_group(type, lanes, __popc(lanes), __popc(lanes & lanemask_lt())) {}
};

// What coalesced groups and the tiles within a warp have in common.
class __voting_group : public tiled_group {
public:
    __SIMT_INLINE void sync() const { __simt_group_sync(__lanes); }
    __SIMT_INLINE int any(int predicate) const { return (asc_ballot(predicate) & __lanes) != 0; }
    // Unlike in asc_all, a member that is not active counts as false.
    __SIMT_INLINE int all(int predicate) const { return (asc_ballot(predicate) & __lanes) == __lanes; }

    uint32_t __meta_rank, __meta_size;

protected:
    __SIMT_INLINE __voting_group(group_type type, uint32_t lanes, uint32_t meta_rank, uint32_t meta_size)
        : tiled_group(lanes, type), __meta_rank(meta_rank), __meta_size(meta_size) {}
};

class coalesced_group : public __voting_group {
public:
    __SIMT_INLINE unsigned long long meta_group_rank() const { return __meta_rank; }
    __SIMT_INLINE unsigned long long meta_group_size() const { return __meta_size; }

    template <class T> __SIMT_INLINE T shfl(T var, int src_rank) const {
        return asc_shfl(var, __simtbox::lane_of_rank(__lanes, unsigned(src_rank) % __size));
    }
    template <class T> __SIMT_INLINE T shfl_up(T var, unsigned delta) const {
        return shfl(var, __rank - __simtbox::select(delta <= __rank, delta, 0));
    }
    template <class T> __SIMT_INLINE T shfl_down(T var, unsigned delta) const {
        return shfl(var, __rank + __simtbox::select(delta < __size - __rank, delta, 0));
    }
    __SIMT_INLINE unsigned ballot(int predicate) const {
        uint32_t by_rank = 0;
        for (uint32_t votes = asc_ballot(predicate) & __lanes; votes != 0; votes &= votes - 1) {
            by_rank |= 1u << __popc(__lanes & ~votes & (votes - 1));
        }
        return by_rank;
    }

private:
    friend __simtbox::group_maker;
    __SIMT_INLINE coalesced_group(uint32_t lanes, uint32_t meta_rank, uint32_t meta_size)
        : __voting_group(group_type::coalesced_group_type, lanes, meta_rank, meta_size) {}
};

template <unsigned Size> class __narrow_tile : public __voting_group {
public:
    static __SIMT_INLINE unsigned long long thread_rank() { return laneid() & (Size - 1); }

    template <class T> __SIMT_INLINE T shfl(T var, int src_rank) const { return asc_shfl(var, src_rank & (Size - 1), Size); }
    template <class T> __SIMT_INLINE T shfl_up(T var, unsigned delta) const { return asc_shfl_up(var, delta, Size); }
    template <class T> __SIMT_INLINE T shfl_down(T var, unsigned delta) const { return asc_shfl_down(var, delta, Size); }
    template <class T> __SIMT_INLINE T shfl_xor(T var, unsigned lane_mask) const { return asc_shfl_xor(var, lane_mask, Size); }
    __SIMT_INLINE unsigned ballot(int predicate) const { return (asc_ballot(predicate) & __lanes) >> __first_lane(); }

protected:
    __SIMT_INLINE __narrow_tile(__simtbox::meeting*, uint32_t meta_rank, uint32_t meta_size)
        : __voting_group(group_type::tiled_group_type, ~0u >> (32 - Size) << __first_lane(), meta_rank, meta_size) {}

private:
    static __SIMT_INLINE uint32_t __first_lane() { return laneid() & -Size; }
};

template <unsigned Size> class __wide_tile : public tiled_group {
public:
    static __SIMT_INLINE unsigned long long thread_rank() { return __simtbox::rank_in_block() & (Size - 1); }

    __SIMT_INLINE int any(int predicate) const { return __sum(asc_any(predicate)) != 0; }
    __SIMT_INLINE int all(int predicate) const { return !any(!predicate); }

    template <class T> __SIMT_INLINE T shfl(T var, int src_rank) const {
        using namespace __simtbox;
        const uint32_t source = src_rank & (Size - 1);
        if (__sum(asc_shfl(source, 0)) != source * (Size / warpSize)) {
            fail(fault::api_misuse, "all threads of a tile of more than 32 must give shfl the same rank");
        }
        // The source's warp brings the value, and the others bring 0.
        const uint64_t mine = select(source / warpSize == __rank / warpSize, uint64_t(bits(T(asc_shfl(var, source % warpSize)))), 0);
        uint64_t value = 0;
        for (uint32_t at = 0; at < 8 * sizeof(T); at += meeting_bits) value |= uint64_t(__sum(mine >> at & ((1u << meeting_bits) - 1))) << at;
        return as<T>(bits_of<T>(value));
    }

#define __SIMT_NARROW_ONLY __SIMT_REQUIRE(Size <= warpSize, "a tile of more than 32 threads has only sync, shfl, any and all")
    template <class T> __aicore__ T shfl_up(T var, unsigned delta) const __SIMT_NARROW_ONLY;
    template <class T> __aicore__ T shfl_down(T var, unsigned delta) const __SIMT_NARROW_ONLY;
    template <class T> __aicore__ T shfl_xor(T var, unsigned lane_mask) const __SIMT_NARROW_ONLY;
    __aicore__ unsigned ballot(int predicate) const __SIMT_NARROW_ONLY;
#undef __SIMT_NARROW_ONLY

    uint32_t __meta_rank, __meta_size;

protected:
    __SIMT_INLINE __wide_tile(__simtbox::meeting* meetings, uint32_t meta_rank, uint32_t meta_size)
        : tiled_group(group_type::tiled_group_type, ~0u, Size, thread_rank()), __meta_rank(meta_rank), __meta_size(meta_size) {
        __is_wide = true;
        __meetings = meetings;
    }

private:
    __SIMT_INLINE uint32_t __sum(uint32_t share) const { return __simtbox::meet(__meetings, Size, share); }
};

// A tile with a parent is also one without.
template <unsigned Size, class ParentT = void> class thread_block_tile : public thread_block_tile<Size> {
public:
    __SIMT_INLINE thread_block_tile(const ParentT& g) : thread_block_tile<Size>(g.__meetings, g.__rank / Size, (g.__size + Size - 1) / Size) {}
};

template <unsigned Size> using __tile = __simtbox::either<(Size > warpSize), __wide_tile<Size>, __narrow_tile<Size>>;

template <unsigned Size> class thread_block_tile<Size, void> : public __tile<Size> {
public:
    static __SIMT_SHARED constexpr unsigned long long num_threads() { return Size; }
    static __SIMT_SHARED constexpr unsigned long long size() { return Size; }
    __SIMT_INLINE unsigned meta_group_rank() const { return this->__meta_rank; }
    __SIMT_INLINE unsigned meta_group_size() const { return this->__meta_size; }

protected:
    __SIMT_INLINE thread_block_tile(__simtbox::meeting* meetings, uint32_t meta_rank, uint32_t meta_size)
        : __tile<Size>(meetings, meta_rank, meta_size) {}
};

template <class Group> constexpr unsigned __largest_tile_of = __is_same(Group, thread_block) ? ~0u : 0;
template <unsigned Size, class ParentT> constexpr unsigned __largest_tile_of<thread_block_tile<Size, ParentT>> = Size / 2;

__SIMT_INLINE thread_block this_thread_block() { return __simtbox::group_maker::make<thread_block>(); }

// All threads of the block make this call, which is a barrier.
template <unsigned MaxBlockSize> __SIMT_INLINE thread_block this_thread_block(block_tile_memory<MaxBlockSize>& scratch) {
    using namespace __simtbox;
    if (threads_in_block() > MaxBlockSize) fail(fault::api_misuse, "the block has more threads than its block_tile_memory is for");
    if (__isLocal(&scratch)) fail(fault::api_misuse, "a block_tile_memory must be __ubuf__ or in global memory, and this one is a thread's own");
    // Tiles from an earlier call may still be meeting there.
    asc_syncthreads();
    if (rank_in_block() < MaxBlockSize / warpSize) {
        meeting& place = scratch.__meetings[rank_in_block()];
        place.arrivals = 0;
        place.outcome = 0;
    }
    asc_syncthreads();
    thread_block block = this_thread_block();
    block.__meetings = scratch.__meetings;
    return block;
}

__SIMT_INLINE coalesced_group coalesced_threads() { return __simtbox::group_maker::make<coalesced_group>(asc_activemask(), 0, 1); }

template <unsigned Size, class ParentT> __SIMT_INLINE thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g)
    __SIMT_REQUIRE(__simtbox::is_tile_size(Size, __simtbox::largest_block), "a tile's size is a power of two, up to 2048")
    __SIMT_REQUIRE(Size <= __largest_tile_of<ParentT>, "tiled_partition<N> divides a thread_block or a larger tile") {
    return thread_block_tile<Size, ParentT>(g);
}

// The lanes of this thread's tile.
__SIMT_INLINE uint32_t __tile_lanes(const thread_group& parent, unsigned tilesz) {
    if (!__simtbox::is_tile_size(tilesz, warpSize)) {
        __simt_assert_fail(__simtbox::address("a tile whose size is an argument has 1, 2, 4, 8, 16 or 32 threads"));
        __builtin_trap();
    }
    const uint32_t first = __popc(parent.__lanes & lanemask_lt()) & -tilesz;
    return __simtbox::from_rank(parent.__lanes, first) & ~__simtbox::from_rank(parent.__lanes, first + tilesz);
}

__SIMT_INLINE thread_group tiled_partition(const thread_group& parent, unsigned tilesz) {
    const bool coalesced = parent.__type == group_type::coalesced_group_type;
    return __simtbox::group_maker::make<tiled_group>(__tile_lanes(parent, tilesz),
                                                     coalesced ? group_type::coalesced_group_type : group_type::tiled_group_type);
}

// A group that fits one tile stays what it is, also among its siblings.
__SIMT_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned tilesz) {
    using namespace __simtbox;
    const uint32_t lanes = __tile_lanes(parent, tilesz);
    const bool fits = parent.__size <= tilesz;
    return group_maker::make<coalesced_group>(lanes, select(fits, parent.__meta_rank, parent.__rank / tilesz),
                                              select(fits, parent.__meta_size, (parent.__size + tilesz - 1) / tilesz));
}

// If the members differ, the group of those that pass true has the meta rank 1. Otherwise there is one group.
__SIMT_INLINE coalesced_group binary_partition(const __voting_group& g, bool pred) {
    const uint32_t votes = asc_ballot(pred) & g.__lanes;
    const bool split = (votes != 0) & (votes != g.__lanes);
    return __simtbox::group_maker::make<coalesced_group>(__simtbox::select(pred, votes, g.__lanes & ~votes), pred & split, 1 + split);
}

template <unsigned Size> __SIMT_INLINE __attribute__((unavailable("binary_partition takes a tile of at most 32 threads")))
coalesced_group binary_partition(const __wide_tile<Size>& g, bool pred);

}  // namespace cooperative_groups
