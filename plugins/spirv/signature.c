#include "signature.h"

#include "measure.h"

#include <stdlib.h>
#include <string.h>

/* ---- Bindings ---- */

typedef struct binding {
    uint64_t order;
    uint32_t *set, *number;
} binding;

static int compare_bindings(const void *a, const void *b) {
    uint64_t left = ((const binding *)a)->order, right = ((const binding *)b)->order;
    return (left > right) - (left < right);
}

yoke_status signature_renumber(const yoke_host *host, module *in) {
    binding *all = calloc(in->global_count + 1, sizeof *all);
    if (!all)
        return out_of_memory(host);
    size_t count = 0;
    EACH_GLOBAL(at, in) {
        uint32_t *set = module_decoration(in, at->result, NO_MEMBER, SpvDecorationDescriptorSet);
        uint32_t *number = module_decoration(in, at->result, NO_MEMBER, SpvDecorationBinding);
        if (set && number)
            all[count++] = (binding){(uint64_t)*set << 32 | *number, set, number};
    }
    qsort(all, count, sizeof *all, compare_bindings);
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        next += i > 0 && all[i].order != all[i - 1].order;
        *all[i].set = 0;
        *all[i].number = next;
    }
    free(all);
    return YOKE_OK;
}

/* ---- Types ---- */

static const struct {
    yoke_type type;
    SpvOp opcode;
    uint32_t bits, is_signed;
    const char *name, *vector_name;
} scalars[] = {
    {YOKE_I8, SpvOpTypeInt, 8, 1, "int8_t", "i8vec"},
    {YOKE_U8, SpvOpTypeInt, 8, 0, "uint8_t", "u8vec"},
    {YOKE_I16, SpvOpTypeInt, 16, 1, "int16_t", "i16vec"},
    {YOKE_U16, SpvOpTypeInt, 16, 0, "uint16_t", "u16vec"},
    {YOKE_I32, SpvOpTypeInt, 32, 1, "int", "ivec"},
    {YOKE_U32, SpvOpTypeInt, 32, 0, "uint", "uvec"},
    {YOKE_I64, SpvOpTypeInt, 64, 1, "int64_t", "i64vec"},
    {YOKE_U64, SpvOpTypeInt, 64, 0, "uint64_t", "u64vec"},
    {YOKE_F16, SpvOpTypeFloat, 16, 0, "float16_t", "f16vec"},
    {YOKE_F32, SpvOpTypeFloat, 32, 0, "float", "vec"},
    {YOKE_F64, SpvOpTypeFloat, 64, 0, "double", "dvec"},
};

static void set_type(yoke_param *param, yoke_type type, uint32_t width, uint64_t size) {
    param->type = type;
    param->width = width;
    param->size = (uint32_t)size;
}

/* Describes one `type` that takes `size` bytes. All but a scalar or vector is so many bytes. */
static void describe(const module *in, const instruction *type, uint64_t size, yoke_param *param) {
    uint32_t width = type->opcode == SpvOpTypeVector ? type->words[3] : 1;
    const instruction *scalar = width > 1 ? module_get(in, type->words[2]) : type;
    bool fits = size > 0 && size < YOKE_STRUCT_FLAG;
    set_type(param, fits ? YOKE_STRUCT(size) : YOKE_UNKNOWN, 1, fits ? size : 0);
    for (size_t i = 0; i < COUNT(scalars); i++) {
        if (scalar->opcode != scalars[i].opcode || scalar->words[2] != scalars[i].bits ||
            (scalar->opcode == SpvOpTypeInt && scalar->words[3] != scalars[i].is_signed))
            continue;
        uint64_t bytes = scalars[i].bits / 8;
        if (size == width * bytes || (width == 3 && size == 4 * bytes))
            set_type(param, scalars[i].type, width, size);
    }
}

