/* The kinds of element type, and reading one number of any type from memory. */
#ifndef COMMON_NUMERIC_H
#define COMMON_NUMERIC_H

#include "text.h"
#include <yoke/types.h>

/* A bool is no integer here. */
static inline bool type_is_integer(yoke_type type) {
    return type >= YOKE_I8 && type <= YOKE_U64;
}

static inline bool type_is_signed(yoke_type type) {
    return type == YOKE_I8 || type == YOKE_I16 || type == YOKE_I32 || type == YOKE_I64;
}

/* The type of a complex number's two parts; any other type as it is. */
static inline yoke_type type_component(yoke_type type) {
    return type == YOKE_C64 ? YOKE_F32 : type == YOKE_C128 ? YOKE_F64 : type;
}

/* Reads a floating-point number of any width. `data` need not be aligned, here or below. */
double numeric_read_real(yoke_type type, const void *data);
/* Appends a number of any type but a struct. Reals get this many significant digits. */
void numeric_write(text *out, yoke_type type, const void *data, int digits);

#endif
