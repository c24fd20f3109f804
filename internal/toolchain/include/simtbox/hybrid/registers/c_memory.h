// The C API's loads and stores of registers. A distribution's width is that of the pointer's elements.
#pragma once

#include "c_types.h"

namespace __simtbox::reg {

// The variable of the loop around a call, which the token pass puts before the call's arguments.
struct loop_round {
    uint32_t index;
};

// A mask's offsets count bytes, and a register's count elements.
template <class V, class T> __SIMT_INLINE int64_t offset_bytes(int32_t offset) { return int64_t(offset) * int64_t(is_mask<V> ? 1 : sizeof(T)); }
template <class V, class T> __SIMT_INLINE int64_t offset_bytes(AddrReg offset) { return offset.bytes; }
template <class V, class T, class Offset> __SIMT_INLINE T* offset_by(T* address, Offset offset) { return bytes_after(address, offset_bytes<V, T>(offset)); }
template <class V, class T> __SIMT_INLINE T* advanced_by(T*& address, int32_t offset) {
    return stepped<PostLiteral::POST_MODE_UPDATE>(address, offset_bytes<V, T>(offset));
}

// The distribution of that kind for elements of T. `Widths` is the sum of the sizes that it takes, or 0 if it has only one form.
template <auto Kind, class T, uint32_t Widths = 1 + 2 + 4> constexpr auto fitted() {
    static_assert(Widths == 0 || (Widths & sizeof(T)) != 0, "this load or store does not take elements of this width");
    return Widths == 0 ? Kind : sized(Kind, sizeof(T));
}

}  // namespace __simtbox::reg

#define __SIMT_ADDRESS_REGISTER(name, T)                                                                                        \
    __SIMT_INLINE addr_reg name(__simtbox::reg::loop_round round, uint32_t offset) {                                            \
        return AscendC::Reg::CreateAddrReg<T>(round.index, offset);                                                             \
    }                                                                                                                           \
    __aicore__ addr_reg name(uint32_t) __attribute__((unavailable("it must stand within the braces of a loop of the form for (T i = 0; ...; ++i)"))); \
    template <class First, class... Others> __aicore__ addr_reg name(First, uint32_t, uint32_t, Others...)                      \
        __attribute__((unavailable("several offsets are not simulated, since the manual gives two orders for them; use Reg::CreateAddrReg")));
__SIMT_ADDRESS_REGISTER(asc_update_addr_reg_b8, uint8_t) __SIMT_ADDRESS_REGISTER(asc_create_iter_reg_b8, uint8_t)
__SIMT_ADDRESS_REGISTER(asc_update_addr_reg_b16, uint16_t) __SIMT_ADDRESS_REGISTER(asc_create_iter_reg_b16, uint16_t)
__SIMT_ADDRESS_REGISTER(asc_update_addr_reg_b32, uint32_t) __SIMT_ADDRESS_REGISTER(asc_create_iter_reg_b32, uint32_t)
#undef __SIMT_ADDRESS_REGISTER

// DIST_PACK stands for a load that masks do not have.
#define __SIMT_LOAD(name, version, Kind, widths, ForMasks)                                                                      \
    template <class V, class T, class Offset = int32_t> __SIMT_INLINE void name##version(V& dst, T* src, Offset offset = 0) {   \
        using namespace __simtbox::reg;                                                                                         \
        if constexpr (is_mask<V>) AscendC::Reg::LoadAlign<T, MaskDist::DIST_##ForMasks>(dst, offset_by<V>(src, offset));        \
        else AscendC::Reg::LoadAlign<T, fitted<LoadDist::DIST_##Kind, T, widths>()>(dst, offset_by<V>(src, offset));            \
    }                                                                                                                           \
    template <class V, class T> __SIMT_INLINE void name##_postupdate##version(V& dst, T*& src, int32_t offset) {                \
        name##version(dst, __simtbox::reg::advanced_by<V>(src, offset));                                                        \
    }
