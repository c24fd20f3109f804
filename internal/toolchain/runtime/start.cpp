// A program that is run directly starts a simtbox process to be its device.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "link.h"

extern "C" char** environ;
// The simtbox that built the program.
#ifdef SIMTBOX_PATH
static const char* const built_by = SIMTBOX_PATH;
#elif defined SIMTBOX_IN_KIT
static char built_by[PATH_MAX];
// This library's name may be relative, so it is resolved before the program can change its folder.
__attribute__((constructor(101))) static void find_kit() {
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(built_by, &library) || !realpath(library.dli_fname, path)) return;
    *strrchr(path, '/') = 0;
    snprintf(built_by, sizeof built_by, "%s/../libexec/simtbox", path);
}
#else
extern "C" __attribute__((weak)) const char __simtbox_path[];
static const char* const built_by = __simtbox_path;
#endif

namespace simtbox {
namespace {

constexpr int kDeviceSocket = 3;

const char* find_simtbox() {
    const char* chosen = getenv("SIMTBOX");
    if (chosen && *chosen) return chosen;
    return built_by && faccessat(AT_FDCWD, built_by, X_OK, 0) == 0 ? built_by : "simtbox";
}

}  // namespace

int start_device() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) die("cannot make a socket: ", strerror(errno));
    for (int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    // Duplicating a descriptor onto itself need not keep it open in the child.
    const int theirs = fcntl(ends[1], F_DUPFD_CLOEXEC, kDeviceSocket + 1);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, theirs, kDeviceSocket);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    const char* arguments[] = {"simtbox", "device", nullptr};
    const char* path = find_simtbox();
    pid_t id;
    if (posix_spawnp(&id, path, &files, &attributes, const_cast<char**>(arguments), environ) != 0) {
        die("this program's kernels run in simtbox; put it on PATH, or set SIMTBOX to its path. Cannot start ", path);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close_file(theirs);
    close_file(ends[1]);
    return ends[0];
}

}  // namespace simtbox
