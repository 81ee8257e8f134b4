/* Loads, stores, copies and pointer arithmetic. */
#include "reader.h"

enum {
    WIDEST_ACCESS = 16,
    MAX_UNROLLED_PIECES = 256 /* a longer copy is a loop, which keeps its variables in memory */
};

/* Where something is in memory, and what is known of that address. */
typedef struct place {
    value pointer;
    uint32_t alignment;
    bool is_volatile;
} place;

static place place_after(reader *r, place start, uint32_t offset) {
    return (place){build_offset_bytes(r->u, start.pointer, offset),
                   alignment_at(offset, start.alignment), start.is_volatile};
}

static instruction access_to(operation op, place at) {
    return (instruction){.op = op,
                         .args = {at.pointer},
                         .detail = alignment_at(at.alignment, WIDEST_ACCESS),
                         .is_volatile = at.is_volatile};
}

/* Whether a scalar is moved as it is, rather than as an integer. */
static bool moves_as_is(const unit *u, scalar type, place at) {
    return type != T_BOOL && at.alignment >= bytes_of(type) &&
           (!is_pointer(type) || is_pointer(type_of(u, at.pointer)));
}

static value load_at(reader *r, scalar type, place from) {
    unit *u = r->u;
    if (moves_as_is(u, type, from))
        return build(u, type, access_to(OP_LOAD, from));
    uint32_t piece = alignment_at(bytes_of(type), from.alignment);
    value whole = 0;
    for (uint32_t byte = 0; byte < bytes_of(type); byte += piece) {
        value part = load_at(r, integer_of(piece), place_after(r, from, byte));
        whole = insert_bits(u, integer_of(bytes_of(type)), whole, part, byte);
    }
    return from_bits(u, type, whole);
}

static void store_at(reader *r, place to, value stored) {
    unit *u = r->u;
    scalar type = type_of(u, stored);
    if (moves_as_is(u, type, to)) {
        instruction store = access_to(OP_STORE, to);
        store.args[1] = stored;
        build_as_is(u, store);
        return;
    }
    uint32_t piece = alignment_at(bytes_of(type), to.alignment);
    value whole = to_bits(u, stored);
    for (uint32_t byte = 0; byte < bytes_of(type); byte += piece)
        store_at(r, place_after(r, to, byte), extract_bits(u, integer_of(piece), whole, byte));
}

/* How many of the `left` parts from `first` on one access to global memory can move. */
static uint8_t lanes_at(const unit *u, place at, const type_part *first, uint32_t left) {
    if (is_pointer(type_of(u, at.pointer)) || VALUE(u, at.pointer).kind == ADDRESS ||
        !moves_as_is(u, first->type, at))
        return 1;
    uint32_t bytes = bytes_of(first->type), lanes = 1;
    while (lanes < left && lanes < MAX_LANES && first[lanes].type == first->type &&
           first[lanes].offset == first->offset + lanes * bytes)
        lanes++;
    while (lanes == 3 || lanes * bytes > alignment_at(at.alignment, WIDEST_ACCESS))
        lanes--;
    return (uint8_t)lanes;
}

static bundle load_parts(reader *r, place start, const type_part *parts, uint32_t count) {
    bundle loaded = new_bundle(r, count);
    for (uint32_t i = 0; i < count;) {
        place from = place_after(r, start, parts[i].offset);
        instruction load = access_to(OP_LOAD, from);
        load.lanes = lanes_at(r->u, from, parts + i, count - i);
        value first =
            load.lanes > 1 ? build(r->u, parts[i].type, load) : load_at(r, parts[i].type, from);
        for (uint32_t k = 0; k < load.lanes; k++)
            loaded.lanes[i++] = first + k;
    }
    return loaded;
}

static void store_parts(reader *r, place start, const type_part *parts, uint32_t count,
                        bundle stored) {
    for (uint32_t i = 0; i < count;) {
        place to = place_after(r, start, parts[i].offset);
        uint32_t lanes = lanes_at(r->u, to, parts + i, count - i);
        instruction store = access_to(OP_STORE, to);
        for (uint32_t k = 0; k < lanes; k++)
            store.args[1 + k] = lane(r, stored, i++);
        if (lanes > 1)
            build_as_is(r->u, store);
        else
            store_at(r, to, store.args[1]);
    }
}

value pointer_operand(reader *r, spirv at, uint32_t index) {
    spirv type = definition(r, definition(r, word(r, at, index))->type);
    if (word(r, type, 2) == SpvStorageClassGeneric)
        unit_refuse(r->u, "it follows a pointer in the generic address space, which Vulkan does "
                          "not have; compile it as OpenCL C 1.2");
    return scalar_operand(r, at, index);
}

value load_scalar(reader *r, scalar type, value pointer, uint32_t alignment) {
    return load_at(r, type, (place){pointer, alignment, false});
}

void store_scalar(reader *r, value pointer, value stored, uint32_t alignment) {
    store_at(r, (place){pointer, alignment, false}, stored);
}

void store_bundle(reader *r, value pointer, uint32_t type, bundle stored) {
    const type_shape *shape = shape_of(r, type);
    store_parts(r, (place){pointer, shape->alignment, false}, parts_of(r, type), shape->count,
                stored);
}

/* The pointer at word `index`, with the memory operands that start at word `flags`. */
static place place_of(reader *r, spirv at, uint32_t index, uint32_t flags) {
    uint32_t mask = flags < at->count ? at->words[flags] : 0;
    uint32_t alignment = mask & SpvMemoryAccessAlignedMask
                             ? word(r, at, flags + 1)
                             : shape_of(r, pointee_of(r, word(r, at, index)))->alignment;
    return (place){pointer_operand(r, at, index), alignment_at(alignment, WIDEST_ACCESS),
                   mask & SpvMemoryAccessVolatileMask};
}

