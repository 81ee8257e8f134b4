/* Converting a caller's number, vector or bytes to a by-value parameter. */
#ifndef CORE_RUN_SCALAR_H
#define CORE_RUN_SCALAR_H

#include "base/error.h"
#include <stdbool.h>

/* Writes the parameter's bytes to `value`, which has `room` for them, and gives their number. On
 * failure the message continues "parameter 'x' is int, ". */
yoke_status scalar_convert(const yoke_param *param, const yoke_arg *arg, void *value, size_t room,
                           uint64_t *size);

/* "a buffer", "a number", for messages. */
const char *arg_kind_name(yoke_arg_kind kind);

static inline bool type_is_integer(yoke_type type) {
    return type >= YOKE_I8 && type <= YOKE_U64;
}

/* The type of a complex number's two parts; any other type as it is. */
static inline yoke_type type_component(yoke_type type) {
    return type == YOKE_C64 ? YOKE_F32 : type == YOKE_C128 ? YOKE_F64 : type;
}

#endif
