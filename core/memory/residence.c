/* Public calls that move a buffer between host and device: prefetch, sync, evict and export. */
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/heap.h"
#include "memory/place.h"

static yoke_status prefetch(job *work, const yoke_buffer *buffer, yoke_device *device) {
    operand use = {
        .storage = buffer->storage, .span = buffer->span, .access = YOKE_READ, .alignment = 1};
    TRY(thread_check_live(work->context, "a prefetch"));
    TRY(device_resolve(work->context, device, &device));
    if (!range_size(use.span))
        return YOKE_OK;
    TRY(place_operands(work, device, &use, 1));
    use.storage->last_device = device;
    heap_touch(use.replica);
    return coherence_fetch(work, use.replica, use.span);
}

yoke_status yoke_buffer_prefetch(yoke_buffer *buffer, yoke_device *device) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    job work = {.context = held->context, .user = "prefetch"};
    yoke_status status = prefetch(&work, buffer, device);
    job_end(&work);
    return buffer_leave(held, status);
}

static yoke_status sync_host(const yoke_buffer *buffer) {
    TRY(thread_check_live(buffer->base.context, "a sync"));
    return storage_sync(buffer->storage, buffer->span, "sync");
}

yoke_status yoke_buffer_sync(yoke_buffer *buffer) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    return buffer_leave(held, sync_host(buffer));
}

static yoke_status evict_replicas(job *work, storage *self, range span) {
    for (replica *each = self->replicas; each;) {
        heap *from = each->device ? each->device->heap : NULL;
        if (!from || each == self->master || !range_overlaps(each->span, span)) {
            each = each->next;
            continue;
        }
        TRY(coherence_evict(work, each, "evicted on request"));
        work->context->stats.evictions++;
        heap_trim(from);
        each = self->replicas;
    }
    return YOKE_OK;
}

static yoke_status evict(const yoke_buffer *buffer) {
    job work = {.context = buffer->base.context, .user = "evict"};
    TRY(thread_check_live(work.context, "an eviction"));
    job_lock(&work, buffer->storage);
    yoke_status status = evict_replicas(&work, buffer->storage, buffer->span);
    job_end(&work);
    return status;
}

yoke_status yoke_buffer_evict(yoke_buffer *buffer) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    return buffer_leave(held, evict(buffer));
}

static yoke_status export_buffer(yoke_buffer *buffer) {
    TRY(sync_host(buffer));
    TRY(evict(buffer));
    object_keep_locked(&buffer->base);
    return YOKE_OK;
}

yoke_status yoke_buffer_export(yoke_buffer *buffer) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    return buffer_leave(held, export_buffer(buffer));
}
