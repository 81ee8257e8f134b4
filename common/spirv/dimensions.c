#include "dimensions.h"

#include <stdlib.h>
#include <yoke/plugin.h>

/* Sets of dimensions have a bit for each. */
enum { ALL_DIMENSIONS = 7 };

static uint32_t dimension(uint64_t index) {
    return index < 3 ? 1U << index : ALL_DIMENSIONS;
}

/* Notes a built-in that is a vector of ids, and gives the dimensions that any other may tell. */
static uint32_t note_built_in(const spirv_module *in, uint32_t id, bool *holds_ids) {
    const uint32_t *built_in = spirv_decoration(in, id, SPIRV_WHOLE, SpvDecorationBuiltIn);
    switch (built_in ? *built_in : SpvBuiltInWorkDim) {
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInWorkgroupId:
        holds_ids[id] = true;
        return 0;
    case SpvBuiltInWorkDim:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize:
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInGlobalSize:
    case SpvBuiltInGlobalOffset:
    case SpvBuiltInSubgroupSize:
        return 0;
    default:
        return ALL_DIMENSIONS;
    }
}

/* The dimensions that `at` reads from a vector of ids, or a pointer to one, among its operands. */
static uint32_t read_by(const spirv_instruction *at, const spirv_value *values, bool *holds_ids) {
    uint32_t read = 0;
    switch (at->opcode) {
    case SpvOpLoad:
        holds_ids[at->result] = true;
        return 0;
    case SpvOpCompositeExtract:
        return dimension(at->words[4]);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpVectorExtractDynamic:
        if (at->count != 5 || !values[at->words[4]].known)
            return ALL_DIMENSIONS;
        return dimension(values[at->words[4]].lanes[0]);
    case SpvOpVectorShuffle:
        for (uint32_t word = 5; word < at->count; word++)
            read |= dimension(at->words[word]);
        return at->words[3] == at->words[4] ? read : ALL_DIMENSIONS;
    default:
        return ALL_DIMENSIONS;
    }
}

static uint32_t read_dimensions(const spirv_module *in, const spirv_value *values,
                                const bool *reached, bool *holds_ids) {
    uint32_t read = 0;
    bool is_reached = false;
    SPIRV_EACH(at, in) {
        if (at->opcode == SpvOpVariable && reached[at->result])
            read |= note_built_in(in, at->result, holds_ids);
        if (at->opcode == SpvOpFunction)
            is_reached = reached[at->result];
        /* A function without a body is the driver's, and may be a built-in in another form. */
        if (is_reached && at->opcode == SpvOpFunctionEnd &&
            (at[-1].opcode == SpvOpFunction || at[-1].opcode == SpvOpFunctionParameter))
            return ALL_DIMENSIONS;
        for (uint32_t i = 0; is_reached && i < at->use_count; i++)
            if (holds_ids[at->uses[i]])
                read |= read_by(at, values, holds_ids);
    }
    return read;
}

uint32_t spirv_ignored_dimensions(const spirv_module *in, const spirv_value *values,
                                  uint32_t function) {
    bool *reached = spirv_reachable(in, function);
    bool *holds_ids = calloc(in->id_count, sizeof *holds_ids);
    uint32_t read =
        reached && holds_ids ? read_dimensions(in, values, reached, holds_ids) : ALL_DIMENSIONS;
    free(reached);
    free(holds_ids);
    return (read & dimension(1) ? 0 : YOKE_KERNEL_IGNORES_Y) |
           (read & dimension(2) ? 0 : YOKE_KERNEL_IGNORES_Z);
}
