#include "watch.h"

#include <string.h>

namespace simtbox {

const Link* watched_link;

__attribute__((constructor(101))) static void find_link() { watched_link = &the_link(); }

// simtbox has the last word: it knows the gaps of a copy, and what the host has waited for since.
__attribute__((noinline)) void ask_about_access(uintptr_t address, size_t size, bool writes) {
    const volatile Board& board = *watched_link->board;
    for (uint32_t i = 0; i < board.copy_count; ++i) {
        if (overlaps(board.copies[i].span, address, size) && (writes || board.copies[i].writes)) {
            aside("access", address, size, writes);
            return;
        }
    }
}

}  // namespace simtbox

using simtbox::watch;

// clang calls these before each access, in code that is compiled to be watched.
#ifdef SIMTBOX_IN_KIT
#define HOOK extern "C"
#else
#define HOOK extern "C" __attribute__((visibility("hidden")))
#endif
#define HOOKS(size)                                                                       \
    HOOK void __simtbox_load##size##_noabort(void* address) { watch(address, size, false); } \
    HOOK void __simtbox_store##size##_noabort(void* address) { watch(address, size, true); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
HOOK void __simtbox_loadN_noabort(void* address, size_t size) { watch(address, size, false); }
HOOK void __simtbox_storeN_noabort(void* address, size_t size) { watch(address, size, true); }
HOOK __attribute__((weak)) void __asan_handle_no_return() {}

HOOK void* __simtbox_memmove(void* to, const void* from, size_t size) {
    watch(from, size, false);
    watch(to, size, true);
    return memmove(to, from, size);
}

HOOK void* __simtbox_memcpy(void* to, const void* from, size_t size) { return __simtbox_memmove(to, from, size); }

HOOK void* __simtbox_memset(void* to, int value, size_t size) {
    watch(to, size, true);
    return memset(to, value, size);
}
