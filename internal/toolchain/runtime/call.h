// How the program reaches simtbox, where the behaviour of every call is written.
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)
namespace simtbox {

// acl.Frame.
struct Frame {
    uint64_t values[10];
    uint64_t data, size;
};

enum class Manner {
    // An ACL call, which gives an aclError.
    kCall,
    // One whose result is not needed, so that the thread may go on at once.
    kCallAhead,
    // A request of the runtime's own. Within another request, or without a device, it is dropped and gives its first value.
    kAside,
    // The same with no answer and no stack. simtbox reads it when it next looks.
    kNote,
    // One that ends the program with a finding. Without a device it is dropped.
    kFatal,
};

struct Span {
    uint64_t start, end;
};

// What simtbox shows all threads, in shared memory. It is process.board.
struct Board {
    enum : uint32_t { kConfined = 1, kLimited = 2, kSeeded = 4, kRecords = 8, kPlays = 16, kListsWrites = 32, kMirrors = 64, kChecks = 128 };
    uint32_t flags, copy_count;
    // How many of the calls that were sent ahead have been made.
    uint64_t calls_made;
    // The pinned memory that asynchronous copies are using: all of it, and then copy by copy.
    Span busy;
    struct {
        Span span;
        uint64_t writes;
    } copies[256];
};

// Each library has a copy of this runtime, and they must share one device, so the first copy serves them all.
struct Link {
    uint64_t (*send)(Manner, const char* name, const Frame&);
    // Lets the calling thread's stack overflow be reported.
    void (*begin_thread)();
    // The function of the one thread that is not the program's.
    void* (*run_callbacks)(void*);
    // It is all zeros until there is a device.
    const volatile Board* board;
    // Counts the files with kernels that have been unloaded. Their addresses can then mean other code.
    uint32_t unloads;
    // Counts the devices that forks have left behind.
    uint32_t earlier_devices;
    // Counts the threads that an executable has started, and whose functions have not returned.
    int32_t live_threads;
};

// An executable's replacements find it in a shared runtime.
__attribute__((visibility("default"))) Link& the_link();

inline bool has_flag(uint32_t flags) { return the_link().board->flags & flags; }

template <typename T> uint64_t word(T* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
template <typename T> uint64_t word(T number) { return static_cast<uint64_t>(number); }

// The request may read the range of data.
template <typename... T> uint64_t send(Manner manner, const void* data, uint64_t size, const char* name, T... values) {
    return the_link().send(manner, name, Frame{{word(values)...}, word(data), size});
}

template <typename... T> int call_with(const void* data, uint64_t size, const char* name, T... values) {
    return send(Manner::kCall, data, size, name, values...);
}

template <typename... T> int call(const char* name, T... values) { return call_with(nullptr, 0, name, values...); }

// simtbox refuses by its name whatever call it does not know.
inline int refuse(const char* what) { return call(what); }

template <typename... T> uint64_t aside(const char* name, T... values) { return send(Manner::kAside, nullptr, 0, name, values...); }

inline void send_text(Manner manner, const char* text, const char* name) { send(manner, text, __builtin_strlen(text), name); }

}  // namespace simtbox
#pragma GCC visibility pop
