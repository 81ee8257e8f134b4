/* Adds instructions to a valid shader before the driver gets it. The caller walks the functions
 * and keeps each instruction, or emits others in its place. */
#ifndef SPIRV_PATCH_H
#define SPIRV_PATCH_H

#include "common/spirv/module.h"
#include "common/text.h"

/* Start with `in` and zeros. A lack of memory shows in patch_finish. */
typedef struct patch {
    const spirv_module *in;
    uint32_t added_ids;
    uint32_t uint_type;      /* set by the first patch_uint */
    uint32_t added_variable; /* a global one that entry points use, or 0 */
    text decorations;        /* new ones */
    text globals;            /* new types, constants and variables */
    text functions;          /* all of them, as patched so far */
} patch;

/* Appends an instruction to one of the three sections. */
#define PATCH_EMIT(section, opcode, ...)                                                           \
    patch_emit(section, opcode, (const uint32_t[]){__VA_ARGS__},                                   \
               sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
void patch_emit(text *section, SpvOp opcode, const uint32_t *operands, size_t count);
/* Appends one of the module's own instructions to `functions`. */
void patch_keep(patch *self, const spirv_instruction *at);

uint32_t patch_new_id(patch *self);
/* These give an id. The first finds or adds a scalar or vector type, of which a module may have
 * only one of each; `a` and `b` are its operands, as far as it has any. */
uint32_t patch_type(patch *self, SpvOp opcode, uint32_t a, uint32_t b);
uint32_t patch_uint(patch *self, uint32_t value);
/* Appends an instruction with a result to `functions`. Operands that are 0 at the end are left out,
 * except for an index of OpCompositeExtract. */
uint32_t patch_compute(patch *self, SpvOp opcode, uint32_t type, uint32_t a, uint32_t b,
                       uint32_t c);

/* Writes the patched module to `code`, which fails if the patch did, and frees the patch. */
void patch_finish(patch *self, text *code);

#endif
