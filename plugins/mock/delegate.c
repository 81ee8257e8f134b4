/* Runs OpenCL C on another backend's CPU device. The data stays ours: the delegate is given the
 * launch's regions in place if it can import them, and copies of them if not. */
#include "mock.h"

yoke_status delegate_open(yoke_plugin_backend *backend) {
    delegate *self = &backend->delegate;
    pthread_mutex_lock(&self->lock);
    bool open = self->info.struct_size != 0;
    pthread_mutex_unlock(&self->lock);
    if (open)
        return YOKE_OK;

    /* Unlocked, since the core takes locks of its own here. */
    const yoke_plugin_ops *ops = NULL;
    yoke_plugin_device *device = NULL;
    const yoke_device_info *info = NULL;
    TRY(backend->host->delegate(backend->host, "opencl", &ops, &device, &info));
    yoke_plugin_ops whole;
    read_element(&whole, sizeof whole, ops, 0);
    const char *compiler = whole.compiler_id ? whole.compiler_id(device, "opencl") : NULL;

    pthread_mutex_lock(&self->lock);
    if (!self->info.struct_size) {
        self->ops = whole;
        self->device = device;
        read_element(&self->info, sizeof self->info, info, 0);
        (void)snprintf(self->compiler_id, sizeof self->compiler_id, "%s\n%s\n%s\n%s",
                       backend->build_id, info->name, info->driver ? info->driver : "",
                       compiler ? compiler : "");
    }
    pthread_mutex_unlock(&self->lock);
    return YOKE_OK;
}

void delegate_close_queue(yoke_plugin_queue *queue) {
    if (!queue->delegated)
        return;
    delegate *self = &queue->device->backend->delegate;
    pthread_mutex_lock(&self->lock);
    self->ops.queue_destroy(self->device, queue->delegated);
    pthread_mutex_unlock(&self->lock);
}

/* One launch, in the delegate's terms. */
typedef struct handover {
    delegate *to;
    frame *frame;
    yoke_plugin_arg args[YOKE_MAX_PARAMS];
    yoke_plugin_memory *memories[YOKE_MAX_PARAMS]; /* per argument if imported, else per region */
} handover;

static void destroy_memories(handover *self) {
    for (size_t i = 0; i < self->frame->launch->arg_count; i++) {
        if (self->memories[i])
            self->to->ops.memory_destroy(self->to->device, self->memories[i]);
        self->memories[i] = NULL;
    }
}

static yoke_status import_args(handover *self) {
    delegate *to = self->to;
    if (!to->ops.memory_import || !(to->info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY))
        return YOKE_ERROR_UNSUPPORTED;
    for (size_t i = 0; i < self->frame->launch->arg_count; i++) {
        yoke_plugin_arg *arg = &self->args[i];
        if (!arg->memory)
            continue;
        pthread_mutex_lock(&to->lock);
        yoke_status status = to->ops.memory_import(to->device, self->frame->pointers[i],
                                                   arg->length, arg->access, &arg->memory);
        pthread_mutex_unlock(&to->lock);
        TRY(status);
        self->memories[i] = arg->memory;
        arg->offset = 0;
    }
    return YOKE_OK;
}

static yoke_status stage_args(handover *self) {
    const delegate *to = self->to;
    const frame *from = self->frame;
    for (size_t i = 0; i < from->region_count; i++) {
        const region *each = &from->regions[i];
        uint64_t bytes = each->bytes + 2 * each->guard;
        yoke_plugin_memory *memory = NULL;
        TRY(to->ops.memory_create(to->device, bytes, &memory));
        self->memories[i] = memory;
        TRY(to->ops.upload(to->device, memory, 0, each->data - each->guard, bytes, 0));
    }
    for (size_t i = 0; i < from->launch->arg_count; i++) {
        const region *each = from->region_of[i];
        if (!each)
            continue;
        yoke_plugin_arg *arg = &self->args[i];
        arg->memory = self->memories[each - from->regions];
        arg->offset = each->guard + (uint64_t)((unsigned char *)from->pointers[i] - each->data);
        if (to->info.offset_alignment && arg->offset % to->info.offset_alignment)
            return FAIL(from->queue->device, YOKE_ERROR_DEVICE,
                        "%s needs overlapping buffers to start a multiple of %" PRIu64
                        " bytes apart; set mock.alignment to that",
                        to->info.name, to->info.offset_alignment);
    }
    return YOKE_OK;
}

static yoke_status fetch_regions(handover *self) {
    for (size_t i = 0; i < self->frame->region_count; i++) {
        const region *each = &self->frame->regions[i];
        if (each->written || each->guard)
            TRY(self->to->ops.download(self->to->device, each->data - each->guard,
                                       self->memories[i], 0, each->bytes + 2 * each->guard, 0));
    }
    return YOKE_OK;
}

/* With the delegate locked. */
static yoke_status submit(handover *self, yoke_plugin_fence **fence) {
    const delegate *to = self->to;
    yoke_plugin_queue *queue = self->frame->queue;
    if (!queue->delegated) {
        yoke_plugin_queue *made = NULL;
        TRY(to->ops.queue_create(to->device, 0, &made));
        queue->delegated = made;
    }
    yoke_plugin_launch launch = *self->frame->launch;
    launch.kernel = launch.kernel->delegated;
    launch.args = self->args;
    TRY(to->ops.launch(queue->delegated, &launch));
    /* The kernel is under way, and only a fence tells when its memory may be freed. */
    yoke_status status = YOKE_ERROR_HOST_MEMORY;
    for (int tries = 0; tries < 3 && status == YOKE_ERROR_HOST_MEMORY; tries++)
        status = to->ops.fence_create(queue->delegated, 0, fence);
    return status;
}

static yoke_status launch_and_wait(handover *self) {
    delegate *to = self->to;
    yoke_plugin_fence *fence = NULL;
    pthread_mutex_lock(&to->lock);
    yoke_status status = submit(self, &fence);
    pthread_mutex_unlock(&to->lock);
    TRY(status);
    status = to->ops.fence_wait(to->device, fence, YOKE_FOREVER);
    to->ops.fence_destroy(to->device, fence);
    return status;
}

static yoke_status hand_over(handover *self) {
    yoke_status status = import_args(self);
    if (status == YOKE_OK)
        return launch_and_wait(self);
    if (status != YOKE_ERROR_UNSUPPORTED)
        return status;
    destroy_memories(self);
    TRY(stage_args(self));
    TRY(launch_and_wait(self));
    return fetch_regions(self);
}

void delegate_run(frame *self) {
    yoke_plugin_backend *backend = self->queue->device->backend;
    handover job = {.to = &backend->delegate, .frame = self};
    for (size_t i = 0; i < self->launch->arg_count; i++) {
        job.args[i] = self->launch->args[i];
        /* The checks must see each byte as the kernel left it, whatever it was meant to do. */
        if (backend->checks && job.args[i].memory)
            job.args[i].access = YOKE_READ_WRITE;
    }
    yoke_status status = hand_over(&job);
    if (status != YOKE_OK)
        outcome_set(self->outcome, YOKE_ERROR_DEVICE, "%s: %s", self->launch->kernel->info->name,
                    backend->host->last_error());
    destroy_memories(&job);
}
