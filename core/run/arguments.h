/* Checking a launch's arguments against the kernel's signature. Call it with the context locked. */
#ifndef CORE_RUN_ARGUMENTS_H
#define CORE_RUN_ARGUMENTS_H

#include "memory/buffer.h"
#include "run/images.h"

/* Each value starts at a multiple of this. */
enum { VALUE_ALIGNMENT = 8 };

/* What a launch needs, on the caller's stack; only the parts in use are ever written. */
typedef struct arguments {
    yoke_plugin_arg args[YOKE_MAX_PARAMS];
    operand operands[YOKE_MAX_PARAMS]; /* their storages are held */
    size_t count;
    bool has_arrays, has_padded_arrays, has_native_memory;
    image_use images[MAX_LAUNCH_IMAGES];
    size_t image_count;
    uint64_t local_bytes;
    size_t values_used;
    _Alignas(16) char values[YOKE_MAX_VALUE_BYTES + VALUE_ALIGNMENT * YOKE_MAX_PARAMS];
} arguments;

static inline yoke_access arguments_access(const yoke_param *param, const yoke_arg *arg) {
    uint32_t marked = arg->marks & YOKE_MARK_INOUT;
    return marked ? (yoke_access)marked : param->access ? param->access : YOKE_READ_WRITE;
}

/* Whether the parameter takes this buffer with no further check. */
static inline bool arguments_is_plain_buffer(const yoke_arg *arg, const yoke_param *param,
                                             const yoke_context *context) {
    const yoke_buffer *buffer = arg->value.buffer;
    return buffer_is_usable(buffer, context) && !buffer->readonly &&
           param->kind == YOKE_PARAM_BUFFER && buffer->type == param->type && param->width == 1 &&
           !(param->layout && arg->layout) && range_size(buffer->span) > param->min_bytes;
}

/* After a failure too, call arguments_release. Neither this nor the next unlocks. */
yoke_status arguments_bind(arguments *self, const yoke_kernel *kernel, const kernel_target *target,
                           const yoke_arg *given, size_t count);
/* Whether one is a YOKE_ARG_NDARRAY, which the context's layer must turn into a buffer first. */
bool arguments_have_ndarray(const yoke_arg *args, size_t count);
/* Says which parameter the thread's error is about. */
yoke_status arguments_blame(const yoke_param *param, yoke_status status);

/* ---- plain_arrays.c ---- */

/* Gives an operand its storage: a new one over the array, or that of the same array given before.
 * With `padding`, the storage is over a padded copy with elements of that layout. It does not
 * unlock. */
yoke_status plain_arrays_bind(arguments *self, yoke_context *context, const yoke_arg *array,
                              const yoke_layout *padding, operand *use);
/* Fills the padded copies before the launch or, with `back`, empties the written ones into the
 * caller's arrays after it. It unlocks meanwhile. */
void plain_arrays_copy_padded(arguments *self, yoke_context *context, bool back);
/* After the launch: makes the arrays right, and waits until no device uses them. */
yoke_status plain_arrays_finish(arguments *self, const char *kernel);
/* Drops the storages. Those of the arrays of an interrupted launch go to the context. */
void arguments_release(arguments *self, bool interrupted);

#endif
