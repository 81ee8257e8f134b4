/* The public calls on events. An event is a fence that the user owns. */
#include "base/abi.h"
#include "base/thread.h"
#include "queue/batch.h"
#include "queue/relay.h"

#include <stdlib.h>

struct yoke_event {
    object base;
    fence *fence;
    bool timed;
    uint64_t host_ns; /* when it passed, where the device has no clock */
};

static yoke_status event_close(object *base) {
    fence_drop(((yoke_event *)base)->fence);
    return YOKE_OK;
}

static void event_destroy(object *base) {
    free(base);
}

static const object_class event_class = {"event", event_close, event_destroy};
OBJECT_LIFETIME(event)

static yoke_status record(yoke_queue *queue, bool timed, yoke_event **event) {
    yoke_context *context = queue->base.context;
    bool device_clock = queue->device->ops->fence_time != NULL;
    yoke_event *self = calloc(1, sizeof *self);
    if (!self)
        return error_host_memory();
    queue_poll(queue);
    yoke_status status =
        fence_create(queue, timed && device_clock ? YOKE_FENCE_TIMED : 0, &self->fence);
    if (status) {
        free(self);
        return status;
    }
    self->timed = timed;
    if (timed && !device_clock) {
        (void)fence_wait(self->fence, YOKE_FOREVER, false);
        self->host_ns = clock_ns();
    }
    object_init(&self->base, &event_class, context);
    *event = self;
    return YOKE_OK;
}

yoke_status yoke_queue_record(yoke_queue *queue, uint32_t flags, yoke_event **event) {
    if (!event)
        return error_null("event");
    *event = NULL;
    TRY(abi_check_flags(flags, YOKE_EVENT_TIMED));
    TRY(queue_enter(queue, __func__));
    yoke_context *context = queue->base.context;
    return context_leave(context, record(queue, flags & YOKE_EVENT_TIMED, event));
}

static yoke_status check_event(const yoke_event *event, const yoke_context *context) {
    if (!event || event->base.class != &event_class)
        return error_set(YOKE_ERROR_ARGUMENT, "the handle given as an event is no event");
    if (event->base.context != context)
        return error_set(YOKE_ERROR_ARGUMENT, "the event belongs to another context");
    return object_check(&event->base);
}

/* Waits, and reports the failure of the work before the fence. */
static yoke_status await(fence *self, uint64_t timeout_ns) {
    yoke_context *context = self->queue->base.context;
    TRY(thread_check_live(context, "waiting"));
    self->references++;
    yoke_status status = fence_wait(self, timeout_ns, true);
    if (status == YOKE_ERROR_TIMEOUT)
        error_format("the event has not happened yet");
    if (!status && self->failure) {
        queues_mark_seen(context, self->failure->id);
        status = error_restore(self->failure);
    }
    fence_drop(self);
    return status;
}

static yoke_status follow(yoke_queue *queue, yoke_event *event) {
    TRY(check_event(event, queue->base.context));
    fence *awaited = event->fence;
    yoke_device *device = queue->device;
    if (awaited->passed || awaited->queue == queue)
        return YOKE_OK;
    if (!queue_can_follow(queue, awaited->queue))
        return fence_wait(awaited, YOKE_FOREVER, true);
    batch_flush(queue);
    TRY(error_restore(&device->lost));
    TRY(queue_follows_natively(queue, awaited->queue)
            ? device_note(device, device->ops->queue_wait(queue->native, awaited->native))
            : relay_await(queue, awaited));
    queue->submitted++; /* the wait is a command, which finishing the queue waits for */
    return YOKE_OK;
}

yoke_status yoke_queue_wait(yoke_queue *queue, yoke_event *event) {
    TRY(queue_enter(queue, __func__));
    yoke_context *context = queue->base.context;
    return context_leave(context, follow(queue, event));
}

yoke_status yoke_event_wait(yoke_event *event, uint64_t timeout_ns) {
    TRY(object_enter((object *)event, &event_class, __func__));
    yoke_context *context = event->base.context;
    return context_leave(context, await(event->fence, timeout_ns));
}

static yoke_status time_of(yoke_event *event, uint64_t *ns) {
    TRY(object_check(&event->base));
    if (!event->timed)
        return error_set(YOKE_ERROR_ARGUMENT, "the event is not timed; record it as a timed one");
    TRY(await(event->fence, YOKE_FOREVER));
    TRY(object_check(&event->base));
    yoke_device *device = event->fence->queue->device;
    *ns = event->host_ns;
    if (!device->ops->fence_time)
        return YOKE_OK;
    return device_note(device, device->ops->fence_time(device->native, event->fence->native, ns));
}

static yoke_status elapsed(yoke_event *start, yoke_event *end, double *seconds) {
    TRY(check_event(end, start->base.context));
    const yoke_device *first = start->fence->queue->device, *second = end->fence->queue->device;
    if (first != second)
        return error_set(YOKE_ERROR_ARGUMENT, "the events are of %s and %s, whose clocks differ",
                         first->label, second->label);
    uint64_t from, to;
    TRY(time_of(start, &from));
    TRY(time_of(end, &to));
    *seconds = (double)(int64_t)(to - from) * 1e-9;
    return YOKE_OK;
}

yoke_status yoke_event_elapsed(yoke_event *start, yoke_event *end, double *seconds) {
    if (!seconds)
        return error_null("seconds");
    TRY(object_enter((object *)start, &event_class, __func__));
    yoke_context *context = start->base.context;
    return context_leave(context, elapsed(start, end, seconds));
}
