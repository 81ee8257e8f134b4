/* gpuArray's element-wise functions and operators, by Octave's rules for classes. Octave itself
 * tells the class of each result, and whether the call is allowed: the function is first tried on
 * 1x1 matrices. */
#include "binding.h"

#include <math.h>
#include <stdio.h>

/* What is known of the sign of a result. Knowing it spares sqrt and log a look at the data. */
typedef enum sign_rule { ANY_SIGN, NEVER_NEGATIVE, NOT_IF_NO_OPERAND_IS } sign_rule;

/* Where a function of a real number has no real result. */
typedef enum domain { ALL_REALS, FROM_ZERO, FROM_MINUS_ONE, FROM_ONE, WITHIN_ONE } domain;

typedef struct function {
    const char *name;
    yoke_op op;
    sign_rule sign;
    domain real_for;
} function;

/* clang-format off */
static const function functions[] = {
    {"plus", YOKE_OP_ADD, NOT_IF_NO_OPERAND_IS, ALL_REALS},
    {"minus", YOKE_OP_SUBTRACT, ANY_SIGN, ALL_REALS},
    {"times", YOKE_OP_MULTIPLY, NOT_IF_NO_OPERAND_IS, ALL_REALS},
    {"rdivide", YOKE_OP_DIVIDE, NOT_IF_NO_OPERAND_IS, ALL_REALS},
    {"power", YOKE_OP_POW, ANY_SIGN, FROM_ZERO},
    {"uminus", YOKE_OP_NEGATIVE, ANY_SIGN, ALL_REALS},
    {"uplus", YOKE_OP_POSITIVE, NOT_IF_NO_OPERAND_IS, ALL_REALS},
    {"max", YOKE_OP_FMAX, NOT_IF_NO_OPERAND_IS, ALL_REALS},
    {"min", YOKE_OP_FMIN, NOT_IF_NO_OPERAND_IS, ALL_REALS},
    {"abs", YOKE_OP_ABS, NEVER_NEGATIVE, ALL_REALS},
    {"exp", YOKE_OP_EXP, NEVER_NEGATIVE, ALL_REALS},
    {"hypot", YOKE_OP_HYPOT, NEVER_NEGATIVE, ALL_REALS},
    {"sqrt", YOKE_OP_SQRT, NOT_IF_NO_OPERAND_IS, FROM_ZERO},
    {"log", YOKE_OP_LOG, ANY_SIGN, FROM_ZERO},
    {"log2", YOKE_OP_LOG2, ANY_SIGN, FROM_ZERO},
    {"log10", YOKE_OP_LOG10, ANY_SIGN, FROM_ZERO},
    {"log1p", YOKE_OP_LOG1P, NOT_IF_NO_OPERAND_IS, FROM_MINUS_ONE},
    {"acosh", YOKE_OP_ACOSH, NEVER_NEGATIVE, FROM_ONE},
    {"acos", YOKE_OP_ACOS, NEVER_NEGATIVE, WITHIN_ONE},
    {"asin", YOKE_OP_ASIN, ANY_SIGN, WITHIN_ONE},
    {"atanh", YOKE_OP_ATANH, ANY_SIGN, WITHIN_ONE},
#define PLAIN(name, op) {name, YOKE_OP_##op, ANY_SIGN, ALL_REALS}
    PLAIN("eq", EQUAL), PLAIN("ne", NOT_EQUAL), PLAIN("lt", LESS), PLAIN("le", LESS_EQUAL),
    PLAIN("gt", GREATER), PLAIN("ge", GREATER_EQUAL), PLAIN("and", LOGICAL_AND),
    PLAIN("or", LOGICAL_OR), PLAIN("xor", LOGICAL_XOR), PLAIN("not", LOGICAL_NOT),
    PLAIN("isnan", ISNAN), PLAIN("isinf", ISINF), PLAIN("isfinite", ISFINITE),
    PLAIN("signbit", SIGNBIT), PLAIN("sin", SIN), PLAIN("cos", COS), PLAIN("tan", TAN),
    PLAIN("atan", ATAN), PLAIN("sinh", SINH), PLAIN("cosh", COSH), PLAIN("tanh", TANH),
    PLAIN("asinh", ASINH), PLAIN("atan2", ATAN2), PLAIN("expm1", EXPM1), PLAIN("cbrt", CBRT),
    PLAIN("erf", ERF), PLAIN("erfc", ERFC), PLAIN("ceil", CEIL), PLAIN("floor", FLOOR),
    PLAIN("fix", TRUNC), PLAIN("round", ROUND_AWAY), PLAIN("roundb", ROUND), PLAIN("sign", SIGN),
    PLAIN("real", REAL), PLAIN("imag", IMAG), PLAIN("conj", CONJ), PLAIN("arg", ANGLE),
    PLAIN("angle", ANGLE), PLAIN("complex", COMPLEX), PLAIN("gamma", GAMMA),
    PLAIN("lgamma", LGAMMA), PLAIN("mod", REMAINDER), PLAIN("rem", FMOD),
    PLAIN("bitand", BITWISE_AND), PLAIN("bitor", BITWISE_OR), PLAIN("bitxor", BITWISE_XOR)};
