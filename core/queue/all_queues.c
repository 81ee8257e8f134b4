/* Flushing and waiting for all the queues of a context, or of one device. */
#include "queue/queue.h"

/* The open queue that was made next after `last`, or the first. `last` is held, and may have closed
 * while the context was unlocked. */
static yoke_queue *queue_after(yoke_context *context, const yoke_queue *last) {
    list *link = last && !list_empty(&last->link) ? last->link.next : context->queues.next;
    for (; link != &context->queues; link = link->next)
        if (!last || LIST_ITEM(link, yoke_queue, link)->number > last->number)
            return LIST_ITEM(link, yoke_queue, link);
    return NULL;
}

yoke_status queues_visit(yoke_context *context, const yoke_device *only,
                         yoke_status (*visit)(yoke_queue *queue, const void *data),
                         const void *data) {
    yoke_status status = YOKE_OK;
    uint64_t newest = context->queue_count;
    for (yoke_queue *queue = queue_after(context, NULL), *next; queue; queue = next) {
        object_hold(&queue->base);
        if (!only || queue->device == only)
            status = visit(queue, data);
        next = status || queue->number >= newest ? NULL : queue_after(context, queue);
        object_drop(&queue->base);
    }
    return status;
}

static yoke_status send_held_back(yoke_queue *queue, const void *data) {
    (void)data;
    (void)queue_send_all(queue, false);
    return YOKE_OK;
}

void queues_flush(yoke_device *device) {
    (void)queues_visit(device->context, device, send_held_back, NULL);
}

bool queues_busy(const yoke_device *device) {
    LIST_EACH (link, &device->context->queues) {
        const yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if (queue->device == device && queue->completed < queue->submitted)
            return true;
    }
    return false;
}

typedef struct draining {
    bool interruptible, callbacks;
} draining;

static yoke_status drain_one(yoke_queue *queue, const void *data) {
    const draining *how = data;
    TRY(queue->base.closed ? queue_wait((point){queue, queue->submitted}, how->interruptible)
                           : queue_drain(queue, how->interruptible));
    if (how->callbacks)
        queue_await_callbacks(queue);
    return YOKE_OK;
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
    return queues_visit(context, only, drain_one, &(draining){interruptible, callbacks});
}

yoke_status queues_wait(yoke_context *context, const yoke_device *only, bool interruptible) {
    return drain_each(context, only, interruptible, false);
}

yoke_status queues_finish(yoke_context *context, bool interruptible) {
    return drain_each(context, NULL, interruptible, true);
}
