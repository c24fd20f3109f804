// The files of this folder go into executables, and memory.cpp into the toolkit's library too. They stand between the program, with its libraries, and
// some functions of the system's.
#pragma once

// These would make the functions inline ones, or give them other names.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>

#include "../call.h"

// A definition of the program's own wins.
#define REPLACEMENT extern "C" __attribute__((weak, visibility("default")))

// The system's function of that name.
#define ORIGINAL(name) simtbox::original<name>(#name)

namespace simtbox {

template <auto replacement> auto original(const char* name) {
    static void* found;
    void* function = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (!function) __atomic_store_n(&found, function = dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);
    return reinterpret_cast<decltype(replacement)>(function);
}

}  // namespace simtbox
