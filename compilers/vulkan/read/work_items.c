/* What work-items know of each other and do together: ids, barriers, atomics and group copies. */
#include "common/words.h"
#include "reader.h"

#include <string.h>

#define ORDERINGS                                                                                  \
    (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |                               \
     SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)
#define LOCAL_MEMORY SpvMemorySemanticsWorkgroupMemoryMask
#define ALL_MEMORY (LOCAL_MEMORY | SpvMemorySemanticsUniformMemoryMask)

static value shader_id(unit *u, operation op, uint32_t d) {
    return convert(u, OP_RESIZE, T_I64, build(u, T_I32, (instruction){.op = op, .detail = d}));
}

static value range_input(unit *u, input_source source, uint32_t d) {
    return build_input(u, T_I64, source, d, 0);
}

static value counted_from(unit *u, input_source first, operation id, uint32_t d) {
    value start =
        choose(u, build_is_plain(u), unit_constant(u, T_I64, 0), range_input(u, first, d));
    return op2(u, OP_ADD, start, shader_id(u, id, d));
}

/* Dimension 3 stands for all that do not exist. */
static value built_in_along(unit *u, SpvBuiltIn which, uint32_t d) {
    bool is_size = which == SpvBuiltInGlobalSize || which == SpvBuiltInNumWorkgroups ||
                   which == SpvBuiltInWorkgroupSize || which == SpvBuiltInEnqueuedWorkgroupSize;
    if (d == 3)
        return unit_constant(u, T_I64, is_size);
    switch (which) {
    case SpvBuiltInGlobalInvocationId:
        return counted_from(u, INPUT_FIRST_ITEM, OP_ITEM_ID, d);
    case SpvBuiltInWorkgroupId:
        return counted_from(u, INPUT_FIRST_GROUP, OP_GROUP_ID, d);
    case SpvBuiltInLocalInvocationId:
        return shader_id(u, OP_LOCAL_ID, d);
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize:
        return shader_id(u, OP_GROUP_SIZE, d);
    case SpvBuiltInGlobalSize:
        return range_input(u, INPUT_SIZE, d);
    case SpvBuiltInNumWorkgroups:
        return range_input(u, INPUT_GROUPS, d);
    case SpvBuiltInGlobalOffset:
        return range_input(u, INPUT_OFFSET, d);
    default:
        unit_refuse(u,
                    "it uses sub-groups or another built-in variable (number %u in SPIR-V) that "
                    "is not part of OpenCL 1.2",
                    (unsigned)which);
    }
}

static value linear_id(unit *u, SpvBuiltIn ids, SpvBuiltIn sizes) {
    value sum = unit_constant(u, T_I64, 0);
    for (uint32_t d = 3; d--;) {
        value id = built_in_along(u, ids, d);
        if (ids == SpvBuiltInGlobalInvocationId)
            id = op2(u, OP_SUB, id, range_input(u, INPUT_OFFSET, d));
        sum = op2(u, OP_ADD, op2(u, OP_MUL, sum, built_in_along(u, sizes, d)), id);
    }
    return sum;
}

bundle read_built_in(reader *r, uint32_t variable) {
    unit *u = r->u;
    const uint32_t *which = spirv_decoration(r->module, definition(r, variable)->result,
                                             SPIRV_WHOLE, SpvDecorationBuiltIn);
    if (!which)
        return (bundle){0};
    if (*which == SpvBuiltInWorkDim)
        return single(r, build_input(u, T_I32, INPUT_DIMS, 0, 0));
    if (*which == SpvBuiltInLocalInvocationIndex)
        return single(r, linear_id(u, SpvBuiltInLocalInvocationId, SpvBuiltInWorkgroupSize));
    if (*which == SpvBuiltInGlobalLinearId)
        return single(r, linear_id(u, SpvBuiltInGlobalInvocationId, SpvBuiltInGlobalSize));
    bundle all = new_bundle(r, 4);
    for (uint32_t d = 0; d < all.count; d++)
        all.lanes[d] = built_in_along(u, *which, d);
    return all;
}

