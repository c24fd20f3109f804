// The libraries are not compiled to be watched. These are their functions that results usually go through.
#include "replace.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "../watch.h"

using namespace simtbox;

namespace {

// Given a device pointer, the system would only fail, and few programs look.
void hand_over(const void* data, size_t size, bool writes) {
    constexpr uint64_t kDeviceBase = uint64_t{1} << 31, kDeviceEnd = uint64_t{320} << 30;
    if (size > 0 && word(data) >= kDeviceBase && word(data) < kDeviceEnd) {
        // Only the memory of GmAlloc can be read without a fault.
        if (has_flag(Board::kMirrors)) *static_cast<const volatile char*>(data);
        else send(Manner::kFatal, nullptr, 0, "handOver", data);
    }
    watch(data, size, writes);
}

}  // namespace

REPLACEMENT int memcmp(const void* a, const void* b, size_t size) noexcept {
    watch(a, size, false);
    watch(b, size, false);
    return ORIGINAL(memcmp)(a, b, size);
}

REPLACEMENT int bcmp(const void* a, const void* b, size_t size) noexcept { return memcmp(a, b, size); }

REPLACEMENT ssize_t read(int file, void* data, size_t size) { return hand_over(data, size, true), ORIGINAL(read)(file, data, size); }
REPLACEMENT ssize_t write(int file, const void* data, size_t size) { return hand_over(data, size, false), ORIGINAL(write)(file, data, size); }

REPLACEMENT size_t fread(void* data, size_t size, size_t count, FILE* file) {
    return hand_over(data, size * count, true), ORIGINAL(fread)(data, size, count, file);
}

REPLACEMENT size_t fwrite(const void* data, size_t size, size_t count, FILE* file) {
    return hand_over(data, size * count, false), ORIGINAL(fwrite)(data, size, count, file);
}

// std::istream::read and std::ostream::write.
REPLACEMENT void* _ZNSi4readEPcl(void* stream, char* data, long size) {
    return hand_over(data, size, true), ORIGINAL(_ZNSi4readEPcl)(stream, data, size);
}

REPLACEMENT void* _ZNSo5writeEPKcl(void* stream, const char* data, long size) {
    return hand_over(data, size, false), ORIGINAL(_ZNSo5writeEPKcl)(stream, data, size);
}
