// How the warps of a tile that is wider than one wait for each other, in the memory that the program gave its block.
#pragma once

#include "../device_atomic_functions.h"
#include "../device_functions.h"
#include "../device_sync_functions.h"
#include "../device_warp_functions.h"
#include "failure.h"

namespace __simtbox {

// Each tile has one of its own, at the index of its middle warp. So the checker sees no order between two tiles.
struct meeting {
    // The low byte counts the warps that have come, and the rest is the sum of what they brought.
    uint32_t arrivals;
    // The low byte counts the meetings that are over, and the rest is the last one's sum.
    volatile uint32_t outcome;
};

constexpr uint32_t meeting_bits = 24;

__SIMT_INLINE uint32_t threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__SIMT_INLINE uint32_t rank_in_block() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

// Waits for all warps of this thread's tile, and gives the sum of their shares, which must fit meeting_bits.
__SIMT_INLINE uint32_t meet(meeting* meetings, uint32_t tile_size, uint32_t share) {
    if (meetings == nullptr) {
        fail(fault::api_misuse, "a tile of more than 32 threads needs a block from this_thread_block(scratch), with a block_tile_memory");
    }
    if ((rank_in_block() | (tile_size - 1)) >= threads_in_block()) {
        fail(fault::deadlock, "this tile waits for threads that the block does not have; the tile's size must divide the block's");
    }
    if (asc_activemask() != ~0u) {
        fail(fault::deadlock, "only some threads of a warp make this call, which all threads of a tile of more than 32 must make");
    }
    const uint32_t warps = tile_size / warpSize;
    meeting& place = meetings[(rank_in_block() / warpSize & -warps) + warps / 2];
    const uint32_t before = place.outcome;
    asc_threadfence_block();
    if (laneid() == 0) {
        const uint32_t mine = share << 8 | 1, all = asc_atomic_add(&place.arrivals, mine) + mine;
        if ((all & 0xff) == warps) {
            asc_atomic_exch(&place.arrivals, 0);
            asc_threadfence_block();
            place.outcome = (all & ~0xffu) | ((before + 1) & 0xff);
        }
    }
    uint32_t after;
    do after = place.outcome;
    while (after == before);
    return after >> 8;
}

}  // namespace __simtbox
