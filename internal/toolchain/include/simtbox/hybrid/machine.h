// All that the library of hybrid kernels needs of a vector core. Only scalar code may use it, but for
// `core_state`, `tolerant` and `mark_lanes`.
// Everything else, from queues to vector operations, is C++ on top of this.
#pragma once

#include "../../simt_api/detail/failure.h"

// Package hostabi defines these.
__SIMT_IMPORT("vf_call") void __simt_vf_call(uintptr_t function, uint32_t x, uint32_t y, uint32_t z, uintptr_t arguments);
__SIMT_IMPORT("copy") void __simt_copy(uint32_t pipe, uintptr_t to, uintptr_t from, uint32_t length, uint32_t rows, int64_t to_stride, int64_t from_stride, uint32_t combine);
__SIMT_IMPORT("fill") void __simt_fill(uint32_t pipe, uintptr_t to, uint64_t pattern, uint32_t length, uint32_t rows, int64_t stride);
__SIMT_IMPORT("set_flag") void __simt_set_flag(uint32_t from, uint32_t to, uint32_t id);
__SIMT_IMPORT("wait_flag") void __simt_wait_flag(uint32_t from, uint32_t to, uint32_t id);
__SIMT_IMPORT("pipe_barrier") void __simt_pipe_barrier(uint32_t pipe);
__SIMT_IMPORT("lock") void __simt_lock(uint32_t pipe, uint32_t id);
__SIMT_IMPORT("unlock") void __simt_unlock(uint32_t pipe, uint32_t id);
__SIMT_IMPORT("await_memory") void __simt_await_memory(uintptr_t address, uint32_t size, uint32_t writes);
__SIMT_IMPORT("sync_all") void __simt_sync_all();
__SIMT_IMPORT("ub_buffer") uint32_t __simt_ub_buffer(uint32_t offset, uint32_t size);
__SIMT_IMPORT("ub_size") uint32_t __simt_ub_size();
__SIMT_IMPORT("core_state") uint32_t __simt_core_state();
__SIMT_IMPORT("mark_tolerant") uintptr_t __simt_mark_tolerant(uintptr_t address);
__SIMT_IMPORT("mark_tensor") void __simt_mark_tensor(uint32_t event, uintptr_t address, uint32_t value);
__SIMT_IMPORT("mark_lanes") void __simt_mark_lanes(uint32_t used, uint32_t lanes);

