/* The maths functions that libclc lacks, gets wrong or makes slow on Vulkan. For a call of `name`
 * the translator looks here for yoke_name of the same scalar types, and then in libclc.
 *
 * Nothing here may rely on mad being fused, and no function of floats may use a double. Those that
 * work on the bits of numbers do so because a device may take a denormal for 0. */
#pragma OPENCL FP_CONTRACT OFF

#define BUILTIN __attribute__((overloadable))
#define HELPER static BUILTIN
/* Unlike ?:, this is no branch. */
#define IF(condition, then, otherwise) select(otherwise, then, (int)(condition))

/* ---- Numbers as bits ---- */

/* A number is digits * 2^(exponent - 63). The top bit of the digits is set unless all are 0. */
typedef struct {
    ulong digits;
    int exponent;
} parts;

/* The bits of a format's fraction, and its largest exponent. */
#define FORMAT_half 10, 15
#define FORMAT_float 23, 127
#define FORMAT_double 52, 1023

/* As SPIR-V numbers them. */
enum { TO_EVEN, TO_ZERO, UP, DOWN };

HELPER ulong size_bits(float x) { return as_uint(x) & INT_MAX; }
HELPER ulong size_bits(double x) { return as_ulong(x) & LONG_MAX; }
HELPER float with_bits(ulong size, float sign) { return copysign(as_float((uint)size), sign); }
HELPER double with_bits(ulong size, double sign) { return copysign(as_double(size), sign); }

HELPER parts normalized(ulong digits, int exponent) {
    int shift = clz(digits) & 63;
    return (parts){digits << shift, exponent - shift};
}

HELPER parts unpack(ulong size, int fraction, int bias) {
    int field = size >> fraction;
    ulong digits = size - ((ulong)max(field - 1, 0) << fraction);
    return normalized(digits << (63 - fraction), max(field, 1) - bias);
}

/* The bits of a number's size, rounded to nearest if `nearest`, or else away from 0 if `away`. */
HELPER ulong pack(parts x, int fraction, int bias, bool nearest, bool away) {
    ulong infinity = (ulong)(2 * bias + 1) << fraction;
    if (x.exponent > bias)
        return infinity - !(nearest | away);
    int field = x.exponent + bias, dropped = 63 - fraction + max(1 - field, 0);
    if (dropped > 64)
        return away;
    ulong kept = x.digits >> 1 >> (dropped - 1), rest = x.digits << (64 - dropped);
    kept += (nearest & ((rest | (kept & 1)) > 1UL << 63)) | (away & (rest != 0));
    return ((ulong)max(field - 1, 0) << fraction) + kept;
}

/* x holds the high word of 128 bits. What is shifted out stays as a lowest bit. */
HELPER ulong2 shifted_right(ulong2 a, int by) {
    if (by >= 64) {
        a = (ulong2)(0, a.x | (a.y != 0));
        by = min(by - 64, 63);
    }
    ulong lost = a.y << 1 << (63 - by);
    return (ulong2)(a.x >> by, a.x << 1 << (63 - by) | a.y >> by | (lost != 0));
}

/* The size of a * b + c, or of a * b - c, which sets `flips` if that is negative. */
HELPER parts fused(parts a, parts b, parts c, bool subtracts, bool *flips) {
    ulong2 x = (ulong2)(mul_hi(a.digits >> 1, b.digits), (a.digits >> 1) * b.digits);
    ulong2 y = (ulong2)(c.digits >> 1, 0);
    int product_exponent = a.exponent + b.exponent + 1;
    int addend_exponent = IF(c.digits != 0, c.exponent, -4000);
    int exponent = max(product_exponent, addend_exponent);
    x = shifted_right(x, exponent - product_exponent);
    y = shifted_right(y, exponent - addend_exponent);
    *flips = subtracts & ((y.x > x.x) | ((y.x == x.x) & (y.y > x.y)));
    if (*flips)
        x = (ulong2)(y.x - x.x - (y.y < x.y), y.y - x.y);
    else if (subtracts)
        x = (ulong2)(x.x - y.x - (x.y < y.y), x.y - y.y);
    else
        x = (ulong2)(x.x + y.x + (x.y + y.y < x.y), x.y + y.y);
    if (!x.x)
        return normalized(x.y, exponent - 63);
    int shift = clz(x.x);
    return (parts){x.x << shift | x.y >> 1 >> (63 - shift) | (x.y << shift != 0),
                   exponent + 1 - shift};
}

