/* Intrinsics on floating-point numbers: fast functions, chosen roundings and conversions. */
namespace __yoke {

/* The optimiser can neither fold what passes through here, nor fuse it with another operation. */
template <class T> YOKE_INLINE T opaque(T x) {
#ifdef __x86_64__
    asm volatile("" : "+xr"(x));
#else
    asm volatile("" : "+wr"(x));
#endif
    return x;
}

YOKE_RUNTIME void set_rounding(rounding mode) {
    worker->services->set_rounding(mode);
}

template <class Operation, class... T>
YOKE_INLINE auto rounded(rounding mode, Operation operation, T... x) {
    if (mode != ROUND_NEAREST)
        set_rounding(mode);
    const auto result = opaque(operation(opaque(x)...));
    if (mode != ROUND_NEAREST)
        set_rounding(ROUND_NEAREST);
    return result;
}

/* As on a GPU, a value out of range gives the nearest integer that there is. A NaN gives 0, but
 * only the top bit if either type has 64 bits. */
template <class Integer, class Real> YOKE_INLINE Integer to_integer(Real x, rounding mode) {
    if (x != x)
        return sizeof(Integer) == 8 || sizeof(Real) == 8
                   ? Integer(1ULL << (8 * sizeof(Integer) - 1))
                   : 0;
    const Real whole = mode == ROUND_NEAREST ? rint(x)
                       : mode == ROUND_UP    ? ceil(x)
                       : mode == ROUND_DOWN  ? floor(x)
                                             : x;
    return whole <= Real(lowest<Integer>)    ? lowest<Integer>
           : whole >= Real(highest<Integer>) ? highest<Integer>
                                             : Integer(whole);
}

} // namespace __yoke

