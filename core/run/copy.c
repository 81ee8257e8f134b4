#include "run/copy.h"
#include "memory/buffer.h"
#include "run/command.h"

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
    operand to = {.storage = held, .span = buffer->span, .access = YOKE_WRITE};
    command fill = {.kind = YOKE_RECORD_FILL,
                    .name = "fill",
                    .operands = &to,
                    .count = 1,
                    .pattern = element,
                    .pattern_size = yoke_type_size(buffer->type)};
    yoke_status status = buffer_check_writable(buffer);
    return buffer_leave(held, status ? status : submit(&fill, queue, held));
}

/* A strided copy keeps the bytes between its runs, so it reads its destination too. It runs where
 * that destination is, while any other copy runs where its source is. */
static yoke_status submit_copy(storage *to, storage *from, const strided *copy, yoke_queue *queue) {
    operand ends[] = {{.storage = to, .span = strided_bounds(copy, TO), .access = YOKE_WRITE},
                      {.storage = from, .span = strided_bounds(copy, FROM), .access = YOKE_READ}};
    bool has_gaps = range_size(ends[TO].span) > strided_bytes(copy);
    if (has_gaps)
        ends[TO].access = YOKE_READ_WRITE;
    command self = {.kind = YOKE_RECORD_COPY,
                    .name = "copy",
                    .operands = ends,
                    .count = 2,
                    .block = copy->axes ? copy : NULL};
    return submit(&self, queue, (has_gaps && to->last_device) || !from->last_device ? to : from);
}

/* Drivers copy no rectangle within one piece of memory, and the blocks may overlap. */
static yoke_status submit_by_way_of_temporary(storage *self, const strided *copy,
                                              yoke_queue *queue) {
    storage *temporary;
    strided steps[2];
    strided_by_way_of(copy, 0, steps);
    strided_simplify(&steps[FROM], TO);
    TRY(storage_create(self->context, strided_bytes(copy), &temporary));
    if (queue)
        object_hold(&queue->base);
    yoke_status status = submit_copy(temporary, self, &steps[FROM], queue);
    if (!status)
        status = submit_copy(self, temporary, &steps[TO], queue);
    if (queue)
        object_drop(&queue->base);
    storage_drop(temporary);
    return status;
}

yoke_status copy_submit(storage *to, storage *from, const strided *copy, yoke_queue *queue) {
    if (queue)
        TRY(queue_check(queue, to->context));
    storage_hold(from);
    yoke_status status = copy->axes && to == from ? submit_by_way_of_temporary(to, copy, queue)
                                                  : submit_copy(to, from, copy, queue);
    storage_drop(from);
    return status;
}

static yoke_status copy_whole(const yoke_buffer *to, const yoke_buffer *from, yoke_queue *queue) {
    TRY(buffer_check(from, to->base.context));
    TRY(buffer_check_writable(to));
    if (to->type != from->type || range_size(to->span) != range_size(from->span))
        return error_set(YOKE_ERROR_ARGUMENT, "cannot copy %zu elements of %s to %zu of %s",
                         yoke_buffer_count(from), yoke_type_name(from->type), yoke_buffer_count(to),
                         yoke_type_name(to->type));
    strided copy = strided_run(to->span.begin, from->span.begin, range_size(to->span));
    return copy_submit(to->storage, from->storage, &copy, queue);
}

yoke_status yoke_buffer_copy(yoke_buffer *to, yoke_buffer *from, yoke_queue *queue) {
    storage *held;
    TRY(buffer_enter(to, __func__, &held));
    return buffer_leave(held, copy_whole(to, from, queue));
}
