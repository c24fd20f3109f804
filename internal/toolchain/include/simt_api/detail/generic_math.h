// The functions of math_functions.h whose names serve several types. As
// templates they give way to a program's own functions of these names.
#pragma once
// Only a system header may declare device functions ahead of constexpr ones.
#pragma clang system_header

#include "mixed_math.h"

namespace __simtbox {

template <class A, class B, bool = is_narrow<A> || is_narrow<B>> struct common { using type = __decay(decltype(true ? A() : B())); };
template <class A, class B> struct common<A, B, true> { using type = decltype(A() + B()); };
template <class A, class B> using common_scalar = typename common<when<is_scalar<A>, A>, when<is_scalar<B>, B>>::type;

template <bool Largest, class T> __SIMT_INLINE constexpr T extreme(T x, T y) {
    if constexpr (is_integer<T>) return T(Largest ? at_least(+x, +y) : at_most(+x, +y));
    else if constexpr (is_narrow<T>) return extreme<Largest, float>(x, y);
    else if constexpr (sizeof(T) > 8) return extreme<Largest, double>(x, y);
    else return Largest ? larger(x, y) : smaller(x, y);
}

template <class T> constexpr bool is_single = __is_same(T, float) || is_narrow<T>;

// The type that C++ gives a mathematical function of these arguments, if one of them is no wider
// than a float, and the others are such or integers.
template <class... T>
using single_result = when<(is_single<T> || ...) && ((is_single<T> || is_integer<T>) && ...), either<(is_single<T> && ...), float, double>>;

}  // namespace __simtbox

// The leading pack leaves max<int>(x, y) to the C++ library, and the trailing one loses a tie with any other template.
#define __SIMT_LAST_RESORT(...) \
    template <int..., __VA_ARGS__, class... None, class = __simtbox::when<sizeof...(None) == 0>> __SIMT_INLINE

__SIMT_LAST_RESORT(class A, class B) constexpr __simtbox::common_scalar<A, B> max(A x, B y, None...) {
    return __simtbox::extreme<true, __simtbox::common_scalar<A, B>>(x, y);
}
__SIMT_LAST_RESORT(class A, class B) constexpr __simtbox::common_scalar<A, B> min(A x, B y, None...) {
    return __simtbox::extreme<false, __simtbox::common_scalar<A, B>>(x, y);
}

__SIMT_LAST_RESORT(class T, class = __simtbox::when<__simtbox::is_scalar<T>>) auto abs(T x, None...) -> decltype(+x) {
    if constexpr (__simtbox::is_narrow<T>) return fabsf(x);
    else if constexpr (__is_floating_point(T)) return __builtin_elementwise_abs(x);
    else return __simtbox::select<__make_unsigned(decltype(+x))>(+x < 0, 0 - static_cast<__make_unsigned(decltype(+x))>(x), x);
}
#undef __SIMT_LAST_RESORT

__SIMT_INLINE int64_t labs(int64_t x) { return abs(x); }
__SIMT_INLINE long long llabs(long long x) { return abs(x); }
__SIMT_INLINE unsigned umax(unsigned x, unsigned y) { return max(x, y); }
__SIMT_INLINE unsigned umin(unsigned x, unsigned y) { return min(x, y); }
__SIMT_INLINE long long llmax(long long x, long long y) { return max(x, y); }
__SIMT_INLINE long long llmin(long long x, long long y) { return min(x, y); }
__SIMT_INLINE unsigned long long ullmax(unsigned long long x, unsigned long long y) { return max(x, y); }
__SIMT_INLINE unsigned long long ullmin(unsigned long long x, unsigned long long y) { return min(x, y); }

