#include "opencl_c.h"

#include "layout.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

static const char *const scalars[] = {
    [YOKE_BOOL] = "bool",  [YOKE_I8] = "char",  [YOKE_U8] = "uchar",  [YOKE_I16] = "short",
    [YOKE_U16] = "ushort", [YOKE_I32] = "int",  [YOKE_U32] = "uint",  [YOKE_I64] = "long",
    [YOKE_U64] = "ulong",  [YOKE_F16] = "half", [YOKE_F32] = "float", [YOKE_F64] = "double",
};

const char *opencl_c_scalar_name(yoke_type type) {
    return type < COUNT_OF(scalars) ? scalars[type] : NULL;
}

void opencl_c_set_type(yoke_param *param, yoke_type type, uint32_t width) {
    param->type = type;
    param->width = width;
    param->size = (uint32_t)type_size(type);
    if (opencl_c_scalar_name(type))
        param->size *= width == 3 ? 4 : width;
}

const opencl_c_atomic opencl_c_atomics[] = {
    {"atomic_int", YOKE_I32},      {"atomic_uint", YOKE_U32},      {"atomic_long", YOKE_I64},
    {"atomic_ulong", YOKE_U64},    {"atomic_half", YOKE_F16},      {"atomic_float", YOKE_F32},
    {"atomic_double", YOKE_F64},   {"atomic_flag", YOKE_I32},      {"atomic_size_t", YOKE_U64},
    {"atomic_intptr_t", YOKE_I64}, {"atomic_uintptr_t", YOKE_U64}, {"atomic_ptrdiff_t", YOKE_I64},
    {NULL, YOKE_UNKNOWN}};

void opencl_c_match_type(yoke_param *param, const char *spelled) {
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    for (yoke_type type = YOKE_BOOL; type < COUNT_OF(scalars); type++) {
        const char *name = scalars[type];
        for (size_t i = 0; i < COUNT_OF(widths) && text_starts(spelled, name); i++)
            if (strcmp(spelled + strlen(name), widths[i]) == 0)
                opencl_c_set_type(param, type, i ? (uint32_t)strtoul(widths[i], NULL, 10) : 1);
    }
    for (const opencl_c_atomic *atomic = opencl_c_atomics; atomic->name; atomic++)
        if (strcmp(spelled, atomic->name) == 0)
            opencl_c_set_type(param, atomic->type, 1);
}

bool opencl_c_match_image(yoke_param *param, const char *spelled, bool is_written) {
    static const char *const names[2][2] = {{"image2d_t", "write_only image2d_t"},
                                            {"image3d_t", "write_only image3d_t"}};
    bool is_3d = strcmp(spelled, names[1][0]) == 0;
    if (is_3d || strcmp(spelled, names[0][0]) == 0) {
        param->kind = YOKE_PARAM_IMAGE;
        param->flags = is_3d ? YOKE_PARAM_3D : YOKE_PARAM_2D;
        param->access = is_written ? YOKE_READ_WRITE : YOKE_READ;
        param->type_name = names[is_3d][is_written];
        return true;
    }
    if (strcmp(spelled, "sampler_t") != 0)
        return false;
    param->kind = YOKE_PARAM_SAMPLER;
    param->type_name = "sampler_t";
    param->size = sizeof(uint32_t);
    return true;
}

bool opencl_c_name_type(arena *pool, yoke_param *param, const char *other) {
    if (param->kind == YOKE_PARAM_IMAGE || param->kind == YOKE_PARAM_SAMPLER)
        return true;
    const char *scalar = opencl_c_scalar_name(param->type);
    text name = {0};
    if (param->kind == YOKE_PARAM_LOCAL)
        text_put(&name, "local ");
    if (param->kind == YOKE_PARAM_BUFFER && param->access == YOKE_READ)
        text_put(&name, "const ");
    text_put(&name, scalar ? scalar : other);
    if (param->width > 1)
        text_add(&name, "%u", param->width);
    if (param->kind != YOKE_PARAM_VALUE)
        text_put(&name, "*");
    param->type_name = arena_take(pool, &name);
    return param->type_name != NULL;
}

bool opencl_c_refuse(signature_list *list, signature *kernel, size_t index, const char *reason) {
    if (!kernel->problem)
        kernel->problem =
            arena_format(&list->pool, "parameter '%s' %s", kernel->params[index].name, reason);
    return kernel->problem != NULL;
}
