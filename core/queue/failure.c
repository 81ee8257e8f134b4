/* Handles a command that fails after it was queued. No driver tells which command it was, so all
 * that have not ended count as failed, with those of other queues that read their results. The
 * error stays on the queue until a call reports it. */
#include "queue/batch.h"
#include "queue/relay.h"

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
    if (oldest->sequence > queue->forgotten)
        queue->forgotten = oldest->sequence;
    size_t length = strnlen(name, sizeof oldest->name - 1);
    memcpy(oldest->name, name, length);
    oldest->name[length] = '\0';
    oldest->kernel = kernel;
    oldest->sequence = queue->submitted;
}

uint64_t queue_last_launch(const yoke_queue *queue, const yoke_plugin_kernel *kernel) {
    uint64_t last = queue->forgotten;
    for (const recent_kernel *each = queue->recent; each < queue->recent + RECENT_KERNELS; each++)
        if (each->kernel == kernel && each->sequence > last)
            last = each->sequence;
    return last;
}

/* Adds the kernels that may be to blame to the thread's error, and counts them. */
static void name_kernels(const yoke_queue *queue, size_t *named) {
    for (const recent_kernel *each = queue->recent; each < queue->recent + RECENT_KERNELS; each++)
        if (each->sequence > queue->completed && each->sequence > queue->failed_through)
            error_reword("%s%s%s", yoke_last_error(),
                         (*named)++ ? ", " : "; in flight: ", each->name);
}

static void invalidate(yoke_queue *queue, const saved_error *cause) {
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
    context->hooks->commands_failed(queue, good.sequence, cause);
    LIST_EACH (link, &context->queues) {
        yoke_queue *other = LIST_ITEM(link, yoke_queue, link);
        for (const dependency *each = other->dependencies; each; each = each->next)
            if (each->queue == queue && each->read > good.sequence)
                invalidate(other, cause);
    }
}

void queue_fail(yoke_queue *queue, yoke_status status) {
    if (status == YOKE_ERROR_DEVICE_LOST) {
        queues_lose_device(queue->device);
        return;
    }
    size_t named = 0;
    saved_error cause = {.id = ++queue->base.context->failures};
    error_reword("%s: %s", queue->label, yoke_last_error());
    name_kernels(queue, &named);
    error_save(&cause, status);
    invalidate(queue, &cause);
    /* A fence here keeps further failures of those commands from falling on later ones. */
    fence *divider;
    (void)queue_fence_at((point){queue, queue->submitted}, &divider);
    (void)error_restore(&cause);
}

void queues_lose_device(yoke_device *device) {
    if (device->lost.status)
        return;
    list *queues = &device->context->queues;
    size_t named = 0;
    error_reword("%s is lost: %s", device->label, yoke_last_error());
    LIST_EACH (link, queues) {
        if (LIST_ITEM(link, yoke_queue, link)->device == device)
            name_kernels(LIST_ITEM(link, yoke_queue, link), &named);
    }
    device->lost.id = ++device->context->failures;
    error_save(&device->lost, YOKE_ERROR_DEVICE_LOST);
    LIST_EACH (link, queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if (queue->device == device) {
            queue->failure_pending = false;
            invalidate(queue, &device->lost);
            relay_abandon(queue);
            queue_abandon(queue);
        }
    }
    device->context->hooks->device_lost(device);
    context_notify(device->context); /* for those who wait for a fence in a backlog */
}

yoke_status queue_report(yoke_queue *queue) {
    if (!queue->failure_pending)
        return YOKE_OK;
    queue->failure_pending = false;
    queues_mark_seen(queue->base.context, queue->last_failure.id);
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

void queues_mark_seen(yoke_context *context, uint64_t failure) {
    LIST_EACH (link, &context->queues) {
        yoke_queue *queue = LIST_ITEM(link, yoke_queue, link);
        if (queue->last_failure.id == failure)
            queue->failure_seen = true;
    }
}
