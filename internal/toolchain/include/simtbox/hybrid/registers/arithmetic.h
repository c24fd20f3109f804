// Operations that work on each element by itself.
#pragma once

#include "lanes.h"
#include "start.h"

namespace __simtbox::reg {

template <class Operation, class V, class... Operands> __SIMT_INLINE V mapped(const Operands&... operands) {
    return lanes<V>::build(__SIMT_LAMBDA(uint32_t i) { return Operation::of(operand<V>(operands, i)...); });
}

// Results of arithmetic, as the control register wants them.
template <class V> __SIMT_INLINE V limited(const V& results) {
    if constexpr (__is_same(typename V::ActualT, half)) {
        if (has(threads_saturation(), saturation::floats))
            return lanes<V>::build(__SIMT_LAMBDA(uint32_t i) { return saturated(lanes<V>::get(results, i), saturation::floats); });
    }
    return results;
}

template <auto Mode> constexpr bool flushes() {
    if constexpr (__is_enum(decltype(Mode))) return false;
    else return op::flushes<Mode->algo>();
}

template <class Operation, auto Mode, class V, class... Operands> __SIMT_INLINE void compute(V& dst, const MaskReg& mask, const Operands&... operands) {
    using Chosen = either<flushes<Mode>() && is_real_float<typename V::ActualT>, op::flushing<Operation>, Operation>;
    assign<Mode>(dst, limited(mapped<Chosen, V>(operands...)), mask);
}

// Logic needs no look at the elements.
template <class Operation, auto Mode, class V, class... Operands> __SIMT_INLINE void compute_bits(V& dst, const MaskReg& mask, const Operands&... operands) {
    V result;
    __SIMT_UNROLLED(i, 2 * V::REG_NUM) { result.reg[i / 2].half[i % 2] = Operation::of(operands.reg[i / 2].half[i % 2]...); };
    assign<Mode>(dst, result, mask);
}

template <AscendC::CMPMODE Mode, class V, class Other> __SIMT_INLINE MaskReg compared(const V& a, const Other& b, const MaskReg& mask) {
    using L = lanes<V>;
    mark_masked<L::bytes>(mask);
    return L::mask_where(__SIMT_LAMBDA(uint32_t i) { return op::compare<Mode>::of(L::get(a, i), operand<V>(b, i)) & L::enabled(mask.flags, i); });
}

// A subtraction adds the complement, so its carry means that it did not borrow.
template <bool Subtracts, class V> __SIMT_INLINE void add_with_carry(MaskReg& carry, V& dst, const V& a, const V& b, words carry_in, const MaskReg& mask) {
    static_assert(is_one_of<typename V::ActualT, int32_t, uint32_t>, "a carry is only for int32_t and uint32_t");
    V sum;
    MaskReg out{};
    __SIMT_UNROLLED(h, 2) {
        const uint32_t x = a.reg[0].half[h], partial = x + (b.reg[0].half[h] ^ -uint32_t(Subtracts));
        sum.reg[0].half[h] = partial + (carry_in.half[h] & 1);
        out.flags.half[h] = ((partial < x) | (sum.reg[0].half[h] < partial)) & mask.flags.half[h];
    };
    assign<MaskMergeMode::ZEROING>(dst, sum, mask);
    carry = out;
}

// The amount of a shift keeps its own type.
template <class Shift, auto Mode, class V, class Amount> __SIMT_INLINE void shift_all(V& dst, const V& src, Amount by, const MaskReg& mask) {
    assign<Mode>(dst, lanes<V>::build(__SIMT_LAMBDA(uint32_t i) { return Shift::of(lanes<V>::get(src, i), by); }), mask);
}

}  // namespace __simtbox::reg