static bool is_array(const instruction *type) {
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

/* A block of one member is an array of that member's elements. One of several takes any type. */
static void describe_elements(const entry_point *entry, const instruction *block,
                              yoke_param *param) {
    const module *in = entry->in;
    set_type(param, YOKE_UNKNOWN, 1, 0);
    if (block->count != 3)
        return;
    const instruction *type = module_get(in, block->words[2]);
    uint64_t size = entry->measures[type->result];
    for (; is_array(type); type = module_get(in, type->words[2]))
        size = module_decoration_value(in, type->result, NO_MEMBER, SpvDecorationArrayStride);
    if (type->opcode == SpvOpTypeMatrix) {
        type = module_get(in, module_get(in, type->words[2])->words[2]);
        size = entry->measures[type->result];
    }
    describe(in, type, size, param);
}

static void name_type(yoke_param *param, slot *place) {
    char element[24] = "void";
    if (YOKE_IS_STRUCT(param->type))
        (void)snprintf(element, sizeof element, "struct(%u)", param->size);
    for (size_t i = 0; i < COUNT(scalars); i++) {
        if (scalars[i].type == param->type && param->width > 1)
            (void)snprintf(element, sizeof element, "%s%u", scalars[i].vector_name, param->width);
        else if (scalars[i].type == param->type)
            (void)snprintf(element, sizeof element, "%s", scalars[i].name);
    }
    (void)snprintf(place->type_name, sizeof place->type_name, "%s%s%s",
                   param->access == YOKE_READ ? "const " : "", element,
                   param->kind == YOKE_PARAM_BUFFER ? "*" : "");
    param->type_name = place->type_name;
}

/* ---- Parameters ---- */

static bool is_readonly(const module *in, const instruction *variable, const instruction *block) {
    if (module_decoration(in, variable->result, NO_MEMBER, SpvDecorationNonWritable))
        return true;
    for (uint32_t member = 0; member + 2 < block->count; member++)
        if (!module_decoration(in, block->result, member, SpvDecorationNonWritable))
            return false;
    return true;
}

/* The name by which the shader's own code knows it. */
static const char *buffer_name(const module *in, const instruction *variable,
                               const instruction *block) {
    const char *name = module_name(in, variable->result, NO_MEMBER);
    if (!name && block->count == 3)
        name = module_name(in, block->result, 0);
    return name ? name : module_name(in, block->result, NO_MEMBER);
}

/* Several variables may be views of one binding. */
static void merge_alias(yoke_param *param, const yoke_param *alias) {
    if (param->type != alias->type)
        set_type(param, YOKE_UNKNOWN, 1, 0);
    else if (alias->size < param->size)
        set_type(param, alias->type, alias->width, alias->size);
    param->access |= alias->access;
    param->min_bytes = larger(param->min_bytes, alias->min_bytes);
}

static yoke_status refuse_count(const yoke_host *host, const signature *self) {
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s has more than %d parameters", self->name,
                            YOKE_MAX_PARAMS);
}

static yoke_status add_buffer(const yoke_host *host, const entry_point *entry,
                              const instruction *variable, uint32_t number, signature *self) {
    const instruction *block = module_pointee(entry->in, variable);
    bool uniform = variable->words[3] == SpvStorageClassUniform &&
                   module_decoration(entry->in, block->result, NO_MEMBER, SpvDecorationBlock);
    yoke_param param = {
        .name = buffer_name(entry->in, variable, block),
        .kind = YOKE_PARAM_BUFFER,
        .access = uniform || is_readonly(entry->in, variable, block) ? YOKE_READ : YOKE_READ_WRITE,
        .min_bytes = entry->measures[block->result]};
    describe_elements(entry, block, &param);
    uint32_t at = 0;
    while (at < self->param_count && self->slots[at].place < number)
        at++;
    if (at < self->param_count && self->slots[at].place == number) {
        if (self->slots[at].uniform != uniform)
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s: a uniform block and a storage buffer share one binding",
                                    self->name);
        merge_alias(&self->params[at], &param);
        return YOKE_OK;
    }
    if (self->param_count == YOKE_MAX_PARAMS)
        return refuse_count(host, self);
    size_t later = self->param_count++ - at;
    memmove(&self->params[at + 1], &self->params[at], later * sizeof param);
    memmove(&self->slots[at + 1], &self->slots[at], later * sizeof(slot));
    self->params[at] = param;
    self->slots[at] = (slot){.place = number, .uniform = uniform};
    self->buffer_count++;
    return YOKE_OK;
}

