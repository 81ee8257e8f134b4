/* A queue's life, and waiting for whole queues. */
#include "queue/queue.h"
#include "base/thread.h"
#include "queue/batch.h"

#include <stdio.h>
#include <stdlib.h>

yoke_status queue_create(yoke_device *device, int priority, yoke_queue **queue) {
    yoke_queue *self = calloc(1, sizeof *self);
    if (!self)
        return error_host_memory();
    yoke_status status = device->ops->queue_create(device->native, priority, &self->native);
    if (status) {
        free(self);
        return device_note(device, status);
    }
    self->device = device;
    (void)snprintf(self->label, sizeof self->label, "%s queue %u", device->label,
                   device->queue_count++);
    object_init(&self->base, &queue_class, device->context);
    list_append(&device->context->queues, &self->link);
    *queue = self;
    return YOKE_OK;
}

/* Waits for the commands so far and, on an exposed queue, for what the user put on its stream. */
static yoke_status drain(yoke_queue *queue, bool interruptible) {
    fence *last;
    if (!queue->exposed || fence_create(queue, 0, &last) != YOKE_OK)
        return queue_wait((point){queue, queue->submitted}, interruptible);
    yoke_status status = fence_wait(last, YOKE_FOREVER, interruptible);
    fence_drop(last);
    return status;
}

static void drop_dependency(dependency **link) {
    dependency *dropped = *link;
    *link = dropped->next;
    object_drop(&dropped->queue->base);
    free(dropped);
}

static yoke_status queue_close(object *base) {
    yoke_queue *self = (yoke_queue *)base;
    (void)drain(self, false);
    while (self->newest) {
        fence *last = self->newest;
        last->references++;
        (void)fence_wait(last, YOKE_FOREVER, false);
        fence_drop(last);
    }
    queue_await_callbacks(self);
    cycle_free(self);
    while (self->dependencies)
        drop_dependency(&self->dependencies);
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

static yoke_status dependency_on(yoke_queue *queue, yoke_queue *other, dependency **found) {
    for (dependency **link = &queue->dependencies; *link;) {
        *found = *link;
        if ((*found)->queue == other)
            return YOKE_OK;
        if ((*found)->ordered <= (*found)->queue->completed)
            drop_dependency(link);
        else
            link = &(*found)->next;
    }
    *found = calloc(1, sizeof **found);
    if (!*found)
        return error_host_memory();
    object_hold(&other->base);
    (*found)->queue = other;
    (*found)->next = queue->dependencies;
    queue->dependencies = *found;
    return YOKE_OK;
}

yoke_status queue_follow(yoke_queue *queue, point after, bool reads) {
    queue_poll(after.queue);
    if (after.sequence <= after.queue->completed)
        return YOKE_OK;
    dependency *known;
    TRY(dependency_on(queue, after.queue, &known));
    if (known->ordered < after.sequence) {
        fence *covering;
        batch_flush(queue);
        TRY(queue_fence_at(after, &covering));
        TRY(device_note(queue->device,
                        queue->device->ops->queue_wait(queue->native, covering->native)));
        known->ordered = covering->sequence;
    }
    if (reads && known->read < after.sequence)
        known->read = after.sequence;
    return YOKE_OK;
}

void queues_flush(yoke_device *device) {
    LIST_EACH (link, &device->context->queues) {
        if (LIST_ITEM(link, yoke_queue, link)->device == device)
            batch_flush(LIST_ITEM(link, yoke_queue, link));
    }
}

/* Queues come and go while the lock is dropped, so the walk goes by their addresses. */
static yoke_queue *queue_after(yoke_context *context, uintptr_t last) {
    yoke_queue *next = NULL;
    LIST_EACH (link, &context->queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if ((uintptr_t)queue > last && (!next || (uintptr_t)queue < (uintptr_t)next))
            next = queue;
    }
    return next;
}

static yoke_status drain_each(yoke_context *context, const yoke_device *only, bool interruptible,
                              bool callbacks) {
    /* All are started first, so that they run side by side. */
    LIST_EACH (link, &context->queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        fence *last;
        if ((!only || queue->device == only) && queue->completed < queue->submitted)
            (void)queue_fence_at((point){queue, queue->submitted}, &last);
    }
    uintptr_t last = 0;
    for (yoke_queue *queue; (queue = queue_after(context, last));) {
        last = (uintptr_t)queue;
        if (only && queue->device != only)
            continue;
        object_hold(&queue->base);
        yoke_status status = queue->base.closed
                                 ? queue_wait((point){queue, queue->submitted}, interruptible)
                                 : drain(queue, interruptible);
        if (!status && callbacks)
            queue_await_callbacks(queue);
        object_drop(&queue->base);
        TRY(status);
    }
    return YOKE_OK;
}

yoke_status queues_wait(yoke_context *context, const yoke_device *only, bool interruptible) {
    return drain_each(context, only, interruptible, false);
}

yoke_status queues_finish(yoke_context *context, bool interruptible) {
    return drain_each(context, NULL, interruptible, true);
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
    if (!status)
        status = device->ops->flush(queue->native);
    return context_leave(device->context, device_note(device, status));
}

yoke_status yoke_queue_finish(yoke_queue *queue) {
    TRY(queue_enter(queue, __func__));
    yoke_context *context = queue->base.context;
    object_hold(&queue->base);
    yoke_status status = drain(queue, true);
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
    batch_flush(queue);
    queue->exposed = true;
    *stream = device->ops->queue_native(queue->native);
    return context_leave(device->context, YOKE_OK);
}
