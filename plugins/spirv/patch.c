#include "patch.h"

#include <string.h>

#define FIRST_VERSION_THAT_LISTS_ALL_GLOBALS 0x10400

void patch_emit(text *section, SpvOp opcode, const uint32_t *operands, size_t count) {
    uint32_t first = (uint32_t)(count + 1) << SpvWordCountShift | opcode;
    text_append(section, &first, sizeof first);
    text_append(section, operands, count * sizeof *operands);
}

void patch_keep(patch *self, const spirv_instruction *at) {
    patch_emit(&self->functions, at->opcode, at->words + 1, at->count - 1);
}

uint32_t patch_new_id(patch *self) {
    return self->in->id_count + self->added_ids++;
}

/* The result of the first instruction among `count` words that declares this type, or 0. */
static uint32_t find_type(const uint32_t *words, size_t count, SpvOp opcode,
                          const uint32_t *operands, uint32_t length) {
    for (size_t at = 0; at < count; at += words[at] >> SpvWordCountShift)
        if (words[at] == ((length + 2) << SpvWordCountShift | opcode) &&
            memcmp(words + at + 2, operands, length * sizeof *operands) == 0)
            return words[at + 1];
    return 0;
}

uint32_t patch_type(patch *self, SpvOp opcode, uint32_t a, uint32_t b) {
    const spirv_module *in = self->in;
    uint32_t length = opcode == SpvOpTypeBool ? 0 : opcode == SpvOpTypeFloat ? 1 : 2;
    uint32_t words[] = {0, a, b};
    const uint32_t *first = in->instructions[0].words;
    uint32_t id = find_type(first, (size_t)(in->instructions[in->global_count].words - first),
                            opcode, words + 1, length);
    if (!id && !self->globals.failed)
        id = find_type((const uint32_t *)(void *)self->globals.data,
                       self->globals.size / sizeof(uint32_t), opcode, words + 1, length);
    if (id)
        return id;
    words[0] = patch_new_id(self);
    patch_emit(&self->globals, opcode, words, length + 1);
    return words[0];
}

uint32_t patch_uint(patch *self, uint32_t value) {
    if (!self->uint_type)
        self->uint_type = patch_type(self, SpvOpTypeInt, 32, 0);
    uint32_t id = patch_new_id(self);
    PATCH_EMIT(&self->globals, SpvOpConstant, self->uint_type, id, value);
    return id;
}

uint32_t patch_compute(patch *self, SpvOp opcode, uint32_t type, uint32_t a, uint32_t b,
                       uint32_t c) {
    const uint32_t words[] = {type, patch_new_id(self), a, b, c};
    patch_emit(&self->functions, opcode, words,
               c                                      ? 5
               : b || opcode == SpvOpCompositeExtract ? 4
                                                      : 3);
    return words[1];
}

static void move_section(text *code, text *section) {
    text_append(code, text_string(section), section->size);
    code->failed |= section->failed;
    text_free(section);
    *section = (text){0};
}

/* Whether the section of decorations starts here, or has been left out. */
static bool follows_debug_section(SpvOp opcode) {
    return opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate || opcode == SpvOpLine ||
           (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeForwardPointer);
}

void patch_finish(patch *self, text *code) {
    const spirv_module *in = self->in;
    uint32_t header[SPIRV_HEADER_WORDS];
    memcpy(header, in->words, sizeof header);
    header[3] += self->added_ids;
    text_append(code, header, sizeof header);
    SPIRV_EACH_GLOBAL(at, in) {
        if (follows_debug_section(at->opcode))
            move_section(code, &self->decorations);
        bool grows = at->opcode == SpvOpEntryPoint && self->added_variable &&
                     header[1] >= FIRST_VERSION_THAT_LISTS_ALL_GLOBALS;
        uint32_t first = at->words[0] + ((uint32_t)grows << SpvWordCountShift);
        text_append(code, &first, sizeof first);
        text_append(code, at->words + 1, (at->count - 1) * sizeof first);
        if (grows)
            text_append(code, &self->added_variable, sizeof first);
    }
    move_section(code, &self->globals);
    move_section(code, &self->functions);
}