// C++'s overloads without the f, for floats, narrow floats, and integers beside them, as in pow(x, 2).
// libstdc++'s overloads are constexpr, so device code would call them and through them the C library,
// unless a device function in std fits as well.
#define __SIMT_FOR_FLOATS(name, parameters, arguments, ...)                                                        \
    template <class... T, class Result = __simtbox::single_result<T...>, class = decltype(name##f(float(T())...))> \
    __SIMT_INLINE Result name(T... x) { __VA_ARGS__ return name##f(float(x)...); }                                 \
    namespace std { __SIMT_INLINE float name parameters { return ::name##f arguments; } }
#define __SIMT_IF_MIXED(name) if constexpr (sizeof(Result) == 8) return __simtbox::mixed::name(x...); else
#define __SIMT_FOR_TWO_FLOATS(name)                                                                                \
    __SIMT_FOR_FLOATS(name, (float x, float y), (x, y), __SIMT_IF_MIXED(name))                                     \
    namespace std { template <class A, class B> __SIMT_INLINE __simtbox::single_result<A, B> name(A x, B y) { return ::name(x, y); } }

// A double has only the functions that need no approximation. For the others it must not be narrowed
// to fit the overload above, so it gets one that calls the host: an error if a kernel reaches it.
#define __SIMT_NOT_FOR_DOUBLES(name, ...)                                                                          \
    namespace __simtbox::host_only { double name(double); }                                                         \
    namespace std {                                                                                                \
    template <class T, class = __simtbox::when<__is_same(T, double)>>                                              \
    __SIMT_SHARED T name(__VA_ARGS__) { return __simtbox::host_only::name(x); }                                    \
    }
#define __SIMT_OF_ONE(name) __SIMT_FOR_FLOATS(name, (float x), (x), ) __SIMT_NOT_FOR_DOUBLES(name, T x)
#define __SIMT_OF_TWO(name) __SIMT_FOR_TWO_FLOATS(name) __SIMT_NOT_FOR_DOUBLES(name, T x, T)
#define __SIMT_FOR_DOUBLES_TOO(name)                                                                     \
    __SIMT_FOR_FLOATS(name, (float x), (x), )                                                            \
    template <class T> __SIMT_INLINE __simtbox::when<__is_same(T, double) || __is_integral(T), double> name(T x) { \
        return __builtin_##name(x);                                                                      \
    }

__SIMT_FOR_DOUBLES_TOO(sqrt) __SIMT_FOR_DOUBLES_TOO(fabs) __SIMT_FOR_DOUBLES_TOO(floor) __SIMT_FOR_DOUBLES_TOO(ceil)
__SIMT_FOR_DOUBLES_TOO(trunc) __SIMT_FOR_DOUBLES_TOO(rint)
__SIMT_OF_ONE(round) __SIMT_OF_ONE(nearbyint) __SIMT_OF_ONE(cbrt) __SIMT_OF_ONE(exp) __SIMT_OF_ONE(exp2) __SIMT_OF_ONE(expm1)
__SIMT_OF_ONE(log) __SIMT_OF_ONE(log2) __SIMT_OF_ONE(log10) __SIMT_OF_ONE(log1p)
__SIMT_OF_ONE(sin) __SIMT_OF_ONE(cos) __SIMT_OF_ONE(tan) __SIMT_OF_ONE(asin) __SIMT_OF_ONE(acos) __SIMT_OF_ONE(atan)
__SIMT_OF_ONE(sinh) __SIMT_OF_ONE(cosh) __SIMT_OF_ONE(tanh) __SIMT_OF_ONE(asinh) __SIMT_OF_ONE(acosh) __SIMT_OF_ONE(atanh)
__SIMT_OF_ONE(erf) __SIMT_OF_ONE(erfc) __SIMT_OF_ONE(tgamma) __SIMT_OF_ONE(lgamma)
__SIMT_FOR_TWO_FLOATS(fmax) __SIMT_FOR_TWO_FLOATS(fmin) __SIMT_OF_TWO(fdim) __SIMT_OF_TWO(fmod) __SIMT_OF_TWO(remainder)
__SIMT_OF_TWO(pow) __SIMT_OF_TWO(atan2) __SIMT_OF_TWO(hypot)
__SIMT_FOR_FLOATS(fma, (float x, float y, float z), (x, y, z), __SIMT_IF_MIXED(fma))
__SIMT_NOT_FOR_DOUBLES(fma, T x, T, T)
namespace std {
template <class A, class B, class C> __SIMT_INLINE __simtbox::single_result<A, B, C> fma(A x, B y, C z) { return ::fma(x, y, z); }
}

#define __SIMT_EXTREME_OF_DOUBLES(name, largest)                                                  \
    template <class A, class B>                                                                   \
    __SIMT_INLINE __simtbox::when<__is_same(__simtbox::common_scalar<A, B>, double), double> name(A x, B y) { \
        return __simtbox::extreme<largest, double>(x, y);                                         \
    }
__SIMT_EXTREME_OF_DOUBLES(fmax, true) __SIMT_EXTREME_OF_DOUBLES(fmin, false)

#undef __SIMT_EXTREME_OF_DOUBLES
#undef __SIMT_FOR_DOUBLES_TOO
#undef __SIMT_OF_TWO
#undef __SIMT_OF_ONE
#undef __SIMT_NOT_FOR_DOUBLES
#undef __SIMT_FOR_TWO_FLOATS
#undef __SIMT_IF_MIXED
#undef __SIMT_FOR_FLOATS
