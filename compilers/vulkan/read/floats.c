/* The floating-point operations that take a few instructions. Vulkan's own division and square root
 * are less accurate than OpenCL asks, so they are corrected here. */
#include "reader.h"

#include <math.h>
#include <spirv/unified1/OpenCL.std.h>

value checked_float(unit *u, value number) {
    if (!is_float(type_of(u, number)))
        unit_refuse(u, "it computes with half, which is not translated for Vulkan; use vload_half "
                       "and vstore_half");
    return number;
}

static const vulkan_floats *traits_of(const unit *u, value number) {
    return type_of(u, number) == T_F32 ? &u->device->floats : &u->device->doubles;
}

static bool may_be_rough(const unit *u, value number) {
    return u->relaxed && type_of(u, number) == T_F32;
}

static value like(unit *u, value model, double number) {
    return float_constant(u, type_of(u, model), number);
}

static value times(unit *u, value x, double factor) {
    return op2(u, OP_FMUL, x, like(u, x, factor));
}

/* Newton's steps for the `guess` at which guess * factor is `target`, where `slope` is about
 * 1 / factor; with `factor` 0, for a square root. A step gains 22 bits or more, and with a fused
 * FMA the result is nearly always the correctly rounded one. A guess that is exact, infinite or NaN
 * stays as it is. */
static value refine(unit *u, value guess, value factor, value target, value slope) {
    for (int steps = type_of(u, guess) == T_F32 ? 1 : 2; steps--;) {
        value error = op3(u, OP_FMA, guess, factor ? factor : guess, op1(u, OP_FNEG, target));
        value better = op3(u, OP_FMA, op1(u, OP_FNEG, error), slope, guess);
        value is_inexact = op2(u, OP_FLT, like(u, guess, 0), op1(u, OP_FABS, error));
        value is_finite = op2(u, OP_FLT, op1(u, OP_FABS, better), like(u, guess, INFINITY));
        guess = choose(u, op2(u, OP_AND, is_inexact, is_finite), better, guess);
    }
    return guess;
}

value divide_floats(unit *u, value x, value y) {
    if (traits_of(u, x)->divides_exactly || may_be_rough(u, x))
        return op2(u, OP_FDIV, x, y);
    /* 1 / y must be a normal number. */
    bool is_single = type_of(u, y) == T_F32;
    value size = op1(u, OP_FABS, y), scale = like(u, y, 1);
    scale = choose(u, op2(u, OP_FLT, like(u, y, is_single ? 0x1p126 : 0x1p1022), size),
                   like(u, y, 0.25), scale);
    if (traits_of(u, y)->keeps_denormals || !is_single)
        scale = choose(u, op2(u, OP_FLT, size, like(u, y, is_single ? 0x1p-126 : 0x1p-1022)),
                       like(u, y, is_single ? 0x1p24 : 0x1p53), scale);
    x = op2(u, OP_FMUL, x, scale);
    y = op2(u, OP_FMUL, y, scale);
    value inverse = op2(u, OP_FDIV, like(u, y, 1), y);
    return refine(u, op2(u, OP_FMUL, x, inverse), y, x, inverse);
}

static value square_root(unit *u, value x) {
    if (traits_of(u, x)->roots_exactly || may_be_rough(u, x))
        return op1(u, OP_SQRT, x);
    value inverse = op1(u, OP_RSQRT, x);
    return refine(u, op1(u, OP_SQRT, x), 0, x, times(u, inverse, 0.5));
}

static value with_sign_of(unit *u, value size, value sign) {
    scalar type = type_of(u, size);
    uint64_t sign_bit = 1ULL << (bits_of(type) - 1);
    return from_bits(u, type,
                     op2(u, OP_OR, op2k(u, OP_AND, to_bits(u, size), ~sign_bit),
                         op2k(u, OP_AND, to_bits(u, sign), sign_bit)));
}

