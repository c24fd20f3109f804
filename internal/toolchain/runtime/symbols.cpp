// The ACL calls on __gm__ variables.
#include "acl/acl.h"
#include "registry.h"

#define FORWARD(...) { return simtbox::call_about(simtbox::find_variable(symbol), __func__, symbol, __VA_ARGS__); }

aclError aclrtGetSymbolAddress(const void* symbol, void** address) FORWARD(address)
aclError aclrtGetSymbolSize(const void* symbol, size_t* size) FORWARD(size)

aclError aclrtMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset, aclrtMemcpyKind kind)
    FORWARD(src, count, offset, kind, count)
aclError aclrtMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset, aclrtMemcpyKind kind,
                                  aclrtStream stream) FORWARD(src, count, offset, kind, count, stream)
aclError aclrtMemcpyFromSymbol(void* dst, size_t destMax, const void* symbol, size_t count, size_t offset, aclrtMemcpyKind kind)
    FORWARD(dst, count, offset, kind, destMax)
aclError aclrtMemcpyFromSymbolAsync(void* dst, size_t destMax, const void* symbol, size_t count, size_t offset,
                                    aclrtMemcpyKind kind, aclrtStream stream) FORWARD(dst, count, offset, kind, destMax, stream)
