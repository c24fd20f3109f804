// The life of a program's link to simtbox: its start, a channel for each thread, and its end.
#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "acl/acl.h"

// A unique symbol is one for the process even among libraries that are loaded privately.
#ifdef __ELF__
asm(".pushsection .bss.__simtbox_link_2,\"aw\",%nobits\n"
    ".type __simtbox_link_2,%gnu_unique_object\n"
    ".size __simtbox_link_2,8\n"
    ".balign 8\n"
    "__simtbox_link_2: .zero 8\n"
    ".popsection");
extern "C" __attribute__((visibility("default"))) simtbox::Link* __simtbox_link_2;
#else
extern "C" {
__attribute__((weak, visibility("default"))) simtbox::Link* __simtbox_link_2;
}
#endif

namespace simtbox {

bool supervised;
int arena = -1;

namespace {

constexpr int kExitFailure = 125;

const Board kNoBoard = {};
Link own_link;

pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
int control = -1;
bool ending, crashed;
// The last words have a channel of their own, since a signal can come in the middle of a call.
Channel last_words, callbacks;

// Calls are sent ahead only while one thread makes them all.
uint32_t calling_threads;
uint64_t calls_sent_ahead;
// Hashes of the stacks that simtbox has asked about, as it cannot for a call that is sent ahead.
uint64_t known_stacks[256];
// The link's unloads, as of the last request with a stack.
uint32_t known_unloads;

struct Thread {
    Channel channel;
    void* signal_stack;
    bool begun, has_called, in_request, in_callback;
};
thread_local Thread thread;
pthread_key_t thread_end;

template <typename T> T load(const volatile T& shared) { return __atomic_load_n(&shared, __ATOMIC_SEQ_CST); }

// While one thread reports a crash, the others must neither go on with failed calls nor exit.
void wait_if_crashed() {
    while (load(crashed)) sleep_for({1, 0});
}

uint64_t lost() {
    wait_if_crashed();
    if (load(ending)) return ACL_ERROR_RT_INTERNAL_ERROR;
    die("the simtbox process that runs this program's kernels has ended unexpectedly");
}

void begin_thread() {
    if (thread.begun) return;
    thread.begun = true;
    thread.signal_stack = add_signal_stack();
    pthread_setspecific(thread_end, &thread);
}

void end_thread(void*) {
    thread.channel.close();
    remove_signal_stack(thread.signal_stack);
    thread.signal_stack = nullptr;
    thread.begun = false;
}

// This thread also notices at once if the device dies.
void* run_callbacks(void*) {
    begin_thread();
    thread.in_callback = true;
    for (uint64_t result;;) {
        struct {
            aclrtHostFunc function;
            void* argument;
        } next;
        thread.in_request = true;
        if (!write_request(callbacks, "nextCallback", Frame{{word(&next)}, 0, 0}, {}, kInCallback) || !await_result(callbacks, result)) break;
        thread.in_request = false;
        next.function(next.argument);
    }
    lost();
    return nullptr;
}

bool start_callbacks() {
    if (callbacks.is_open()) return true;
    if (!callbacks.open(control, arena)) return false;
    pthread_t id;
    if ((errno = pthread_create(&id, nullptr, run_callbacks, nullptr)) == 0) return pthread_detach(id) == 0;
    callbacks.close();
    return false;
}

void connect(int socket) {
    void* board = last_words.open(socket, arena) ? mmap(nullptr, sizeof(Board), PROT_READ, MAP_SHARED, arena, 0) : MAP_FAILED;
    if (board == MAP_FAILED) {
        // A device that refuses its settings has said why.
        if (errno == EPIPE || errno == ECONNRESET) _exit(kExitFailure);
        die("cannot reach the simtbox process: ", strerror(errno));
    }
    own_link.board = static_cast<const Board*>(board);
    __atomic_store_n(&control, socket, __ATOMIC_SEQ_CST);
    // A second thread makes the C library slower, so a program has one only if it needs it.
    if (!supervised && !start_callbacks()) die("cannot start a thread: ", strerror(errno));
    catch_signals();
}

// Gives the thread what a request needs. It fails if there is no room for that.
bool prepare(const char* name) {
    const bool calls_back = !strcmp(name, "aclrtLaunchHostFunc");
    if (thread.channel.is_open() && !calls_back) return true;
    begin_thread();
    pthread_mutex_lock(&starting);
    if (control < 0) connect(start_device());
    const bool prepared = (thread.channel.is_open() || thread.channel.open(control, arena)) && (!calls_back || start_callbacks());
    const int error = errno;
    pthread_mutex_unlock(&starting);
    errno = error;
    return prepared;
}

// Reports whether the call may be sent ahead. If not, it comes after all that were.
bool may_send_ahead(Manner manner, const Frame& frame, const Stack& stack) {
    if (!thread.has_called) __atomic_add_fetch(&calling_threads, 1, __ATOMIC_SEQ_CST);
    thread.has_called = true;
    if (load(calling_threads) > 1) {
        while (load(own_link.board->calls_made) < load(calls_sent_ahead)) sleep_for({0, 50'000});
        return false;
    }
    // In a seeded run, the host and the device take turns. A launch needs the memory of GmAlloc as it is.
    if (manner != Manner::kCallAhead || frame.size > kInlineSize || has_flag(Board::kSeeded | Board::kMirrors)) return false;
    const uint64_t hash = stack.hash();
    if (uint64_t& known = known_stacks[hash >> 56]; known != hash) {
        known = hash;
        return false;
    }
    __atomic_add_fetch(&calls_sent_ahead, 1, __ATOMIC_SEQ_CST);
    return true;
}

[[noreturn]] void end_with(const char* name, const Frame& frame, const Stack& stack);

void name_test_case(Channel& channel) {
    TestName name;
    uint64_t result;
    if (test_case_has_changed(name) && write_request(channel, "testCase", Frame{{}, word(name), strlen(name)}, {}, 0)) await_result(channel, result);
}

uint64_t request(Manner manner, const char* name, const Frame& frame) {
    const bool is_call = manner == Manner::kCall || manner == Manner::kCallAhead;
    Stack stack;
    if (manner != Manner::kNote) stack.capture();
    if (!prepare(name)) {
        if (!is_call) return frame.values[0];
        if (errno == EPIPE || errno == ECONNRESET) return lost();
        end_with("noChannel", Frame{{word(errno)}, 0, 0}, stack);
    }
    if (manner != Manner::kNote) name_test_case(thread.channel);
    const uint32_t unloads = load(own_link.unloads);
    const bool after_unload = stack.depth > 0 && __atomic_exchange_n(&known_unloads, unloads, __ATOMIC_RELAXED) != unloads;
    if (after_unload) memset(known_stacks, 0, sizeof known_stacks);
    const bool unanswered = is_call ? !thread.in_callback && may_send_ahead(manner, frame, stack) : manner == Manner::kNote;
    uint64_t result = is_call ? 0 : frame.values[0];
    const bool beside_threads = load(own_link.live_threads) > 0;
    const uint32_t flags = thread.in_callback * kInCallback | unanswered * kUnanswered | after_unload * kAfterUnload | beside_threads * kBesideThreads;
    if (!write_request(thread.channel, name, frame, stack, flags)) return lost();
    if (unanswered) {
        thread.channel.flush(is_call);
    } else if (!await_result(thread.channel, result)) {
        return lost();
    }
    return result;
}

uint64_t send_for_all(Manner manner, const char* name, const Frame& frame) {
    if (manner == Manner::kFatal) {
        if (load(control) < 0) return 0;
        Stack stack;
        stack.capture();
        end_with(name, frame, stack);
    } else if (manner == Manner::kAside || manner == Manner::kNote) {
        if (thread.in_request || load(ending) || load(control) < 0) return frame.values[0];
    } else if (load(ending)) {
        return lost();
    } else if (thread.in_request) {
        // It comes from a signal's handler, or from the program's own malloc.
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    }
    const int error = errno;
    thread.in_request = true;
    const uint64_t result = request(manner, name, frame);
    thread.in_request = false;
    errno = error;
    return result;
}

// Gives the exit status that the device decides on, once it has written its findings.
int say_last_words(const char* name, const Frame& frame, const Stack& stack) {
    if (__atomic_exchange_n(&ending, true, __ATOMIC_SEQ_CST)) {
        // Another thread is ending the process, or this one has crashed in doing so.
        sleep_for({10, 0});
        return kExitFailure;
    }
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    uint64_t result;
    unsigned char status;
    ssize_t count = 0;
    name_test_case(last_words);
    if (write_request(last_words, name, frame, stack, 0) && await_result(last_words, result)) {
        do count = recvfrom(control, &status, 1, 0, nullptr, nullptr);
        while (count < 0 && errno == EINTR);
    }
    if (count != 1) die("the simtbox process has ended without a report");
    return status;
}

void end_with(const char* name, const Frame& frame, const Stack& stack) {
    __atomic_store_n(&crashed, true, __ATOMIC_SEQ_CST);
    _exit(say_last_words(name, frame, stack));
}

void at_exit(int code, void*) {
    wait_if_crashed();
    if (control < 0 || supervised) return;
    const int status = say_last_words("exit", Frame{{word(code & 0xff)}, 0, 0}, {});
    if (status == (code & 0xff)) return;
    fflush(nullptr);
    _exit(status);
}

// After pthread_exit in main the process ends with its last thread, which the one for callbacks never is.
void* exit_after_threads(void*) {
    // The folder has two links of its own, and one for each thread, the ended main among them.
    constexpr nlink_t kOwn = 2, kMainAndThis = 2;
    for (struct stat threads;; sleep_for({0, 5'000'000})) {
        pthread_mutex_lock(&starting);
        const nlink_t idle = kOwn + kMainAndThis + callbacks.is_open();
        const bool counted = fstatat(AT_FDCWD, "/proc/self/task", &threads, 0) == 0;
        pthread_mutex_unlock(&starting);
        if (!counted) return nullptr;
        if (threads.st_nlink <= idle) exit(0);
    }
}

void watch_main_thread() {
#ifdef __linux__
    pthread_key_t main_end;
    const auto on_end = [](void*) {
        if (pthread_t id; pthread_create(&id, nullptr, exit_after_threads, nullptr) == 0) pthread_detach(id);
    };
    if (syscall(SYS_gettid) == getpid() && pthread_key_create(&main_end, on_end) == 0) pthread_setspecific(main_end, &own_link);
#endif
}

// The child gets a device of its own if it makes a call.
void after_fork() {
    starting = PTHREAD_MUTEX_INITIALIZER;
    own_link.live_threads = 0;
    if (control < 0) return;
    close_file(control);
    close_file(arena);
    control = arena = -1;
    supervised = thread.has_called = false;
    calling_threads = calls_sent_ahead = 0;
    memset(known_stacks, 0, sizeof known_stacks);
    own_link.board = &kNoBoard;
    ++own_link.earlier_devices;
    last_words.close();
    callbacks.close();
    thread.channel.close();
}

// With nothing of the host's among the device's addresses, a pointer's value tells its side. Only the heap
// of an executable at a fixed address could grow into them, and a page at their start stops that.
void reserve_device_addresses() {
    constexpr size_t kSize = 64 << 10;
    void* wanted = reinterpret_cast<void*>(size_t{1} << 31);
    void* got = mmap(wanted, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (got != wanted && got != MAP_FAILED) munmap(got, kSize);
}

// This comes before the program's constructors, so that at_exit comes after its destructors.
__attribute__((constructor(101))) void start() {
    if (__simtbox_link_2) return;
    own_link = {send_for_all, begin_thread, run_callbacks, &kNoBoard, 0, 0, 0};
    __simtbox_link_2 = &own_link;
    reserve_device_addresses();
    watch_for_exit();
    pthread_key_create(&thread_end, end_thread);
    watch_main_thread();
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
        // Output is shown live, wherever it goes.
        setvbuf(stdout, nullptr, _IOLBF, 0);
        begin_thread();
        connect(socket);
    }
}

}  // namespace

Link& the_link() {
    if (!__simtbox_link_2) start();
    return *__simtbox_link_2;
}

void report_signal(const Frame& frame, const Stack& stack) {
    if (load(control) >= 0 && !test_expects_death()) end_with("signal", frame, stack);
}

void die(const char* problem, const char* detail) {
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    dprintf(STDERR_FILENO, "simtbox: %s%s\n", problem, detail);
    _exit(kExitFailure);
}

}  // namespace simtbox
