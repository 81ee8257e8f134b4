/* The names and sizes of the element types. */
#include "common/layout.h"
#include "common/words.h"
#include <yoke/yoke.h>

const char *yoke_type_name(yoke_type type) {
    static const char *const names[] = {[YOKE_UNKNOWN] = "unknown",
                                        [YOKE_BOOL] = "bool",
                                        [YOKE_I8] = "int8",
                                        [YOKE_U8] = "uint8",
                                        [YOKE_I16] = "int16",
                                        [YOKE_U16] = "uint16",
                                        [YOKE_I32] = "int32",
                                        [YOKE_U32] = "uint32",
                                        [YOKE_I64] = "int64",
                                        [YOKE_U64] = "uint64",
                                        [YOKE_F16] = "float16",
                                        [YOKE_F32] = "float32",
                                        [YOKE_F64] = "float64",
                                        [YOKE_C64] = "complex64",
                                        [YOKE_C128] = "complex128",
                                        [YOKE_BF16] = "bfloat16",
                                        [YOKE_F8_E4M3] = "float8_e4m3fn",
                                        [YOKE_F8_E5M2] = "float8_e5m2"};
    return YOKE_IS_STRUCT(type) ? "struct" : names[type < COUNT_OF(names) ? type : YOKE_UNKNOWN];
}

size_t yoke_type_size(yoke_type type) {
    return type_size(type);
}
