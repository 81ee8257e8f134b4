/* Failures that arrive after their command was queued: what they spoil, and who hears of them. */
#include "memory/storage.h"
#include "run/batch.h"
#include "run/queue.h"

#include <stdio.h>
#include <string.h>

void queue_remember(yoke_queue *queue, const yoke_plugin_kernel *kernel, const char *name) {
    recent_kernel *oldest = queue->recent;
    for (recent_kernel *each = queue->recent; each < queue->recent + RECENT_KERNELS; each++) {
        /* Once its work has ended, a kernel may be unloaded and its address used again. */
        if (each->kernel == kernel && each->sequence > queue->completed) {
            each->sequence = queue->submitted;
            return;
        }
        if (each->sequence < oldest->sequence)
            oldest = each;
    }
    size_t length = strnlen(name, sizeof oldest->name - 1);
    memcpy(oldest->name, name, length);
    oldest->name[length] = '\0';
    oldest->kernel = kernel;
    oldest->sequence = queue->submitted;
}

/* Adds the kernels that may be to blame to the thread's error, and counts them. */
static void name_kernels(const yoke_queue *queue, size_t *named) {
    for (const recent_kernel *each = queue->recent; each < queue->recent + RECENT_KERNELS; each++)
        if (each->sequence > queue->completed && each->sequence > queue->failed_through)
            error_format("%s%s%s", yoke_last_error(),
                         (*named)++ ? ", " : "; in flight: ", each->name);
}

static void spoil(yoke_queue *queue, const saved_error *cause) {
    yoke_context *context = queue->base.context;
    point good = {queue, queue->failed_through > queue->completed ? queue->failed_through
                                                                  : queue->completed};
    if (!queue->failure_pending || queue->failure_seen) {
        queue->last_failure = *cause;
        queue->failure_pending = true;
        queue->failure_seen = false;
    }
    batch_discard(queue);
    if (good.sequence == queue->submitted)
        return;
    queue->failed_through = queue->submitted;
    memory_lose_writes(good, cause->message);
    LIST_EACH (link, &context->queues) {
        yoke_queue *other = LIST_ITEM(link, yoke_queue, link);
        for (const dependency *each = other->dependencies; each; each = each->next)
            if (each->queue == queue && each->read > good.sequence)
                spoil(other, cause);
    }
}

void queue_fail(yoke_queue *queue, yoke_status status) {
    if (status == YOKE_ERROR_DEVICE_LOST) {
        queues_lose_device(queue->device);
        return;
    }
    size_t named = 0;
    saved_error cause = {0};
    error_format("%s: %s", queue->label, yoke_last_error());
    name_kernels(queue, &named);
    error_save(&cause, status);
    spoil(queue, &cause);
    /* A fence here keeps further failures of the spoilt commands from falling on later ones. */
    fence *divider;
    (void)queue_fence_at((point){queue, queue->submitted}, &divider);
    (void)error_restore(&cause);
}

void queues_lose_device(yoke_device *device) {
    if (device->lost.status)
        return;
    list *queues = &device->context->queues;
    size_t named = 0;
    error_format("%s is lost: %s", device->label, yoke_last_error());
    LIST_EACH (link, queues) {
        if (LIST_ITEM(link, yoke_queue, link)->device == device)
            name_kernels(LIST_ITEM(link, yoke_queue, link), &named);
    }
    error_save(&device->lost, YOKE_ERROR_DEVICE_LOST);
    LIST_EACH (link, queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if (queue->device == device) {
            queue->failure_pending = false;
            spoil(queue, &device->lost);
            queue_abandon(queue);
        }
    }
    memory_lose_device(device);
}

yoke_status queue_report(yoke_queue *queue) {
    if (!queue->failure_pending)
        return YOKE_OK;
    queue->failure_pending = false;
    queues_mark_seen(queue->base.context, queue->last_failure.message);
    return error_restore(&queue->last_failure);
}

yoke_status queues_report(yoke_context *context, bool only_unseen) {
    saved_error first = {0};
    LIST_EACH (link, &context->queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if (!only_unseen || !queue->failure_seen)
            error_save(&first, queue_report(queue));
    }
    return error_restore(&first);
}

void queues_mark_seen(yoke_context *context, const char *message) {
    LIST_EACH (link, &context->queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if (strcmp(queue->last_failure.message, message) == 0)
            queue->failure_seen = true;
    }
}