#define YOKE_EACH_ROUNDING(define, name, ...)                                                      \
    define(name##_rn, __yoke::ROUND_NEAREST, __VA_ARGS__)                                          \
        define(name##_rz, __yoke::ROUND_TO_ZERO, __VA_ARGS__)                                      \
            define(name##_ru, __yoke::ROUND_UP, __VA_ARGS__)                                       \
                define(name##_rd, __yoke::ROUND_DOWN, __VA_ARGS__)

namespace __yoke {
#define YOKE_OPERATION(name, parameters, result)                                                   \
    constexpr struct {                                                                             \
        template <class T> YOKE_INLINE T operator() parameters const {                             \
            return result;                                                                         \
        }                                                                                          \
    } name = {};
YOKE_OPERATION(add, (T x, T y), x + y)
YOKE_OPERATION(subtract, (T x, T y), x - y)
YOKE_OPERATION(multiply, (T x, T y), x *y)
YOKE_OPERATION(divide, (T x, T y), x / y)
YOKE_OPERATION(multiply_add, (T x, T y, T z), fma(x, y, z))
YOKE_OPERATION(reciprocal, (T x), 1 / x)
YOKE_OPERATION(square_root, (T x), sqrt(x))

template <class To> struct convert {
    template <class T> YOKE_INLINE To operator()(T x) const {
        return To(x);
    }
};
} // namespace __yoke

#define YOKE_ROUNDED1(name, mode, T, operation)                                                    \
    template <int = 0> auto name(T x) {                                                            \
        return __yoke::rounded(mode, __yoke::operation, x);                                        \
    }
#define YOKE_ROUNDED2(name, mode, T, operation)                                                    \
    template <int = 0> T name(T x, T y) {                                                          \
        return __yoke::rounded(mode, __yoke::operation, x, y);                                     \
    }
#define YOKE_ROUNDED3(name, mode, T, operation)                                                    \
    template <int = 0> T name(T x, T y, T z) {                                                     \
        return __yoke::rounded(mode, __yoke::operation, x, y, z);                                  \
    }
#define YOKE_ARITHMETIC(prefix, T)                                                                 \
    YOKE_EACH_ROUNDING(YOKE_ROUNDED2, prefix##add, T, add)                                         \
    YOKE_EACH_ROUNDING(YOKE_ROUNDED2, prefix##sub, T, subtract)                                    \
    YOKE_EACH_ROUNDING(YOKE_ROUNDED2, prefix##mul, T, multiply)                                    \
    YOKE_EACH_ROUNDING(YOKE_ROUNDED2, prefix##div, T, divide)                                      \
    YOKE_EACH_ROUNDING(YOKE_ROUNDED1, prefix##rcp, T, reciprocal)                                  \
    YOKE_EACH_ROUNDING(YOKE_ROUNDED1, prefix##sqrt, T, square_root)
YOKE_ARITHMETIC(__f, float)
YOKE_ARITHMETIC(__d, double)
YOKE_EACH_ROUNDING(YOKE_ROUNDED3, __fmaf, float, multiply_add)
YOKE_EACH_ROUNDING(YOKE_ROUNDED3, __fmaf_ieee, float, multiply_add)
YOKE_EACH_ROUNDING(YOKE_ROUNDED3, __fma, double, multiply_add)

YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __double2float, double, convert<float>())
YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __int2float, int, convert<float>())
YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __uint2float, unsigned, convert<float>())
YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __ll2float, long long, convert<float>())
YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __ull2float, unsigned long long, convert<float>())
YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __ll2double, long long, convert<double>())
YOKE_EACH_ROUNDING(YOKE_ROUNDED1, __ull2double, unsigned long long, convert<double>())

#define YOKE_TO_INTEGER(name, mode, Integer, Real)                                                 \
    template <int = 0> Integer name(Real x) {                                                      \
        return __yoke::to_integer<Integer>(x, mode);                                               \
    }
#define YOKE_TO_INTEGERS(Real)                                                                     \
    YOKE_EACH_ROUNDING(YOKE_TO_INTEGER, __##Real##2int, int, Real)                                 \
    YOKE_EACH_ROUNDING(YOKE_TO_INTEGER, __##Real##2uint, unsigned, Real)                           \
    YOKE_EACH_ROUNDING(YOKE_TO_INTEGER, __##Real##2ll, long long, Real)                            \
    YOKE_EACH_ROUNDING(YOKE_TO_INTEGER, __##Real##2ull, unsigned long long, Real)
YOKE_TO_INTEGERS(float)
YOKE_TO_INTEGERS(double)

#define YOKE_UNARY(Result, name, T, result)                                                        \
    inline Result name(T x) {                                                                      \
        return result;                                                                             \
    }

/* Unlike the C library's, these saturate. */
#define YOKE_TO_WHOLE(T, name, whole)                                                              \
    YOKE_UNARY(T, name, double, __yoke::to_integer<T>(whole(x), __yoke::ROUND_TO_ZERO))            \
    YOKE_UNARY(T, name##f, float, name(double(x)))
YOKE_TO_WHOLE(long, lrint, rint)
YOKE_TO_WHOLE(long, lround, round)
YOKE_TO_WHOLE(long long, llrint, rint)
YOKE_TO_WHOLE(long long, llround, round)

YOKE_UNARY(double, __int2double_rn, int, x)
YOKE_UNARY(double, __uint2double_rn, unsigned, x)
YOKE_UNARY(int, __float_as_int, float, __yoke::bits_as<int>(x))
YOKE_UNARY(unsigned, __float_as_uint, float, __yoke::bits_as<unsigned>(x))
YOKE_UNARY(float, __int_as_float, int, __yoke::bits_as<float>(x))
YOKE_UNARY(float, __uint_as_float, unsigned, __yoke::bits_as<float>(x))
YOKE_UNARY(long long, __double_as_longlong, double, __yoke::bits_as<long long>(x))
YOKE_UNARY(double, __longlong_as_double, long long, __yoke::bits_as<double>(x))
YOKE_UNARY(int, __double2hiint, double, int(__double_as_longlong(x) >> 32))
YOKE_UNARY(int, __double2loint, double, int(__double_as_longlong(x)))

inline double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

/* The GPU's fast approximations are as exact here as the ordinary functions. */
YOKE_UNARY(float, __sinf, float, sinf(x))
YOKE_UNARY(float, __cosf, float, cosf(x))
YOKE_UNARY(float, __tanf, float, tanf(x))
YOKE_UNARY(float, __tanhf, float, tanhf(x))
YOKE_UNARY(float, __expf, float, expf(x))
YOKE_UNARY(float, __exp10f, float, exp10f(x))
YOKE_UNARY(float, __logf, float, logf(x))
YOKE_UNARY(float, __log2f, float, log2f(x))
YOKE_UNARY(float, __log10f, float, log10f(x))
YOKE_UNARY(float, __frsqrt_rn, float, rsqrt(double(x)))
YOKE_UNARY(float, __saturatef, float, x >= 1 ? 1 : x > 0 ? x : 0)

/* As on a GPU, a negative base gives a NaN. */
inline float __powf(float x, float y) {
    return exp2(y * log2(double(x)));
}
inline float __fdividef(float x, float y) {
    return x / y;
}
YOKE_INLINE void __sincosf(float x, float *sine, float *cosine) {
    sincosf(x, sine, cosine);
}
