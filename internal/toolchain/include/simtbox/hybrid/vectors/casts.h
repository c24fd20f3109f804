// Casts of tensors, alone and after arithmetic.
#pragma once

#include "arithmetic.h"

namespace __simtbox::vectors {

using AscendC::RoundMode;

template <class To, RoundMode Mode, class Op = op::copy> struct casting {
    template <class... From> static __SIMT_INLINE To of(saturation set, From... x) {
        return cast_element<To, Mode>(saturated(Op::of(x...), moves_bits<Op> ? saturation::none : set), set);
    }
};

template <class Op> struct scaled {
    template <class... T> static __SIMT_INLINE float of(half scale, T... x) { return float(Op::of(x...)) * float(scale); }
};

// Where the control register leaves the choice to the cast, one of tensors saturates.
template <RoundMode Mode, class Op, class Form, class To, class... From>
__SIMT_INLINE void run_cast(const Form& form, const LocalTensor<To>& dst, From... from) {
    form.template run<casting<To, Mode, Op>>(form.template operand<0>(dst), with_wish(current_saturation(), true), from...);
}

__SIMT_INLINE half dequantising_scale() {
    require(vector_registers().has_scale, "a cast from int32_t to half needs a scale; call SetDeqScale first");
    return vector_registers().scale;
}

template <class To, class From> constexpr bool never_rounds =
    casts::is_whole<To> ? casts::is_whole<From> : element_bits<To> > element_bits<From> || (__is_same(To, half) && __is_same(From, int32_t));

// Modes that mean the same for a pair of types share one function.
template <class To, class From, RoundMode Mode> constexpr RoundMode effective_mode =
    never_rounds<To, From> || (Mode == RoundMode::CAST_NONE && !__is_same(To, From)) ? RoundMode::CAST_RINT : Mode;

template <RoundMode Mode, class Form, class To, class From>
__SIMT_INLINE void cast_tensor(const Form& form, const LocalTensor<To>& dst, const LocalTensor<From>& src) {
    if constexpr (__is_same(Form, by_count) && (is_four_bit<To> || is_four_bit<From>))
        require(form.count % 2 == 0, "a count of 4-bit elements must be even");
    if constexpr (__is_same(To, half) && __is_same(From, int32_t))
        run_cast<RoundMode::CAST_RINT, scaled<op::copy>>(form, dst, dequantising_scale(), form.template operand<1>(src));
    else run_cast<effective_mode<To, From, Mode>, op::copy>(form, dst, form.template operand<1>(src));
}

#define __SIMT_EACH_ROUND_MODE(with) \
    with(CAST_NONE) with(CAST_RINT) with(CAST_FLOOR) with(CAST_CEIL) with(CAST_ROUND) with(CAST_TRUNC) with(CAST_ODD) with(CAST_HYBRID)

template <class Form, class To, class From>
__SIMT_INLINE void cast_in_mode(RoundMode mode, const Form& form, const LocalTensor<To>& dst, const LocalTensor<From>& src) {
#define __SIMT_TRY_MODE(name) if (mode == RoundMode::name) return cast_tensor<RoundMode::name>(form, dst, src);
    if constexpr (never_rounds<To, From>) return cast_tensor<RoundMode::CAST_NONE>(form, dst, src);
    else { __SIMT_EACH_ROUND_MODE(__SIMT_TRY_MODE) }
#undef __SIMT_TRY_MODE
    fail(fault::api_misuse, "Cast was given no RoundMode that it knows");
}

}  // namespace __simtbox::vectors