/* clang-format on */

typedef struct operand {
    yoke_array *array; /* NULL for one real double on the host, which is `number` */
    double number;
    yoke_type type;
    bool is_nonnegative;
} operand;

static const function *function_named(const mxArray *value) {
    const char *name = text_of(value, "a function's name");
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    refuse("%s is no element-wise function", name);
}

/* The gpuArrays are looked up first, so that a matrix goes to their device. */
static void read_operands(const mxArray *const *values, size_t count, operand *operands) {
    for (size_t i = count; i-- > 0;) {
        operands[i] = (operand){0};
        if (is_handle(values[i], ARRAY))
            operands[i].array = array_find(values[i], &operands[i].is_nonnegative);
    }
    for (size_t i = 0; i < count; i++) {
        operand *self = &operands[i];
        const mxArray *value = values[i];
        if (!self->array && mxIsChar(value))
            value = call_octave("double", 1, &value);
        self->type = self->array ? yoke_array_type(self->array) : type_of(value, "an operand");
        if (self->array)
            continue;
        if (self->type == YOKE_F64 && mxGetNumberOfElements(value) == 1) {
            self->number = mxGetScalar(value);
            self->is_nonnegative = self->number >= 0 && !signbit(self->number);
        } else {
            self->array = array_of(value);
        }
    }
}

static yoke_arg arg_of(const operand *self) {
    return self->array ? YOKE_ARG(self->array) : yoke_arg_float(self->number);
}

static yoke_array *apply(yoke_op op, const yoke_arg *args, size_t count) {
    yoke_array **result = temporary();
    check(yoke_array_apply(op, args, count, YOKE_SATURATE, result));
    return *result;
}

#define APPLY(op, ...) apply(YOKE_OP_##op, YOKE_OPERANDS(__VA_ARGS__))

/* Gives an operand the class of `type`. A complex one stays complex. */
static void convert(operand *self, yoke_type type, yoke_device *device) {
    if (is_complex(self->type) && !is_complex(type))
        type = type == YOKE_F32 ? YOKE_C64 : YOKE_C128;
    if (!self->array) {
        yoke_array **number = temporary();
        yoke_type exact = real_type(type) == YOKE_F32 ? YOKE_F32 : YOKE_F64;
        check(yoke_array_full(device, YOKE_OPERAND(self->number), exact, NULL, 0, number));
        self->array = *number;
    }
    self->array = array_converted(self->array, type);
    self->type = type;
}

static bool is_real_or_complex(yoke_type type) {
    return type != YOKE_BOOL && !is_integer(type);
}

/* The class in which two operands are compared. Integers of two classes are left to yoke. */
static yoke_type compared_as(const operand *operands, size_t count) {
    yoke_type first = real_type(operands[0].type), last = real_type(operands[count - 1].type);
    if (is_integer(first) || is_integer(last))
        return is_real_or_complex(first) || is_real_or_complex(last) ? YOKE_F64 : YOKE_UNKNOWN;
    return first == YOKE_F32 || last == YOKE_F32 ? YOKE_F32 : YOKE_F64;
}