static yoke_status add_values(const yoke_host *host, const entry_point *entry,
                              const instruction *block, signature *self) {
    const module *in = entry->in;
    for (uint32_t member = 0; member + 2 < block->count; member++) {
        if (self->param_count == YOKE_MAX_PARAMS)
            return refuse_count(host, self);
        uint64_t bytes = measure_member(in, entry->measures, block, member);
        self->slots[self->param_count] =
            (slot){.place = module_decoration_value(in, block->result, member, SpvDecorationOffset),
                   .bytes = (uint32_t)bytes};
        yoke_param *param = &self->params[self->param_count++];
        *param =
            (yoke_param){.name = module_name(in, block->result, member), .kind = YOKE_PARAM_VALUE};
        describe(in, module_get(in, block->words[2 + member]), bytes, param);
    }
    self->push_bytes = round_up(entry->measures[block->result], 4);
    return YOKE_OK;
}

static yoke_status refuse_resource(const yoke_host *host, const module *in,
                                   const instruction *variable, const signature *self) {
    const char *name = module_name(in, variable->result, NO_MEMBER);
    SpvOp kind = module_pointee(in, variable)->opcode;
    const char *what = "not a buffer";
    if (kind == SpvOpTypeImage)
        what = "an image";
    else if (kind == SpvOpTypeSampler || kind == SpvOpTypeSampledImage)
        what = "a sampler";
    else if (kind == SpvOpTypeArray || kind == SpvOpTypeRuntimeArray)
        what = "an array of descriptors";
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                            "%s: %s%s%s is %s, and yoke passes only single buffers and push "
                            "constants: use a storage buffer for each",
                            self->name, name ? "'" : "", name ? name : "one binding",
                            name ? "'" : "", what);
}

/* A stripped module has no names, and two blocks can have members of one name. */
static void finish_param(signature *self, uint32_t index) {
    yoke_param *param = &self->params[index];
    slot *place = &self->slots[index];
    for (uint32_t i = 0; param->name && i < index; i++)
        if (strcmp(self->params[i].name, param->name) == 0)
            param->name = NULL;
    (void)snprintf(place->name, sizeof place->name, "arg%u", index);
    if (!param->name)
        param->name = place->name;
    param->struct_size = sizeof *param;
    name_type(param, place);
}

yoke_status signature_read(const yoke_host *host, const entry_point *entry, signature *self) {
    const module *in = entry->in;
    self->params = calloc(YOKE_MAX_PARAMS, sizeof *self->params);
    self->slots = calloc(YOKE_MAX_PARAMS, sizeof *self->slots);
    if (!self->params || !self->slots)
        return out_of_memory(host);
    const instruction *pushed = NULL;
    yoke_status status = YOKE_OK;
    EACH_GLOBAL(at, in) {
        bool used = entry->used[at->result];
        if (status || at->opcode != SpvOpVariable || !(used || entry->alone))
            continue;
        const instruction *type = module_pointee(in, at);
        const uint32_t *number = module_decoration(in, at->result, NO_MEMBER, SpvDecorationBinding);
        if (at->words[3] == SpvStorageClassPushConstant && (used || !pushed))
            pushed = type;
        else if (number && type->opcode == SpvOpTypeStruct)
            status = add_buffer(host, entry, at, *number, self);
        else if (number && used)
            status = refuse_resource(host, in, at, self);
    }
    if (!status && pushed)
        status = add_values(host, entry, pushed, self);
    for (uint32_t i = 0; !status && i < self->param_count; i++)
        finish_param(self, i);
    return status;
}

void signature_free(signature *self) {
    free(self->params);
    free(self->slots);
}
