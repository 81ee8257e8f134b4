/* Conversions. Vulkan's neither saturate nor take a rounding mode, so both are worked out here. */
#include "reader.h"

/* An integer type, with how its bits are meant. */
typedef struct integer {
    scalar type;
    bool is_signed;
} integer;

static uint64_t largest(integer of) {
    return ones_of(of.type) >> of.is_signed;
}

/* The power of two just past the largest. */
static double limit_of(integer of) {
    return 2 * (double)((largest(of) >> 1) + 1);
}

/* Drivers are most reliable between floats and integers of 32 bits or more. */
static scalar widened(scalar type) {
    return type == T_I64 ? T_I64 : T_I32;
}

static value resize(unit *u, value from, bool is_signed, scalar to) {
    if (u->device->miscompares_extended && is_signed && to == T_I64 && type_of(u, from) == T_I32)
        return op2k(u, OP_SAR, op2k(u, OP_SHL, convert(u, OP_RESIZE, to, from), 32), 32);
    return convert(u, is_signed ? OP_SIGN_EXTEND : OP_RESIZE, to, from);
}

static value saturate_integer(unit *u, value number, bool is_signed, integer to) {
    integer from = {type_of(u, number), is_signed};
    if (is_signed && (!to.is_signed || to.type < from.type)) {
        value least = unit_constant(u, from.type, to.is_signed ? ~largest(to) : 0);
        number = choose(u, op2(u, OP_SLT, number, least), least, number);
    }
    if (largest(to) < largest(from)) {
        value most = unit_constant(u, from.type, largest(to));
        number = choose(u, op2(u, is_signed ? OP_SLT : OP_ULT, most, number), most, number);
    }
    return resize(u, number, is_signed, to.type);
}

/* By its bits, since a device may take a denormal for 0. */
static value is_nonzero_with_sign(unit *u, value number, bool negative) {
    value bits = to_bits(u, number);
    if (negative)
        bits = op2k(u, OP_XOR, bits, 1ULL << (bits_of(type_of(u, bits)) - 1));
    return negation(u, op2k(u, OP_SLE, bits, 0));
}

static value round_to_whole(unit *u, value number, SpvFPRoundingMode mode) {
    if (mode == SpvFPRoundingModeRTZ)
        return number;
    if (mode == SpvFPRoundingModeRTE)
        return op1(u, OP_RINT, number);
    bool down = mode == SpvFPRoundingModeRTN;
    scalar type = type_of(u, number);
    value whole = op1(u, down ? OP_FLOOR : OP_CEIL, number);
    value was_flushed = op2(u, OP_AND, op2(u, OP_FEQ, whole, float_constant(u, type, 0)),
                            is_nonzero_with_sign(u, number, down));
    return choose(u, was_flushed, float_constant(u, type, down ? -1 : 1), whole);
}

static value float_to_integer(unit *u, value number, integer to, bool saturates) {
    scalar type = type_of(u, number);
    value result = convert(u, to.is_signed ? OP_FTOS : OP_FTOU, widened(to.type), number);
    result = convert(u, OP_RESIZE, to.type, result);
    if (!saturates)
        return result;
    value least = float_constant(u, type, to.is_signed ? -limit_of(to) : 0);
    result = choose(u, op2(u, OP_FLE, number, least),
                    unit_constant(u, to.type, to.is_signed ? ~largest(to) : 0), result);
    result = choose(u, op2(u, OP_FLE, float_constant(u, type, limit_of(to)), number),
                    unit_constant(u, to.type, largest(to)), result);
    return choose(u, op1(u, OP_ISNAN, number), unit_constant(u, to.type, 0), result);
}

