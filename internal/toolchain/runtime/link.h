// The parts of the program's link to simtbox. internal/host/process/protocol.go describes the messages.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "call.h"
#include "system.h"

#pragma GCC visibility push(hidden)
namespace simtbox {

// channel.cpp: two streams of bytes through shared memory, which carry one request at a time.
// Each method gives false if simtbox has gone.
class Channel {
public:
    // It also gives the file of the memory that is shared with simtbox, if that is still -1.
    bool open(int control, int& arena);
    void close();
    bool is_open() const { return shared; }
    bool write(const void* data, size_t size);
    bool read(void* data, size_t size);
    // Shows simtbox what has been written and read, and may wake it for that.
    void flush(bool wake = true);

private:
    struct Shared;
    template <typename Ready> bool spin(Ready ready);
    template <typename Ready> bool await(Ready ready);

    Shared* shared = nullptr;
    int socket = -1;
    uint64_t written = 0, taken = 0;
    unsigned rest = 0, last_rest = 0;
};

// request.cpp
struct Stack {
    static constexpr unsigned kDepth = 32;
    uint32_t depth = 0;
    uint64_t frames[kDepth];

    void capture();
    uint64_t hash() const;
};
enum RequestFlags : uint32_t { kInCallback = 1, kUnanswered = 2, kAfterUnload = 4, kBesideThreads = 8, kFindsOverruns = 16 };
constexpr size_t kInlineSize = 4096;
bool write_request(Channel& channel, const char* name, const Frame& frame, const Stack& stack, uint32_t flags);
// Obeys simtbox until it gives the request's result.
bool await_result(Channel& channel, uint64_t& result);

// start.cpp: gives the control socket of a new simtbox process.
int start_device();

// test_case.cpp: gives the name of the test that is running, or an empty one, if the device does not have it yet.
using TestName = char[1024];
bool test_case_has_changed(TestName& name);
// Keeps that from asking a GoogleTest that has been destroyed.
void watch_for_exit();
// In the child of a death test, a fatal signal is no finding, and the parent wants to see it.
bool test_expects_death();

// signals.cpp
void catch_signals();
// Lets the calling thread's stack overflow be reported. The result is to be removed when the thread ends.
void* add_signal_stack();
void remove_signal_stack(void* stack);

// link.cpp
// Under `simtbox run` the device has started the program, and learns the exit status by itself.
extern bool supervised;
extern int arena;
// Tells the device of a fatal signal and ends the program, unless there is no device.
void report_signal(const Frame& frame, const Stack& stack);
[[noreturn]] void die(const char* problem, const char* detail = "");

}  // namespace simtbox
#pragma GCC visibility pop
