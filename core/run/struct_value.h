/* Fills a struct, an array or a matrix from a caller's values, at the offsets of its layout. This
 * is how a Python dict or an Octave struct becomes a by-value argument. */
#ifndef CORE_RUN_STRUCT_VALUE_H
#define CORE_RUN_STRUCT_VALUE_H

#include "program/fields.h"

/* Writes the numbers, and leaves the padding as it is. The layout has passed fields_validate. On
 * failure the message continues "parameter 'x' is body, ". */
yoke_status struct_value_store(const yoke_layout *layout, const yoke_arg *value, char *to);

#endif
