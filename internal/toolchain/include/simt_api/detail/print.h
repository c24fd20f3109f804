// Device printf, and what a failed assert calls.
#pragma once

#include "imports.h"

namespace __simtbox {

// hostabi.PrintArgument. The type travels with the value, so a format that
// names another type cannot misread it.
struct print_argument {
    enum : uint32_t { signed_integer, unsigned_integer, floating, pointer } kind;
    uint32_t size;
    uint64_t bits;
};

template <class T> constexpr bool can_print = is_scalar<T> || __is_pointer(T) || __is_same(T, decltype(nullptr));

template <class T> __SIMT_INLINE print_argument describe(T value) {
    if constexpr (__is_enum(T)) return describe(static_cast<__underlying_type(T)>(value));
    else if constexpr (__is_unsigned(T) && sizeof(T) >= 4) return {print_argument::unsigned_integer, sizeof(T), value};
    else if constexpr (is_integer<T>) return {print_argument::signed_integer, sizeof(+value), uint64_t(value)};
    else if constexpr (is_scalar<T>) return {print_argument::floating, 8, bits(double(value))};
    else return {print_argument::pointer, 8, reinterpret_cast<uintptr_t>(value)};
}

// A frame of its own keeps the records of many calls from adding up on the stack.
template <class... Arguments> __SIMT_OUTLINE void print(const char* format, Arguments... arguments) {
    if constexpr (sizeof...(arguments) == 0) {
        __simt_print(address(format), 0, 0);
    } else {
        const print_argument described[] = {describe(arguments)...};
        __simt_print(address(format), address(described), sizeof...(arguments));
    }
}

// asc_printf.h specialises this when ASCENDC_DUMP is 0.
template <class Always, class... Arguments> constexpr bool printing_is_on = true;

// Lanes take turns, so that each one's message follows its own assertion.
template <class... Arguments>
__SIMT_INLINE void print_assertion(const char* text, const char* file, int line, const char* function, const char* format,
                                   Arguments... arguments) {
    char last = 0;
    for (const char* next = format; *next != 0; ++next) last = *next;
    for (uint32_t lane = 0; lane < warpSize; ++lane) {
        if (lane != __simt_lane_id()) continue;
        print("[ASSERT] %s:%d: %s: Assertion `%s' failed. ", file, line, function, text);
        print(format, arguments...);
        if (last != '\n') print("\n");
    }
}

__SIMT_INLINE void print_assertion(const char* text, const char* file, int line, const char* function) {
    print("[ASSERT] %s:%d: %s: Assertion `%s' failed.\n", file, line, function, text);
}

template <class... Message>
[[noreturn]] __SIMT_INLINE void fail_assertion(const char* text, const char* file, int line, const char* function,
                                               Message... message) {
    print_assertion(text, file, line, function, message...);
    __simt_assert_fail(address(text));
    __builtin_trap();
}

}  // namespace __simtbox

template <class... Arguments> __SIMT_INLINE void printf(const char* fmt, Arguments... arguments)
    __SIMT_REQUIRE((__simtbox::can_print<Arguments> && ...),
                   "printf takes numbers and pointers; print a vector or a struct member by member") {
    if constexpr (__simtbox::printing_is_on<void, Arguments...>) __simtbox::print(fmt, arguments...);
}

[[noreturn]] __SIMT_INLINE void __trap() { __builtin_trap(); }
