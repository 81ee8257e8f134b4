/* OpenCL's integer functions, for one lane of any width. */
#include "reader.h"

#include <spirv/unified1/OpenCL.std.h>

static value less(unit *u, bool is_signed, value a, value b) {
    return op2(u, is_signed ? OP_SLT : OP_ULT, a, b);
}

static value smaller(unit *u, bool is_signed, value a, value b) {
    return choose(u, less(u, is_signed, b, a), b, a);
}

static value larger(unit *u, bool is_signed, value a, value b) {
    return choose(u, less(u, is_signed, a, b), b, a);
}

static value like(unit *u, value model, uint64_t bits) {
    return unit_constant(u, type_of(u, model), bits);
}

/* All ones if `number` is negative, and zeros otherwise. */
static value sign_mask(unit *u, value number) {
    return op2k(u, OP_SAR, number, bits_of(type_of(u, number)) - 1);
}

/* The signed type's largest number, or its least if `number` is negative. */
static value limit_towards(unit *u, value number) {
    return op2k(u, OP_XOR, sign_mask(u, number), ones_of(type_of(u, number)) >> 1);
}

static value carry_of(unit *u, value sum, value addend) {
    return choose(u, op2(u, OP_ULT, sum, addend), like(u, sum, 1), like(u, sum, 0));
}

static value high_product(unit *u, bool is_signed, value a, value b) {
    scalar type = type_of(u, a);
    if (type != T_I64) {
        operation extend = is_signed ? OP_SIGN_EXTEND : OP_RESIZE;
        scalar wide = type == T_I32 ? T_I64 : T_I32;
        value product = op2(u, OP_MUL, convert(u, extend, wide, a), convert(u, extend, wide, b));
        return extract_bits(u, type, product, bytes_of(type));
    }
    value a0 = op2k(u, OP_AND, a, UINT32_MAX), a1 = op2k(u, OP_SHR, a, 32);
    value b0 = op2k(u, OP_AND, b, UINT32_MAX), b1 = op2k(u, OP_SHR, b, 32);
    value first =
        op2(u, OP_ADD, op2(u, OP_MUL, a1, b0), op2k(u, OP_SHR, op2(u, OP_MUL, a0, b0), 32));
    value second = op2(u, OP_ADD, op2(u, OP_MUL, a0, b1), op2k(u, OP_AND, first, UINT32_MAX));
    value carries = op2(u, OP_ADD, op2k(u, OP_SHR, first, 32), op2k(u, OP_SHR, second, 32));
    value high = op2(u, OP_ADD, op2(u, OP_MUL, a1, b1), carries);
    if (!is_signed)
        return high;
    high = op2(u, OP_SUB, high, op2(u, OP_AND, sign_mask(u, a), b));
    return op2(u, OP_SUB, high, op2(u, OP_AND, sign_mask(u, b), a));
}

static value saturated_mad(unit *u, bool is_signed, value a, value b, value c) {
    value low = op2(u, OP_ADD, op2(u, OP_MUL, a, b), c);
    value high = op2(u, OP_ADD, high_product(u, is_signed, a, b), carry_of(u, low, c));
    if (!is_signed)
        return choose(u, op2k(u, OP_EQ, high, 0), low, like(u, a, UINT64_MAX));
    high = op2(u, OP_ADD, high, sign_mask(u, c));
    return choose(u, op2(u, OP_EQ, high, sign_mask(u, low)), low, limit_towards(u, high));
}

/* `op` is ADD or SUB. */
static value saturated_signed(unit *u, operation op, value a, value b) {
    value result = op2(u, op, a, b);
    value changed = op2(u, OP_XOR, result, a);
    value could_overflow = op2(u, OP_XOR, op == OP_ADD ? result : a, b);
    value overflows = op2k(u, OP_SLT, op2(u, OP_AND, changed, could_overflow), 0);
    return choose(u, overflows, limit_towards(u, a), result);
}

static value average(unit *u, bool is_signed, bool rounds_up, value a, value b) {
    value half = op2k(u, is_signed ? OP_SAR : OP_SHR, op2(u, OP_XOR, a, b), 1);
    return rounds_up ? op2(u, OP_SUB, op2(u, OP_OR, a, b), half)
                     : op2(u, OP_ADD, op2(u, OP_AND, a, b), half);
}

/* Vulkan counts and finds bits only in 32-bit integers. */
value count_bits(unit *u, value of) {
    value count = op1(u, OP_POPCOUNT, convert(u, OP_RESIZE, T_I32, of));
    if (type_of(u, of) == T_I64)
        count = op2(u, OP_ADD, count, op1(u, OP_POPCOUNT, extract_bits(u, T_I32, of, 4)));
    return convert(u, OP_RESIZE, type_of(u, of), count);
}

