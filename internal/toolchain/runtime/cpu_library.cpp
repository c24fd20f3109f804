// The host's side of tikicpulib.h.
#include <sys/mman.h>

#include "registry.h"

using namespace simtbox;

extern "C" {

// The host's copy lies at the buffer's own address, so pointers that a test stores in it hold on the device too.
void* __simtbox_gm_allocate(size_t size) {
    Span pages;
    if (call("GmAlloc", &pages, size) != 0) return nullptr;
    void* wanted = reinterpret_cast<void*>(pages.start);
    void* got = mmap(wanted, pages.end - pages.start, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (got == wanted) return got;
    if (got != MAP_FAILED) munmap(got, pages.end - pages.start);
    send(Manner::kFatal, nullptr, 0, "noMirror");
    return nullptr;
}

void __simtbox_gm_free(void* memory) {
    if (Span pages; memory && call("GmFree", memory, &pages) == 0) munmap(memory, pages.end - pages.start);
}

void __simtbox_set_kernel_mode(int mode) { call("SetKernelMode", mode); }
void __simtbox_set_tiling_key(uint64_t key) { call("ICPU_SET_TILING_KEY", key); }
void __simtbox_set_system_workspace(const void* workspace) { call("SetSysWorkspace", workspace); }
bool __simtbox_is_kernel(const void* function) { return find_kernel(function); }
bool __simtbox_begin_test_launch() { return call("ICPU_RUN_KF") == 0; }
void __simtbox_end_test_launch() { call("endTestLaunch"); }

}  // extern "C"
