/* Streaming. A few threads each launch one chunk at a time, with plain arrays, on a queue of their
 * own; while one uploads, another's kernel runs and a third downloads. */
#include "base/abi.h"
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/heap.h"
#include "run/arguments.h"
#include "run/padding.h"
#include "run/scalar.h"

#include <inttypes.h>
#include <stdlib.h>

#define LANES 3
#define CHUNK_BYTES ((uint64_t)64 << 20)
/* The chunks in flight, and as many again in the pool, take at most half of the device's memory. */
#define MEMORY_SHARE ((uint64_t)4 * LANES)
#define CHUNKS_AHEAD ((uint64_t)2 * LANES)
#define ROUND_ITEMS 1024
#define MOST_GROUPS 65535 /* in one dimension: what every device takes */

typedef struct stream {
    yoke_context *context;
    yoke_kernel *kernel;
    yoke_stream_params params;
    yoke_arg args[YOKE_MAX_PARAMS];
    size_t count;

    /* Guarded by the context's lock. */
    uint64_t next, done, reported;
    size_t running;
    saved_error failure;
} stream;

typedef struct lane {
    stream *stream;
    yoke_queue *queue;
    pthread_t thread;
} lane;

static bool is_chunked(const yoke_arg *arg) {
    return arg->kind == YOKE_ARG_ARRAY && !(arg->marks & YOKE_MARK_WHOLE);
}

/* Turns a chunk's size or start into that number. */
static void settle_number(yoke_arg *arg, uint64_t start, uint64_t items) {
    if (arg->kind == YOKE_ARG_CHUNK_SIZE || arg->kind == YOKE_ARG_CHUNK_START) {
        arg->value.u = arg->kind == YOKE_ARG_CHUNK_SIZE ? items : start;
        arg->kind = YOKE_ARG_UINT;
    }
}

static yoke_status launch_chunk(const stream *self, yoke_queue *queue, uint64_t start,
                                uint64_t items) {
    yoke_arg args[YOKE_MAX_PARAMS];
    for (size_t i = 0; i < self->count; i++) {
        yoke_arg *arg = &args[i];
        *arg = self->args[i];
        settle_number(arg, start, items);
        if (is_chunked(arg)) {
            size_t per_item = arg->count / self->params.items;
            arg->count = items * per_item;
            if (arg->value.data)
                arg->value.data =
                    (const char *)arg->value.data + start * per_item * yoke_type_size(arg->type);
        } else if (arg->kind == YOKE_ARG_BUFFER && arg->marks & YOKE_MARK_OUT) {
            arg->marks |= YOKE_MARK_INOUT; /* one chunk writes only a part of it */
        }
    }
    return yoke_launch_sized(self->kernel, queue, YOKE_SIZE(items), args, self->count);
}

static void *run_lane(void *data) {
    const lane *own = data;
    stream *self = own->stream;
    context_ignore_interrupts(); /* the calling thread watches for them */
    context_lock(self->context);
    while (self->next < self->params.items && !self->failure.status) {
        /* Staying near the last report makes a stop take effect soon. */
        if ((self->next - self->reported) / self->params.chunk_items >= CHUNKS_AHEAD) {
            context_await(self->context);
            continue;
        }
        uint64_t start = self->next, left = self->params.items - start;
        uint64_t items = left < self->params.chunk_items ? left : self->params.chunk_items;
        self->next += items;
        context_unlock(self->context);
        yoke_status status = launch_chunk(self, own->queue, start, items);
        if (!status)
            status = yoke_queue_finish(own->queue);
        context_lock(self->context);
        error_save(&self->failure, status);
        self->done += status ? 0 : items;
        context_notify(self->context);
    }
    self->running--;
    context_notify(self->context);
    context_unlock(self->context);
    return NULL;
}

static yoke_status report(stream *self, uint64_t done) {
    TRY(context_check_interrupt(self->context));
    if (!self->params.progress)
        return YOKE_OK;
    user_call call;
    thread_call_out(self->context, &call);
    int stop = self->params.progress(done, self->params.items, self->params.user);
    thread_come_back(self->context, &call);
    if (stop && done < self->params.items)
        return error_set(YOKE_ERROR_INTERRUPTED,
                         "the stream was stopped after %" PRIu64 " of %" PRIu64 " items", done,
                         self->params.items);
    return YOKE_OK;
}

