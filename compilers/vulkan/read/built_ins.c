/* Sends each function of OpenCL.std to its reader, and reads those that move vectors. */
#include "reader.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

enum { FIRST = FIRST_EXTENDED_OPERAND, HALF_BYTES = 2 };

/* The address of a vector of `slots` elements, from the index and the pointer at word `index`. */
static value vector_address(reader *r, spirv at, uint32_t index, uint32_t slots, uint32_t bytes) {
    return build_offset(r->u, pointer_operand(r, at, index + 1), scalar_operand(r, at, index),
                        slots * bytes);
}

static uint32_t slots_of(uint32_t which, uint32_t width) {
    bool is_aligned = which == OpenCLstd_Vloada_halfn || which == OpenCLstd_Vstorea_halfn ||
                      which == OpenCLstd_Vstorea_halfn_r;
    return width + (is_aligned && width == 3);
}

static bundle read_vector_load(reader *r, spirv at, uint32_t which) {
    bundle loaded = new_bundle(r, shape_of(r, at->type)->count);
    bool is_half = which != OpenCLstd_Vloadn;
    scalar type = is_half ? T_I16 : result_scalar(r, at);
    uint32_t bytes = bytes_of(type);
    value start = vector_address(r, at, FIRST, slots_of(which, loaded.count), bytes);
    for (uint32_t i = 0; i < loaded.count; i++) {
        value each = load_scalar(r, type, build_offset_bytes(r->u, start, 1ULL * i * bytes), bytes);
        if (is_half) {
            bundle bits = single(r, convert(r->u, OP_RESIZE, T_I32, each));
            each = lane(r, call_library(r, "from_half", &bits, 1, T_VOID), 0);
            each = convert(r->u, OP_FCONVERT, result_scalar(r, at), each);
        }
        loaded.lanes[i] = each;
    }
    return loaded;
}

static void read_vector_store(reader *r, spirv at, uint32_t which) {
    unit *u = r->u;
    bundle stored = operand(r, at, FIRST);
    bool is_half = which != OpenCLstd_Vstoren;
    uint32_t bytes = is_half ? HALF_BYTES : bytes_of(type_of(u, lane(r, stored, 0)));
    uint32_t mode = at->count > FIRST + 3 ? at->words[FIRST + 3] : SpvFPRoundingModeRTE;
    value start = vector_address(r, at, FIRST + 1, slots_of(which, stored.count), bytes);
    for (uint32_t i = 0; i < stored.count; i++) {
        value each = stored.lanes[i];
        if (is_half) {
            bundle args[] = {single(r, each), single(r, unit_constant(u, T_I32, mode))};
            each = lane(r, call_library(r, "to_half", args, 2, T_VOID), 0);
            each = convert(u, OP_RESIZE, T_I16, each);
        }
        store_scalar(r, build_offset_bytes(u, start, 1ULL * i * bytes), each, bytes);
    }
}

static bundle read_shuffle(reader *r, spirv at, uint32_t sources) {
    uint32_t width = operand(r, at, FIRST).count;
    bundle all = new_bundle(r, sources * width), mask = operand(r, at, FIRST + sources);
    for (uint32_t i = 0; i < all.count; i++)
        all.lanes[i] = lane(r, operand(r, at, FIRST + i / width), i % width);
    bundle made = new_bundle(r, mask.count);
    for (uint32_t i = 0; i < made.count; i++)
        made.lanes[i] = pick_lane(r, all, op2k(r->u, OP_AND, mask.lanes[i], all.count - 1));
    return made;
}

/* Gives 0 for a function that a library has. */
static value read_lane(reader *r, spirv at, uint32_t which, uint32_t index, uint32_t width) {
    value args[3] = {0};
    for (uint32_t k = 0; k < 3 && FIRST + k < at->count; k++)
        args[k] = lane(r, operand(r, at, FIRST + k), index);
    if (which == OpenCLstd_Select) /* a vector's sign decides, and a scalar's being 0 */
        return choose(r->u, op2k(r->u, width > 1 ? OP_SLT : OP_NE, args[2], 0), args[1], args[0]);
    value result = integer_function(r->u, which, result_scalar(r, at), args);
    return result ? result : float_function(r->u, which, args);
}

static bundle read_by_lane(reader *r, spirv at, uint32_t which) {
    bundle made = new_bundle(r, shape_of(r, at->type)->count);
    for (uint32_t i = 0; i < made.count; i++) {
        made.lanes[i] = read_lane(r, at, which, i, made.count);
        if (!made.lanes[i])
            return read_library_call(r, at, which, FIRST);
    }
    return made;
}

bundle read_extended(reader *r, spirv at) {
    const char *set = (const char *)(definition(r, word(r, at, 3))->words + 2);
    if (strstr(set, "Debug") || strstr(set, "debug") || strstr(set, "NonSemantic."))
        return (bundle){0};
    if (strcmp(set, "OpenCL.std") != 0)
        unit_refuse(r->u, "it uses the instruction set %s, which is not translated", set);
    uint32_t which = word(r, at, 4);
    switch (which) {
    case OpenCLstd_Vloadn:
    case OpenCLstd_Vload_half:
    case OpenCLstd_Vload_halfn:
    case OpenCLstd_Vloada_halfn:
        return read_vector_load(r, at, which);
    case OpenCLstd_Vstoren:
    case OpenCLstd_Vstore_half:
    case OpenCLstd_Vstore_half_r:
    case OpenCLstd_Vstore_halfn:
    case OpenCLstd_Vstore_halfn_r:
    case OpenCLstd_Vstorea_halfn:
    case OpenCLstd_Vstorea_halfn_r:
        read_vector_store(r, at, which);
        return (bundle){0};
    case OpenCLstd_Prefetch:
        return (bundle){0};
    case OpenCLstd_Shuffle:
    case OpenCLstd_Shuffle2:
        return read_shuffle(r, at, which == OpenCLstd_Shuffle ? 1 : 2);
    case OpenCLstd_Printf:
        return read_printf(r, at);
    default:
        return read_by_lane(r, at, which);
    }
}
