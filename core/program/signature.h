/* Kernel signatures: reading those of host functions, writing them out, and comparing two. */
#ifndef CORE_PROGRAM_SIGNATURE_H
#define CORE_PROGRAM_SIGNATURE_H

#include "base/error.h"
#include "common/arena.h"
#include "common/text.h"
#include "common/words.h"

/* Reads a yoke_function's `signature`; `function` names it in messages. */
yoke_status signature_parse(arena *memory, const char *function, const char *spelled,
                            const yoke_param **params, size_t *count);

/* Appends "saxpy(float* y, const float* x, float a)". */
void signature_write(text *out, const char *name, const yoke_param *params, size_t count);
/* Fails with `status` if the parameters are too many, or take too many bytes by value. */
yoke_status signature_check_size(yoke_status status, const char *name, const yoke_param *params,
                                 size_t count);
/* `count` if no parameter has the name. */
size_t signature_find(const yoke_param *params, size_t count, const char *name);
/* Whether one argument suits both, as far as their formats tell. Access may differ, since a shader
 * often leaves `readonly` out. */
bool signature_params_agree(const yoke_param *a, const yoke_param *b);

#endif
