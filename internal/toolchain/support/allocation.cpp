// The allocation functions of simtbox/sandbox/lp64.h.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

extern "C" void __simtbox_no_memory(unsigned long long bytes);

static bool fits(unsigned long long size) {
    if (size <= SIZE_MAX) return true;
    __simtbox_no_memory(size);
    errno = ENOMEM;
    return false;
}

extern "C" {

void* mallo$(unsigned long long size) { return fits(size) ? malloc(size) : nullptr; }

void* callo$(unsigned long long count, unsigned long long size) {
    unsigned long long total;
    return fits(__builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total) ? calloc(1, total) : nullptr;
}

void* reallo$(void* memory, unsigned long long size) { return fits(size) ? realloc(memory, size) : nullptr; }

void* aligned_allo$(unsigned long long alignment, unsigned long long size) { return fits(size) ? aligned_alloc(alignment, size) : nullptr; }

int posix_memalig$(void** memory, unsigned long long alignment, unsigned long long size) {
    return fits(size) ? posix_memalign(memory, alignment, size) : ENOMEM;
}
}