namespace AscendC::Reg {

#define __SIMT_UNARY(Name, Mode, how, operation)                                     \
    template <class T = DefaultType, Mode mode = MaskMergeMode::ZEROING, class U>    \
    __SIMT_FOR_REGISTER(U) Name(U& dstReg, const U& srcReg, const MaskReg& mask) {   \
        __simtbox::reg::how<__simtbox::op::operation, mode>(dstReg, mask, srcReg);   \
    }
__SIMT_UNARY(Abs, MaskMergeMode, compute, abs)
__SIMT_UNARY(Neg, MaskMergeMode, compute, neg)
__SIMT_UNARY(Relu, MaskMergeMode, compute, relu)
__SIMT_UNARY(Not, MaskMergeMode, compute_bits, bit_not)
__SIMT_UNARY(Exp, auto, compute, exp)
__SIMT_UNARY(Ln, auto, compute, ln)
__SIMT_UNARY(Log, auto, compute, ln)
__SIMT_UNARY(Log2, auto, compute, log2)
__SIMT_UNARY(Log10, auto, compute, log10)
__SIMT_UNARY(Sqrt, auto, compute, sqrt)
#undef __SIMT_UNARY

template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
__SIMT_INLINE __simtbox::when<__simtbox::is_complex<typename V::ActualT>> Abs(S& dstReg, const V& srcReg, const MaskReg& mask) {
    static_assert(V::REG_NUM == 2, "Abs of complex numbers is simulated only for RegTraitNumTwo: the places of the results are not documented otherwise");
    __simtbox::reg::compute<__simtbox::op::abs, mode>(dstReg, mask, srcReg);
}

#define __SIMT_BINARY(Name, Mode, how, operation, ...)                                                \
    template <class T = DefaultType, Mode mode = MaskMergeMode::ZEROING, class U>                     \
    __SIMT_FOR_REGISTER(U) Name(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) { \
        __simtbox::reg::how<__simtbox::op::operation, mode>(dstReg, mask, __VA_ARGS__);               \
    }
__SIMT_BINARY(Add, MaskMergeMode, compute, add, srcReg0, srcReg1)
__SIMT_BINARY(Sub, MaskMergeMode, compute, sub, srcReg0, srcReg1)
__SIMT_BINARY(Mul, MaskMergeMode, compute, mul, srcReg0, srcReg1)
__SIMT_BINARY(Div, auto, compute, div, srcReg0, srcReg1)
__SIMT_BINARY(Max, MaskMergeMode, compute, max, srcReg0, srcReg1)
__SIMT_BINARY(Min, MaskMergeMode, compute, min, srcReg0, srcReg1)
__SIMT_BINARY(Prelu, MaskMergeMode, compute, leaky_relu, srcReg0, srcReg1)
__SIMT_BINARY(AbsSub, MaskMergeMode, compute, abs_sub, srcReg0, srcReg1)
__SIMT_BINARY(MulAddDst, MaskMergeMode, compute, mul_add, srcReg0, srcReg1, dstReg)
__SIMT_BINARY(MulDstAdd, MaskMergeMode, compute, mul_add, dstReg, srcReg0, srcReg1)
__SIMT_BINARY(And, MaskMergeMode, compute_bits, bit_and, srcReg0, srcReg1)
__SIMT_BINARY(Or, MaskMergeMode, compute_bits, bit_or, srcReg0, srcReg1)
__SIMT_BINARY(Xor, MaskMergeMode, compute_bits, bit_xor, srcReg0, srcReg1)
#undef __SIMT_BINARY

#define __SIMT_WITH_SCALAR(Name, operation, ...)                                                               \
    template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>            \
    __SIMT_FOR_REGISTER(S) Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {              \
        __simtbox::reg::compute<__simtbox::op::operation, mode>(dstReg, mask, srcReg, scalarValue, ##__VA_ARGS__); \
    }
__SIMT_WITH_SCALAR(Adds, add)
__SIMT_WITH_SCALAR(Muls, mul)
__SIMT_WITH_SCALAR(Maxs, max)
__SIMT_WITH_SCALAR(Mins, min)
__SIMT_WITH_SCALAR(LeakyRelu, leaky_relu)
__SIMT_WITH_SCALAR(Axpy, mul_add, dstReg)
#undef __SIMT_WITH_SCALAR

#define __SIMT_SHIFT(Name, operation)                                                                                      \
    template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V> \
    __SIMT_FOR_REGISTER(V) Name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask) {                      \
        static_assert(__simtbox::reg::lanes<S>::total == __simtbox::reg::lanes<V>::total, "a shift needs one amount for each element"); \
        __simtbox::reg::compute<__simtbox::op::operation, mode>(dstReg, mask, srcReg0, srcReg1);                           \
    }                                                                                                                      \
    template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>                        \
    __SIMT_FOR_REGISTER(S) Name##s(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {                       \
        __simtbox::reg::shift_all<__simtbox::op::operation, mode>(dstReg, srcReg, int16_t(scalarValue), mask);             \
    }
