/* Converts a caller's number, vector or bytes to a by-value parameter. A number that does not fit
 * the parameter's type is refused, never wrapped or truncated. */
#ifndef CORE_RUN_SCALAR_H
#define CORE_RUN_SCALAR_H

#include "program/fields.h"

/* Writes the parameter's bytes to `value`, which has `room` for them, and gives their number. On
 * failure the message continues "parameter 'x' is int, ". */
yoke_status scalar_convert(const yoke_param *param, const yoke_arg *arg, void *value, size_t room,
                           uint64_t *size);

/* Converts a number, or a vector of them, to the elements of a layout that holds no struct. */
yoke_status scalar_store_numbers(const yoke_layout *layout, const yoke_arg *arg, char *to);

/* "a buffer", "a number", for messages. */
const char *arg_kind_name(yoke_arg_kind kind);

#endif
