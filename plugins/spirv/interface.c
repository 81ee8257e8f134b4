#include "interface.h"

#include "common/layout.h"
#include "image_params.h"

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

yoke_status interface_renumber(const yoke_host *host, spirv_module *in) {
    binding *all = calloc(in->global_count + 1, sizeof *all);
    if (!all)
        return host_out_of_memory(host);
    size_t count = 0;
    SPIRV_EACH_GLOBAL(at, in) {
        uint32_t *set = spirv_decoration(in, at->result, SPIRV_WHOLE, SpvDecorationDescriptorSet);
        uint32_t *number = spirv_decoration(in, at->result, SPIRV_WHOLE, SpvDecorationBinding);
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
    const char *name, *vector_name;
} scalars[] = {
    [YOKE_I8] = {"int8_t", "i8vec"},      [YOKE_U8] = {"uint8_t", "u8vec"},
    [YOKE_I16] = {"int16_t", "i16vec"},   [YOKE_U16] = {"uint16_t", "u16vec"},
    [YOKE_I32] = {"int", "ivec"},         [YOKE_U32] = {"uint", "uvec"},
    [YOKE_I64] = {"int64_t", "i64vec"},   [YOKE_U64] = {"uint64_t", "u64vec"},
    [YOKE_F16] = {"float16_t", "f16vec"}, [YOKE_F32] = {"float", "vec"},
    [YOKE_F64] = {"double", "dvec"},
};

static void set_type(yoke_param *param, yoke_type type, uint32_t width, uint64_t size) {
    param->type = type;
    param->width = width;
    param->size = (uint32_t)size;
}

/* Describes one `type` that takes `size` bytes. All but a scalar or vector is so many bytes. */
static void describe(const spirv_module *in, const spirv_instruction *type, uint64_t size,
                     yoke_param *param) {
    uint32_t width = type->opcode == SpvOpTypeVector ? type->words[3] : 1;
    yoke_type scalar = spirv_scalar_type(width > 1 ? spirv_get(in, type->words[2]) : type);
    uint64_t bytes = type_size(scalar);
    if (bytes && (size == width * bytes || (width == 3 && size == 4 * bytes)))
        set_type(param, scalar, width, size);
    else if (size > 0 && size < YOKE_STRUCT_FLAG)
        set_type(param, YOKE_STRUCT(size), 1, size);
    else
        set_type(param, YOKE_UNKNOWN, 1, 0);
}

static bool is_array(const spirv_instruction *type) {
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

/* Gives the parameter a layout, unless its type and width say it all. False without memory. */
static bool set_layout(arena *pool, yoke_layout layout, yoke_param *param) {
    bool is_plain = !YOKE_IS_STRUCT(param->type) && layout.size == param->size;
    layout.name = NULL;
    layout.offset = 0;
    return is_plain || layout.type == YOKE_UNKNOWN || layout_copy(pool, &layout, &param->layout);
}

/* A block of one member is an array of that member's elements. One of several takes any type. */
static bool describe_elements(const entry_point *entry, const spirv_instruction *block,
                              yoke_param *param) {
    const spirv_module *in = entry->in;
    const yoke_layout *whole = &entry->types[block->result].layout;
    set_type(param, YOKE_UNKNOWN, 1, 0);
    if (whole->field_count != 1)
        return set_layout(entry->pool, *whole, param);
    const spirv_instruction *type = spirv_get(in, block->words[2]);
    yoke_layout element = whole->fields[0];
    for (; is_array(type) && element.axes > 0; type = spirv_get(in, type->words[2]))
        element = spirv_element_of(&element);
    uint64_t size = element.size;
    if (type->opcode == SpvOpTypeMatrix && element.axes == 2) {
        type = spirv_get(in, spirv_get(in, type->words[2])->words[2]);
        size = entry->types[type->result].layout.size;
        element.size = larger(element.size, element.shape[0] * element.strides[0]);
    }
    describe(in, type, size, param);
    /* Elements that start at an offset are no plain array. */
    return whole->fields[0].offset != 0 || set_layout(entry->pool, element, param);
}

/* NULL without memory. */
static const char *type_name_of(arena *pool, const yoke_param *param) {
    text name = {0};
    text_put(&name, param->access == YOKE_READ ? "const " : "");
    if (YOKE_IS_STRUCT(param->type))
        text_add(&name, "struct(%u)", param->size);
    else if (param->width > 1)
        text_add(&name, "%s%u", scalars[param->type].vector_name, param->width);
    else
        text_put(&name, param->type == YOKE_UNKNOWN ? "void" : scalars[param->type].name);
    text_put(&name, param->kind == YOKE_PARAM_BUFFER ? "*" : "");
    return arena_take(pool, &name);
}

/* ---- Parameters ---- */

static bool is_readonly(const spirv_module *in, const spirv_instruction *variable,
                        const spirv_instruction *block) {
    if (spirv_decoration(in, variable->result, SPIRV_WHOLE, SpvDecorationNonWritable))
        return true;
    for (uint32_t member = 0; member + 2 < block->count; member++)
        if (!spirv_decoration(in, block->result, member, SpvDecorationNonWritable))
            return false;
    return true;
}

/* The name by which the shader's own code knows it. */
static const char *buffer_name(const spirv_module *in, const spirv_instruction *variable,
                               const spirv_instruction *block) {
    const char *name = spirv_name(in, variable->result, SPIRV_WHOLE);
    if (!name && block->count == 3)
        name = spirv_name(in, block->result, 0);
    return name ? name : spirv_name(in, block->result, SPIRV_WHOLE);
}

/* Several variables may be views of one binding. No one layout then holds for it. */
static void merge_alias(yoke_param *param, const yoke_param *alias) {
    if (param->type != alias->type)
        set_type(param, YOKE_UNKNOWN, 1, 0);
    else if (alias->size < param->size)
        set_type(param, alias->type, alias->width, alias->size);
    param->layout = NULL;
    param->access |= alias->access;
    param->min_bytes = larger(param->min_bytes, alias->min_bytes);
}

static yoke_status refuse_count(const yoke_host *host, const interface *self) {
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s has more than %d parameters", self->name,
                            YOKE_MAX_PARAMS);
}

/* Keeps the parameters in the order of their bindings. */
static yoke_status add_bound(const yoke_host *host, const yoke_param *param, slot where,
                             interface *self) {
    uint32_t at = 0;
    while (at < self->param_count && self->slots[at].place < where.place)
        at++;
    if (at < self->param_count && self->slots[at].place == where.place) {
        if (self->slots[at].descriptor != where.descriptor || param->kind != YOKE_PARAM_BUFFER)
            return yoke_plugin_fail(
                host, YOKE_ERROR_BUILD, 0,
                "%s: two variables share one binding, and are not buffers of one kind", self->name);
        merge_alias(&self->params[at], param);
        return YOKE_OK;
    }
    if (self->param_count == YOKE_MAX_PARAMS)
        return refuse_count(host, self);
    size_t later = self->param_count++ - at;
    memmove(&self->params[at + 1], &self->params[at], later * sizeof *param);
    memmove(&self->slots[at + 1], &self->slots[at], later * sizeof(slot));
    self->params[at] = *param;
    self->slots[at] = where;
    self->buffer_count++;
    return YOKE_OK;
}

static yoke_status add_buffer(const yoke_host *host, const entry_point *entry,
                              const spirv_instruction *variable, uint32_t number, interface *self) {
    const spirv_instruction *block = spirv_pointee(entry->in, variable);
    bool uniform = variable->words[3] == SpvStorageClassUniform &&
                   spirv_decoration(entry->in, block->result, SPIRV_WHOLE, SpvDecorationBlock);
    yoke_param param = {
        .name = buffer_name(entry->in, variable, block),
        .kind = YOKE_PARAM_BUFFER,
        .access = uniform || is_readonly(entry->in, variable, block) ? YOKE_READ : YOKE_READ_WRITE,
        .min_bytes = entry->types[block->result].layout.size};
    if (!describe_elements(entry, block, &param))
        return host_out_of_memory(host);
    return add_bound(host, &param,
                     (slot){.place = number,
                            .descriptor = uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                  : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
                     self);
}

static yoke_status add_values(const yoke_host *host, const entry_point *entry,
                              const spirv_instruction *block, interface *self) {
    const spirv_module *in = entry->in;
    const yoke_layout *whole = &entry->types[block->result].layout;
    if (whole->field_count + 2 != block->count)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s: the push constants have a member of no known size",
                                self->name);
    for (uint32_t member = 0; member < whole->field_count; member++) {
        if (self->param_count == YOKE_MAX_PARAMS)
            return refuse_count(host, self);
        const yoke_layout *field = &whole->fields[member];
        self->slots[self->param_count] =
            (slot){.place = (uint32_t)field->offset, .bytes = (uint32_t)field->size};
        yoke_param *param = &self->params[self->param_count++];
        *param =
            (yoke_param){.name = spirv_name(in, block->result, member), .kind = YOKE_PARAM_VALUE};
        describe(in, spirv_get(in, block->words[2 + member]), field->size, param);
        if (!set_layout(entry->pool, *field, param))
            return host_out_of_memory(host);
    }
    self->push_bytes = round_up(whole->size, 4);
    return YOKE_OK;
}

static yoke_status add_image(const yoke_host *host, const entry_point *entry,
                             const spirv_instruction *variable, uint32_t number, interface *self) {
    yoke_param param;
    slot where = {.place = number};
    const char *what = image_param_describe(entry, variable, &param, &where.descriptor);
    const char *quote = param.name ? "'" : "";
    if (what)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s: %s%s%s is %s, which yoke cannot pass: use single buffers, "
                                "2-D or 3-D images, and push constants",
                                self->name, quote, param.name ? param.name : "one binding", quote,
                                what);
    self->has_images = true;
    return param.type_name ? add_bound(host, &param, where, self) : host_out_of_memory(host);
}

