/* Finds the words, definitions and values of a module's ids. */
#include "common/spirv/tools.h"
#include "reader.h"

enum { MAX_DEPTH = 200 };

void reader_open(reader *r, const spirv_module *module) {
    r->module = module;
    r->ids = unit_allocate(r->u, module->id_count, sizeof *r->ids);
}

void reader_enter(reader *r) {
    if (++r->depth > MAX_DEPTH)
        unit_refuse(r->u, "its calls or types are nested more than %d deep", MAX_DEPTH);
}

void reader_leave(reader *r) {
    r->depth--;
}

void refuse_instruction(reader *r, spirv at) {
    unit_refuse(r->u, "it uses Op%s, which is not part of OpenCL 1.2 and cannot be translated",
                spirv_opcode_name(at->opcode));
}

uint32_t word(reader *r, spirv at, uint32_t index) {
    if (index >= at->count)
        unit_refuse(r->u, "its SPIR-V has an Op%s with too few operands",
                    spirv_opcode_name(at->opcode));
    return at->words[index];
}

spirv definition(reader *r, uint32_t id) {
    spirv found = id < r->module->id_count ? spirv_get(r->module, id) : NULL;
    if (!found)
        unit_refuse(r->u, "its SPIR-V uses the id %u and does not define it", id);
    return found;
}

const char *name_of(reader *r, spirv at) {
    const char *name = (const char *)spirv_decoration(r->module, at->result, SPIRV_WHOLE,
                                                      SpvDecorationLinkageAttributes);
    name = name ? name : spirv_name(r->module, at->result, SPIRV_WHOLE);
    return name ? name : "";
}

bundle get(reader *r, uint32_t id) {
    spirv at = definition(r, id);
    if (r->ids[id].value.lanes)
        return r->ids[id].value;
    if (at >= r->module->instructions + r->module->global_count)
        unit_refuse(r->u, "its SPIR-V uses the id %u where that has no value", id);
    reader_enter(r);
    bundle found = at->opcode == SpvOpVariable ? read_variable(r, at) : read_constant(r, at);
    reader_leave(r);
    /* What took instructions to work out holds only in the current block. */
    bool lasts = !spirv_decoration(r->module, id, SPIRV_WHOLE, SpvDecorationBuiltIn);
    for (uint32_t i = 0; i < found.count; i++)
        lasts &= VALUE(r->u, found.lanes[i]).kind != REGISTER;
    if (lasts)
        r->ids[id].value = found;
    return found;
}

bundle operand(reader *r, spirv at, uint32_t index) {
    return get(r, word(r, at, index));
}

value scalar_operand(reader *r, spirv at, uint32_t index) {
    return lane(r, operand(r, at, index), 0);
}

value lane(reader *r, bundle from, uint32_t index) {
    if (from.count != 1 && index >= from.count)
        unit_refuse(r->u, "its SPIR-V has operands whose types do not match");
    return from.lanes[from.count == 1 ? 0 : index];
}

bundle new_bundle(reader *r, uint32_t count) {
    return (bundle){unit_allocate(r->u, count, sizeof(value)), count};
}

bundle single(reader *r, value only) {
    bundle made = new_bundle(r, 1);
    made.lanes[0] = only;
    return made;
}

bundle registers_for(reader *r, uint32_t type) {
    const type_part *parts = parts_of(r, type);
    bundle made = new_bundle(r, shape_of(r, type)->count);
    for (uint32_t i = 0; i < made.count; i++)
        made.lanes[i] = unit_register(r->u, parts[i].type);
    return made;
}
