/* Whole SPIR-V modules, before they are indexed: their flavour, validity and text. */
#ifndef COMMON_SPIRV_TOOLS_H
#define COMMON_SPIRV_TOOLS_H

#include "common/text.h"
#include "common/words.h"

/* Which rules a module must meet. The layouts are Vulkan's optional features of those names. */
typedef struct spirv_rules {
    uint32_t vulkan_minor; /* 2 or 3; 0 for SPIR-V's own rules alone */
    bool scalar_block_layout;
    bool uniform_buffer_standard_layout;
    bool workgroup_scalar_block_layout;
    bool local_size_id;
} spirv_rules;

/* Whether the bytes, in either order, start a module of the Kernel flavour, which is for OpenCL. */
bool spirv_is_kernel_flavour(const void *data, size_t bytes);
/* Says why not in `reason`. */
bool spirv_is_valid(const spirv_rules *rules, const uint32_t *words, size_t count, phrase *reason);
/* Appends the module's words to `code`, or else "line:column: error: ..." to `reason`. */
bool spirv_assemble(const char *source, size_t size, text *code, phrase *reason);
/* Appends a valid module's assembly to `listing`. */
void spirv_disassemble(const uint32_t *words, size_t count, text *listing);
/* "Load" for OpLoad. */
const char *spirv_opcode_name(uint32_t opcode);

#endif