#define FOR_BOTH(T, U, HALF_DIGITS)                                                                \
    HELPER bool is_special(T x) { return !size_bits(x) | !isfinite(x); }                           \
    HELPER parts parts_of(T x) { return unpack(size_bits(x), FORMAT_##T); }                        \
                                                                                                   \
    BUILTIN T yoke_ldexp(T x, int n) {                                                             \
        parts scaled = parts_of(x);                                                                \
        scaled.exponent += clamp(n, -4000, 4000);                                                  \
        return is_special(x) ? x : with_bits(pack(scaled, FORMAT_##T, true, false), x);            \
    }                                                                                              \
    BUILTIN T yoke_frexp(T x, int *exponent) {                                                     \
        parts all = parts_of(x);                                                                   \
        *exponent = is_special(x) ? 0 : all.exponent + 1;                                          \
        all.exponent = -1;                                                                         \
        return is_special(x) ? x : with_bits(pack(all, FORMAT_##T, false, false), x);              \
    }                                                                                              \
    BUILTIN int yoke_ilogb(T x) {                                                                  \
        return !is_special(x) ? parts_of(x).exponent                                               \
               : isnan(x) ? FP_ILOGBNAN : isinf(x) ? INT_MAX : FP_ILOGB0;                          \
    }                                                                                              \
    BUILTIN T yoke_logb(T x) {                                                                     \
        return !is_special(x) ? parts_of(x).exponent : size_bits(x) ? fabs(x) : -INFINITY;         \
    }                                                                                              \
    BUILTIN T yoke_nextafter(T x, T y) {                                                           \
        ulong size = size_bits(x), aim = size_bits(y);                                             \
        bool same_side = signbit(x) == signbit(y);                                                 \
        if (isunordered(x, y))                                                                     \
            return x + y;                                                                          \
        if (size == aim && (same_side || !size))                                                   \
            return y;                                                                              \
        return size ? with_bits(same_side && aim > size ? size + 1 : size - 1, x)                  \
                    : with_bits(1, y);                                                             \
    }                                                                                              \
    BUILTIN T yoke_round(T x) {                                                                    \
        T whole = trunc(x);                                                                        \
        return copysign(fabs(x - whole) >= 0.5f ? fabs(whole) + 1 : whole, x);                     \
    }                                                                                              \
    BUILTIN T yoke_fdim(T x, T y) { return x <= y ? 0 : x - y; }                                   \
    BUILTIN T yoke_maxmag(T x, T y) {                                                              \
        return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);                         \
    }                                                                                              \
    BUILTIN T yoke_minmag(T x, T y) {                                                              \
        return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);                         \
    }                                                                                              \
    BUILTIN int yoke_to_half(T x, int mode) {                                                      \
        int sign = signbit(x);                                                                     \
        if (is_special(x))                                                                         \
            return sign << 15 | (isnan(x) ? 0x7e00 : isinf(x) ? 0x7c00 : 0);                       \
        bool away = mode == UP + sign;                                                             \
        return sign << 15 | pack(parts_of(x), FORMAT_half, mode == TO_EVEN, away);                 \
    }                                                                                              \
                                                                                                   \
    /* For a device whose own is not fused. */                                                     \
    BUILTIN T yoke_fma(T a, T b, T c) {                                                            \
        if (is_special(a) | is_special(b))                                                         \
            return a * b + c;                                                                      \
        if (!isfinite(c))                                                                          \
            return c;                                                                              \
        bool negative = signbit(a) != signbit(b), flips;                                           \
        parts sum = fused(parts_of(a), parts_of(b), parts_of(c), negative != signbit(c), &flips);  \
        T sign = negative != flips ? -1 : 1;                                                       \
        return sum.digits ? with_bits(pack(sum, FORMAT_##T, true, false), sign) : 0;               \
    }                                                                                              \
    /* The same for the libraries, by Dekker's product. It may round twice. */                     \
    HELPER T upper_half(T x) {                                                                     \
        return as_##T((as_##U(x) + ((U)1 << (HALF_DIGITS - 1))) & ~(U)0 << HALF_DIGITS);           \
    }                                                                                              \
    BUILTIN T yoke_quick_fma(T a, T b, T c) {                                                      \
        T a1 = upper_half(a), a0 = a - a1, b1 = upper_half(b), b0 = b - b1;                        \
        T product = a * b, sum = product + c, taken = sum - product;                               \
        T error = (a1 * b1 - product + a1 * b0 + a0 * b1 + a0 * b0) +                              \
                  ((product - (sum - taken)) + (c - taken));                                       \
        return select(sum, sum + error, (U)(isfinite(error) & (error != 0)));                      \
    }
FOR_BOTH(float, uint, 12)
FOR_BOTH(double, ulong, 27)

BUILTIN float yoke_from_half(int bits) {
    int size = bits & 0x7fff;
    float normal = as_float((size << 13) + IF(size < 0x7c00, 112 << 23, 224 << 23));
    return as_float(as_int(IF(size < 0x400, size * 0x1p-24f, normal)) | (bits & 0x8000) << 16);
}

/* ---- Exponentials and logarithms of floats ----
 * Vulkan's own are too coarse, and libclc's divide or read tables. */

/* Adding this rounds a small number to a whole one, which the lowest bits of the sum then hold. */
#define ROUNDER 0x1.8p23f
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f

/* Keeps a NaN. */
HELPER float within(float x, float limit) { return IF(fabs(x) > limit, copysign(limit, x), x); }

/* e^r, where |r| is about ln(2) / 2 or less. */
HELPER float small_exp(float r) {
    float p = mad(mad(mad(r, 1.0f / 5040, 1.0f / 720), r, 1.0f / 120), r, 1.0f / 24);
    return mad(mad(mad(mad(p, r, 1.0f / 6), r, 0.5f), r, 1.0f), r, 1.0f);
}

/* e^r * 2^n, where `rounded` is n + ROUNDER. 2^n itself may be no float. */
HELPER float scaled_exp(float r, float rounded) {
    uint twice = as_uint(rounded) + 254, first = twice >> 1;
    return small_exp(r) * as_float(first << 23) * as_float((twice - first) << 23);
}

BUILTIN float yoke_exp(float x) {
    x = within(x, 105);
    float rounded = mad(x, M_LOG2E_F, ROUNDER), n = rounded - ROUNDER;
    return scaled_exp(mad(n, -LN2_LOW, mad(n, -LN2_HIGH, x)), rounded);
}

BUILTIN float yoke_exp2(float x) {
    x = within(x, 152);
    float rounded = x + ROUNDER;
    return scaled_exp((x - (rounded - ROUNDER)) * M_LN2_F, rounded);
}

BUILTIN float yoke_exp10(float x) {
    x = within(x, 46);
    float rounded = mad(x, M_LN10_F * M_LOG2E_F, ROUNDER), n = rounded - ROUNDER;
    return scaled_exp(mad(n, -0x1.3509f8p-18f, mad(n, -0x1.344p-2f, x)) * M_LN10_F, rounded);
}

BUILTIN float yoke_erfc(float x) {
    float a = IF(fabs(x) > 10.2f, 10.2f, fabs(x)), u = native_recip(a + 2), q = (a - 2) * u;
    /* A minimax fit of erfc(a) * e^(a * a) / u, to an ulp. */
    float p = mad(mad(mad(q, -4.619109e-4f, -7.5544714e-4f), q, 2.9789943e-3f), q, 6.437762e-3f);
    p = mad(mad(mad(p, q, -0.021483442f), q, -0.036435265f), q, 0.2794696f);
    p = mad(mad(p, q, -0.68716097f), q, 1.0215827f);
    /* The square of a number of 12 bits is exact. */
    float upper = as_float(as_uint(a) & ~0xfffU), square = upper * upper;
    float rounded = mad(square, -M_LOG2E_F, ROUNDER), n = rounded - ROUNDER;
    float r = mad(upper - a, upper + a, mad(n, -LN2_LOW, mad(n, -LN2_HIGH, -square)));
    float tail = p * (u * 0x1p-64f) * small_exp(r) * as_float((as_uint(rounded) + 191) << 23);
    return IF(x < 0, 2 - tail, tail);
}

/* Splits x into m * 2^n, with m between sqrt(1/2) and sqrt(2). Returns ln(m). */
HELPER float split_log(float x, float *n) {
    float offset = 0;
    if (as_uint(x) - as_uint(FLT_MIN) > as_uint(FLT_MAX) - as_uint(FLT_MIN)) {
        /* A denormal's bits are its value in units of 2^-149. */
        int bits = as_int(x);
        offset = IF(bits < 0, NAN, IF(bits < as_int(FLT_MIN), -149.0f, x));
        offset = IF(bits & INT_MAX, offset, -INFINITY);
        x = bits;
    }
    int exponent = (as_int(x) - as_int(M_SQRT1_2_F)) & ~0x7fffff;
    float f = as_float(as_int(x) - exponent) - 1;
    *n = mad((float)exponent, 0x1p-23f, offset);
    /* A minimax fit, to a tenth of an ulp. */
    float p = mad(mad(mad(f, -0.0763443f, 0.1276155f), f, -0.13160194f), f, 0.14201762f);
    p = mad(mad(mad(mad(p, f, -0.16623357f), f, 0.20001227f), f, -0.25000823f), f, 0.3333333f);
    return mad(mad(p, f, -0.5f) * f, f, f);
}

BUILTIN float yoke_log(float x) {
    float n, rest = split_log(x, &n);
    return mad(n, LN2_HIGH, mad(n, LN2_LOW, rest));
}

BUILTIN float yoke_log2(float x) {
    float n, rest = split_log(x, &n);
    return mad(rest, M_LOG2E_F, n);
}

/* ---- Angles ---- */

#include "doubles.cl"

/* What is left of x after the nearest whole number of quarter turns. */
HELPER float reduced(float x, int *quarters) {
    if (!(fabs(x) > 400) | isinf(x)) {
        float rounded = mad(x, M_2_PI_F, ROUNDER), k = rounded - ROUNDER;
        *quarters = as_int(rounded);
        /* Each product but the last is exact. */
        float r = mad(k, 0x1.2aeep-18f, mad(k, -0x1.922p0f, x));
        return IF(k == 0, x, mad(k, -0x1.1a6264p-54f, mad(k, 0x1.e974p-35f, r)));
    }
    /* x's digits, times the 96 bits of 2/pi that give the product its last two whole bits. */
    ulong digits = (as_uint(x) & 0x7fffff) | 0x800000;
    int first = (as_uint(x) << 1 >> 24) - 88, word = first / 64, by = first % 64;
    ulong high = two_over_pi[word] << by | two_over_pi[word + 1] >> 1 >> (63 - by);
    ulong low = two_over_pi[word + 1] << by | two_over_pi[word + 2] >> 1 >> (63 - by);
    ulong turns = digits * high + (digits * (low >> 32) >> 32);
    *quarters = (int)((turns + (1UL << 61)) >> 62) * IF(x < 0, -1, 1);
    return mul_hi((long)(turns << 2), 0x6487ED5110B4611AL) * copysign(0x1p-62f, x);
}

BUILTIN float yoke_sincos(float x, float *cosine) {
    int quarters;
    float r = reduced(x, &quarters), r2 = r * r;
    float s = mad(mad(mad(r2, 1.0f / 362880, -1.0f / 5040), r2, 1.0f / 120), r2, -1.0f / 6);
    float c = mad(mad(mad(r2, -1.0f / 3628800, 1.0f / 40320), r2, -1.0f / 720), r2, 1.0f / 24);
    s = IF(r2 == 0, r, mad(s * r2, r, r));
    c = mad(mad(c, r2, -0.5f), r2, 1.0f);
    *cosine = as_float(as_uint(IF(quarters & 1, s, c)) ^ ((quarters + 1) & 2) << 30);
    return as_float(as_uint(IF(quarters & 1, c, s)) ^ (quarters & 2) << 30);
}

BUILTIN double yoke_sincos(double x, double *cosine) {
    double sine;
    SINCOS_double(x, &sine, cosine);
    return sine;
}

#define ANGLES(T)                                                                                  \
    BUILTIN T yoke_sin(T x) { T c; return yoke_sincos(x, &c); }                                    \
    BUILTIN T yoke_cos(T x) { T c; yoke_sincos(x, &c); return c; }                                 \
    BUILTIN T yoke_tan(T x) { T c, s = yoke_sincos(x, &c); return s / c; }
ANGLES(float)
ANGLES(double)

/* ---- Others ---- */

BUILTIN double yoke_sinh(double x) { return copysign(hyperbolic(x, true), x); }
BUILTIN double yoke_cosh(double x) { return hyperbolic(x, false); }
BUILTIN double yoke_tgamma(double x) { return gamma(x); }

/* As gamma does for doubles: Stirling's series, from 4 on. */
BUILTIN float yoke_tgamma(float x) {
    if (x == 0 || isnan(x) || (x < 0 && x == floor(x)))
        return x == 0 ? 1 / x : NAN;
    float a = fmin(fabs(x), 45), product = 1, steps = 0;
    bool reflects = x < -4;
    if (!reflects)
        for (a = fmin(x, 45); a + steps < 4; steps++) product *= a + steps;
    float z = a + steps, w = 1 / (z * z), lost = a - (z - steps);
    float series = (1.0f / 12 - w * (1.0f / 360 - w * (1.0f / 1260 - w / 1680))) / z;
    float root = pow(z, z / 2 - 0.25f);
    float rest = 2.50662827f * exp(series + lost * log(z)) * exp(-z) * root;
    return reflects ? -M_PI_F / (x * sinpi(x) * rest) / root : rest / product * root;
}
