/* Comes before the user's own code, so that ordinary C means the same in both languages. */

/* Both find pow(x, 0.5) ambiguous for a float x, and sqrt(i) for an integer i. CALL_1 and CALL_2
 * take the float function where the arguments add up to a float, and else the double one. */
#ifdef __OPENCL_VERSION__

#ifdef cl_khr_fp64
#define WIDEST double
#else
#define WIDEST float
#endif
#define DEFINE_1(name)                                                                             \
    FUNCTION float name##_narrow(float a) {                                                        \
        return name(a);                                                                            \
    }                                                                                              \
    FUNCTION WIDEST name##_wide(WIDEST a) {                                                        \
        return name(a);                                                                            \
    }
#define DEFINE_2(name)                                                                             \
    FUNCTION float name##_narrow(float a, float b) {                                               \
        return name(a, b);                                                                         \
    }                                                                                              \
    FUNCTION WIDEST name##_wide(WIDEST a, WIDEST b) {                                              \
        return name(a, b);                                                                         \
    }
#define IS_FLOAT(x) __builtin_types_compatible_p(__typeof__(x), float)
#define CALL_1(name, a) __builtin_choose_expr(IS_FLOAT(a), name##_narrow(a), name##_wide(a))
#define CALL_2(name, a, b)                                                                         \
    __builtin_choose_expr(IS_FLOAT((a) + (b)), name##_narrow(a, b), name##_wide(a, b))

/* clang-format off */
DEFINE_1(sqrt) DEFINE_1(exp) DEFINE_1(log) DEFINE_1(sin) DEFINE_1(cos) DEFINE_1(fabs)
DEFINE_2(pow) DEFINE_2(fmax) DEFINE_2(fmin) DEFINE_2(fmod) DEFINE_2(atan2) DEFINE_2(hypot)
DEFINE_2(copysign)
/* clang-format on */

#define sqrtf sqrt_narrow
#define expf exp_narrow
#define logf log_narrow
#define sinf sin_narrow
#define cosf cos_narrow
#define fabsf fabs_narrow
#define powf pow_narrow
#define fmaxf fmax_narrow
#define fminf fmin_narrow
#define fmodf fmod_narrow
#define atan2f atan2_narrow
#define hypotf hypot_narrow
#define copysignf copysign_narrow
#define tanf(a) tan((float)(a))
#define tanhf(a) tanh((float)(a))
#define expm1f(a) expm1((float)(a))
#define log1pf(a) log1p((float)(a))
#define erff(a) erf((float)(a))
#define floorf(a) floor((float)(a))
#define ceilf(a) ceil((float)(a))
#define roundf(a) round((float)(a))

#else

static __device__ float real_for(float);
template <typename V> static __device__ double real_for(V);
#define CALL_1(name, a) name((decltype(real_for(a)))(a))
#define CALL_2(name, a, b)                                                                         \
    name((decltype(real_for((a) + (b))))(a), (decltype(real_for((a) + (b))))(b))

#endif

#undef sqrt
#undef exp
#undef log
#undef sin
#undef cos
#undef fabs
#undef pow
#undef fmax
#undef fmin
#undef fmod
#undef atan2
#undef hypot
#undef copysign
#define sqrt(a) CALL_1(sqrt, a)
#define exp(a) CALL_1(exp, a)
#define log(a) CALL_1(log, a)
#define sin(a) CALL_1(sin, a)
#define cos(a) CALL_1(cos, a)
#define fabs(a) CALL_1(fabs, a)
#define pow(a, b) CALL_2(pow, a, b)
#define fmax(a, b) CALL_2(fmax, a, b)
#define fmin(a, b) CALL_2(fmin, a, b)
#define fmod(a, b) CALL_2(fmod, a, b)
#define atan2(a, b) CALL_2(atan2, a, b)
#define hypot(a, b) CALL_2(hypot, a, b)
#define copysign(a, b) CALL_2(copysign, a, b)

#undef min
#undef max
#undef abs
#define min(a, b) ((b) < (a) ? (b) : (a))
#define max(a, b) ((b) > (a) ? (b) : (a))
#define abs(a) ((a) <= 0 ? 0 - (a) : (a))
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_E
#define M_E 2.71828182845904523536
#endif
#define int8_t SIGNED_CHAR
#define int16_t short
#define int32_t int
#define int64_t long
#define uint8_t unsigned char
#define uint16_t unsigned short
#define uint32_t unsigned int
#define uint64_t unsigned long
