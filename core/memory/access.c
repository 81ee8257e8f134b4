/* The host as a user of buffers: map, read and write. */
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"

#include <stdlib.h>
#include <string.h>

/* From this size a read or a write goes straight between the caller's memory and the device: a
 * second pass through the host replica would cost more than the transfer. */
#define DIRECT_BYTES ((uint64_t)128 << 10)
/* A write of a whole buffer does sooner: it has no neighbours to be uploaded with. */
#define DIRECT_WHOLE_BYTES ((uint64_t)16 << 10)

static yoke_status checked_range(const yoke_buffer *buffer, size_t start, size_t count,
                                 yoke_access access, range *span) {
    TRY(thread_check_live(buffer->base.context, "the host's access to a buffer"));
    if (access & YOKE_WRITE)
        TRY(buffer_check_writable(buffer));
    TRY(buffer_range(buffer, start, count, span));
    return access & YOKE_WRITE ? storage_before_write(buffer->storage) : YOKE_OK;
}

/* Waits for the writers first, unless their data is about to be replaced. */
static yoke_status lock_and_check(job *work, storage *self, range span, yoke_access access) {
    if (access & YOKE_READ)
        TRY(hazards_wait_for_writers(self, span));
    job_lock(work, self);
    return storage_check(self, span, access, NULL);
}

static void copy_unlocked(yoke_context *context, void *to, const void *from, uint64_t bytes) {
    context_unlock(context);
    memmove(to, from, bytes);
    context_lock(context);
}

/* A pooled block's old contents never show through a write-only mapping of a new buffer. */
static yoke_status clear_zeros(job *work, storage *self, range span) {
    for (range zero; ranges_first(&self->zeros, span, &zero, NULL); span.begin = zero.end)
        TRY(coherence_fetch(work, self->host, zero));
    return YOKE_OK;
}

static yoke_status map(job *work, yoke_buffer *buffer, mapping *made, void **data) {
    storage *self = buffer->storage;
    TRY(lock_and_check(work, self, made->span, made->access));
    TRY(heap_ensure_host(work, self));
    TRY(clear_zeros(work, self, made->span));
    if (range_size(made->span))
        TRY(coherence_acquire_host(work, self, made->span, made->access));
    TRY(object_check(&buffer->base));
    self->mappers += !buffer->has_mapped;
    buffer->has_mapped = true;
    made->next = self->mappings;
    self->mappings = made;
    *data = self->host->host ? self->host->host + made->span.begin : NULL;
    return YOKE_OK;
}

yoke_status yoke_buffer_map(yoke_buffer *buffer, size_t start, size_t count, yoke_access access,
                            void **data) {
    if (!data)
        return error_null("data");
    *data = NULL;
    if (access < YOKE_READ || access > YOKE_READ_WRITE)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the access is %d; expected YOKE_READ, YOKE_WRITE or YOKE_READ_WRITE",
                         (int)access);
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    job work = {.context = held->context, .user = "map"};
    mapping *made = malloc(sizeof *made);
    yoke_status status =
        made ? checked_range(buffer, start, count, access, &made->span) : error_host_memory();
    if (!status) {
        made->buffer = buffer;
        made->access = access;
        status = map(&work, buffer, made, data);
    }
    if (status)
        free(made);
    job_end(&work);
    return buffer_leave(held, status);
}

static yoke_status unmap(storage *self, mapping *ended) {
    yoke_status status = YOKE_OK;
    ended->buffer = NULL;
    if (self->master && ended->access & YOKE_WRITE && range_size(ended->span)) {
        job work = {.context = self->context, .user = "unmap", .uninterruptible = true};
        job_lock(&work, self);
        if (self->master && !self->ended)
            status = master_after_use(&work, self, ended->span, YOKE_WRITE);
        job_end(&work);
    }
    mapping **link = &self->mappings;
    while (*link != ended)
        link = &(*link)->next;
    *link = ended->next;
    free(ended);
    return status;
}

void buffer_unmap_all(yoke_buffer *self) {
    for (mapping *each = self->storage->mappings; each;) {
        bool own = each->buffer == self;
        if (own)
            (void)unmap(self->storage, each);
        each = own ? self->storage->mappings : each->next;
    }
}

yoke_status yoke_buffer_unmap(yoke_buffer *buffer, void *data) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    for (mapping *each = held->mappings; each; each = each->next)
        if (each->buffer == buffer &&
            (uintptr_t)held->host->host + each->span.begin == (uintptr_t)data)
            return buffer_leave(held, unmap(held, each));
    return buffer_leave(held, error_set(YOKE_ERROR_ARGUMENT, "%p is no mapping of '%s'", data,
                                        storage_name(held, NULL)));
}

