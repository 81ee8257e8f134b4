/* Random numbers from Philox4x32-10 (Salmon and others, "Parallel Random Numbers: As Easy as 1, 2,
 * 3"). Each value of the counter gives 128 bits, and those give PACK elements.
 *
 * Devices differ in the last bit of log, sin, sqrt and division. So normal numbers are made with
 * additions and multiplications alone, which all devices round alike. */

#define UNIFORM 0
#define NORMAL 1
#define INTEGERS 2

FUNCTION void philox(unsigned long seed, unsigned long counter, unsigned *bits) {
    unsigned a = (unsigned)counter, b = (unsigned)(counter >> 32), c = 0, d = 0;
    unsigned low = (unsigned)seed, high = (unsigned)(seed >> 32);
    UNROLLED for (int pass = 0; pass < 10; pass++) {
        unsigned long first = 0xD2511F53UL * a, second = 0xCD9E8D57UL * c;
        a = (unsigned)(second >> 32) ^ b ^ low;
        b = (unsigned)second;
        c = (unsigned)(first >> 32) ^ d ^ high;
        d = (unsigned)first;
        low += 0x9E3779B9U;
        high += 0xBB67AE85U;
    }
    bits[0] = a, bits[1] = b, bits[2] = c, bits[3] = d;
}

/* The bits for element k, from the top of a word down. */
FUNCTION unsigned long word(const unsigned *bits, int k) {
    if (PACK == 4)
        return (unsigned long)bits[k] << 32;
    return (unsigned long)bits[2 * k + 1] << 32 | bits[2 * k];
}

#if DISTRIBUTION != INTEGERS

/* The top bits as a fraction: as many as the type holds exactly. */
FUNCTION T fraction(unsigned long bits) {
#if PACK == 4
    return (T)(unsigned)(bits >> 40) * 0x1p-24f;
#else
    return (T)(long)(bits >> 11) * 0x1p-53;
#endif
}

#define TERM(sum, x, coefficient) sum = sum * (x) + (T)(coefficient)

/* -2 log u, for the fraction u that the bits spell, by the series of atanh. */
FUNCTION T minus_two_logs(unsigned long bits) {
    bits |= PACK == 4 ? 1UL << 31 : 1;
    int halvings = LEADING_ZEROS_64(bits);
    T m = fraction(bits << halvings), inverse = 0.484375f, sum = 0;
    if (m < 0.70703125f) {
        m *= 2;
        halvings++;
    }
    UNROLLED for (int pass = 0; pass < (PACK == 4 ? 4 : 5); pass++)
        inverse *= 2 - (m + 1) * inverse;
    T s = (m - 1) * inverse, z = s * s;
#if PACK == 2
    TERM(sum, z, 1.0 / 19), TERM(sum, z, 1.0 / 17), TERM(sum, z, 1.0 / 15);
    TERM(sum, z, 1.0 / 13), TERM(sum, z, 1.0 / 11);
#endif
    TERM(sum, z, 1.0 / 9), TERM(sum, z, 1.0 / 7), TERM(sum, z, 1.0 / 5), TERM(sum, z, 1.0 / 3);
    TERM(sum, z, 1);
    return (T)halvings * (T)1.38629436111989061883 - 4 * s * sum;
}

/* Newton's method for 1 / sqrt(x), from a guess that halves the exponent. */
FUNCTION T root(T x) {
    T inverse = FLOAT_OF_BITS(0x5F375A86U - (BITS_OF_FLOAT((float)x) >> 9 << 8));
    UNROLLED for (int pass = 0; pass < (PACK == 4 ? 3 : 4); pass++)
        inverse *= 1.5f - 0.5f * x * inverse * inverse;
    return x * inverse;
}

/* Box and Muller's method. Three bits pick an eighth of the circle, and the rest an angle in it. */
FUNCTION void normal_pair(unsigned long radial, unsigned long angular, T *pair) {
    T radius = root(minus_two_logs(radial));
    T angle = fraction(angular << 3) * (T)0.785398163397448309616, z = -angle * angle, s = 0, c = 0;
#if PACK == 2
    TERM(s, z, 1.0 / 1307674368000), TERM(s, z, 1.0 / 6227020800), TERM(s, z, 1.0 / 39916800);
    TERM(c, z, 1.0 / 20922789888000), TERM(c, z, 1.0 / 87178291200), TERM(c, z, 1.0 / 479001600);
    TERM(c, z, 1.0 / 3628800);
#endif
    TERM(s, z, 1.0 / 362880), TERM(s, z, 1.0 / 5040), TERM(s, z, 1.0 / 120), TERM(s, z, 1.0 / 6);
    TERM(c, z, 1.0 / 40320), TERM(c, z, 1.0 / 720), TERM(c, z, 1.0 / 24), TERM(c, z, 0.5f);
    TERM(s, z, 1), TERM(c, z, 1);
    s *= angle;
    pair[0] = (angular >> 63 & 1 ? s : c) * (angular >> 62 & 1 ? -radius : radius);
    pair[1] = (angular >> 63 & 1 ? c : s) * (angular >> 61 & 1 ? -radius : radius);
}

#endif

/* `choices` is the number of integers to pick from; 0 is 2^64. */
FUNCTION void draw(const unsigned *bits, unsigned long least, unsigned long choices, T *values) {
#if DISTRIBUTION == UNIFORM
    UNROLLED for (int k = 0; k < PACK; k++)
        values[k] = fraction(word(bits, k));
#elif DISTRIBUTION == NORMAL
    UNROLLED for (int k = 0; k < PACK; k += 2)
        normal_pair(word(bits, k), word(bits, k + 1), values + k);
#else
    /* The whole part of a 128-bit fraction times `choices`, so the bias is under 2^-64. */
    unsigned long high = word(bits, 1), middle = high * choices;
    unsigned long carry = middle + HIGH_PRODUCT_64(word(bits, 0), choices) < middle;
    values[0] = (T)(least + (choices ? HIGH_PRODUCT_64(high, choices) + carry : high));
#endif
}

/* An item takes `span` values of the counter. `drawn` is how far earlier replays have moved it. */
KERNEL run(GLOBAL T *to, GLOBAL const unsigned long *drawn, unsigned long seed,
           unsigned long counter, unsigned long least, unsigned long choices, INDEX count,
           INDEX span) {
    INDEX first = GROUP_ID * GROUP * span + ITEM_ID, whole = count / PACK;
    INDEX end = LESSER((GROUP_ID + 1) * GROUP * span, whole + 1), block = first;
    unsigned bits[4];
    T values[PACK];
    counter += *drawn;
    for (; block < LESSER(end, whole); block += GROUP) {
        philox(seed, counter + block, bits);
        draw(bits, least, choices, values);
        STORE_PACK(T, to + block * PACK, values)
    }
    if (block < end && whole * PACK < count) {
        philox(seed, counter + block, bits);
        draw(bits, least, choices, values);
        UNROLLED for (int k = 0; k < PACK; k++)
            if (whole * PACK + k < count)
                to[whole * PACK + k] = values[k];
    }
}
