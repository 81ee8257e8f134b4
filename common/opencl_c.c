#include "opencl_c.h"

#include "words.h"

static const struct {
    const char *name;
    uint32_t size;
} scalars[] = {
    [YOKE_BOOL] = {"bool", 1}, [YOKE_I8] = {"char", 1},    [YOKE_U8] = {"uchar", 1},
    [YOKE_I16] = {"short", 2}, [YOKE_U16] = {"ushort", 2}, [YOKE_I32] = {"int", 4},
    [YOKE_U32] = {"uint", 4},  [YOKE_I64] = {"long", 8},   [YOKE_U64] = {"ulong", 8},
    [YOKE_F16] = {"half", 2},  [YOKE_F32] = {"float", 4},  [YOKE_F64] = {"double", 8},
};

const char *opencl_c_scalar_name(yoke_type type) {
    return type < COUNT_OF(scalars) ? scalars[type].name : NULL;
}

void opencl_c_set_type(yoke_param *param, yoke_type type, uint32_t width) {
    param->type = type;
    param->width = width;
    if (opencl_c_scalar_name(type))
        param->size = scalars[type].size * (width == 3 ? 4 : width);
    else
        param->size = type & ~YOKE_STRUCT_FLAG;
}

bool opencl_c_name_type(arena *pool, yoke_param *param, const char *other) {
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
