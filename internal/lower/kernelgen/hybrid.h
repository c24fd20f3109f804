#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

using word = uint32_t;
using Pipe = __simtbox::pipe;
using __simtbox::await_memory, __simtbox::queue_copy, __simtbox::queue_fill, __simtbox::sync_all;

__simt_callee__ inline word thread() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__simt_callee__ inline word threads() { return blockDim.x * blockDim.y * blockDim.z; }

__simt_vf__ inline void mix(word* to, const word* from, word count, int16_t factor) {
    for (word i = thread(); i < count; i += threads()) to[i] = to[i] * factor + from[i] + blockIdx.x;
}

__simt_vf__ inline void reverse(word* values) {
    const word opposite = values[threads() - 1 - thread()];
    asc_syncthreads();
    values[thread()] = opposite;
}

struct Span {
    uint8_t step;
    uint64_t start;
    word count;
};

// The loop may seem to wait, which makes compiled code hand over to scalar code now and then.
__simt_vf__ inline void add_up(word* sum, Span span) {
    for (word i = thread(); i < span.count; i += threads()) {
        const word term = reinterpret_cast<const word*>(span.start)[i] * span.step;
        for (word seen = 0, found; (found = asc_atomic_cas(sum, seen, seen + term)) != seen;) seen = found;
    }
}
