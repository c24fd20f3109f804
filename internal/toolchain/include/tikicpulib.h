// Kernel tests that were written for the vendor's CPU library. docs/kernel-tests.md says how they run.
#pragma once

#include <functional>

#include "kernel_operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

extern "C" {
void* __simtbox_gm_allocate(size_t size);
void __simtbox_gm_free(void* memory);
void __simtbox_set_kernel_mode(KernelMode mode);
void __simtbox_set_tiling_key(uint64_t key);
void __simtbox_set_system_workspace(const void* workspace);
bool __simtbox_is_kernel(const void* function);
bool __simtbox_begin_test_launch();
void __simtbox_end_test_launch();
}

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t size) { return __simtbox_gm_allocate(size); }
inline void GmFree(void* memory) { __simtbox_gm_free(memory); }
inline void SetKernelMode(KernelMode mode) { __simtbox_set_kernel_mode(mode); }
inline void SetSysWorkspace(uint8_t* workspace) { __simtbox_set_system_workspace(workspace); }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }

}  // namespace AscendC

namespace __simtbox {

// A test may wrap its kernel in a function that calls it. The token pass makes that call a launch of this many blocks.
inline thread_local uint32_t test_blocks = 1;

template <class Wrapper, class... Arguments> void start_test_kernel(Wrapper& wrapper, Arguments... arguments) { wrapper(arguments...); }

template <class... Parameters, class... Arguments> void start_test_kernel(void (*function)(Parameters...), Arguments... arguments) {
    if (__simtbox_is_kernel((const void*)function)) function<<<test_blocks>>>(arguments...);
    else function(arguments...);
}

template <class... Parameters, class... Arguments> void start_test_kernel(std::function<void(Parameters...)>& held, Arguments... arguments) {
    if (auto* function = held.template target<void (*)(Parameters...)>()) start_test_kernel(*function, arguments...);
    else held(arguments...);
}

template <class Function, class... Arguments> void run_test_kernel(Function function, uint32_t blocks, Arguments... arguments) {
    if (!__simtbox_begin_test_launch()) return;
    test_blocks = blocks;
    start_test_kernel(function, arguments...);
    test_blocks = 1;
    __simtbox_end_test_launch();
}

}  // namespace __simtbox

#define ICPU_RUN_KF(...) ::__simtbox::run_test_kernel(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) __simtbox_set_tiling_key(key)