__SIMT_LOAD(asc_loadalign, , NORM, 0, NORM)
__SIMT_LOAD(asc_loadalign_upsample, , US_B8, 1 + 2, US)
__SIMT_LOAD(asc_loadalign_downsample, , DS_B8, 1 + 2, DS)
__SIMT_LOAD(asc_loadalign_unpack, , UNPACK_B8, 1 + 2 + 4, PACK)
__SIMT_LOAD(asc_loadalign_unpack4, , UNPACK4_B8, 1, PACK)
__SIMT_LOAD(asc_loadalign_unpack, _v2, UNPACK4_B8, 1, PACK)
__SIMT_LOAD(asc_loadalign_brc_elem, , BRC_B8, 1 + 2 + 4, PACK)
__SIMT_LOAD(asc_loadalign_brc, , BRC_B8, 1 + 2 + 4, PACK)
__SIMT_LOAD(asc_loadalign_brc_datablock, , BLK, 0, PACK)
__SIMT_LOAD(asc_loadalign_brc, _v2, BLK, 0, PACK)
__SIMT_LOAD(asc_loadalign_brc_elem2datablock, , E2B_B16, 2 + 4, PACK)
__SIMT_LOAD(asc_loadalign_brc, _v3, E2B_B16, 2 + 4, PACK)
#undef __SIMT_LOAD

template <class V, class T, class Offset = int32_t> __SIMT_INLINE void asc_loadalign_deintlv(V& dst0, V& dst1, T* src, Offset offset = 0) {
    using namespace __simtbox::reg;
    AscendC::Reg::LoadAlign<T, fitted<LoadDist::DIST_DINTLV_B8, T>()>(dst0, dst1, offset_by<V>(src, offset));
}
template <class V, class T> __SIMT_INLINE void asc_loadalign_deintlv_postupdate(V& dst0, V& dst1, T*& src, int32_t offset) {
    asc_loadalign_deintlv(dst0, dst1, __simtbox::reg::advanced_by<V>(src, offset));
}

#define __SIMT_STORE(name, version, Kind, widths)                                                                               \
    template <class T, class V, class Offset> __SIMT_FOR_REGISTER(V) name##version(T* dst, const V& src, Offset offset, const vector_bool& mask) { \
        using namespace __simtbox::reg;                                                                                         \
        AscendC::Reg::StoreAlign<T, fitted<StoreDist::DIST_##Kind, T, widths>()>(offset_by<V>(dst, offset), src, mask);         \
    }                                                                                                                           \
    template <class T, class V> __SIMT_FOR_REGISTER(V) name##version(T* dst, const V& src, const vector_bool& mask) {           \
        name##version(dst, src, 0, mask);                                                                                       \
    }                                                                                                                           \
    template <class T, class V> __SIMT_FOR_REGISTER(V) name##_postupdate##version(T*& dst, const V& src, int32_t offset, const vector_bool& mask) { \
        name##version(__simtbox::reg::advanced_by<V>(dst, offset), src, 0, mask);                                               \
    }
__SIMT_STORE(asc_storealign, , NORM, 0)
__SIMT_STORE(asc_storealign_pack, , PACK_B16, 2 + 4 + 8)
__SIMT_STORE(asc_storealign_pack_quarter, , PACK4_B32, 4)
__SIMT_STORE(asc_storealign_pack, _v2, PACK4_B32, 4)
#undef __SIMT_STORE

#define __SIMT_MASK_STORE(name, Dist)                                                                                           \
    template <class T, class Offset = int32_t> __SIMT_INLINE void name(T* dst, const vector_bool& src, Offset offset = 0) {     \
        AscendC::Reg::StoreAlign<T, AscendC::Reg::MaskDist::Dist>(__simtbox::reg::offset_by<vector_bool>(dst, offset), src);    \
    }                                                                                                                           \
    template <class T> __SIMT_INLINE void name##_postupdate(T*& dst, const vector_bool& src, int32_t offset) {                  \
        name(__simtbox::reg::advanced_by<vector_bool>(dst, offset), src);                                                       \
    }
__SIMT_MASK_STORE(asc_storealign, DIST_NORM) __SIMT_MASK_STORE(asc_storealign_pack, DIST_PACK)
#undef __SIMT_MASK_STORE

template <class T, class V, class Offset = int32_t> __SIMT_INLINE void asc_storealign_1st(T* dst, const V& src, Offset offset = 0) {
    using namespace __simtbox::reg;
    AscendC::Reg::StoreAlign<T, fitted<StoreDist::DIST_FIRST_ELEMENT_B8, T>()>(offset_by<V>(dst, offset), src, MaskReg{});
}
template <class T, class V> __SIMT_INLINE void asc_storealign_1st_postupdate(T*& dst, const V& src, int32_t offset) {
    asc_storealign_1st(__simtbox::reg::advanced_by<V>(dst, offset), src);
}

