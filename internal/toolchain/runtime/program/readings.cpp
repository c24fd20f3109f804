// Clocks and random numbers, which a seed or a replay decides.
#include "replace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/time.h>
#include <time.h>

using namespace simtbox;

namespace {

// tape.Source.
enum Source { kWallClock = 0, kMonotonicClock = 1, kRandom = 3, kProcessorClock = 4 };

constexpr int64_t kSecond = 1'000'000'000;

int64_t pass(Source source, int64_t fresh) {
    if (!has_flag(Board::kRecords | Board::kPlays)) return fresh;
    return send(has_flag(Board::kPlays) ? Manner::kAside : Manner::kNote, nullptr, 0, "reading", fresh, source);
}

Source source_of(clockid_t clock) {
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) return kWallClock;
    return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0 ? kProcessorClock : kMonotonicClock;
}

// A program that was started directly has no device before its first call.
bool is_seeded() {
    const char *seed = getenv("SIMTBOX_SEED"), *mode = getenv("SIMTBOX_MODE");
    if (!has_flag(Board::kSeeded) && ((seed && *seed) || (mode && *mode && strcmp(mode, "run")))) call("connect");
    return has_flag(Board::kSeeded | Board::kRecords | Board::kPlays);
}

// Replaces the system's random bytes by those that the run is to have.
void pass_random(void* data, size_t size) {
    if (!is_seeded()) return;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        const size_t count = size - at < sizeof(uint64_t) ? size - at : sizeof(uint64_t);
        uint64_t bits = 0;
        memcpy(&bits, static_cast<char*>(data) + at, count);
        bits = aside("reading", bits, kRandom);
        memcpy(static_cast<char*>(data) + at, &bits, count);
    }
}

__attribute__((constructor(101))) void announce() { send(Manner::kNote, nullptr, 0, "hasReplacements"); }

}  // namespace

REPLACEMENT int clock_gettime(clockid_t clock, timespec* time) noexcept {
    if (const int failure = ORIGINAL(clock_gettime)(clock, time)) return failure;
    const int64_t now = pass(source_of(clock), time->tv_sec * kSecond + time->tv_nsec);
    *time = {now / kSecond, now % kSecond};
    return 0;
}

REPLACEMENT int timespec_get(timespec* time, int base) noexcept {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

REPLACEMENT int gettimeofday(timeval* time, void* zone) noexcept {
    timespec now;
    if (ORIGINAL(gettimeofday)(time, zone) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0) return -1;
    if (timeval* volatile optional = time) *optional = {now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

REPLACEMENT time_t time(time_t* result) noexcept {
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (result) *result = now.tv_sec;
    return now.tv_sec;
}

REPLACEMENT clock_t clock() noexcept {
    timespec now;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now) != 0) return -1;
    return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (kSecond / CLOCKS_PER_SEC);
}

REPLACEMENT ssize_t getrandom(void* data, size_t size, unsigned flags) {
    const ssize_t count = ORIGINAL(getrandom)(data, size, flags);
    if (count > 0) pass_random(data, count);
    return count;
}

REPLACEMENT int getentropy(void* data, size_t size) {
    if (const int failure = ORIGINAL(getentropy)(data, size)) return failure;
    pass_random(data, size);
    return 0;
}

// std::random_device::operator(), which may ask the processor and not the system.
REPLACEMENT unsigned _ZNSt13random_device9_M_getvalEv(void* device) {
    unsigned bits;
    if (is_seeded() && getentropy(&bits, sizeof bits) == 0) return bits;
    return ORIGINAL(_ZNSt13random_device9_M_getvalEv)(device);
}
