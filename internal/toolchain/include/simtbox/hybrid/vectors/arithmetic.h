// Arithmetic and logic on each element of tensors.
#pragma once

#include "forms.h"

namespace __simtbox::vectors {

template <class Op> struct saturating {
    template <class... T> static __SIMT_INLINE half of(saturation set, T... x) { return saturated(half(Op::of(x...)), set); }
};

template <class Outer, class Inner> struct after {
    template <class... T> static __SIMT_INLINE auto of(T... x) { return Outer::of(Inner::of(x...)); }
};

// The destination's old value comes first, and may be wider than the factors.
struct add_product {
    template <class T, class Factor> static __SIMT_INLINE T of(T old, Factor a, Factor b) { return op::mul_add::of(T(a), T(b), old); }
};

template <class Op, class T, auto Algorithm> using by_algorithm = either<is_real_float<T> && op::flushes<Algorithm>(), op::flushing<Op>, Op>;

template <class Op> constexpr bool moves_bits = is_one_of<Op, op::copy, op::bit_not, op::bit_and, op::bit_or, op::bit_xor>;

template <class Op, class Form, class T, class... From> __SIMT_INLINE void compute(const Form& form, const LocalTensor<T>& dst, From... from) {
    if constexpr (__is_same(T, half) && !moves_bits<Op>)
        form.template run<saturating<Op>>(form.template operand<0>(dst), current_saturation(), from...);
    else form.template run<Op>(form.template operand<0>(dst), from...);
}

template <class Op, class Form, class T, class A, class... B>
__SIMT_INLINE void on_tensors(const Form& form, const LocalTensor<T>& dst, const A& a, const B&... b) {
    compute<Op>(form, dst, form.template operand<1>(a), form.template operand<2>(b)...);
}

template <class Op, int Configured = 1, class Form, class T, class A, class B>
__SIMT_INLINE void with_scalar(const Form& form, const LocalTensor<T>& dst, const A& a, const B& b) {
    constexpr int scalar = scalar_role<A, B, Configured>;
    compute<Op>(form, dst, source<T, 1, scalar>(form, a), source<T, 2, scalar>(form, b));
}

template <class Op, class Factor, class Form, class T, class B>
__SIMT_INLINE void accumulate(const Form& form, const LocalTensor<T>& dst, const LocalTensor<Factor>& a, const B& b) {
    compute<Op>(form, dst, form.template operand<0>(dst), form.template operand<1>(a), source<Factor, 2, is_tensor<B> ? 0 : 2>(form, b));
}

// The two halves of a product, written together since either may replace a factor.
template <class T> struct wide_product {
    T *low, *high;
    struct value { T low, high; };
    static __SIMT_INLINE value of(T a, T b) { return {op::mul::of(a, b), op::mul_high::of(a, b)}; }
    __SIMT_INLINE void write(place at, value product) const { low[at.index] = product.low, high[at.index] = product.high; }
};

// What an operator on two tensors gives. Assigning it to a tensor runs the operation.
template <class Op, class T> struct expression {
    using __is_expression = void;
    const LocalTensor<T>&a, &b;
    __SIMT_INLINE void __store(const LocalTensor<T>& dst) const { on_tensors<Op>(by_count{dst.GetSize()}, dst, a, b); }
};

}  // namespace __simtbox::vectors

#define __SIMT_ONE_SOURCE(To, From) const LocalTensor<To>&dst, const LocalTensor<From>&src
#define __SIMT_TWO_SOURCES(To, From) const LocalTensor<To>&dst, const LocalTensor<From>&src0, const LocalTensor<From>&src1

