// The accesses of register code to the Unified Buffer.
#pragma once

#include "lanes.h"
#include "start.h"

namespace __simtbox::reg {

using byte = uint8_t;

template <uint32_t Alignment> __SIMT_INLINE void require_alignment(const void* address) {
    if constexpr (Alignment == 1) return;
    else if (uint32_t(uintptr_t(address)) % Alignment != 0) {
        if constexpr (Alignment == data_block) fail(fault::misaligned, "this register access needs an address that is a multiple of 32 bytes");
        else if constexpr (Alignment == 16) fail(fault::misaligned, "this register access needs an address that is a multiple of 16 bytes");
        else if constexpr (Alignment == 8) fail(fault::misaligned, "this register access needs an address that is a multiple of 8 bytes");
        else fail(fault::misaligned, "this register access needs an address that is a multiple of its element's size");
    }
}

// Unit `index` of those of this size at an address.
template <uint32_t Bytes> __SIMT_INLINE uint32_t read(const void* address, uint32_t index) {
    return static_cast<const typename unit<Bytes>::type*>(address)[index];
}

// The same for a load that takes no mask, and so may reach past the elements that the program wants.
template <uint32_t Bytes> __SIMT_INLINE uint32_t read_ahead(const void* address, uint32_t index) {
    return read<Bytes>(tolerant(address), index);
}

// Writes those of a unit's elements whose flag is set. One access does it if all are.
template <uint32_t Bytes, uint32_t ElementBytes> __SIMT_INLINE void write_enabled(void* address, uint32_t index, uint32_t value, uint32_t flags) {
    constexpr uint32_t all = leading_flags<ElementBytes> & ones<Bytes>, elements = Bytes / ElementBytes;
    if ((flags & all) == all) {
        write<Bytes>(address, index, value);
    } else if constexpr (elements > 1) {
        if (flags & all) __SIMT_UNROLLED(slot, elements) {
            if (field<ElementBytes>(flags, slot) & 1) write<ElementBytes>(address, index * elements + slot, field<ElementBytes>(value, slot));
        };
    }
}

template <class T> __SIMT_INLINE T* bytes_after(T* address, int64_t bytes) { return (T*)((const byte*)address + bytes); }

// The address of an access with a step in bytes, which is either added before it, or to the pointer after it.
template <PostLiteral Mode, class T> __SIMT_INLINE T* stepped(T*& address, int64_t bytes) {
    T* const before = address;
    if constexpr (Mode == PostLiteral::POST_MODE_NORMAL) return bytes_after(before, bytes);
    address = bytes_after(before, bytes);
    return before;
}

template <PostLiteral Mode, class T> __SIMT_INLINE T* stepped_by_elements(T*& address, int64_t elements) {
    return stepped<Mode>(address, elements * int64_t(sizeof(T)));
}

// Where the block that holds the thread's word starts, if blocks are a stride apart.
template <class T> __SIMT_INLINE T* strided_block(T* address, uint32_t stride, uint32_t half) {
    return bytes_after(address, word_index(half) / block_words * uint16_t(stride) * data_block);
}

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T>
__SIMT_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0, uint16_t index2 = 0,
                                    uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
    return {int32_t((index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * uint32_t(sizeof(T)))};
}

}  // namespace AscendC::Reg
