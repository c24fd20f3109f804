#include "registry.h"

#include <stdlib.h>
#include <string.h>

namespace simtbox {
namespace {

// The binary is a 64-bit size and then a kernel module.
struct File {
    uint32_t magic, version;
    const char* binary;
};

class Table {
public:
    void add(const void* registered, const void* handle, const char* name) {
        auto* symbol = static_cast<Symbol*>(malloc(sizeof(Symbol)));
        if (!symbol) abort();
        *symbol = {handle, name, nullptr, 0, the_link().unloads, *bucket(handle), nullptr};
        if (const auto* file = static_cast<const File*>(registered); file && file->binary) {
            memcpy(&symbol->module_size, file->binary, sizeof symbol->module_size);
            symbol->module = file->binary + sizeof symbol->module_size;
        }
        __atomic_store_n(bucket(handle), symbol, __ATOMIC_RELEASE);
    }

    Symbol* find(const void* handle) {
        Symbol* symbol = __atomic_load_n(bucket(handle), __ATOMIC_ACQUIRE);
        while (symbol && symbol->handle != handle) symbol = symbol->next;
        return symbol;
    }

private:
    static constexpr unsigned kBuckets = 251;
    Symbol** bucket(const void* handle) { return &buckets[word(handle) % kBuckets]; }
    Symbol* buckets[kBuckets];
};

Table kernels, variables;

}  // namespace

Symbol* find_kernel(const void* handle) { return kernels.find(handle); }
Symbol* find_variable(const void* handle) { return variables.find(handle); }

}  // namespace simtbox

extern "C" {

void* __hipRegisterFatBinary(void* file) { return file; }
// At an exit, destructors may launch the file's kernels after this.
void __hipUnregisterFatBinary(void*) { __atomic_add_fetch(&simtbox::the_link().unloads, 1, __ATOMIC_RELAXED); }

void __hipRegisterVar(void* file, void* handle, const char* name, const char*, int, size_t, int, int) {
    simtbox::variables.add(file, handle, name);
}

int __hipRegisterFunction(void* file, const void* handle, const char* name, const char*, int, void*, void*, void*, void*, int*) {
    simtbox::kernels.add(file, handle, name);
    return 0;
}

}  // extern "C"
