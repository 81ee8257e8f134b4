#include "types.h"

#include "common/layout.h"
#include "common/words.h"
#include <string.h>

/* Names only serve messages, so one that is too long is cut. */
static void set_name(c_type *type, const char *first, const char *second) {
    char name[sizeof type->name];
    if (snprintf(name, sizeof name, "%s%s", first, second) >= (int)sizeof name)
        memcpy(name + sizeof name - sizeof "...", "...", sizeof "...");
    memcpy(type->name, name, strlen(name) + 1);
}

static c_type vector(const char *name, yoke_type component, uint32_t width) {
    uint32_t size = (uint32_t)type_size(component);
    c_type type = {.type = component, .width = width, .size = size * width};
    type.alignment = width == 3 ? size : type.size < 16 ? type.size : 16;
    set_name(&type, name, "");
    return type;
}

c_type c_type_scalar(const char *name, yoke_type type) {
    return vector(name, type, 1);
}

static c_type opaque(const char *name, uint32_t size) {
    c_type type = c_type_scalar(name, YOKE_UNKNOWN);
    if (size > 0 && size < YOKE_STRUCT_FLAG) {
        type.type = YOKE_STRUCT(size);
        type.size = size;
    }
    return type;
}

/* float4, uchar3, double4_32a and the like. */
static bool builtin_vector(const char *name, c_type *type) {
    static const struct {
        const char *stem;
        yoke_type component;
    } stems[] = {
        {"char", YOKE_I8},      {"uchar", YOKE_U8},      {"short", YOKE_I16}, {"ushort", YOKE_U16},
        {"int", YOKE_I32},      {"uint", YOKE_U32},      {"long", YOKE_I64},  {"ulong", YOKE_U64},
        {"longlong", YOKE_I64}, {"ulonglong", YOKE_U64}, {"float", YOKE_F32}, {"double", YOKE_F64},
    };
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        size_t length = strlen(stems[i].stem);
        if (strncmp(name, stems[i].stem, length) != 0 || name[length] < '1' || name[length] > '4')
            continue;
        const char *suffix = name + length + 1;
        bool wide = strcmp(suffix, "_32a") == 0;
        if (*suffix && !wide && strcmp(suffix, "_16a") != 0)
            return false;
        *type = vector(name, stems[i].component, (uint32_t)(name[length] - '0'));
        if (wide)
            type->alignment = 32;
        return true;
    }
    return false;
}

static bool library_class(const char *name, c_type *type) {
    static const struct {
        const char *name;
        yoke_type component;
        uint32_t width;
    } classes[] = {
        {"dim3", YOKE_U32, 3},
        {"complex<float>", YOKE_F32, 2},
        {"complex<double>", YOKE_F64, 2},
        {"__half", YOKE_F16, 1},
        {"__half2", YOKE_F16, 2},
        {"__nv_bfloat16", YOKE_BF16, 1},
        {"__nv_bfloat162", YOKE_BF16, 2},
        {"__nv_fp8_e4m3", YOKE_F8_E4M3, 1},
        {"__nv_fp8x2_e4m3", YOKE_F8_E4M3, 2},
        {"__nv_fp8x4_e4m3", YOKE_F8_E4M3, 4},
        {"__nv_fp8_e5m2", YOKE_F8_E5M2, 1},
        {"__nv_fp8x2_e5m2", YOKE_F8_E5M2, 2},
        {"__nv_fp8x4_e5m2", YOKE_F8_E5M2, 4},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (strcmp(name, classes[i].name) == 0) {
            *type = vector(name, classes[i].component, classes[i].width);
            type->flags = text_starts(name, "__nv_") ? YOKE_PARAM_WRAPPED : 0;
            return true;
        }
    }
    return false;
}

c_type c_type_named(const char *name, uint32_t size) {
    c_type type;
    bool known = builtin_vector(name, &type) || library_class(name, &type);
    return known && (size == 0 || size == type.size) ? type : opaque(name, size);
}

c_type c_type_const(c_type type) {
    type.is_const = true;
    return type;
}

c_type c_type_pointer(c_type type) {
    c_type pointer = type;
    if (type.is_pointer) {
        pointer = c_type_scalar("", YOKE_U64);
        pointer.flags = YOKE_PARAM_SIGNLESS;
        set_name(&pointer, type.name, type.is_const ? " const*" : "*");
    } else {
        set_name(&pointer, type.is_const ? "const " : "", type.name);
        set_name(&pointer, pointer.name, "*");
    }
    pointer.is_pointer = true;
    pointer.to_const = type.is_const;
    pointer.is_const = false;
    return pointer;
}

bool c_type_fits(const c_type *type, const yoke_param *param) {
    if (param->kind == YOKE_PARAM_BUFFER)
        return type->is_pointer || type->size == 0;
    return type->is_pointer ? param->size == 8 : type->size == 0 || type->size == param->size;
}

bool c_type_apply(const c_type *type, signature_list *list, yoke_param *param) {
    param->type_name = arena_copy(&list->pool, type->name);
    if (!param->type_name)
        return false;
    /* A class or an enumeration of no known size is whatever the format says. */
    if (!type->is_pointer && type->size == 0)
        return true;

    param->kind = type->is_pointer ? YOKE_PARAM_BUFFER : YOKE_PARAM_VALUE;
    param->access = !type->is_pointer ? 0 : type->to_const ? YOKE_READ : YOKE_READ_WRITE;
    param->alignment = type->is_pointer ? type->alignment : 0;
    param->type = type->type;
    param->width = type->width;
    param->size = type->size;
    param->flags = type->flags;
    return true;
}

bool signatures_add_bytes(signature_list *list, signature *kernel, uint32_t size) {
    char type_name[32];
    yoke_param param = {.type_name = type_name, .kind = YOKE_PARAM_VALUE, .width = 1, .size = size};
    if (size == 1 || size == 2 || size == 4 || size == 8) {
        (void)snprintf(type_name, sizeof type_name, "b%u", size * 8);
    } else {
        (void)snprintf(type_name, sizeof type_name, "struct(%u)", size);
        param.type = YOKE_STRUCT(size);
    }
    if (size == 8) {
        param.kind = YOKE_PARAM_WORD;
        param.access = YOKE_READ_WRITE;
    }
    return signatures_add_param(list, kernel, &param);
}