namespace __simtbox {

enum class pipe : uint32_t { scalar, vector, copy_in, copy_out, all };

// How a copy's bytes meet those at its destination. Any but `replace` is atomic for each element.
enum class merge : uint32_t { replace, add, max, min };
enum class merged_type : uint32_t { int8, int16, int32, float16, bfloat16, float32 };

// Rows of `length` bytes, each a stride after the start of the last. A stride may be 0 or negative.
struct rows {
    uint32_t length, count = 1;
    int64_t to_stride = 0, from_stride = 0;
};

// Queues a copy: on copy_in from global memory to the UB, on copy_out the other way, on vector within the UB.
// The machine asks for no alignment. Copies and fills of one pipe take effect in the order of their issue.
__SIMT_INLINE void queue_copy(pipe on, void* to, const void* from, rows shape, merge how = merge::replace, merged_type type = {}) {
    __simt_copy(uint32_t(on), uintptr_t(to), uintptr_t(from), shape.length, shape.count, shape.to_stride, shape.from_stride,
                uint32_t(how) | uint32_t(type) << 8);
}

// Queues a fill of each row with the eight bytes of `pattern`, again and again.
__SIMT_INLINE void queue_fill(pipe on, void* to, uint64_t pattern, rows shape) {
    __simt_fill(uint32_t(on), uintptr_t(to), pattern, shape.length, shape.count, shape.to_stride);
}

// Each pair of pipes has this many flags. The first eight are the program's, and the rest the library's.
constexpr uint32_t flag_count = 256, program_flag_count = 8, mutex_count = 32;

// The earlier work of `from` comes before the work that `to` gets after the wait. A wait of the scalar pipe blocks.
__SIMT_INLINE void set_flag(pipe from, pipe to, uint32_t id) { __simt_set_flag(uint32_t(from), uint32_t(to), id); }
__SIMT_INLINE void wait_flag(pipe from, pipe to, uint32_t id) { __simt_wait_flag(uint32_t(from), uint32_t(to), id); }

// With `all`, scalar code waits until every pipe is empty.
__SIMT_INLINE void pipe_barrier(pipe on) { __simt_pipe_barrier(uint32_t(on)); }

// Sections with one id run in the order of their issue.
__SIMT_INLINE void lock(pipe on, uint32_t id) { __simt_lock(uint32_t(on), id); }
__SIMT_INLINE void unlock(pipe on, uint32_t id) { __simt_unlock(uint32_t(on), id); }

// Scalar code waits for the queued work that may conflict with an access that it is about to make.
__SIMT_INLINE void await_memory(const void* address, uint32_t size, bool writes) { __simt_await_memory(uintptr_t(address), size, writes); }

// Empties the pipes, and waits until every block has come here.
__SIMT_INLINE void sync_all() { __simt_sync_all(); }

// Makes bytes of the UB usable, counted from the dynamic base, whatever size the launch gave. They replace
// any earlier buffer that they overlap. Past the UB's end, the launch ends with a finding.
__SIMT_INLINE uint8_t* ub_buffer(uint32_t offset, uint32_t size) { return reinterpret_cast<uint8_t*>(uintptr_t(__simt_ub_buffer(offset, size))); }

// The bytes of the UB that the kernel may use, which are fewer if it can start SIMT functions.
__SIMT_INLINE uint32_t ub_size() { return __simt_ub_size(); }

// The registers of a core that the library keeps for itself, such as the vector mask. They are zero when the
// kernel starts, take nothing of the UB, and count as no access. Each part of the library has a place of its own.
enum class state : uint32_t { queues = 0, copies = 256, vectors = 512, registers = 768 };
template <class T, state Place> __SIMT_INLINE T& core_state() {
    static_assert(sizeof(T) <= 256);
    return *reinterpret_cast<T*>(uintptr_t(__simt_core_state() + uint32_t(Place)));
}

// For loads of whole registers. Through the result, a load that leaves its buffer is no finding, and the bytes outside
// count as unwritten. Unwritten bytes are a finding only when they decide a branch or an address, or reach global memory.
template <class T> __SIMT_INLINE const T* tolerant(const T* address) { return reinterpret_cast<const T*>(__simt_mark_tolerant(uintptr_t(address))); }

// What only the tools are told. It costs a plain run nothing.
enum class tensor_event : uint32_t { allocated, freed, count_rounded, garbage, copy_begins, padding, own_barrier };
__SIMT_INLINE void mark(tensor_event event, uintptr_t address = 0, uint32_t value = 0) { __simt_mark_tensor(uint32_t(event), address, value); }

// A vector operation has `lanes`. Each thread that calls this tells of some that are in use.
__SIMT_INLINE void mark_lanes(uint32_t used, uint32_t lanes) { __simt_mark_lanes(used, lanes); }

// The toolchain lists each instance of this among the module's vector functions, and reads its parameters from its debug information.
template <auto Function, class... Parameters>
__aicore__ __attribute__((noinline)) __SIMT_ANNOTATE("simtbox.vf") void vf_entry(Parameters... parameters) {
    Function(parameters...);
}

// Queues Function on the vector pipe, for a block of threads. It gets copies of the arguments, whose types
// must be those of its parameters. Each starts at a multiple of 8 bytes, whatever its own alignment.
template <auto Function, class... Parameters> __SIMT_INLINE void queue_threads(dim3 threads, const Parameters&... arguments) {
    alignas(8) char packed[(8 + ... + ((sizeof(Parameters) + 7) / 8 * 8))];
    [[maybe_unused]] size_t at = 0;
    ((__builtin_memcpy(packed + at, __builtin_addressof(arguments), sizeof(Parameters)), at += (sizeof(Parameters) + 7) / 8 * 8), ...);
    __simt_vf_call(uintptr_t(&vf_entry<Function, Parameters...>), threads.x, threads.y, threads.z, uintptr_t(packed));
}

}  // namespace __simtbox
