/* A type of 16 bits, its pair, and their functions. half.cuh and bfloat.cuh each include this, with
 * macros for the types and for the word that the functions' names have. Arithmetic is done in
 * double precision, and rounded once. */
#include "short_float.cuh"

#define YOKE_FORMAT __yoke::short_float<YOKE_FRACTION>
/* Templates, so that only those in use are compiled. */
#define YOKE_LAZY template <int = 0> YOKE_INLINE

extern "C++" {
struct YOKE_ONE_RAW {
    unsigned short x;
};
struct alignas(4) YOKE_TWO_RAW {
    unsigned short x, y;
};

struct YOKE_ONE {
    unsigned short __x;
    YOKE_ONE() = default;
    YOKE_INLINE constexpr YOKE_ONE(YOKE_ONE_RAW raw) : __x(raw.x) {
    }
    template <class T, class = __yoke::if_numbers<void, T>>
    YOKE_INLINE YOKE_ONE(T x) : __x(YOKE_FORMAT::narrow(__yoke::before_narrowing(x))) {
    }
    YOKE_INLINE operator float() const {
        return YOKE_FORMAT::widen(__x);
    }
    YOKE_INLINE operator YOKE_ONE_RAW() const {
        return {__x};
    }
};

struct alignas(4) YOKE_TWO {
    YOKE_ONE x, y;
    YOKE_TWO() = default;
    YOKE_INLINE constexpr YOKE_TWO(YOKE_ONE x, YOKE_ONE y) : x(x), y(y) {
    }
    YOKE_INLINE constexpr YOKE_TWO(YOKE_TWO_RAW raw)
        : x(YOKE_ONE_RAW{raw.x}), y(YOKE_ONE_RAW{raw.y}) {
    }
    YOKE_INLINE operator YOKE_TWO_RAW() const {
        return {x.__x, y.__x};
    }
};

/* ---- Conversions ---- */

#define YOKE_FROM(name, mode, T)                                                                   \
    YOKE_LAZY YOKE_ONE name(T x) {                                                                 \
        return YOKE_ONE_RAW{YOKE_FORMAT::narrow(__yoke::before_narrowing(x), mode)};               \
    }
#define YOKE_TO(name, mode, T)                                                                     \
    YOKE_LAZY T name(YOKE_ONE x) {                                                                 \
        return __yoke::to_integer<T>(float(x), mode);                                              \
    }
/* One more macro, so that a name is whole before a rounding is joined to it. */
#define YOKE_ROUNDINGS(define, name, T) YOKE_EACH_ROUNDING(define, name, T)
#define YOKE_BOTH_WAYS(word, T)                                                                    \
    YOKE_ROUNDINGS(YOKE_FROM, YOKE_NAME(__##word##2, ), T)                                         \
    YOKE_ROUNDINGS(YOKE_TO, YOKE_NAME(__, 2##word), T)
YOKE_BOTH_WAYS(short, short)
YOKE_BOTH_WAYS(ushort, unsigned short)
YOKE_BOTH_WAYS(int, int)
YOKE_BOTH_WAYS(uint, unsigned)
YOKE_BOTH_WAYS(ll, long long)
YOKE_BOTH_WAYS(ull, unsigned long long)
YOKE_ROUNDINGS(YOKE_FROM, YOKE_NAME(__float2, ), float)
YOKE_FROM(YOKE_NAME(__float2, ), __yoke::ROUND_NEAREST, float)
YOKE_FROM(YOKE_NAME(__double2, ), __yoke::ROUND_NEAREST, double)
YOKE_TO(YOKE_NAME(__, 2char_rz), __yoke::ROUND_TO_ZERO, signed char)
YOKE_TO(YOKE_NAME(__, 2uchar_rz), __yoke::ROUND_TO_ZERO, unsigned char)

#define YOKE_FUNCTION(Result, name, parameters, ...)                                               \
    YOKE_LAZY Result name parameters {                                                             \
        return __VA_ARGS__;                                                                        \
    }
#define YOKE_1 (YOKE_ONE x)
#define YOKE_11 (YOKE_ONE x, YOKE_ONE y)
#define YOKE_111 (YOKE_ONE x, YOKE_ONE y, YOKE_ONE z)
#define YOKE_2 (YOKE_TWO a)
#define YOKE_22 (YOKE_TWO a, YOKE_TWO b)
#define YOKE_222 (YOKE_TWO a, YOKE_TWO b, YOKE_TWO c)

YOKE_FUNCTION(float, YOKE_NAME(__, 2float), YOKE_1, x)
YOKE_FUNCTION(short, YOKE_NAME(__, _as_short), YOKE_1, x.__x)
YOKE_FUNCTION(unsigned short, YOKE_NAME(__, _as_ushort), YOKE_1, x.__x)
YOKE_FUNCTION(YOKE_ONE, YOKE_NAME(__short_as_, ), (short x), YOKE_ONE_RAW{(unsigned short)x})
YOKE_FUNCTION(YOKE_ONE, YOKE_NAME(__ushort_as_, ), (unsigned short x), YOKE_ONE_RAW{x})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(make_, 2), YOKE_11, {x, y})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__halves2, 2), YOKE_11, {x, y})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__float2, 2_rn), (float x), {x, x})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__floats2, 2_rn), (float x, float y), {x, y})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__float22, 2_rn), (float2 a), {a.x, a.y})
YOKE_FUNCTION(float2, YOKE_NAME(__, 22float2), YOKE_2, {a.x, a.y})
YOKE_FUNCTION(float, __low2float, YOKE_2, a.x)
YOKE_FUNCTION(float, __high2float, YOKE_2, a.y)
YOKE_FUNCTION(YOKE_ONE, YOKE_NAME(__low2, ), YOKE_2, a.x)
YOKE_FUNCTION(YOKE_ONE, YOKE_NAME(__high2, ), YOKE_2, a.y)
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__low2, 2), YOKE_2, {a.x, a.x})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__high2, 2), YOKE_2, {a.y, a.y})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__lows2, 2), YOKE_22, {a.x, b.x})
YOKE_FUNCTION(YOKE_TWO, YOKE_NAME(__highs2, 2), YOKE_22, {a.y, b.y})
YOKE_FUNCTION(YOKE_TWO, __lowhigh2highlow, YOKE_2, {a.y, a.x})
#if YOKE_FRACTION == 10
YOKE_FUNCTION(YOKE_TWO, __half2half2, YOKE_1, {x, x})
#else
YOKE_FUNCTION(YOKE_TWO, __bfloat162bfloat162, YOKE_1, {x, x})
#endif

