/* An index over a valid SPIR-V module of either flavour: Shader (Vulkan) or Kernel (OpenCL).
 *
 * SPIRV-Tools parses the words. The index lists the instructions in order, and finds an id's
 * definition, name and decorations without a search of the module. */
#ifndef COMMON_SPIRV_MODULE_H
#define COMMON_SPIRV_MODULE_H

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <yoke/types.h>

#define SPIRV_HEADER_WORDS 5
/* As a `member`: the id itself, not a member of a struct. */
#define SPIRV_WHOLE UINT32_MAX

typedef struct spirv_instruction {
    uint32_t *words; /* words[0] holds the opcode, so operands count from 1 */
    uint32_t count;  /* of words */
    SpvOp opcode;
    uint32_t type, result; /* ids, or 0 */
    const uint32_t *uses;  /* the ids among its operands, but for `type` and `result` */
    uint32_t use_count;
} spirv_instruction;

/* One of the instructions that name or decorate an id. */
typedef struct spirv_note {
    const struct spirv_note *next;
    const spirv_instruction *instruction;
} spirv_note;

typedef struct spirv_id {
    const spirv_instruction *definition;
    const spirv_note *notes;
} spirv_id;

typedef struct spirv_module {
    uint32_t *words; /* a copy, whose operands the owner may change in place */
    size_t word_count;
    spirv_instruction *instructions;
    size_t instruction_count;
    size_t global_count; /* the instructions before the first function */
    spirv_id *ids;
    uint32_t id_count;
    uint32_t *uses;    /* what the instructions' `uses` point into */
    spirv_note *notes; /* what the ids' `notes` point into */
} spirv_module;

#define SPIRV_EACH_OF(at, in, count)                                                               \
    for (const spirv_instruction *(at) = (in)->instructions;                                       \
         (at) < (in)->instructions + (in)->count; (at)++)
#define SPIRV_EACH(at, in) SPIRV_EACH_OF(at, in, instruction_count)
#define SPIRV_EACH_GLOBAL(at, in) SPIRV_EACH_OF(at, in, global_count)

/* Copies `count` words in the host's byte order, from any address. Returns YOKE_ERROR_HOST_MEMORY,
 * or YOKE_ERROR_BUILD if they do not parse, and sets no message.
 * `words` is set even then. Call spirv_free in any case. */
yoke_status spirv_read(const void *words, size_t count, spirv_module *self);
void spirv_free(spirv_module *self);

static inline const spirv_instruction *spirv_get(const spirv_module *self, uint32_t id) {
    return self->ids[id].definition;
}

static inline const char *spirv_entry_name(const spirv_instruction *entry_point) {
    return (const char *)(entry_point->words + 3);
}

/* The type that a variable, or any other pointer, points to. */
const spirv_instruction *spirv_pointee(const spirv_module *self, const spirv_instruction *pointer);
/* The name of an id or of one member of a struct; NULL if it has none. */
const char *spirv_name(const spirv_module *self, uint32_t id, uint32_t member);
/* Where the decoration's operands lie in `words`; NULL if it is absent. */
uint32_t *spirv_decoration(const spirv_module *self, uint32_t id, uint32_t member,
                           SpvDecoration kind);
/* Its first operand, or 0. */
uint32_t spirv_decoration_value(const spirv_module *self, uint32_t id, uint32_t member,
                                SpvDecoration kind);
/* Whether a function's parameter has an attribute, of which it may have several. */
bool spirv_has_attribute(const spirv_module *self, uint32_t id,
                         SpvFunctionParameterAttribute attribute);
/* The scalar type that an OpTypeInt or OpTypeFloat is; YOKE_UNKNOWN for any other instruction. */
yoke_type spirv_scalar_type(const spirv_instruction *type);

/* For each id, whether `function` or one that it calls uses it. The caller frees the array, which
 * is NULL without memory. */
bool *spirv_reachable(const spirv_module *self, uint32_t function);

#endif
