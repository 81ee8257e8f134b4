#include "printer.h"

#include <string.h>

#define FIRST_VERSION_WITH_STORAGE_BUFFERS 0x10300
#define FIRST_VALUE_WORD 6

static bool is_call(const spirv_module *in, const spirv_instruction *at) {
    return at->opcode == SpvOpExtInst && at->count >= FIRST_VALUE_WORD &&
           strcmp((const char *)(spirv_get(in, at->words[3])->words + 2),
                  "NonSemantic.DebugPrintf") == 0 &&
           spirv_get(in, at->words[5])->opcode == SpvOpString;
}

static void declare_buffer(printer *self, patch *into) {
    const spirv_module *in = into->in;
    SPIRV_EACH_GLOBAL(at, in) {
        if (at->opcode == SpvOpDecorate && at->words[2] == SpvDecorationBinding &&
            at->words[3] >= self->binding)
            self->binding = at->words[3] + 1;
    }
    bool is_old = in->words[1] < FIRST_VERSION_WITH_STORAGE_BUFFERS;
    uint32_t storage = is_old ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
    uint32_t word = patch_type(into, SpvOpTypeInt, 32, 0);
    uint32_t array = patch_new_id(into), block = patch_new_id(into), pointer = patch_new_id(into);
    self->pointer_type = patch_new_id(into);
    self->variable = into->added_variable = patch_new_id(into);
    PATCH_EMIT(&into->globals, SpvOpTypeRuntimeArray, array, word);
    PATCH_EMIT(&into->globals, SpvOpTypeStruct, block, array);
    PATCH_EMIT(&into->globals, SpvOpTypePointer, pointer, storage, block);
    PATCH_EMIT(&into->globals, SpvOpTypePointer, self->pointer_type, storage, word);
    PATCH_EMIT(&into->globals, SpvOpVariable, pointer, self->variable, storage);
    text *notes = &into->decorations;
    PATCH_EMIT(notes, SpvOpDecorate, array, SpvDecorationArrayStride, sizeof(uint32_t));
    PATCH_EMIT(notes, SpvOpDecorate, block, is_old ? SpvDecorationBufferBlock : SpvDecorationBlock);
    PATCH_EMIT(notes, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    PATCH_EMIT(notes, SpvOpDecorate, self->variable, SpvDecorationDescriptorSet, 0);
    PATCH_EMIT(notes, SpvOpDecorate, self->variable, SpvDecorationBinding, self->binding);
}

/* A record in the making: the letters of its scalars, and the ids of their words. */
typedef struct record {
    text letters, words;
} record;

static void add_word(record *self, uint32_t id) {
    text_append(&self->words, &id, sizeof id);
}

static void add_scalar(record *self, patch *into, const spirv_instruction *type, uint32_t value) {
    uint32_t word = patch_type(into, SpvOpTypeInt, 32, 0);
    bool is_float = type->opcode == SpvOpTypeFloat;
    if (type->opcode == SpvOpTypeBool) {
        text_put(&self->letters, "u");
        add_word(self, patch_compute(into, SpvOpSelect, word, value, patch_uint(into, 1),
                                     patch_uint(into, 0)));
        return;
    }
    if (!is_float && type->opcode != SpvOpTypeInt)
        return;
    uint32_t bits = type->words[2];
    bool is_signed = !is_float && type->words[3];
    text_append(&self->letters, &"uifUIF"[is_signed + 2 * is_float + 3 * (bits == 64)], 1);
    if (bits == 64) {
        uint32_t pair = patch_type(into, SpvOpTypeVector, word, 2);
        value = patch_compute(into, SpvOpBitcast, pair, value, 0, 0);
        add_word(self, patch_compute(into, SpvOpCompositeExtract, word, value, 0, 0));
        add_word(self, patch_compute(into, SpvOpCompositeExtract, word, value, 1, 0));
        return;
    }
    if (bits < 32 && is_float)
        value = patch_compute(into, SpvOpFConvert, patch_type(into, SpvOpTypeFloat, 32, 0), value,
                              0, 0);
    if (bits < 32 && !is_float)
        value = patch_compute(into, is_signed ? SpvOpSConvert : SpvOpUConvert, word, value, 0, 0);
    else if (type->result != word)
        value = patch_compute(into, SpvOpBitcast, word, value, 0, 0);
    add_word(self, value);
}

static void add_value(record *self, patch *into, const spirv_instruction *type, uint32_t value) {
    if (type->opcode != SpvOpTypeVector && type->opcode != SpvOpTypeMatrix) {
        add_scalar(self, into, type, value);
        return;
    }
    const spirv_instruction *part = spirv_get(into->in, type->words[2]);
    for (uint32_t i = 0; i < type->words[3]; i++)
        add_value(self, into, part,
                  patch_compute(into, SpvOpCompositeExtract, part->result, value, i, 0));
}

static uint32_t word_pointer(const printer *self, patch *into, uint32_t index) {
    return patch_compute(into, SpvOpAccessChain, self->pointer_type, self->variable,
                         patch_uint(into, 0), index);
}

/* Gives the id of the count of words before these. The count stops short of wrapping. */
static uint32_t claim_words(const printer *self, patch *into, uint32_t count) {
    uint32_t scope = SpvScopeDevice;
    SPIRV_EACH_GLOBAL(at, into->in) {
        if (at->opcode == SpvOpMemoryModel && at->words[2] == SpvMemoryModelVulkan)
            scope = SpvScopeQueueFamily;
    }
    uint32_t relaxed = patch_uint(into, 0), scope_id = patch_uint(into, scope);
    uint32_t length = patch_uint(into, count), most = patch_uint(into, 2 * PRINT_WORDS);
    uint32_t counter = word_pointer(self, into, relaxed);
    uint32_t before = patch_new_id(into), unused = patch_new_id(into), word = into->uint_type;
    PATCH_EMIT(&into->functions, SpvOpAtomicIAdd, word, before, counter, scope_id, relaxed, length);
    PATCH_EMIT(&into->functions, SpvOpAtomicUMin, word, unused, counter, scope_id, relaxed, most);
    return before;
}

/* It has no branch, which would have to split the block that the call is in. */
static void store_words(const printer *self, patch *into, const uint32_t *ids, uint32_t count) {
    uint32_t before = claim_words(self, into, count), word = into->uint_type;
    uint32_t boolean = patch_type(into, SpvOpTypeBool, 0, 0);
    uint32_t spare = patch_uint(into, 1 + PRINT_WORDS);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = patch_compute(into, SpvOpIAdd, word, before, patch_uint(into, 1 + i), 0);
        uint32_t fits = patch_compute(into, SpvOpULessThan, boolean, index, spare, 0);
        index = patch_compute(into, SpvOpSelect, word, fits, index, spare);
        uint32_t pointer = word_pointer(self, into, index);
        PATCH_EMIT(&into->functions, SpvOpStore, pointer, ids[i]);
    }
}