/* Moves `nearest`, which lies above or below the exact number or on it, to where `mode` rounds. */
static value round_directed(unit *u, value nearest, value is_above, value is_below,
                            SpvFPRoundingMode mode) {
    value bits = to_bits(u, nearest), negative = op2k(u, OP_SLT, bits, 0);
    value inwards = op2k(u, OP_SUB, bits, 1), outwards = op2k(u, OP_ADD, bits, 1);
    if (mode == SpvFPRoundingModeRTZ)
        bits = choose(u, choose(u, negative, is_below, is_above), inwards, bits);
    else if (mode == SpvFPRoundingModeRTP)
        bits = choose(u, is_below, choose(u, negative, inwards, outwards), bits);
    else
        bits = choose(u, is_above, choose(u, negative, outwards, inwards), bits);
    return from_bits(u, type_of(u, nearest), bits);
}

static value integer_to_float(unit *u, value number, bool is_signed, scalar to,
                              SpvFPRoundingMode mode) {
    integer from = {widened(type_of(u, number)), is_signed};
    number = resize(u, number, is_signed, from.type);
    value nearest = convert(u, is_signed ? OP_STOF : OP_UTOF, to, number);
    if (mode == SpvFPRoundingModeRTE)
        return nearest;
    value back = float_to_integer(u, nearest, from, false);
    value overflows = op2(u, OP_FLE, float_constant(u, to, limit_of(from)), nearest);
    operation less = is_signed ? OP_SLT : OP_ULT;
    return round_directed(u, nearest, op2(u, OP_OR, overflows, op2(u, less, number, back)),
                          op2(u, OP_AND, negation(u, overflows), op2(u, less, back, number)), mode);
}

static value float_to_float(unit *u, value number, scalar to, SpvFPRoundingMode mode) {
    value nearest = checked_float(u, convert(u, OP_FCONVERT, to, checked_float(u, number)));
    if (mode == SpvFPRoundingModeRTE || to == T_F64)
        return nearest;
    value back = convert(u, OP_FCONVERT, T_F64, nearest);
    return round_directed(u, nearest, op2(u, OP_FLT, number, back), op2(u, OP_FLT, back, number),
                          mode);
}

value read_conversion(reader *r, spirv at, value from) {
    unit *u = r->u;
    scalar to = result_scalar(r, at);
    const uint32_t *stated =
        spirv_decoration(r->module, at->result, SPIRV_WHOLE, SpvDecorationFPRoundingMode);
    SpvFPRoundingMode mode = stated         ? (SpvFPRoundingMode)*stated
                             : is_float(to) ? SpvFPRoundingModeRTE
                                            : SpvFPRoundingModeRTZ;
    bool saturates =
        spirv_decoration(r->module, at->result, SPIRV_WHOLE, SpvDecorationSaturatedConversion);
    switch (at->opcode) {
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
        return float_to_integer(u, round_to_whole(u, checked_float(u, from), mode),
                                (integer){to, at->opcode == SpvOpConvertFToS}, saturates);
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
        (void)checked_float(u, unit_constant(u, to, 0));
        return integer_to_float(u, from, at->opcode == SpvOpConvertSToF, to, mode);
    case SpvOpUConvert:
    case SpvOpSConvert: {
        bool is_signed = at->opcode == SpvOpSConvert;
        return saturates ? saturate_integer(u, from, is_signed, (integer){to, is_signed})
                         : resize(u, from, is_signed, to);
    }
    case SpvOpSatConvertSToU:
        return saturate_integer(u, from, true, (integer){to, false});
    case SpvOpSatConvertUToS:
        return saturate_integer(u, from, false, (integer){to, true});
    case SpvOpFConvert:
        return float_to_float(u, from, to, mode);
    case SpvOpConvertPtrToU:
    case SpvOpPtrCastToGeneric:
        return convert(u, OP_RESIZE, to, to_bits(u, from));
    case SpvOpConvertUToPtr:
    case SpvOpGenericCastToPtr:
        return from_bits(u, to, convert(u, OP_RESIZE, T_I64, from));
    default:
        refuse_instruction(r, at);
    }
}