static void watch(stream *self) {
    for (;;) {
        uint64_t done = self->done;
        if (done > self->reported && !self->failure.status) {
            error_save(&self->failure, report(self, done));
            self->reported = done;
            context_notify(self->context);
        } else if (self->running) {
            context_await(self->context);
        } else {
            return;
        }
    }
}

static yoke_status run_lanes(stream *self, yoke_device *device) {
    lane lanes[LANES];
    uint64_t chunks = (self->params.items - 1) / self->params.chunk_items + 1;
    size_t started = 0;
    while (started < LANES && started < chunks && !self->failure.status) {
        lane *each = &lanes[started];
        each->stream = self;
        yoke_status status = queue_create(device, 0, &each->queue);
        if (!status)
            object_disown(&each->queue->base); /* the progress callback may end a scope */
        if (!status && (status = thread_start(&each->thread, run_lane, each)))
            (void)object_close_locked(&each->queue->base);
        error_save(&self->failure, status);
        self->running = started += !status;
    }
    context_notify(self->context);
    watch(self);
    for (size_t i = 0; i < started; i++) {
        pthread_join(lanes[i].thread, NULL);
        error_save(&self->failure, object_close_locked(&lanes[i].queue->base));
    }
    return error_restore(&self->failure);
}

static const yoke_param *param_for(const stream *self, size_t position) {
    const yoke_arg *arg = &self->args[position];
    const yoke_param *param = &self->kernel->params[position];
    for (size_t i = 0; arg->name && i < self->kernel->param_count; i++)
        if (strcmp(self->kernel->params[i].name, arg->name) == 0)
            param = &self->kernel->params[i];
    return param;
}

static bool is_written(const stream *self, size_t position) {
    return arguments_access(param_for(self, position), &self->args[position]) & YOKE_WRITE;
}

/* Chunks run at the same time, so an array that they all get must not be written. */
static yoke_status check_array(const stream *self, size_t position) {
    const yoke_arg *arg = &self->args[position];
    const yoke_param *param = param_for(self, position);
    for (size_t i = 0; i < self->count && !is_chunked(arg); i++)
        if (is_chunked(&self->args[i]) && self->args[i].value.data == arg->value.data &&
            is_written(self, i))
            return arguments_blame(
                param, error_set(YOKE_ERROR_ARGUMENT,
                                 "got a whole array that other chunks write; pass a copy"));
    if (!is_chunked(arg) && is_written(self, position))
        return arguments_blame(
            param, error_set(YOKE_ERROR_ARGUMENT,
                             "got a whole array, which every chunk would write; pass a buffer or, "
                             "if the kernel only reads it, mark it readonly"));
    if (is_chunked(arg) && arg->count % self->params.items)
        return arguments_blame(param,
                               error_set(YOKE_ERROR_ARGUMENT,
                                         "got %zu elements, which is no multiple of the %" PRIu64
                                         " items; mark an array that every item reads as whole",
                                         arg->count, self->params.items));
    return YOKE_OK;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

static uint64_t common_multiple(uint64_t a, uint64_t b) {
    return a / common_divisor(a, b) * b;
}

/* What the kernel and its arguments ask of a chunk. */
typedef struct chunk_rules {
    uint64_t multiple, most; /* of items */
    uint64_t item_bytes;     /* on the device, over the chunked arrays */
    uint64_t shared_bytes;   /* of what every chunk gets whole */
} chunk_rules;

static yoke_status add_rules(const stream *self, size_t position, chunk_rules *rules) {
    const yoke_arg *arg = &self->args[position];
    const yoke_param *param = param_for(self, position);
    uint64_t size = yoke_type_size(param->type), padded = 0;
    if (arg->kind == YOKE_ARG_CHUNK_SIZE && type_is_integer(param->type) && size < 8)
        rules->most = least(rules->most, ((uint64_t)1 << (8 * size - 1)) - 1);
    if (arg->kind == YOKE_ARG_BUFFER)
        rules->shared_bytes += range_size(arg->value.buffer->span);
    if (arg->kind != YOKE_ARG_ARRAY)
        return YOKE_OK;
    TRY(check_array(self, position));
    if (param->layout && arg->layout)
        TRY(padding_measure(param, arg, arg->type, arg->count, &padded));
    uint64_t bytes = padded ? padded : arg->count * yoke_type_size(arg->type);
    if (!is_chunked(arg)) {
        rules->shared_bytes += LANES * bytes;
        return YOKE_OK;
    }
    rules->item_bytes += (bytes + self->params.items - 1) / self->params.items;
    /* A chunk must hold whole elements of the kernel's: a float4, where an item has one float. */
    uint64_t elements = param->size && bytes % param->size == 0 ? bytes / param->size : 0;
    rules->multiple = common_multiple(
        rules->multiple, self->params.items / common_divisor(self->params.items, elements));
    return YOKE_OK;
}

static uint64_t choose_chunk(const chunk_rules *rules, const yoke_device *device) {
    uint64_t limit = device->heap->limit, largest = device->info.max_allocation_bytes;
    uint64_t bytes = least((limit - least(limit, rules->shared_bytes)) / MEMORY_SHARE, CHUNK_BYTES);
    bytes = largest ? least(bytes, largest) : bytes;
    uint64_t items =
        rules->item_bytes ? least(bytes / rules->item_bytes, rules->most) : rules->most;
    uint64_t round = common_multiple(rules->multiple, ROUND_ITEMS);
    round = items > round ? round : rules->multiple;
    return items > round ? items / round * round : round;
}

static yoke_status plan(stream *self, yoke_device *device) {
    kernel_target *target;
    TRY(kernel_target_for(self->kernel, device, &target));
    const yoke_plugin_kernel_info *info = &target->info;
    uint64_t required = info->required_group[0];
    if (required && self->params.items % required && !(info->flags & YOKE_KERNEL_WHOLE_GROUPS))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the size %" PRIu64 " is no multiple of the group of %" PRIu64
                         " that the kernel requires",
                         self->params.items, required);
    uint64_t group =
        required ? required : least(info->preferred_group_items, info->max_group_items);
    chunk_rules rules = {.multiple = required ? required : 1, .most = MOST_GROUPS * group};
    for (size_t i = 0; i < self->count; i++)
        TRY(add_rules(self, i, &rules));
    if (!self->params.chunk_items)
        self->params.chunk_items = choose_chunk(&rules, device);
    return YOKE_OK;
}

