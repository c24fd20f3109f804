#include "guards.h"

#include <stdlib.h>
#include <string.h>

#include "link.h"

// The program's own variables with static storage.
extern "C" __attribute__((weak, visibility("hidden"))) const simtbox::Extent __start_simtbox_extents[], __stop_simtbox_extents[];

namespace simtbox {

bool is_checked() {
    if (has_flag(Board::kChecks)) return true;
    const char* mode = supervised ? nullptr : getenv("SIMTBOX_MODE");
    return mode && !strcmp(mode, "check");
}

void leave_unset(void* object, size_t from, size_t to) {
    constexpr size_t kMost = 64 << 20;
    // It is machine.UnsetWord.
    constexpr uint32_t kUnset = 0x7da77cb9;
    auto* bytes = static_cast<unsigned char*>(object);
    if (to > from + kMost) to = from + kMost;
    for (; from < to && from % 4 != 0; ++from) bytes[from] = kUnset >> from % 4 * 8;
    for (; from + 4 <= to; from += 4) memcpy(bytes + from, &kUnset, 4);
    for (; from < to; ++from) bytes[from] = kUnset >> from % 4 * 8;
}

Extent find_overrun(const char* start, size_t size) {
    const uint64_t first = word(start), end = first + size;
#ifdef __ELF__
    for (const Extent* known = __start_simtbox_extents; known != __stop_simtbox_extents; ++known) {
        if (first - known->start < known->size) return end > known->start + known->size ? *known : Extent{};
    }
#endif
    // A guard may begin in the range's last bytes, but the page after it need not exist.
    const uint64_t readable = ((end - 1) | 4095) + 1;
    for (const char* at = start; (at = static_cast<const char*>(memchr(at, Guard::kMark & 0xff, end - word(at)))); ++at) {
        if (word(at) + sizeof(Guard) > readable) break;
        const Guard& guard = *reinterpret_cast<const Guard*>(at);
        if (guard.mark == Guard::kMark && guard.size >= word(at) - first) return {word(at) - guard.size, guard.size};
    }
    return {};
}

}  // namespace simtbox

// Compiled code calls this for a large local.
extern "C" __attribute__((visibility("default"))) void __simtbox_leave_unset(void* object, size_t size) {
    if (simtbox::is_checked()) simtbox::leave_unset(object, 0, size);
}