static value leading_zeros(unit *u, value of) {
    scalar type = type_of(u, of);
    value top = op1(u, OP_TOP_BIT, convert(u, OP_RESIZE, T_I32, of));
    if (type == T_I64) {
        value high = extract_bits(u, T_I32, of, 4);
        top =
            choose(u, op2k(u, OP_EQ, high, 0), top, op2k(u, OP_ADD, op1(u, OP_TOP_BIT, high), 32));
    }
    return convert(u, OP_RESIZE, type, op2(u, OP_SUB, like(u, top, bits_of(type) - 1), top));
}

static value rotate_left(unit *u, value a, value by) {
    uint32_t mask = bits_of(type_of(u, a)) - 1;
    value back = op2k(u, OP_AND, op2(u, OP_SUB, like(u, by, 0), by), mask);
    return op2(u, OP_OR, op2(u, OP_SHL, a, op2k(u, OP_AND, by, mask)), op2(u, OP_SHR, a, back));
}

static value select_bits(unit *u, value a, value b, value mask) {
    value zeros = to_bits(u, a), differences = op2(u, OP_XOR, zeros, to_bits(u, b));
    return from_bits(u, type_of(u, a),
                     op2(u, OP_XOR, zeros, op2(u, OP_AND, differences, to_bits(u, mask))));
}

/* A function that has a form for each signedness. */
#define EITHER(name, expression)                                                                   \
    case OpenCLstd_S##name:                                                                        \
    case OpenCLstd_U##name:                                                                        \
        is_signed = which == OpenCLstd_S##name;                                                    \
        return expression

value integer_function(unit *u, uint32_t which, scalar type, const value args[3]) {
    value a = args[0], b = args[1], c = args[2];
    bool is_signed;
    switch (which) {
        EITHER(Min, smaller(u, is_signed, a, b));
        EITHER(Max, larger(u, is_signed, a, b));
        EITHER(Clamp, smaller(u, is_signed, larger(u, is_signed, a, b), c));
        EITHER(Abs, is_signed ? larger(u, true, a, op2(u, OP_SUB, like(u, a, 0), a)) : a);
        EITHER(Abs_diff, op2(u, OP_SUB, larger(u, is_signed, a, b), smaller(u, is_signed, a, b)));
        EITHER(Hadd, average(u, is_signed, false, a, b));
        EITHER(Rhadd, average(u, is_signed, true, a, b));
        EITHER(Mul_hi, high_product(u, is_signed, a, b));
        EITHER(Mad_hi, op2(u, OP_ADD, high_product(u, is_signed, a, b), c));
        EITHER(Mad_sat, saturated_mad(u, is_signed, a, b, c));
        EITHER(Add_sat,
               is_signed ? saturated_signed(u, OP_ADD, a, b)
                         : op2(u, OP_ADD, b, smaller(u, false, a, op2k(u, OP_XOR, b, UINT64_MAX))));
        EITHER(Sub_sat, is_signed ? saturated_signed(u, OP_SUB, a, b)
                                  : op2(u, OP_SUB, a, smaller(u, false, a, b)));
    case OpenCLstd_SMul24: /* undefined past 24 bits, so the full product will do */
    case OpenCLstd_UMul24:
        return op2(u, OP_MUL, a, b);
    case OpenCLstd_SMad24:
    case OpenCLstd_UMad24:
        return op2(u, OP_ADD, op2(u, OP_MUL, a, b), c);
    case OpenCLstd_S_Upsample:
    case OpenCLstd_U_Upsample:
        return insert_bits(u, type, convert(u, OP_RESIZE, type, b), a, bytes_of(type) / 2);
    case OpenCLstd_Popcount:
        return count_bits(u, a);
    case OpenCLstd_Clz:
        return leading_zeros(u, a);
    case OpenCLstd_Ctz:
        return count_bits(u, op2(u, OP_AND, op2k(u, OP_XOR, a, UINT64_MAX), op2k(u, OP_SUB, a, 1)));
    case OpenCLstd_Rotate:
        return rotate_left(u, a, b);
    case OpenCLstd_Bitselect:
        return select_bits(u, a, b, c);
    case OpenCLstd_Nan:
        return from_bits(u, type, op2k(u, OP_OR, a, type == T_F32 ? 0x7fc00000 : 0x7ff8ULL << 48));
    default:
        return 0;
    }
}
