// The functions that LLVM calls for 128-bit integers, which WebAssembly lacks.
// No system packages them for wasm64.
#include "wide.h"

namespace {

Wide join(Word high, Word low) { return Wide(high) << 64 | low; }
Word high(Wide x) { return Word(x >> 64); }

Wide multiply(Word a, Word b) {
    Word a0 = a & 0xffffffff, a1 = a >> 32, b0 = b & 0xffffffff, b1 = b >> 32;
    // If it could see the halves, LLVM would recognise the product, and call __multi3 for it.
    asm("" : "+r"(a0), "+r"(a1), "+r"(b0), "+r"(b1));
    const Word first = a1 * b0 + (a0 * b0 >> 32), second = a0 * b1 + (first & 0xffffffff);
    return join(a1 * b1 + (first >> 32) + (second >> 32), a * b);
}

// What leaves one half for the other, in two steps since n may be 0.
Word spill_up(Word x, int n) { return x >> 1 >> (63 - n); }
Word spill_down(Word x, int n) { return x << 1 << (63 - n); }

Wide shift_right(Word fill, Wide x, int count) {
    const int n = count & 63;
    const Word upper = high(x) >> n | spill_down(fill, n);
    return count & 64 ? join(fill, upper) : join(upper, Word(x) >> n | spill_down(high(x), n));
}

struct Division {
    Wide quotient, remainder;
};

Division divide(Wide a, Wide b) {
    if (b == 0) __builtin_trap();
    Division d{0, 0};
    for (int i = 0; i < 128; ++i, a <<= 1) {
        const bool carry = d.remainder >> 127;
        d.remainder = d.remainder << 1 | a >> 127;
        const bool fits = carry || d.remainder >= b;
        d.remainder -= fits ? b : 0;
        d.quotient = d.quotient << 1 | fits;
    }
    return d;
}

}  // namespace

extern "C" {

Wide __multi3(Wide a, Wide b) { return multiply(Word(a), Word(b)) + join(high(a) * Word(b) + Word(a) * high(b), 0); }

Wide __ashlti3(Wide x, int count) {
    const int n = count & 63;
    const Word lower = Word(x) << n;
    return count & 64 ? join(lower, 0) : join(high(x) << n | spill_up(Word(x), n), lower);
}
Wide __lshrti3(Wide x, int count) { return shift_right(0, x, count); }
Wide __ashrti3(Wide x, int count) { return shift_right(-(high(x) >> 63), x, count); }

Wide __udivti3(Wide a, Wide b) { return divide(a, b).quotient; }
Wide __umodti3(Wide a, Wide b) { return divide(a, b).remainder; }
Wide __divti3(SignedWide a, SignedWide b) { return negate_if((a < 0) != (b < 0), __udivti3(magnitude(a), magnitude(b))); }
Wide __modti3(SignedWide a, SignedWide b) { return negate_if(a < 0, __umodti3(magnitude(a), magnitude(b))); }

Wide __muloti4(SignedWide a, SignedWide b, int* overflows) {
    const Wide largest = (Wide(1) << 127) - ((a < 0) == (b < 0));
    *overflows = b != 0 && magnitude(a) > __udivti3(largest, magnitude(b));
    return __multi3(a, b);
}
}
