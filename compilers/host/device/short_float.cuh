/* Conversions for the two formats of 16 bits, half and bfloat16, which differ only in how many of
 * the bits are the fraction's. */
#pragma once

namespace __yoke {

template <int Fraction> struct short_float {
    static constexpr int BIAS = (1 << (14 - Fraction)) - 1;
    static constexpr unsigned INFINITE = 0x7fff >> Fraction << Fraction;

    static YOKE_INLINE float widen(unsigned bits) {
        if (Fraction == 7)
            return bits_as<float>(bits << 16);
        /* Moved into a float's fields, the number is too small by the difference in bias. */
        const unsigned moved = (bits & 0x7fff) << (23 - Fraction);
        const float size = (bits & 0x7fff) >= INFINITE ? bits_as<float>(moved | 0x7f800000)
                                                       : bits_as<float>(moved) * 0x1p112f;
        return bits & 0x8000 ? -size : size;
    }

    static inline unsigned short narrow(double x, rounding mode = ROUND_NEAREST) {
        if (x != x)
            return 0x7fff;
        const unsigned long all = bits_as<unsigned long>(x);
        const unsigned sign = all >> 63 << 15;
        if (x == 0 || isinf(x))
            return sign | (x == 0 ? 0 : INFINITE);
        const int exponent = int(all >> 52 & 0x7ff) - 1023 + BIAS;
        const int dropped = min(52 - Fraction + max(1 - exponent, 0), 62);
        const unsigned long digits = (all & ((1UL << 52) - 1)) | 1UL << 52;
        const unsigned long rest = digits & ((1UL << dropped) - 1), tie = 1UL << (dropped - 1);
        /* The leading digit adds the 1 that the exponent lacks here. */
        const unsigned long kept = (digits >> dropped) + (long(max(exponent - 1, 0)) << Fraction);
        const bool outwards = mode == (sign ? ROUND_DOWN : ROUND_UP);
        const bool up = mode == ROUND_NEAREST ? rest + (kept & 1) > tie : outwards && rest;
        const unsigned long most = mode == ROUND_NEAREST || outwards ? INFINITE : INFINITE - 1;
        return sign | min(kept + up, most);
    }
};

/* A double that rounds to a short float as `x` itself does: an inexact one is made odd. */
template <class T> YOKE_INLINE double before_narrowing(T x) {
    if constexpr (sizeof(T) == 8 && T(0.5) == 0)
        if (x > T(1L << 53) || (x < 0 && x < T(-(1L << 53))))
            return x & 0x7ff ? (x & ~T(0xfff)) | 0x800 : x;
    return x;
}

/* The same for x * y + z, of which only the sum can be inexact. */
inline double fused_before_narrowing(double x, double y, double z) {
    const double product = opaque(x * y), sum = product + z, part = sum - product;
    const double lost = (product - (sum - part)) + (z - part);
    const bool is_even = !(bits_as<long>(sum) & 1);
    return is_even && fabs(lost) > 0 ? nextafter(sum, lost * __builtin_inf()) : sum;
}

} // namespace __yoke
