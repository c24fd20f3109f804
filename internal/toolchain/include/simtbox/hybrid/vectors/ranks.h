// The order of elements, for the operations that pick or sort them.
#pragma once

#include "operands.h"

namespace __simtbox::vectors {

template <class T> using rank_of = either<sizeof(T) == 8, uint64_t, uint32_t>;

// A number that is greater for the element that comes first. `flip` has every bit set if that is the least one.
// The two zeros are equal, and NaN comes before all else in either direction.
template <class T> __SIMT_INLINE rank_of<T> rank(T x, rank_of<T> flip) {
    using Rank = rank_of<T>;
    constexpr Rank sign = sign_bit<T>, middle = sign_bit<Rank>;
    if constexpr (is_real_float<T>) {
        const Rank size = bits(x) & (sign - 1), negative = -Rank(bits(x) >= sign);
        return ((middle + ((size ^ negative) - negative)) ^ flip) | -Rank(size > bits(T(infinity)));
    } else {
        return Rank(x) ^ (__is_signed(T) ? middle : 0) ^ flip;
    }
}

}  // namespace __simtbox::vectors
