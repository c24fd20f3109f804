// A test program is a list of scenarios, of which its first argument chooses one.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "acl/acl.h"

struct Scenario {
    static inline Scenario* first = nullptr;
    const char* name;
    void (*run)();
    Scenario* next;
    Scenario(const char* name, void (*run)()) : name(name), run(run), next(first) { first = this; }
};

#define SCENARIO(name)                          \
    static void name();                         \
    static Scenario name##_entry(#name, name); \
    static void name()

#define EXPECT(condition) ((condition) ? (void)0 : (void)printf("FAIL line %d: %s\n", __LINE__, #condition))
#define GIVES(code, call) EXPECT((call) == (code))
#define OK(call) GIVES(ACL_SUCCESS, call)

#define MALLOC(pointer, bytes) OK(aclrtMalloc((void**)&pointer, bytes, ACL_MEM_MALLOC_HUGE_FIRST))
#define PIN(pointer, bytes) OK(aclrtMallocHost((void**)&pointer, bytes))
constexpr auto UP = ACL_MEMCPY_HOST_TO_DEVICE, DOWN = ACL_MEMCPY_DEVICE_TO_HOST, ACROSS = ACL_MEMCPY_DEVICE_TO_DEVICE;

// A device with a stream and a buffer of 64 zeros.
struct Device {
    aclrtStream stream;
    int* data;
    Device() {
        OK(aclInit(nullptr));
        OK(aclrtSetDevice(0));
        OK(aclrtCreateStream(&stream));
        MALLOC(data, 256);
        OK(aclrtMemset(data, 256, 0, 256));
    }
    int read(int index = 0) const {
        int value = -1;
        OK(aclrtMemcpy(&value, 4, data + index, 4, DOWN));
        return value;
    }
    ~Device() {
        OK(aclrtDestroyStream(stream));
        OK(aclrtFree(data));
        OK(aclrtResetDevice(0));
        OK(aclFinalize());
    }
};

inline bool mentions(const char* text, const char* part) { return text && strstr(text, part); }

inline char** arguments;

int main(int, char** argv) {
    arguments = argv;
    for (Scenario* scenario = Scenario::first; scenario; scenario = scenario->next) {
        if (strcmp(scenario->name, argv[1]) != 0) continue;
        scenario->run();
        puts("done");
    }
}
