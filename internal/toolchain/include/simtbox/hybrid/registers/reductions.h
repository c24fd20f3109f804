// Sums, maxima and minima of a register's elements. A sum is a tree that joins neighbours first.
#pragma once

#include "arithmetic.h"

namespace __simtbox::reg {

using AscendC::ReduceType;

template <ReduceType Type, class T> __SIMT_INLINE T join(T a, T b) {
    if constexpr (Type == ReduceType::SUM && __is_same(T, half)) return saturated(op::add::of(a, b), threads_saturation());
    else return op::joining<Type>::of(a, b);
}

// Joins leaf(first) and the Count - 1 that follow it.
template <ReduceType Type, uint32_t Count, class Leaf> __SIMT_INLINE auto tree(uint32_t first, Leaf leaf) {
    if constexpr (Count == 1) return leaf(first);
    else return join<Type>(tree<Type, Count / 2>(first, leaf), tree<Type, Count / 2>(first + Count / 2, leaf));
}

// Gives each thread the result of its aligned run of `Run` threads, from those of runs of `Done`.
template <ReduceType Type, uint32_t Run, uint32_t Done = 1, class T> __SIMT_INLINE T across_threads(T own) {
    if constexpr (Done == Run) {
        return own;
    } else {
        bits_of<T> other = from_partner(uint32_t(bits(own)), Done);
        if constexpr (sizeof(T) == 8) other |= uint64_t(from_partner(bits(own) >> 32, Done)) << 32;
        return across_threads<Type, Run, 2 * Done>(join<Type>(own, as<T>(other)));
    }
}

// The same for the whole warp. One reduction by the machine costs less than five shuffles, where it gives the same.
template <ReduceType Type, uint32_t Done, class T> __SIMT_INLINE T across_warp(T own) {
    constexpr uint32_t extreme = Type == ReduceType::MAX ? combine<int32_t>::max : combine<int32_t>::min;
    if constexpr (sizeof(T) == 8 || (Type == ReduceType::SUM && is_narrow<T>)) {
        return across_threads<Type, threads, Done>(own);
    } else if constexpr (Type == ReduceType::SUM) {
        return as<T>(__simt_reduce(bits(own), combine<T>::add));
    } else if constexpr (__is_integral(T)) {
        constexpr uint32_t bias = __is_signed(T) ? 0 : sign_bit<uint32_t>;
        return T(__simt_reduce(own ^ bias, extreme) ^ bias);
    } else {
        // As signed integers, floats are in order once the negative ones are reversed. NaN becomes the end that wins.
        const auto reversed = __SIMT_LAMBDA(uint32_t code) { return code ^ uint32_t(int32_t(code) >> 31) >> 1; };
        constexpr uint32_t winner = Type == ReduceType::MAX ? ~sign_bit<uint32_t> : sign_bit<uint32_t>;
        const float x = own;
        const uint32_t best = __simt_reduce(select(x != x, winner, reversed(bits(x))), extreme);
        return T(select(best == winner, not_a_number, as<float>(reversed(best))));
    }
}

// A register's elements as operands of a reduction to T.
template <ReduceType Type, class T, class V> struct terms {
    using L = lanes<V>;
    static_assert(!is_complex<T>, "complex numbers cannot be reduced");
    static_assert(Type != ReduceType::SUM || !__is_integral(T) || sizeof(T) >= 4, "the sum of narrow integers goes to a register of 32-bit ones");
    T of[L::count];

    __SIMT_INLINE terms(const V& src, const MaskReg& mask) {
        mark_masked<L::bytes>(mask);
        const words flags = L::flags(mask);
        __SIMT_UNROLLED(i, L::count) { of[i] = pick(L::enabled(flags, i), T(L::get(src, i)), neutral<op::joining<Type>, T>()); };
    }

    __SIMT_INLINE T of_word(uint32_t half) const { return tree<Type, L::per_word>(half * L::per_word, __SIMT_LAMBDA(uint32_t i) { return of[i]; }); }

    __SIMT_INLINE T of_all() const {
        constexpr uint32_t done = L::straddles ? 2 : 1;
        if constexpr (Type == ReduceType::SUM && is_real_float<T>) return join<Type>(across_warp<Type, done>(of_word(0)), across_warp<Type, done>(of_word(1)));
        else return across_warp<Type, done>(join<Type>(of_word(0), of_word(1)));
    }

    __SIMT_INLINE uint32_t first_place_of(T value) const {
        const uint32_t own = tree<ReduceType::MIN, L::count>(0, __SIMT_LAMBDA(uint32_t i) {
            return select((bits(of[i]) == bits(value)) | (ordered(of[i]) != ordered(of[i])), L::index(i), L::total);
        });
        return __simt_reduce(own, combine<uint32_t>::min);
    }
};

}  // namespace __simtbox::reg

namespace AscendC::Reg {

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
__SIMT_FOR_REGISTER(S) Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
    using namespace __simtbox;
    using Element = typename S::ActualT;
    using L = reg::lanes<S>;
    static_assert(mode != MaskMergeMode::MERGING, "a reduction has no MERGING mode");
    const reg::terms<type, Element, V> terms(srcReg, mask);
    const Element result = terms.of_all();
    bits_of<Element> place = 0;
    if constexpr (type != ReduceType::SUM) place = terms.first_place_of(result);
    dstReg = L::build(__SIMT_LAMBDA(uint32_t i) {
        return pick((i < L::per_word) & (L::index(i) < 2), pick(L::index(i) == 0, result, as<Element>(place)), Element(0));
    });
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class V>
__SIMT_FOR_REGISTER(U) ReduceDataBlock(U& dstReg, const V& srcReg, const MaskReg& mask) {
    using namespace __simtbox;
    using Element = typename U::ActualT;
    using L = reg::lanes<U>;
    static_assert(mode != MaskMergeMode::MERGING, "a reduction has no MERGING mode");
    static_assert(sizeof(Element) <= 4, "ReduceDataBlock takes elements of up to 32 bits");
    constexpr uint32_t blocks = reg::register_bytes / data_block, in_half = blocks / 2;
    const reg::terms<type, Element, V> terms(srcReg, mask);
    // Of the threads that share a block of each half, the first offers the lower one's result and the second the upper one's.
    const auto of_half = __SIMT_LAMBDA(uint32_t h) { return reg::across_threads<type, 2>(terms.of_word(h)); };
    const Element offered = reg::across_threads<type, reg::block_words, 2>(pick(reg::thread() & 1, of_half(1), of_half(0)));
    U result{};
    __SIMT_UNROLLED(i, L::per_word) {
        const uint32_t block = L::index(i), code = reg::from_thread(bits(offered), block % in_half * reg::block_words + block / in_half % 2);
        L::set_part(result.reg[0], i, select(block < blocks, code, 0));
    };
    dstReg = result;
}

template <PairReduce type = PairReduce::SUM, class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
__SIMT_FOR_REGISTER(U) PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
    using namespace __simtbox;
    using L = reg::lanes<U>;
    static_assert(mode != MaskMergeMode::MERGING, "a reduction has no MERGING mode");
    static_assert(sizeof(typename U::ActualT) <= 4, "PairReduceElem takes elements of up to 32 bits");
    reg::mark_masked<L::bytes>(mask);
    const reg::parted pairs = reg::deinterleaved<L::bytes>(L::chosen(mask, srcReg, U{}).reg[0]);
    U even{}, odd{};
    even.reg[0].half[0] = pairs.even, odd.reg[0].half[0] = pairs.odd;
    dstReg = reg::limited(reg::mapped<op::add, U>(even, odd));
}

}  // namespace AscendC::Reg
