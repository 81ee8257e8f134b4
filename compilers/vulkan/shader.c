#include "shader.h"

#include <string.h>

static void put_array(text *blob, const void *items, size_t count, size_t size) {
    blob_put_number(blob, count);
    if (count)
        text_append(blob, items, count * size);
}

void shader_write(const vulkan_shader *self, text *blob) {
    text_append(blob, &self->facts, sizeof self->facts);
    put_array(blob, self->words, self->word_count, sizeof *self->words);
    put_array(blob, self->inputs, self->input_count, sizeof *self->inputs);
    put_array(blob, self->tables, self->table_bytes, 1);
    put_array(blob, self->pointers, self->pointer_count, sizeof *self->pointers);
}

static void *take_array(blob_reader *from, arena *pool, size_t *count, size_t size) {
    *count = blob_take_count(from);
    const void *items = blob_take(from, *count * size);
    return from->failed ? NULL : arena_bytes(pool, items, *count * size);
}

bool shader_read(blob_reader *from, arena *pool, vulkan_shader *self) {
    const void *facts = blob_take(from, sizeof self->facts);
    if (facts)
        memcpy(&self->facts, facts, sizeof self->facts);
    self->words = take_array(from, pool, &self->word_count, sizeof *self->words);
    self->inputs = take_array(from, pool, &self->input_count, sizeof *self->inputs);
    self->tables = take_array(from, pool, &self->table_bytes, 1);
    self->pointers = take_array(from, pool, &self->pointer_count, sizeof *self->pointers);
    return self->words && self->inputs && self->tables && self->pointers;
}

void shader_place_tables(vulkan_shader *self, uint64_t address) {
    for (size_t i = 0; i < self->pointer_count; i++) {
        uint64_t pointer;
        memcpy(&pointer, self->tables + self->pointers[i], sizeof pointer);
        pointer += address;
        memcpy(self->tables + self->pointers[i], &pointer, sizeof pointer);
    }
}

static uint64_t argument_part(const shader_input *input, const shader_dispatch *dispatch) {
    const yoke_plugin_arg *arg = &dispatch->launch->args[input->index];
    if (arg->kind == YOKE_PARAM_BUFFER)
        return dispatch->buffers[input->index];
    uint64_t part = 0, left = arg->length > input->offset ? arg->length - input->offset : 0;
    memcpy(&part, (const char *)arg->value + input->offset,
           left < input->bytes ? left : input->bytes);
    return part;
}

static uint64_t value_of(const shader_input *input, const shader_dispatch *dispatch) {
    const yoke_plugin_launch *launch = dispatch->launch;
    unsigned d = input->index;
    switch (input->source) {
    case INPUT_ARGUMENT:
        return argument_part(input, dispatch);
    case INPUT_DIMS:
        return launch->dims;
    case INPUT_ZERO:
        return 0;
    case INPUT_SIZE:
        return launch->size[d];
    case INPUT_OFFSET:
        return launch->offset[d];
    case INPUT_GROUPS:
        return launch->size[d] / launch->group[d];
    case INPUT_FIRST_ITEM:
        return launch->offset[d] + dispatch->first_group[d] * launch->group[d];
    case INPUT_FIRST_GROUP:
        return dispatch->first_group[d];
    case INPUT_LAST_ITEM: {
        uint64_t last = launch->size[d] - 1 - dispatch->first_group[d] * launch->group[d];
        return last < UINT32_MAX ? last : UINT32_MAX;
    }
    default:
        return dispatch->addresses[input->source];
    }
}

void shader_fill_inputs(const vulkan_shader *self, const shader_dispatch *dispatch, void *push,
                        void *spill) {
    uint32_t pushed = self->facts.push_bytes;
    for (const shader_input *at = self->inputs; at < self->inputs + self->input_count; at++) {
        uint64_t number = value_of(at, dispatch);
        char *to =
            at->place < pushed ? (char *)push + at->place : (char *)spill + (at->place - pushed);
        memcpy(to, &number, at->bytes);
    }
}
