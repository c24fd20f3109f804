// Cooperative groups. Any group but the block is a set of lanes of one warp.
#pragma once

#include "../device_functions.h"
#include "../device_sync_functions.h"
#include "../device_warp_functions.h"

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

#define __SIMT_TILE_RULE "a tile has 1, 2, 4, 8, 16 or 32 threads"
__SIMT_SHARED constexpr bool is_tile_size(unsigned size) { return (size - 1 < 32) & ((size & (size - 1)) == 0); }

// The classes' constructors are not for programs.
struct group_maker {
    template <class Group, class... Arguments> static __SIMT_INLINE Group make(Arguments... arguments) { return Group(arguments...); }
};

}  // namespace __simtbox

namespace cooperative_groups {

enum class group_type : unsigned { thread_block_type, tiled_group_type, coalesced_group_type };

class thread_group {
public:
    __SIMT_INLINE group_type get_type() const { return __type; }
    __SIMT_INLINE unsigned long long num_threads() const { return __size; }
    __SIMT_INLINE unsigned long long size() const { return __size; }
    __SIMT_INLINE unsigned long long thread_rank() const { return __rank; }
    __SIMT_INLINE void sync() const {
        if (__type == group_type::thread_block_type) asc_syncthreads();
        else __simt_group_sync(__lanes);
    }

    group_type __type;
    // Of a block, the lanes are those of this thread's warp.
    uint32_t __lanes, __size, __rank;

protected:
    __SIMT_INLINE thread_group(group_type type, uint32_t lanes, uint32_t size, uint32_t rank)
        : __type(type), __lanes(lanes), __size(size), __rank(rank) {}
};

class thread_block : public thread_group {
public:
    static __SIMT_INLINE void sync() { asc_syncthreads(); }
    static __SIMT_INLINE dim3 group_index() { return blockIdx; }
    static __SIMT_INLINE dim3 thread_index() { return threadIdx; }
    static __SIMT_INLINE dim3 dim_threads() { return blockDim; }
    static __SIMT_INLINE dim3 group_dim() { return blockDim; }
    static __SIMT_INLINE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static __SIMT_INLINE unsigned size() { return num_threads(); }
    static __SIMT_INLINE unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

private:
    friend __simtbox::group_maker;
    __SIMT_INLINE thread_block()
        : thread_group(group_type::thread_block_type, ~0u >> (32 - __simtbox::at_most(size() - (thread_rank() & ~31u), 32)), size(),
                       thread_rank()) {}
};

class tiled_group : public thread_group {
public:
    __SIMT_INLINE void sync() const { __simt_group_sync(__lanes); }

protected:
    friend __simtbox::group_maker;
    __SIMT_INLINE tiled_group(uint32_t lanes, group_type type = group_type::tiled_group_type)
        : thread_group(type, lanes, __popc(lanes), __popc(lanes & lanemask_lt())) {}
};

// What tiles and coalesced groups have in common.
class __voting_group : public tiled_group {
public:
    __SIMT_INLINE int any(int predicate) const { return (asc_ballot(predicate) & __lanes) != 0; }
    __SIMT_INLINE int all(int predicate) const { return !any(!predicate); }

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

// A tile with a parent is also one without.
template <unsigned Size, class ParentT = void> class thread_block_tile : public thread_block_tile<Size> {
    friend __simtbox::group_maker;
    __SIMT_INLINE thread_block_tile(uint32_t meta_rank, uint32_t meta_size) : thread_block_tile<Size>(meta_rank, meta_size) {}
};

template <unsigned Size> class thread_block_tile<Size, void> : public __voting_group {
public:
    static __SIMT_SHARED constexpr unsigned long long num_threads() { return Size; }
    static __SIMT_SHARED constexpr unsigned long long size() { return Size; }
    static __SIMT_INLINE unsigned long long thread_rank() { return laneid() & (Size - 1); }
    __SIMT_INLINE unsigned meta_group_rank() const { return __meta_rank; }
    __SIMT_INLINE unsigned meta_group_size() const { return __meta_size; }

    template <class T> __SIMT_INLINE T shfl(T var, int src_rank) const { return asc_shfl(var, src_rank & (Size - 1), Size); }
    template <class T> __SIMT_INLINE T shfl_up(T var, unsigned delta) const { return asc_shfl_up(var, delta, Size); }
    template <class T> __SIMT_INLINE T shfl_down(T var, unsigned delta) const { return asc_shfl_down(var, delta, Size); }
    template <class T> __SIMT_INLINE T shfl_xor(T var, unsigned lane_mask) const { return asc_shfl_xor(var, lane_mask, Size); }
    __SIMT_INLINE unsigned ballot(int predicate) const { return (asc_ballot(predicate) & __lanes) >> __first_lane(); }

protected:
    __SIMT_INLINE thread_block_tile(uint32_t meta_rank, uint32_t meta_size)
        : __voting_group(group_type::tiled_group_type, ~0u >> (32 - Size) << __first_lane(), meta_rank, meta_size) {}

private:
    static __SIMT_INLINE uint32_t __first_lane() { return laneid() & -Size; }
};

template <class Group> constexpr unsigned __largest_tile_of = __is_same(Group, thread_block) ? ~0u : 0;
template <unsigned Size, class ParentT> constexpr unsigned __largest_tile_of<thread_block_tile<Size, ParentT>> = Size;

__SIMT_INLINE thread_block this_thread_block() { return __simtbox::group_maker::make<thread_block>(); }
__SIMT_INLINE coalesced_group coalesced_threads() { return __simtbox::group_maker::make<coalesced_group>(asc_activemask(), 0, 1); }

template <unsigned Size, class ParentT> __SIMT_INLINE thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g)
    __SIMT_REQUIRE(__simtbox::is_tile_size(Size), __SIMT_TILE_RULE)
    __SIMT_REQUIRE(Size <= __largest_tile_of<ParentT>, "tiled_partition<N> divides a thread_block or a larger tile") {
    return __simtbox::group_maker::make<thread_block_tile<Size, ParentT>>(g.__rank / Size, (g.__size + Size - 1) / Size);
}

// The lanes of this thread's tile.
__SIMT_INLINE uint32_t __tile_lanes(const thread_group& parent, unsigned tilesz) {
    if (!__simtbox::is_tile_size(tilesz)) {
        __simt_assert_fail(__simtbox::address(__SIMT_TILE_RULE));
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

__SIMT_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned tilesz) {
    const uint32_t lanes = __tile_lanes(parent, tilesz);
    return __simtbox::group_maker::make<coalesced_group>(lanes, parent.__rank / tilesz, (parent.__size + tilesz - 1) / tilesz);
}

// The group of those that pass true has the meta rank 1.
__SIMT_INLINE coalesced_group binary_partition(const __voting_group& g, bool pred) {
    const uint32_t votes = asc_ballot(pred);
    return __simtbox::group_maker::make<coalesced_group>(g.__lanes & __simtbox::select(pred, votes, ~votes), pred, 2);
}

}  // namespace cooperative_groups
