/* The maths library: the C library's functions, their C++ overloads, and those that CUDA adds. */

/* From the float and double functions, the overloads for float and for other numbers. The empty
 * pack makes a template of the user's own the better match. */
#define YOKE_OVERLOAD1(Result, name)                                                               \
    inline Result name(float x) {                                                                  \
        return name##f(x);                                                                         \
    }
#define YOKE_OVERLOAD2(name)                                                                       \
    inline float name(float x, float y) {                                                          \
        return name##f(x, y);                                                                      \
    }                                                                                              \
    template <class X, class Y, class... None>                                                     \
    __yoke::if_numbers<double, X, Y> name(X x, Y y, None...) {                                     \
        return name(double(x), double(y));                                                         \
    }
#define YOKE_FOR_INTEGERS(Result, name)                                                            \
    template <class X, class... None> __yoke::if_numbers<Result, X> name(X x, None...) {           \
        return name(double(x));                                                                    \
    }

#define YOKE_LIBM_TO(Float, Double, name)                                                          \
    extern "C" Double name(double) noexcept;                                                       \
    extern "C" Float name##f(float) noexcept;                                                      \
    YOKE_OVERLOAD1(Float, name)                                                                    \
    YOKE_FOR_INTEGERS(Double, name)
#define YOKE_LIBM1(name) YOKE_LIBM_TO(float, double, name)
#define YOKE_LIBM2(name)                                                                           \
    extern "C" double name(double, double) noexcept;                                               \
    extern "C" float name##f(float, float) noexcept;                                               \
    YOKE_OVERLOAD2(name)
/* A function of a number and of something else. */
#define YOKE_LIBM_WITH(name, Float, Double)                                                        \
    extern "C" double name(double, Double) noexcept;                                               \
    extern "C" float name##f(float, Float) noexcept;                                               \
    inline float name(float x, Float y) {                                                          \
        return name##f(x, y);                                                                      \
    }

/* clang-format off */
YOKE_LIBM1(acos) YOKE_LIBM1(acosh) YOKE_LIBM1(asin) YOKE_LIBM1(asinh) YOKE_LIBM1(atan)
YOKE_LIBM1(atanh) YOKE_LIBM1(cbrt) YOKE_LIBM1(ceil) YOKE_LIBM1(cos) YOKE_LIBM1(cosh)
YOKE_LIBM1(erf) YOKE_LIBM1(erfc) YOKE_LIBM1(exp) YOKE_LIBM1(exp10) YOKE_LIBM1(exp2)
YOKE_LIBM1(expm1) YOKE_LIBM1(fabs) YOKE_LIBM1(floor) YOKE_LIBM1(j0) YOKE_LIBM1(j1)
YOKE_LIBM1(lgamma) YOKE_LIBM1(log) YOKE_LIBM1(log10) YOKE_LIBM1(log1p) YOKE_LIBM1(log2)
YOKE_LIBM1(logb) YOKE_LIBM1(nearbyint) YOKE_LIBM1(rint) YOKE_LIBM1(round) YOKE_LIBM1(sin)
YOKE_LIBM1(sinh) YOKE_LIBM1(sqrt) YOKE_LIBM1(tan) YOKE_LIBM1(tanh) YOKE_LIBM1(tgamma)
YOKE_LIBM1(trunc) YOKE_LIBM1(y0) YOKE_LIBM1(y1)
YOKE_LIBM_TO(int, int, ilogb)
YOKE_LIBM2(atan2) YOKE_LIBM2(copysign) YOKE_LIBM2(fdim) YOKE_LIBM2(fmod) YOKE_LIBM2(hypot)
YOKE_LIBM2(nextafter) YOKE_LIBM2(pow) YOKE_LIBM2(remainder)
YOKE_LIBM_WITH(frexp, int *, int *) YOKE_LIBM_WITH(ldexp, int, int)
YOKE_LIBM_WITH(modf, float *, double *) YOKE_LIBM_WITH(scalbln, long, long)
YOKE_LIBM_WITH(scalbn, int, int)
    /* clang-format on */

    extern "C" {
    double fma(double, double, double) noexcept;
    float fmaf(float, float, float) noexcept;
    double remquo(double, double, int *) noexcept;
    float remquof(float, float, int *) noexcept;
    double jn(int, double) noexcept;
    float jnf(int, float) noexcept;
    double yn(int, double) noexcept;
    float ynf(int, float) noexcept;
    double nan(const char *) noexcept;
    float nanf(const char *) noexcept;
}

