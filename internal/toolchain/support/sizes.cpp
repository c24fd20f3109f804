// Keeps the 64-bit sizes of the user's code from wrapping around in the libraries' 32 bits.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern "C" void __simtbox_no_memory(unsigned long long bytes);
extern "C" [[noreturn]] void __simtbox_refuse(const char* message);

// What -fsanitize=implicit-integer-truncation passes for each place in the source.
struct Conversion {
    struct Type {
        uint16_t kind, signed_and_log_bits;
        char name[1];
    };
    const char* file;
    uint32_t line, column;
    const Type *from, *to;
};

static bool fits(unsigned long long size) {
    if (size <= SIZE_MAX) return true;
    __simtbox_no_memory(size);
    errno = ENOMEM;
    return false;
}

extern "C" {

// A container's size_type is the only narrow type that is wide on the chip and that the user cannot help converting to.
void __ubsan_handle_implicit_conversion(Conversion* conversion, uintptr_t from, uintptr_t) {
    if (!conversion->to) return;
    const bool from_64_bits = conversion->from->signed_and_log_bits >> 1 == 6;
    if (!from_64_bits || !strstr(conversion->to->name, "size_type' (aka 'unsigned long')")) {
        conversion->to = nullptr;
        return;
    }
    // A small negative number, such as npos, means the same in either width.
    const long long size = *reinterpret_cast<long long*>(from);
    if (size == static_cast<int32_t>(size)) return;
    __simtbox_no_memory(size);
    __simtbox_refuse("a container's size or index needs more than the sandbox's 32 bits; --host native has 64");
}

void* mallo$(unsigned long long size) { return fits(size) ? malloc(size) : nullptr; }

void* callo$(unsigned long long count, unsigned long long size) {
    unsigned long long total;
    return fits(__builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total) ? calloc(1, total) : nullptr;
}

void* reallo$(void* memory, unsigned long long size) { return fits(size) ? realloc(memory, size) : nullptr; }

void* aligned_allo$(unsigned long long alignment, unsigned long long size) { return fits(size) ? aligned_alloc(alignment, size) : nullptr; }

int posix_memalig$(void** memory, unsigned long long alignment, unsigned long long size) {
    return fits(size) ? posix_memalign(memory, alignment, size) : ENOMEM;
}
}
