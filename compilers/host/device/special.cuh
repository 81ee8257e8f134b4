/* The maths functions that CUDA has and the C library lacks. Each is worked out in double
 * precision, and the float version is rounded from that. */
namespace __yoke {
constexpr double PI = 3.14159265358979323846, ROOT_PI = 1.77245385090551602730;
constexpr double ROOT_TWO = 1.41421356237309504880;

/* sin(pi * (x + quarters / 2)). The reduction is exact, so whole and half numbers give 0 and 1. */
inline double sine_of_turns(double x, int quarters) {
    const double within = fmod(x, 2.0), nearest = rint(2 * within);
    if (within != within)
        return within;
    const double angle = PI * (within - nearest / 2);
    const int quadrant = int(nearest) + quarters;
    const double value = quadrant & 1 ? cos(angle) : sin(angle);
    return value == 0 ? (quarters ? 0 : copysign(0.0, x)) : quadrant & 2 ? -value : value;
}

/* The power series of the modified Bessel function of order 0 or 1. Its terms have one sign. */
inline double bessel_i(int order, double x) {
    double term = order ? x / 2 : 1, sum = term;
    for (int k = 1; fabs(term) > fabs(sum) * 1e-17; k++) {
        term *= x * x / (4.0 * k * (k + order));
        sum += term;
    }
    return x != x ? x : sum;
}
} // namespace __yoke

#define YOKE_SPECIAL(name)                                                                         \
    inline double name(double x);                                                                  \
    inline float name##f(float x) {                                                                \
        return name(double(x));                                                                    \
    }                                                                                              \
    YOKE_OVERLOAD1(float, name)                                                                    \
    YOKE_FOR_INTEGERS(double, name)                                                                \
    inline double name(double x)

inline double rsqrt(double x) {
    return 1 / sqrt(x);
}
inline float rsqrtf(float x) {
    return 1 / sqrtf(x);
}
YOKE_OVERLOAD1(float, rsqrt)
YOKE_FOR_INTEGERS(double, rsqrt)

YOKE_SPECIAL(rcbrt) {
    return 1 / cbrt(x);
}
YOKE_SPECIAL(sinpi) {
    return __yoke::sine_of_turns(x, 0);
}
YOKE_SPECIAL(cospi) {
    return __yoke::sine_of_turns(x, 1);
}
YOKE_SPECIAL(cyl_bessel_i0) {
    return __yoke::bessel_i(0, x);
}
YOKE_SPECIAL(cyl_bessel_i1) {
    return __yoke::bessel_i(1, x);
}
YOKE_SPECIAL(normcdf) {
    return erfc(-x / __yoke::ROOT_TWO) / 2;
}

/* exp(x * x) * erfc(x). Where erfc would underflow, by its asymptotic series. */
YOKE_SPECIAL(erfcx) {
    if (x < -27)
        return __builtin_inf();
    const double square = x * x;
    if (x < 25)
        return exp(square) * erfc(x) * (1 + fma(x, x, -square));
    double term = 1, sum = 1;
    for (int k = 1; k < 9; k++)
        sum += term *= (0.5 - k) / square;
    return sum / x / __yoke::ROOT_PI;
}

/* Both inverses use Newton's method: on erf near 0, and on log(erfc) in the tails. */
inline double erfcinv(double x);

YOKE_SPECIAL(erfinv) {
    if (!(fabs(x) <= 0.5))
        return copysign(erfcinv(1 - fabs(x)), x);
    double root = x * __yoke::ROOT_PI / 2;
    for (int step = 0; step < 4; step++)
        root -= (erf(root) - x) * exp(root * root) * __yoke::ROOT_PI / 2;
    return root;
}

YOKE_SPECIAL(erfcinv) {
    if (x > 1.5)
        return -erfcinv(2 - x);
    if (x >= 0.5)
        return erfinv(1 - x);
    if (x == 0)
        return __builtin_inf();
    const double goal = log(x);
    double root = sqrt(-goal);
    for (int step = 0; step < 6; step++) {
        const double scaled = erfcx(root);
        root += (log(scaled) - root * root - goal) * scaled * __yoke::ROOT_PI / 2;
    }
    return root;
}

YOKE_SPECIAL(normcdfinv) {
    return 0 - __yoke::ROOT_TWO * erfcinv(2 * x);
}

#define YOKE_SINCOSPI(name, T)                                                                     \
    YOKE_INLINE void name(T x, T *sine, T *cosine) {                                               \
        *sine = sinpi(x), *cosine = cospi(x);                                                      \
    }
YOKE_SINCOSPI(sincospi, double)
YOKE_SINCOSPI(sincospi, float)
YOKE_SINCOSPI(sincospif, float)

/* The lengths of vectors, and their reciprocals. */
#define YOKE_NORMS(T, f)                                                                           \
    YOKE_INLINE T norm##f(int count, const T *x) {                                                 \
        double length = 0;                                                                         \
        for (int i = 0; i < count; i++)                                                            \
            length = hypot(length, double(x[i]));                                                  \
        return length;                                                                             \
    }                                                                                              \
    inline T norm3d##f(T x, T y, T z) {                                                            \
        return hypot(hypot(double(x), double(y)), double(z));                                      \
    }                                                                                              \
    inline T norm4d##f(T x, T y, T z, T w) {                                                       \
        return hypot(hypot(double(x), double(y)), hypot(double(z), double(w)));                    \
    }                                                                                              \
    YOKE_INLINE T rnorm##f(int count, const T *x) {                                                \
        return 1 / norm##f(count, x);                                                              \
    }                                                                                              \
    inline T rhypot##f(T x, T y) {                                                                 \
        return 1 / hypot(double(x), double(y));                                                    \
    }                                                                                              \
    inline T rnorm3d##f(T x, T y, T z) {                                                           \
        return 1 / norm3d(x, y, z);                                                                \
    }                                                                                              \
    inline T rnorm4d##f(T x, T y, T z, T w) {                                                      \
        return 1 / norm4d(x, y, z, w);                                                             \
    }                                                                                              \
    inline T fdivide##f(T x, T y) {                                                                \
        return x / y;                                                                              \
    }
YOKE_NORMS(double, )
YOKE_NORMS(float, f)
