// Starts a program under the rules that it is handed. Nothing in the program could do that: its resolvers and
// constructors run before our runtime does. internal/confine/launcher.go is the other end, and makes the rules.
//
// The arguments are the program's path, and then its own.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

namespace {

enum { kSocket = 4, kImage, kRuleset };
enum Kind : int32_t { kStart, kSignal, kStarted, kEnded, kNotConfined, kNotExecuted };

struct {
    uint64_t address_space, file_size, key;
    uint32_t own_pid, instructions;
} settings;

struct Message {
    Kind kind;
    int32_t value;
};

// A message with room for the four descriptors that a program starts with.
struct Envelope {
    Message message;
    iovec content = {&message, sizeof message};
    alignas(cmsghdr) char rights[CMSG_SPACE(4 * sizeof(int))] = {};
    msghdr header = {.msg_iov = &content, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = sizeof rights};

    int* files() { return reinterpret_cast<int*>(CMSG_DATA(reinterpret_cast<cmsghdr*>(rights))); }
};

void tell(Kind kind, int value) {
    const Message message = {kind, value};
    (void)!write(kSocket, &message, sizeof message);
}

[[noreturn]] void fail(Kind kind) {
    tell(kind, errno);
    _exit(1);
}

void limit(int resource, rlim_t value) {
    rlimit now;
    if (getrlimit(resource, &now) != 0) fail(kNotConfined);
    now.rlim_cur = now.rlim_max = value < now.rlim_max ? value : now.rlim_max;
    if (setrlimit(resource, &now) != 0) fail(kNotConfined);
}

#ifdef __linux__

sock_filter filter[BPF_MAXINSNS];

// The launcher is linked like a program, so it has the shared libraries that one needs.
int allow_library(dl_phdr_info* library, size_t, void*) {
    if (library->dlpi_name[0] != '/') return 0;
    const landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE, open(library->dlpi_name, O_PATH | O_CLOEXEC)};
    return syscall(SYS_landlock_add_rule, kRuleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

bool read_filter() {
    const ssize_t size = settings.instructions * sizeof *filter;
    return size == 0 || (size <= ssize_t{sizeof filter} && recv(kSocket, filter, size, MSG_WAITALL) == size);
}

// Of root's powers it keeps the one to use files of other owners, within what Landlock allows.
bool drop_capabilities() {
    __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct had[2], kept[2] = {};
    if (syscall(SYS_capget, &header, had) != 0) return false;
    kept[0].permitted = kept[0].effective = had[0].effective & 1 << CAP_DAC_OVERRIDE;
    // Executing offers root all that is in the bounding set, and with that turns random addresses on again. Only root can drop these.
    for (int power = 0; power < 64; ++power) {
        if (power != CAP_DAC_OVERRIDE) prctl(PR_CAPBSET_DROP, power, 0, 0, 0);
    }
    return syscall(SYS_capset, &header, kept) == 0;
}

void confine() {
    // Whatever simtbox itself has inherited stays behind.
    constexpr unsigned kCloseOnExec = 4;
    if (syscall(SYS_close_range, kSocket, ~0u, kCloseOnExec) != 0) fail(kNotConfined);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_NOFILE, 1024);
    limit(RLIMIT_STACK, 8 << 20);
    for (uint32_t i = 0; i < settings.instructions; ++i) {
        if (filter[i].k == settings.own_pid) filter[i].k = getpid();
    }
    if (dl_iterate_phdr(allow_library, nullptr) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !drop_capabilities() ||
        syscall(SYS_landlock_restrict_self, kRuleset, 0) != 0) {
        fail(kNotConfined);
    }
    const sock_fprog program = {static_cast<unsigned short>(settings.instructions), filter};
    const int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
    if (listener < 0) fail(kNotConfined);
    Envelope started = {{kStarted, getpid()}};
    *reinterpret_cast<cmsghdr*>(started.rights) = {CMSG_LEN(sizeof listener), SOL_SOCKET, SCM_RIGHTS};
    started.files()[0] = listener;
    started.header.msg_controllen = CMSG_SPACE(sizeof listener);
    if (syscall(SYS_sendmsg, kSocket, &started.header, 0, 0, 0, settings.key) < 0) fail(kNotConfined);
}

void execute(char** arguments, pid_t launcher) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != launcher) _exit(1);
    // Addresses are then the same in each run. Containers often refuse this.
    personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    if (settings.address_space) limit(RLIMIT_AS, settings.address_space);
    if (settings.instructions) confine();
    syscall(SYS_execve, arguments[0], arguments + 1, environ, 0, 0, settings.key);
}

#else

bool read_filter() { return settings.instructions == 0; }
void execute(char** arguments, pid_t) { execv(arguments[0], arguments + 1); }

#endif

pid_t start(char** arguments, const int* files, const sigset_t& mask) {
    const pid_t launcher = getpid(), child = fork();
    if (child != 0) return child;
    for (int i = 0; i < 4; ++i) dup2(files[i], i);
    for (int i = 0; i < 4; ++i) {
        if (files[i] >= 4) close(files[i]);
    }
    if (settings.file_size) limit(RLIMIT_FSIZE, settings.file_size);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    execute(arguments, launcher);
    fail(kNotExecuted);
}

}  // namespace

int main(int, char** argv) {
    // A terminal's signals are for the program and for simtbox.
    sigset_t all, original, waiting;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &original);
    waiting = all;
    sigdelset(&waiting, SIGCHLD);
    signal(SIGCHLD, [](int) {});
    for (int file = kSocket; file <= kRuleset; ++file) fcntl(file, F_SETFD, FD_CLOEXEC);
    if (recv(kSocket, &settings, sizeof settings, MSG_WAITALL) != sizeof settings || !read_filter()) return 1;

    for (pid_t child = 0;;) {
        fd_set readable;
        FD_ZERO(&readable);
        FD_SET(kSocket, &readable);
        const bool has_message = pselect(kSocket + 1, &readable, nullptr, nullptr, nullptr, &waiting) > 0;
        if (int status; child > 0 && waitpid(child, &status, WNOHANG) == child) {
            child = 0;
            tell(kEnded, status);
        }
        if (!has_message) continue;
        Envelope received;
        if (recvmsg(kSocket, &received.header, MSG_WAITALL) != sizeof received.message) {
            if (child > 0 && kill(child, SIGKILL) == 0) waitpid(child, nullptr, 0);
            return 0;
        }
        if (received.message.kind == kSignal && child > 0) kill(child, received.message.value);
        if (received.message.kind != kStart) continue;
        if (child > 0 || received.header.msg_controllen != sizeof received.rights) return 1;
        if ((child = start(argv + 1, received.files(), original)) < 0) {
            tell(kNotExecuted, errno);
            tell(kEnded, 0);
        }
        for (int i = 0; i < 4; ++i) close(received.files()[i]);
    }
}