static bool is_arithmetic(yoke_op op) {
    return op == YOKE_OP_ADD || op == YOKE_OP_SUBTRACT || op == YOKE_OP_MULTIPLY ||
           op == YOKE_OP_DIVIDE || op == YOKE_OP_POW;
}

static bool is_logic(yoke_op op) {
    return op >= YOKE_OP_LOGICAL_AND && op <= YOKE_OP_LOGICAL_XOR;
}

static void convert_operands(yoke_op op, operand *operands, size_t count, yoke_type result,
                             yoke_device *device) {
    bool keeps_class = op == YOKE_OP_FMAX || op == YOKE_OP_FMIN || op == YOKE_OP_POSITIVE ||
                       (op >= YOKE_OP_BITWISE_AND && op <= YOKE_OP_BITWISE_XOR);
    bool is_test = result == YOKE_BOOL && !keeps_class;
    yoke_type type = is_logic(op) || op == YOKE_OP_LOGICAL_NOT ? YOKE_BOOL
                     : is_test                                 ? compared_as(operands, count)
                                                               : result;
    for (size_t i = 0; i < count && type != YOKE_UNKNOWN; i++) {
        operand *self = &operands[i];
        if (type == YOKE_BOOL && self->type != YOKE_BOOL) {
            convert(self, self->type, device);
            self->array = APPLY(NOT_EQUAL, self->array, 0);
        } else if (is_integer(type) && is_arithmetic(op) && self->type != YOKE_BOOL) {
            continue; /* yoke rounds and saturates the exact result */
        } else if (self->array || !is_real_or_complex(type)) {
            convert(self, type, device);
        }
    }
}

static bool is_any(yoke_array *flags) {
    yoke_array **any = temporary();
    bool answer = false;
    check(yoke_array_reduce(YOKE_REDUCE_ANY, flags, NULL, any));
    check(yoke_array_read(*any, &answer));
    return answer;
}

/* Whether Octave's result is complex though the operands are real. It may have to wait. */
static bool leaves_the_reals(const function *called, const operand *operands) {
    const operand *first = &operands[0], *power = &operands[1];
    bool is_power = called->op == YOKE_OP_POW;
    if (called->real_for == ALL_REALS || is_complex(first->type) ||
        (first->is_nonnegative && called->real_for <= FROM_MINUS_ONE))
        return false;
    if (is_power &&
        (is_complex(power->type) || (!power->array && power->number == floor(power->number))))
        return false;
    yoke_arg x = arg_of(first);
    if (!is_power)
        return is_any(called->real_for == WITHIN_ONE  ? APPLY(GREATER, APPLY(ABS, x), 1.0)
                      : called->real_for == FROM_ONE  ? APPLY(LESS, x, 1.0)
                      : called->real_for == FROM_ZERO ? APPLY(LESS, x, 0.0)
                                                      : APPLY(LESS, x, -1.0));
    if (!power->array)
        return is_any(APPLY(LESS, x, 0.0));
    yoke_array *is_fraction = APPLY(NOT_EQUAL, power->array, APPLY(FLOOR, power->array));
    if (!first->array)
        return first->number < 0 && is_any(is_fraction);
    return is_any(APPLY(LOGICAL_AND, is_fraction, APPLY(LESS, x, 0.0)));
}

static bool has_no_negatives(const function *called, const operand *operands, size_t count) {
    if (called->op == YOKE_OP_POW)
        return operands[0].is_nonnegative ||
               (!operands[1].array && fmod(operands[1].number, 2) == 0);
    if (called->op == YOKE_OP_MULTIPLY && operands[0].array == operands[1].array)
        return true;
    if (called->sign == NOT_IF_NO_OPERAND_IS)
        return operands[0].is_nonnegative && operands[count - 1].is_nonnegative;
    return called->sign == NEVER_NEGATIVE;
}

