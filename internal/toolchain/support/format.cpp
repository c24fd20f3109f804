// Turns a format and its arguments from an LP64 machine's into those of the WASI C library.
#include "simtbox/sandbox/format.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

namespace __simtbox::lp64 {
namespace {

class Format {
public:
    // Without words, only the text is changed.
    explicit Format(const char* format, const word* words = nullptr, int count = 0, bool scans = false)
        : words(words), end(words + count) {
        // The text grows by at most half, and an argument of 4 bytes may be followed by padding.
        const size_t length = strlen(format), room = (length + 1) * sizeof(word);
        memory = room + 2 * length < sizeof small ? small : static_cast<char*>(malloc(room + 2 * length + 1));
        if (!memory) abort();
        next_argument = memory;
        text = out = memory + room;
        for (in = format; *in != 0;) {
            if (copy() == '%') convert(scans);
        }
        *out = 0;
    }
    ~Format() {
        if (memory != small) free(memory);
    }

    // On WebAssembly a va_list is a pointer to the arguments, each at its natural alignment.
    va_list arguments() const { return memory; }
    const char* text;

private:
    char copy() { return *out++ = *in++; }
    bool sees(const char* characters) const { return *in != 0 && strchr(characters, *in); }

    void pass(size_t size) {
        const word value = words < end ? *words++ : 0;
        next_argument += (next_argument - memory) % size;
        memcpy(next_argument, &value, size);
        next_argument += size;
    }

    void convert(bool scans) {
        while (sees("-+ #0123456789.*'$")) {
            if (copy() == '*') pass(4);
        }
        const char* length = in;
        while (sees("hljztLq")) ++in;
        const bool integer = sees("diouxXn"), floating = sees("aAeEfFgG");
        const bool wide = integer && length < in && *length != 'h';
        if (wide) {
            out = stpcpy(out, "ll");
        } else if (!floating || !words) {
            out = static_cast<char*>(memcpy(out, length, in - length)) + (in - length);
        }
        if (*in == 0) return;
        const char conversion = copy();
        if (conversion != '%' && conversion != 'm') pass((wide && conversion != 'n') || floating ? 8 : 4);
        if (scans && conversion == '[') {
            if (*in == '^') copy();
            while (*in != 0 && (copy(), *in != ']')) continue;
        }
    }

    const word *words, *end;
    const char* in;
    char *out, *memory, *next_argument;
    alignas(16) char small[2048];
};

size_t capped(word size) { return size < INT_MAX ? size : INT_MAX; }

}  // namespace

int print_to_file(FILE* file, const char* format, const word* words, int count) {
    const Format narrow(format, words, count);
    return vfprintf(file, narrow.text, narrow.arguments());
}

int print_to_text(char* text, word size, const char* format, const word* words, int count) {
    const Format narrow(format, words, count);
    return vsnprintf(text, capped(size), narrow.text, narrow.arguments());
}

int print_to_heap(char** text, const char* format, const word* words, int count) {
    const Format narrow(format, words, count);
    return vasprintf(text, narrow.text, narrow.arguments());
}

#define SCAN(call)                                   \
    va_list arguments;                               \
    va_start(arguments, format);                     \
    const Format narrow(format, nullptr, 0, true);   \
    const int matched = call;                        \
    va_end(arguments);                               \
    return matched

extern "C" {
int vprint$(const char* format, va_list arguments) { return vprintf(Format(format).text, arguments); }
int vfprint$(FILE* file, const char* format, va_list arguments) { return vfprintf(file, Format(format).text, arguments); }
int vsprint$(char* text, const char* format, va_list arguments) { return vsprintf(text, Format(format).text, arguments); }
int vasprint$(char** text, const char* format, va_list arguments) { return vasprintf(text, Format(format).text, arguments); }
int vsnprint$(char* text, word size, const char* format, va_list arguments) {
    return vsnprintf(text, capped(size), Format(format).text, arguments);
}

int scan$(const char* format, ...) { SCAN(vscanf(narrow.text, arguments)); }
int fscan$(FILE* file, const char* format, ...) { SCAN(vfscanf(file, narrow.text, arguments)); }
int sscan$(const char* text, const char* format, ...) { SCAN(vsscanf(text, narrow.text, arguments)); }
}

}  // namespace __simtbox::lp64
