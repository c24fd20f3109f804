// One call over a channel. During the call the device asks for what it needs of this process.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <unwind.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include "native.h"

namespace simtbox {
namespace {

constexpr uint64_t kProtocol = 1;
constexpr size_t kWindowSize = 1 << 20, kInlineSize = 4096, kDepth = 32;

struct Request {
    char name[48];
    Frame frame;
    uint32_t in_callback, depth;
    uint64_t stack[kDepth];
    char data[kInlineSize];
};

struct Order {
    enum : uint64_t { kResult, kRead, kWrite, kWriteInline, kPrint, kPin, kUnpin, kLocate } what;
    char* address;
    uint64_t size;
};

bool write_all(int socket, const void* data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = ::send(socket, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) done += count;
    }
    return true;
}

bool answer(int socket, uint64_t value) { return write_all(socket, &value, sizeof value); }

// Sends a number with open files, which it then closes.
template <size_t N> bool hand_over(int socket, uint64_t value, const int (&files)[N]) {
    alignas(cmsghdr) char rights[CMSG_SPACE(sizeof files)] = {};
    iovec content = {&value, sizeof value};
    msghdr message = {};
    message.msg_iov = &content;
    message.msg_iovlen = 1;
    message.msg_control = rights;
    message.msg_controllen = sizeof rights;
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof files);
    memcpy(CMSG_DATA(header), files, sizeof files);
    ssize_t count;
    do count = sendmsg(socket, &message, MSG_NOSIGNAL);
    while (count < 0 && errno == EINTR);
    for (int file : files) close(file);
    return count == sizeof value;
}

int make_memory_file() {
#ifdef __linux__
    return memfd_create("simtbox", MFD_CLOEXEC);
#else
    char name[32];
    snprintf(name, sizeof name, "/simtbox.%d.%x", getpid(), arc4random());
    const int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    shm_unlink(name);
    return file;
#endif
}

// Gives null, or memory and the file that it can be shared by.
char* share(size_t size, int& file) {
    if ((file = make_memory_file()) < 0) return nullptr;
    void* memory = ftruncate(file, size) == 0 ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (memory != MAP_FAILED) return static_cast<char*>(memory);
    close(file);
    return nullptr;
}

bool pin(int socket, size_t size) {
    int file;
    char* memory = share(size, file);
    return memory ? hand_over(socket, word(memory), {file}) : answer(socket, 0);
}

// Puts into the window the path of the file that holds some code and the name of its function, if it
// is exported. Gives what was added to the file's addresses on loading.
uint64_t locate(const void* code, char* window) {
    Dl_info info = {};
    uint64_t bias = 0;
    window[0] = 0;
#ifdef __GLIBC__
    link_map* file;
    if (dladdr1(code, &info, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP)) {
        bias = file->l_addr;
        if (!realpath(*file->l_name ? file->l_name : "/proc/self/exe", window)) window[0] = 0;
    }
#else
    dladdr(code, &info);
#endif
    strncpy(window + strlen(window) + 1, info.dli_sname ? info.dli_sname : "", PATH_MAX);
    return bias;
}

bool obey(Channel& channel, const Order& order) {
    switch (order.what) {
    case Order::kRead:
        memcpy(channel.window, order.address, order.size);
        return answer(channel.socket, 0);
    case Order::kWrite:
        memcpy(order.address, channel.window, order.size);
        return answer(channel.socket, 0);
    case Order::kWriteInline: {
        // A bad address is to fault here, where the stack shows the call.
        char bytes[kInlineSize];
        if (!read_all(channel.socket, bytes, order.size)) return false;
        memcpy(order.address, bytes, order.size);
        return true;
    }
    case Order::kPrint:
        fwrite(channel.window, 1, order.size, stdout);
        fflush(stdout);
        return answer(channel.socket, 0);
    case Order::kPin:
        return pin(channel.socket, order.size);
    case Order::kUnpin:
        return munmap(order.address, order.size) == 0;
    case Order::kLocate:
        return answer(channel.socket, locate(order.address, channel.window));
    default:
        return false;
    }
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
    Request& request = *static_cast<Request*>(argument);
    int interrupted;
    const uintptr_t next = _Unwind_GetIPInfo(context, &interrupted);
    // A return address may belong to the line after the call.
    if (next) request.stack[request.depth++] = interrupted ? next : next - 1;
    return request.depth < kDepth ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

bool read_all(int socket, void* data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(socket, static_cast<char*>(data) + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) done += count;
    }
    return true;
}

bool make_socket_pair(int (&ends)[2]) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
    for (int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    return true;
}

bool open_channel(int control, Channel& channel) {
    int ends[2], file;
    if (!make_socket_pair(ends) || !(channel.window = share(kWindowSize, file))) return false;
    channel.socket = ends[0];
    return hand_over(control, kProtocol, {ends[1], file});
}

void close_channel(Channel& channel) {
    if (channel.socket < 0) return;
    close(channel.socket);
    munmap(channel.window, kWindowSize);
    channel = {};
}

bool write_request(Channel& channel, const char* name, const Frame& frame, bool in_callback) {
    Request request;
    memset(&request, 0, offsetof(Request, data));
    strncpy(request.name, name, sizeof request.name - 1);
    request.frame = frame;
    request.in_callback = in_callback;
    _Unwind_Backtrace(add_frame, &request);
    const size_t size = frame.size <= kInlineSize ? frame.size : 0;
    if (size) memcpy(request.data, reinterpret_cast<const void*>(frame.data), size);
    return write_all(channel.socket, &request, offsetof(Request, data) + size);
}

bool await_result(Channel& channel, int& result) {
    for (Order order; read_all(channel.socket, &order, sizeof order);) {
        if (order.what == Order::kResult) {
            result = static_cast<int>(order.size);
            return true;
        }
        if (!obey(channel, order)) break;
    }
    return false;
}

}  // namespace simtbox
