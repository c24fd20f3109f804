// How the runtime reaches package acl, where the behaviour of every call is written.
#pragma once

#include <stdint.h>

namespace simtbox {

// hostabi.HostFrame.
struct Frame {
    uint64_t values[10];
    uint64_t data, size;
};

// Each host defines this. It gives an aclError.
__attribute__((visibility("hidden"))) int send(const char* name, const Frame& frame);

template <typename T> uint64_t word(T* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
template <typename T> uint64_t word(T number) { return static_cast<uint64_t>(number); }

// Makes a call that reads a range of the host's memory.
template <typename... T> int call_with(const void* data, uint64_t size, const char* name, T... values) {
    return send(name, Frame{{word(values)...}, word(data), size});
}

template <typename... T> int call(const char* name, T... values) { return call_with(nullptr, 0, name, values...); }

}  // namespace simtbox