inline float fma(float x, float y, float z) {
    return fmaf(x, y, z);
}
template <class X, class Y, class Z> __yoke::if_numbers<double, X, Y, Z> fma(X x, Y y, Z z) {
    return fma(double(x), double(y), double(z));
}
inline float remquo(float x, float y, int *quotient) {
    return remquof(x, y, quotient);
}
inline float jn(int n, float x) {
    return jnf(n, x);
}
inline float yn(int n, float x) {
    return ynf(n, x);
}
inline float pow(float x, int n) {
    return pow(double(x), double(n));
}

YOKE_INLINE void sincos(double x, double *sine, double *cosine) {
    *sine = sin(x), *cosine = cos(x);
}
YOKE_INLINE void sincosf(float x, float *sine, float *cosine) {
    *sine = sinf(x), *cosine = cosf(x);
}
YOKE_INLINE void sincos(float x, float *sine, float *cosine) {
    sincosf(x, sine, cosine);
}

#define YOKE_CLASSIFY(name)                                                                        \
    inline bool name(float x) {                                                                    \
        return __builtin_##name(x);                                                                \
    }                                                                                              \
    inline bool name(double x) {                                                                   \
        return __builtin_##name(x);                                                                \
    }                                                                                              \
    YOKE_FOR_INTEGERS(bool, name)
YOKE_CLASSIFY(isnan)
YOKE_CLASSIFY(isinf)
YOKE_CLASSIFY(isfinite)
YOKE_CLASSIFY(signbit)

#define YOKE_CLASSIFY_AS(old_name, name)                                                           \
    inline int old_name(double x) {                                                                \
        return name(x);                                                                            \
    }                                                                                              \
    inline int old_name##f(float x) {                                                              \
        return name(x);                                                                            \
    }
YOKE_CLASSIFY_AS(__isnan, isnan)
YOKE_CLASSIFY_AS(__isinf, isinf)
YOKE_CLASSIFY_AS(__finite, isfinite)
YOKE_CLASSIFY_AS(__signbit, signbit)

/* ---- Least, greatest and absolute values ---- */

#define YOKE_ABS(name, T)                                                                          \
    constexpr T name(T x) {                                                                        \
        return x < 0 ? (T)(0 - (unsigned T)x) : x;                                                 \
    }
YOKE_ABS(abs, int)
YOKE_ABS(abs, long)
YOKE_ABS(abs, long long)
YOKE_ABS(labs, long)
YOKE_ABS(llabs, long long)
inline float abs(float x) {
    return fabsf(x);
}
inline double abs(double x) {
    return fabs(x);
}

/* A NaN loses to any number. Written out, since a call of the C library's would not vectorise. */
#define YOKE_EXTREMES(least, greatest, Result, X, Y)                                               \
    constexpr Result least(X x, Y y) {                                                             \
        return ((Result)x < (Result)y) | (y != y) ? (Result)x : (Result)y;                         \
    }                                                                                              \
    constexpr Result greatest(X x, Y y) {                                                          \
        return ((Result)x > (Result)y) | (y != y) ? (Result)x : (Result)y;                         \
    }
/* Of two types, the second wins when they are mixed. */
#define YOKE_MIN_MAX(Narrow, Wide)                                                                 \
    YOKE_EXTREMES(min, max, Narrow, Narrow, Narrow)                                                \
    YOKE_EXTREMES(min, max, Wide, Wide, Wide)                                                      \
    YOKE_EXTREMES(min, max, Wide, Narrow, Wide)                                                    \
    YOKE_EXTREMES(min, max, Wide, Wide, Narrow)
YOKE_MIN_MAX(int, unsigned)
YOKE_MIN_MAX(long, unsigned long)
YOKE_MIN_MAX(long long, unsigned long long)
YOKE_MIN_MAX(float, double)
YOKE_EXTREMES(umin, umax, unsigned, unsigned, unsigned)
YOKE_EXTREMES(llmin, llmax, long long, long long, long long)
YOKE_EXTREMES(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
YOKE_EXTREMES(fminf, fmaxf, float, float, float)
YOKE_EXTREMES(fmin, fmax, double, double, double)
YOKE_OVERLOAD2(fmin)
YOKE_OVERLOAD2(fmax)

#include "special.cuh"
