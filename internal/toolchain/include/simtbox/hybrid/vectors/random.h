// Random numbers by Philox 4x32 (Salmon and others, 2011).
#pragma once

#include "forms.h"

namespace AscendC {
using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams { uint32_t stride, row, column; };
}  // namespace AscendC

namespace __simtbox::vectors {

struct philox_seed { uint32_t key[2], counter[4]; };

// A float is in [0, 1), and has the word's low bits for its mantissa.
template <class T> __SIMT_INLINE T random_element(uint32_t word) {
    if constexpr (__is_same(T, float)) return as<float>(bits(1.0f) | (word & 0x7fffff)) - 1;
    else return word;
}

// A counter gives four elements. Rows lie end to end, and only the counter skips the rest of a stride.
template <uint32_t Rounds, class T> __SIMT_INLINE void draw_philox(T* to, philox_seed seed, uint32_t count, uint32_t per_row, uint32_t skipped) {
    for (uint32_t draw = threadIdx.x; 4 * draw < count; draw += dense_threads) {
        uint32_t words[4];
        uint64_t carry = draw + uint64_t(draw / per_row) * skipped;
        for (uint32_t i = 0; i < 4; ++i, carry >>= 32) words[i] = carry += seed.counter[i];
        for (uint32_t round = 0; round < Rounds; ++round) {
            const uint64_t first = uint64_t(0xd2511f53) * words[0], second = uint64_t(0xcd9e8d57) * words[2];
            words[0] = uint32_t(second >> 32) ^ words[1] ^ (seed.key[0] + round * 0x9e3779b9);
            words[1] = second;
            words[2] = uint32_t(first >> 32) ^ words[3] ^ (seed.key[1] + round * 0xbb67ae85);
            words[3] = first;
        }
        for (uint32_t i = 0; i < 4; ++i)
            if (4 * draw + i < count) to[4 * draw + i] = random_element<T>(words[i]);
    }
}

template <uint32_t Rounds, class T>
__SIMT_INLINE void queue_philox(const LocalTensor<T>& dst, const uint32_t* key, const uint32_t* counter, uint32_t count, uint32_t per_row,
                                uint32_t skipped) {
    static_assert(Rounds == 7 || Rounds == 10, "PhiloxRandom takes 7 or 10 rounds");
    static_assert(is_one_of<T, uint32_t, int32_t, float>, "PhiloxRandom gives uint32_t, int32_t or float");
    require_count(count);
    queue_threads<draw_philox<Rounds, T>>(dim3(dense_threads), aligned_start(dst),
                                          philox_seed{{key[0], key[1]}, {counter[0], counter[1], counter[2], counter[3]}},
                                          count, per_row, skipped);
}

}  // namespace __simtbox::vectors

namespace AscendC {

template <uint16_t Rounds = 7, class T>
__SIMT_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
    __simtbox::vectors::queue_philox<Rounds>(dst, key, counter, count, 1, 0);
}

template <uint16_t Rounds = 7, class T>
__SIMT_INLINE void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, const PhiloxRandomParams& params) {
    __simtbox::require(params.column % 4 == 0 && params.stride % 4 == 0 && params.stride >= params.column,
                       "the column and the stride of PhiloxRandom must be multiples of 4, and the stride no less than the column");
    __simtbox::vectors::queue_philox<Rounds>(dst, key, counter, params.row * params.column, params.column / 4, (params.stride - params.column) / 4);
}

}  // namespace AscendC
