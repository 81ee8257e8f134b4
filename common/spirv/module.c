#include "module.h"

/* In C, the header of 2023 defines this variable in each file that includes it. */
#define kDefaultMaxIdBound spirv_module_max_id_bound

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

enum { BOUND_WORD = 3, MAX_IDS = 0x3FFFFF /* as the specification has it */ };

/* Where the next instruction's parts go. */
typedef struct reader {
    spirv_module *into;
    uint32_t *word, *use;
    spirv_note *note;
    bool in_functions;
} reader;

static void add_note(reader *self, uint32_t id, const spirv_instruction *instruction) {
    *self->note = (spirv_note){self->into->ids[id].notes, instruction};
    self->into->ids[id].notes = self->note++;
}

static spv_result_t add_instruction(void *user, const spv_parsed_instruction_t *parsed) {
    reader *self = user;
    spirv_module *into = self->into;
    spirv_instruction *added = &into->instructions[into->instruction_count++];
    *added = (spirv_instruction){.words = self->word,
                                 .count = parsed->num_words,
                                 .opcode = parsed->opcode,
                                 .type = parsed->type_id,
                                 .result = parsed->result_id,
                                 .uses = self->use};
    self->word += parsed->num_words;
    for (uint16_t i = 0; i < parsed->num_operands; i++) {
        if (parsed->operands[i].type != SPV_OPERAND_TYPE_ID)
            continue;
        *self->use = parsed->words[parsed->operands[i].offset];
        added->use_count++;
        if (*self->use++ >= into->id_count)
            return SPV_ERROR_INVALID_ID;
    }
    if (added->result >= into->id_count)
        return SPV_ERROR_INVALID_ID;
    if (added->result)
        into->ids[added->result].definition = added;

    SpvOp opcode = added->opcode;
    if (opcode == SpvOpName || opcode == SpvOpMemberName || opcode == SpvOpDecorate ||
        opcode == SpvOpMemberDecorate)
        add_note(self, added->uses[0], added);
    for (uint32_t i = 1; opcode == SpvOpGroupDecorate && i < added->use_count; i++)
        add_note(self, added->uses[i], added);
    self->in_functions |= opcode == SpvOpFunction;
    into->global_count += !self->in_functions;
    return SPV_SUCCESS;
}

yoke_status spirv_read(const void *words, size_t count, spirv_module *self) {
    *self = (spirv_module){.word_count = count};
    self->words = calloc(count + SPIRV_HEADER_WORDS, sizeof *self->words);
    if (!self->words)
        return YOKE_ERROR_HOST_MEMORY;
    memcpy(self->words, words, count * sizeof *self->words);
    self->id_count = self->words[BOUND_WORD];
    if (self->words[0] != SpvMagicNumber || self->id_count == 0 || self->id_count > MAX_IDS)
        return YOKE_ERROR_BUILD;
    self->ids = calloc(self->id_count, sizeof *self->ids);
    self->instructions = calloc(count, sizeof *self->instructions);
    self->uses = calloc(count, sizeof *self->uses);
    self->notes = calloc(count, sizeof *self->notes);
    if (!self->ids || !self->instructions || !self->uses || !self->notes)
        return YOKE_ERROR_HOST_MEMORY;
    reader state = {self, self->words + SPIRV_HEADER_WORDS, self->uses, self->notes, false};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_result_t result =
        spvBinaryParse(context, &state, self->words, count, NULL, add_instruction, NULL);
    spvContextDestroy(context);
    return result == SPV_SUCCESS ? YOKE_OK : YOKE_ERROR_BUILD;
}

void spirv_free(spirv_module *self) {
    free(self->words);
    free(self->instructions);
    free(self->ids);
    free(self->uses);
    free(self->notes);
}

const spirv_instruction *spirv_pointee(const spirv_module *self, const spirv_instruction *pointer) {
    return spirv_get(self, spirv_get(self, pointer->type)->words[3]);
}

