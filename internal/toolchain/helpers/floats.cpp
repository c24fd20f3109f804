// The functions that LLVM calls for the floats that WebAssembly lacks: __fp16, and long double, which
// has 128 bits. Each unpacks its operands to one exact form, and rounds once, to nearest even.
#include "wide.h"

namespace {

template <class Storage, int Fraction> struct Format {
    using Bits = Storage;
    static constexpr int fraction = Fraction, sign = 8 * sizeof(Bits) - 1;
    static constexpr int top_exponent = (1 << (sign - fraction)) - 1, bias = top_exponent / 2;
};
using Half = unsigned short;
using Quad = long double;
template <class T> struct FormatOf;
template <> struct FormatOf<Half> : Format<unsigned short, 10> {};
template <> struct FormatOf<float> : Format<unsigned, 23> {};
template <> struct FormatOf<double> : Format<Word, 52> {};
template <> struct FormatOf<Quad> : Format<Wide, 112> {};

// A finite number is digits * 2^(exponent - kPoint). Unless it is 0, bit kPoint is its first, which
// leaves room for a carry. Bit 0 is also set if anything was lost below it.
constexpr int kPoint = 126;
struct Number {
    enum Kind { finite, infinite, nan } kind;
    bool negative;
    int exponent;
    Wide digits;

    bool is_zero() const { return kind == finite && digits == 0; }
};
constexpr Number kNan{Number::nan, false, 0, 0};

Wide shift_keeping_loss(Wide x, int count) {
    if (count >= 128) return x != 0;
    return x >> count | (x >> count << count != x);
}

Number normalise(bool negative, int exponent, Wide digits) {
    if (digits == 0) return {Number::finite, negative, 0, 0};
    const int first = digits >> 64 ? 127 - __builtin_clzll(digits >> 64) : 63 - __builtin_clzll(digits);
    return {Number::finite, negative, exponent + first - kPoint, first > kPoint ? shift_keeping_loss(digits, 1) : digits << (kPoint - first)};
}

template <class T> Number unpack(T value) {
    using F = FormatOf<T>;
    const Wide bits = __builtin_bit_cast(typename F::Bits, value), one = Wide(1) << F::fraction, fraction = bits & (one - 1);
    const bool negative = bits >> F::sign;
    const int exponent = bits >> F::fraction & F::top_exponent;
    if (exponent == F::top_exponent) return {fraction ? Number::nan : Number::infinite, negative, 0, 0};
    return normalise(negative, (exponent ? exponent : 1) - F::bias + kPoint - F::fraction, exponent ? one | fraction : fraction);
}

template <class T> T pack(Number n) {
    using F = FormatOf<T>;
    const int exponent = n.exponent + F::bias;
    Wide bits = 0;
    if (n.kind != Number::finite || exponent >= F::top_exponent) {
        bits = Wide(F::top_exponent) << F::fraction | Wide(n.kind == Number::nan) << (F::fraction - 1);
    } else if (n.digits != 0) {
        // Two bits more than are kept decide the rounding. The first digit, or a carry, adds 1 to the exponent.
        const Wide digits = shift_keeping_loss(n.digits, kPoint - F::fraction - 2 + (exponent < 1 ? 1 - exponent : 0));
        bits = (Wide(exponent < 1 ? 0 : exponent - 1) << F::fraction) + ((digits + 1 + (digits >> 2 & 1)) >> 2);
    }
    return __builtin_bit_cast(T, typename F::Bits(bits | Wide(n.negative) << F::sign));
}

template <class T, class Integer> T from_integer(Integer x) { return pack<T>(normalise(x < 0, kPoint, negate_if(x < 0, x))); }

// This clamps, and gives 0 for NaN, like the device's other conversions.
template <class Integer> Integer to_integer(Number n) {
    constexpr bool is_signed = Integer(-1) < 0;
    constexpr int width = 8 * sizeof(Integer) - is_signed;
    constexpr Integer largest = ~Wide(0) >> (128 - width);
    if (n.kind == Number::nan || n.exponent < 0 || (n.negative && !is_signed)) return 0;
    if (n.kind == Number::infinite || n.exponent >= width) return n.negative ? ~largest : largest;
    return negate_if(n.negative, n.exponent > kPoint ? n.digits << 1 : n.digits >> (kPoint - n.exponent));
}

bool is_smaller(Number a, Number b) {
    if (a.kind != b.kind) return a.kind == Number::finite;
    return a.digits == 0 || b.digits == 0 || a.exponent == b.exponent ? a.digits < b.digits : a.exponent < b.exponent;
}

// As calls, this and multiply would copy kNan from static data, which helpers have no place for.
[[gnu::always_inline]] Number add(Number x, Number y) {
    if (x.kind == Number::nan || y.kind == Number::nan) return kNan;
    const Number a = is_smaller(x, y) ? y : x, b = is_smaller(x, y) ? x : y;
    if (a.kind == Number::infinite) return b.kind == Number::infinite && a.negative != b.negative ? kNan : a;
    const Wide aligned = b.is_zero() ? 0 : shift_keeping_loss(b.digits, a.exponent - b.exponent);
    const Wide sum = a.digits + negate_if(a.negative != b.negative, aligned);
    return normalise(sum == 0 ? a.negative && b.negative : a.negative, a.exponent, sum);
}

[[gnu::always_inline]] Number multiply(Number a, Number b) {
    if (a.kind == Number::nan || b.kind == Number::nan) return kNan;
    if (a.kind == Number::infinite || b.kind == Number::infinite) {
        return a.is_zero() || b.is_zero() ? kNan : Number{Number::infinite, a.negative != b.negative, 0, 0};
    }
    const Wide a0 = Word(a.digits), a1 = a.digits >> 64, b0 = Word(b.digits), b1 = b.digits >> 64;
    const Wide low = a0 * b0, middle = a1 * b0 + a0 * b1 + (low >> 64), high = a1 * b1 + (middle >> 64);
    return normalise(a.negative != b.negative, a.exponent + b.exponent + 128 - kPoint, high | (Word(middle) != 0 || Word(low) != 0));
}

Number divide(Number a, Number b) {
    const bool negative = a.negative != b.negative;
    if (a.kind == Number::nan || b.kind == Number::nan) return kNan;
    if (a.kind == Number::infinite) return b.kind == Number::infinite ? kNan : Number{Number::infinite, negative, 0, 0};
    if (b.kind == Number::infinite) return normalise(negative, 0, 0);
    if (b.is_zero()) return a.is_zero() ? kNan : Number{Number::infinite, negative, 0, 0};
    Wide quotient = 0, rest = a.digits;
    for (int i = 0; i <= kPoint; ++i, rest <<= 1) {
        const bool fits = rest >= b.digits;
        rest -= fits ? b.digits : 0;
        quotient = quotient << 1 | fits;
    }
    return normalise(negative, a.exponent - b.exponent, quotient | (rest != 0));
}

int compare(Quad x, Quad y, int unordered) {
    const Number a = unpack(x), b = unpack(y);
    if (a.kind == Number::nan || b.kind == Number::nan) return unordered;
    if (a.is_zero() && b.is_zero()) return 0;
    const int order = a.negative != b.negative ? 1 : is_smaller(b, a) - is_smaller(a, b);
    return a.negative ? -order : order;
}

template <class T> T power(T base, int exponent) {
    T product = 1;
    for (unsigned rest = exponent < 0 ? -unsigned(exponent) : exponent; rest != 0; rest >>= 1, base *= base) {
        if (rest & 1) product *= base;
    }
    return exponent < 0 ? 1 / product : product;
}

}  // namespace

