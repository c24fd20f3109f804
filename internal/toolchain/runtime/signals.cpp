// Turns a crash of the host code into a finding with its line.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "link.h"

namespace simtbox {
namespace {

constexpr size_t kSignalStackSize = 128 << 10;

// The causes of a bad access that its address does not tell.
enum Cause { kOther, kStackOverflow, kWildCall };

// An address near the top of the thread's stack.
thread_local uintptr_t stack_mark;
// It is set while a stack is unwound, which can fault if the program has overwritten it.
thread_local sigjmp_buf* unwinding;

// After a call to nowhere this puts the context back to the caller, since nothing can be unwound from there.
Cause diagnose(uintptr_t address, [[maybe_unused]] ucontext_t& context) {
    uintptr_t pointer = stack_mark;
#if defined(__linux__) && defined(__x86_64__)
    greg_t* registers = context.uc_mcontext.gregs;
    pointer = registers[REG_RSP];
    if (word(registers[REG_RIP]) == address) {
        registers[REG_RIP] = *reinterpret_cast<greg_t*>(pointer) - 1;
        registers[REG_RSP] += sizeof(greg_t);
        return kWildCall;
    }
#elif defined(__linux__) && defined(__aarch64__)
    pointer = context.uc_mcontext.sp;
    if (context.uc_mcontext.pc == address) {
        context.uc_mcontext.pc = context.uc_mcontext.regs[30] - 1;
        return kWildCall;
    }
#endif
    constexpr uintptr_t kProbe = 4096;
    return address >= pointer - kProbe && address < stack_mark ? kStackOverflow : kOther;
}

void on_signal(int number, siginfo_t* info, void* context) {
    const bool bad_access = number == SIGSEGV || number == SIGBUS;
    if (unwinding && bad_access) siglongjmp(*unwinding, 1);
    // These are not automatic, so they keep what was found before a jump.
    static thread_local Stack stack;
    static thread_local Frame frame;
    // The processor does not tell an address that no process could have.
    const bool has_address = bad_access && info->si_code > 0 && info->si_code < 0x80;
    frame = {{word(number), has_address ? word(info->si_addr) : ~uint64_t{0}, kOther}, 0, 0};
    stack.depth = 0;
    if (sigjmp_buf escape; sigsetjmp(escape, 0) == 0) {
        unwinding = &escape;
        if (has_address) frame.values[2] = diagnose(word(info->si_addr), *static_cast<ucontext_t*>(context));
        stack.capture();
    }
    unwinding = nullptr;
    report_signal(frame, stack);
    struct sigaction usual = {};
    usual.sa_handler = SIG_DFL;
    sigaction(number, &usual, nullptr);
    pthread_kill(pthread_self(), number);
}

// The program's own handlers, and a sanitizer's, stay in place.
void catch_signal(int number) {
    struct sigaction action;
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGINT);
    sigaddset(&action.sa_mask, SIGXCPU);
    sigaction(number, &action, nullptr);
}

}  // namespace

void catch_signals() {
    // At a time limit simtbox sends SIGXCPU, to learn where the program is.
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU};
    for (int number : numbers) catch_signal(number);
    if (!supervised) return;
    catch_signal(SIGINT);
    catch_signal(SIGXFSZ);
}

void* add_signal_stack() {
    stack_mark = word(__builtin_frame_address(0));
    stack_t stack;
    if (sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return nullptr;
    stack = {};
    stack.ss_sp = mmap(nullptr, kSignalStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    stack.ss_size = kSignalStackSize;
    if (stack.ss_sp == MAP_FAILED) return nullptr;
    sigaltstack(&stack, nullptr);
    return stack.ss_sp;
}

void remove_signal_stack(void* memory) {
    if (!memory) return;
    stack_t stack = {};
    stack.ss_flags = SS_DISABLE;
    stack.ss_size = kSignalStackSize;
    sigaltstack(&stack, nullptr);
    munmap(memory, kSignalStackSize);
}

}  // namespace simtbox