static bool goes_direct(const storage *self, range span, yoke_access access) {
    bool replaces = access == YOKE_WRITE && range_size(span) == self->bytes;
    return range_size(span) >= (replaces ? DIRECT_WHOLE_BYTES : DIRECT_BYTES) &&
           !master_applies(self);
}

/* A device replica that holds all of the range, of which the host has nothing. */
static replica *sole_holder(const storage *self, range span) {
    range some;
    if (ranges_first(&self->zeros, span, &some, NULL) ||
        (self->host && ranges_first(&self->host->valid, span, &some, NULL)))
        return NULL;
    replica *each = self->replicas;
    while (each && !(ranges_cover(&each->valid, span) && hazards_clear(each, span, YOKE_READ)))
        each = each->next;
    return each;
}

static yoke_status load(job *work, storage *self, range span, void *data) {
    if (!range_size(span))
        return YOKE_OK;
    TRY(lock_and_check(work, self, span, YOKE_READ));
    replica *from = goes_direct(self, span, YOKE_READ) ? sole_holder(self, span) : NULL;
    if (from)
        return transfer_down(work, from, span, data);
    TRY(coherence_acquire_host(work, self, span, YOKE_READ));
    copy_unlocked(work->context, data, self->host->host + span.begin, range_size(span));
    return YOKE_OK;
}

yoke_status yoke_buffer_read(yoke_buffer *buffer, size_t start, size_t count, void *data) {
    storage *held;
    range span;
    TRY(buffer_enter(buffer, __func__, &held));
    job work = {.context = held->context, .user = "read"};
    yoke_status status = checked_range(buffer, start, count, YOKE_READ, &span);
    if (!status)
        status = data || !range_size(span) ? load(&work, held, span, data) : error_null("data");
    job_end(&work);
    return buffer_leave(held, status);
}

/* Where a large write can go at once: an idle replica on the device that last used the storage or,
 * for a buffer that is nowhere yet, a new one on the context's device if there is room. */
static replica *direct_target(job *work, storage *self, range span) {
    yoke_device *device = self->last_device ? self->last_device : work->context->device;
    if (!device || device->info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY || self->wrapped ||
        device_use(device))
        return NULL;
    for (replica *each = self->replicas; each; each = each->next)
        if (each->device == device && range_contains(each->span, span))
            return hazards_clear(each, span, YOKE_WRITE) ? each : NULL;
    replica *made = NULL;
    if (!self->replicas && range_size(span) == self->bytes)
        (void)heap_allocate(work, self, device, span, true, &made);
    return made;
}

static yoke_status store_on_host(job *work, storage *self, range span, const void *data) {
    TRY(coherence_acquire_host(work, self, span, YOKE_WRITE));
    copy_unlocked(work->context, self->host->host + span.begin, data, range_size(span));
    return self->master ? master_after_use(work, self, span, YOKE_WRITE) : YOKE_OK;
}

static yoke_status store_on_device(job *work, replica *to, range span, const void *data) {
    storage *self = to->storage;
    range_pool *nodes = &work->context->memory->nodes;
    TRY(hazards_wait(to, span, YOKE_WRITE, true));
    work->reason = "written by the host";
    yoke_status status = transfer_up(work, to, span, data);
    if (!status)
        status = error_restore(&to->device->lost);
    if (!status && !ranges_reserve(nodes, storage_write_changes(self)))
        status = error_host_memory();
    if (!status) {
        storage_write(self, to, span);
        return YOKE_OK;
    }
    /* The old contents there are spoilt, so the host takes the new ones. */
    saved_error failure = {0};
    error_save(&failure, status);
    ranges_erase(nodes, &to->valid, span);
    TRY(store_on_host(work, self, span, data));
    return error_restore(&failure);
}

yoke_status storage_store(storage *self, range span, const void *data) {
    if (!range_size(span))
        return YOKE_OK;
    job work = {.context = self->context, .user = "write"};
    yoke_status status = lock_and_check(&work, self, span, YOKE_WRITE);
    if (!status) {
        replica *to = goes_direct(self, span, YOKE_WRITE) ? direct_target(&work, self, span) : NULL;
        status =
            to ? store_on_device(&work, to, span, data) : store_on_host(&work, self, span, data);
    }
    job_end(&work);
    return status;
}

yoke_status yoke_buffer_write(yoke_buffer *buffer, size_t start, size_t count, const void *data) {
    storage *held;
    range span;
    TRY(buffer_enter(buffer, __func__, &held));
    yoke_status status = checked_range(buffer, start, count, YOKE_WRITE, &span);
    if (!status)
        status = data || !range_size(span) ? storage_store(held, span, data) : error_null("data");
    return buffer_leave(held, status);
}