bool printer_patch(printer *self, patch *into, const spirv_instruction *at) {
    const spirv_module *in = into->in;
    if (!is_call(in, at))
        return false;
    if (!self->variable)
        declare_buffer(self, into);
    record values = {0}, whole = {0};
    for (uint32_t i = FIRST_VALUE_WORD; i < at->count; i++) {
        const spirv_instruction *type = spirv_get(in, spirv_get(in, at->words[i])->type);
        if (type)
            add_value(&values, into, type, at->words[i]);
    }
    text *strings = &values.letters;
    text_append(strings, "", 1);
    text_put(strings, (const char *)(spirv_get(in, at->words[5])->words + 2));
    text_append(strings, "\0\0\0", 4 - strings->size % 4);
    uint32_t count = 1 + (uint32_t)((strings->size + values.words.size) / sizeof count);
    add_word(&whole, patch_uint(into, count));
    for (size_t byte = 0; !strings->failed && byte < strings->size; byte += sizeof(uint32_t))
        add_word(&whole, patch_uint(into, *(uint32_t *)(void *)(strings->data + byte)));
    text_append(&whole.words, text_string(&values.words), values.words.size);
    if (strings->failed || values.words.failed || whole.words.failed)
        into->functions.failed = true;
    else
        store_words(self, into, (uint32_t *)(void *)whole.words.data, count);
    text_free(strings);
    text_free(&values.words);
    text_free(&whole.words);
    patch_keep(into, at);
    return true;
}
