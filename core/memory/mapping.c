/* yoke_buffer_map and yoke_buffer_unmap, which give the caller the host replica itself.
 *
 * The storage records which ranges are mapped, to refuse the commands that conflict. Each handle
 * keeps its own mappings, by their first byte, to find the one that an unmap ends. */
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/heap.h"

#include <stdlib.h>

typedef struct mapping {
    struct mapping *earlier; /* of this handle, with the same first byte */
    range span;
    yoke_access access;
} mapping;

/* The handle's newest mapping among those that start first within `starts`, or NULL. */
static mapping *find_mapping(const yoke_buffer *buffer, range starts) {
    range found;
    uint64_t value;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map's numbers are addresses */
    return ranges_first(&buffer->mappings, starts, &found, &value) ? (mapping *)(uintptr_t)value
                                                                   : NULL;
}

static range first_byte(range span) {
    return (range){span.begin, span.begin + 1};
}

/* Adds 1 or -1 to the number of mappings that read each part of the range. */
static void count_readers(storage *self, range span, int change) {
    range_pool *nodes = &self->context->memory->nodes;
    for (range part; range_size(span); span.begin = part.end) {
        uint64_t readers = 0;
        if (!ranges_gap(&self->mapped, span, &part) || part.begin > span.begin)
            (void)ranges_first(&self->mapped, span, &part, &readers);
        if (change < 0 && readers <= 1)
            ranges_erase(nodes, &self->mapped, part);
        else
            ranges_set(nodes, &self->mapped, part, change < 0 ? readers - 1 : readers + 1);
    }
}

/* A pooled block's old contents never show through a write-only mapping of a new buffer. */
static yoke_status clear_zeros(job *work, storage *self, range span) {
    for (range zero; ranges_first(&self->zeros, span, &zero, NULL); span.begin = zero.end)
        TRY(coherence_fetch(work, self->host, zero));
    return YOKE_OK;
}

static yoke_status map(job *work, yoke_buffer *buffer, mapping *made, void **data) {
    storage *self = buffer->storage;
    TRY(storage_lock_for_host(work, self, made->span, made->access));
    TRY(heap_ensure_host(work, self));
    TRY(clear_zeros(work, self, made->span));
    if (range_size(made->span))
        TRY(coherence_acquire_host(work, self, made->span, made->access));
    TRY(object_check(&buffer->base));
    range_pool *nodes = &self->context->memory->nodes;
    if (!ranges_reserve(nodes, 3))
        return error_host_memory();
    self->mappers += !buffer->has_mapped;
    buffer->has_mapped = true;
    made->earlier = find_mapping(buffer, first_byte(made->span));
    ranges_set(nodes, &buffer->mappings, first_byte(made->span), (uintptr_t)made);
    if (made->access & YOKE_WRITE)
        ranges_set(nodes, &self->mapped, made->span, MAPPED_FOR_WRITING);
    else
        count_readers(self, made->span, 1);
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
        made ? buffer_host_range(buffer, start, count, access, &made->span) : error_host_memory();
    if (!status) {
        made->access = access;
        status = map(&work, buffer, made, data);
    }
    if (status)
        free(made);
    job_end(&work);
    return buffer_leave(held, status);
}

static yoke_status unmap(yoke_buffer *buffer, mapping *ended) {
    storage *self = buffer->storage;
    range_pool *nodes = &self->context->memory->nodes;
    if (ended->earlier)
        ranges_set(nodes, &buffer->mappings, first_byte(ended->span), (uintptr_t)ended->earlier);
    else
        ranges_erase(nodes, &buffer->mappings, first_byte(ended->span));
    yoke_status status = YOKE_OK;
    if (self->master && ended->access & YOKE_WRITE && range_size(ended->span)) {
        job work = {.context = self->context, .user = "unmap", .uninterruptible = true};
        job_lock(&work, self);
        if (self->master && !self->ended)
            status = master_after_use(&work, self, ended->span, YOKE_WRITE);
        job_end(&work);
    }
    if (ended->access & YOKE_WRITE)
        ranges_erase(nodes, &self->mapped, ended->span);
    else
        count_readers(self, ended->span, -1);
    free(ended);
    return status;
}

void buffer_unmap_all(yoke_buffer *self) {
    for (mapping *each; (each = find_mapping(self, (range){0, UINT64_MAX}));)
        (void)unmap(self, each);
}

yoke_status yoke_buffer_unmap(yoke_buffer *buffer, void *data) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    uint64_t start = held->host ? (uintptr_t)data - (uintptr_t)held->host->host : 0;
    mapping *found = find_mapping(buffer, (range){start, start + 1});
    return buffer_leave(held, found ? unmap(buffer, found)
                                    : error_set(YOKE_ERROR_ARGUMENT, "%p is no mapping of '%s'",
                                                data, storage_name(held, NULL)));
}
