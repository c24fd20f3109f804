// How a checked program shows simtbox which of its bytes were never set, and where its buffers end.
// Fresh memory holds a pattern, and a guard follows each object. Package hostcode does the same for locals.
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
namespace simtbox {

// It may lie at any address.
struct __attribute__((packed, may_alias)) Guard {
    static constexpr uint64_t kMark = 0xd3a94e6b1c87f5c2;
    uint64_t mark, size;
};

struct Extent {
    uint64_t start, size;
};

// Whether this run is a check, as far as is known before the first ACL call.
bool is_checked();

// Fills at most 64 MiB, so that a large buffer that is hardly used takes no memory.
void leave_unset(void* object, size_t from, size_t to);

// Gives the object that a range starts in and leaves, or an empty one.
Extent find_overrun(const char* start, size_t size);

}  // namespace simtbox
#pragma GCC visibility pop
