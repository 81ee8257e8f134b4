/* An index over a valid SPIR-V module. */
#ifndef SPIRV_MODULE_H
#define SPIRV_MODULE_H

#include "loader.h"

#include <spirv/unified1/spirv.h>

#define HEADER_WORDS 5
#define NO_MEMBER UINT32_MAX

typedef struct instruction {
    uint32_t *words; /* words[0] holds the opcode, so operands count from 1 */
    uint32_t count;
    SpvOp opcode;
    uint32_t type, result;         /* ids, or 0 */
    uint32_t first_use, use_count; /* of an OpFunction: the ids in its body, in module.uses */
    struct instruction *next_note; /* of a name or decoration: another for the same id */
} instruction;

typedef struct module_id {
    const instruction *definition;
    instruction *notes;
} module_id;

typedef struct module {
    uint32_t *words;
    size_t word_count;
    instruction *globals; /* what lies outside functions, and each OpFunction, in order */
    size_t global_count;
    module_id *ids;
    uint32_t id_count;
    uint32_t *uses;
    uint32_t use_count;
} module;

#define EACH_GLOBAL(at, in)                                                                        \
    for (const instruction *(at) = (in)->globals; (at) < (in)->globals + (in)->global_count; (at)++)

/* Copies the words. Call module_free also after a failure. */
yoke_status module_read(const yoke_host *host, const void *words, size_t count, module *self);
void module_free(module *self);

static inline const instruction *module_get(const module *self, uint32_t id) {
    return self->ids[id].definition;
}

/* The type that a variable holds. */
const instruction *module_pointee(const module *self, const instruction *variable);
/* Of an id or of one member of a struct; NULL if it has none. */
const char *module_name(const module *self, uint32_t id, uint32_t member);
/* Where the decoration's operands lie in `words`; NULL if it is absent. */
uint32_t *module_decoration(const module *self, uint32_t id, uint32_t member, SpvDecoration kind);
/* Its first operand, or 0. */
uint32_t module_decoration_value(const module *self, uint32_t id, uint32_t member,
                                 SpvDecoration kind);
/* For each id, whether `function` or one that it calls names it. NULL without memory. */
bool *module_reachable(const module *self, uint32_t function);

#endif
