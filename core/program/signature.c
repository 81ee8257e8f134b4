#include "signature.h"

#include <string.h>

void signature_write(text *out, const char *name, const yoke_param *params, size_t count) {
    text_add(out, "%s(", name);
    for (size_t i = 0; i < count; i++)
        text_add(out, "%s%s %s", i ? ", " : "", params[i].type_name, params[i].name);
    text_add(out, ")");
}

yoke_status signature_check_size(yoke_status status, const char *name, const yoke_param *params,
                                 size_t count) {
    if (count > YOKE_MAX_PARAMS)
        return error_set(status, "%s has %zu parameters, and a kernel may have %d", name, count,
                         YOKE_MAX_PARAMS);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        if (params[i].kind == YOKE_PARAM_VALUE || params[i].kind == YOKE_PARAM_SAMPLER)
            bytes += params[i].size;
        else if (params[i].kind == YOKE_PARAM_WORD)
            bytes += sizeof(uint64_t);
    if (bytes > YOKE_MAX_VALUE_BYTES)
        return error_set(status,
                         "%s takes %llu bytes by value, and a kernel may take %d; pass a buffer",
                         name, (unsigned long long)bytes, YOKE_MAX_VALUE_BYTES);
    return YOKE_OK;
}

size_t signature_find(const yoke_param *params, size_t count, const char *name) {
    size_t index = 0;
    while (index < count && strcmp(params[index].name, name) != 0)
        index++;
    return index;
}

static bool is_integer(yoke_type type) {
    return type >= YOKE_BOOL && type <= YOKE_U64;
}

static bool could_be_word(const yoke_param *param) {
    return param->kind == YOKE_PARAM_WORD || param->kind == YOKE_PARAM_BUFFER ||
           (param->kind == YOKE_PARAM_VALUE && param->size == sizeof(uint64_t));
}

bool signature_params_agree(const yoke_param *a, const yoke_param *b) {
    if (a->flags & b->flags & (YOKE_PARAM_2D | YOKE_PARAM_3D))
        return true;
    if (a->kind == YOKE_PARAM_WORD || b->kind == YOKE_PARAM_WORD)
        return could_be_word(a) && could_be_word(b);
    if (a->kind != b->kind || a->kind == YOKE_PARAM_IMAGE)
        return false;
    if (a->type == YOKE_UNKNOWN || b->type == YOKE_UNKNOWN)
        return a->kind != YOKE_PARAM_VALUE || !a->size || !b->size || a->size == b->size;
    /* CUDA's vectors are structs to a format that has only their size. */
    if (YOKE_IS_STRUCT(a->type) != YOKE_IS_STRUCT(b->type))
        return a->size == b->size && (a->width > 1 || b->width > 1);
    if (a->width != b->width)
        return false;
    if (((a->flags | b->flags) & YOKE_PARAM_SIGNLESS) && is_integer(a->type) && is_integer(b->type))
        return yoke_type_size(a->type) == yoke_type_size(b->type);
    return a->type == b->type;
}