/* The hardware's own, which have floats alone. */
static value native_function(unit *u, uint32_t which, value x, value y) {
    switch (which) {
    case OpenCLstd_Native_sin:
        return op1(u, OP_SIN, x);
    case OpenCLstd_Native_cos:
        return op1(u, OP_COS, x);
    case OpenCLstd_Native_tan:
        return op2(u, OP_FDIV, op1(u, OP_SIN, x), op1(u, OP_COS, x));
    case OpenCLstd_Native_exp:
        return op1(u, OP_EXP2, times(u, x, M_LOG2E));
    case OpenCLstd_Native_exp2:
        return op1(u, OP_EXP2, x);
    case OpenCLstd_Native_exp10:
        return op1(u, OP_EXP2, times(u, x, M_LN10 * M_LOG2E));
    case OpenCLstd_Native_log:
        return times(u, op1(u, OP_LOG2, x), M_LN2);
    case OpenCLstd_Native_log2:
        return op1(u, OP_LOG2, x);
    case OpenCLstd_Native_log10:
        return times(u, op1(u, OP_LOG2, x), M_LN2 * M_LOG10E);
    case OpenCLstd_Native_powr:
        return op1(u, OP_EXP2, op2(u, OP_FMUL, y, op1(u, OP_LOG2, x)));
    case OpenCLstd_Native_divide:
        return op2(u, OP_FDIV, x, y);
    case OpenCLstd_Native_recip:
        return op2(u, OP_FDIV, like(u, x, 1), x);
    case OpenCLstd_Native_sqrt:
        return op1(u, OP_SQRT, x);
    case OpenCLstd_Native_rsqrt:
    case OpenCLstd_Half_rsqrt:
    case OpenCLstd_Rsqrt:
        return op1(u, OP_RSQRT, x);
    default:
        return 0;
    }
}

/* The function that -cl-fast-relaxed-math lets stand in for another. */
static uint32_t relaxed_form(uint32_t which) {
#define NATIVE(Name, name) [OpenCLstd_##Name] = OpenCLstd_Native_##name
    static const uint8_t forms[] = {NATIVE(Sin, sin),  NATIVE(Cos, cos),   NATIVE(Tan, tan),
                                    NATIVE(Exp, exp),  NATIVE(Exp2, exp2), NATIVE(Exp10, exp10),
                                    NATIVE(Log, log),  NATIVE(Log2, log2), NATIVE(Log10, log10),
                                    NATIVE(Powr, powr)};
    return which < sizeof forms && forms[which] ? forms[which] : which;
}

value float_function(unit *u, uint32_t which, const value args[3]) {
    static const operation plain[] = {
        [OpenCLstd_Fabs] = OP_FABS,        [OpenCLstd_Floor] = OP_FLOOR,
        [OpenCLstd_Ceil] = OP_CEIL,        [OpenCLstd_Trunc] = OP_TRUNC,
        [OpenCLstd_Rint] = OP_RINT,        [OpenCLstd_Mad] = OP_FMA,
        [OpenCLstd_Fmin] = OP_FMIN,        [OpenCLstd_Fmax] = OP_FMAX,
        [OpenCLstd_FMin_common] = OP_FMIN, [OpenCLstd_FMax_common] = OP_FMAX};
    value x = checked_float(u, args[0]), y = args[1], z = args[2];
    if (which < sizeof plain / sizeof *plain && plain[which])
        return op3(u, plain[which], x, y, z);
    value native = type_of(u, x) == T_F32
                       ? native_function(u, u->relaxed ? relaxed_form(which) : which, x, y)
                       : 0;
    if (native)
        return native;
    switch (which) {
    case OpenCLstd_Fma:
        return traits_of(u, x)->fuses || u->relaxed ? op3(u, OP_FMA, x, y, z) : 0;
    case OpenCLstd_FClamp:
        return op2(u, OP_FMIN, op2(u, OP_FMAX, x, y), z);
    case OpenCLstd_Copysign:
        return with_sign_of(u, x, y);
    case OpenCLstd_Sqrt:
    case OpenCLstd_Half_sqrt:
    case OpenCLstd_Native_sqrt:
        return square_root(u, x);
    case OpenCLstd_Rsqrt:
    case OpenCLstd_Native_rsqrt:
        return divide_floats(u, like(u, x, 1), square_root(u, x));
    case OpenCLstd_Half_divide:
    case OpenCLstd_Native_divide:
        return divide_floats(u, x, y);
    case OpenCLstd_Half_recip:
    case OpenCLstd_Native_recip:
        return divide_floats(u, like(u, x, 1), x);
    default:
        return 0;
    }
}
