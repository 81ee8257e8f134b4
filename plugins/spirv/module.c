#include "module.h"

/* In C, the header of 2023 defines this variable in each file that includes it. */
#define kDefaultMaxIdBound module_max_id_bound

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    module *into;
    uint32_t *next_word;
    instruction *function; /* the last one begun */
} reader;

static bool is_note(SpvOp opcode) {
    return opcode == SpvOpName || opcode == SpvOpMemberName || opcode == SpvOpDecorate ||
           opcode == SpvOpMemberDecorate;
}

static void add_uses(reader *self, const spv_parsed_instruction_t *parsed) {
    for (uint16_t i = 0; i < parsed->num_operands; i++) {
        uint32_t id = parsed->words[parsed->operands[i].offset];
        if (parsed->operands[i].type == SPV_OPERAND_TYPE_ID && id < self->into->id_count) {
            self->into->uses[self->into->use_count++] = id;
            self->function->use_count++;
        }
    }
}

static spv_result_t add_instruction(void *user, const spv_parsed_instruction_t *parsed) {
    reader *self = user;
    module *into = self->into;
    uint32_t *words = self->next_word;
    self->next_word += parsed->num_words;
    if (self->function && parsed->opcode != SpvOpFunction) {
        add_uses(self, parsed);
        return SPV_SUCCESS;
    }
    instruction *added = &into->globals[into->global_count++];
    *added = (instruction){.words = words,
                           .count = parsed->num_words,
                           .opcode = parsed->opcode,
                           .type = parsed->type_id,
                           .result = parsed->result_id,
                           .first_use = into->use_count};
    uint32_t id = is_note(added->opcode) ? words[1] : added->result;
    if (id >= into->id_count)
        return SPV_ERROR_INVALID_ID;
    if (is_note(added->opcode)) {
        added->next_note = into->ids[id].notes;
        into->ids[id].notes = added;
    } else if (id) {
        into->ids[id].definition = added;
    }
    if (added->opcode == SpvOpFunction)
        self->function = added;
    return SPV_SUCCESS;
}

yoke_status module_read(const yoke_host *host, const void *words, size_t count, module *self) {
    *self = (module){.words = calloc(count, sizeof(uint32_t)), .word_count = count};
    if (!self->words)
        return out_of_memory(host);
    memcpy(self->words, words, count * sizeof(uint32_t));
    self->id_count = self->words[3];
    self->ids = calloc(self->id_count, sizeof *self->ids);
    self->globals = calloc(count, sizeof *self->globals);
    self->uses = calloc(count, sizeof *self->uses);
    if (!self->ids || !self->globals || !self->uses)
        return out_of_memory(host);
    reader state = {.into = self, .next_word = self->words + HEADER_WORDS};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_result_t result =
        spvBinaryParse(context, &state, self->words, count, NULL, add_instruction, NULL);
    spvContextDestroy(context);
    return result ? host->fail(YOKE_ERROR_BUILD, result, "spirv: the module is damaged") : YOKE_OK;
}

void module_free(module *self) {
    free(self->words);
    free(self->globals);
    free(self->ids);
    free(self->uses);
}

const instruction *module_pointee(const module *self, const instruction *variable) {
    return module_get(self, module_get(self, variable->type)->words[3]);
}

/* The operands of `note` that follow its target, if it is such a note on that member. */
static uint32_t *operands_if(const instruction *note, uint32_t member, SpvOp on_id,
                             SpvOp on_member) {
    if (member == NO_MEMBER)
        return note->opcode == on_id ? note->words + 2 : NULL;
    return note->opcode == on_member && note->words[2] == member ? note->words + 3 : NULL;
}

const char *module_name(const module *self, uint32_t id, uint32_t member) {
    for (const instruction *note = self->ids[id].notes; note; note = note->next_note) {
        const char *name = (const char *)operands_if(note, member, SpvOpName, SpvOpMemberName);
        if (name && name[0])
            return name;
    }
    return NULL;
}

uint32_t *module_decoration(const module *self, uint32_t id, uint32_t member, SpvDecoration kind) {
    for (const instruction *note = self->ids[id].notes; note; note = note->next_note) {
        uint32_t *operands = operands_if(note, member, SpvOpDecorate, SpvOpMemberDecorate);
        if (operands && operands[0] == (uint32_t)kind)
            return operands + 1;
    }
    return NULL;
}

uint32_t module_decoration_value(const module *self, uint32_t id, uint32_t member,
                                 SpvDecoration kind) {
    const uint32_t *operands = module_decoration(self, id, member, kind);
    return operands ? operands[0] : 0;
}

bool *module_reachable(const module *self, uint32_t function) {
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
        const instruction *next = module_get(self, pending[--left]);
        for (uint32_t i = 0; next && i < next->use_count; i++) {
            uint32_t id = self->uses[next->first_use + i];
            if (!reached[id])
                pending[left++] = id;
            reached[id] = true;
        }
    }
    free(pending);
    return reached;
}
