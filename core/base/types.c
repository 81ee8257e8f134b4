/* The names and sizes of the element types. */
#include <yoke/yoke.h>

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [YOKE_UNKNOWN] = {"unknown", 0},  [YOKE_BOOL] = {"bool", 1},
    [YOKE_I8] = {"int8", 1},          [YOKE_U8] = {"uint8", 1},
    [YOKE_I16] = {"int16", 2},        [YOKE_U16] = {"uint16", 2},
    [YOKE_I32] = {"int32", 4},        [YOKE_U32] = {"uint32", 4},
    [YOKE_I64] = {"int64", 8},        [YOKE_U64] = {"uint64", 8},
    [YOKE_F16] = {"float16", 2},      [YOKE_F32] = {"float32", 4},
    [YOKE_F64] = {"float64", 8},      [YOKE_C64] = {"complex64", 8},
    [YOKE_C128] = {"complex128", 16},
};

static yoke_type known(yoke_type type) {
    return type < sizeof types / sizeof *types ? type : YOKE_UNKNOWN;
}

const char *yoke_type_name(yoke_type type) {
    return YOKE_IS_STRUCT(type) ? "struct" : types[known(type)].name;
}

size_t yoke_type_size(yoke_type type) {
    return YOKE_IS_STRUCT(type) ? type & ~YOKE_STRUCT_FLAG : types[known(type)].size;
}
