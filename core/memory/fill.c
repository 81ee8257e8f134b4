/* Fills and copies of buffers: commands where the device can do them, and else the host's work. */
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "run/command.h"

#include <string.h>

static void fill_host(char *to, uint64_t bytes, const void *pattern, size_t size) {
    memcpy(to, pattern, size);
    for (uint64_t done = size; done < bytes; done *= 2)
        memcpy(to + done, to, done < bytes - done ? done : bytes - done);
}

static yoke_status run_on_host(job *work, const command *self) {
    const binding *to = self->bindings, *from = self->count == 2 ? to + 1 : NULL;
    job_claim_bindings(work, to, self->count);
    for (size_t i = 0; i < self->count; i++)
        TRY(storage_check(to[i].storage, to[i].span, to[i].access, NULL));
    if (from)
        TRY(coherence_acquire_host(work, from->storage, from->span, YOKE_READ));
    TRY(coherence_acquire_host(work, to->storage, to->span, YOKE_WRITE));
    char *target = to->storage->host->host + to->span.begin;
    context_unlock(work->context);
    if (from)
        memmove(target, from->storage->host->host + from->span.begin, range_size(to->span));
    else
        fill_host(target, range_size(to->span), self->pattern, self->pattern_size);
    context_lock(work->context);
    return to->storage->anchor ? anchor_after(work, to->storage, to->span, YOKE_WRITE) : YOKE_OK;
}

static bool device_can(const command *self) {
    const yoke_plugin_ops *ops = self->queue->device->ops;
    const binding *to = self->bindings;
    size_t size = self->pattern_size;
    if (self->queue->device->lost.status)
        return false;
    if (self->kind == YOKE_RECORD_FILL)
        return ops->fill && size <= 16 && !(size & (size - 1));
    return ops->copy && (to->storage != to[1].storage || !range_overlaps(to->span, to[1].span));
}

yoke_status command_run_anywhere(command *self) {
    if (device_can(self)) {
        yoke_status status = command_run(self);
        if (status != YOKE_ERROR_DEVICE_MEMORY)
            return status;
    }
    job work = {.context = self->queue->base.context, .user = self->name};
    yoke_status status = run_on_host(&work, self);
    job_end(&work);
    return status;
}

static binding binding_of(const yoke_buffer *buffer, yoke_access access) {
    return (binding){.storage = buffer->storage, .span = buffer->span, .access = access};
}

/* Gives the command its queue: the one named, or that of the device that has `near`. */
static yoke_status submit(command *self, yoke_queue *queue, const storage *near) {
    yoke_context *context = near->context;
    if (queue) {
        TRY(queue_check(queue, context));
    } else {
        yoke_device *device = near->last_device ? near->last_device : context->device;
        if (!device || !device->used)
            TRY(device_resolve(context, NULL, &device));
        queue = device->queue;
    }
    if (!range_size(self->bindings->span))
        return YOKE_OK;
    self->queue = queue;
    object_pin(&queue->base);
    yoke_status status = command_submit(self);
    object_unpin(&queue->base);
    return status;
}

yoke_status yoke_buffer_fill(yoke_buffer *buffer, const void *element, yoke_queue *queue) {
    if (!element)
        return error_null("element");
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    binding to = binding_of(buffer, YOKE_WRITE);
    command fill = {.kind = YOKE_RECORD_FILL,
                    .name = "fill",
                    .bindings = &to,
                    .count = 1,
                    .pattern = element,
                    .pattern_size = yoke_type_size(buffer->type)};
    yoke_status status = buffer_check_writable(buffer);
    return buffer_leave(held, status ? status : submit(&fill, queue, held));
}

static yoke_status copy(const yoke_buffer *to, const yoke_buffer *from, yoke_queue *queue) {
    TRY(buffer_check(from, to->base.context));
    TRY(buffer_check_writable(to));
    if (to->type != from->type || range_size(to->span) != range_size(from->span))
        return error_set(YOKE_ERROR_ARGUMENT, "cannot copy %zu elements of %s to %zu of %s",
                         yoke_buffer_count(from), yoke_type_name(from->type), yoke_buffer_count(to),
                         yoke_type_name(to->type));
    binding ends[] = {binding_of(to, YOKE_WRITE), binding_of(from, YOKE_READ)};
    command self = {.kind = YOKE_RECORD_COPY, .name = "copy", .bindings = ends, .count = 2};
    storage *source = from->storage;
    storage_hold(source);
    yoke_status status = submit(&self, queue, source->last_device ? source : to->storage);
    storage_drop(source);
    return status;
}

yoke_status yoke_buffer_copy(yoke_buffer *to, yoke_buffer *from, yoke_queue *queue) {
    storage *held;
    TRY(buffer_enter(to, __func__, &held));
    return buffer_leave(held, copy(to, from, queue));
}
