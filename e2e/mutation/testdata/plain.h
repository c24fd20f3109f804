#pragma once
#include <cstdlib>
#include <vector>

// What a mutant calls in place of an atomic: the same update, by a plain load and a plain store.
#define PLAIN(name, next)                                                           \
    template <class T, class V> __aicore__ T plain_##name(T* address, V operand) { \
        const T old = *address, value = operand;                                    \
        *address = next;                                                            \
        return old;                                                                 \
    }
PLAIN(add, old + value)
PLAIN(sub, old - value)
PLAIN(min, value < old ? value : old)
PLAIN(max, value > old ? value : old)
PLAIN(and, old & value)
PLAIN(or, old | value)
PLAIN(xor, old ^ value)
PLAIN(exch, value)
PLAIN(inc, old >= value ? 0 : old + 1)
PLAIN(dec, old == 0 || old > value ? value : old - 1)

template <class T, class E, class V> __aicore__ T plain_cas(T* address, E expected, V value) {
    const T old = *address;
    if (old == expected) *address = value;
    return old;
}

// What a mutant calls in place of a vector's constructor: the elements are as the heap gave them.
template <class T, class... Value> std::vector<T> unset_vector(size_t count, Value...) {
    T* volatile fresh = static_cast<T*>(std::malloc(count * sizeof(T)));
    const std::vector<T> values(fresh, fresh + count);
    std::free(fresh);
    return values;
}
