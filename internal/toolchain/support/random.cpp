// rand() with the numbers of the GNU C library, so that a seeded program prints what it does on Linux.
// That is an additive generator, r[i] = r[i - 3] + r[i - 31], seeded by the minimal standard one.
#include <stdint.h>
#include <stdlib.h>

namespace {

constexpr int kLong = 31, kShort = 3;
uint32_t history[kLong];
int oldest = -1;

}  // namespace

extern "C" {

long random() {
    if (oldest < 0) srandom(1);
    const uint32_t next = history[oldest] += history[(oldest + kLong - kShort) % kLong];
    oldest = (oldest + 1) % kLong;
    return next >> 1;
}

void srandom(unsigned seed) {
    constexpr int64_t kModulus = 2147483647;
    history[0] = seed ? seed : 1;
    for (int i = 1; i < kLong; ++i) history[i] = (16807 * int64_t(int32_t(history[i - 1])) % kModulus + kModulus) % kModulus;
    oldest = kShort;
    for (int i = 0; i < 10 * kLong; ++i) random();
}

int rand() { return random(); }
void srand(unsigned seed) { srandom(seed); }
}
