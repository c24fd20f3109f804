// Loads of registers and masks from consecutive bytes or blocks.
#pragma once

#include "access.h"

namespace __simtbox::reg {

using AscendC::Reg::LoadDist, AscendC::Reg::MaskDist;

template <LoadDist Dist> __SIMT_INLINE uint32_t load_word(const void* from, uint32_t index) {
    constexpr uint32_t bytes = bytes_of<Dist>;
    if constexpr (Dist == LoadDist::DIST_NORM) return read_ahead<4>(from, index);
    else if constexpr (Dist == LoadDist::DIST_BLK) return read_ahead<4>(from, index % block_words);
    else if constexpr (is_kind<Dist, LoadDist::DIST_BRC_B8>) return repeated<bytes>(read<bytes>(from, 0));
    else if constexpr (is_kind<Dist, LoadDist::DIST_E2B_B16>) return repeated<bytes>(read_ahead<bytes>(from, index / block_words));
    else if constexpr (is_kind<Dist, LoadDist::DIST_DS_B8>) return unzipped<bytes>(read_ahead<4>(from, 2 * index), read_ahead<4>(from, 2 * index + 1), 0);
    else if constexpr (Dist == LoadDist::DIST_UNPACK4_B8) return read_ahead<1>(from, index);
    else if constexpr (Dist == LoadDist::DIST_UNPACK_B32) return select(index & 1, 0u, read_ahead<4>(from, index / 2));
    else if constexpr (is_kind<Dist, LoadDist::DIST_UNPACK_B8>) return extended<bytes>(read_ahead<2>(from, index));
    else {
        static_assert(is_kind<Dist, LoadDist::DIST_US_B8>, "DIST_DINTLV loads two registers");
        const uint32_t spaced = extended<bytes>(read_ahead<2>(from, index));
        return spaced | spaced << 8 * bytes;
    }
}

template <uint32_t Bytes> __SIMT_INLINE void load_deinterleaved(words& even, words& odd, const void* from) {
    __SIMT_UNROLLED(h, 2) {
        const uint32_t first = read_ahead<4>(from, 2 * word_index(h)), second = read_ahead<4>(from, 2 * word_index(h) + 1);
        even.half[h] = unzipped<Bytes>(first, second, 0);
        odd.half[h] = unzipped<Bytes>(first, second, 1);
    };
}

template <LoadDist Dist = LoadDist::DIST_NORM, class V> __SIMT_INLINE void load(V& dst, const void* from) {
    static_assert(V::REG_NUM == 1 || Dist == LoadDist::DIST_NORM, "with RegTraitNumTwo, the only distribution is DIST_NORM");
    if constexpr (V::REG_NUM == 2) load_deinterleaved<lanes<V>::bytes>(dst.reg[0], dst.reg[1], from);
    else dst.reg[0] = by_half(__SIMT_LAMBDA(uint32_t h) { return load_word<Dist>(from, word_index(h)); });
}

template <LoadDist Dist> constexpr uint32_t load_alignment = is_kind<Dist, LoadDist::DIST_BRC_B8> ? bytes_of<Dist> : Dist == LoadDist::DIST_E2B_B16 ? 16 : data_block;

// A register whose blocks come from block(half) where wanted(half), and are otherwise zero.
template <class Wanted, class Block> __SIMT_INLINE words load_blocks(Wanted wanted, Block block) {
    return by_half(__SIMT_LAMBDA(uint32_t h) {
        const void* const from = block(h);
        if (!wanted(h)) return 0u;
        require_alignment<data_block>(from);
        return read_ahead<4>(from, thread() % block_words);
    });
}

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U, class E> __SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg, E* srcAddr) {
    __simtbox::reg::require_alignment<__simtbox::reg::load_alignment<dist>>(srcAddr);
    __simtbox::reg::load<dist>(dstReg, srcAddr);
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, class U, class E>
__SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg, E*& srcAddr, int32_t postUpdateStride) {
    LoadAlign<T, dist>(dstReg, __simtbox::reg::stepped_by_elements<postMode>(srcAddr, postUpdateStride));
}

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U, class E> __SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg, E* srcAddr, AddrReg offset) {
    LoadAlign<T, dist>(dstReg, __simtbox::reg::bytes_after(srcAddr, offset.bytes));
}

