// Finds the GoogleTest case that is running, in a program that knows nothing of simtbox.
#include "link.h"

#ifdef __GLIBC__
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define GET_INSTANCE "_ZN7testing8UnitTest11GetInstanceEv"
#define CURRENT_TEST "_ZNK7testing8UnitTest17current_test_infoEv"
#define IN_DEATH_TEST "_ZN7testing8internal16InDeathTestChildEv"
// One function under its names in the two ABIs of std::string.
#define WITH_NEW_STRINGS "_ZN7testing8internal20StringStreamToStringEPNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEE"
#define WITH_OLD_STRINGS "_ZN7testing8internal20StringStreamToStringEPSt18basic_stringstreamIcSt11char_traitsIcESaIcEE"

// A linker that sees these makes the executable export them, so they are found even if it is stripped.
#define WEAK __attribute__((weak, visibility("default")))
extern "C" {
WEAK void get_instance() asm(GET_INSTANCE);
WEAK void current_test() asm(CURRENT_TEST);
WEAK void in_death_test() asm(IN_DEATH_TEST);
WEAK void with_new_strings() asm(WITH_NEW_STRINGS);
WEAK void with_old_strings() asm(WITH_OLD_STRINGS);
int __cxa_thread_atexit_impl(void (*)(void*), void*, void*);
extern void* __dso_handle;
}

namespace simtbox {
namespace {

enum { kGetInstance, kCurrentTest, kInDeathTest, kWithNewStrings, kWithOldStrings, kSymbols };
constexpr const char* kNames[kSymbols] = {GET_INSTANCE, CURRENT_TEST, IN_DEATH_TEST, WITH_NEW_STRINGS, WITH_OLD_STRINGS};
uintptr_t symbols[kSymbols];

// A testing::UnitTest starts with its table of methods, and a mutex that is zero while it is free.
struct UnitTest {
    void* methods;
    int lock;
};
// It is null without GoogleTest, and once that may have been destroyed.
UnitTest* unit_test;
bool exiting;
pthread_once_t looked = PTHREAD_ONCE_INIT;

// A testing::TestInfo starts with two strings, and a string with the address of its text.
using TestInfo = const char*;
const TestInfo* told;
uint32_t told_to_device;

void search_symbols(const char* image, size_t size, uintptr_t bias) {
    const auto& file = *reinterpret_cast<const Elf64_Ehdr*>(image);
    if (size < sizeof file || file.e_shoff + file.e_shnum * sizeof(Elf64_Shdr) > size) return;
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(image + file.e_shoff);
    for (const Elf64_Shdr* table = sections; table < sections + file.e_shnum; ++table) {
        if (table->sh_type != SHT_SYMTAB) continue;
        const char* names = image + sections[table->sh_link].sh_offset;
        const auto* first = reinterpret_cast<const Elf64_Sym*>(image + table->sh_offset);
        for (const Elf64_Sym* symbol = first; symbol < first + table->sh_size / sizeof *first; ++symbol) {
            if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF) continue;
            for (int i = 0; i < kSymbols; ++i) {
                if (!strcmp(names + symbol->st_name, kNames[i])) symbols[i] = bias + symbol->st_value;
            }
        }
    }
}

// An executable exports nothing to a library that it loads while it runs.
void search_executable() {
    const int file = syscall(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    const size_t size = syscall(SYS_lseek, file, 0, SEEK_END);
    void* image = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    close_file(file);
    if (image == MAP_FAILED) return;
    uintptr_t bias = 0;
    dl_iterate_phdr([](dl_phdr_info* executable, size_t, void* bias) { return *static_cast<uintptr_t*>(bias) = executable->dlpi_addr, 1; }, &bias);
    search_symbols(static_cast<const char*>(image), size, bias);
    munmap(image, size);
}

void find_unit_test() {
    if (exiting) return;
    void (*const linked[kSymbols])() = {get_instance, current_test, in_death_test, with_new_strings, with_old_strings};
    for (int i = 0; i < kSymbols; ++i) symbols[i] = word(linked[i]);
    const auto complete = [] { return symbols[kGetInstance] && symbols[kCurrentTest] && (symbols[kWithNewStrings] || symbols[kWithOldStrings]); };
    if (!complete() && !supervised) search_executable();
    if (!complete()) return;
    unit_test = reinterpret_cast<UnitTest* (*)()>(symbols[kGetInstance])();
    // Being registered after the instance was made, this comes before its destructor.
    atexit([] { __atomic_store_n(&unit_test, nullptr, __ATOMIC_RELAXED); });
}

}  // namespace

// The first ACL call may come from a static destructor, and a thread's own destructors come before all of those.
void watch_for_exit() {
    if (syscall(SYS_gettid) == getpid()) __cxa_thread_atexit_impl([](void*) { exiting = true; }, nullptr, &__dso_handle);
}

bool test_case_has_changed(TestName& name) {
    pthread_once(&looked, find_unit_test);
    const TestInfo* running = nullptr;
    if (UnitTest* tests = __atomic_load_n(&unit_test, __ATOMIC_RELAXED)) {
        // GoogleTest holds its lock while it tells listeners of a failure, and they may make ACL calls.
        if (__atomic_load_n(&tests->lock, __ATOMIC_RELAXED)) return false;
        running = reinterpret_cast<const TestInfo* (*)(UnitTest*)>(symbols[kCurrentTest])(tests);
    }
    const uint32_t device = the_link().earlier_devices;
    const bool is_new_device = __atomic_exchange_n(&told_to_device, device, __ATOMIC_RELAXED) != device;
    if (__atomic_exchange_n(&told, running, __ATOMIC_RELAXED) == running && !is_new_device) return false;
    name[0] = 0;
    if (running) snprintf(name, sizeof name, "%s.%s", running[0], running[symbols[kWithNewStrings] ? 4 : 1]);
    return true;
}

bool test_expects_death() {
    return __atomic_load_n(&unit_test, __ATOMIC_RELAXED) && symbols[kInDeathTest] && reinterpret_cast<bool (*)()>(symbols[kInDeathTest])();
}

}  // namespace simtbox
#else
bool simtbox::test_expects_death() { return false; }
void simtbox::watch_for_exit() {}
bool simtbox::test_case_has_changed(TestName&) { return false; }
#endif
