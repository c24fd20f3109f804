// Turns a crash of the host code into a finding with its line.
#include <signal.h>
#include <stdlib.h>

#include "native.h"

namespace simtbox {
namespace {

constexpr size_t kSignalStackSize = 128 << 10;

// An address near the top of the thread's stack.
thread_local uintptr_t stack_mark;

bool overflows(const void* address, [[maybe_unused]] const ucontext_t& context) {
#if defined(__linux__) && defined(__x86_64__)
    const uintptr_t pointer = context.uc_mcontext.gregs[REG_RSP];
#elif defined(__linux__) && defined(__aarch64__)
    const uintptr_t pointer = context.uc_mcontext.sp;
#else
    const uintptr_t pointer = stack_mark;
#endif
    constexpr uintptr_t kProbe = 4096;
    return word(address) >= pointer - kProbe && word(address) < stack_mark;
}

void on_signal(int number, siginfo_t* info, void* context) {
    const bool bad_access = number == SIGSEGV || number == SIGBUS;
    report_signal(number, bad_access ? info->si_addr : nullptr,
                  bad_access && overflows(info->si_addr, *static_cast<ucontext_t*>(context)));
    signal(number, SIG_DFL);
    raise(number);
}

// The program's own handlers, and a sanitizer's, stay in place.
void catch_signal(int number) {
    struct sigaction action;
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGINT);
    sigaddset(&action.sa_mask, SIGXCPU);
    sigaction(number, &action, nullptr);
}

}  // namespace

void catch_signals(bool supervised) {
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (int number : crashes) catch_signal(number);
    if (!supervised) return;
    // At a time limit simtbox sends SIGXCPU, to learn where the program is.
    catch_signal(SIGXCPU);
    catch_signal(SIGINT);
}

void* add_signal_stack() {
    stack_mark = word(__builtin_frame_address(0));
    stack_t stack;
    if (sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return nullptr;
    stack = {};
    stack.ss_sp = malloc(kSignalStackSize);
    stack.ss_size = kSignalStackSize;
    if (stack.ss_sp) sigaltstack(&stack, nullptr);
    return stack.ss_sp;
}

void remove_signal_stack(void* memory) {
    if (!memory) return;
    stack_t stack = {};
    stack.ss_flags = SS_DISABLE;
    stack.ss_size = kSignalStackSize;
    sigaltstack(&stack, nullptr);
    free(memory);
}

}  // namespace simtbox
