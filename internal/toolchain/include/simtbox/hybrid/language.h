// What the language of hybrid files adds to that of pure SIMT ones: kernel types, the launch and the built-in variables.
#pragma once

#ifndef __SIMTBOX_HYBRID__
#error "this header is for hybrid programs, and cannot be compiled with --enable-simt"
#endif

#include "../core.h"

#ifdef __HIP_DEVICE_COMPILE__
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#define __DAV_C310_VEC__ 1
#define __DAV_VEC__ 1
#define SPLIT_CORE_VEC
#else
#define __NPU_HOST__ 1
#endif

// The token pass takes __aicore__ off a kernel, since clang refuses the two together.
#undef __global__
#define __global__ __attribute__((global)) __SIMT_ANNOTATE("simtbox.kernel") __SIMT_ANNOTATE("simtbox.hybrid")
#define __mix__(cubes, vectors) __SIMT_ANNOTATE("__mix__", cubes, vectors)
#define __vector__ __mix__(0, 1)
#define __cube__ __mix__(1, 0)
#define __schedmode__(mode)

#define __simt_vf__ __aicore__ __SIMT_ANNOTATE("__simt_vf__")
#define __simd_vf__ __aicore__ __SIMT_ANNOTATE("__simd_vf__")
#define __simt_callee__ __aicore__ __SIMT_ANNOTATE("__simt_callee__")
#define __simd_callee__ __aicore__ __SIMT_ANNOTATE("__simd_callee__")
#define __callee__ __aicore__ __SIMT_ANNOTATE("__callee__")
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

#undef __ubuf__
#define __ubuf__ __attribute__((shared, aligned(32))) __SIMT_ANNOTATE("simtbox.ubuf")
#define __local_mem__ __ubuf__
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

// The spaces of a cube core, which no simulated code reaches.
#define __ca__
#define __cb__
#define __cc__
#define __cbuf__
#define __fbuf__
#define __ssbuf__
#define __biasbuf__
#define __kfc_workspace__

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX
};

// The toolchain marks as unsupported each kernel that reaches a call of this.
extern "C" __aicore__ void __simt_start_cube_cores();

#include "machine.h"

namespace __simtbox {

template <KernelMetaType Type> constexpr bool starts_cube_cores = Type != KERNEL_TYPE_AIV_ONLY && Type != KERNEL_TYPE_MIX_AIV_1_0;

template <KernelMetaType Type> __SIMT_INLINE void set_kernel_type() {
    if constexpr (starts_cube_cores<Type>) __simt_start_cube_cores();
}

// The type for one tiling key stands in that key's branch, so it counts only when it is reached.
template <KernelMetaType Type> __SIMT_INLINE void set_branch_type() {
    if constexpr (starts_cube_cores<Type>) fail(fault::unsupported, "this KERNEL_TASK_TYPE needs a cube core, which simtbox does not simulate");
}

// Libraries give nullptr for no dynamic memory.
struct dynamic_size {
    uint64_t bytes = 0;
    constexpr dynamic_size(const void*) {}
    template <class Integer, class = decltype(Integer() % 2)> constexpr dynamic_size(Integer bytes) : bytes(bytes) {}
};

}  // namespace __simtbox

#define KERNEL_TASK_TYPE_DEFAULT(type) ::__simtbox::set_kernel_type<type>();
#define KERNEL_TASK_TYPE(key, type) ::__simtbox::set_branch_type<type>();

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
}
constexpr int32_t g_coreType = AscendC::AIV;
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC

// Variables and not macros, since programs have locals of these names. The toolchain gives them their values.
extern __attribute__((device)) const int64_t block_idx __asm__("simtbox.variable.block_idx");
extern __attribute__((device)) const int64_t block_num __asm__("simtbox.variable.block_num");

namespace __simtbox {
inline __attribute__((always_inline, nodebug)) int configure_blocks(uint32_t blocks, uint64_t bytes, void* stream) {
    return __hipPushCallConfiguration(dim3(blocks), dim3(1), bytes, stream);
}
}  // namespace __simtbox

// clang turns <<<>>> into a call of the last function that was declared with this name.
inline __attribute__((always_inline, nodebug)) int __hipPushCallConfiguration(uint32_t blocks, __simtbox::dynamic_size dyn_ub_size = 0,
                                                                              void* stream = nullptr) {
    return __simtbox::configure_blocks(blocks, dyn_ub_size.bytes, stream);
}

#include "scope.h"
#include "vf_call.h"
