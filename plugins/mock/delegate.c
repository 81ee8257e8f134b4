/* Runs OpenCL C and CUDA C on a delegate: another backend's CPU device. The memory stays mock's.
 * The delegate works on the launch's regions in place if it can import them, and else on copies. */
#include "mock.h"

#include "common/words.h"

yoke_status delegate_open(yoke_plugin_backend *backend, const char *language, delegate **opened) {
    delegate *self = *opened =
        &backend->delegates[strcmp(language, "cuda") == 0 ? DELEGATE_CUDA : DELEGATE_OPENCL];
    pthread_mutex_lock(&self->lock);
    bool open = self->info.struct_size != 0;
    pthread_mutex_unlock(&self->lock);
    if (open)
        return YOKE_OK;

    /* Unlocked, since the core takes locks of its own here. */
    const yoke_plugin_ops *ops = NULL;
    yoke_plugin_device *device = NULL;
    const yoke_device_info *info = NULL;
    TRY(backend->host->delegate(backend->host, language, &ops, &device, &info));
    yoke_plugin_ops whole;
    sized_read(&whole, sizeof whole, ops, 0);
    const char *compiler = whole.compiler_id ? whole.compiler_id(device, language) : NULL;

    text id = {0};
    text_add(&id, "%s\n%s\n%s\n%s%s", backend->build_id, info->name,
             info->driver ? info->driver : "", compiler ? compiler : "",
             backend->sanitize && self->language == DELEGATE_CUDA ? "\nsanitize" : "");
    if (id.failed) {
        text_free(&id);
        return backend->host->fail(YOKE_ERROR_HOST_MEMORY, 0, "mock: the host is out of memory");
    }

    pthread_mutex_lock(&self->lock);
    if (self->info.struct_size) {
        text_free(&id);
    } else {
        self->ops = whole;
        self->device = device;
        self->compiler_id = id;
        sized_read(&self->info, sizeof self->info, info, 0);
    }
    pthread_mutex_unlock(&self->lock);
    return YOKE_OK;
}

void delegate_close_queue(yoke_plugin_queue *queue) {
    for (size_t i = 0; i < DELEGATES; i++) {
        delegate *self = &queue->device->backend->delegates[i];
        if (!queue->delegated[i])
            continue;
        pthread_mutex_lock(&self->lock);
        self->ops.queue_destroy(self->device, queue->delegated[i]);
        pthread_mutex_unlock(&self->lock);
    }
}

/* One launch, in the delegate's terms. */
typedef struct handover {
    delegate *to;
    frame *frame;
    yoke_plugin_arg args[YOKE_MAX_PARAMS];
    yoke_plugin_memory *memories[YOKE_MAX_PARAMS]; /* per argument if imported, else per region */
    yoke_plugin_memory *images[YOKE_MAX_PARAMS];   /* per argument */
} handover;

static void destroy_memories(handover *self) {
    for (size_t i = 0; i < self->frame->launch->arg_count; i++) {
        if (self->memories[i])
            self->to->ops.memory_destroy(self->to->device, self->memories[i]);
        if (self->images[i])
            self->to->ops.memory_destroy(self->to->device, self->images[i]);
        self->memories[i] = self->images[i] = NULL;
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

static yoke_status create_images(handover *self) {
    const yoke_plugin_launch *launch = self->frame->launch;
    for (size_t i = 0; i < launch->arg_count; i++) {
        const yoke_plugin_memory *ours = launch->args[i].memory;
        if (ours && ours->image.dims)
            TRY(self->to->ops.image_create(self->to->device, &ours->image, &self->images[i]));
    }
    return YOKE_OK;
}

/* Launches between the copies that fill the delegate's images and empty the written ones. */
static yoke_status launch_on_images(handover *self, yoke_plugin_queue *queue,
                                    yoke_plugin_launch launch) {
    const yoke_plugin_ops *ops = &self->to->ops;
    yoke_plugin_arg args[YOKE_MAX_PARAMS];
    launch.args = memcpy(args, self->args, launch.arg_count * sizeof *args);
    for (size_t i = 0; i < launch.arg_count; i++) {
        if (!self->images[i])
            continue;
        TRY(ops->copy(queue, self->images[i], 0, args[i].memory, args[i].offset, args[i].length));
        args[i].memory = self->images[i];
        args[i].offset = 0;
    }
    TRY(ops->launch(queue, &launch));
    for (size_t i = 0; i < launch.arg_count; i++)
        if (self->images[i] && self->frame->launch->args[i].access & YOKE_WRITE)
            TRY(ops->copy(queue, self->args[i].memory, self->args[i].offset, self->images[i], 0,
                          args[i].length));
    return YOKE_OK;
}

/* With the delegate locked. It may give a fence after a failure too. */
static yoke_status submit(handover *self, yoke_plugin_fence **fence) {
    const delegate *to = self->to;
    yoke_plugin_queue **queue = &self->frame->queue->delegated[to->language];
    if (!*queue) {
        yoke_plugin_queue *made = NULL;
        TRY(to->ops.queue_create(to->device, 0, &made));
        *queue = made;
    }
    yoke_plugin_launch launch = *self->frame->launch;
    launch.kernel = launch.kernel->delegated;
    yoke_status launched = launch_on_images(self, *queue, launch);
    /* Work may be under way, and only a fence tells when its memory may be freed. */
    yoke_status status = YOKE_ERROR_HOST_MEMORY;
    for (int tries = 0; tries < 3 && status == YOKE_ERROR_HOST_MEMORY; tries++)
        status = to->ops.fence_create(*queue, 0, fence);
    return launched ? launched : status;
}

static yoke_status launch_and_wait(handover *self) {
    delegate *to = self->to;
    yoke_plugin_fence *fence = NULL;
    TRY(create_images(self));
    pthread_mutex_lock(&to->lock);
    yoke_status status = submit(self, &fence);
    pthread_mutex_unlock(&to->lock);
    if (!fence)
        return status;
    yoke_status ended = to->ops.fence_wait(to->device, fence, YOKE_FOREVER);
    to->ops.fence_destroy(to->device, fence);
    return status ? status : ended;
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
    const yoke_plugin_program *program = self->launch->kernel->program;
    if (program->oclgrind_sources.size && !oclgrind_check(self))
        return;
    handover handed = {.to = program->delegate, .frame = self};
    /* The checks must see each byte as the kernel left it, whatever it was meant to do. The
     * sanitizer for CUDA C needs the true access, and makes no wrong write. */
    bool allows_all =
        backend->checks && !(backend->sanitize && handed.to->language == DELEGATE_CUDA);
    for (size_t i = 0; i < self->launch->arg_count; i++) {
        handed.args[i] = self->launch->args[i];
        if (allows_all && handed.args[i].memory)
            handed.args[i].access = YOKE_READ_WRITE;
    }
    if (hand_over(&handed) != YOKE_OK) {
        const char *name = self->launch->kernel->info->name, *message = backend->host->last_error();
        if (text_starts(message, name) && text_starts(message + strlen(name), ": "))
            message += strlen(name) + strlen(": ");
        outcome_set(self->outcome, YOKE_ERROR_DEVICE, "%s: %s", name, message);
    }
    destroy_memories(&handed);
}
