/* Constants and variables. */
#include "reader.h"

#include <string.h>

value new_variable(reader *r, scalar space, uint32_t bytes, uint32_t alignment) {
    region made = {.space = space, .bytes = bytes, .alignment = alignment};
    return unit_address(r->u, space, LIST_ADD(r->u, r->u->regions, made), 0);
}

static bundle zeros(reader *r, uint32_t type) {
    const type_part *parts = parts_of(r, type);
    bundle made = new_bundle(r, shape_of(r, type)->count);
    for (uint32_t i = 0; i < made.count; i++)
        made.lanes[i] = unit_constant(r->u, parts[i].type, 0);
    return made;
}

/* An OpSpecConstantOp is another instruction with one more word. */
static bundle read_constant_operation(reader *r, spirv at) {
    spirv_instruction inner = *at;
    inner.opcode = (SpvOp)word(r, at, 3);
    inner.words++;
    inner.count--;
    return read_instruction(r, &inner);
}

bundle read_constant(reader *r, spirv at) {
    switch (at->opcode) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        return single(r, unit_constant(r->u, T_BOOL, true));
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
    case SpvOpConstantNull:
    case SpvOpUndef:
        return zeros(r, at->type);
    case SpvOpConstant:
    case SpvOpSpecConstant: {
        uint64_t high = at->count > 4 ? at->words[4] : 0;
        return single(r, unit_constant(r->u, result_scalar(r, at), high << 32 | word(r, at, 3)));
    }
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return read_composite(r, at);
    case SpvOpSpecConstantOp:
        return read_constant_operation(r, at);
    case SpvOpConstantSampler:
        return read_constant_sampler(r, at);
    default:
        refuse_instruction(r, at);
    }
}

static void fill_table(reader *r, region_id table, uint32_t type, uint32_t initializer) {
    unit *u = r->u;
    if (definition(r, initializer)->opcode == SpvOpConstantNull)
        return;
    bundle contents = get(r, initializer);
    const type_part *parts = parts_of(r, type);
    for (uint32_t i = 0; i < shape_of(r, type)->count; i++) {
        value each = lane(r, contents, i);
        const value_info *info = &VALUE(u, each);
        if (info->kind == CONSTANT) {
            memcpy(REGION(u, table).contents + parts[i].offset, &info->bits,
                   bytes_of(parts[i].type));
            continue;
        }
        if (!REGION(u, info->region).contents || parts[i].type != T_I64)
            unit_refuse(u, "a constant variable's initial value is not known before the launch");
        table_pointer *pointer = unit_allocate(u, 1, sizeof *pointer);
        *pointer = (table_pointer){parts[i].offset, each, REGION(u, table).pointers};
        REGION(u, table).pointers = pointer;
    }
}

static void read_table(reader *r, spirv at, uint32_t type, bundle address) {
    const char *name = name_of(r, at);
    if (word(r, at, 3) != SpvStorageClassUniformConstant &&
        !spirv_decoration(r->module, at->result, SPIRV_WHOLE, SpvDecorationConstant))
        unit_refuse(r->u, "it uses the global variable '%s'; only constant ones are translated",
                    name);
    if (at->count < 5)
        unit_refuse(r->u, "the variable '%s' is declared but not defined", name);
    region_id table = VALUE(r->u, address.lanes[0]).region;
    REGION(r->u, table).contents = unit_allocate(r->u, REGION(r->u, table).bytes, 1);
    r->ids[at->result].value = address; /* it may point into itself */
    fill_table(r, table, type, at->words[4]);
}

bundle read_variable(reader *r, spirv at) {
    uint32_t type = pointee_of(r, at->result);
    const type_shape *shape = shape_of(r, type);
    uint32_t alignment =
        spirv_decoration_value(r->module, at->result, SPIRV_WHOLE, SpvDecorationAlignment);
    alignment = alignment > shape->alignment ? alignment : shape->alignment;
    bundle initial = read_built_in(r, at->result);
    scalar space = result_scalar(r, at);
    bundle address = single(r, new_variable(r, space, shape->bytes, alignment));
    if (space == T_PRIVATE && at->count > 4)
        initial = operand(r, at, 4);
    if (initial.count)
        store_bundle(r, address.lanes[0], type, initial);
    else if (space == T_I64)
        read_table(r, at, type, address);
    return address;
}