/* A stripped module has no names, and two blocks can have members of one name. */
static bool finish_param(arena *pool, interface *self, uint32_t index) {
    yoke_param *param = &self->params[index];
    for (uint32_t i = 0; param->name && i < index; i++)
        if (strcmp(self->params[i].name, param->name) == 0)
            param->name = NULL;
    if (!param->name)
        param->name = arena_format(pool, "arg%u", index);
    param->struct_size = sizeof *param;
    if (!param->type_name)
        param->type_name = type_name_of(pool, param);
    return param->name && param->type_name;
}

yoke_status interface_read(const yoke_host *host, const entry_point *entry, interface *self) {
    const spirv_module *in = entry->in;
    self->params = arena_array(entry->pool, YOKE_MAX_PARAMS, sizeof *self->params);
    self->slots = arena_array(entry->pool, YOKE_MAX_PARAMS, sizeof *self->slots);
    if (!self->params || !self->slots)
        return host_out_of_memory(host);
    const spirv_instruction *pushed = NULL;
    yoke_status status = YOKE_OK;
    SPIRV_EACH_GLOBAL(at, in) {
        bool used = entry->used[at->result];
        if (status || at->opcode != SpvOpVariable || !(used || entry->alone))
            continue;
        const spirv_instruction *type = spirv_pointee(in, at);
        const uint32_t *number =
            spirv_decoration(in, at->result, SPIRV_WHOLE, SpvDecorationBinding);
        if (at->words[3] == SpvStorageClassPushConstant && (used || !pushed))
            pushed = type;
        else if (number && type->opcode == SpvOpTypeStruct)
            status = add_buffer(host, entry, at, *number, self);
        else if (number && used)
            status = add_image(host, entry, at, *number, self);
    }
    if (!status && pushed)
        status = add_values(host, entry, pushed, self);
    for (uint32_t i = 0; !status && i < self->param_count; i++)
        if (!finish_param(entry->pool, self, i))
            status = host_out_of_memory(host);
    return status;
}
