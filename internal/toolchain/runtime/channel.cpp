// The program's end of internal/host/process/ring.go, which has the reasons.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "link.h"

namespace simtbox {
namespace {

constexpr uint64_t kProtocol = 2;
constexpr size_t kHeadSize = 64 << 10, kRingSize = 512 << 10;
constexpr size_t kPiece = 32 << 10;
constexpr int64_t kSpinNanoseconds = 100'000;
constexpr unsigned kMaxRest = 255;

struct alignas(128) Side {
    uint64_t written, taken;
    uint32_t asleep;
};

uint64_t load(const uint64_t& counter) { return __atomic_load_n(&counter, __ATOMIC_SEQ_CST); }

int64_t now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

size_t least(size_t a, size_t b) { return a < b ? a : b; }

}  // namespace

struct Channel::Shared {
    Side program, device;
    char unused[kHeadSize - 2 * sizeof(Side)];
    char to_device[kRingSize];
    char to_program[kRingSize];
};

bool Channel::open(int control, int& arena) {
    uint64_t offset;
    int files[2];
    alignas(cmsghdr) char rights[CMSG_SPACE(sizeof files)];
    iovec content = {&offset, sizeof offset};
    msghdr message = {};
    message.msg_iov = &content;
    message.msg_iovlen = 1;
    message.msg_control = rights;
    message.msg_controllen = sizeof rights;
    ssize_t count;
    do count = sendto(control, &kProtocol, sizeof kProtocol, MSG_NOSIGNAL, nullptr, 0);
    while (count < 0 && errno == EINTR);
    if (count < 0) return false;
    do count = recvmsg(control, &message, 0);
    while (count < 0 && errno == EINTR);
    const cmsghdr* header = count == sizeof offset ? CMSG_FIRSTHDR(&message) : nullptr;
    if (!header || header->cmsg_len != CMSG_LEN(sizeof files)) {
        errno = count == sizeof offset ? (header ? EMFILE : ENOMEM) : EPIPE;
        return false;
    }
    memcpy(files, CMSG_DATA(header), sizeof files);
    for (int file : files) fcntl(file, F_SETFD, FD_CLOEXEC);
    if (arena < 0) {
        arena = files[1];
    } else {
        close_file(files[1]);
    }
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, arena, offset);
    if (memory == MAP_FAILED) {
        close_file(files[0]);
        return false;
    }
    shared = static_cast<Shared*>(memory);
    socket = files[0];
    return true;
}

void Channel::close() {
    if (!shared) return;
    close_file(socket);
    munmap(shared, sizeof(Shared));
    *this = {};
}

void Channel::flush(bool wake) {
    __atomic_store_n(&shared->program.taken, taken, __ATOMIC_RELEASE);
    __atomic_store_n(&shared->program.written, written, __ATOMIC_SEQ_CST);
    uint32_t& asleep = shared->device.asleep;
    if (wake && __atomic_load_n(&asleep, __ATOMIC_SEQ_CST) && __atomic_exchange_n(&asleep, 0, __ATOMIC_SEQ_CST)) {
        while (sendto(socket, "", 1, MSG_NOSIGNAL, nullptr, 0) < 0 && errno == EINTR) {}
    }
}

template <typename Ready> bool Channel::spin(Ready ready) {
    if (rest > 0) {
        --rest;
        return false;
    }
    for (const int64_t start = now(); now() - start < kSpinNanoseconds;) {
        for (int i = 0; i < 16; ++i, relax()) {
            if (!ready()) continue;
            last_rest /= 2;
            return true;
        }
    }
    rest = last_rest;
    last_rest = least(2 * last_rest + 1, kMaxRest);
    return false;
}

template <typename Ready> bool Channel::await(Ready ready) {
    if (ready()) return true;
    flush();
    if (spin(ready)) return true;
    for (;;) {
        __atomic_store_n(&shared->program.asleep, 1, __ATOMIC_SEQ_CST);
        if (ready()) break;
        char bells[16];
        const ssize_t count = recvfrom(socket, bells, sizeof bells, 0, nullptr, nullptr);
        if (count == 0 || (count < 0 && errno != EINTR)) return ready();
    }
    __atomic_store_n(&shared->program.asleep, 0, __ATOMIC_RELAXED);
    return true;
}

bool Channel::write(const void* data, size_t size) {
    for (const char* from = static_cast<const char*>(data); size > 0;) {
        const size_t piece = least(size, kPiece - written % kPiece);
        if (!await([&] { return written + piece - load(shared->device.taken) <= kRingSize; })) return false;
        memcpy(shared->to_device + written % kRingSize, from, piece);
        from += piece;
        size -= piece;
        if ((written += piece) % kPiece == 0) flush(written % (kRingSize / 2) == 0);
    }
    return true;
}

bool Channel::read(void* data, size_t size) {
    for (char* to = static_cast<char*>(data); size > 0;) {
        if (!await([&] { return load(shared->device.written) != taken; })) return false;
        const size_t piece = least(least(size, kPiece - taken % kPiece), load(shared->device.written) - taken);
        memcpy(to, shared->to_program + taken % kRingSize, piece);
        to += piece;
        size -= piece;
        if ((taken += piece) % kPiece == 0) flush(taken % (kRingSize / 2) == 0);
    }
    return true;
}

}  // namespace simtbox
