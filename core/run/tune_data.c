#include "run/tune_data.h"
#include "common/small_float.h"
#include "program/signature.h"
#include "run/arguments.h"
#include "run/images.h"
#include "run/padding.h"

#include <stdlib.h>

static uint64_t bytes_of(const yoke_buffer *buffer) {
    return yoke_buffer_count(buffer) * yoke_type_size(yoke_buffer_type(buffer));
}

/* A plain array is uploaded once, so that the runs time the kernel alone. */
static yoke_status buffer_from_array(yoke_context *context, const yoke_param *param,
                                     const yoke_arg *arg, yoke_buffer **buffer) {
    uint64_t padded_bytes;
    TRY(padding_measure(param, arg, arg->type, arg->count, &padded_bytes));
    if (!padded_bytes)
        return yoke_buffer_from(context, arg->value.data, arg->count, arg->type, buffer);
    void *padded;
    TRY(yoke_buffer_new(context, padded_bytes / yoke_type_size(arg->type), arg->type, buffer));
    TRY(yoke_buffer_map(*buffer, 0, YOKE_ALL, YOKE_READ_WRITE, &padded));
    padding_add(param->layout, padded, arg->value.data, padded_bytes);
    return yoke_buffer_unmap(*buffer, padded);
}

static yoke_status add_output(tune_data *self, tune_output output) {
    if (!output.scratch)
        TRY(yoke_buffer_new(self->queue->base.context, yoke_buffer_count(output.original),
                            yoke_buffer_type(output.original), &output.scratch));
    self->outputs[self->output_count++] = output;
    self->output_bytes += bytes_of(output.scratch);
    return YOKE_OK;
}

static const tune_output *find_output(const tune_data *self, const yoke_arg *arg) {
    for (size_t i = 0; i < self->output_count; i++)
        if (self->outputs[i].identity == arg->value.data &&
            (arg->kind == YOKE_ARG_BUFFER ||
             arg->count == yoke_buffer_count(self->outputs[i].scratch)))
            return &self->outputs[i];
    return NULL;
}

/* Turns the argument into a buffer, which is a scratch one if the kernel writes it. */
static yoke_status replace_memory(tune_data *self, const yoke_param *param, yoke_arg *arg) {
    const tune_output *output = find_output(self, arg);
    yoke_buffer *buffer = arg->value.buffer;
    if (!output && arg->kind == YOKE_ARG_ARRAY)
        TRY(buffer_from_array(self->queue->base.context, param, arg, &buffer));
    if (!output && arg->kind == YOKE_ARG_NATIVE)
        TRY(yoke_buffer_wrap_native(self->queue->device, (void *)arg->value.data, arg->count,
                                    arg->type, &buffer));
    bool is_written = arguments_access(param, arg) & YOKE_WRITE;
    if (!output && is_written) {
        TRY(add_output(self, (tune_output){param->name, arg->value.data, buffer, NULL, NULL}));
        output = &self->outputs[self->output_count - 1];
    }
    /* All of an output is compared, also what a run leaves unwritten. A padded copy no longer has
     * the shape of its layout. */
    arg->marks &= YOKE_MARK_RAW | SAMPLER_MARKS;
    arg->marks |=
        (is_written ? YOKE_MARK_INOUT : YOKE_MARK_READONLY) | (param->layout ? YOKE_MARK_RAW : 0);
    arg->kind = YOKE_ARG_BUFFER;
    arg->value.buffer = output ? output->scratch : buffer;
    return YOKE_OK;
}

/* The written arguments go first, so that one that is also read finds its scratch buffer. */
static yoke_status replace_arguments(tune_data *self, const yoke_kernel *kernel, bool written) {
    for (size_t i = 0; i < self->count; i++) {
        yoke_arg *arg = &self->args[i];
        const yoke_param *param =
            &kernel
                 ->params[arg->name ? signature_find(kernel->params, kernel->param_count, arg->name)
                                    : i];
        bool is_memory = arg->kind == YOKE_ARG_BUFFER || arg->kind == YOKE_ARG_ARRAY ||
                         arg->kind == YOKE_ARG_NATIVE;
        if (is_memory && written == !!(arguments_access(param, arg) & YOKE_WRITE))
            TRY(replace_memory(self, param, arg));
        self->has_local_args |= arg->kind == YOKE_ARG_LOCAL;
    }
    return YOKE_OK;
}

