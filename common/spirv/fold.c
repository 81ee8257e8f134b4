#include "fold.h"

/* The validator's limit on the indexes of one instruction, and on the nesting of structs. */
enum { MAX_DEPTH = 256 };

typedef struct folder {
    const spirv_module *in;
    spirv_value *values;
} folder;

/* One lane of a value. */
typedef struct scalar {
    uint64_t bits;
    bool is_known;
} scalar;

static const scalar unknown = {0, false};

static scalar known(uint64_t bits) {
    return (scalar){bits, true};
}

static scalar lane_of(const folder *self, uint32_t id, uint32_t lane) {
    const spirv_value *value = &self->values[id];
    return lane < SPIRV_FOLDED_LANES && (value->known >> lane & 1) ? known(value->lanes[lane])
                                                                   : unknown;
}

static const spirv_instruction *type_of(const folder *self, uint32_t id) {
    return spirv_get(self->in, spirv_get(self->in, id)->type);
}

static bool is_vector(const folder *self, uint32_t id) {
    return type_of(self, id)->opcode == SpvOpTypeVector;
}

/* The bits in each lane of a value. */
static uint32_t width_of(const folder *self, uint32_t id) {
    const spirv_instruction *type = type_of(self, id);
    if (type->opcode == SpvOpTypeVector)
        type = spirv_get(self->in, type->words[2]);
    bool is_number = type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat;
    return is_number && type->words[2] >= 1 && type->words[2] <= 64 ? type->words[2] : 1;
}

