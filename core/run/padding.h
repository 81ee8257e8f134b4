/* Padded types. A float3 takes the room of four floats, and a mat3 that of twelve, but users keep
 * them in arrays of shape (n, 3) and (n, 3, 3). A launch gives the kernel a padded copy of such an
 * array, and copies the results back. */
#ifndef CORE_RUN_PADDING_H
#define CORE_RUN_PADDING_H

#include "program/fields.h"

/* Sets `bytes` to the size of the padded copy that an argument of `count` elements of `type` needs,
 * or to 0 if it needs none. A buffer that would need one is refused. On failure the message
 * continues "parameter 'x' is float3*, ". */
yoke_status padding_measure(const yoke_param *param, const yoke_arg *arg, yoke_type type,
                            size_t count, uint64_t *bytes);

/* Both copy the numbers of `bytes` bytes of padded elements. */
void padding_add(const yoke_layout *element, char *padded, const char *dense, uint64_t bytes);
void padding_remove(const yoke_layout *element, char *dense, const char *padded, uint64_t bytes);

#endif
