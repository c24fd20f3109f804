// Reports the allocations that fail at the limit on the host's memory.
#include "replace.h"

#include <errno.h>
#include <malloc.h>

using namespace simtbox;

namespace {

// dlsym may allocate, so while it looks for an allocator nothing can be had. It can do without.
thread_local bool finding __attribute__((tls_model("initial-exec")));

void refused(size_t bytes) {
    if (bytes > 0 && has_flag(Board::kLimited)) aside("noMemory", bytes);
}

template <auto replacement, typename... T> void* allocate(const char* name, size_t bytes, T... arguments) {
    if (finding) return nullptr;
    finding = true;
    const auto function = original<replacement>(name);
    finding = false;
    void* memory = function(arguments...);
    if (!memory && errno == ENOMEM) refused(bytes);
    return memory;
}

// Each arena of the allocator would take 64 MiB of the limit.
__attribute__((constructor(101))) void share_one_arena() {
    if (has_flag(Board::kLimited)) mallopt(M_ARENA_MAX, 1);
}

}  // namespace

#define ALLOCATE(name, bytes, ...) allocate<name>(#name, bytes, __VA_ARGS__)

REPLACEMENT void* malloc(size_t size) noexcept { return ALLOCATE(malloc, size, size); }
REPLACEMENT void* calloc(size_t count, size_t size) noexcept { return ALLOCATE(calloc, count * size, count, size); }
REPLACEMENT void* realloc(void* old, size_t size) noexcept { return ALLOCATE(realloc, size, old, size); }
REPLACEMENT void* aligned_alloc(size_t alignment, size_t size) noexcept { return ALLOCATE(aligned_alloc, size, alignment, size); }
REPLACEMENT void* memalign(size_t alignment, size_t size) noexcept { return ALLOCATE(memalign, size, alignment, size); }

REPLACEMENT int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
    const int error = ORIGINAL(posix_memalign)(result, alignment, size);
    if (error == ENOMEM) refused(size);
    return error;
}