static int64_t with_sign(uint64_t bits, uint32_t width) {
    uint64_t sign = (uint64_t)1 << (width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

static scalar divide(SpvOp operation, int64_t a, int64_t b) {
    if (b == 0)
        return unknown;
    if (b == -1) /* INT64_MIN / -1 would trap */
        return known(operation == SpvOpSDiv ? 0 - (uint64_t)a : 0);
    int64_t rest = a % b;
    /* SRem has the sign of `a`, and SMod that of `b`. */
    if (operation == SpvOpSMod && rest != 0 && (rest < 0) != (b < 0))
        rest += b;
    return known((uint64_t)(operation == SpvOpSDiv ? a / b : rest));
}

/* Every operation on numbers that a shader's OpSpecConstantOp can have and a length can depend on.
 * `a` has `width` bits. An operation with one operand ignores `b`. */
static scalar calculate(SpvOp operation, uint64_t a, uint64_t b, uint32_t width) {
    int64_t signed_a = with_sign(a, width), signed_b = with_sign(b, width);
    switch (operation) {
    case SpvOpUConvert:
        return known(a);
    case SpvOpSConvert:
        return known((uint64_t)signed_a);
    case SpvOpSNegate:
        return known(0 - a);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return known(~a);
    case SpvOpIAdd:
        return known(a + b);
    case SpvOpISub:
        return known(a - b);
    case SpvOpIMul:
        return known(a * b);
    case SpvOpUDiv:
        return b ? known(a / b) : unknown;
    case SpvOpUMod:
        return b ? known(a % b) : unknown;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(operation, signed_a, signed_b);
    case SpvOpShiftLeftLogical:
        return b < width ? known(a << b) : unknown;
    case SpvOpShiftRightLogical:
        return b < width ? known(a >> b) : unknown;
    case SpvOpShiftRightArithmetic:
        return b < width ? known((uint64_t)(signed_a >> b)) : unknown;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return known(a & b);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return known(a | b);
    case SpvOpBitwiseXor:
        return known(a ^ b);
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return known(a == b);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return known(a != b);
    case SpvOpULessThan:
        return known(a < b);
    case SpvOpSLessThan:
        return known(signed_a < signed_b);
    case SpvOpUGreaterThan:
        return known(a > b);
    case SpvOpSGreaterThan:
        return known(signed_a > signed_b);
    case SpvOpULessThanEqual:
        return known(a <= b);
    case SpvOpSLessThanEqual:
        return known(signed_a <= signed_b);
    case SpvOpUGreaterThanEqual:
        return known(a >= b);
    case SpvOpSGreaterThanEqual:
        return known(signed_a >= signed_b);
    default:
        return unknown;
    }
}

/* Indexes into a composite. The outermost is last, so that the path grows and shrinks there. */
typedef struct path {
    uint32_t indexes[MAX_DEPTH];
    uint32_t depth;
} path;

/* Whether the path starts with `count` indexes, which are then taken off it. */
static bool path_take(path *way, const uint32_t *indexes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (i >= way->depth || way->indexes[way->depth - 1 - i] != indexes[i])
            return false;
    way->depth -= count;
    return true;
}

/* The constant that holds what `way` leads to within `at`, with `way` changed to suit; or 0. */
static uint32_t step_into(const folder *self, const spirv_instruction *at, path *way) {
    const uint32_t *operands = at->words + 4;
    if (at->opcode == SpvOpConstantComposite || at->opcode == SpvOpSpecConstantComposite) {
        uint32_t member = way->depth ? way->indexes[--way->depth] : UINT32_MAX;
        return member < at->count - 3 ? at->words[3 + member] : 0;
    }
    if (at->opcode != SpvOpSpecConstantOp)
        return 0;
    if (at->words[3] == SpvOpCompositeInsert)
        return path_take(way, operands + 2, at->count - 6) ? operands[0] : operands[1];
    if (at->words[3] == SpvOpCompositeExtract && way->depth + at->count <= MAX_DEPTH) {
        for (uint32_t word = at->count - 1; word >= 5; word--)
            way->indexes[way->depth++] = at->words[word];
        return operands[0];
    }
    if (at->words[3] != SpvOpSelect)
        return 0;
    uint32_t lane = is_vector(self, operands[0]) && way->depth ? way->indexes[0] : 0;
    scalar condition = lane_of(self, operands[0], lane);
    return condition.is_known ? operands[condition.bits ? 1 : 2] : 0;
}

/* One lane of a constant that picks from other constants, which may be arrays or structs. */
static scalar pick(const folder *self, const spirv_instruction *at, uint32_t lane) {
    path way = {{lane}, is_vector(self, at->result)};
    for (uint32_t id; (id = step_into(self, at, &way));) {
        const spirv_instruction *next = spirv_get(self->in, id);
        if (next >= at)
            break;
        if (next->opcode == SpvOpConstantNull)
            return known(0);
        if (way.depth == 0 || is_vector(self, id))
            return lane_of(self, id, way.depth ? way.indexes[0] : 0);
        at = next;
    }
    return unknown;
}

static scalar operate(const folder *self, const spirv_instruction *at, uint32_t lane) {
    SpvOp operation = at->words[3];
    const uint32_t *operands = at->words + 4;
    if (operation == SpvOpCompositeExtract || operation == SpvOpCompositeInsert ||
        operation == SpvOpSelect)
        return pick(self, at, lane);
    if (operation == SpvOpVectorShuffle) {
        if (!is_vector(self, operands[0]) || 6 + lane >= at->count)
            return unknown;
        uint32_t from = operands[2 + lane], first_lanes = type_of(self, operands[0])->words[3];
        return from < first_lanes ? lane_of(self, operands[0], from)
                                  : lane_of(self, operands[1], from - first_lanes);
    }
    scalar a = lane_of(self, operands[0], lane);
    scalar b = at->count > 5 ? lane_of(self, operands[1], lane) : a;
    return a.is_known && b.is_known
               ? calculate(operation, a.bits, b.bits, width_of(self, operands[0]))
               : unknown;
}

/* The validator does not look into an OpSpecConstantOp. */
static bool has_earlier_operands(const folder *self, const spirv_instruction *at) {
    for (uint32_t i = 0; i < at->use_count; i++) {
        const spirv_instruction *operand = spirv_get(self->in, at->uses[i]);
        if (!operand || operand >= at || !operand->type)
            return false;
    }
    return true;
}

static scalar evaluate(const folder *self, const spirv_instruction *at, uint32_t lane) {
    switch (at->opcode) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        return known(1);
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
    case SpvOpConstantNull:
        return known(0);
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return known(at->words[3] | (at->count > 4 ? (uint64_t)at->words[4] << 32 : 0));
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return pick(self, at, lane);
    case SpvOpSpecConstantOp:
        return has_earlier_operands(self, at) ? operate(self, at, lane) : unknown;
    default:
        return unknown;
    }
}

/* A module defines each constant before its uses, so one pass is enough. */
const spirv_value *spirv_fold(const spirv_module *in, const spirv_setting *settings, size_t count,
                              arena *pool) {
    folder self = {in, arena_array(pool, in->id_count, sizeof(spirv_value))};
    SPIRV_EACH_GLOBAL(at, in) {
        if (!self.values || !at->type)
            continue;
        const uint32_t *spec_id =
            spirv_decoration(in, at->result, SPIRV_WHOLE, SpvDecorationSpecId);
        uint32_t lanes = is_vector(&self, at->result) ? type_of(&self, at->result)->words[3] : 1;
        spirv_value *value = &self.values[at->result];
        for (uint32_t lane = 0; lane < lanes && lane < SPIRV_FOLDED_LANES; lane++) {
            scalar result = evaluate(&self, at, lane);
            for (size_t i = 0; spec_id && i < count; i++)
                if (settings[i].spec_id == *spec_id)
                    result = known(settings[i].bits);
            value->lanes[lane] = result.bits & UINT64_MAX >> (64 - width_of(&self, at->result));
            value->known |= (uint32_t)result.is_known << lane;
        }
    }
    return self.values;
}
