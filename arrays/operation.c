#include "operation.h"

#define ANY(code) code, code, code, code
/* A function of C's maths library, and the same with a complex form in kernels/complex.cl. */
#define MATHS(name, function)                                                                      \
    {                                                                                              \
        name, 1, TYPING_REAL, {                                                                    \
            NULL, NULL, function "($0)", NULL                                                      \
        }                                                                                          \
    }
#define MATHS_2(name)                                                                              \
    {                                                                                              \
        name, 2, TYPING_REAL, {                                                                    \
            NULL, NULL, name "($0, $1)", NULL                                                      \
        }                                                                                          \
    }
#define ANALYTIC(name)                                                                             \
    {                                                                                              \
        name, 1, TYPING_REAL, {                                                                    \
            NULL, NULL, name "($0)", ""                                                            \
        }                                                                                          \
    }
#define ROUNDING(name, function, complex)                                                          \
    {                                                                                              \
        name, 1, TYPING_SAME, {                                                                    \
            "$0", "$0", function "($0)", complex                                                   \
        }                                                                                          \
    }
#define INFIX(symbol) "$0 " symbol " $1"
#define ORDER(name, symbol)                                                                        \
    { name, 2, TYPING_TEST, {INFIX(symbol), INFIX(symbol), INFIX(symbol), NULL}, symbol }
#define BITWISE(name, symbol)                                                                      \
    { name, 2, TYPING_SAME, {INFIX(symbol), INFIX(symbol)}, symbol }
