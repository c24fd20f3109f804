// Order among the pipes of one core: flags, barriers and mutexes, in C++ and in C.
#pragma once

#include "buffers.h"

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

namespace __simtbox {

constexpr uint32_t program_mutex_count = 28;

__SIMT_INLINE void check_flag(pipe_t from, pipe_t to, uint32_t id) {
    require((from != PIPE_ALL) & (to != PIPE_ALL), "a flag joins two single pipes: use a barrier for PIPE_ALL");
    require(id < program_flag_count, "an event's id must be 0 to 7");
}

__SIMT_INLINE void check_mutex(pipe_t on, uint32_t id, ascMutexExecuteMode mode) {
    require(on != PIPE_ALL, "a mutex is locked by a single pipe, and not by PIPE_ALL");
    require(id < mutex_count, "a mutex's id must be 0 to 31");
    require(mode == ASC_LOCK_BLOCK, "ASC_LOCK_NON_BLOCK is not simulated", fault::unsupported);
}

}  // namespace __simtbox

// A flag from a pipe to itself is that pipe's barrier.
__SIMT_INLINE void asc_sync_notify(pipe_t from, pipe_t to, int32_t id) {
    using namespace __simtbox;
    check_flag(from, to, id);
    if (from != to) set_flag(machine_pipe(from), machine_pipe(to), id);
}
__SIMT_INLINE void asc_sync_wait(pipe_t from, pipe_t to, int32_t id) {
    using namespace __simtbox;
    check_flag(from, to, id);
    if (from != to) wait_flag(machine_pipe(from), machine_pipe(to), id);
    else if (from != PIPE_S) pipe_barrier(machine_pipe(from));
}

#define __SIMT_NO_SCALAR_BARRIER(on) __SIMT_REQUIRE(on != PIPE_S, "PIPE_S has no barrier: scalar code runs in order")
__SIMT_INLINE void asc_sync_pipe(pipe_t on) __SIMT_NO_SCALAR_BARRIER(on) {
    __simtbox::mark(__simtbox::tensor_event::own_barrier);
    __simtbox::pipe_barrier(__simtbox::machine_pipe(on));
}
__SIMT_INLINE void asc_sync() { asc_sync_pipe(PIPE_ALL); }
__SIMT_INLINE void asc_sync_vec() { asc_sync(); }
__SIMT_INLINE void asc_sync_data_barrier(mem_dsb_t) {}

// Scalar code waits for the pipe, and so does all that it issues later.
__SIMT_INLINE void asc_sync_mte2(int id) { asc_sync_notify(PIPE_MTE2, PIPE_S, id), asc_sync_wait(PIPE_MTE2, PIPE_S, id); }
__SIMT_INLINE void asc_sync_mte3(int id) { asc_sync_notify(PIPE_MTE3, PIPE_S, id), asc_sync_wait(PIPE_MTE3, PIPE_S, id); }

__SIMT_INLINE void asc_lock(pipe_t on, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
    __simtbox::check_mutex(on, id, mode);
    __simtbox::lock(__simtbox::machine_pipe(on), id);
}
__SIMT_INLINE void asc_unlock(pipe_t on, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK) {
    __simtbox::check_mutex(on, id, mode);
    __simtbox::unlock(__simtbox::machine_pipe(on), id);
}

// The compiler's own names for these, as templates that give way to a program's functions.
template <int = 0> __SIMT_INLINE void set_flag(pipe_t from, pipe_t to, int32_t id) { asc_sync_notify(from, to, id); }
template <int = 0> __SIMT_INLINE void wait_flag(pipe_t from, pipe_t to, int32_t id) { asc_sync_wait(from, to, id); }
template <int = 0> __SIMT_INLINE void dsb(mem_dsb_t kind) { asc_sync_data_barrier(kind); }
template <int = 0> __SIMT_INLINE void pipe_barrier(pipe_t on) { asc_sync_pipe(on); }

namespace AscendC {

template <HardEvent Event> __SIMT_INLINE void SetFlag(int32_t id) { asc_sync_notify(__simtbox::source_of(Event), __simtbox::destination_of(Event), id); }
template <HardEvent Event> __SIMT_INLINE void WaitFlag(int32_t id) { asc_sync_wait(__simtbox::source_of(Event), __simtbox::destination_of(Event), id); }

template <pipe_t From, pipe_t To> struct TQueSync {
    __SIMT_INLINE void SetFlag(TEventID id) const { asc_sync_notify(From, To, id); }
    __SIMT_INLINE void WaitFlag(TEventID id) const { asc_sync_wait(From, To, id); }
};

template <pipe_t Pipe> __SIMT_INLINE void PipeBarrier() __SIMT_NO_SCALAR_BARRIER(Pipe) { ::pipe_barrier(Pipe); }
#undef __SIMT_NO_SCALAR_BARRIER

enum class MemDsbT { ALL, DDR, UB, SEQ };
template <MemDsbT> __SIMT_INLINE void DataSyncBarrier() {}

using MutexID = uint8_t;

struct Mutex {
    template <pipe_t Pipe> static __SIMT_INLINE void Lock(MutexID id) { asc_lock(Pipe, id); }
    template <pipe_t Pipe> static __SIMT_INLINE void Unlock(MutexID id) { asc_unlock(Pipe, id); }
};

__SIMT_INLINE MutexID AllocMutexID() {
    uint32_t& taken = __simtbox::bookkeeping().allocated_mutexes;
    const uint32_t id = __builtin_ctz(~taken);
    __simtbox::require(id < __simtbox::program_mutex_count, "all 28 mutexes are allocated: call ReleaseMutexID");
    taken |= 1u << id;
    return id;
}
__SIMT_INLINE void ReleaseMutexID(MutexID id) { __simtbox::bookkeeping().allocated_mutexes &= ~(1u << id % __simtbox::mutex_count); }

}  // namespace AscendC
