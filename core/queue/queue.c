/* Creating, flushing, finishing and closing one queue, and the public calls for those. */
#include "queue/queue.h"
#include "base/thread.h"
#include "queue/batch.h"
#include "queue/relay.h"

#include <stdio.h>
#include <stdlib.h>

/* Waits for the commands so far and, on an exposed queue, for what the user put on its stream. */
static yoke_status drain_stream(yoke_queue *queue, bool interruptible) {
    fence *last;
    if (!queue->exposed || fence_create(queue, 0, &last) != YOKE_OK)
        return queue_wait((point){queue, queue->submitted}, interruptible);
    yoke_status status = fence_wait(last, YOKE_FOREVER, interruptible);
    fence_drop(last);
    return status;
}

/* Another library's stream is touched only if commands of yoke's may still be on it. */
yoke_status queue_drain(yoke_queue *queue, bool interruptible) {
    return queue->borrowed ? queue_wait((point){queue, queue->submitted}, interruptible)
                           : drain_stream(queue, interruptible);
}

static yoke_status settle(object *base) {
    return queue_drain((yoke_queue *)base, true);
}

/* Over `stream`, or a new one if that is NULL. */
static yoke_status create(yoke_device *device, int priority, const intptr_t *stream,
                          yoke_queue **queue) {
    yoke_context *context = device->context;
    yoke_queue *self = calloc(1, sizeof *self);
    if (!self)
        return error_host_memory();
    yoke_status status = stream
                             ? device->ops->queue_wrap(device->native, *stream, &self->native)
                             : device->ops->queue_create(device->native, priority, &self->native);
    if (status) {
        free(self);
        return device_note(device, status);
    }
    self->device = device;
    self->number = ++context->queue_count;
    self->exposed = self->borrowed = stream != NULL;
    (void)snprintf(self->label, sizeof self->label, "%s queue %u", device->label,
                   device->queue_count++);
    object_init(&self->base, &queue_class, context);
    self->base.settle = settle;
    list_append(&context->queues, &self->link);
    *queue = self;
    return YOKE_OK;
}

yoke_status queue_create(yoke_device *device, int priority, yoke_queue **queue) {
    return create(device, priority, NULL, queue);
}

static yoke_status queue_close(object *base) {
    yoke_queue *self = (yoke_queue *)base;
    (void)queue_drain(self, false);
    while (self->newest)
        (void)fence_wait(self->newest, YOKE_FOREVER, false);
    queue_await_callbacks(self);
    relay_stop(self);
    cycle_free(self);
    queue_forget_dependencies(self);
    yoke_status status = self->failure_seen ? YOKE_OK : queue_report(self);
    list_remove(&self->link);
    self->device->ops->queue_destroy(self->device->native, self->native);
    return status;
}

static void queue_destroy(object *base) {
    free(base);
}

const object_class queue_class = {"queue", queue_close, queue_destroy};
OBJECT_LIFETIME(queue)

yoke_status queue_check(const yoke_queue *queue, const yoke_context *context) {
    if (queue->base.class != &queue_class)
        return error_set(YOKE_ERROR_ARGUMENT, "the handle given as a queue is no queue");
    if (queue->base.context != context)
        return error_set(YOKE_ERROR_ARGUMENT, "the queue belongs to another context");
    return object_check(&queue->base);
}

yoke_status queue_enter(yoke_queue *queue, const char *call) {
    TRY(object_enter((object *)queue, &queue_class, call));
    yoke_status status = thread_check_live(queue->base.context, call);
    return status ? context_leave(queue->base.context, status) : YOKE_OK;
}

yoke_status queue_send_all(yoke_queue *queue, bool interruptible) {
    object_hold(&queue->base);
    yoke_status status = queue->backlog ? relay_wait(queue, 0, interruptible) : YOKE_OK;
    if (!status)
        status = batch_flush(queue);
    object_drop(&queue->base);
    return status;
}

yoke_status queue_order_with_default_stream(yoke_queue *queue, yoke_order order) {
    TRY(queue_send_all(queue, false));
    if (queue->base.closed) /* meanwhile, and so its commands have ended */
        return YOKE_OK;
    return device_note(queue->device,
                       queue->device->ops->queue_order(queue->native, YOKE_STREAM_DEFAULT, order));
}

yoke_status queue_wait_and_report(yoke_queue *queue) {
    TRY(queue_wait((point){queue, queue->submitted}, true));
    return queue_report(queue);
}

yoke_status yoke_queue_create(yoke_context *context, yoke_device *device, int priority,
                              yoke_queue **queue) {
    if (!queue)
        return error_null("queue");
    *queue = NULL;
    TRY(context_enter(context, __func__));
    yoke_status status = device_resolve(context, device, &device);
    return context_leave(context, status ? status : queue_create(device, priority, queue));
}

yoke_device *yoke_queue_device(const yoke_queue *queue) {
    return queue ? queue->device : NULL;
}

yoke_status yoke_queue_flush(yoke_queue *queue) {
    TRY(object_enter((object *)queue, &queue_class, __func__));
    yoke_device *device = queue->device;
    batch_flush(queue);
    yoke_status status = error_restore(&device->lost);
    if (!status && !queue->backlog) /* else the relay flushes when it is done */
        status = device->ops->flush(queue->native);
    return context_leave(device->context, device_note(device, status));
}

yoke_status yoke_queue_finish(yoke_queue *queue) {
    TRY(queue_enter(queue, __func__));
    yoke_context *context = queue->base.context;
    object_hold(&queue->base);
    yoke_status status = drain_stream(queue, true);
    if (!status) {
        queue_await_callbacks(queue);
        status = queue_report(queue);
    }
    object_drop(&queue->base);
    return context_leave(context, status);
}

yoke_status yoke_queue_native(yoke_queue *queue, intptr_t *stream) {
    if (!stream)
        return error_null("stream");
    TRY(object_enter((object *)queue, &queue_class, __func__));
    const yoke_device *device = queue->device;
    if (!device->ops->queue_native)
        return context_leave(device->context, error_set(YOKE_ERROR_UNSUPPORTED,
                                                        "%s has no native streams", device->label));
    queue->exposed = true;
    *stream = device->ops->queue_native(queue->native);
    (void)queue_send_all(queue, false);
    return context_leave(device->context, YOKE_OK);
}

yoke_status yoke_queue_wrap_native(yoke_device *device, intptr_t stream, yoke_queue **queue) {
    if (!queue)
        return error_null("queue");
    *queue = NULL;
    if (stream == YOKE_STREAM_NONE)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: expected a stream, got YOKE_STREAM_NONE",
                         __func__);
    TRY(device_enter(device, __func__));
    yoke_status status =
        device->ops->queue_wrap
            ? create(device, 0, &(intptr_t){stream ? stream : YOKE_STREAM_DEFAULT}, queue)
            : error_set(YOKE_ERROR_UNSUPPORTED, "%s has no native streams", device->label);
    return context_leave(device->context, status);
}