__SIMT_SHIFT(ShiftLeft, shift_left) __SIMT_SHIFT(ShiftRight, shift_right)
#undef __SIMT_SHIFT

#define __SIMT_CARRY(Name, subtracts)                                                                                                    \
    template <class T = DefaultType, class U>                                                                                            \
    __SIMT_INLINE void Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {                        \
        __simtbox::reg::add_with_carry<subtracts>(carry, dstReg, srcReg0, srcReg1, {{subtracts, subtracts}}, mask);                      \
    }                                                                                                                                    \
    template <class T = DefaultType, class U>                                                                                            \
    __SIMT_INLINE void Name##C(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& carrySrc, const MaskReg& mask) { \
        __simtbox::reg::add_with_carry<subtracts>(carry, dstReg, srcReg0, srcReg1, carrySrc.flags, mask);                                \
    }
__SIMT_CARRY(Add, false) __SIMT_CARRY(Sub, true)
#undef __SIMT_CARRY

template <class T = DefaultType, class U> __SIMT_INLINE void Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    const U a = srcReg0, b = srcReg1;
    Mul(dstReg0, a, b, mask);
    __simtbox::reg::compute<__simtbox::op::mul_high, MaskMergeMode::ZEROING>(dstReg1, mask, a, b);
}

template <class T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
__SIMT_FOR_REGISTER(S) Truncate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    __simtbox::reg::compute<__simtbox::op::truncate<roundMode>, mode>(dstReg, mask, srcReg);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
__SIMT_INLINE void Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    dst = __simtbox::reg::compared<mode>(srcReg0, srcReg1, mask);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
__SIMT_INLINE void Compares(MaskReg& dst, const U& srcReg, S scalarValue, const MaskReg& mask) {
    dst = __simtbox::reg::compared<mode>(srcReg, scalarValue, mask);
}

template <class T = DefaultType, class U> __SIMT_FOR_REGISTER(U) Select(U& dstReg, const U& srcReg0, const U& srcReg1, const MaskReg& mask) {
    dstReg = __simtbox::reg::lanes<U>::chosen(mask, srcReg0, srcReg1);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U>
__SIMT_FOR_REGISTER(U) Move(U& dstReg, const U& srcReg, const MaskReg& mask) {
    __simtbox::reg::assign<mode>(dstReg, srcReg, mask);
}
template <class T = DefaultType, class U> __SIMT_FOR_REGISTER(U) Move(U& dstReg, const U& srcReg) { dstReg = srcReg; }

template <class T = DefaultType, class U, class S> __SIMT_FOR_REGISTER(S) Duplicate(S& dstReg, U scalarValue) {
    dstReg = __simtbox::reg::mapped<__simtbox::op::copy, S>(scalarValue);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S>
__SIMT_INLINE __simtbox::when<!__simtbox::reg::is_register<U>> Duplicate(S& dstReg, U scalarValue, const MaskReg& mask) {
    __simtbox::reg::assign<mode>(dstReg, __simtbox::reg::mapped<__simtbox::op::copy, S>(scalarValue), mask);
}

template <class T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
__SIMT_FOR_REGISTER(S) Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    static_assert(pos == HighLowPart::LOWEST, "Duplicate can only broadcast the lowest element");
    Duplicate<T, mode>(dstReg, __simtbox::reg::lanes<S>::at(srcReg, 0), mask);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S> __SIMT_FOR_REGISTER(S) Arange(S& dstReg, U scalarValue) {
    using L = __simtbox::reg::lanes<S>;
    using Element = typename S::ActualT;
    dstReg = L::build(__SIMT_LAMBDA(uint32_t i) {
        const int32_t step = order == IndexOrder::INCREASE_ORDER ? L::index(i) : L::total - 1 - L::index(i);
        return __simtbox::op::add::of(Element(scalarValue), Element(step));
    });
}

}  // namespace AscendC::Reg
