#include "lengths.h"

static uint32_t first_free_spec_id(const spirv_module *in) {
    uint32_t first = 0;
    SPIRV_EACH_GLOBAL(at, in) {
        const uint32_t *spec_id = constants_spec_id(in, at->result);
        if (spec_id && *spec_id >= first)
            first = *spec_id + 1;
    }
    return first;
}

/* NULL if the array that `at` measures ends on a multiple of 4 bytes whatever its length. */
static const narrow_array *find_array(lengths *self, patch *into, const spirv_type *types,
                                      const spirv_instruction *at) {
    const spirv_module *in = into->in;
    uint32_t variable = at->words[3];
    for (uint32_t i = 0; i < self->count; i++)
        if (self->arrays[i].variable == variable)
            return &self->arrays[i];
    const uint32_t *binding = spirv_decoration(in, variable, SPIRV_WHOLE, SpvDecorationBinding);
    const yoke_layout *block = &types[spirv_pointee(in, spirv_get(in, variable))->result].layout;
    if (!binding || at->words[4] >= block->field_count || self->count == MAX_NARROW_ARRAYS)
        return NULL;
    const yoke_layout *field = &block->fields[at->words[4]];
    if (field->strides[0] == 0 || (field->offset | field->strides[0]) % 4 == 0)
        return NULL;
    if (self->count == 0)
        self->first_spec_id = first_free_spec_id(in);
    uint32_t excess = patch_new_id(into);
    PATCH_EMIT(&into->decorations, SpvOpDecorate, excess, SpvDecorationSpecId,
               self->first_spec_id + self->count);
    PATCH_EMIT(&into->globals, SpvOpSpecConstant, at->type, excess, 0);
    self->arrays[self->count] =
        (narrow_array){variable, *binding, excess, field->offset, field->strides[0]};
    return &self->arrays[self->count++];
}

bool lengths_patch(lengths *self, patch *into, const spirv_type *types,
                   const spirv_instruction *at) {
    const narrow_array *array =
        at->opcode == SpvOpArrayLength ? find_array(self, into, types, at) : NULL;
    if (!array)
        return false;
    uint32_t bound = patch_new_id(into);
    PATCH_EMIT(&into->functions, SpvOpArrayLength, at->type, bound, at->words[3], at->words[4]);
    PATCH_EMIT(&into->functions, SpvOpISub, at->type, at->result, bound, array->excess);
    return true;
}

static uint64_t length_within(const narrow_array *array, uint64_t bytes) {
    return bytes > array->offset ? (bytes - array->offset) / array->stride : 0;
}

uint64_t lengths_excess(const lengths *self, uint32_t binding, uint64_t bytes, uint64_t range) {
    uint64_t excess = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const narrow_array *array = &self->arrays[i];
        if (array->binding == binding)
            excess |= (length_within(array, range) - length_within(array, bytes))
                      << (i * EXCESS_BITS);
    }
    return excess;
}

void lengths_specialize(const lengths *self, uint64_t excess, constants *given) {
    for (uint32_t i = 0; i < self->count; i++, excess >>= EXCESS_BITS)
        constants_set(given, self->first_spec_id + i, sizeof(uint32_t),
                      excess % (1 << EXCESS_BITS));
}
