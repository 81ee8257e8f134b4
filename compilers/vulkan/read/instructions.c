/* Sends each instruction to its reader, and reads those that work on each lane by itself. */
#include "reader.h"

#include <spirv/unified1/OpenCL.std.h>

enum { SWAPPED = 1, NEGATED = 2, ON_FLOATS = 4 };

/* The instructions that are one operation. An unordered comparison negates the opposite one. */
static const struct {
    operation op;
    uint8_t how;
} plain[SpvOpBitCount] = {
    [SpvOpIAdd] = {OP_ADD, 0},
    [SpvOpISub] = {OP_SUB, 0},
    [SpvOpIMul] = {OP_MUL, 0},
    [SpvOpUDiv] = {OP_UDIV, 0},
    [SpvOpSDiv] = {OP_SDIV, 0},
    [SpvOpUMod] = {OP_UREM, 0},
    [SpvOpBitwiseAnd] = {OP_AND, 0},
    [SpvOpBitwiseOr] = {OP_OR, 0},
    [SpvOpBitwiseXor] = {OP_XOR, 0},
    [SpvOpLogicalAnd] = {OP_AND, 0},
    [SpvOpLogicalOr] = {OP_OR, 0},
    [SpvOpLogicalEqual] = {OP_EQ, 0},
    [SpvOpLogicalNotEqual] = {OP_NE, 0},
    [SpvOpShiftLeftLogical] = {OP_SHL, 0},
    [SpvOpShiftRightLogical] = {OP_SHR, 0},
    [SpvOpShiftRightArithmetic] = {OP_SAR, 0},
    [SpvOpSelect] = {OP_SELECT, 0},
    [SpvOpIEqual] = {OP_EQ, 0},
    [SpvOpINotEqual] = {OP_NE, 0},
    [SpvOpULessThan] = {OP_ULT, 0},
    [SpvOpULessThanEqual] = {OP_ULE, 0},
    [SpvOpUGreaterThan] = {OP_ULT, SWAPPED},
    [SpvOpUGreaterThanEqual] = {OP_ULE, SWAPPED},
    [SpvOpSLessThan] = {OP_SLT, 0},
    [SpvOpSLessThanEqual] = {OP_SLE, 0},
    [SpvOpSGreaterThan] = {OP_SLT, SWAPPED},
    [SpvOpSGreaterThanEqual] = {OP_SLE, SWAPPED},
    [SpvOpFAdd] = {OP_FADD, ON_FLOATS},
    [SpvOpFSub] = {OP_FSUB, ON_FLOATS},
    [SpvOpFMul] = {OP_FMUL, ON_FLOATS},
    [SpvOpVectorTimesScalar] = {OP_FMUL, ON_FLOATS},
    [SpvOpFNegate] = {OP_FNEG, ON_FLOATS},
    [SpvOpIsNan] = {OP_ISNAN, ON_FLOATS},
    [SpvOpFOrdEqual] = {OP_FEQ, ON_FLOATS},
    [SpvOpFOrdLessThan] = {OP_FLT, ON_FLOATS},
    [SpvOpFOrdLessThanEqual] = {OP_FLE, ON_FLOATS},
    [SpvOpFOrdGreaterThan] = {OP_FLT, ON_FLOATS | SWAPPED},
    [SpvOpFOrdGreaterThanEqual] = {OP_FLE, ON_FLOATS | SWAPPED},
    [SpvOpFUnordNotEqual] = {OP_FEQ, ON_FLOATS | NEGATED},
    [SpvOpFUnordLessThan] = {OP_FLE, ON_FLOATS | SWAPPED | NEGATED},
    [SpvOpFUnordLessThanEqual] = {OP_FLT, ON_FLOATS | SWAPPED | NEGATED},
    [SpvOpFUnordGreaterThan] = {OP_FLE, ON_FLOATS | NEGATED},
    [SpvOpFUnordGreaterThanEqual] = {OP_FLT, ON_FLOATS | NEGATED},
};

