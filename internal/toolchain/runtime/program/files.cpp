// Names the files that the sandbox refuses, and those that a search over seeds is to compare.
#include "replace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace simtbox;

namespace {

template <typename T> T noted(T result, const char* path, bool writes) {
    const bool failed = result == T(-1) || (__is_pointer(T) && result == T());
    if (failed && errno == EACCES && has_flag(Board::kConfined)) send_text(Manner::kAside, path, "refusedPath");
    if (char whole[PATH_MAX]; !failed && writes && has_flag(Board::kListsWrites) && realpath(path, whole)) send_text(Manner::kAside, whole, "wrote");
    return result;
}

// The sandbox cannot change a mode afterwards, as the C++ library does when it copies a file.
mode_t allowed(mode_t mode, mode_t owner) { return has_flag(Board::kConfined) ? (mode & 0777) | owner : mode; }

int open_with(int (*open)(int, const char*, int, ...), int folder, const char* path, int flags, va_list rest) {
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? allowed(va_arg(rest, mode_t), S_IRUSR | S_IWUSR) : 0;
    return noted(open(folder, path, flags, mode), path, folder == AT_FDCWD && (flags & O_ACCMODE) != O_RDONLY);
}

}  // namespace

#define REPLACE_OPEN(name, folder, ...)                                           \
    REPLACEMENT int name(__VA_ARGS__, int flags, ...) {                           \
        va_list rest;                                                             \
        va_start(rest, flags);                                                    \
        const int file = open_with(ORIGINAL(openat), folder, path, flags, rest); \
        va_end(rest);                                                             \
        return file;                                                              \
    }
REPLACE_OPEN(open, AT_FDCWD, const char* path)
REPLACE_OPEN(open64, AT_FDCWD, const char* path)
REPLACE_OPEN(openat, folder, int folder, const char* path)

// The C library's own makes a system call that the sandbox has no need to allow.
REPLACEMENT int creat(const char* path, mode_t mode) { return openat(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode); }

REPLACEMENT FILE* fopen(const char* path, const char* mode) { return noted(ORIGINAL(fopen)(path, mode), path, strpbrk(mode, "wa+")); }
REPLACEMENT FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }

REPLACEMENT FILE* freopen(const char* path, const char* mode, FILE* stream) {
    FILE* opened = ORIGINAL(freopen)(path, mode, stream);
    return path ? noted(opened, path, strpbrk(mode, "wa+")) : opened;
}

REPLACEMENT int mkstemp(char* pattern) { return noted(ORIGINAL(mkstemp)(pattern), pattern, false); }
REPLACEMENT char* mkdtemp(char* pattern) noexcept { return noted(ORIGINAL(mkdtemp)(pattern), pattern, false); }

// The sandbox has no /tmp.
REPLACEMENT FILE* tmpfile() {
    if (!has_flag(Board::kConfined)) return ORIGINAL(tmpfile)();
    char path[] = "tmpfile-XXXXXX";
    const int file = mkstemp(path);
    if (file < 0) return nullptr;
    unlinkat(AT_FDCWD, path, 0);
    return fdopen(file, "w+");
}

REPLACEMENT DIR* opendir(const char* path) { return noted(ORIGINAL(opendir)(path), path, false); }
REPLACEMENT int mkdir(const char* path, mode_t mode) noexcept { return noted(ORIGINAL(mkdir)(path, allowed(mode, S_IRWXU)), path, false); }
REPLACEMENT int remove(const char* path) noexcept { return noted(ORIGINAL(remove)(path), path, false); }
REPLACEMENT int rename(const char* from, const char* to) noexcept { return noted(ORIGINAL(rename)(from, to), to, true); }

// Landlock does not govern modes, so the sandbox leaves them as they are.
REPLACEMENT int fchmod(int file, mode_t mode) noexcept { return has_flag(Board::kConfined) ? 0 : ORIGINAL(fchmod)(file, mode); }
