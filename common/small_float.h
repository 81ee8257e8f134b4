/* The floating-point types for which C11 has none: half, bfloat16 and the two of 8 bits. */
#ifndef COMMON_SMALL_FLOAT_H
#define COMMON_SMALL_FLOAT_H

#include <math.h>
#include <stdbool.h>
#include <yoke/types.h>

static inline bool is_small_float(yoke_type type) {
    return type == YOKE_F16 || type == YOKE_BF16 || type == YOKE_F8_E4M3 || type == YOKE_F8_E5M2;
}

typedef struct small_float_format {
    int fraction_bits;
    int least_exponent; /* of a normal number */
    unsigned sign;      /* its bit */
    unsigned infinity;  /* the first pattern past the finite numbers; in E4M3 it is the NaN */
} small_float_format;

static inline small_float_format small_float_format_of(yoke_type type) {
    return type == YOKE_BF16      ? (small_float_format){7, -126, 0x8000, 0x7F80}
           : type == YOKE_F8_E4M3 ? (small_float_format){3, -6, 0x80, 0x7F}
           : type == YOKE_F8_E5M2 ? (small_float_format){2, -14, 0x80, 0x7C}
                                  : (small_float_format){10, -14, 0x8000, 0x7C00};
}

static inline double small_float_to_double(yoke_type type, unsigned bits) {
    small_float_format format = small_float_format_of(type);
    unsigned rest = bits & (format.sign - 1), one = 1U << format.fraction_bits;
    int exponent = (int)(rest / one), scale = format.least_exponent - format.fraction_bits;
    double size = exponent ? ldexp(one + rest % one, exponent - 1 + scale) : ldexp(rest, scale);
    if (rest >= format.infinity)
        size = rest % one ? NAN : INFINITY;
    return bits & format.sign ? -size : size;
}

/* Rounds to nearest, ties to even; the carry out of the fraction lands in the exponent. A number
 * that is too large becomes infinite, or NaN in E4M3. */
static inline uint16_t small_float_from_double(yoke_type type, double value) {
    small_float_format format = small_float_format_of(type);
    unsigned sign = signbit(value) ? format.sign : 0;
    if (isnan(value))
        return (uint16_t)(sign | format.infinity | 1U << (format.fraction_bits - 1));
    double size = fmin(fabs(value), 0x1p128);
    int exponent = size < ldexp(1, format.least_exponent) ? format.least_exponent : ilogb(size);
    unsigned steps = (unsigned)nearbyint(ldexp(size, format.fraction_bits - exponent));
    unsigned rest = ((unsigned)(exponent - format.least_exponent) << format.fraction_bits) + steps;
    return (uint16_t)(sign | (rest < format.infinity ? rest : format.infinity));
}

#endif
