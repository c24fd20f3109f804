// The native host's link to the simtbox process. internal/host/process/protocol.go describes the messages.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "call.h"

#pragma GCC visibility push(hidden)
namespace simtbox {

// A socket and a window of shared memory, which carry one call at a time.
struct Channel {
    int socket = -1;
    char* window = nullptr;
};

// native_channel.cpp
bool open_channel(int control, Channel& channel);
void close_channel(Channel& channel);
bool write_request(Channel& channel, const char* name, const Frame& frame, bool in_callback);
// Serves the device until it gives the call's result. False means that it has gone.
bool await_result(Channel& channel, int& result);
bool read_all(int socket, void* data, size_t size);
bool make_socket_pair(int (&ends)[2]);

// native_start.cpp: gives the control socket of a new simtbox process.
int start_device();

// native_signals.cpp
void catch_signals(bool supervised);
// Lets the calling thread's stack overflow be reported. The result is to be freed when the thread ends.
void* add_signal_stack();
void remove_signal_stack(void* stack);

// native.cpp
// Tells the device of a fatal signal and ends the program, unless there is no device.
void report_signal(int number, const void* address, bool overflow);
[[noreturn]] void die(const char* problem, const char* detail = "");

}  // namespace simtbox
#pragma GCC visibility pop