static void check_group_scope(reader *r, spirv at, uint32_t index) {
    if (VALUE(r->u, scalar_operand(r, at, index)).bits != SpvScopeWorkgroup)
        unit_refuse(r->u, "it uses sub-groups, which are not part of OpenCL 1.2");
}

static void add_ordering(unit *u, operation op, uint32_t memory) {
    build_as_is(u, (instruction){.op = op, .detail = memory});
}

void read_barrier(reader *r, spirv at) {
    if (at->opcode != SpvOpMemoryBarrier)
        check_group_scope(r, at, 1);
    value semantics = scalar_operand(r, at, at->count - 1);
    bool is_local = is_constant(r->u, semantics) &&
                    !(VALUE(r->u, semantics).bits & SpvMemorySemanticsCrossWorkgroupMemoryMask);
    add_ordering(r->u, at->opcode == SpvOpMemoryBarrier ? OP_FENCE : OP_BARRIER,
                 is_local ? LOCAL_MEMORY : ALL_MEMORY);
}

/* An atomic on the bits of a `type`. SPIR-V takes the new value before the one to compare with,
 * and either may be 0. */
static value build_atomic(unit *u, SpvOp op, scalar type, value pointer, value given,
                          value compared) {
    if (bytes_of(type) < sizeof(uint32_t) || type_of(u, pointer) == T_PRIVATE)
        unit_refuse(u, "Vulkan has atomics only for 32 and 64 bits of global or local memory");
    instruction atomic = {.op = OP_ATOMIC, .args = {pointer}, .detail = op};
    atomic.args[1] = given ? to_bits(u, given) : 0;
    atomic.args[2] = compared ? to_bits(u, compared) : 0;
    return from_bits(u, type, build(u, integer_of(bytes_of(type)), atomic));
}

static value atomic_result(reader *r, spirv at, value pointer) {
    if (at->opcode == SpvOpAtomicStore) {
        value stored = scalar_operand(r, at, 4);
        return build_atomic(r->u, SpvOpAtomicExchange, type_of(r->u, stored), pointer, stored, 0);
    }
    scalar type = result_scalar(r, at);
    if (at->opcode == SpvOpAtomicCompareExchange || at->opcode == SpvOpAtomicCompareExchangeWeak)
        return build_atomic(r->u, SpvOpAtomicCompareExchange, type, pointer,
                            scalar_operand(r, at, 7), scalar_operand(r, at, 8));
    value given = at->count > 6 ? scalar_operand(r, at, 6) : 0;
    return build_atomic(r->u, at->opcode, type, pointer, given, 0);
}

/* An atomic that orders other accesses is a relaxed one between two fences. */
bundle read_atomic(reader *r, spirv at) {
    unit *u = r->u;
    uint32_t first = at->opcode == SpvOpAtomicStore ? 1 : 3;
    value pointer = pointer_operand(r, at, first), semantics = scalar_operand(r, at, first + 2);
    bool orders = !is_constant(u, semantics) || VALUE(u, semantics).bits & ORDERINGS;
    if (orders)
        add_ordering(u, OP_FENCE, ALL_MEMORY);
    value result = atomic_result(r, at, pointer);
    if (orders)
        add_ordering(u, OP_FENCE, ALL_MEMORY);
    return single(r, result);
}