/* A launch of no items over the whole arrays checks every argument, and overlaps between chunks. */
static yoke_status rehearse(stream *self, yoke_device *device) {
    context_unlock(self->context);
    yoke_arg args[YOKE_MAX_PARAMS];
    for (size_t i = 0; i < self->count; i++) {
        args[i] = self->args[i];
        settle_number(&args[i], self->params.items ? self->params.items - 1 : 0, 0);
    }
    yoke_status status =
        yoke_launch_sized(self->kernel, device->queue, YOKE_SIZE(0), args, self->count);
    context_lock(self->context);
    context_guard_float_mode(self->context);
    return status;
}

static yoke_status run_stream(stream *self, const yoke_stream_params *params,
                              const yoke_arg *args) {
    yoke_device *device;
    TRY(ABI_READ(yoke_stream_params, &self->params, params));
    TRY(thread_check_live(self->context, "a stream"));
    if (self->count > YOKE_MAX_PARAMS)
        return error_set(YOKE_ERROR_ARGUMENT, "got %zu arguments for %s", self->count,
                         self->kernel->signature);
    if (self->count)
        TRY(abi_check(args, "yoke_arg"));
    for (size_t i = 0; i < self->count; i++)
        TRY(ABI_READ(yoke_arg, &self->args[i], abi_element(args, i)));
    TRY(device_resolve(self->context,
                       self->params.device ? self->params.device : self->kernel->home, &device));
    TRY(rehearse(self, device));
    if (!self->params.items)
        return YOKE_OK;
    yoke_status status = plan(self, device);
    if (status)
        return error_wrap(status, "%s: %s", self->kernel->name, yoke_last_error());
    return run_lanes(self, device);
}

yoke_status yoke_stream(yoke_kernel *kernel, const yoke_stream_params *params, const yoke_arg *args,
                        size_t count) {
    if (!kernel)
        return error_null("kernel");
    object *program = kernel->program;
    yoke_context *context = program->context;
    TRY(object_enter(program, program->class, __func__));
    stream self = {.context = context, .kernel = kernel, .count = count};
    program_hold(program);
    yoke_status status = run_stream(&self, params, args);
    program_drop(program);
    return context_leave(context, status);
}
