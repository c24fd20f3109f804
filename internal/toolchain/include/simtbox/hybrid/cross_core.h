// Order among blocks: SyncAll, cross-core flags, and signals in global memory.
#pragma once

#include "flags.h"
#include "system.h"
#include "tensor.h"

namespace __simtbox {

// A word of a workspace, 32 bytes from the next, by which one block tells others how far it has come.
class progress {
public:
    __SIMT_INLINE progress(const AscendC::GlobalTensor<int32_t>& workspace, uint64_t index) : word(workspace.GetPhyAddr(index * (data_block / 4))) {}

    __SIMT_INLINE int32_t read() const { return *word; }
    __SIMT_INLINE void publish(int32_t value) const {
        pipe_barrier(pipe::all);
        __simt_fence(1);
        *word = value;
    }
    __SIMT_INLINE void advance() const { publish(read() + 1); }

private:
    volatile int32_t* word;
};

__SIMT_INLINE void await_round(const AscendC::GlobalTensor<int32_t>& workspace, uint32_t blocks, int32_t round) {
    for (uint32_t block = 0; block < blocks; ++block) {
        while (progress(workspace, block).read() < round) {}
    }
}

// The machine has one barrier among blocks, so a block waits where it sets the flag.
__SIMT_INLINE void arrive_at(uint32_t id) {
    uint8_t& count = bookkeeping().cross_core_flags[id % 16];
    require(count++ < 15, "a cross-core flag can be set 15 times before it is waited for");
    sync_all();
}

__SIMT_INLINE void leave(uint32_t id) {
    require(bookkeeping().cross_core_flags[id % 16]-- != 0,
            "this wait for a cross-core flag never ends, since this block has not set the flag itself", fault::deadlock);
}

}  // namespace __simtbox

__SIMT_INLINE void asc_sync_inter_arrive(pipe_t, int64_t id) { __simtbox::arrive_at(id); }
__SIMT_INLINE void asc_sync_inter_wait(pipe_t, int64_t id) { __simtbox::leave(id); }

namespace AscendC {

struct SyncAllConfig {
    pipe_t triggerPipe, waitPipe;
};
constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool VectorCoresOnly = true, const SyncAllConfig& = DEFAULT_SYNC_ALL_CONFIG> __SIMT_INLINE void SyncAll() {
    if constexpr (!VectorCoresOnly) __SIMT_NEEDS_CUBE("SyncAll<false>");
    __simtbox::sync_all();
}

// Each block counts its calls in its own word.
template <bool = true> __SIMT_INLINE void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t blocks = 0) {
    using namespace __simtbox;
    require(uint32_t(blocks) <= GetBlockNum(), "SyncAll waits for more blocks than were launched", fault::deadlock);
    if ((blocks == 0) | (blocks == GetBlockNum())) return sync_all();
    pipe_barrier(pipe::all);
    const __simtbox::progress own(workspace, GetBlockIdx());
    own.advance();
    await_round(workspace, blocks, own.read());
}

template <uint8_t Mode, pipe_t> __SIMT_INLINE void CrossCoreSetFlag(uint16_t id) {
    if constexpr (Mode != 0) __SIMT_NEEDS_CUBE("CrossCoreSetFlag in a mode other than 0");
    __simtbox::arrive_at(id);
}
template <uint8_t Mode = 0, pipe_t = PIPE_S> __SIMT_INLINE void CrossCoreWaitFlag(uint16_t id) {
    if constexpr (Mode != 0) __SIMT_NEEDS_CUBE("CrossCoreWaitFlag in a mode other than 0");
    __simtbox::leave(id);
}
__SIMT_INLINE void WaitEvent(uint16_t id) { CrossCoreWaitFlag(id); }
__SIMT_INLINE void SetSyncBaseAddr(uint64_t) {}

// A second IBSet waits until IBWait has taken the first.
template <bool = true> __SIMT_INLINE void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t block, int32_t event) {
    const __simtbox::progress flag(workspace, GetBlockNum() * event + block);
    __simtbox::pipe_barrier(__simtbox::pipe::all);
    while (flag.read() != 0) {}
    flag.publish(1);
}
template <bool = true> __SIMT_INLINE void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&, int32_t block, int32_t event) {
    const __simtbox::progress flag(workspace, GetBlockNum() * event + block);
    __simtbox::pipe_barrier(__simtbox::pipe::all);
    while (flag.read() != 1) {}
    flag.publish(0);
}

// Each block counts its turns in its own word. Block 0 follows the last block's previous turn.
__SIMT_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&) {
    __simtbox::progress(workspace, GetBlockIdx()).publish(0);
    SyncAll();
}
__SIMT_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&) {
    __simtbox::pipe_barrier(__simtbox::pipe::all);
    const int32_t turn = __simtbox::progress(workspace, GetBlockIdx()).read() + (GetBlockIdx() != 0);
    const __simtbox::progress previous(workspace, (GetBlockIdx() + GetBlockNum() - 1) % GetBlockNum());
    while (previous.read() < turn) {}
}
__SIMT_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>&) {
    __simtbox::progress(workspace, GetBlockIdx()).advance();
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// Each block that arrives counts its rounds in its own word, and each that waits counts its own here.
template <PipeMode> class GroupBarrier {
public:
    __SIMT_INLINE GroupBarrier(uint8_t* workspace, uint32_t arriving, uint32_t waiting) : arriving(arriving), waiting(waiting) {
        words.SetGlobalBuffer(reinterpret_cast<int32_t*>(workspace));
    }

    __SIMT_INLINE void Arrive(uint32_t index) { __simtbox::progress(words, index).advance(); }
    __SIMT_INLINE void Wait(uint32_t) { __simtbox::await_round(words, arriving, ++rounds); }
    __SIMT_INLINE uint64_t GetWorkspaceLen() const { return 512 * uint64_t(__simtbox::at_least(arriving, waiting)); }

private:
    GlobalTensor<int32_t> words;
    uint32_t arriving, waiting;
    int32_t rounds = 0;
};

// These let fused kernels overlap, and kernels never overlap here.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false> __SIMT_INLINE void SetNextTaskStart() {}
template <bool = false> __SIMT_INLINE void WaitPreTaskEnd() {}

}  // namespace AscendC
