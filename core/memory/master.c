/* Keeps a master replica in step. Memory that is lent to another library, belongs to one, or is a
 * module's variable cannot move, and can change without yoke seeing it. So before each use the
 * other replicas are dropped, and after a write the master is brought up to date. */
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"

/* Another thread may have closed the queue while the job was unlocked. */
static bool on_own_queue(const job *work, const replica *master) {
    const yoke_queue *queue = work->queue;
    return queue && !queue->base.closed && queue->device == master->device &&
           !master->storage->program;
}

/* Waits for whoever else may be using device memory: other libraries or, for a module's variable,
 * any of the program's kernels. */
static yoke_status await_others(job *work, const replica *master) {
    yoke_device *device = master->device ? master->device : master->storage->importer;
    if (on_own_queue(work, master))
        return queue_order_with_default_stream(work->queue, YOKE_ORDER_QUEUE_WAITS);
    TRY(queues_wait(work->context, device, !work->uninterruptible));
    if (device->lost.status)
        return YOKE_OK;
    context_unlock(work->context);
    yoke_status status = device->ops->device_sync(device->native);
    context_lock(work->context);
    return device_note(device, status);
}

/* What the host has mapped for writing is not valid in a device's master, and so stays. */
static yoke_status forget_others(storage *self, replica *master, range span) {
    if (master->device && self->constant) /* the host's copy could never be made current again */
        return YOKE_OK;
    for (range valid; ranges_first(&master->valid, span, &valid, NULL); span.begin = valid.end) {
        if (!ranges_reserve(&self->context->memory->nodes, storage_write_changes(self)))
            return error_host_memory();
        storage_write(self, master, valid);
    }
    return YOKE_OK;
}

yoke_status master_before_use(job *work, storage *self, range span, yoke_access access) {
    replica *master = self->master;
    if (master && (master->device || self->importer))
        TRY(await_others(work, master));
    if (!master) {
        TRY(heap_ensure_host(work, self));
        master = self->host;
        if (access & YOKE_READ)
            TRY(coherence_fetch(work, master, span));
    }
    return forget_others(self, master, span);
}

yoke_status master_after_use(job *work, storage *self, range span, yoke_access access) {
    if (!self->master)
        TRY(heap_ensure_host(work, self));
    replica *master = self->master ? self->master : self->host;
    if (access & YOKE_WRITE)
        TRY(coherence_fetch(work, master, span));
    if (on_own_queue(work, master))
        return queue_order_with_default_stream(work->queue, YOKE_ORDER_STREAM_WAITS);
    TRY(hazards_wait(master, span, YOKE_WRITE, !work->uninterruptible));
    range gap;
    if (access & YOKE_WRITE && ranges_gap(&master->valid, span, &gap))
        return coherence_lost(self, gap, work->name);
    return YOKE_OK;
}
