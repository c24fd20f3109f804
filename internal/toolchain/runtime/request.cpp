// One request over a channel. During it, simtbox asks for what it needs of this process.
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unwind.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include "guards.h"
#include "link.h"

namespace simtbox {
namespace {

struct Request {
    char name[48];
    Frame frame;
    uint32_t flags, depth;
};

struct Order {
    enum : uint64_t { kResult, kRead, kWrite, kPrint, kMap, kRevoke, kUnmap, kLocate, kOverrun } what;
    char* address;
    uint64_t size;
};

bool answer(Channel& channel, uint64_t value) { return channel.write(&value, sizeof value); }

bool answer_text(Channel& channel, const char* text) {
    const size_t size = strnlen(text, PATH_MAX);
    return answer(channel, size) && channel.write(text, size);
}

// The process's link is gone once the main thread has ended, and under QEMU the thread's leads to the emulator.
[[maybe_unused]] bool own_executable(char* path) { return realpath("/proc/self/exe", path) || realpath("/proc/thread-self/exe", path); }

// Answers with what was added to a file's addresses on loading, the file that holds some code, and the name
// of its function if that is exported. A supervised program's own executable has no name.
bool locate(Channel& channel, const void* code) {
    Dl_info info = {};
    uint64_t bias = 0;
    char path[PATH_MAX] = "?";
#ifdef __GLIBC__
    if (link_map* file; dladdr1(code, &info, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP)) {
        bias = file->l_addr;
        if (supervised && !*file->l_name) {
            path[0] = 0;
        } else if (!(*file->l_name ? realpath(file->l_name, path) != nullptr : own_executable(path))) {
            strcpy(path, "?");
        }
    }
#else
    dladdr(code, &info);
#endif
    return answer(channel, bias) && answer_text(channel, path) && answer_text(channel, info.dli_sname ? info.dli_sname : "");
}

bool print(Channel& channel, size_t size) {
    for (char text[4096]; size > 0;) {
        const size_t piece = size < sizeof text ? size : sizeof text;
        if (!channel.read(text, piece)) return false;
        fwrite(text, 1, piece, stdout);
        size -= piece;
    }
    fflush(stdout);
    return true;
}

// A bad address is to fault in here, where the stack shows the call.
bool obey(Channel& channel, const Order& order) {
    switch (order.what) {
    case Order::kRead:
        return channel.write(order.address, order.size);
    case Order::kWrite:
        return channel.read(order.address, order.size);
    case Order::kPrint:
        return print(channel, order.size);
    case Order::kMap: {
        void* memory = mmap(nullptr, order.size, PROT_READ | PROT_WRITE, MAP_SHARED, arena, word(order.address));
        return answer(channel, memory == MAP_FAILED ? 0 : word(memory));
    }
    case Order::kRevoke:
        mprotect(order.address, order.size, PROT_NONE);
        return true;
    case Order::kUnmap:
        munmap(order.address, order.size);
        return true;
    case Order::kLocate:
        return locate(channel, order.address);
    case Order::kOverrun: {
        const Extent left = find_overrun(order.address, order.size);
        return answer(channel, left.start) && answer(channel, left.size);
    }
    default:
        return false;
    }
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
    Stack& stack = *static_cast<Stack*>(argument);
    int interrupted;
    const uintptr_t next = _Unwind_GetIPInfo(context, &interrupted);
    // A return address may belong to the line after the call.
    if (next) stack.frames[stack.depth++] = interrupted ? next : next - 1;
    return stack.depth < Stack::kDepth ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

void Stack::capture() { _Unwind_Backtrace(add_frame, this); }

uint64_t Stack::hash() const {
    uint64_t hash = depth;
    for (uint32_t i = 0; i < depth; ++i) hash = (hash ^ frames[i] ^ hash >> 32) * 0x9e3779b97f4a7c15;
    return hash;
}

bool write_request(Channel& channel, const char* name, const Frame& frame, const Stack& stack, uint32_t flags) {
    Request request = {{}, frame, flags | kFindsOverruns, stack.depth};
    strncpy(request.name, name, sizeof request.name - 1);
    return channel.write(&request, sizeof request) && channel.write(stack.frames, stack.depth * sizeof *stack.frames) &&
           channel.write(reinterpret_cast<const void*>(frame.data), frame.size <= kInlineSize ? frame.size : 0);
}

bool await_result(Channel& channel, uint64_t& result) {
    for (Order order; channel.read(&order, sizeof order);) {
        if (order.what == Order::kResult) {
            result = order.size;
            return true;
        }
        if (!obey(channel, order)) break;
    }
    return false;
}

}  // namespace simtbox
