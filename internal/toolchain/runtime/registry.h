// What clang registers when a file with device code is loaded: its kernels and its __gm__ variables.
#pragma once

#include "call.h"

#pragma GCC visibility push(hidden)
namespace simtbox {

// What one device knows of a kernel: its number, and the size of each parameter.
struct Signature {
    uint32_t earlier_devices, kernel, count, sizes[];
};

struct Symbol {
    // The address that stands for it in host code, and its name in device code.
    const void* handle;
    const char* name;
    const char* module;
    uint64_t module_size;
    // Sets its library apart from any that had the address before.
    uint32_t unloads;
    Symbol* next;
    // Null until a kernel's first launch.
    const Signature* signature;
};

// Both give null for any other address. Where the linker lets one copy of the runtime register for all, it must find for all.
__attribute__((visibility("default"))) Symbol* find_kernel(const void* handle);
__attribute__((visibility("default"))) Symbol* find_variable(const void* handle);

// Makes a call about a symbol, which may be null. Its name is the data, and its module is among the first four values.
template <typename... T> int call_about(const Symbol* symbol, const char* name, const void* pointer, T... values) {
    if (!symbol) return call(name, 0, 0, pointer, 0, values...);
    return call_with(symbol->name, __builtin_strlen(symbol->name), name, symbol->module, symbol->module_size, pointer, symbol->unloads, values...);
}

}  // namespace simtbox
#pragma GCC visibility pop