/* A kernel may write the variables of its program. Those cannot be replaced, so they are saved. */
static yoke_status save_global(tune_data *self, yoke_program *program, const char *name) {
    tune_output output = {.name = name};
    TRY(yoke_program_global(program, self->queue->device, name, YOKE_U8, &output.scratch));
    TRY(yoke_buffer_new(self->queue->base.context, yoke_buffer_count(output.scratch), YOKE_U8,
                        &output.original));
    TRY(yoke_buffer_copy(output.original, output.scratch, self->queue));
    return add_output(self, output);
}

yoke_status tune_data_open(tune_data *self, yoke_kernel *kernel, yoke_queue *queue,
                           const yoke_arg *args, size_t count) {
    yoke_program *program = (yoke_program *)kernel->program;
    const program_global *globals = program_globals(program);
    size_t most = count;
    for (const program_global *each = globals; each; each = each->next)
        most++;
    *self = (tune_data){.queue = queue, .count = count, .first_global = SIZE_MAX};
    self->args = (void *)arena_bytes(&self->pool, args, count * sizeof *args);
    self->outputs = arena_array(&self->pool, most, sizeof *self->outputs);
    if (!self->args || !self->outputs)
        return error_host_memory();
    TRY(replace_arguments(self, kernel, true));
    TRY(replace_arguments(self, kernel, false));
    self->first_global = self->output_count;
    for (; globals; globals = globals->next)
        if (globals->device == queue->device)
            TRY(save_global(self, program, globals->name));
    return YOKE_OK;
}

static yoke_status reset_from(const tune_data *self, size_t first) {
    for (size_t i = first; i < self->output_count; i++)
        TRY(yoke_buffer_copy(self->outputs[i].scratch, self->outputs[i].original, self->queue));
    return YOKE_OK;
}

yoke_status tune_data_reset(const tune_data *self) {
    return reset_from(self, 0);
}

yoke_status tune_data_expect(tune_data *self) {
    for (tune_output *each = self->outputs; each < self->outputs + self->first_global; each++) {
        each->expected = arena_array(&self->pool, bytes_of(each->scratch), 1);
        if (!each->expected)
            return error_host_memory();
        TRY(yoke_buffer_read(each->scratch, 0, YOKE_ALL, each->expected));
    }
    return YOKE_OK;
}

static double number_at(yoke_type type, const void *data, size_t index) {
    if (type == YOKE_F16 || type == YOKE_BF16)
        return small_float_to_double(type, ((const uint16_t *)data)[index]);
    return type == YOKE_F32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

static bool numbers_agree(yoke_type type, const void *expected, const void *found, size_t count,
                          double tolerance) {
    if (tolerance == 0)
        tolerance = type == YOKE_BF16  ? 2e-2
                    : type == YOKE_F16 ? 2e-3
                    : type == YOKE_F32 ? 1e-5
                                       : 1e-12;
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        double number = number_at(type, expected, i);
        mean += isfinite(number) ? fabs(number) / (double)count : 0;
    }
    for (size_t i = 0; i < count; i++) {
        double a = number_at(type, expected, i), b = number_at(type, found, i);
        bool agree = isfinite(a) && isfinite(b) ? fabs(a - b) <= tolerance * fmax(fabs(a), mean)
                                                : a == b || (isnan(a) && isnan(b));
        if (!agree)
            return false;
    }
    return true;
}

static bool results_agree(const tune_output *output, const void *found, double tolerance) {
    yoke_type type = type_component(yoke_buffer_type(output->scratch));
    uint64_t bytes = bytes_of(output->scratch);
    if (bytes == 0 || memcmp(output->expected, found, bytes) == 0)
        return true;
    return (type == YOKE_BF16 || type == YOKE_F16 || type == YOKE_F32 || type == YOKE_F64) &&
           tolerance >= 0 &&
           numbers_agree(type, output->expected, found, bytes / yoke_type_size(type), tolerance);
}

yoke_status tune_data_compare(const tune_data *self, double tolerance, const char **differing) {
    *differing = NULL;
    for (size_t i = 0; i < self->first_global && !*differing; i++) {
        const tune_output *output = &self->outputs[i];
        void *found;
        TRY(yoke_buffer_map(output->scratch, 0, YOKE_ALL, YOKE_READ, &found));
        if (!results_agree(output, found, tolerance))
            *differing = output->name;
        TRY(yoke_buffer_unmap(output->scratch, found));
    }
    return YOKE_OK;
}

yoke_status tune_data_close(tune_data *self) {
    yoke_status status = reset_from(self, self->first_global);
    arena_free(&self->pool);
    return status;
}