/* The operands of `note` that follow its target, if it is such a note on that member. */
static uint32_t *operands_if(const spirv_note *note, uint32_t member, SpvOp on_id,
                             SpvOp on_member) {
    const spirv_instruction *at = note->instruction;
    if (member == SPIRV_WHOLE)
        return at->opcode == on_id ? at->words + 2 : NULL;
    return at->opcode == on_member && at->words[2] == member ? at->words + 3 : NULL;
}

const char *spirv_name(const spirv_module *self, uint32_t id, uint32_t member) {
    for (const spirv_note *note = self->ids[id].notes; note; note = note->next) {
        const char *name = (const char *)operands_if(note, member, SpvOpName, SpvOpMemberName);
        if (name && name[0])
            return name;
    }
    return NULL;
}

/* Looks in the id's decoration groups too. With `value`, the first operand must be that. */
static uint32_t *find_decoration(const spirv_module *self, uint32_t id, uint32_t member,
                                 SpvDecoration kind, const uint32_t *value) {
    for (const spirv_note *note = self->ids[id].notes; note; note = note->next) {
        uint32_t *operands = operands_if(note, member, SpvOpDecorate, SpvOpMemberDecorate);
        if (operands && operands[0] == (uint32_t)kind && (!value || operands[1] == *value))
            return operands + 1;
        if (note->instruction->opcode == SpvOpGroupDecorate &&
            (operands = find_decoration(self, note->instruction->words[1], member, kind, value)))
            return operands;
    }
    return NULL;
}

uint32_t *spirv_decoration(const spirv_module *self, uint32_t id, uint32_t member,
                           SpvDecoration kind) {
    return find_decoration(self, id, member, kind, NULL);
}

uint32_t spirv_decoration_value(const spirv_module *self, uint32_t id, uint32_t member,
                                SpvDecoration kind) {
    const uint32_t *operands = spirv_decoration(self, id, member, kind);
    return operands ? operands[0] : 0;
}

bool spirv_has_attribute(const spirv_module *self, uint32_t id,
                         SpvFunctionParameterAttribute attribute) {
    uint32_t value = attribute;
    return find_decoration(self, id, SPIRV_WHOLE, SpvDecorationFuncParamAttr, &value) != NULL;
}

yoke_type spirv_scalar_type(const spirv_instruction *type) {
    static const struct {
        uint32_t bits;
        yoke_type with_sign, without_sign, real;
    } widths[] = {{8, YOKE_I8, YOKE_U8, YOKE_UNKNOWN},
                  {16, YOKE_I16, YOKE_U16, YOKE_F16},
                  {32, YOKE_I32, YOKE_U32, YOKE_F32},
                  {64, YOKE_I64, YOKE_U64, YOKE_F64}};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        if (type->opcode == SpvOpTypeInt && type->words[2] == widths[i].bits)
            return type->words[3] ? widths[i].with_sign : widths[i].without_sign;
        /* A fourth word names another encoding than IEEE's. */
        if (type->opcode == SpvOpTypeFloat && type->count == 3 && type->words[2] == widths[i].bits)
            return widths[i].real;
    }
    return YOKE_UNKNOWN;
}

bool *spirv_reachable(const spirv_module *self, uint32_t function) {
    bool *reached = calloc(self->id_count, sizeof *reached);
    uint32_t *pending = calloc(self->id_count, sizeof *pending);
    if (!reached || !pending) {
        free(reached);
        free(pending);
        return NULL;
    }
    reached[function] = true;
    pending[0] = function;
    for (size_t left = 1; left > 0;) {
        const spirv_instruction *at = spirv_get(self, pending[--left]);
        if (!at || at->opcode != SpvOpFunction)
            continue;
        for (; at->opcode != SpvOpFunctionEnd; at++) {
            for (const uint32_t *id = at->uses; id < at->uses + at->use_count; id++) {
                if (!reached[*id])
                    pending[left++] = *id;
                reached[*id] = true;
            }
        }
    }
    free(pending);
    return reached;
}
