// The language itself: qualifiers, index variables and the launch syntax, in terms of clang's HIP mode.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "dim3.h"

// The annotations are read by the toolchain, in the device pass's LLVM IR.
#ifdef __HIP_DEVICE_COMPILE__
#define __NPU_ARCH__ 3510
#define __NPU_DEVICE__ 1
#define __SIMT_ANNOTATE(...) __attribute__((annotate(__VA_ARGS__)))
#define __gm_$ __attribute__((device, visibility("hidden"))) __SIMT_ANNOTATE("simtbox.gm")
#else
#define __SIMT_ANNOTATE(...)
// The host's copy has no value. It only lends its address to the ACL's calls on symbols.
#define __gm_$ __attribute__((device))
#endif
// A constant that the host may read too.
#ifdef __HIP_DEVICE_COMPILE__
#define __gm$$ __attribute__((device, visibility("hidden")))
#else
#define __gm$$
#endif
#ifndef __SIMTBOX_HYBRID__
#define __NPU_COMPILER_INTERNAL_PURE_SIMT__ 1
#endif

#define __host__ __attribute__((host))
#define __aicore__ __attribute__((device))
#define __host_aicore__ __host__ __aicore__
#define __global__ __attribute__((global)) __SIMT_ANNOTATE("simtbox.kernel")
#define __launch_bounds__(...) __SIMT_ANNOTATE("__launch_bounds__", __VA_ARGS__)
#define __maxnreg__(...) __SIMT_ANNOTATE("__maxnreg__", __VA_ARGS__)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline __attribute__((always_inline))

// Pointers are generic, so the two spaces matter only where they place a variable. The token pass
// removes each __ubuf__ that qualifies a pointee, and respells as __gm_$ each __gm__ that does not.
#define __ubuf__ __attribute__((shared)) __SIMT_ANNOTATE("simtbox.ubuf")
#define __gm__

// A function of the device library. Its code counts as part of the line that calls it.
#define __SIMT_INLINE __aicore__ inline __attribute__((always_inline, nodebug))

// Declares an import of package hostabi.
#ifdef __HIP_DEVICE_COMPILE__
#define __SIMT_IMPORT(name) extern "C" __aicore__ __attribute__((import_module("simt"), import_name(name), nothrow))
#else
#define __SIMT_IMPORT(name) extern "C" __aicore__
#endif

// What a device function's body becomes in a host pass that cannot read it.
[[noreturn]] __aicore__ void __simt_device_only();

typedef unsigned int uint;

constexpr int32_t warpSize = 32;

// These are objects and not macros, because host code often has its own blockDim and gridDim.
#define __SIMT_INDEX_VARIABLE(variable, import)                                                     \
    __SIMT_IMPORT(#import) __attribute__((const)) unsigned __simt_##import(unsigned axis);          \
    struct __simt_##import##_t {                                                                    \
        __declspec(property(get = __x)) unsigned x;                                                 \
        __declspec(property(get = __y)) unsigned y;                                                 \
        __declspec(property(get = __z)) unsigned z;                                                 \
        static __SIMT_INLINE unsigned __x() { return __simt_##import(0); }                          \
        static __SIMT_INLINE unsigned __y() { return __simt_##import(1); }                          \
        static __SIMT_INLINE unsigned __z() { return __simt_##import(2); }                          \
        __SIMT_INLINE operator dim3() const { return dim3(__x(), __y(), __z()); }                   \
    };                                                                                              \
    constexpr __simt_##import##_t variable {}

__SIMT_INDEX_VARIABLE(threadIdx, thread_idx);
__SIMT_INDEX_VARIABLE(blockIdx, block_idx);
__SIMT_INDEX_VARIABLE(blockDim, block_dim);
__SIMT_INDEX_VARIABLE(gridDim, grid_dim);
#undef __SIMT_INDEX_VARIABLE

// The compiler's own ways to move bytes and to start an object's life work on the device too.
__SIMT_INLINE void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
__SIMT_INLINE void* memmove(void* to, const void* from, size_t size) { return __builtin_memmove(to, from, size); }
__SIMT_INLINE void* memset(void* to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
__SIMT_INLINE void* operator new(size_t, void* place) noexcept { return place; }
__SIMT_INLINE void operator delete(void*, void*) noexcept {}

// clang turns <<<>>> into these calls, which the host runtime defines.
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, uint64_t dyn_ubuf_size = 0, void* stream = nullptr)
    __attribute__((nomerge));
extern "C" int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t, void* stream);