static value plain_lane(unit *u, SpvOp opcode, const value args[3]) {
    uint8_t how = plain[opcode].how;
    value a = args[how & SWAPPED ? 1 : 0], b = args[how & SWAPPED ? 0 : 1];
    value result = op3(u, plain[opcode].op, how & ON_FLOATS ? checked_float(u, a) : a, b, args[2]);
    return how & NEGATED ? negation(u, result) : result;
}

/* By its bits, since a device may take a denormal for 0. */
static value classify(unit *u, SpvOp opcode, value number) {
    scalar type = type_of(u, checked_float(u, number));
    uint64_t sign = 1ULL << (bits_of(type) - 1), normal = 1ULL << (type == T_F32 ? 23 : 52);
    uint64_t infinite = sign - normal;
    value bits = to_bits(u, number), size = op2k(u, OP_AND, bits, sign - 1);
    if (opcode == SpvOpSignBitSet)
        return op2k(u, OP_SLT, bits, 0);
    if (opcode == SpvOpIsNormal)
        return op2k(u, OP_ULT, op2k(u, OP_SUB, size, normal), infinite - normal);
    return op2k(u, opcode == SpvOpIsInf ? OP_EQ : OP_ULT, size, infinite);
}

static value differ_in_order(unit *u, value a, value b) {
    return op2(u, OP_OR, op2(u, OP_FLT, checked_float(u, a), b), op2(u, OP_FLT, b, a));
}

static value are_unordered(unit *u, value a, value b) {
    return op2(u, OP_OR, op1(u, OP_ISNAN, checked_float(u, a)), op1(u, OP_ISNAN, b));
}

/* Vulkan leaves OpSRem and OpSMod undefined for negative numbers. */
static value signed_rest(unit *u, SpvOp opcode, value a, value b) {
    value rest = op2(u, OP_SUB, a, op2(u, OP_MUL, op2(u, OP_SDIV, a, b), b));
    if (opcode == SpvOpSRem)
        return rest;
    value differs = op2k(u, OP_SLT, op2(u, OP_XOR, rest, b), 0);
    return choose(u, op2(u, OP_AND, differs, op2k(u, OP_NE, rest, 0)), op2(u, OP_ADD, rest, b),
                  rest);
}

/* A device cannot always be told to flush denormals, but a constant one can be here. */
static value flushed(reader *r, spirv at, value number) {
    const value_info *info = &VALUE(r->u, number);
    bool is_arithmetic =
        at->opcode == SpvOpFAdd || at->opcode == SpvOpFSub || at->opcode == SpvOpFMul;
    if (!r->request->flushes || r->is_library || !is_arithmetic || info->kind != CONSTANT ||
        info->type != T_F32 || info->bits & 0x7f800000)
        return number;
    return unit_constant(r->u, T_F32, info->bits & 0x80000000);
}

static value read_lane(reader *r, spirv at, const value args[3]) {
    unit *u = r->u;
    value a = args[0], b = args[1];
    if (at->opcode < SpvOpBitCount && plain[at->opcode].op)
        return plain_lane(u, at->opcode, args);
    switch (at->opcode) {
    case SpvOpSNegate:
        return op2(u, OP_SUB, unit_constant(u, type_of(u, a), 0), a);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return op2k(u, OP_XOR, a, UINT64_MAX);
    case SpvOpSRem:
    case SpvOpSMod:
        return signed_rest(u, at->opcode, a, b);
    case SpvOpBitCount:
        return convert(u, OP_RESIZE, result_scalar(r, at), count_bits(u, a));
    case SpvOpFDiv:
        return divide_floats(u, checked_float(u, a), b);
    case SpvOpIsInf:
    case SpvOpIsFinite:
    case SpvOpIsNormal:
    case SpvOpSignBitSet:
        return classify(u, at->opcode, a);
    case SpvOpFOrdNotEqual:
    case SpvOpLessOrGreater:
        return differ_in_order(u, a, b);
    case SpvOpFUnordEqual:
        return negation(u, differ_in_order(u, a, b));
    case SpvOpUnordered:
        return are_unordered(u, a, b);
    case SpvOpOrdered:
        return negation(u, are_unordered(u, a, b));
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        return op2(u, at->opcode == SpvOpPtrEqual ? OP_EQ : OP_NE, to_bits(u, a), to_bits(u, b));
    case SpvOpPtrDiff:
        return convert(u, OP_RESIZE, result_scalar(r, at),
                       op2k(u, OP_SDIV, op2(u, OP_SUB, to_bits(u, a), to_bits(u, b)),
                            shape_of(r, pointee_of(r, at->words[3]))->bytes));
    default:
        return read_conversion(r, at, a);
    }
}

