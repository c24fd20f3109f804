// The buffers of the UB, and the flags by which queues hand them from pipe to pipe.
#pragma once

#include "../../simt_api/detail/imports.h"
#include "positions.h"

namespace AscendC {
class TPipe;
}

namespace __simtbox {

constexpr uint32_t buffer_flags = 128;
static_assert(program_flag_count + buffer_flags <= flag_count);

struct queue_state {
    AscendC::TPipe* live_pipe;
    uint8_t* system_workspace;
    bool has_allocator;
    uint8_t next_flag;
    uint8_t held[2];                // tensors that the queues of VECIN and of VECOUT have given out
    uint8_t pending[buffer_flags];  // for each flag that is set, its two pipes
    uint8_t allocated_events[16];   // for each pair of pipes, a bit for each id
    uint32_t allocated_mutexes;
    uint8_t cross_core_flags[16];
};

__SIMT_INLINE queue_state& bookkeeping() { return core_state<queue_state, state::queues>(); }

// Makes a buffer, which may overlap others, and gives its address.
__SIMT_INLINE uint32_t claim(uint32_t offset, uint32_t size) { return uint32_t(address(ub_buffer(offset, size))); }

// The bytes that static arrays leave of the UB.
__SIMT_INLINE uint32_t dynamic_room() { return ub_size() - (claim(0, 0) - __simt_shared_window()); }

struct buffer {
    uint32_t address, size;
    int32_t tag;
    uint8_t flag;
    bool held;

    // Flags are dealt round. Buffers that come to share one are only ordered more strictly.
    __SIMT_INLINE void place(uint32_t offset, uint32_t bytes, AscendC::TPosition position) {
        *this = {in_ub(position) ? claim(offset, bytes) : 0, bytes, 0, uint8_t(bookkeeping().next_flag++ % buffer_flags), false};
    }

    // The pipe that the buffer was handed to waits for the pipe that had it.
    __SIMT_INLINE void receive() const {
        uint8_t& pipes = bookkeeping().pending[flag];
        if (pipes != 0) wait_flag(pipe(pipes / 4), pipe(pipes % 4), program_flag_count + flag);
        pipes = 0;
    }

    __SIMT_INLINE void hand_over(pipe from, pipe to) const {
        receive();
        if (from == to) return;
        set_flag(from, to, program_flag_count + flag);
        bookkeeping().pending[flag] = uint32_t(from) * 4 + uint32_t(to);
    }
};

}  // namespace __simtbox