template <class T = DefaultType, LoadDist dist, class U, class E> __SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg0, U& dstReg1, E* srcAddr) {
    using namespace __simtbox::reg;
    static_assert(is_kind<dist, LoadDist::DIST_DINTLV_B8> && U::REG_NUM == 1, "a load of two registers needs DIST_DINTLV and RegTraitNumOne");
    require_alignment<__simtbox::data_block>(srcAddr);
    load_deinterleaved<bytes_of<dist>>(dstReg0.reg[0], dstReg1.reg[0], srcAddr);
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist, class U, class E>
__SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg0, U& dstReg1, E*& srcAddr, int32_t postUpdateStride) {
    LoadAlign<T, dist>(dstReg0, dstReg1, __simtbox::reg::stepped_by_elements<postMode>(srcAddr, postUpdateStride));
}

template <class T = DefaultType, LoadDist dist, class U, class E> __SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg0, U& dstReg1, E* srcAddr, AddrReg offset) {
    LoadAlign<T, dist>(dstReg0, dstReg1, __simtbox::reg::bytes_after(srcAddr, offset.bytes));
}

template <class T = DefaultType, DataCopyMode dataMode, class U, class E>
__SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg, E* srcAddr, uint32_t dataBlockStride, const MaskReg& mask) {
    using namespace __simtbox::reg;
    static_assert(sizeof(typename U::ActualT) <= 4 && U::REG_NUM == 1, "DATA_BLOCK_COPY takes elements of up to 32 bits, and RegTraitNumOne");
    const auto has_enabled = __SIMT_LAMBDA(uint32_t h) {
        return field<1>(__simt_ballot((mask.flags.half[h] & leading_flags<lanes<U>::bytes>) != 0), thread() / block_words) != 0;
    };
    dstReg.reg[0] = load_blocks(has_enabled, __SIMT_LAMBDA(uint32_t h) { return strided_block(srcAddr, dataBlockStride, h); });
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U, class E>
__SIMT_FOR_REGISTER(U) LoadAlign(U& dstReg, E*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride, const MaskReg& mask) {
    LoadAlign<T, dataMode>(dstReg, __simtbox::reg::stepped<postMode>(srcAddr, repeatStride * __simtbox::data_block), dataBlockStride, mask);
}

template <class T = DefaultType, MaskDist dist = MaskDist::DIST_NORM, class E> __SIMT_INLINE void LoadAlign(MaskReg& mask, E* srcAddr) {
    using namespace __simtbox::reg;
    static_assert(dist != MaskDist::DIST_PACK, "MaskDist::DIST_PACK is for stores");
    constexpr uint32_t repeat = dist == MaskDist::DIST_US ? 2 : 1, step = dist == MaskDist::DIST_DS ? 2 : 1;
    require_alignment<__simtbox::data_block / repeat>(srcAddr);
    mask = {by_half(__SIMT_LAMBDA(uint32_t h) {
        const uint32_t bit = word_index(h) * (word_bytes * step / repeat);
        return flags_of_bits<repeat, step>(read_ahead<1>(srcAddr, bit / 8) >> bit % 8);
    })};
}

template <class T = DefaultType, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM, class E>
__SIMT_INLINE void LoadAlign(MaskReg& mask, E*& srcAddr, int32_t offset) {
    LoadAlign<T, dist>(mask, __simtbox::reg::stepped<postMode>(srcAddr, offset));
}

template <class T = DefaultType, MaskDist dist = MaskDist::DIST_NORM, class E> __SIMT_INLINE void LoadAlign(MaskReg& mask, E* srcAddr, AddrReg offset) {
    LoadAlign<T, dist>(mask, __simtbox::reg::bytes_after(srcAddr, offset.bytes));
}

template <class T = DefaultType, class U, class E> __SIMT_FOR_REGISTER(U) Load(U& dstReg, E* srcAddr) { __simtbox::reg::load(dstReg, srcAddr); }

template <class T = DefaultType, class E> __SIMT_INLINE void LoadUnAlignPre(UnalignRegForLoad&, E*, AddrReg = {}) {}

template <class T = DefaultType, class U, class E> __SIMT_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad&, E* srcAddr) { Load(dstReg, srcAddr); }

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U, class E>
__SIMT_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad&, E*& srcAddr, uint32_t postUpdateStride) {
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "LoadUnAlign takes only POST_MODE_UPDATE");
    Load(dstReg, __simtbox::reg::stepped_by_elements<postMode>(srcAddr, int32_t(postUpdateStride)));
}

template <class T = DefaultType, class U, class E> __SIMT_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad&, E* srcAddr, AddrReg areg, uint32_t) {
    Load(dstReg, __simtbox::reg::bytes_after(srcAddr, areg.bytes));
}

}  // namespace AscendC::Reg
