// The sandbox's end of the runtime: the imports and exports that package hostabi lists.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "call.h"

#define IMPORT(name) extern "C" __attribute__((import_module("simtbox"), import_name(name)))
#define EXPORT(name) extern "C" __attribute__((export_name(name)))

IMPORT("call") int __simtbox_call(const char* name, const simtbox::Frame* frame);
IMPORT("tick") int __simtbox_tick(int);
IMPORT("watch") int __simtbox_watch(void* address, int size, int writes);

int simtbox::send(const char* name, const Frame& frame) { return __simtbox_call(name, &frame); }

EXPORT("simtbox_callback") void __simtbox_callback(void (*function)(void*), void* argument) { function(argument); }
EXPORT("simtbox_flush") void __simtbox_flush() { fflush(stdout); }
EXPORT("simtbox_free") void __simtbox_free(void* memory) { free(memory); }

EXPORT("simtbox_allocate") void* __simtbox_allocate(size_t size) {
    void* memory = nullptr;
    return posix_memalign(&memory, 64, size) == 0 ? memory : nullptr;
}

// Nothing calls this. It keeps the imports that package host adds calls to.
EXPORT("simtbox_imports") void __simtbox_imports() { __simtbox_watch(nullptr, __simtbox_tick(0), 0); }

// Ends the run with a finding, for what the sandbox cannot do.
extern "C" [[noreturn]] void __simtbox_refuse(const char* message) {
    simtbox::call_with(message, strlen(message), "refuse");
    __builtin_trap();
}

// Reports an allocation that is too large even to be tried.
extern "C" void __simtbox_no_memory(unsigned long long bytes) { simtbox::call("noMemory", bytes); }

__attribute__((constructor(101))) static void start() {
    // Output arrives live, wherever it goes.
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (const char* directory = getenv("PWD")) chdir(directory);
}
