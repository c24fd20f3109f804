// Kernel launches: the functions that clang's HIP mode calls to register kernels and for <<<>>>.
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "call.h"

using simtbox::call_with;
using simtbox::Manner;

namespace {

// What clang registers for each file. The binary is a 64-bit size and then a kernel module.
struct Wrapper {
    uint32_t magic, version;
    const char* binary;
};

// What one device knows of a kernel: its number, and the size of each parameter.
struct Signature {
    uint32_t earlier_devices, kernel, count, sizes[];
};

struct Kernel {
    const void* stub;
    const char* name;
    const Wrapper* file;
    // Sets its library apart from any that had the address before.
    uint32_t unloads;
    Kernel* next;
    // Null until the first launch.
    const Signature* signature;
};

struct Configuration {
    dim3 grid, block;
    uint64_t shared;
    void* stream;
};

constexpr unsigned kBuckets = 251;
Kernel* kernels[kBuckets];

// A launch's arguments are evaluated after its configuration, and may launch kernels themselves.
constexpr unsigned kNesting = 32;
thread_local Configuration configurations[kNesting];
thread_local unsigned depth;

Kernel** bucket(const void* stub) { return &kernels[reinterpret_cast<uintptr_t>(stub) % kBuckets]; }

Kernel* find(const void* stub) {
    Kernel* kernel = __atomic_load_n(bucket(stub), __ATOMIC_ACQUIRE);
    while (kernel && kernel->stub != stub) kernel = kernel->next;
    return kernel;
}

aclError describe(Kernel& kernel) {
    uint64_t size = 0;
    const char* module = nullptr;
    if (kernel.file && kernel.file->binary) {
        memcpy(&size, kernel.file->binary, sizeof size);
        module = kernel.file->binary + sizeof size;
    }
    uint32_t head[2];
    aclError error = call_with(kernel.name, strlen(kernel.name), "findKernel", module, size, head, kernel.unloads);
    if (error != ACL_SUCCESS) return error;
    auto* signature = static_cast<Signature*>(malloc(sizeof(Signature) + head[1] * sizeof(uint32_t)));
    if (!signature) return ACL_ERROR_BAD_ALLOC;
    signature->earlier_devices = simtbox::the_link().earlier_devices;
    signature->kernel = head[0];
    signature->count = head[1];
    error = simtbox::call("parameterSizes", signature->kernel, signature->sizes);
    if (error == ACL_SUCCESS) __atomic_store_n(&kernel.signature, signature, __ATOMIC_RELEASE);
    return error;
}

aclError launch(Manner manner, const void* stub, const Configuration& c, void** arguments) {
    Kernel* kernel = find(stub);
    if (!kernel) return simtbox::call("launch", 0);
    const Signature* known = __atomic_load_n(&kernel->signature, __ATOMIC_ACQUIRE);
    if (!known || known->earlier_devices != simtbox::the_link().earlier_devices) {
        if (const aclError error = describe(*kernel)) return error;
    }
    const Signature& signature = *__atomic_load_n(&kernel->signature, __ATOMIC_ACQUIRE);
    const uint32_t count = arguments ? signature.count : 0;
    size_t size = 0;
    for (uint32_t i = 0; i < count; ++i) size += signature.sizes[i];
    char* packed = static_cast<char*>(__builtin_alloca(size));
    for (size_t i = 0, at = 0; i < count; at += signature.sizes[i++]) memcpy(packed + at, arguments[i], signature.sizes[i]);
    return simtbox::send(manner, packed, size, "launch", signature.kernel, c.grid.x, c.grid.y, c.grid.z, c.block.x,
                         c.block.y, c.block.z, c.shared, c.stream);
}

}  // namespace

extern "C" {

void* __hipRegisterFatBinary(void* wrapper) { return wrapper; }
// At an exit, destructors may launch the file's kernels after this.
void __hipUnregisterFatBinary(void*) { __atomic_add_fetch(&simtbox::the_link().unloads, 1, __ATOMIC_RELAXED); }
void __hipRegisterVar(void*, void*, const char*, const char*, int, size_t, int, int) {}

int __hipRegisterFunction(void* file, const void* stub, const char* name, const char*, int, void*, void*, void*, void*,
                          int*) {
    auto* kernel = static_cast<Kernel*>(malloc(sizeof(Kernel)));
    if (!kernel) abort();
    *kernel = {stub, name, static_cast<const Wrapper*>(file), simtbox::the_link().unloads, *bucket(stub), nullptr};
    __atomic_store_n(bucket(stub), kernel, __ATOMIC_RELEASE);
    return 0;
}

int __hipPushCallConfiguration(dim3 grid, dim3 block, uint64_t shared, void* stream) {
    configurations[depth++ % kNesting] = {grid, block, shared, stream};
    return 0;
}

int __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void** stream) {
    const Configuration& c = configurations[--depth % kNesting];
    *grid = c.grid;
    *block = c.block;
    *shared = c.shared;
    *stream = c.stream;
    return 0;
}

// <<<>>> gives no result. A failure becomes the thread's last error.
int hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared, void* stream) {
    return launch(Manner::kCallAhead, stub, {grid, block, shared, stream}, arguments);
}

aclError aclrtLaunchSIMTKernelWithArgsArray(void* kernel, dim3 grid, dim3 block, size_t dynUbufSize,
                                            aclrtStream stream, aclrtLaunchKernelCfg*, void** arguments) {
    return launch(Manner::kCall, kernel, {grid, block, dynUbufSize, stream}, arguments);
}

}  // extern "C"
