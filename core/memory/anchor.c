/* Storages whose true copy stays in one place. */
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "run/batch.h"

/* Another thread may have closed the queue while the job was unlocked. */
static bool on_own_queue(const job *work, const replica *anchor) {
    const yoke_queue *queue = work->queue;
    return queue && !queue->base.closed && queue->device == anchor->device &&
           !anchor->storage->program;
}

static yoke_status order_with_others(yoke_queue *queue, yoke_order order) {
    TRY(batch_flush(queue));
    return device_note(queue->device,
                       queue->device->ops->queue_order(queue->native, YOKE_STREAM_DEFAULT, order));
}

/* Waits for whoever else may be using device memory: other libraries or, for a module's variable,
 * any of the program's kernels. */
static yoke_status await_others(job *work, const replica *anchor) {
    yoke_device *device = anchor->device;
    if (on_own_queue(work, anchor))
        return order_with_others(work->queue, YOKE_ORDER_QUEUE_WAITS);
    TRY(queues_wait(work->context, device, !work->patient));
    if (device->lost.status)
        return YOKE_OK;
    context_unlock(work->context);
    yoke_status status = device->ops->device_sync(device->native);
    context_lock(work->context);
    return device_note(device, status);
}

/* What the host has mapped for writing is not valid in a device's anchor, and so stays. */
static yoke_status forget_others(storage *self, replica *anchor, range span) {
    if (anchor->device && self->constant) /* the host's copy could never be made current again */
        return YOKE_OK;
    for (range valid; ranges_first(&anchor->valid, span, &valid, NULL); span.begin = valid.end) {
        if (!ranges_reserve(&self->context->memory->nodes, storage_write_changes(self)))
            return error_host_memory();
        storage_write(self, anchor, valid);
    }
    return YOKE_OK;
}

yoke_status anchor_before(job *work, storage *self, range span, yoke_access access) {
    replica *anchor = self->anchor;
    if (anchor && anchor->device)
        TRY(await_others(work, anchor));
    if (!anchor) {
        TRY(heap_ensure_host(work, self));
        anchor = self->host;
        if (access & YOKE_READ)
            TRY(coherence_fetch(work, anchor, span));
    }
    return forget_others(self, anchor, span);
}

yoke_status anchor_after(job *work, storage *self, range span, yoke_access access) {
    if (!self->anchor)
        TRY(heap_ensure_host(work, self));
    replica *anchor = self->anchor ? self->anchor : self->host;
    if (access & YOKE_WRITE)
        TRY(coherence_fetch(work, anchor, span));
    if (on_own_queue(work, anchor))
        return order_with_others(work->queue, YOKE_ORDER_STREAM_WAITS);
    TRY(hazards_wait(anchor, span, YOKE_WRITE, !work->patient));
    range gap;
    if (access & YOKE_WRITE && ranges_gap(&anchor->valid, span, &gap))
        return coherence_lost(self, gap, work->name);
    return YOKE_OK;
}
