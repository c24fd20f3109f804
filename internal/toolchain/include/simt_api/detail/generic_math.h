// The functions of math_functions.h whose names serve several types. As
// templates they give way to a program's own functions of these names.
#pragma once
// Only a system header may declare device functions ahead of constexpr ones.
#pragma clang system_header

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

// The type that C++ gives a mathematical function of these arguments, if float is precise enough for it:
// one of them is no wider than a float, and none is wider.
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

// libstdc++'s overloads for float are constexpr, so device code would call them and through them
// the C library, unless a device function with the same signature comes first.
#define __SIMT_BEFORE_STANDARD(name, parameters, arguments) \
    namespace std { __SIMT_INLINE float name parameters { return ::name##f arguments; } }

// C++'s overloads without the f, for floats, narrow floats, and integers beside them, as in pow(x, 2).
// A double has only those that need no approximation.
#define __SIMT_FOR_FLOATS(name, parameters, arguments)                                                          \
    template <class... T, class Result = __simtbox::single_result<T...>, class = decltype(name##f(float(T())...))> \
    __SIMT_INLINE Result name(T... x) { return name##f(float(x)...); }                                          \
    __SIMT_BEFORE_STANDARD(name, parameters, arguments)
#define __SIMT_OF_ONE(name) __SIMT_FOR_FLOATS(name, (float x), (x))
#define __SIMT_OF_TWO(name) __SIMT_FOR_FLOATS(name, (float x, float y), (x, y))
#define __SIMT_FOR_DOUBLES_TOO(name)                                                                     \
    __SIMT_OF_ONE(name)                                                                                  \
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
__SIMT_OF_TWO(fmax) __SIMT_OF_TWO(fmin) __SIMT_OF_TWO(fdim) __SIMT_OF_TWO(fmod) __SIMT_OF_TWO(remainder)
__SIMT_OF_TWO(pow) __SIMT_OF_TWO(atan2) __SIMT_OF_TWO(hypot)
__SIMT_FOR_FLOATS(fma, (float x, float y, float z), (x, y, z))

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
#undef __SIMT_FOR_FLOATS
#undef __SIMT_BEFORE_STANDARD
