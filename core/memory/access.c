/* yoke_buffer_read and yoke_buffer_write: copies between a range and the caller's memory. */
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "memory/readback.h"

#include <string.h>

/* From this size a read or a write goes straight between the caller's memory and the device: a
 * second pass through the host replica would cost more than the transfer. */
#define DIRECT_BYTES ((uint64_t)128 << 10)
/* A write of a whole buffer does sooner: it has no neighbours to be uploaded with. */
#define DIRECT_WHOLE_BYTES ((uint64_t)16 << 10)

yoke_status buffer_host_range(const yoke_buffer *buffer, size_t start, size_t count,
                              yoke_access access, range *span) {
    TRY(thread_check_live(buffer->base.context, "the host's access to a buffer"));
    if (access & YOKE_WRITE)
        TRY(buffer_check_writable(buffer));
    TRY(buffer_range(buffer, start, count, span));
    return access & YOKE_WRITE ? storage_before_write(buffer->storage) : YOKE_OK;
}

yoke_status storage_lock_for_host(job *work, storage *self, range span, yoke_access access) {
    if (access & YOKE_READ)
        TRY(readback_and_lock(work, &(operand){.storage = self, .span = span}, 1));
    else
        job_lock(work, self);
    return storage_check(self, span, access, NULL);
}

static void copy_unlocked(yoke_context *context, void *to, const void *from, uint64_t bytes) {
    context_unlock(context);
    memmove(to, from, bytes);
    context_lock(context);
}

static bool goes_direct(const storage *self, range span, yoke_access access) {
    bool replaces = access == YOKE_WRITE && range_size(span) == self->bytes;
    return range_size(span) >= (replaces ? DIRECT_WHOLE_BYTES : DIRECT_BYTES) &&
           !master_applies(self);
}

yoke_status storage_load(job *work, storage *self, range span, void *data) {
    replica *from = goes_direct(self, span, YOKE_READ) ? coherence_device_holder(self, span) : NULL;
    if (from && hazards_clear(from, span, YOKE_READ)) {
        strided copy = strided_run(0, span.begin, range_size(span));
        return transfer_with_host(work, from, FROM, &copy, data);
    }
    TRY(coherence_acquire_host(work, self, span, YOKE_READ));
    copy_unlocked(work->context, data, self->host->host + span.begin, range_size(span));
    return YOKE_OK;
}

static yoke_status load(job *work, storage *self, range span, void *data) {
    if (!range_size(span))
        return YOKE_OK;
    TRY(storage_lock_for_host(work, self, span, YOKE_READ));
    return storage_load(work, self, span, data);
}

yoke_status yoke_buffer_read(yoke_buffer *buffer, size_t start, size_t count, void *data) {
    storage *held;
    range span;
    TRY(buffer_enter(buffer, __func__, &held));
    job work = {.context = held->context, .user = "read"};
    yoke_status status = buffer_host_range(buffer, start, count, YOKE_READ, &span);
    if (!status)
        status = data || !range_size(span) ? load(&work, held, span, data) : error_null("data");
    job_end(&work);
    return buffer_leave(held, status);
}

replica *storage_direct_target(job *work, storage *self, range span, bool for_zeros) {
    yoke_device *device = self->last_device ? self->last_device : work->context->device;
    if (!device || device->info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY || self->wrapped ||
        device_use(device))
        return NULL;
    for (replica *each = self->replicas; each; each = each->next)
        if (each->device == device && range_contains(each->span, span))
            return for_zeros || hazards_clear(each, span, YOKE_WRITE) ? each : NULL;
    replica *made = NULL;
    if (!self->replicas && range_size(span) >= (for_zeros ? DIRECT_BYTES : self->bytes))
        (void)heap_allocate(work, self, device, (range){0, self->bytes}, true, &made);
    return made;
}

yoke_status storage_store_on_host(job *work, storage *self, range span, const void *data) {
    TRY(coherence_acquire_host(work, self, span, YOKE_WRITE));
    copy_unlocked(work->context, self->host->host + span.begin, data, range_size(span));
    return self->master ? master_after_use(work, self, span, YOKE_WRITE) : YOKE_OK;
}

static yoke_status store_on_device(job *work, replica *to, range span, const void *data) {
    storage *self = to->storage;
    range_pool *nodes = &work->context->memory->nodes;
    TRY(hazards_wait(to, span, YOKE_WRITE, true));
    work->reason = "written by the host";
    strided copy = strided_run(span.begin, 0, range_size(span));
    yoke_status status = transfer_with_host(work, to, TO, &copy, (void *)data);
    if (!status)
        status = error_restore(&to->device->lost);
    if (!status && !ranges_reserve(nodes, storage_write_changes(self)))
        status = error_host_memory();
    if (!status) {
        storage_write(self, to, span);
        return YOKE_OK;
    }
    /* The old contents there may be damaged, so the host takes the new ones. */
    saved_error failure = {0};
    error_save(&failure, status);
    ranges_erase(nodes, &to->valid, span);
    TRY(storage_store_on_host(work, self, span, data));
    return error_restore(&failure);
}

yoke_status storage_store(job *work, storage *self, range span, const void *data) {
    replica *to =
        goes_direct(self, span, YOKE_WRITE) ? storage_direct_target(work, self, span, false) : NULL;
    return to ? store_on_device(work, to, span, data)
              : storage_store_on_host(work, self, span, data);
}

yoke_status storage_write_from_host(storage *self, range span, const void *data) {
    if (!range_size(span))
        return YOKE_OK;
    job work = {.context = self->context, .user = "write"};
    yoke_status status = storage_lock_for_host(&work, self, span, YOKE_WRITE);
    if (!status)
        status = storage_store(&work, self, span, data);
    job_end(&work);
    return status;
}

yoke_status yoke_buffer_write(yoke_buffer *buffer, size_t start, size_t count, const void *data) {
    storage *held;
    range span;
    TRY(buffer_enter(buffer, __func__, &held));
    yoke_status status = buffer_host_range(buffer, start, count, YOKE_WRITE, &span);
    if (!status)
        status = data || !range_size(span) ? storage_write_from_host(held, span, data)
                                           : error_null("data");
    return buffer_leave(held, status);
}

yoke_status storage_sync(storage *self, range span, const char *user) {
    if (!range_size(span))
        return YOKE_OK;
    job work = {.context = self->context, .user = user};
    yoke_status status = readback_and_lock(&work, &(operand){.storage = self, .span = span}, 1);
    /* An empty range conflicts with no mapping: the host has what is mapped. */
    if (!status)
        status = storage_check(self, (range){0, 0}, YOKE_READ, NULL);
    if (!status)
        status = coherence_acquire_host(&work, self, span, YOKE_READ);
    job_end(&work);
    return status;
}

yoke_status memory_sync_wraps(yoke_context *context) {
    list *all = &context->memory->storages;
    yoke_status status = YOKE_OK;
    storage *held = NULL; /* it stays in the list while the lock is dropped */
    for (list *link = all->next; link != all && !status; link = link->next) {
        storage *self = LIST_ITEM(link, storage, link), *before = held;
        if (!self->wrapped)
            continue;
        storage_hold(held = self);
        if (before)
            storage_drop(before);
        status = storage_sync(self, (range){0, self->bytes}, "a change of mode");
        status = status == YOKE_ERROR_DATA_LOST ? YOKE_OK : status;
    }
    if (held)
        storage_drop(held);
    return status;
}