/* ---- Arithmetic: `one` is the function of numbers, and `two` that of pairs ---- */

#define YOKE_OF_ONE(one, two, result)                                                              \
    YOKE_FUNCTION(YOKE_ONE, one, YOKE_1, result)                                                   \
    YOKE_FUNCTION(YOKE_TWO, two, YOKE_2, {one(a.x), one(a.y)})
#define YOKE_OF_TWO(one, two, result)                                                              \
    YOKE_FUNCTION(YOKE_ONE, one, YOKE_11, result)                                                  \
    YOKE_FUNCTION(YOKE_TWO, two, YOKE_22, {one(a.x, b.x), one(a.y, b.y)})
#define YOKE_FUSED(suffix, result)                                                                 \
    YOKE_FUNCTION(YOKE_ONE, __hfma##suffix, YOKE_111, result)                                      \
    YOKE_FUNCTION(YOKE_TWO, __hfma2##suffix, YOKE_222,                                             \
                  {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})
#define YOKE_OPERATOR(sign, one, two)                                                              \
    YOKE_OF_TWO(one, two, double(x) sign double(y))                                                \
    YOKE_FUNCTION(YOKE_ONE, operator sign, YOKE_11, one(x, y))                                     \
    YOKE_FUNCTION(YOKE_TWO, operator sign, YOKE_22, two(a, b))                                     \
    YOKE_FUNCTION(YOKE_ONE &, operator sign##=, (YOKE_ONE & x, YOKE_ONE y), x = one(x, y))         \
    YOKE_FUNCTION(YOKE_TWO &, operator sign##=, (YOKE_TWO & a, YOKE_TWO b), a = two(a, b))
#define YOKE_SATURATING(sign, name)                                                                \
    YOKE_OPERATOR(sign, name, name##2)                                                             \
    YOKE_OF_TWO(name##_rn, name##2_rn, name(x, y))                                                 \
    YOKE_OF_TWO(name##_sat, name##2_sat, __saturatef(name(x, y)))

YOKE_SATURATING(+, __hadd)
YOKE_SATURATING(-, __hsub)
YOKE_SATURATING(*, __hmul)
YOKE_OPERATOR(/, __hdiv, __h2div)
YOKE_FUSED(, __yoke::fused_before_narrowing(x, y, z))
YOKE_FUSED(_sat, __saturatef(__hfma(x, y, z)))
YOKE_FUSED(_relu, float(__hfma(x, y, z)) < 0 ? YOKE_ONE(0) : __hfma(x, y, z))
YOKE_FUNCTION(YOKE_TWO, __hcmadd, YOKE_222,
              {__hfma(-float(a.y), b.y, __hfma(a.x, b.x, c.x)),
               __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})
YOKE_OF_ONE(__hneg, __hneg2, -float(x))
YOKE_OF_ONE(__habs, __habs2, fabsf(x))
YOKE_OF_TWO(__hmax, __hmax2, fmaxf(x, y))
YOKE_OF_TWO(__hmin, __hmin2, fminf(x, y))
YOKE_OF_TWO(__hmax_nan, __hmax2_nan,
            __builtin_isunordered(float(x), float(y)) ? x + y : __hmax(x, y))
YOKE_OF_TWO(__hmin_nan, __hmin2_nan,
            __builtin_isunordered(float(x), float(y)) ? x + y : __hmin(x, y))
YOKE_FUNCTION(YOKE_ONE, operator+, YOKE_1, x)
YOKE_FUNCTION(YOKE_TWO, operator+, YOKE_2, a)
YOKE_FUNCTION(YOKE_ONE, operator-, YOKE_1, __hneg(x))
YOKE_FUNCTION(YOKE_TWO, operator-, YOKE_2, __hneg2(a))

#define YOKE_STEP(twice, sign, T, ...)                                                             \
    YOKE_FUNCTION(T &, operator twice, (T & x), x = x sign T(__VA_ARGS__))                         \
    YOKE_LAZY T operator twice(T &x, int) {                                                        \
        const T before = x;                                                                        \
        twice x;                                                                                   \
        return before;                                                                             \
    }
YOKE_STEP(++, +, YOKE_ONE, 1)
YOKE_STEP(--, -, YOKE_ONE, 1)
YOKE_STEP(++, +, YOKE_TWO, 1, 1)
YOKE_STEP(--, -, YOKE_TWO, 1, 1)

#define YOKE_MATHS(name) YOKE_OF_ONE(h##name, h2##name, name##f(x))
/* clang-format off */
YOKE_MATHS(ceil) YOKE_MATHS(cos) YOKE_MATHS(exp) YOKE_MATHS(exp10) YOKE_MATHS(exp2)
YOKE_MATHS(floor) YOKE_MATHS(log) YOKE_MATHS(log10) YOKE_MATHS(log2) YOKE_MATHS(rint)
YOKE_MATHS(rsqrt) YOKE_MATHS(sin) YOKE_MATHS(sqrt) YOKE_MATHS(tanh) YOKE_MATHS(trunc)
    /* clang-format on */
    YOKE_OF_ONE(hrcp, h2rcp, 1 / float(x)) YOKE_OF_ONE(htanh_approx, h2tanh_approx, tanhf(x))

/* ---- Comparisons: those that end in u are also true of a NaN ---- */

#define YOKE_COMPARISON(name, result)                                                              \
    YOKE_FUNCTION(bool, __h##name, YOKE_11, result)                                                \
    YOKE_FUNCTION(YOKE_TWO, __h##name##2, YOKE_22, {__h##name(a.x, b.x), __h##name(a.y, b.y)})     \
    YOKE_FUNCTION(bool, __hb##name##2, YOKE_22, __h##name(a.x, b.x) && __h##name(a.y, b.y))        \
    YOKE_FUNCTION(unsigned, __h##name##2_mask, YOKE_22,                                            \
                  0xffffU * __h##name(a.x, b.x) | 0xffff0000U * __h##name(a.y, b.y))
#define YOKE_RELATION(sign, name, of_operator)                                                     \
    YOKE_COMPARISON(name, float(x) sign float(y) && !__builtin_isunordered(float(x), float(y)))    \
    YOKE_COMPARISON(name##u, float(x) sign float(y) || __builtin_isunordered(float(x), float(y)))  \
    YOKE_FUNCTION(bool, operator sign, YOKE_11, __h##of_operator(x, y))                            \
    YOKE_FUNCTION(bool, operator sign, YOKE_22, __hb##of_operator##2(a, b))
        YOKE_RELATION(==, eq, eq) YOKE_RELATION(!=, ne, neu) YOKE_RELATION(<, lt, lt)
            YOKE_RELATION(<=, le, le) YOKE_RELATION(>, gt, gt) YOKE_RELATION(>=, ge, ge)
                YOKE_FUNCTION(bool, __hisnan, YOKE_1, isnan(float(x)))
                    YOKE_FUNCTION(YOKE_TWO, __hisnan2, YOKE_2, {__hisnan(a.x), __hisnan(a.y)})
                        YOKE_FUNCTION(int, __hisinf, YOKE_1, __builtin_isinf_sign(float(x)))

                            YOKE_SHUFFLES(YOKE_ONE) YOKE_SHUFFLES(YOKE_TWO)
                                YOKE_ATOMIC_AS(atomicAdd, YOKE_ONE,
                                               swap_changed(address, value, __yoke::add))
                                    YOKE_ATOMIC_AS(atomicAdd, YOKE_TWO,
                                                   swap_changed(address, value, __yoke::add))
}

#undef YOKE_FRACTION
#undef YOKE_ONE
#undef YOKE_TWO
#undef YOKE_ONE_RAW
#undef YOKE_TWO_RAW
#undef YOKE_NAME