#define LOGICAL(name, symbol)                                                                      \
    { name, 2, TYPING_LOGICAL, {INFIX(symbol)}, symbol }

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
static const operation operations[] = {
    [YOKE_OP_ABS] = {"abs", 1, TYPING_PART, {"$0", "", "fabs($0)", "hypot($0.x, $0.y)"}},
    [YOKE_OP_ACOS] = ANALYTIC("acos"),
    [YOKE_OP_ACOSH] = ANALYTIC("acosh"),
    [YOKE_OP_ASIN] = ANALYTIC("asin"),
    [YOKE_OP_ASINH] = ANALYTIC("asinh"),
    [YOKE_OP_ATAN] = ANALYTIC("atan"),
    [YOKE_OP_ATANH] = ANALYTIC("atanh"),
    [YOKE_OP_BITWISE_INVERT] = {"bitwise_invert", 1, TYPING_SAME, {"!$0", "~$0"}},
    [YOKE_OP_CEIL] = ROUNDING("ceil", "ceil", NULL),
    [YOKE_OP_CONJ] = {"conj", 1, TYPING_SAME, {"$0", "$0", "$0", ""}},
    [YOKE_OP_COS] = ANALYTIC("cos"),
    [YOKE_OP_COSH] = ANALYTIC("cosh"),
    [YOKE_OP_EXP] = ANALYTIC("exp"),
    [YOKE_OP_EXPM1] = ANALYTIC("expm1"),
    [YOKE_OP_FLOOR] = ROUNDING("floor", "floor", NULL),
    [YOKE_OP_IMAG] = {"imag", 1, TYPING_PART, {"0", "0", "0", "$0.y"}},
    [YOKE_OP_ISFINITE] = {"isfinite", 1, TYPING_TEST,
                          {"1", "1", "!!isfinite($0)", "isfinite($0.x) && isfinite($0.y)"}},
    [YOKE_OP_ISINF] = {"isinf", 1, TYPING_TEST,
                       {"0", "0", "!!isinf($0)", "isinf($0.x) || isinf($0.y)"}},
    [YOKE_OP_ISNAN] = {"isnan", 1, TYPING_TEST,
                       {"0", "0", "$0 != $0", "$0.x != $0.x || $0.y != $0.y"}},
    [YOKE_OP_LOG] = ANALYTIC("log"),
    [YOKE_OP_LOG10] = ANALYTIC("log10"),
    [YOKE_OP_LOG1P] = ANALYTIC("log1p"),
    [YOKE_OP_LOG2] = ANALYTIC("log2"),
    [YOKE_OP_LOGICAL_NOT] = {"logical_not", 1, TYPING_LOGICAL, {"!$0"}},
    [YOKE_OP_NEGATIVE] = {"negative", 1, TYPING_SAME, {NULL, "", "-$0", ""}},
    [YOKE_OP_POSITIVE] = {"positive", 1, TYPING_SAME, {NULL, "$0", "$0", "$0"}},
    [YOKE_OP_REAL] = {"real", 1, TYPING_PART, {"$0", "$0", "$0", "$0.x"}},
    [YOKE_OP_RECIPROCAL] = {"reciprocal", 1, TYPING_REAL, {NULL, NULL, "1 / $0", ""}},
    [YOKE_OP_ROUND] = ROUNDING("round", "rint", ""),
    [YOKE_OP_SIGN] = {"sign", 1, TYPING_SAME, {NULL, "($0 > 0) - ($0 < 0)", "", ""}},
    [YOKE_OP_SIGNBIT] = {"signbit", 1, TYPING_TEST, {"0", "$0 < 0", "!!signbit($0)"}},
    [YOKE_OP_SIN] = ANALYTIC("sin"),
    [YOKE_OP_SINH] = ANALYTIC("sinh"),
    [YOKE_OP_SQRT] = ANALYTIC("sqrt"),
    [YOKE_OP_SQUARE] = {"square", 1, TYPING_SAME, {"$0", "", "$0 * $0", ""}},
    [YOKE_OP_TAN] = ANALYTIC("tan"),
    [YOKE_OP_TANH] = ANALYTIC("tanh"),
    [YOKE_OP_TRUNC] = ROUNDING("trunc", "trunc", NULL),

    [YOKE_OP_ADD] = {"add", 2, TYPING_SAME, {"$0 | $1", "", "$0 + $1", ""}, "+"},
    [YOKE_OP_ATAN2] = MATHS_2("atan2"),
    [YOKE_OP_BITWISE_AND] = BITWISE("bitwise_and", "&"),
    [YOKE_OP_BITWISE_LEFT_SHIFT] = {"bitwise_left_shift", 2, TYPING_SAME, {NULL, ""}, "<<"},
    [YOKE_OP_BITWISE_OR] = BITWISE("bitwise_or", "|"),
    [YOKE_OP_BITWISE_RIGHT_SHIFT] = {"bitwise_right_shift", 2, TYPING_SAME, {NULL, ""}, ">>"},
    [YOKE_OP_BITWISE_XOR] = BITWISE("bitwise_xor", "^"),
    [YOKE_OP_COPYSIGN] = MATHS_2("copysign"),
    [YOKE_OP_DIVIDE] = {"divide", 2, TYPING_REAL, {NULL, NULL, "$0 / $1", ""}, "/"},
    [YOKE_OP_EQUAL] = {"equal", 2, TYPING_TEST,
                       {"$0 == $1", "$0 == $1", "$0 == $1", "$0.x == $1.x && $0.y == $1.y"}, "=="},
    [YOKE_OP_FLOOR_DIVIDE] = {"floor_divide", 2, TYPING_SAME, {NULL, "", ""}, "//"},
    [YOKE_OP_GREATER] = ORDER("greater", ">"),
    [YOKE_OP_GREATER_EQUAL] = ORDER("greater_equal", ">="),
    [YOKE_OP_HYPOT] = MATHS_2("hypot"),
    [YOKE_OP_LESS] = ORDER("less", "<"),
    [YOKE_OP_LESS_EQUAL] = ORDER("less_equal", "<="),
    [YOKE_OP_LOGADDEXP] = {"logaddexp", 2, TYPING_REAL, {NULL, NULL, ""}},
    [YOKE_OP_LOGICAL_AND] = LOGICAL("logical_and", "&"),
    [YOKE_OP_LOGICAL_OR] = LOGICAL("logical_or", "|"),
    [YOKE_OP_LOGICAL_XOR] = LOGICAL("logical_xor", "^"),
    [YOKE_OP_MAXIMUM] = {"maximum", 2, TYPING_SAME, {"$0 | $1", "", ""}},
    [YOKE_OP_MINIMUM] = {"minimum", 2, TYPING_SAME, {"$0 & $1", "", ""}},
    [YOKE_OP_MULTIPLY] = {"multiply", 2, TYPING_SAME, {"$0 & $1", "", "$0 * $1", ""}, "*"},
    [YOKE_OP_NEXTAFTER] = MATHS_2("nextafter"),
    [YOKE_OP_NOT_EQUAL] = {"not_equal", 2, TYPING_TEST,
                           {"$0 != $1", "$0 != $1", "$0 != $1", "$0.x != $1.x || $0.y != $1.y"},
                           "!="},
    [YOKE_OP_POW] = {"pow", 2, TYPING_SAME, {NULL, "", "pow($0, $1)", ""}, "**"},
    [YOKE_OP_REMAINDER] = {"remainder", 2, TYPING_SAME, {NULL, "", ""}, "%"},
    [YOKE_OP_SUBTRACT] = {"subtract", 2, TYPING_SAME, {NULL, "", "$0 - $1", ""}, "-"},

    [YOKE_OP_CLIP] = {"clip", 3, TYPING_OWN},
    [YOKE_OP_WHERE] = {"where", 3, TYPING_OWN, {ANY("$0 ? $1 : $2")}},

    [YOKE_OP_ANGLE] = {"angle", 1, TYPING_OWN,
                       {NULL, NULL, "atan2(($T)0, $0)", "atan2($0.y, $0.x)"}},
    [YOKE_OP_CBRT] = MATHS("cbrt", "cbrt"),
    [YOKE_OP_ERF] = MATHS("erf", "erf"),
    [YOKE_OP_ERFC] = MATHS("erfc", "erfc"),
    [YOKE_OP_EXP2] = MATHS("exp2", "exp2"),
    [YOKE_OP_GAMMA] = MATHS("gamma", "tgamma"),
    [YOKE_OP_LGAMMA] = MATHS("lgamma", "lgamma"),
    [YOKE_OP_ROUND_AWAY] = ROUNDING("round_away", "round", "complex_$t(round($0.x), round($0.y))"),
    [YOKE_OP_COMPLEX] = {"complex", 2, TYPING_OWN, {NULL, NULL, "complex_$t($0, $1)"}},
    [YOKE_OP_FMAX] = {"fmax", 2, TYPING_SAME,
                      {"$0 | $1", "maximum_$s($0, $1)", "$0 > $1 || $1 != $1 ? $0 : $1"}},
    [YOKE_OP_FMIN] = {"fmin", 2, TYPING_SAME,
                      {"$0 & $1", "minimum_$s($0, $1)", "$0 < $1 || $1 != $1 ? $0 : $1"}},
    [YOKE_OP_FMOD] = {"fmod", 2, TYPING_SAME, {NULL, "", "fmod($0, $1)"}},
};