extern "C" {

Quad __addtf3(Quad a, Quad b) { return pack<Quad>(add(unpack(a), unpack(b))); }
Quad __subtf3(Quad a, Quad b) { return __addtf3(a, -b); }
Quad __multf3(Quad a, Quad b) { return pack<Quad>(multiply(unpack(a), unpack(b))); }
Quad __divtf3(Quad a, Quad b) { return pack<Quad>(divide(unpack(a), unpack(b))); }

int __eqtf2(Quad a, Quad b) { return compare(a, b, 1); }
int __netf2(Quad a, Quad b) { return compare(a, b, 1); }
int __lttf2(Quad a, Quad b) { return compare(a, b, 1); }
int __letf2(Quad a, Quad b) { return compare(a, b, 1); }
int __gttf2(Quad a, Quad b) { return compare(a, b, -1); }
int __getf2(Quad a, Quad b) { return compare(a, b, -1); }
int __unordtf2(Quad a, Quad b) { return compare(a, b, 2) == 2; }

// LLVM calls these for __builtin_fmaf and __builtin_fma. The product of two floats is exact as a double.
__attribute__((import_module("simt"), import_name("sum_to_float"), const)) float __simt_sum_to_float(double x, double y);
float fmaf(float x, float y, float z) { return __simt_sum_to_float(double(x) * y, z); }
double fma(double x, double y, double z) { return pack<double>(add(multiply(unpack(x), unpack(y)), unpack(z))); }

float __powisf2(float base, int exponent) { return power(base, exponent); }
double __powidf2(double base, int exponent) { return power(base, exponent); }
Quad __powitf2(Quad base, int exponent) { return power(base, exponent); }

// The upper bits of a half's argument are not defined.
float __extendhfsf2(unsigned x) { return pack<float>(unpack(Half(x))); }

#define NARROW(name, To, From) To name(From x) { return pack<To>(unpack(x)); }
NARROW(__truncsfhf2, Half, float)
NARROW(__truncdfhf2, Half, double)
NARROW(__trunctfhf2, Half, Quad)
NARROW(__trunctfsf2, float, Quad)
NARROW(__trunctfdf2, double, Quad)
Quad __extendsftf2(float x) { return pack<Quad>(unpack(x)); }
Quad __extenddftf2(double x) { return pack<Quad>(unpack(x)); }

#define CONVERT(f, Float, i, Integer)                                                \
    Float __float##i##f(Integer x) { return from_integer<Float>(x); }                \
    Float __floatun##i##f(unsigned Integer x) { return from_integer<Float>(x); }     \
    Integer __fix##f##i(Float x) { return to_integer<Integer>(unpack(x)); }          \
    unsigned Integer __fixuns##f##i(Float x) { return to_integer<unsigned Integer>(unpack(x)); }
CONVERT(sf, float, ti, __int128)
CONVERT(df, double, ti, __int128)
CONVERT(tf, Quad, ti, __int128)
CONVERT(tf, Quad, di, long long)
CONVERT(tf, Quad, si, int)
}
