/* yoke_launch. It tries the fast path, and otherwise checks the arguments and the geometry and
 * submits a command. The fast path never unlocks the context. The general path may: to build or
 * tune the kernel, to move data, or to wait. */
#include "base/abi.h"
#include "base/thread.h"
#include "observe/observe.h"
#include "run/arguments.h"
#include "run/fast_path.h"
#include "run/geometry.h"
#include "run/native.h"
#include "run/tune.h"

static yoke_status bind_and_run(command *self, arguments *bound, const yoke_geometry *geometry,
                                const yoke_arg *args, size_t count) {
    TRY(arguments_bind(bound, self->kernel, self->target, args, count));
    TRY(geometry_resolve(self->target, geometry, bound->local_bytes));
    if (bound->has_arrays)
        TRY(thread_check_live(self->queue->base.context, "a plain array as an argument"));
    if (self->target->geometry.empty)
        return YOKE_OK;
    self->launch = self->target->geometry.launch;
    self->launch.args = self->args = bound->args;
    self->operands = bound->operands;
    self->count = bound->count;
    if (bound->has_padded_arrays)
        plain_arrays_copy_padded(bound, self->queue->base.context, false);
    yoke_status (*submit)(command *) = bound->has_native_memory ? native_submit : command_submit;
    TRY(bound->image_count ? images_submit(self, bound->images, bound->image_count, submit)
                           : submit(self));
    if (bound->has_arrays)
        TRY(plain_arrays_finish(bound, self->name));
    if (bound->has_padded_arrays)
        plain_arrays_copy_padded(bound, self->queue->base.context, true);
    return YOKE_OK;
}

/* Lets the plugin compile for a new geometry while other threads go on. It unlocks, so it comes
 * before the arguments are bound. */
static void prepare(kernel_target *target, const yoke_geometry *geometry) {
    const yoke_device *device = target->device;
    if (!device->ops->launch_prepare || device->lost.status ||
        memcmp(&target->geometry.given, geometry, sizeof *geometry) == 0 ||
        geometry_resolve(target, geometry, 0) != YOKE_OK || target->geometry.empty)
        return;
    yoke_plugin_launch launch = target->geometry.launch;
    launch.args = NULL;
    context_unlock(device->context);
    device->ops->launch_prepare(device->native, &launch);
    context_lock(device->context);
}

static yoke_status launch_on(command *self, const yoke_geometry *geometry, const yoke_arg *args,
                             size_t count) {
    arguments bound;
    self->target = self->kernel->targets;
    if (!self->target || self->target->device != self->queue->device)
        TRY(kernel_target_for(self->kernel, self->queue->device, &self->target));
    if (context_has(self->queue->base.context, YOKE_MODE_TUNE))
        TRY(tune_if_due(self->kernel, self->target, geometry, args, count));
    prepare(self->target, geometry);
    yoke_status status = bind_and_run(self, &bound, geometry, args, count);
    if (!status) {
        arguments_release(&bound, false);
        return YOKE_OK;
    }
    /* A launch that did not run leaves no warning, and the next of its size gets one afresh. */
    if (yoke_take_warning())
        self->target->geometry = (known_geometry){0};
    saved_error failure = {0};
    error_save(&failure, error_wrap(status, "%s: %s", self->name, yoke_last_error()));
    arguments_release(&bound, status == YOKE_ERROR_INTERRUPTED);
    return error_restore(&failure);
}

static __attribute__((noinline)) yoke_status launch_in_full(yoke_kernel *kernel, yoke_queue *queue,
                                                            const yoke_geometry *geometry,
                                                            const yoke_arg *args, size_t count) {
    yoke_context *context = kernel->program->context;
    yoke_geometry shorter;
    if (!geometry || geometry->struct_size != sizeof *geometry) {
        TRY(ABI_READ(yoke_geometry, &shorter, geometry));
        geometry = &shorter;
    }
    if (queue)
        TRY(queue_check(queue, context));
    else if (!kernel->home->used)
        TRY(device_use(kernel->home));
    command self; /* clearing all of it would show in the cost of a launch */
    self.kind = YOKE_RECORD_KERNEL;
    self.name = kernel->name;
    self.kernel = kernel;
    self.queue = queue ? queue : kernel->home->queue;
    self.queued_ns = context_has(context, OBSERVED) ? clock_ns() : 0;
    self.batch = NULL;
    self.pattern = NULL;
    self.pattern_size = 0;
    self.block = NULL;
    self.staging = NULL;
    self.in_bracket = self.by_relay = self.replicates = false;
    object_hold(&self.queue->base);
    yoke_status status = launch_on(&self, geometry, args, count);
    object_drop(&self.queue->base);
    return status;
}

typedef struct launch_place {
    yoke_kernel *kernel;
    yoke_queue *queue;
    const yoke_geometry *geometry;
} launch_place;

static yoke_status launch_again(void *user, const yoke_arg *args, size_t count) {
    const launch_place *place = user;
    return yoke_launch(place->kernel, place->queue, place->geometry, args, count);
}

yoke_status yoke_launch(yoke_kernel *kernel, yoke_queue *queue, const yoke_geometry *geometry,
                        const yoke_arg *args, size_t count) {
    if (!kernel)
        return error_null("kernel");
    object *program = kernel->program;
    yoke_context *context = program->context;
    TRY(object_enter(program, program->class, __func__));
    yoke_status status;
    FORBID_UNLOCKING(context);
    bool done = fast_path_launch(kernel, queue, geometry, args, count, &status);
    ALLOW_UNLOCKING(context);
    if (!done) {
        program_hold(program);
        if (context->layer && arguments_have_ndarray(args, count)) {
            context_unlock(context);
            status =
                context->layer->hooks->launch(context->layer, kernel, args, count, launch_again,
                                              &(launch_place){kernel, queue, geometry});
            context_lock(context);
        } else {
            status = launch_in_full(kernel, queue, geometry, args, count);
        }
        program_drop(program);
    }
    return context_leave(context, status);
}
