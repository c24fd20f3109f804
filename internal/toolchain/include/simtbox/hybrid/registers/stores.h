// Stores of registers and masks to consecutive bytes or blocks.
#pragma once

#include "access.h"

namespace __simtbox::reg {

using AscendC::Reg::StoreDist;

template <class Write> __SIMT_INLINE void write_halves(Write write) {
    in_program_order(__SIMT_LAMBDA() { __SIMT_UNROLLED(h, 2) { write(h); }; });
}

template <uint32_t Bytes> __SIMT_INLINE void store_interleaved(void* to, words even, words odd, words flags) {
    write_halves(__SIMT_LAMBDA(uint32_t h) {
        __SIMT_UNROLLED(which, 2) {
            write_enabled<4, Bytes>(to, 2 * word_index(h) + which, zipped<Bytes>(even.half[h], odd.half[h], which), zipped<Bytes>(flags.half[h], flags.half[h], which));
        };
    });
}

// Calls write(half, flags), with constant flags for a mask that is known to be full, which makes the stores plain.
template <uint32_t Bytes, class Write> __SIMT_INLINE void write_halves(words flags, uint32_t everywhere, Write write) {
    constexpr uint32_t full = leading_flags<Bytes>;
    in_program_order(__SIMT_LAMBDA() {
        if ((everywhere & full) == full) __SIMT_UNROLLED(h, 2) { write(h, full); };
        else __SIMT_UNROLLED(h, 2) { write(h, flags.half[h]); };
    });
}

template <StoreDist Dist, class V> __SIMT_INLINE void store(void* to, const V& src, const MaskReg& mask) {
    constexpr uint32_t bytes = Dist == StoreDist::DIST_NORM ? lanes<V>::part : bytes_of<Dist>;
    static_assert(!is_kind<Dist, StoreDist::DIST_INTLV_B8>, "DIST_INTLV stores two registers");
    static_assert(V::REG_NUM == 1 || Dist == StoreDist::DIST_NORM || Dist == StoreDist::DIST_PACK_B64, "with RegTraitNumTwo, the only distributions are DIST_NORM and DIST_PACK_B64");
    constexpr uint32_t lane_bytes = Dist == StoreDist::DIST_NORM || V::REG_NUM == 2 ? lanes<V>::bytes : bytes;
    if constexpr (!is_kind<Dist, StoreDist::DIST_FIRST_ELEMENT_B8>) mark_masked<lane_bytes>(mask);
    const words all = src.reg[0];
    words flags = mask.flags;
    if constexpr (Dist == StoreDist::DIST_NORM) flags = lanes<V>::flags(mask);

    if constexpr (Dist == StoreDist::DIST_NORM && V::REG_NUM == 2) {
        store_interleaved<bytes>(to, all, src.reg[1], flags);
    } else if constexpr (is_kind<Dist, StoreDist::DIST_FIRST_ELEMENT_B8>) {
        in_program_order(__SIMT_LAMBDA() { if (thread() == 0) write<bytes>(to, 0, all.half[0]); });
    } else {
        write_halves<at_most(bytes, word_bytes)>(flags, mask.everywhere, __SIMT_LAMBDA(uint32_t h, uint32_t own) {
            const uint32_t index = word_index(h), word = all.half[h];
            if constexpr (is_kind<Dist, StoreDist::DIST_NORM>) write_enabled<4, bytes>(to, index, word, own);
            else if constexpr (Dist == StoreDist::DIST_PACK4_B32) write_enabled<1, 1>(to, index, word, own);
            else if constexpr (Dist == StoreDist::DIST_PACK_B16) write_enabled<2, 1>(to, index, unzipped<1>(word, 0, 0), unzipped<1>(own, 0, 0));
            else if constexpr (Dist == StoreDist::DIST_PACK_B32) write_enabled<2, 2>(to, index, word, own);
            else if constexpr (V::REG_NUM == 2) write_enabled<4, 4>(to, index, word, own);
            else write_enabled<4, 4>(to, index / 2, word, own & ~index);
        });
    }
}

// Writes every `Step`th flag as a bit.
template <uint32_t Step> __SIMT_INLINE void store_bitmap(void* to, const MaskReg& mask) {
    constexpr uint32_t per_word = word_bytes / Step, sharers = 8 / per_word;
    // One byte for each half, which neighbouring threads fill together.
    uint32_t both = 0;
    __SIMT_UNROLLED(i, 2 * per_word) { both |= field<1>(mask.flags.half[i / per_word], i % per_word * Step) << (i / per_word * 8 + i % per_word); };
    __SIMT_UNROLLED(level, __builtin_ctz(sharers)) { both |= from_partner(both, 1u << level) << (per_word << level); };
    write_halves(__SIMT_LAMBDA(uint32_t h) { if (thread() % sharers == 0) write<1>(to, word_index(h) / sharers, field<1>(both, h)); });
}

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U, class E> __SIMT_FOR_REGISTER(U) StoreAlign(E* dstAddr, const U& srcReg, const MaskReg& mask) {
    using namespace __simtbox::reg;
    require_alignment<is_kind<dist, StoreDist::DIST_FIRST_ELEMENT_B8> ? bytes_of<dist> : __simtbox::data_block>(dstAddr);
    store<dist>(dstAddr, srcReg, mask);
}

template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, class U, class E>
__SIMT_FOR_REGISTER(U) StoreAlign(E*& dstAddr, const U& srcReg, int32_t postUpdateStride, const MaskReg& mask) {
    StoreAlign<T, dist>(__simtbox::reg::stepped_by_elements<postMode>(dstAddr, postUpdateStride), srcReg, mask);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U, class E>
__SIMT_FOR_REGISTER(U) StoreAlign(E* dstAddr, const U& srcReg, AddrReg offset, const MaskReg& mask) {
    StoreAlign<T, dist>(__simtbox::reg::bytes_after(dstAddr, offset.bytes), srcReg, mask);
}

template <class T = DefaultType, StoreDist dist, class U, class E> __SIMT_FOR_REGISTER(U) StoreAlign(E* dstAddr, const U& srcReg0, const U& srcReg1, const MaskReg&) {
    using namespace __simtbox::reg;
    static_assert(is_kind<dist, StoreDist::DIST_INTLV_B8> && U::REG_NUM == 1, "a store of two registers needs DIST_INTLV and RegTraitNumOne");
    require_alignment<__simtbox::data_block>(dstAddr);
    store_interleaved<bytes_of<dist>>(dstAddr, srcReg0.reg[0], srcReg1.reg[0], {{leading_flags<1>, leading_flags<1>}});
}

template <class T = DefaultType, StoreDist dist, class U, class E>
__SIMT_FOR_REGISTER(U) StoreAlign(E* dstAddr, const U& srcReg0, const U& srcReg1, AddrReg offset, const MaskReg& mask) {
    StoreAlign<T, dist>(__simtbox::reg::bytes_after(dstAddr, offset.bytes), srcReg0, srcReg1, mask);
}

template <class T = DefaultType, DataCopyMode dataMode, class U, class E>
__SIMT_FOR_REGISTER(U) StoreAlign(E* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask) {
    using namespace __simtbox::reg;
    static_assert(sizeof(typename U::ActualT) <= 4 && U::REG_NUM == 1, "DATA_BLOCK_COPY takes elements of up to 32 bits, and RegTraitNumOne");
    require_alignment<__simtbox::data_block>(dstAddr);
    mark_masked<lanes<U>::bytes>(mask);
    write_halves(__SIMT_LAMBDA(uint32_t h) {
        write_enabled<4, lanes<U>::bytes>(strided_block(dstAddr, dataBlockStride, h), thread() % block_words, srcReg.reg[0].half[h], mask.flags.half[h]);
    });
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U, class E>
__SIMT_FOR_REGISTER(U) StoreAlign(E*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride, const MaskReg& mask) {
    StoreAlign<T, dataMode>(__simtbox::reg::stepped<postMode>(dstAddr, repeatStride * __simtbox::data_block), srcReg, dataBlockStride, mask);
}

template <class T = DefaultType, MaskDist dist = MaskDist::DIST_NORM, class E> __SIMT_INLINE void StoreAlign(E* dstAddr, const MaskReg& mask) {
    static_assert(dist == MaskDist::DIST_NORM || dist == MaskDist::DIST_PACK, "MaskDist::DIST_US and DIST_DS are for loads");
    constexpr uint32_t step = dist == MaskDist::DIST_PACK ? 2 : 1;
    __simtbox::reg::require_alignment<__simtbox::data_block / step>(dstAddr);
    __simtbox::reg::store_bitmap<step>(dstAddr, mask);
}

template <class T = DefaultType, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM, class E>
__SIMT_INLINE void StoreAlign(E*& dstAddr, const MaskReg& mask, int32_t offset) {
    StoreAlign<T, dist>(__simtbox::reg::stepped<postMode>(dstAddr, offset), mask);
}

template <class T = DefaultType, MaskDist dist = MaskDist::DIST_NORM, class E> __SIMT_INLINE void StoreAlign(E* dstAddr, const MaskReg& mask, AddrReg offset) {
    StoreAlign<T, dist>(__simtbox::reg::bytes_after(dstAddr, offset.bytes), mask);
}

template <class T = DefaultType, class U, class E>
__SIMT_FOR_REGISTER(U) Store(E* dstAddr, const U& srcReg, uint32_t count = __simtbox::reg::lanes<U>::total) {
    using namespace __simtbox;
    require(count <= reg::lanes<U>::total, "an unaligned store cannot write more elements than its register holds");
    reg::store<StoreDist::DIST_NORM>(dstAddr, srcReg, reg::lanes<U>::first(count));
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U, class E>
__SIMT_FOR_REGISTER(U) StoreUnAlign(E*& dstAddr, const U& srcReg, UnalignRegForStore&, uint32_t postUpdateStride) {
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "with a count, StoreUnAlign takes only POST_MODE_UPDATE");
    Store(__simtbox::reg::stepped_by_elements<postMode>(dstAddr, postUpdateStride), srcReg, postUpdateStride);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U, class E>
__SIMT_INLINE void StoreUnAlign(E*, const U&, UnalignRegForStore&, AddrReg) {
    static_assert(sizeof(U) == 0, "an unaligned store with an address register is not simulated: the number of elements that it writes is not documented");
}

// Writes what the last Squeeze kept, after what the earlier ones did.
template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U, class E>
__SIMT_FOR_REGISTER(U) StoreUnAlign(E* dstAddr, const U& srcReg, UnalignRegForStore&) {
    using namespace __simtbox::reg;
    const uint32_t bytes = special().last_squeezed, before = special().squeezed - bytes;
    Store(bytes_after(dstAddr, before), srcReg, bytes / lanes<U>::bytes);
    set_squeezed(postMode == PostLiteral::POST_MODE_UPDATE ? before + bytes : before, 0);
}

template <class T = DefaultType, class E> __SIMT_INLINE void StoreUnAlign(E*& dstAddr, const MaskReg& mask, UnalignRegForStore&) {
    using namespace __simtbox::reg;
    static_assert(sizeof(E) == 2 || sizeof(E) == 4, "an unaligned store of a mask is for 16-bit and 32-bit elements");
    constexpr uint32_t bytes = __simtbox::data_block / sizeof(E);
    require_alignment<bytes>(dstAddr);
    store_bitmap<sizeof(E)>(stepped<PostLiteral::POST_MODE_UPDATE>(dstAddr, bytes), mask);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class E>
__SIMT_INLINE void StoreUnAlignPost(E*& dstAddr, UnalignRegForStore&, int32_t postUpdateStride) {
    __simtbox::reg::stepped_by_elements<postMode>(dstAddr, postUpdateStride);
}

template <class T = DefaultType, class E> __SIMT_INLINE void StoreUnAlignPost(E*, UnalignRegForStore&, AddrReg = {}) {}

}  // namespace AscendC::Reg
