/* Lays out types as OpenCL C does, and splits them into scalars. */
#include "reader.h"

#define MAX_TYPE_BYTES (1U << 30)

static scalar pointer_scalar(reader *r, spirv type) {
    switch (word(r, type, 2)) {
    case SpvStorageClassWorkgroup:
        return T_LOCAL;
    case SpvStorageClassFunction:
    case SpvStorageClassInput:
        return T_PRIVATE;
    default:
        return T_I64;
    }
}

/* T_VOID for a composite. A half can only be moved, so it is a 16-bit integer. */
static scalar scalar_of(reader *r, spirv type) {
    switch (type->opcode) {
    case SpvOpTypeVoid:
    case SpvOpTypeVector:
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        return T_VOID;
    case SpvOpTypeBool:
        return T_BOOL;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: {
        uint32_t bits = word(r, type, 2);
        if (bits_of(integer_of(bits / 8)) != bits)
            unit_refuse(r->u, "it uses numbers of %u bits, which Vulkan does not have", bits);
        if (type->opcode == SpvOpTypeInt || bits < 32)
            return integer_of(bits / 8);
        return bits == 32 ? T_F32 : T_F64;
    }
    case SpvOpTypePointer:
        return pointer_scalar(r, type);
    case SpvOpTypeEvent:
        return T_I64;
    case SpvOpTypeImage:
        if ((word(r, type, 3) != SpvDim2D && word(r, type, 3) != SpvDim3D) || word(r, type, 5))
            unit_refuse(r->u, "it uses another kind of image than image2d_t and image3d_t");
        return T_I64;
    case SpvOpTypeSampler:
        return T_I32;
    default:
        refuse_instruction(r, type);
    }
}

static uint64_t member_count(reader *r, spirv type) {
    if (type->opcode == SpvOpTypeArray)
        return VALUE(r->u, scalar_operand(r, type, 3)).bits;
    if (type->opcode == SpvOpTypeVector)
        return word(r, type, 3);
    return type->opcode == SpvOpTypeStruct ? type->count - 2 : 0;
}

static uint32_t checked_bytes(reader *r, uint64_t bytes) {
    if (bytes > MAX_TYPE_BYTES)
        unit_refuse(r->u, "it uses a type of more than 1 GiB");
    return (uint32_t)bytes;
}

/* The shape of a struct's first `count` members, whose `bytes` are padded for the next, if any. */
static type_shape struct_prefix(reader *r, spirv type, uint32_t count) {
    bool packed = spirv_decoration(r->module, type->result, SPIRV_WHOLE, SpvDecorationCPacked);
    type_shape whole = {.alignment = 1};
    for (uint32_t i = 0; i <= count && 2 + i < type->count; i++) {
        const type_shape *member = shape_of(r, type->words[2 + i]);
        uint32_t alignment = packed ? 1 : member->alignment;
        whole.bytes = checked_bytes(r, aligned_up(whole.bytes, alignment));
        if (i == count)
            break;
        whole.bytes += member->bytes;
        whole.count += member->count;
        whole.alignment = alignment > whole.alignment ? alignment : whole.alignment;
    }
    return whole;
}

static type_shape measure(reader *r, spirv type) {
    scalar leaf = scalar_of(r, type);
    if (leaf || type->opcode == SpvOpTypeVoid)
        return (type_shape){bytes_of(leaf), bytes_of(leaf), leaf != T_VOID, NULL};
    uint32_t count = checked_bytes(r, member_count(r, type));
    if (type->opcode == SpvOpTypeStruct) {
        type_shape whole = struct_prefix(r, type, count);
        whole.bytes = checked_bytes(r, aligned_up(whole.bytes, whole.alignment));
        return whole;
    }
    const type_shape *element = shape_of(r, word(r, type, 2));
    bool is_vector = type->opcode == SpvOpTypeVector;
    uint32_t bytes =
        checked_bytes(r, (uint64_t)element->bytes * (count + (is_vector && count == 3)));
    return (type_shape){bytes, is_vector ? alignment_at(bytes, 128) : element->alignment,
                        count * element->count, NULL};
}

const type_shape *shape_of(reader *r, uint32_t type) {
    spirv at = definition(r, type);
    if (!r->ids[type].shape) {
        type_shape *made = unit_allocate(r->u, 1, sizeof *made);
        reader_enter(r);
        *made = measure(r, at);
        reader_leave(r);
        r->ids[type].shape = made;
    }
    return r->ids[type].shape;
}

type_member member_of(reader *r, uint32_t type, uint32_t index) {
    spirv at = definition(r, type);
    if (at->opcode == SpvOpTypeStruct) {
        type_shape before = struct_prefix(r, at, index);
        return (type_member){word(r, at, index < at->count ? 2 + index : at->count), before.bytes,
                             before.count};
    }
    const type_shape *element = shape_of(r, word(r, at, 2));
    return (type_member){at->words[2], index * element->bytes, index * element->count};
}

const type_part *parts_of(reader *r, uint32_t type) {
    const type_shape *shape = shape_of(r, type);
    if (shape->parts)
        return shape->parts;
    spirv at = definition(r, type);
    type_part *parts = unit_allocate(r->u, shape->count + 1ULL, sizeof *parts);
    parts[0].type = scalar_of(r, at);
    for (uint32_t i = 0; i < member_count(r, at); i++) {
        type_member member = member_of(r, type, i);
        const type_part *inner = parts_of(r, member.type);
        for (uint32_t k = 0; k < shape_of(r, member.type)->count; k++)
            parts[member.first_lane + k] =
                (type_part){inner[k].type, member.offset + inner[k].offset};
    }
    return r->ids[type].shape->parts = parts;
}

scalar result_scalar(reader *r, spirv at) {
    return parts_of(r, at->type)->type;
}

uint32_t pointee_of(reader *r, uint32_t pointer) {
    return word(r, definition(r, definition(r, pointer)->type), 3);
}
