// The life of a native program's link to simtbox: its start, a channel for each thread, and its end.
#include "native.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acl/acl.h"

using Sender = int (*)(const char*, const simtbox::Frame&);

// Each library has a copy of this runtime, and they must share one device, so the first copy serves
// them all. A unique symbol is one for the process even among libraries that are loaded privately.
#ifdef __ELF__
asm(".pushsection .bss.__simtbox_link,\"aw\",%nobits\n"
    ".type __simtbox_link,%gnu_unique_object\n"
    ".size __simtbox_link,8\n"
    ".balign 8\n"
    "__simtbox_link: .zero 8\n"
    ".popsection");
extern "C" __attribute__((visibility("default"))) Sender __simtbox_link;
#else
extern "C" {
__attribute__((weak, visibility("default"))) Sender __simtbox_link;
}
#endif

namespace simtbox {
namespace {

constexpr int kExitFailure = 125;

pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
int control = -1;
// Under `simtbox run` the device is the parent, and learns the exit status by itself.
bool supervised;
bool ending, crashed;
// The last words have a channel of their own, since a signal can come in the middle of a call.
Channel last_words, callbacks;

struct Thread {
    Channel channel;
    void* signal_stack;
    bool in_callback;
};
thread_local Thread thread;
pthread_key_t thread_end;

bool is_ending() { return __atomic_load_n(&ending, __ATOMIC_ACQUIRE); }

// While one thread reports a crash, the others must neither go on with failed calls nor exit.
void wait_if_crashed() {
    while (__atomic_load_n(&crashed, __ATOMIC_ACQUIRE)) pause();
}

int lost() {
    wait_if_crashed();
    if (is_ending()) return ACL_ERROR_RT_INTERNAL_ERROR;
    die("the simtbox process that runs this program's kernels has ended unexpectedly");
}

// This thread also notices at once if the device dies.
void* run_callbacks(void*) {
    thread.in_callback = true;
    for (int result;;) {
        struct {
            aclrtHostFunc function;
            void* argument;
        } next;
        if (!write_request(callbacks, "nextCallback", Frame{{word(&next)}, 0, 0}, true) || !await_result(callbacks, result)) break;
        next.function(next.argument);
    }
    lost();
    return nullptr;
}

void connect(int socket) {
    pthread_t id;
    if (!open_channel(socket, last_words) || !open_channel(socket, callbacks)) die("cannot reach the simtbox process: ", strerror(errno));
    __atomic_store_n(&control, socket, __ATOMIC_RELEASE);
    if (const int error = pthread_create(&id, nullptr, run_callbacks, nullptr)) die("cannot start a thread: ", strerror(error));
    pthread_detach(id);
    catch_signals(supervised);
}

void add_thread() {
    pthread_mutex_lock(&starting);
    if (control < 0) connect(start_device());
    const bool opened = open_channel(control, thread.channel);
    pthread_mutex_unlock(&starting);
    if (!opened) die("cannot reach the simtbox process: ", strerror(errno));
    if (!thread.signal_stack) thread.signal_stack = add_signal_stack();
    pthread_setspecific(thread_end, &thread);
}

void end_thread(void*) {
    close_channel(thread.channel);
    remove_signal_stack(thread.signal_stack);
    thread.signal_stack = nullptr;
}

int send_for_all(const char* name, const Frame& frame) {
    if (is_ending()) return lost();
    const int error = errno;
    if (thread.channel.socket < 0) add_thread();
    int result;
    if (!write_request(thread.channel, name, frame, thread.in_callback) || !await_result(thread.channel, result)) return lost();
    errno = error;
    return result;
}

// Gives the exit status that the device decides on, once it has written its findings.
int say_last_words(const char* name, const Frame& frame) {
    if (__atomic_exchange_n(&ending, true, __ATOMIC_ACQ_REL)) {
        // Another thread is ending the process, or this one has crashed in doing so.
        sleep(10);
        return kExitFailure;
    }
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    int result;
    unsigned char status;
    if (!write_request(last_words, name, frame, false) || !await_result(last_words, result) || !read_all(control, &status, 1)) {
        die("the simtbox process has ended without a report");
    }
    return status;
}

void at_exit(int code, void*) {
    wait_if_crashed();
    if (control < 0 || supervised) return;
    const int status = say_last_words("exit", Frame{{word(code & 0xff)}, 0, 0});
    if (status == (code & 0xff)) return;
    fflush(nullptr);
    _exit(status);
}

// The child gets a device of its own if it makes a call.
void after_fork() {
    starting = PTHREAD_MUTEX_INITIALIZER;
    if (control < 0) return;
    close(control);
    control = -1;
    supervised = false;
    close_channel(last_words);
    close_channel(callbacks);
    close_channel(thread.channel);
}

// With nothing of the host's among the device's addresses, a pointer's value tells its side.
void reserve_device_addresses() {
    constexpr size_t kHalf = size_t{1} << 31;
    void* wanted = reinterpret_cast<void*>(kHalf);
    void* got = mmap(wanted, kHalf, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (got != wanted && got != MAP_FAILED) munmap(got, kHalf);
}

// This comes before the program's constructors, so that at_exit comes after its destructors.
__attribute__((constructor(101))) void start() {
    if (__simtbox_link) return;
    __simtbox_link = send_for_all;
    reserve_device_addresses();
    pthread_key_create(&thread_end, end_thread);
    pthread_atfork(nullptr, nullptr, after_fork);
#ifdef __GLIBC__
    on_exit(at_exit, nullptr);
#else
    atexit([] { at_exit(0, nullptr); });
#endif
    if (const char* inherited = getenv("SIMTBOX_SOCKET")) {
        const int socket = atoi(inherited);
        unsetenv("SIMTBOX_SOCKET");
        fcntl(socket, F_SETFD, FD_CLOEXEC);
        supervised = true;
        // Standard output is a pipe to simtbox, which shows it live.
        setvbuf(stdout, nullptr, _IOLBF, 0);
        connect(socket);
        thread.signal_stack = add_signal_stack();
    }
}

}  // namespace

int send(const char* name, const Frame& frame) {
    if (!__simtbox_link) start();
    return __simtbox_link(name, frame);
}

void report_signal(int number, const void* address, bool overflow) {
    if (__atomic_load_n(&control, __ATOMIC_ACQUIRE) < 0) return;
    __atomic_store_n(&crashed, true, __ATOMIC_RELEASE);
    _exit(say_last_words("signal", Frame{{word(number), word(address), overflow}, 0, 0}));
}

void die(const char* problem, const char* detail) {
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    dprintf(STDERR_FILENO, "simtbox: %s%s\n", problem, detail);
    _exit(kExitFailure);
}

}  // namespace simtbox
