// Kernel launches: the functions that clang's HIP mode calls for <<<>>>, and the calls that do the same.
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "registry.h"

using namespace simtbox;

namespace {

struct Configuration {
    dim3 grid, block;
    uint64_t shared;
    void* stream;
};

// A launch's arguments are evaluated after its configuration, and may launch kernels themselves.
constexpr unsigned kNesting = 32;
thread_local Configuration configurations[kNesting];
thread_local unsigned depth;

aclError describe(Symbol& kernel) {
    uint32_t head[2];
    aclError error = call_about(&kernel, "findKernel", head);
    if (error != ACL_SUCCESS) return error;
    auto* signature = static_cast<Signature*>(malloc(sizeof(Signature) + head[1] * sizeof(uint32_t)));
    if (!signature) return ACL_ERROR_BAD_ALLOC;
    signature->earlier_devices = the_link().earlier_devices;
    signature->kernel = head[0];
    signature->count = head[1];
    error = call("parameterSizes", signature->kernel, signature->sizes);
    if (error == ACL_SUCCESS) __atomic_store_n(&kernel.signature, signature, __ATOMIC_RELEASE);
    return error;
}

aclError launch(Manner manner, const void* stub, const Configuration& c, void** arguments) {
    Symbol* kernel = find_kernel(stub);
    if (!kernel) return call("launch", 0);
    const Signature* known = __atomic_load_n(&kernel->signature, __ATOMIC_ACQUIRE);
    if (!known || known->earlier_devices != the_link().earlier_devices) {
        if (const aclError error = describe(*kernel)) return error;
    }
    const Signature& signature = *__atomic_load_n(&kernel->signature, __ATOMIC_ACQUIRE);
    const uint32_t count = arguments ? signature.count : 0;
    size_t size = 0;
    for (uint32_t i = 0; i < count; ++i) size += signature.sizes[i];
    char* packed = static_cast<char*>(__builtin_alloca(size));
    for (size_t i = 0, at = 0; i < count; at += signature.sizes[i++]) memcpy(packed + at, arguments[i], signature.sizes[i]);
    return send(manner, packed, size, "launch", signature.kernel, c.grid.x, c.grid.y, c.grid.z, c.block.x,
                         c.block.y, c.block.z, c.shared, c.stream);
}

// Few attributes change what a launch computes. The call's own size of dynamic memory comes first.
aclError launch_with(const aclrtLaunchKernelCfg* config, const void* stub, Configuration c, void** arguments) {
    for (size_t i = 0; config && config->attrs && i < config->numAttrs; ++i) {
        const aclrtLaunchKernelAttr& attribute = config->attrs[i];
        if (attribute.id == ACL_RT_LAUNCH_KERNEL_ATTR_DYN_UBUF_SIZE && c.shared == 0) c.shared = attribute.value.dynUBufSize;
        if (attribute.id == ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET && attribute.value.blockDimOffset != 0) {
            return refuse("ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET");
        }
    }
    return launch(Manner::kCall, stub, c, arguments);
}

}  // namespace

extern "C" {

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
                                            aclrtStream stream, aclrtLaunchKernelCfg* config, void** arguments) {
    return launch_with(config, kernel, {grid, block, dynUbufSize, stream}, arguments);
}

aclError aclrtLaunchKernelWithArgsArray(void* kernel, uint32_t blocks, aclrtStream stream, aclrtLaunchKernelCfg* config, void** arguments) {
    return launch_with(config, kernel, {blocks, 1, 0, stream}, arguments);
}

// A kernel's handle is what its name already stands for.
aclError aclrtGetFuncBySymbol(const void* kernel, aclrtFuncHandle* handle) { return call(__func__, kernel, find_kernel(kernel), handle); }

}  // extern "C"
