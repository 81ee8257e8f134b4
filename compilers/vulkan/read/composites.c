/* The instructions that move the lanes of vectors, arrays and structs. */
#include "reader.h"

value pick_lane(reader *r, bundle from, value index) {
    value picked = lane(r, from, from.count - 1);
    for (uint32_t i = from.count - 1; i--;)
        picked = choose(r->u, op2k(r->u, OP_EQ, index, i), from.lanes[i], picked);
    return picked;
}

static bundle copy_of(reader *r, bundle from) {
    bundle made = new_bundle(r, from.count);
    for (uint32_t i = 0; i < made.count; i++)
        made.lanes[i] = from.lanes[i];
    return made;
}

/* The lanes of `whole` that the literal indices from word `first` on select. */
static bundle selected(reader *r, spirv at, bundle whole, uint32_t first) {
    uint32_t type = definition(r, word(r, at, first - 1))->type, start = 0;
    for (uint32_t i = first; i < at->count; i++) {
        type_member member = member_of(r, type, at->words[i]);
        type = member.type;
        start += member.first_lane;
    }
    uint32_t count = shape_of(r, type)->count;
    if (count > whole.count)
        unit_refuse(r->u, "its SPIR-V has an index into something that has no parts");
    /* get_global_size(5), say, reads past the end of its vector. */
    return (bundle){whole.lanes + (start < whole.count - count ? start : whole.count - count),
                    count};
}

static bundle read_shuffle(reader *r, spirv at) {
    bundle first = operand(r, at, 3), second = operand(r, at, 4);
    bundle made = new_bundle(r, at->count - 5);
    uint32_t width = shape_of(r, definition(r, at->words[3])->type)->count;
    for (uint32_t i = 0; i < made.count; i++) {
        uint32_t index = at->words[5 + i];
        if (index == UINT32_MAX)
            made.lanes[i] = unit_constant(r->u, result_scalar(r, at), 0);
        else
            made.lanes[i] = index < width ? lane(r, first, index) : lane(r, second, index - width);
    }
    return made;
}

static bundle read_construction(reader *r, spirv at) {
    bundle made = new_bundle(r, shape_of(r, at->type)->count);
    uint32_t filled = 0;
    for (uint32_t i = 3; i < at->count; i++) {
        bundle part = operand(r, at, i);
        for (uint32_t k = 0; k < part.count && filled < made.count; k++)
            made.lanes[filled++] = part.lanes[k];
    }
    return made;
}

bundle read_composite(reader *r, spirv at) {
    bundle made;
    switch (at->opcode) {
    case SpvOpVectorExtractDynamic:
        return single(r, pick_lane(r, operand(r, at, 3), scalar_operand(r, at, 4)));
    case SpvOpVectorInsertDynamic:
        made = copy_of(r, operand(r, at, 3));
        for (uint32_t i = 0; i < made.count; i++)
            made.lanes[i] = choose(r->u, op2k(r->u, OP_EQ, scalar_operand(r, at, 5), i),
                                   scalar_operand(r, at, 4), made.lanes[i]);
        return made;
    case SpvOpVectorShuffle:
        return read_shuffle(r, at);
    case SpvOpCompositeExtract:
        return selected(r, at, operand(r, at, 3), 4);
    case SpvOpCompositeInsert: {
        made = copy_of(r, operand(r, at, 4));
        bundle target = selected(r, at, made, 5), inserted = operand(r, at, 3);
        for (uint32_t i = 0; i < target.count; i++)
            target.lanes[i] = lane(r, inserted, i);
        return made;
    }
    default:
        return read_construction(r, at);
    }
}

bundle read_bitcast(reader *r, spirv at) {
    unit *u = r->u;
    bundle from = operand(r, at, 3), made = new_bundle(r, shape_of(r, at->type)->count);
    scalar type = result_scalar(r, at), from_type = type_of(u, lane(r, from, 0));
    if (type == from_type)
        return from;
    uint32_t bytes = bytes_of(type), from_bytes = bytes_of(from_type);
    for (uint32_t i = 0; i < made.count; i++) {
        value bits = 0;
        for (uint32_t byte = 0; byte < bytes; byte += from_bytes) {
            uint32_t place = i * bytes + byte;
            value source = to_bits(u, lane(r, from, place / from_bytes));
            bits = from_bytes > bytes
                       ? extract_bits(u, integer_of(bytes), source, place % from_bytes)
                       : insert_bits(u, integer_of(bytes), bits, source, byte);
        }
        made.lanes[i] = from_bits(u, type, bits);
    }
    return made;
}
