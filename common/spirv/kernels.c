#include "kernels.h"

#include "common/opencl_c.h"
#include "dimensions.h"
#include "types.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    const spirv_module *in;
    const spirv_value *values;
    const spirv_type *types;
    signature_list *list;
    uint32_t alignment; /* of every buffer */
} reader;

/* ---- The alignment of buffers ---- */

static bool may_point_to_buffer(const spirv_instruction *type) {
    if (!type || type->opcode != SpvOpTypePointer)
        return false;
    uint32_t storage = type->words[2];
    return storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassGeneric ||
           storage == SpvStorageClassUniformConstant;
}

static bool may_be_buffer(const spirv_module *in, uint32_t id) {
    return may_point_to_buffer(spirv_get(in, spirv_get(in, id)->type));
}

/* Whether the memory operands, from word `first` on, promise more than malloc's alignment. */
static bool promises_wide(const spirv_instruction *at, uint32_t first) {
    return first + 1 < at->count && (at->words[first] & SpvMemoryAccessAlignedMask) &&
           at->words[first + 1] > OPENCL_C_NARROW_ALIGNMENT;
}

static bool needs_wide(const reader *self, const spirv_instruction *at) {
    switch (at->opcode) {
    case SpvOpTypePointer:
        return may_point_to_buffer(at) &&
               self->types[at->words[3]].alignment > OPENCL_C_NARROW_ALIGNMENT;
    case SpvOpLoad:
        return promises_wide(at, 4) && may_be_buffer(self->in, at->words[3]);
    case SpvOpStore:
        return promises_wide(at, 3) && may_be_buffer(self->in, at->words[1]);
    case SpvOpCopyMemory:
        return promises_wide(at, 3);
    case SpvOpCopyMemorySized:
        return promises_wide(at, 4);
    default:
        return at->type && may_be_buffer(self->in, at->result) &&
               spirv_decoration_value(self->in, at->result, SPIRV_WHOLE, SpvDecorationAlignment) >
                   OPENCL_C_NARROW_ALIGNMENT;
    }
}

/* ---- Parameters ---- */

/* Sets the element's type, and gives the name for one that is no scalar or vector. */
static const char *set_element(const reader *self, const spirv_instruction *type,
                               yoke_param *param) {
    while (param->kind != YOKE_PARAM_VALUE && type->opcode == SpvOpTypeArray)
        type = spirv_get(self->in, type->words[2]);
    const yoke_layout *layout = &self->types[type->result].layout;
    bool is_vector = type->opcode == SpvOpTypeVector;
    if (!self->types[type->result].alignment || !layout->size || layout->size >= YOKE_STRUCT_FLAG ||
        type->opcode == SpvOpTypePointer)
        return "void";
    if (YOKE_IS_STRUCT(layout->type) || type->opcode == SpvOpTypeArray) {
        const char *name = spirv_name(self->in, type->result, SPIRV_WHOLE);
        opencl_c_set_type(param, YOKE_STRUCT(layout->size), 1);
        param->layout = layout;
        return name ? name : "struct";
    }
    /* Compilers write void*, and any pointer whose type they have lost, as one to bytes. */
    if (layout->type != YOKE_I8 || is_vector || param->kind == YOKE_PARAM_VALUE) {
        opencl_c_set_type(param, layout->type, is_vector ? type->words[3] : 1);
        param->flags |= layout->flags & YOKE_LAYOUT_SIGNLESS ? YOKE_PARAM_SIGNLESS : 0;
    }
    return "void";
}

static bool add_param(const reader *self, const spirv_instruction *declared, signature *kernel) {
    const spirv_module *in = self->in;
    uint32_t id = declared->result;
    yoke_param param = {
        .name = spirv_name(in, id, SPIRV_WHOLE), .kind = YOKE_PARAM_VALUE, .width = 1};
    const spirv_instruction *type = spirv_get(in, declared->type);
    if (type->opcode == SpvOpTypePointer) {
        bool is_constant = type->words[2] == SpvStorageClassUniformConstant;
        bool only_reads = is_constant ||
                          spirv_has_attribute(in, id, SpvFunctionParameterAttributeNoWrite) ||
                          spirv_has_attribute(in, id, SpvFunctionParameterAttributeNoReadWrite);
        if (type->words[2] == SpvStorageClassWorkgroup) {
            param.kind = YOKE_PARAM_LOCAL;
        } else if (!spirv_has_attribute(in, id, SpvFunctionParameterAttributeByVal)) {
            param.kind = YOKE_PARAM_BUFFER;
            param.access = only_reads ? YOKE_READ : YOKE_READ_WRITE;
            param.alignment = self->alignment;
            param.flags = is_constant ? OPENCL_C_PARAM_CONSTANT : 0;
        }
        type = spirv_get(in, type->words[3]);
    }
    const char *other = set_element(self, type, &param);
    if (!opencl_c_name_type(&self->list->pool, &param, other) ||
        !signatures_add_param(self->list, kernel, &param))
        return false;
    return param.kind != YOKE_PARAM_VALUE || param.size != 0 ||
           opencl_c_refuse(self->list, kernel, kernel->param_count - 1,
                           "is an image, a sampler, a pipe or a queue, which yoke cannot pass to "
                           "Kernel SPIR-V");
}

/* The bytes of the variables in all the functions that the kernel reaches. */
static bool measure_private(const reader *self, uint32_t function, signature *kernel) {
    bool *reached = spirv_reachable(self->in, function);
    if (!reached)
        return false;
    SPIRV_EACH(at, self->in) {
        if (at->opcode == SpvOpVariable && at->words[3] == SpvStorageClassFunction &&
            reached[at->result])
            kernel->private_bytes += self->types[spirv_pointee(self->in, at)->result].layout.size;
    }
    free(reached);
    return true;
}

static bool add_kernel(const reader *self, const spirv_instruction *entry_point) {
    const char *name = spirv_entry_name(entry_point);
    signature *kernel = signatures_add(self->list, name, strlen(name));
    if (!kernel || !measure_private(self, entry_point->words[2], kernel))
        return false;
    kernel->flags = spirv_ignored_dimensions(self->in, self->values, entry_point->words[2]);
    const spirv_instruction *at = spirv_get(self->in, entry_point->words[2]);
    for (; at->opcode != SpvOpLabel && at->opcode != SpvOpFunctionEnd; at++)
        if (at->opcode == SpvOpFunctionParameter && !add_param(self, at, kernel))
            return false;
    return true;
}

bool spirv_kernel_signatures(const spirv_module *in, signature_list *list) {
    reader self = {.in = in, .list = list, .alignment = OPENCL_C_NARROW_ALIGNMENT};
    self.values = spirv_fold(in, NULL, 0, &list->pool);
    self.types = spirv_lay_out(in, self.values, &list->pool);
    if (!self.types)
        return false;
    SPIRV_EACH(at, in) {
        if (needs_wide(&self, at))
            self.alignment = OPENCL_C_WIDE_ALIGNMENT;
    }
    SPIRV_EACH_GLOBAL(at, in) {
        if (at->opcode == SpvOpEntryPoint && at->words[1] == SpvExecutionModelKernel &&
            !add_kernel(&self, at))
            return false;
    }
    return true;
}
