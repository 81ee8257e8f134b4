#include "measure.h"

#include <stdlib.h>

/* Past every device's limits, and small enough that no sum of sizes overflows. */
#define HUGE_BYTES ((uint64_t)1 << 44)

static uint64_t times(uint64_t count, uint64_t bytes) {
    return bytes && count > HUGE_BYTES / bytes ? HUGE_BYTES : count * bytes;
}

uint64_t measure_member(const module *in, const uint64_t *measures, const instruction *parent,
                        uint32_t member) {
    const instruction *type = module_get(in, parent->words[2 + member]);
    uint32_t stride =
        module_decoration_value(in, parent->result, member, SpvDecorationMatrixStride);
    if (type->opcode != SpvOpTypeMatrix || !stride)
        return measures[type->result];
    const instruction *column = module_get(in, type->words[2]);
    uint64_t columns = type->words[3], rows = column->words[3], scalar = measures[column->words[2]];
    if (module_decoration(in, parent->result, member, SpvDecorationRowMajor))
        return (rows - 1) * stride + columns * scalar;
    return (columns - 1) * stride + rows * scalar;
}

static uint64_t struct_bytes(const module *in, const uint64_t *measures, const instruction *type) {
    uint64_t end = 0;
    for (uint32_t member = 0; member + 2 < type->count; member++) {
        const uint32_t *offset = module_decoration(in, type->result, member, SpvDecorationOffset);
        end = larger(end, (offset ? *offset : end) + measure_member(in, measures, type, member));
    }
    return smaller(end, HUGE_BYTES);
}

static uint64_t array_bytes(const module *in, const uint64_t *measures, const instruction *type) {
    uint32_t stride =
        module_decoration_value(in, type->result, NO_MEMBER, SpvDecorationArrayStride);
    return times(measures[type->words[3]], stride ? stride : measures[type->words[2]]);
}

static uint64_t literal(const instruction *constant) {
    return constant->words[3] | (constant->count > 4 ? (uint64_t)constant->words[4] << 32 : 0);
}

/* The operations that lengths and group sizes are made of, on 32-bit operands. */
static uint32_t fold(SpvOp operation, uint32_t a, uint32_t b) {
    int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    switch (operation) {
    case SpvOpIAdd:
        return a + b;
    case SpvOpISub:
        return a - b;
    case SpvOpIMul:
        return a * b;
    case SpvOpUDiv:
        return b ? a / b : 0;
    case SpvOpSDiv:
        return b ? (uint32_t)(signed_a / signed_b) : 0;
    case SpvOpUMod:
    case SpvOpSMod:
        return b ? a % b : 0;
    case SpvOpShiftLeftLogical:
        return b < 32 ? a << b : 0;
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return b < 32 ? a >> b : 0;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return a & b;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return a | b;
    case SpvOpIEqual:
        return a == b;
    case SpvOpINotEqual:
        return a != b;
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return a < b;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return a > b;
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
        return a <= b;
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
        return a >= b;
    default:
        return 0;
    }
}

static uint64_t operation_value(const module *in, const uint64_t *measures, const instruction *at) {
    const uint32_t *operands = at->words + 4;
    SpvOp operation = at->words[3];
    if (operation == SpvOpCompositeExtract) {
        const instruction *whole = module_get(in, operands[0]);
        bool listed =
            whole->opcode == SpvOpConstantComposite || whole->opcode == SpvOpSpecConstantComposite;
        return listed && at->count == 6 && operands[1] < whole->count - 3
                   ? measures[whole->words[3 + operands[1]]]
                   : 0;
    }
    if (operation == SpvOpSelect)
        return measures[operands[measures[operands[0]] ? 1 : 2]];
    if (at->count != 6 || operation == SpvOpVectorShuffle || operation == SpvOpCompositeInsert)
        return 0;
    return fold(operation, (uint32_t)measures[operands[0]], (uint32_t)measures[operands[1]]);
}

static uint64_t measure(const module *in, const uint64_t *measures, const instruction *at) {
    switch (at->opcode) {
    case SpvOpTypeBool:
        return 4;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return at->words[2] / 8;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return at->words[3] * measures[at->words[2]];
    case SpvOpTypeArray:
        return array_bytes(in, measures, at);
    case SpvOpTypeStruct:
        return struct_bytes(in, measures, at);
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        return 1;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return literal(at);
    case SpvOpSpecConstantOp:
        return operation_value(in, measures, at);
    default:
        return 0;
    }
}

/* A module defines each type and constant before its uses, so one pass is enough. */
uint64_t *measure_module(const module *in, const constants *given) {
    uint64_t *measures = calloc(in->id_count, sizeof *measures);
    if (!measures)
        return NULL;
    EACH_GLOBAL(at, in) {
        const uint32_t *spec_id = constants_spec_id(in, at->result);
        const uint64_t *value = spec_id ? constants_find(given, *spec_id) : NULL;
        measures[at->result] = value ? *value : measure(in, measures, at);
    }
    return measures;
}

uint32_t measure_group(const module *in, const uint64_t *measures, uint32_t function,
                       int dimension) {
    group_source source = constants_group_source(in, function, dimension);
    return source.constant ? (uint32_t)measures[source.constant] : source.literal;
}

uint64_t measure_shared(const module *in, const uint64_t *measures, const bool *used) {
    uint64_t total = 0;
    EACH_GLOBAL(at, in) {
        if (at->opcode != SpvOpVariable || at->words[3] != SpvStorageClassWorkgroup ||
            !used[at->result])
            continue;
        uint32_t type = module_pointee(in, at)->result;
        bool overlaid = module_decoration(in, type, NO_MEMBER, SpvDecorationBlock);
        total = overlaid ? larger(total, measures[type]) : total + measures[type];
    }
    return total;
}
