// asc_vf_call, which queues a vector function.
#pragma once

#include "../../simt_api/detail/base.h"
#include "control.h"
#include "machine.h"

namespace __simtbox {

// Queues a SIMD function. The library of registers defines it.
template <auto Function, class... Parameters> __SIMT_INLINE void queue_registers(const Parameters&... arguments);

__SIMT_INLINE void nothing() {}

// The toolchain calls this before it queues a SIMD function that scalar code calls plainly. What
// queue_registers does for a function's sake then holds for that one too.
extern "C" __SIMT_INLINE __attribute__((used)) void __simtbox_pass_on_settings() { queue_registers<nothing>(); }

// Whether a SIMT function rounds to a narrow float by something that ignores the control register. The toolchain answers.
template <auto Function> __aicore__ __SIMT_ANNOTATE("simtbox.narrows", Function) bool narrows_unsaturated() { return true; }

// A VF may run after its caller has gone on, so a parameter that refers to a constant gets a copy of it.
template <class Parameter> struct copied { using type = Parameter; };
template <class T> struct copied<const T&> { using type = T; };
template <class T> struct copied<T&&> { using type = T; };

// clang binds no reference to a __restrict pointer of another type, so a pointer is passed as its value.
template <class Argument> using passed = either<__is_pointer(__remove_reference_t(Argument)), __remove_restrict(__remove_cvref(Argument)), Argument&>;

template <class Function> struct vf_signature {
    static_assert(sizeof(Function) == 0, "asc_vf_call takes a free function or a static member that is __simt_vf__ or __simd_vf__");
};

template <class Result, class... Parameters, bool NoThrow> struct vf_signature<Result (*)(Parameters...) noexcept(NoThrow)> {
    static constexpr size_t count = sizeof...(Parameters);
    static constexpr bool returns_void = __is_same(Result, void);
    static constexpr bool takes_values = !(__is_reference(typename copied<Parameters>::type) || ...);

    // The annotations let the toolchain compare the form of the call with the function's qualifier.
    template <auto Function> static __SIMT_INLINE __SIMT_ANNOTATE("simtbox.starts", Function, 1) void
    start_threads(dim3 threads, const typename copied<Parameters>::type&... arguments) {
        if (narrows_unsaturated<Function>() && has(current_saturation(), saturation::floats)) {
            fail(fault::unsupported, "this SIMT function computes narrow floats while bit 48 of the control register is clear, and such saturation "
                                     "is not simulated; call SetCtrlSpr<48, 48>(1) first, or clear bit 60 and use the _sat conversions");
        }
        queue_threads<Function>(threads, arguments...);
    }
    template <auto Function> static __SIMT_INLINE __SIMT_ANNOTATE("simtbox.starts", Function, 0) void
    start_registers(const typename copied<Parameters>::type&... arguments) {
        queue_registers<Function>(arguments...);
    }
};

template <auto Function, size_t Arguments> constexpr bool is_valid_vf_call() {
    using signature = vf_signature<decltype(Function)>;
    constexpr bool fits = Arguments == signature::count;
    static_assert(signature::returns_void, "a vector function must return void; hand results back through __ubuf__ or global memory");
    static_assert(signature::takes_values, "a vector function cannot take a reference; pass a value, or a pointer to __ubuf__ or global memory");
    static_assert(fits, "asc_vf_call takes one argument for each of the function's parameters, after the threads of a __simt_vf__ function");
    return signature::returns_void && signature::takes_values && fits;
}

template <auto Function> constexpr size_t vf_parameter_count = vf_signature<decltype(Function)>::count;

}  // namespace __simtbox

// The count of arguments tells the two forms apart, since an integer can stand for a dim3.
template <auto Function, class... Arguments>
__SIMT_INLINE __simtbox::when<sizeof...(Arguments) + 1 != __simtbox::vf_parameter_count<Function>> asc_vf_call(dim3 threads, Arguments&&... arguments) {
    if constexpr (__simtbox::is_valid_vf_call<Function, sizeof...(Arguments)>()) {
        __simtbox::vf_signature<decltype(Function)>::template start_threads<Function>(threads, static_cast<__simtbox::passed<Arguments>>(arguments)...);
    }
}

template <auto Function, class... Arguments>
__SIMT_INLINE __simtbox::when<sizeof...(Arguments) == __simtbox::vf_parameter_count<Function>> asc_vf_call(Arguments&&... arguments) {
    if constexpr (__simtbox::is_valid_vf_call<Function, sizeof...(Arguments)>()) {
        __simtbox::vf_signature<decltype(Function)>::template start_registers<Function>(static_cast<__simtbox::passed<Arguments>>(arguments)...);
    }
}