static bool works_by_lane(SpvOp opcode) {
    return (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount) ||
           (opcode >= SpvOpPtrEqual && opcode <= SpvOpPtrDiff);
}

static bundle read_by_lane(reader *r, spirv at) {
    if (!works_by_lane(at->opcode) || at->count > 6 || at->opcode == SpvOpGenericCastToPtrExplicit)
        refuse_instruction(r, at);
    bundle operands[3], result = new_bundle(r, shape_of(r, at->type)->count);
    for (uint32_t k = 3; k < at->count; k++)
        operands[k - 3] = operand(r, at, k);
    for (uint32_t i = 0; i < result.count; i++) {
        value args[3] = {0};
        for (uint32_t k = 3; k < at->count; k++)
            args[k - 3] = flushed(r, at, lane(r, operands[k - 3], i));
        result.lanes[i] = read_lane(r, at, args);
    }
    return result;
}

static value read_reduction(reader *r, spirv at) {
    unit *u = r->u;
    bundle a = operand(r, at, 3);
    value sum = lane(r, a, 0);
    if (at->opcode == SpvOpDot)
        sum = op2(u, OP_FMUL, checked_float(u, sum), scalar_operand(r, at, 4));
    for (uint32_t i = 1; i < a.count; i++)
        sum = at->opcode == SpvOpDot
                  ? op3(u, OP_FMA, a.lanes[i], lane(r, operand(r, at, 4), i), sum)
                  : op2(u, at->opcode == SpvOpAny ? OP_OR : OP_AND, sum, a.lanes[i]);
    return sum;
}

bundle read_instruction(reader *r, spirv at) {
    if (at->opcode >= SpvOpAtomicLoad && at->opcode <= SpvOpAtomicXor)
        return read_atomic(r, at);
    if (at->opcode >= SpvOpVectorExtractDynamic && at->opcode <= SpvOpCompositeInsert)
        return read_composite(r, at);
    if (at->opcode >= SpvOpSampledImage && at->opcode <= SpvOpImageQuerySamples)
        return read_image_operation(r, at);
    switch (at->opcode) {
    case SpvOpNop:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpSelectionMerge:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
    case SpvOpAssumeTrueKHR:
        break;
    case SpvOpStore:
        read_store(r, at);
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        read_copy(r, at);
        break;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier:
        read_barrier(r, at);
        break;
    case SpvOpGroupAsyncCopy:
    case SpvOpGroupWaitEvents:
        return read_group_copy(r, at);
    case SpvOpLoad:
        return read_load(r, at);
    case SpvOpVariable:
        return read_variable(r, at);
    case SpvOpUndef:
        return read_constant(r, at);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return read_access_chain(r, at);
    case SpvOpCopyObject:
    case SpvOpExpectKHR:
        return operand(r, at, 3);
    case SpvOpBitcast:
        return read_bitcast(r, at);
    case SpvOpAny:
    case SpvOpAll:
    case SpvOpDot:
        return single(r, read_reduction(r, at));
    case SpvOpFRem:
        return read_library_call(r, at, OpenCLstd_Fmod, 3);
    case SpvOpExtInst:
        return read_extended(r, at);
    default:
        return read_by_lane(r, at);
    }
    return (bundle){0};
}
