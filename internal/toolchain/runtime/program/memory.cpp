// Stands before the allocator. It reports the allocations that fail at the limit on the host's memory,
// and in a checked run leaves each block unset and guarded.
#include "replace.h"

#include <errno.h>
#include <malloc.h>

#include "../guards.h"

using namespace simtbox;

namespace {

// dlsym may allocate, so while it looks for an allocator nothing can be had. It can do without.
thread_local bool finding __attribute__((tls_model("initial-exec")));

template <auto replacement> auto next(const char* name) {
    static decltype(replacement) found;
    auto function = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (!function && !finding) {
        finding = true;
        __atomic_store_n(&found, function = original<replacement>(name), __ATOMIC_RELAXED);
        finding = false;
    }
    return function;
}

#define NEXT(name) next<name>(#name)

bool guarding;

// A guarded block has its size once more in its last usable bytes, which is how free finds the guard.
using Size __attribute__((aligned(1), may_alias)) = size_t;
constexpr size_t kExtra = sizeof(Guard) + sizeof(Size);

size_t padded(size_t size) { return guarding && size + kExtra > size ? size + kExtra : size; }

Guard* guard_at(void* block, size_t size) { return reinterpret_cast<Guard*>(static_cast<char*>(block) + size); }
Size& last_word(void* block) { return *reinterpret_cast<Size*>(static_cast<char*>(block) + malloc_usable_size(block) - sizeof(Size)); }

// The bytes before `set` are the program's.
void* finish(void* block, size_t set, size_t size) {
    if (!block) {
        if (size > 0 && errno == ENOMEM && has_flag(Board::kLimited)) aside("noMemory", size);
    } else if (guarding) {
        leave_unset(block, set, size);
        *guard_at(block, size) = {Guard::kMark, size};
        last_word(block) = size;
    }
    return block;
}

// A block from before the first constructor has none.
Guard* guard_of(void* block) {
    if (!guarding || !block || malloc_usable_size(block) < kExtra) return nullptr;
    const size_t size = last_word(block);
    Guard* guard = size <= malloc_usable_size(block) - kExtra ? guard_at(block, size) : nullptr;
    return guard && guard->mark == Guard::kMark && guard->size == size ? guard : nullptr;
}

template <typename Function, typename... T> void* call_next(Function function, T... arguments) {
    return function ? function(arguments...) : (errno = EAGAIN, nullptr);
}

}  // namespace

REPLACEMENT void* malloc(size_t size) noexcept { return finish(call_next(NEXT(malloc), padded(size)), 0, size); }
REPLACEMENT void* memalign(size_t alignment, size_t size) noexcept { return finish(call_next(NEXT(memalign), alignment, padded(size)), 0, size); }

REPLACEMENT void* aligned_alloc(size_t alignment, size_t size) noexcept {
    return guarding ? memalign(alignment, size) : finish(call_next(NEXT(aligned_alloc), alignment, size), 0, size);
}

REPLACEMENT void* calloc(size_t count, size_t each) noexcept {
    size_t size;
    if (__builtin_mul_overflow(count, each, &size)) size = SIZE_MAX;
    return finish(call_next(NEXT(calloc), 1, padded(size)), size, size);
}

REPLACEMENT int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
    const int error = NEXT(posix_memalign)(result, alignment, padded(size));
    if (error == ENOMEM) errno = error;
    if (error != EINVAL) finish(error ? nullptr : *result, 0, size);
    return error;
}

REPLACEMENT void* realloc(void* old, size_t size) noexcept {
    Guard* guard = guard_of(old);
    const size_t set = guard ? guard->size : old ? size : 0;
    if (guard) guard->mark = 0;
    void* block = call_next(NEXT(realloc), old, old && size == 0 ? 0 : padded(size));
    if (guard && !block && size > 0) guard->mark = Guard::kMark;
    return finish(block, set, size);
}

REPLACEMENT void free(void* block) noexcept {
    if (Guard* guard = guard_of(block)) guard->mark = 0;
    if (const auto function = NEXT(free)) function(block);
}

// These are the functions above even where others of their names win.
static void* own_malloc(size_t) noexcept __attribute__((alias("malloc")));
static void* own_realloc(void*, size_t) noexcept __attribute__((alias("realloc")));
static void own_free(void*) noexcept __attribute__((alias("free")));

namespace {

// Only the allocator that the whole process calls may guard, since all that it gives must come back to it.
bool serves_the_process() {
    const auto wins = [](const char* name, auto own) { return dlsym(RTLD_DEFAULT, name) == reinterpret_cast<void*>(own); };
    return wins("malloc", own_malloc) && wins("realloc", own_realloc) && wins("free", own_free);
}

__attribute__((constructor(102))) void begin() {
    // Each arena of the allocator would take 64 MiB of the limit.
    if (has_flag(Board::kLimited)) mallopt(M_ARENA_MAX, 1);
    guarding = is_checked() && serves_the_process();
}

}  // namespace