static const operation saturated[] = {
    [YOKE_OP_ABS] = {"saturated_abs", 1, TYPING_SAME, {NULL, ""}},
    [YOKE_OP_NEGATIVE] = {"saturated_negative", 1, TYPING_SAME, {NULL, ""}},
    [YOKE_OP_SQUARE] = {"square", 1, TYPING_SAME, {NULL, "saturated_multiply_$s($0, $0)"}},
    [YOKE_OP_ADD] = {"saturated_add", 2, TYPING_SAME, {NULL, ""}, "+"},
    [YOKE_OP_DIVIDE] = {"saturated_divide", 2, TYPING_SAME, {NULL, ""}, "/"},
    [YOKE_OP_MULTIPLY] = {"saturated_multiply", 2, TYPING_SAME, {NULL, ""}, "*"},
    [YOKE_OP_POW] = {"saturated_pow", 2, TYPING_SAME, {NULL, ""}, "**"},
    [YOKE_OP_SUBTRACT] = {"saturated_subtract", 2, TYPING_SAME, {NULL, ""}, "-"},
};

/* A real number that is out of range is undefined in C, and differs between devices. */
#define REAL_TO_INTEGER(value)                                                                     \
    "$0 != $0 ? 0 : $0 <= ($S)$L ? $L : $0 >= ($S)$M ? $M : ($T)" value
#define CONVERSION(...) {"convert", 1, TYPING_OWN, {__VA_ARGS__}}

static const operation to_bool = CONVERSION("$0", "$0 != 0", "$0 != 0", "$0.x != 0 || $0.y != 0");
static const operation to_integer = CONVERSION("$0", "($T)$0", REAL_TO_INTEGER("$0"));
static const operation to_saturated = CONVERSION(
    "$0", "$0 < 0 ? ((long)$0 < (long)$L ? $L : ($T)$0) : (unsigned long)$0 > $M ? $M : ($T)$0",
    REAL_TO_INTEGER("round($0)"));
static const operation to_real = CONVERSION("($T)$0", "($T)$0", "($T)$0");
static const operation to_complex = CONVERSION(
    "complex_$t(($P)$0, 0)", "complex_$t(($P)$0, 0)", "complex_$t(($P)$0, 0)",
    "complex_$t(($P)$0.x, ($P)$0.y)");

const operation operation_number = {"number"}, operation_counter = {"counter"};
const operation operation_lost = {"lost"};
const operation operation_copy = {"copy", 1, TYPING_SAME, {ANY("$0")}};
const operation operation_offset = {
    "index", 3, TYPING_OWN,
    {NULL, "$0 < -$1 || $0 >= $1 ? -(1L << 57) : ($0 + ($0 < 0) * $1) * $2"}};
const operation operation_gather = {
    "take", 2, TYPING_OWN, {NULL, "$0[$1 < 0 ? 0 : $1]"}, NULL, true};
const operation operation_search = {
    "search", 4, TYPING_OWN, {ANY("search_$s($0, $1, $3, $2)")}, NULL, true};
/* clang-format on */

const operation *operation_for(yoke_op op) {
    return op > 0 && op < sizeof operations / sizeof *operations ? &operations[op] : NULL;
}

const operation *operation_saturated(yoke_op op) {
    return op < sizeof saturated / sizeof *saturated && saturated[op].name ? &saturated[op] : NULL;
}

const operation *operation_conversion(yoke_type from, yoke_type to, bool saturate) {
    if (from == to)
        return &operation_copy;
    const operation *const by_kind[KINDS] = {&to_bool, saturate ? &to_saturated : &to_integer,
                                             &to_real, &to_complex};
    return by_kind[kind_of(to)];
}

const char *yoke_op_name(yoke_op op) {
    return operation_for(op) ? operations[op].name : NULL;
}

size_t yoke_op_arity(yoke_op op) {
    return operation_for(op) ? operations[op].arity : 0;
}
