// Address spaces, and accesses with a hint for the data cache.
#pragma once

#include "imports.h"

namespace __simtbox {

constexpr uint32_t shared_window_size = 256 * 1024;

// The chip has its windows at these addresses, which shows in the offset of null.
constexpr uint32_t chip_shared_window = 0x80000, chip_stack_window = 0x100000;

__SIMT_INLINE uint64_t offset_in(uint32_t window, uint32_t chip_window, const void* pointer) {
    return select(pointer == nullptr, uint64_t(-chip_window), uint64_t(address(pointer) - window));
}

__SIMT_INLINE void* pointer_into(uint32_t window, uint32_t chip_window, uint64_t offset) {
    return reinterpret_cast<void*>(uintptr_t(select(offset == -chip_window, uint64_t(0), window + offset)));
}

}  // namespace __simtbox

__SIMT_INLINE unsigned __isUbuf(const void* ptr) {
    return __simtbox::address(ptr) - __simt_shared_window() < __simtbox::shared_window_size;
}
__SIMT_INLINE unsigned __isLocal(const void* ptr) { return __simtbox::address(ptr) - __simt_stack_base() < __simt_stack_size(); }
__SIMT_INLINE unsigned __isGlobal(const void* ptr) { return (ptr != nullptr) & !(__isUbuf(ptr) | __isLocal(ptr)); }

// The device's size_t has 64 bits.
__SIMT_INLINE uint64_t __cvta_generic_to_global(const void* ptr) { return reinterpret_cast<uintptr_t>(ptr); }
__SIMT_INLINE uint64_t __cvta_generic_to_ubuf(const void* ptr) {
    return __simtbox::offset_in(__simt_shared_window(), __simtbox::chip_shared_window, ptr);
}
__SIMT_INLINE uint64_t __cvta_generic_to_local(const void* ptr) {
    return __simtbox::offset_in(__simt_stack_base(), __simtbox::chip_stack_window, ptr);
}
__SIMT_INLINE void* __cvta_global_to_generic(uint64_t rawbits) { return reinterpret_cast<void*>(uintptr_t(rawbits)); }
__SIMT_INLINE void* __cvta_ubuf_to_generic(uint64_t rawbits) {
    return __simtbox::pointer_into(__simt_shared_window(), __simtbox::chip_shared_window, rawbits);
}
__SIMT_INLINE void* __cvta_local_to_generic(uint64_t rawbits) {
    return __simtbox::pointer_into(__simt_stack_base(), __simtbox::chip_stack_window, rawbits);
}

template <class T> __SIMT_INLINE T asc_ldca(const T* address) { return *address; }
template <class T> __SIMT_INLINE void asc_stwt(T* address, __simtbox::exactly<T> val) { *address = val; }

template <class T> __SIMT_INLINE T asc_ldcg(const T* address) {
    __simt_cache_hint(1);
    const T value = *address;
    __simt_cache_hint(0);
    return value;
}

template <class T> __SIMT_INLINE void asc_stcg(T* address, __simtbox::exactly<T> val) {
    __simt_cache_hint(1);
    *address = val;
    __simt_cache_hint(0);
}

__SIMT_INLINE void asc_dcci_single(const volatile void* dst) { __simt_cache_invalidate(__simtbox::address(dst)); }
__SIMT_INLINE void asc_dcci_entire(const volatile void*) { __simt_cache_invalidate_all(); }
