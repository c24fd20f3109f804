// The program's entry point. Unless something calls the constructors, the linker makes each export run them
// again, and the runtime's exports are called while main is running.
#include <stdlib.h>

extern "C" {

void __wasm_call_ctors();
int __main_void();

__attribute__((export_name("_start"))) void _start() {
    __wasm_call_ctors();
    exit(__main_void());
}
}