namespace AscendC {

__SIMT_INLINE void SetDeqScale(half scale) {
    __simtbox::vector_registers().scale = scale;
    __simtbox::vector_registers().has_scale = true;
}

// A call whose mode is a constant picks that mode's overload, so that the others are not compiled.
#define __SIMT_CAST_FORMS(condition, function, ...)                                                                                   \
    template <class T, class U> __SIMT_INLINE void Cast(__SIMT_ONE_SOURCE(T, U), RoundMode mode, uint32_t count) condition {          \
        __simtbox::vectors::function(__VA_ARGS__ __simtbox::vectors::by_count{count}, dst, src);                                      \
    }                                                                                                                                 \
    template <class T, class U, bool isSetMask = true, class Mask>                                                                    \
    __SIMT_INLINE void Cast(__SIMT_ONE_SOURCE(T, U), RoundMode mode, const Mask& mask, uint8_t repeatTime,                            \
                            const UnaryRepeatParams& repeatParams) condition {                                                        \
        __simtbox::vectors::function(__VA_ARGS__ __simtbox::vectors::repeating<isSetMask>(mask, repeatTime, repeatParams), dst, src); \
    }
#define __SIMT_CONSTANT_MODE(name) __SIMT_CAST_FORMS(__attribute__((enable_if(mode == RoundMode::name, ""))), cast_tensor<RoundMode::name>)
__SIMT_EACH_ROUND_MODE(__SIMT_CONSTANT_MODE)
__SIMT_CAST_FORMS(, cast_in_mode, mode, )
#undef __SIMT_CONSTANT_MODE
#undef __SIMT_CAST_FORMS
#undef __SIMT_EACH_ROUND_MODE

#define __SIMT_THEN_CAST(name, ...)                                                \
    __SIMT_FORMS(name, Binary, (class T, class U), (), (__SIMT_TWO_SOURCES(T, U)), \
                 run_cast<RoundMode::CAST_RINT, __VA_ARGS__>(form, dst, form.template operand<1>(src0), form.template operand<2>(src1)))
__SIMT_THEN_CAST(MulCast, op::mul)
__SIMT_THEN_CAST(AddReluCast, after<op::relu, op::add>)
__SIMT_THEN_CAST(SubReluCast, after<op::relu, op::sub>)
#undef __SIMT_THEN_CAST

__SIMT_COUNT_FORM(MulsCast,
                  (class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class A, class B),
                  (const LocalTensor<half>& dst, const A& src0, const B& src1), constexpr int scalar = scalar_role<A, B, config.scalarTensorIndex>;
                  run_cast<RoundMode::CAST_ROUND, op::mul>(form, dst, source<float, 1, scalar>(form, src0), source<float, 2, scalar>(form, src1)))

__SIMT_FORMS(AddDeqRelu, Binary, (class T, class U), (), (__SIMT_TWO_SOURCES(T, U)),
             run_cast<RoundMode::CAST_RINT, after<op::relu, scaled<op::add>>>(form, dst, dequantising_scale(), form.template operand<1>(src0),
                                                                              form.template operand<2>(src1)))

#define __SIMT_DEQUANTISE(name)                                                                                                       \
    __SIMT_FORMS(name, Unary, (class T, class U), (bool = true, bool = true), (__SIMT_ONE_SOURCE(T, U)),                              \
                 static_assert(__is_same(T, half) && __is_same(U, int32_t), "simtbox simulates " #name " only from int32_t to half"); \
                 cast_tensor<RoundMode::CAST_RINT>(form, dst, src))
__SIMT_DEQUANTISE(CastDequant)
__SIMT_DEQUANTISE(CastDeq)
#undef __SIMT_DEQUANTISE

__SIMT_INLINE void SetDeqScale(float, int16_t, bool) {
    __simtbox::fail(__simtbox::fault::unsupported, "SetDeqScale with an offset serves CastDequant to 8 bits, which is not simulated");
}

struct VdeqInfo {
    __SIMT_SHARED VdeqInfo() {}
    __SIMT_SHARED VdeqInfo(const float*, const int16_t*, const bool*) {}
    float vdeqScale[16];
    int16_t vdeqOffset[16];
    bool vdeqSignMode[16];
};
template <class T> __SIMT_INLINE void SetDeqScale(const LocalTensor<T>&, const VdeqInfo&) { SetDeqScale(0, 0, false); }

}  // namespace AscendC
