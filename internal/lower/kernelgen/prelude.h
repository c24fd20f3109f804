#include <cstdint>
#include "simt_api/asc_simt.h"

// Which NaN an operation gives is not defined, so none may reach memory as it is.
__aicore__ inline float tidy(float x) { return x == x ? x : 1.0f; }
__aicore__ inline double tidy(double x) { return x == x ? x : 1.0; }

__aicore__ inline uint32_t digest(uint64_t x) { return (uint32_t)x ^ (uint32_t)(x >> 32); }
__aicore__ inline uint32_t digest_float(float x) { return __builtin_bit_cast(uint32_t, tidy(x)); }
__aicore__ inline uint32_t digest_double(double x) { return digest(__builtin_bit_cast(uint64_t, tidy(x))); }

__aicore__ inline uint32_t thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

template <class T> __aicore__ T quotient(T a, T b) { return b > 0 ? (T)(a / b) : a; }
template <class T> __aicore__ T residue(T a, T b) { return b > 0 ? (T)(a % b) : b; }

struct Tiling {
    const uint32_t* in;
    uint8_t* out;
    int n;
    uint32_t p;
};

struct Pair {
    uint32_t key;
    uint16_t parts[4];
};

__aicore__ __attribute__((noinline)) inline Pair stir(Pair pair, uint32_t by) {
    pair.parts[by & 3] += (uint16_t)pair.key;
    pair.key = pair.key * 33 + pair.parts[(by >> 2) & 3];
    return pair;
}

__aicore__ __attribute__((noinline)) inline uint32_t rotate_block(uint32_t* room, uint32_t value, uint32_t by) {
    const uint32_t size = blockDim.x * blockDim.y * blockDim.z, rank = thread_rank();
    asc_syncthreads();
    room[rank] = value;
    asc_syncthreads();
    value = room[(rank + by % size) % size];
    asc_syncthreads();
    return value;
}
