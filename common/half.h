/* IEEE half precision, for which C11 has no type. */
#ifndef COMMON_HALF_H
#define COMMON_HALF_H

#include <math.h>
#include <stdint.h>

static inline double half_to_double(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

/* Rounds to nearest, ties to even; the carry out of the fraction lands in the exponent. */
static inline uint16_t half_from_double(double value) {
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (isnan(value) || size >= 65520)
        return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    unsigned steps = (unsigned)nearbyint(ldexp(size, 10 - exponent));
    return (uint16_t)(sign | (((unsigned)(exponent + 14) << 10) + steps));
}

#endif
