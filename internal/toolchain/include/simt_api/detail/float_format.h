// Conversion between float and the narrower binary formats.
#pragma once

#include "rounding.h"

__SIMT_IMPORT("half_to_float") __attribute__((const)) float __simt_half_to_float(uint32_t bits);
__SIMT_IMPORT("float_to_half") __attribute__((const)) uint32_t __simt_float_to_half(float x);

namespace __simtbox {

// A format without infinities has only the NaN whose bits are all set, and
// overflows to that.
template <int ExponentBits, int MantissaBits, bool HasInfinity = true> struct float_format {
    static constexpr int width = 1 + ExponentBits + MantissaBits, dropped = 23 - MantissaBits;
    static constexpr uint32_t sign = 1u << (width - 1), nan = sign - 1;
    static constexpr uint32_t overflow = HasInfinity ? nan >> MantissaBits << MantissaBits : nan;
    static constexpr uint32_t largest = overflow - 1;
    // The difference between float's exponent bias and this format's.
    static constexpr uint32_t rebias = (128u - (1u << (ExponentBits - 1))) << 23;
    static constexpr float least_normal = as<float>(rebias + (1u << 23));
    // The device has imports for these conversions, which lets it keep a chain of operations in floats.
#ifdef __HIP_DEVICE_COMPILE__
    static constexpr bool is_built_in = ExponentBits == 5 && MantissaBits == 10;
#else
    static constexpr bool is_built_in = false;
#endif

    // No step meets a subnormal float, on which processors are slow.
    __SIMT_SHARED static constexpr float widen(uint32_t code) {
        if constexpr (rebias == 0) return as<float>(code << dropped);
        if constexpr (is_built_in) {
            if (!__builtin_is_constant_evaluated()) return __simt_half_to_float(code);
        }
        const uint32_t magnitude = code & nan;
        // By way of float's top exponents, so that infinity and NaN stay what they are.
        float size = as<float>((magnitude << dropped) + 2 * rebias) * as<float>(bits(1.0f) - rebias);
        if constexpr (!HasInfinity) size = select(magnitude == nan, not_a_number, as<float>((magnitude << dropped) + rebias));
        // A subnormal has no leading 1, and its exponent is that of the least normal.
        return as<float>(bits(at_most(size, size + size - least_normal)) | (code & sign) << (32 - width));
    }

    template <rounding Mode = rounding::rn> __SIMT_SHARED static constexpr uint32_t narrow(float x) {
        if constexpr (is_built_in && Mode == rounding::rn) {
            if (!__builtin_is_constant_evaluated()) return __simt_float_to_half(x);
        }
        if constexpr (rebias == 0) return select(x != x, nan, drop_bits<Mode, dropped>(bits(x), x < 0));
        else return select(x != x, nan, narrow_magnitude<Mode>(x) | (bits(x) >> (32 - width) & sign));
    }

private:
    template <rounding Mode> __SIMT_SHARED static constexpr uint32_t narrow_magnitude(float x) {
        constexpr float ceiling = as<float>((overflow << dropped) + rebias);
        float size = select(__builtin_fabsf(x) < ceiling, __builtin_fabsf(x), ceiling);
        const uint32_t binade = bits(at_least(as<float>(bits(size) & bits(infinity)), least_normal));
        if constexpr (Mode != rounding::rn) {
            const float step = as<float>(binade - (MantissaBits << 23));
            size = __builtin_fabsf(integral<Mode>(__builtin_copysignf(size, x) / step)) * step;
        }
        // Adding this rounds to the format's steps, and leaves their count in the low bits.
        const uint32_t aligner = binade + (dropped << 23);
        const int code = bits(size + as<float>(aligner)) - aligner + ((binade - bits(least_normal)) >> dropped);
        if constexpr (Mode == rounding::rn || Mode == rounding::rna) return code;
        else return at_most(code, select(rounds_outward<Mode>(x < 0) | (__builtin_fabsf(x) == infinity), overflow, largest));
    }
};

// hifloat8 tapers: a prefix says how many of the seven bits below the sign hold
// the exponent, so precision falls away from 1. Its ties round away from zero.
struct hifloat8_format {
    static constexpr uint32_t sign = 0x80, nan = 0x80, overflow = 0x6f;

    __SIMT_SHARED static constexpr float widen(uint32_t code) {
        const uint32_t magnitude = code & ~sign;
        if (code == nan) return not_a_number;
        float size = magnitude == overflow ? infinity : 0;
        if (magnitude >= 8 && magnitude != overflow) {
            const int exponent_bits = magnitude >= 0x20 ? 1 + (magnitude >> 5) : magnitude >> 4;
            const int kept = mantissa_bits(exponent_bits), leading = 1 << exponent_bits >> 1, field = magnitude >> kept;
            const int distance = leading == 0 ? 0 : leading | (field & (leading - 1));
            size = as<float>((127 + (field & leading ? -distance : distance)) << 23 | (magnitude << (23 - kept) & 0x7fffff));
        } else if (magnitude > 0 && magnitude < 8) {
            size = as<float>((127 - 23 + magnitude) << 23);
        }
        return code & sign ? -size : size;
    }

    __SIMT_SHARED static constexpr uint32_t narrow(float x) {
        if (x != x) return nan;
        const uint32_t size = bits(x) & 0x7fffffff, negative = x < 0 ? sign : 0;
        if (size < bits(0x1p-23f)) return 0;
        if (size >= bits(0x1.4p15f)) return negative | overflow;
        const uint32_t rounded = size + (1u << 22 >> mantissa_bits(exponent_bits(size)));
        const int exponent = int(rounded >> 23) - 127, width = exponent_bits(rounded), kept = mantissa_bits(width);
        if (exponent < -15) return negative | at_least(exponent + 23, 1);
        const int leading = 1 << width >> 1, field = exponent < 0 ? -exponent : exponent - leading;
        const int prefix = width < 2 ? 8 << width : (width - 1) << 5;
        const bool carried = rounded >> 23 != size >> 23;
        return negative | prefix | field << kept | (carried ? 0 : (rounded & 0x7fffff) >> (23 - kept));
    }

private:
    __SIMT_SHARED static constexpr int exponent_bits(uint32_t size) {
        const int exponent = int(size >> 23) - 127;
        return exponent == 0 ? 0 : 32 - __builtin_clz(exponent < 0 ? -exponent : exponent);
    }
    __SIMT_SHARED static constexpr int mantissa_bits(int exponent_bits) { return at_most(5 - exponent_bits, 3); }
};

}  // namespace __simtbox
