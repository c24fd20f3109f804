// Finds the host's own use of pinned memory that an asynchronous copy is using.
#pragma once

#include <stddef.h>

#include "call.h"

#pragma GCC visibility push(hidden)
namespace simtbox {

// A copy of the link saves each access a call. It is null before the constructors have run.
extern const Link* watched_link;

void ask_about_access(uintptr_t address, size_t size, bool writes);

inline bool overlaps(const volatile Span& span, uintptr_t address, size_t size) { return address < span.end && address + size > span.start; }

inline void watch(const void* address, size_t size, bool writes) {
    if (watched_link && overlaps(watched_link->board->busy, word(address), size)) ask_about_access(word(address), size, writes);
}

}  // namespace simtbox
#pragma GCC visibility pop
