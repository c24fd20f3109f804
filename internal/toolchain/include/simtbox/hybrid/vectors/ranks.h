// The order of elements, for the operations that pick or sort them.
#pragma once

#include "operands.h"

namespace __simtbox::vectors {

template <class T> using rank_of = either<sizeof(T) == 8, uint64_t, uint32_t>;

// A number that is greater for the element that comes first. `flip` has every bit set if that is the least one.
// -0 is below +0, and NaN comes before all else in either direction.
template <class T> __SIMT_INLINE rank_of<T> rank(T x, rank_of<T> flip) {
    using Rank = rank_of<T>;
    constexpr Rank sign = sign_bit<Rank>, unused = 8 * (sizeof(Rank) - sizeof(T));
    const Rank code = Rank(bits(x)) << unused;
    if constexpr (is_real_float<T>) return (code ^ (-(code / sign) | sign) ^ flip) | -Rank((code & ~sign) > Rank(bits(T(infinity))) << unused);
    else return code ^ (__is_signed(T) ? sign : 0) ^ flip;
}

template <class T> __SIMT_INLINE T of_rank(rank_of<T> ranked, rank_of<T> flip) {
    using Rank = rank_of<T>;
    constexpr Rank sign = sign_bit<Rank>, unused = 8 * (sizeof(Rank) - sizeof(T));
    const Rank code = ranked ^ flip, changed = is_real_float<T> ? -(~code / sign) | sign : __is_signed(T) ? sign : 0;
    return as<T>(bits_of<T>((code ^ changed) >> unused));
}

// To a sort, the two zeros are equal.
template <class T> __SIMT_INLINE rank_of<T> sort_rank(T x, rank_of<T> flip) {
    if constexpr (is_real_float<T>) x = pick(bits(x) == sign_bit<T>, T(0), x);
    return rank(x, flip);
}

}  // namespace __simtbox::vectors
