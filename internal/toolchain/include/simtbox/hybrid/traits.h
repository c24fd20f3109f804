// The vendor's small copy of the standard library, and its older type traits.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "types.h"

namespace AscendC {

template <class A, class B> using IsSameType = std::is_same<A, B>;
template <class A, class B> constexpr bool IsSameTypeV = __is_same(A, B);
template <bool First, class A, class B> using Conditional = std::conditional<First, A, B>;

template <class... Types> struct Tuple {};
template <class T, class... Options> __SIMT_SHARED constexpr bool SupportType() { return __simtbox::is_one_of<T, Options...>; }

namespace Std {

#define __SIMT_QUESTION(name) using std::name, std::name##_v;
__SIMT_QUESTION(is_same) __SIMT_QUESTION(is_void) __SIMT_QUESTION(is_const) __SIMT_QUESTION(is_pointer)
__SIMT_QUESTION(is_reference) __SIMT_QUESTION(is_array) __SIMT_QUESTION(is_integral) __SIMT_QUESTION(is_base_of)
__SIMT_QUESTION(is_convertible) __SIMT_QUESTION(tuple_size)
#undef __SIMT_QUESTION

#define __SIMT_CHANGE(name) using std::name, std::name##_t;
__SIMT_CHANGE(enable_if) __SIMT_CHANGE(conditional) __SIMT_CHANGE(decay) __SIMT_CHANGE(tuple_element)
__SIMT_CHANGE(add_const) __SIMT_CHANGE(add_volatile) __SIMT_CHANGE(add_cv) __SIMT_CHANGE(add_pointer)
__SIMT_CHANGE(add_lvalue_reference) __SIMT_CHANGE(add_rvalue_reference) __SIMT_CHANGE(remove_reference)
__SIMT_CHANGE(remove_const) __SIMT_CHANGE(remove_volatile) __SIMT_CHANGE(remove_cv) __SIMT_CHANGE(remove_pointer)
#undef __SIMT_CHANGE

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::declval, std::forward, std::move;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;

template <size_t Value> using Int = integral_constant<size_t, Value>;
template <class T> constexpr bool is_floating_point_v = __is_floating_point(T) || __simtbox::is_one_of<remove_cv_t<T>, half, bfloat16_t>;
template <class T> struct is_floating_point : bool_constant<is_floating_point_v<T>> {};
template <class T, class... Options> constexpr bool is_one_of_v = __simtbox::is_one_of<T, Options...>;
template <class T, class... Options> struct is_one_of : bool_constant<is_one_of_v<T, Options...>> {};

template <class T, class U> __SIMT_SHARED constexpr auto max(const T& a, const U& b) { return a > b ? a : b; }
template <class T, class U> __SIMT_SHARED constexpr auto min(const T& a, const U& b) { return a < b ? a : b; }

template <class T> __SIMT_SHARED constexpr T abs(T x) {
    if constexpr (__is_integral(T)) return x < 0 ? T(0 - uint64_t(x)) : x;
    else return __builtin_fabsf(x);
}

template <class T> __SIMT_SHARED T sqrt(T x) {
    if constexpr (__is_integral(T)) {
        // A double rounds a large integer, whose root may then be 1 too great.
        const uint64_t root = uint64_t(__builtin_sqrt(double(x)));
        return T(root - (root * root > uint64_t(x)));
    } else {
        return __builtin_sqrtf(x);
    }
}

}  // namespace Std
}  // namespace AscendC