SpvOp old_atomic(const char *symbol) {
    static const struct old_form {
        char name[sizeof "_cmpxchgP"];
        SpvOp if_signed, if_unsigned;
    } all[] = {{"_incP", SpvOpAtomicIIncrement, SpvOpAtomicIIncrement},
               {"_decP", SpvOpAtomicIDecrement, SpvOpAtomicIDecrement},
               {"_addP", SpvOpAtomicIAdd, SpvOpAtomicIAdd},
               {"_subP", SpvOpAtomicISub, SpvOpAtomicISub},
               {"_minP", SpvOpAtomicSMin, SpvOpAtomicUMin},
               {"_maxP", SpvOpAtomicSMax, SpvOpAtomicUMax},
               {"_andP", SpvOpAtomicAnd, SpvOpAtomicAnd},
               {"_orP", SpvOpAtomicOr, SpvOpAtomicOr},
               {"_xorP", SpvOpAtomicXor, SpvOpAtomicXor},
               {"_xchgP", SpvOpAtomicExchange, SpvOpAtomicExchange},
               {"_cmpxchgP", SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchange}};
    if (!text_starts(symbol, "_Z"))
        return SpvOpNop;
    const char *name = symbol + strspn(symbol, "_Z0123456789");
    size_t prefix = text_starts(name, "atomic") ? 6 : text_starts(name, "atom") ? 4 : 0;
    for (const struct old_form *at = all; prefix && at < all + COUNT_OF(all); at++)
        if (text_starts(name + prefix, at->name))
            return strchr("jm", name[strlen(name) - 1]) ? at->if_unsigned : at->if_signed;
    return SpvOpNop;
}

value call_old_atomic(reader *r, const char *symbol, const bundle *args, uint32_t count) {
    char letter = symbol[strlen(symbol) - 1];
    scalar type = letter == 'f' ? T_F32 : strchr("lm", letter) ? T_I64 : T_I32;
    value given = count > 1 ? lane(r, args[count - 1], 0) : 0;
    value compared = count > 2 ? lane(r, args[1], 0) : 0;
    return build_atomic(r->u, old_atomic(symbol), type, lane(r, args[0], 0), given, compared);
}

value call_float_exchange(reader *r, const bundle *args) {
    unit *u = r->u;
    value expected_at = lane(r, args[1], 0), wanted = lane(r, args[2], 0);
    scalar type = type_of(u, wanted);
    value expected = load_scalar(r, type, expected_at, bytes_of(type));
    add_ordering(u, OP_FENCE, ALL_MEMORY);
    value found =
        build_atomic(u, SpvOpAtomicCompareExchange, type, lane(r, args[0], 0), wanted, expected);
    add_ordering(u, OP_FENCE, ALL_MEMORY);
    store_scalar(r, expected_at, found, bytes_of(type));
    return op2(u, OP_EQ, to_bits(u, found), to_bits(u, expected));
}

/* Each item copies its share at once, so waiting for the event is a barrier. */
bundle read_group_copy(reader *r, spirv at) {
    unit *u = r->u;
    if (at->opcode == SpvOpGroupWaitEvents) {
        check_group_scope(r, at, 1);
        add_ordering(u, OP_BARRIER, ALL_MEMORY);
        return (bundle){0};
    }
    check_group_scope(r, at, 3);
    value to = pointer_operand(r, at, 4), from = pointer_operand(r, at, 5);
    const type_shape *element = shape_of(r, pointee_of(r, at->words[4]));
    value items = unit_constant(u, T_I64, 1);
    for (uint32_t d = 0; d < 3; d++)
        items = op2(u, OP_MUL, items, shader_id(u, OP_GROUP_SIZE, d));
    value first = linear_id(u, SpvBuiltInLocalInvocationId, SpvBuiltInWorkgroupSize);
    counted_loop loop = build_loop(u, first, scalar_operand(r, at, 6));
    value strided = op2(u, OP_MUL, loop.counter, scalar_operand(r, at, 7));
    bool gathers = type_of(u, to) == T_LOCAL;
    to = build_offset(u, to, gathers ? loop.counter : strided, element->bytes);
    from = build_offset(u, from, gathers ? strided : loop.counter, element->bytes);
    copy_bytes(r, to, from, unit_constant(u, T_I64, element->bytes), element->alignment);
    build_loop_end(u, loop, items);
    return operand(r, at, 8);
}
