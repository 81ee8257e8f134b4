/* The public calls that fill and copy buffers. */
#include "memory/buffer.h"
#include "run/command.h"

static operand operand_of(const yoke_buffer *buffer, yoke_access access) {
    return (operand){.storage = buffer->storage, .span = buffer->span, .access = access};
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
    if (!range_size(self->operands->span))
        return YOKE_OK;
    self->queue = queue;
    object_hold(&queue->base);
    yoke_status status = command_submit(self);
    object_drop(&queue->base);
    return status;
}

yoke_status yoke_buffer_fill(yoke_buffer *buffer, const void *element, yoke_queue *queue) {
    if (!element)
        return error_null("element");
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    operand to = operand_of(buffer, YOKE_WRITE);
    command fill = {.kind = YOKE_RECORD_FILL,
                    .name = "fill",
                    .operands = &to,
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
    operand ends[] = {operand_of(to, YOKE_WRITE), operand_of(from, YOKE_READ)};
    command self = {.kind = YOKE_RECORD_COPY, .name = "copy", .operands = ends, .count = 2};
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
