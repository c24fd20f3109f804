// The WASI C++ library cannot unwind, so a throw ends the run with a finding that says what was thrown.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <__verbose_abort>
#include <exception>
#include <typeinfo>

extern "C" [[noreturn]] void __simtbox_refuse(const char* message);

[[noreturn]] static void refuse_exception(const char* what) {
    char message[1024];
    snprintf(message, sizeof message,
             "an exception was thrown%s%.800s%s, and the sandbox cannot catch exceptions; --host native can",
             *what ? " (" : "", what, *what ? ")" : "");
    __simtbox_refuse(message);
}

// The start of every type_info of a class with one base, in the Itanium C++ ABI.
struct DerivedClass {
    const void* vtable;
    const char* name;
    const std::type_info* base;
};

static bool is_standard_exception(const std::type_info* type) {
    const auto layout = [](const std::type_info* info) { return reinterpret_cast<const DerivedClass*>(info); };
    while (layout(type)->vtable == layout(&typeid(std::bad_exception))->vtable) type = layout(type)->base;
    return *type == typeid(std::exception);
}

extern "C" {

void* __cxa_allocate_exception(size_t size) noexcept { return malloc(size); }
void __cxa_free_exception(void* exception) noexcept { free(exception); }

[[noreturn]] void __cxa_throw(void* exception, std::type_info* type, void* (*)(void*)) {
    refuse_exception(is_standard_exception(type) ? static_cast<std::exception*>(exception)->what() : "");
}

[[noreturn]] void __cxa_rethrow() { refuse_exception(""); }

// Handlers are never entered.
void* __cxa_begin_catch(void* exception) noexcept { return exception; }
void __cxa_end_catch() {}
}

constexpr bool kAbortIsNoexcept = noexcept(std::__libcpp_verbose_abort("%s", ""));

// The compiled part of the library calls this where it would throw.
void std::__libcpp_verbose_abort(const char* format, ...) noexcept(kAbortIsNoexcept) {
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char* mode = strstr(text, " was thrown in -fno-exceptions mode");
    if (!mode) __simtbox_refuse(text);
    const char* detail = strstr(mode, " with message ");
    memmove(mode, detail ? detail : "", detail ? strlen(detail) + 1 : 1);
    refuse_exception(text);
}