namespace AscendC {

#define __SIMT_UNARY_FORMS(name, ...) __SIMT_FORMS(name, Unary, (class T), (), (__SIMT_ONE_SOURCE(T, T)), on_tensors<__VA_ARGS__>(form, dst, src))
__SIMT_UNARY_FORMS(Abs, op::abs)
__SIMT_UNARY_FORMS(Neg, op::neg)
__SIMT_UNARY_FORMS(Not, op::bit_not)
__SIMT_UNARY_FORMS(Relu, op::relu)
#undef __SIMT_UNARY_FORMS
__SIMT_COUNT_FORM(Abs, (class T, class U, class = __simtbox::when<__is_same(U, Complex<T>)>), (__SIMT_ONE_SOURCE(T, U)),
                  on_tensors<op::abs>(form, dst, src))
__SIMT_COUNT_FORM(Truncate, (class T, RoundMode mode), (__SIMT_ONE_SOURCE(T, T)), on_tensors<op::truncate<mode>>(form, dst, src))

#define __SIMT_BINARY_FORMS(name, ...) \
    __SIMT_FORMS(name, Binary, (class T), (), (__SIMT_TWO_SOURCES(T, T)), on_tensors<__VA_ARGS__>(form, dst, src0, src1))
__SIMT_BINARY_FORMS(Add, op::add)
__SIMT_BINARY_FORMS(Sub, op::sub)
__SIMT_BINARY_FORMS(Mul, op::mul)
__SIMT_BINARY_FORMS(Max, op::max)
__SIMT_BINARY_FORMS(Min, op::min)
__SIMT_BINARY_FORMS(And, op::bit_and)
__SIMT_BINARY_FORMS(Or, op::bit_or)
__SIMT_BINARY_FORMS(Prelu, op::leaky_relu)
__SIMT_BINARY_FORMS(AbsSub, op::abs_sub)
__SIMT_BINARY_FORMS(AddRelu, after<op::relu, op::add>)
__SIMT_BINARY_FORMS(SubRelu, after<op::relu, op::sub>)
#undef __SIMT_BINARY_FORMS
__SIMT_COUNT_FORM(ExpSub, (class T, class U), (__SIMT_TWO_SOURCES(T, U)), on_tensors<op::exp_sub>(form, dst, src0, src1))
__SIMT_COUNT_FORM(Mull, (class T), (const LocalTensor<T>& dst0, __SIMT_TWO_SOURCES(T, T)),
                  form.run<wide_product<T>>(wide_product<T>{aligned_start(dst0), aligned_start(dst)}, form.operand<1>(src0), form.operand<2>(src1)))

#define __SIMT_CONFIGURED_FORMS(name, NAME, Params, parameters, ...)                                                  \
    struct name##Config { name##Algo algo = name##Algo::INTRINSIC; };                                                 \
    inline constexpr name##Config DEFAULT_##NAME##_CONFIG;                                                            \
    __SIMT_COUNT_FORM(name, (class T, const name##Config& config = DEFAULT_##NAME##_CONFIG), parameters, __VA_ARGS__) \
    __SIMT_REPEAT_FORM(name, Params, (class T, bool isSetMask = true, const name##Config& config = DEFAULT_##NAME##_CONFIG), parameters, __VA_ARGS__)
#define __SIMT_FUNCTION_FORMS(name, NAME, Op) \
    __SIMT_CONFIGURED_FORMS(name, NAME, Unary, (__SIMT_ONE_SOURCE(T, T)), on_tensors<by_algorithm<Op, T, config.algo>>(form, dst, src))
__SIMT_CONFIGURED_FORMS(Div, DIV, Binary, (__SIMT_TWO_SOURCES(T, T)), on_tensors<by_algorithm<op::div, T, config.algo>>(form, dst, src0, src1))
__SIMT_FUNCTION_FORMS(Exp, EXP, op::exp)
__SIMT_FUNCTION_FORMS(Ln, LN, op::ln)
__SIMT_FUNCTION_FORMS(Sqrt, SQRT, op::sqrt)
__SIMT_FUNCTION_FORMS(Rsqrt, RSQRT, op::rsqrt)
__SIMT_FUNCTION_FORMS(Reciprocal, RECIPROCAL, op::reciprocal)
#undef __SIMT_FUNCTION_FORMS
#undef __SIMT_CONFIGURED_FORMS

// The second pair is for calls that name the scalar's type.
#define __SIMT_SCALAR_FORMS(name, Op)                                                                                                         \
    __SIMT_FORMS(name, Unary, (class = BinaryDefaultType), (const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class A, class B),   \
                 (const LocalTensor<T>& dst, const A& src0, const B& src1), with_scalar<Op, config.scalarTensorIndex>(form, dst, src0, src1)) \
    __SIMT_FORMS(name, Unary, (class T, class U), (), (__SIMT_ONE_SOURCE(T, T), __simtbox::exactly<U> scalar),                                \
                 with_scalar<Op>(form, dst, src, scalar))
__SIMT_SCALAR_FORMS(Adds, op::add)
__SIMT_SCALAR_FORMS(Subs, op::sub)
__SIMT_SCALAR_FORMS(Muls, op::mul)
__SIMT_SCALAR_FORMS(Divs, op::div)
__SIMT_SCALAR_FORMS(Maxs, op::max)
__SIMT_SCALAR_FORMS(Mins, op::min)
__SIMT_SCALAR_FORMS(Ands, op::bit_and)
__SIMT_SCALAR_FORMS(Ors, op::bit_or)
__SIMT_SCALAR_FORMS(LeakyRelu, op::leaky_relu)
#undef __SIMT_SCALAR_FORMS

#define __SIMT_SHIFT_FORMS(name, Op)                                                                                                   \
    __SIMT_FORMS(name, Unary, (class T), (), (__SIMT_ONE_SOURCE(T, T), __simtbox::exactly<T> by), with_scalar<Op>(form, dst, src, by)) \
    __SIMT_FORMS(name, Unary, (class T, class U), (), (__SIMT_ONE_SOURCE(T, T), __simtbox::when<__is_integral(U), U> by),              \
                 with_scalar<Op>(form, dst, src, by))                                                                                  \
    __SIMT_COUNT_FORM(name, (class T, class U), (__SIMT_ONE_SOURCE(T, T), const LocalTensor<U>& by), on_tensors<Op>(form, dst, src, by))
__SIMT_SHIFT_FORMS(ShiftLeft, op::shift_left)
__SIMT_SHIFT_FORMS(ShiftRight, op::shift_right)
#undef __SIMT_SHIFT_FORMS

template <class T, bool isSetMask = true, class Mask>
__SIMT_INLINE void ShiftRight(__SIMT_ONE_SOURCE(T, T), __simtbox::exactly<T> by, const Mask& mask, uint8_t repeatTime,
                              const UnaryRepeatParams& repeatParams, bool roundEn) {
    __simtbox::require(!roundEn, "ShiftRight cannot round on the Ascend 950; roundEn must be false");
    ShiftRight<T, isSetMask>(dst, src, by, mask, repeatTime, repeatParams);
}

__SIMT_FORMS(Axpy, Unary, (class T, class U), (), (__SIMT_ONE_SOURCE(T, U), __simtbox::exactly<U> scalar),
             accumulate<add_product>(form, dst, src, scalar))
__SIMT_FORMS(MulAddDst, Binary, (class T, class U), (), (__SIMT_TWO_SOURCES(T, U)), accumulate<add_product>(form, dst, src0, src1))
#define __SIMT_FUSED_FORMS(name, ...) __SIMT_FORMS(name, Binary, (class T), (), (__SIMT_TWO_SOURCES(T, T)), accumulate<__VA_ARGS__>(form, dst, src0, src1))
__SIMT_FUSED_FORMS(FusedMulAdd, op::mul_add)
__SIMT_FUSED_FORMS(MulAddRelu, after<op::relu, op::mul_add>)
__SIMT_FUSED_FORMS(FusedMulAddRelu, after<op::relu, op::mul_add>)
#undef __SIMT_FUSED_FORMS

#define __SIMT_OPERATOR(sign, Op)                                                                                                        \
    template <class T>                                                                                                                   \
    __SIMT_INLINE __simtbox::vectors::expression<__simtbox::op::Op, T> operator sign(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        return {a, b};                                                                                                                   \
    }
__SIMT_OPERATOR(+, add) __SIMT_OPERATOR(-, sub) __SIMT_OPERATOR(*, mul) __SIMT_OPERATOR(/, div) __SIMT_OPERATOR(&, bit_and) __SIMT_OPERATOR(|, bit_or)
#undef __SIMT_OPERATOR

}  // namespace AscendC