static _Noreturn void refuse_sizes(const char *name, const operand *operands) {
    char sizes[2][YOKE_MAX_NDIM * 21];
    for (int i = 0; i < 2; i++) {
        char *end = sizes[i];
        for (size_t axis = yoke_array_ndim(operands[i].array); axis-- > 0;)
            end += sprintf(end, axis ? "%lldx" : "%lld",
                           (long long)yoke_array_shape(operands[i].array)[axis]);
    }
    refuse("%s: nonconformant arguments (op1 is %s, op2 is %s)", name, sizes[0], sizes[1]);
}

/* yoke would refuse them too, but would give the sizes in reverse. */
static void check_sizes(const char *name, const operand *operands) {
    const yoke_array *a = operands[0].array, *b = operands[1].array;
    if (!a || !b)
        return;
    for (size_t i = yoke_array_ndim(a), j = yoke_array_ndim(b); i-- > 0 && j-- > 0;) {
        int64_t first = yoke_array_shape(a)[i], second = yoke_array_shape(b)[j];
        if (first != second && first != 1 && second != 1)
            refuse_sizes(name, operands);
    }
}

/* (name, one or two operands) */
static void run_apply(const call *with) {
    const function *called = function_named(with->in[0]);
    size_t count = with->count - 1;
    if (count != yoke_op_arity(called->op) || with->wanted > 1)
        refuse("%s of a gpuArray takes %zu arguments and gives one result: for more, use gather",
               called->name, yoke_op_arity(called->op));
    operand operands[2] = {0};
    read_operands(with->in + 1, count, operands);
    if (!is_handle(with->in[1], ARRAY) && !is_handle(with->in[count], ARRAY))
        refuse("one of the arguments must be a gpuArray");
    check_sizes(called->name, operands);
    yoke_device *device = yoke_array_device(operands[operands[0].array ? 0 : 1].array);
    const mxArray *samples[] = {zero_of(operands[0].type), zero_of(operands[count - 1].type)};
    yoke_type type = real_type(type_of(call_octave(called->name, count, samples), "a result"));
    bool is_nonnegative = has_no_negatives(called, operands, count);

    convert_operands(called->op, operands, count, type, device);
    if (is_real_or_complex(type) && leaves_the_reals(called, operands)) {
        /* On the real axis, Octave and C disagree about the sign of these results. */
        if (called->real_for >= FROM_ONE)
            raise_error(YOKE_ERROR_UNSUPPORTED, "this function of this real gpuArray is complex, "
                                                "which the device cannot give: use gather");
        convert(&operands[0], type == YOKE_F32 ? YOKE_C64 : YOKE_C128, device);
    }
    const yoke_arg args[] = {arg_of(&operands[0]), arg_of(&operands[1])};
    yoke_array *result = apply(called->op, args, count);
    with->out[0] = gpu_array_new(result, is_nonnegative && !is_complex(yoke_array_type(result)));
}

/* (mask, if true, if false), of which the last two are gpuArrays of one type. */
static void run_where(const call *with) {
    yoke_array *if_true = array_of(with->in[1]), *if_false = array_of(with->in[2]);
    with->out[0] = gpu_array_new(APPLY(WHERE, array_of(with->in[0]), if_true, if_false), false);
}

/* (code, a zero of the result's class or [], name, operand, ...) */
static void run_map(const call *with) {
    size_t count = (with->count - 2) / 2;
    if (with->count % 2 != 0)
        refuse("yoke.map takes pairs of a name and a value after its code");
    array_find_first(with);
    yoke_arg *operands = mxCalloc(count, sizeof *operands);
    for (size_t i = 0; i < count; i++) {
        operand given;
        read_operands(&with->in[3 + 2 * i], 1, &given);
        operands[i] = yoke_arg_named(text_of(with->in[2 + 2 * i], "a name"), arg_of(&given));
    }
    yoke_type type = mxIsEmpty(with->in[1]) ? YOKE_UNKNOWN : type_of(with->in[1], "an element");
    yoke_array **result = temporary();
    check(yoke_array_map(text_of(with->in[0], "the code"), operands, count, type, result));
    with->out[0] = gpu_array_new(*result, false);
}

const command elementwise_commands[] = {
    {"array_apply", 2, run_apply}, {"array_where", 3, run_where}, {"array_map", 4, run_map}, {0}};
