// The runtime is linked into the program, where a global such as `float recv[256]` takes the place of the system's
// function of that name. So it calls no function that is named by a plain word, unless <stdlib.h> has claimed that.
#pragma once

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)
namespace simtbox {

inline void close_file(int file) { syscall(SYS_close, file); }

inline void sleep_for(timespec time) { nanosleep(&time, nullptr); }

}  // namespace simtbox
#pragma GCC visibility pop
