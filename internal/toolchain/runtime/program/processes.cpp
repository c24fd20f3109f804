// Follows the threads that the program starts, and names the processes and sockets that the sandbox refuses.
#include "replace.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace simtbox;

namespace {

struct Start {
    void* (*function)(void*);
    void* argument;
};

void count_threads(int32_t change) { __atomic_add_fetch(&the_link().live_threads, change, __ATOMIC_SEQ_CST); }

void* run_thread(void* allocated) {
    const Start start = *static_cast<Start*>(allocated);
    free(allocated);
    the_link().begin_thread();
    void* result = start.function(start.argument);
    count_threads(-1);
    return result;
}

}  // namespace

REPLACEMENT int pthread_create(pthread_t* id, const pthread_attr_t* attributes, void* (*function)(void*), void* argument) noexcept {
    if (function == the_link().run_callbacks) return ORIGINAL(pthread_create)(id, attributes, function, argument);
    aside("thread");
    count_threads(1);
    auto* start = static_cast<Start*>(malloc(sizeof(Start)));
    if (start) *start = {function, argument};
    const int error = start ? ORIGINAL(pthread_create)(id, attributes, run_thread, start) : EAGAIN;
    if (error) {
        free(start);
        count_threads(-1);
    }
    if (error == EAGAIN && has_flag(Board::kConfined | Board::kLimited)) aside("noThread");
    return error;
}

// In the sandbox this ends the run: a program that went on without its helper would give wrong results.
#define REFUSED(name, ...) (has_flag(Board::kConfined) ? send_text(Manner::kFatal, #name, "refusedCall") : void(), ORIGINAL(name)(__VA_ARGS__))

REPLACEMENT int system(const char* command) { return command ? REFUSED(system, command) : ORIGINAL(system)(command); }
REPLACEMENT FILE* popen(const char* command, const char* mode) { return REFUSED(popen, command, mode); }
REPLACEMENT pid_t fork() noexcept { return REFUSED(fork); }
REPLACEMENT int execv(const char* path, char* const arguments[]) noexcept { return REFUSED(execv, path, arguments); }
REPLACEMENT int execvp(const char* name, char* const arguments[]) noexcept { return REFUSED(execvp, name, arguments); }

REPLACEMENT int posix_spawn(pid_t* id, const char* path, const posix_spawn_file_actions_t* files, const posix_spawnattr_t* attributes,
                            char* const arguments[], char* const environment[]) {
    return REFUSED(posix_spawn, id, path, files, attributes, arguments, environment);
}

REPLACEMENT int posix_spawnp(pid_t* id, const char* name, const posix_spawn_file_actions_t* files, const posix_spawnattr_t* attributes,
                             char* const arguments[], char* const environment[]) {
    return REFUSED(posix_spawnp, id, name, files, attributes, arguments, environment);
}

REPLACEMENT int socket(int domain, int type, int protocol) noexcept { return REFUSED(socket, domain, type, protocol); }
