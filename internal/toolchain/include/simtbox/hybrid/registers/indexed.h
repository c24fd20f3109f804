// Loads and stores at the places that a register of indices gives.
#pragma once

#include "loads.h"

namespace __simtbox::reg {

// The index for the thread's element i of V. A register of 32 elements uses the first 32 indices.
template <class V, class Indices> __SIMT_INLINE auto index_for(const Indices& indices, uint32_t i) {
    using I = lanes<Indices>;
    static_assert(I::total == lanes<V>::total || (lanes<V>::straddles && I::bytes == word_bytes),
                  "indices must be uint16_t for elements of up to 16 bits, and otherwise 32 or 64 bits wide");
    if constexpr (I::total == lanes<V>::total) return bits(I::get(indices, i));
    else return bits(I::at(indices, lanes<V>::index(i)));
}

// Bytes are gathered into, and scattered from, the low half of 16-bit elements.
template <class V> using indexed_as = either<sizeof(typename V::ActualT) == 1, RegTensor<uint16_t>, V>;

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <class T0 = DefaultType, class T1 = DefaultType, class T2 = DefaultType, class T3, class T4, class E>
__SIMT_FOR_REGISTER(T3) Gather(T3& dstReg, E* baseAddr, const T4& index, const MaskReg& mask) {
    using namespace __simtbox;
    using V = reg::indexed_as<T3>;
    using L = reg::lanes<V>;
    using Element = typename V::ActualT;
    static_assert(sizeof(E) == sizeof(Element) || (sizeof(E) == 1 && sizeof(Element) == 2), "Gather keeps the width of elements, but for bytes");
    reg::require_alignment<data_block>(baseAddr);
    reg::mark_masked<L::bytes>(mask);
    const reg::words flags = L::flags(mask);
    dstReg = T3(L::build(__SIMT_LAMBDA(uint32_t i) {
        const auto place = reg::index_for<V>(index, i);
        bits_of<Element> code = 0;
        if (L::enabled(flags, i)) code = reinterpret_cast<const bits_of<E>*>(baseAddr)[place];
        return as<Element>(code);
    }));
}

template <class T = DefaultType, class U, class S, class E> __SIMT_FOR_REGISTER(U) GatherB(U& dstReg, E* baseAddr, const S& index, const MaskReg& mask) {
    using namespace __simtbox::reg;
    static_assert(U::REG_NUM == 1 && sizeof(typename S::ActualT) == 4, "GatherB takes RegTraitNumOne, and uint32_t offsets");
    const auto of_block = __SIMT_LAMBDA(words all, uint32_t h) { return from_thread(all.half[0], word_index(h) / block_words); };
    dstReg.reg[0] = load_blocks(__SIMT_LAMBDA(uint32_t h) { return of_block(mask.flags, h) & 1; },
                                __SIMT_LAMBDA(uint32_t h) { return bytes_after(baseAddr, of_block(index.reg[0], h)); });
}

template <class T = DefaultType, class U = DefaultType, class S, class V, class E>
__SIMT_FOR_REGISTER(S) Scatter(E* baseAddr, const S& srcReg, const V& index, const MaskReg& mask) {
    using namespace __simtbox;
    using Source = reg::indexed_as<S>;
    using L = reg::lanes<Source>;
    static_assert(sizeof(E) == sizeof(typename S::ActualT), "Scatter keeps the width of elements");
    reg::require_alignment<data_block>(baseAddr);
    reg::mark_masked<L::bytes>(mask);
    // A 64-bit element's second thread has no flag of its own, and leaves the write to the first.
    const uint32_t writes = !(L::straddles & reg::thread());
    reg::in_program_order(__SIMT_LAMBDA() {
        __SIMT_UNROLLED(i, L::count) {
            const auto place = reg::index_for<Source>(index, i);
            const auto code = bits(L::get(Source(srcReg), i));
            if (L::enabled(mask.flags, i) & writes) reg::write<sizeof(E)>(baseAddr + place, 0, code);
        };
    });
}

}  // namespace AscendC::Reg
