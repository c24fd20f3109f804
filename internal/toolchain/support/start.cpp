// The program's entry point. Unless something calls the constructors, the linker makes each export run them
// again, and the runtime's exports are called while main is running.
#include <stdlib.h>

extern "C" {

void __wasm_call_ctors();
int __main_void();
[[noreturn]] void __simtbox_refuse(const char* message);

__attribute__((export_name("_start"))) void _start() {
    __wasm_call_ctors();
    exit(__main_void());
}

// The C library declares this and leaves it out.
__attribute__((weak)) int system(const char* command) {
    if (command) __simtbox_refuse("the program calls system(), and the sandbox cannot start programs; --host native can");
    return 0;
}
}