bundle read_load(reader *r, spirv at) {
    bundle built_in = read_built_in(r, word(r, at, 3));
    if (built_in.count)
        return built_in;
    return load_parts(r, place_of(r, at, 3, 4), parts_of(r, at->type),
                      shape_of(r, at->type)->count);
}

void read_store(reader *r, spirv at) {
    uint32_t type = definition(r, word(r, at, 2))->type;
    store_parts(r, place_of(r, at, 1, 3), parts_of(r, type), shape_of(r, type)->count,
                operand(r, at, 2));
}

static void copy_unrolled(reader *r, place to, place from, uint32_t bytes, uint32_t piece) {
    type_part parts[MAX_LANES];
    for (uint32_t done = 0; done < bytes;) {
        while (piece > bytes - done)
            piece /= 2;
        uint32_t count = 0;
        for (; count < MAX_LANES && done + piece <= bytes; done += piece)
            parts[count++] = (type_part){integer_of(piece), done};
        store_parts(r, to, parts, count, load_parts(r, from, parts, count));
    }
}

static void copy_between(reader *r, place to, place from, value bytes) {
    unit *u = r->u;
    uint32_t piece = alignment_at(to.alignment | from.alignment, sizeof(uint32_t));
    uint64_t known = is_constant(u, bytes) ? VALUE(u, bytes).bits : UINT64_MAX;
    if (known <= (uint64_t)MAX_UNROLLED_PIECES * piece) {
        copy_unrolled(r, to, from, (uint32_t)known, piece);
        return;
    }
    piece = alignment_at(known, piece);
    bytes = convert(u, OP_RESIZE, T_I64, bytes);
    counted_loop loop = build_loop(u, unit_constant(u, T_I64, 0), op2k(u, OP_UDIV, bytes, piece));
    to.pointer = build_offset(u, to.pointer, loop.counter, piece);
    from.pointer = build_offset(u, from.pointer, loop.counter, piece);
    to.alignment = from.alignment = piece;
    store_at(r, to, load_at(r, integer_of(piece), from));
    build_loop_end(u, loop, unit_constant(u, T_I64, 1));
}

void copy_bytes(reader *r, value to, value from, value bytes, uint32_t alignment) {
    copy_between(r, (place){to, alignment, false}, (place){from, alignment, false}, bytes);
}

void read_copy(reader *r, spirv at) {
    bool is_sized = at->opcode == SpvOpCopyMemorySized;
    uint32_t flags = is_sized ? 4 : 3, source_flags = flags;
    if (flags < at->count)
        source_flags += at->words[flags] & SpvMemoryAccessAlignedMask ? 2 : 1;
    place to = place_of(r, at, 1, flags);
    place from = place_of(r, at, 2, source_flags < at->count ? source_flags : flags);
    copy_between(r, to, from,
                 is_sized
                     ? scalar_operand(r, at, 3)
                     : unit_constant(r->u, T_I64, shape_of(r, pointee_of(r, at->words[1]))->bytes));
}

/* libclc reads past the ends of its tables for some NaNs, and then ignores what it got. On a GPU
 * such a read can lose the device. */
static value within_table(reader *r, value pointer, value index, uint32_t stride) {
    unit *u = r->u;
    value_info start = VALUE(u, pointer);
    const region *table = &REGION(u, start.region);
    if (!r->is_library || !table->contents || start.bits + stride > table->bytes || !stride)
        return index;
    value last = unit_constant(u, type_of(u, index), (table->bytes - start.bits) / stride - 1);
    return choose(u, op2(u, OP_ULT, index, last), index, last);
}

static value step_by(reader *r, value pointer, value index, uint32_t type) {
    uint32_t stride = shape_of(r, type)->bytes;
    return build_offset(r->u, pointer, within_table(r, pointer, index, stride), stride);
}

/* In a constant's initial value, clang 22 writes an offset in bytes as one index into the variable,
 * whatever its type. If that is valid SPIR-V, the variable is an array of bytes anyway. */
static bool counts_bytes(reader *r, spirv at) {
    return at->opcode == SpvOpInBoundsPtrAccessChain && at->count == 6 &&
           type_of(r->u, scalar_operand(r, at, 5)) == T_I64 &&
           definition(r, pointee_of(r, at->result))->opcode == SpvOpTypeInt &&
           shape_of(r, pointee_of(r, at->result))->bytes == 1;
}

bundle read_access_chain(reader *r, spirv at) {
    value pointer = scalar_operand(r, at, 3);
    uint32_t type = pointee_of(r, at->words[3]), next = 4;
    if (at->opcode == SpvOpPtrAccessChain || at->opcode == SpvOpInBoundsPtrAccessChain)
        pointer = step_by(r, pointer, scalar_operand(r, at, next++), type);
    if (counts_bytes(r, at))
        return single(r,
                      step_by(r, pointer, scalar_operand(r, at, next), pointee_of(r, at->result)));
    for (; next < at->count; next++) {
        value index = scalar_operand(r, at, next);
        bool is_struct = definition(r, type)->opcode == SpvOpTypeStruct;
        type_member member = member_of(r, type, is_struct ? (uint32_t)VALUE(r->u, index).bits : 0);
        type = member.type;
        pointer = is_struct ? build_offset_bytes(r->u, pointer, member.offset)
                            : step_by(r, pointer, index, type);
    }
    return single(r, pointer);
}
