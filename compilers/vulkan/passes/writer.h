/* Writes the words of a compute shader: its types, constants and variables, each once, and the
 * header that declares what they need of the device. */
#ifndef COMPILERS_VULKAN_WRITER_H
#define COMPILERS_VULKAN_WRITER_H

#include "compilers/vulkan/unit.h"

typedef LIST(uint32_t) word_list;

/* Start from zeros and `u`, and call writer_start. */
typedef struct writer {
    unit *u;
    word_list decorations, globals, variables, code;
    word_list interface; /* the ids of the global variables */
    uint32_t id_count;
    uint32_t glsl; /* the id of GLSL.std.450 */
    uint32_t group_size[3];
    bool needs[FEATURE_COUNT];
    bool uses_subgroups;
    struct declaration **declared;
} writer;

/* The arguments for a list of words. */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4

void writer_start(writer *w);
/* Puts the module together as the unit's shader. `code` is the body of its one function. */
void writer_finish(writer *w);

/* Refuses the kernel if the device lacks the feature. `use` is what the kernel needs it for. */
void writer_need(writer *w, vulkan_feature feature, const char *use);
uint32_t writer_id(writer *w);
void writer_put(writer *w, word_list *section, SpvOp op, const uint32_t *operands, size_t count);
/* Adds an instruction with a result, and returns the id of that. Types have a `type` of 0. */
uint32_t writer_make(writer *w, word_list *section, SpvOp op, uint32_t type,
                     const uint32_t *operands, size_t count);
/* Likewise for a type or a constant, unless it is there already. */
uint32_t writer_declare(writer *w, SpvOp op, uint32_t type, const uint32_t *operands, size_t count);

uint32_t writer_type(writer *w, scalar type, uint32_t lanes);
uint32_t writer_pointer(writer *w, SpvStorageClass storage, uint32_t pointee);
uint32_t writer_constant(writer *w, scalar type, uint64_t bits);
/* A 32-bit specialization constant. */
uint32_t writer_specialized(writer *w, uint32_t constant_id, uint32_t default_value);
uint32_t writer_variable(writer *w, SpvStorageClass storage, uint32_t type);

#endif
