// The functions of math_functions.h whose names serve several types. As
// templates they give way to a program's own functions of these names.
#pragma once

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

// C++'s overloads without the f, for floats. A double has only those that are single instructions.
#define __SIMT_FOR_FLOATS(name)                                                                                \
    template <class... T, class = __simtbox::when<(__is_same(T, float) && ...)>>                               \
    __SIMT_INLINE auto name(T... x) -> decltype(name##f(x...)) { return name##f(x...); }
#define __SIMT_FOR_DOUBLES_TOO(name)                                                                           \
    __SIMT_FOR_FLOATS(name)                                                                                    \
    template <class T> __SIMT_INLINE __simtbox::when<__is_same(T, double), T> name(T x) { return __builtin_##name(x); }

__SIMT_FOR_DOUBLES_TOO(sqrt) __SIMT_FOR_DOUBLES_TOO(fabs) __SIMT_FOR_DOUBLES_TOO(floor) __SIMT_FOR_DOUBLES_TOO(ceil)
__SIMT_FOR_DOUBLES_TOO(trunc) __SIMT_FOR_DOUBLES_TOO(rint)
__SIMT_FOR_FLOATS(round) __SIMT_FOR_FLOATS(fmax) __SIMT_FOR_FLOATS(fmin) __SIMT_FOR_FLOATS(fma) __SIMT_FOR_FLOATS(fmod)
__SIMT_FOR_FLOATS(exp) __SIMT_FOR_FLOATS(exp2) __SIMT_FOR_FLOATS(log) __SIMT_FOR_FLOATS(log2) __SIMT_FOR_FLOATS(log10)
__SIMT_FOR_FLOATS(pow) __SIMT_FOR_FLOATS(sin) __SIMT_FOR_FLOATS(cos) __SIMT_FOR_FLOATS(tan) __SIMT_FOR_FLOATS(atan2)
__SIMT_FOR_FLOATS(tanh) __SIMT_FOR_FLOATS(erf)
#undef __SIMT_FOR_DOUBLES_TOO
#undef __SIMT_FOR_FLOATS