template <class T, class V, class Offset = int32_t> __SIMT_INLINE void asc_storealign_intlv(T* dst, const V& src0, const V& src1, Offset offset = 0) {
    using namespace __simtbox::reg;
    AscendC::Reg::StoreAlign<T, fitted<StoreDist::DIST_INTLV_B8, T>()>(offset_by<V>(dst, offset), src0, src1, MaskReg{});
}

#define __SIMT_BLOCKS(suffix, Pointer, Mode)                                                                                    \
    template <class V, class T>                                                                                                 \
    __SIMT_INLINE void asc_loadalign##suffix(V& dst, Pointer src, uint16_t block_stride, uint16_t repeat_stride, const vector_bool& mask) { \
        using namespace AscendC::Reg;                                                                                           \
        LoadAlign<T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::Mode>(dst, src, block_stride, repeat_stride, mask);            \
    }                                                                                                                           \
    template <class T, class V>                                                                                                 \
    __SIMT_INLINE void asc_storealign##suffix(Pointer dst, const V& src, uint16_t block_stride, uint16_t repeat_stride, const vector_bool& mask) { \
        using namespace AscendC::Reg;                                                                                           \
        StoreAlign<T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::Mode>(dst, src, block_stride, repeat_stride, mask);           \
    }
__SIMT_BLOCKS(, T*, POST_MODE_NORMAL) __SIMT_BLOCKS(_postupdate, T*&, POST_MODE_UPDATE)
#undef __SIMT_BLOCKS

__SIMT_C_FUNCTION(asc_load, Load)
__SIMT_C_FUNCTION(asc_loadunalign, LoadUnAlign)
template <class T> __SIMT_INLINE void asc_loadunalign_pre(vector_load_unalign&, T*, addr_reg = {}) {}
template <class V, class T> __SIMT_INLINE void asc_loadunalign_postupdate(V& dst, vector_load_unalign& held, T*& src, uint32_t count) {
    AscendC::Reg::LoadUnAlign(dst, held, src, count);
}
template <class V, class T> __SIMT_INLINE void asc_loadunalign_postupdate(V& dst, vector_load_unalign& held, T* src, addr_reg& offset, uint32_t inc) {
    AscendC::Reg::LoadUnAlign(dst, held, src, offset, 0);
    offset.bytes += inc * sizeof(T);
}

template <class T, class V, class... Count> __SIMT_FOR_REGISTER(V) asc_store(T* dst, const V& src, Count... count) { AscendC::Reg::Store(dst, src, count...); }
template <class T, class V> __SIMT_INLINE void asc_storeunalign(T* dst, vector_store_unalign&, const V& src, uint32_t count) { AscendC::Reg::Store(dst, src, count); }
template <class Pointer, class V, class... Count> __SIMT_INLINE void asc_storeunalign_postupdate(Pointer&& dst, vector_store_unalign& held, const V& src, Count... count) {
    AscendC::Reg::StoreUnAlign(dst, src, held, count...);
}
template <class T, class Offset = int32_t> __SIMT_INLINE void asc_storeunalign_post(T*, vector_store_unalign, Offset = 0) {}
template <class T> __SIMT_INLINE void asc_storeunalign_post_postupdate(T*& dst, vector_store_unalign held, int32_t offset) {
    AscendC::Reg::StoreUnAlignPost(dst, held, offset);
}

__SIMT_C_FUNCTION(asc_gather, Gather)
template <class V, class T> __SIMT_FOR_REGISTER(V) asc_gather_datablock(V& dst, T* src, const vector_uint32_t& index, const vector_bool& mask = {{{1, 1}}}) {
    AscendC::Reg::GatherB(dst, src, index, mask);
}
template <class T, class V, class Index> __SIMT_FOR_REGISTER(V) asc_scatter(T* dst, const V& src, const Index& index, const vector_bool& mask) {
    AscendC::Reg::Scatter(dst, src, index, mask);
}
template <class V, class T, class Index> __SIMT_FOR_REGISTER(V) asc_scatter(const V& src, T* dst, const Index& index, const vector_bool& mask) {
    AscendC::Reg::Scatter(dst, src, index, mask);
}
