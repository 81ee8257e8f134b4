#include "memory/heap.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/image.h"
#include "setup/setup.h"

#include <inttypes.h>
#include <stdlib.h>

#define POOL_BLOCKS 256
#define POOL_SHARE 8 /* a device's pool holds at most this part of its memory */
#define HOST_POOL_BYTES ((uint64_t)128 << 20)

static yoke_status create(yoke_context *context, yoke_device *device, uint64_t limit, heap **made) {
    heap *self = *made = calloc(1, sizeof *self);
    if (!self)
        return error_host_memory();
    *self = (heap){.context = context, .device = device, .limit = limit};
    list_init(&self->in_use);
    list_init(&self->pool);
    return YOKE_OK;
}

yoke_status heap_create(yoke_device *device) {
    uint64_t limit = setup_size(device->context, "memory_limit");
    uint64_t installed = device->info.memory_bytes ? device->info.memory_bytes : UINT64_MAX;
    return create(device->context, device, limit && limit < installed ? limit : installed,
                  &device->heap);
}

yoke_status heap_create_host(yoke_context *context) {
    return create(context, NULL, UINT64_MAX, &context->memory->host_heap);
}

void heap_destroy(yoke_device *device) {
    free(device->heap);
    device->heap = NULL;
}

static heap *heap_of(yoke_context *context, const yoke_device *device) {
    return device ? device->heap : context->memory->host_heap;
}

static replica *leave_pool(heap *self, list *link) {
    replica *block = LIST_ITEM(link, replica, link);
    list_remove(link);
    self->pooled -= block->capacity;
    self->pool_count--;
    return block;
}

static void destroy_oldest(heap *self) {
    replica_destroy(self->context, leave_pool(self, self->pool.next));
}

void heap_trim(heap *self) {
    while (!list_empty(&self->pool))
        destroy_oldest(self);
}

/* A block goes into the pool with its unfinished commands, so freeing a buffer does not wait. */
void heap_release(yoke_context *context, replica *old) {
    ASSERT_MAY_UNLOCK(context);
    heap *self = heap_of(context, old->device);
    uint64_t room = self->device ? self->limit / POOL_SHARE : HOST_POOL_BYTES;
    if (old->foreign || old->is_image || old->capacity > room || context->stray_transfers) {
        replica_destroy(context, old);
        return;
    }
    list_append(&self->pool, &old->link);
    self->pooled += old->capacity;
    self->pool_count++;
    while (self->pooled > room || self->pool_count > POOL_BLOCKS)
        destroy_oldest(self);
}

/* An idle block if there is one, or else the one that will be idle first. */
static replica *take_pooled(heap *self, uint64_t bytes, bool exact) {
    list *best = NULL;
    for (list *link = self->pool.previous; link != &self->pool; link = link->previous) {
        replica *block = LIST_ITEM(link, replica, link);
        if (block->capacity < bytes || block->capacity - bytes > (exact ? 0 : bytes / 4))
            continue;
        best = link;
        if (hazards_prune(self->context, block))
            break;
    }
    return best ? leave_pool(self, best) : NULL;
}

static replica *least_recently_used(const heap *self, const job *work) {
    LIST_EACH (link, &self->in_use) {
        replica *each = LIST_ITEM(link, replica, link);
        const storage *owner = each->storage;
        bool is_held_image = owner->image && owner->users > 1;
        if (!each->needed && owner->master != each && !is_held_image &&
            (!owner->locked_by || owner->locked_by == work))
            return each;
    }
    return NULL;
}

static yoke_status evict(job *work, replica *victim) {
    storage *owner = victim->storage;
    job *before = owner->locked_by;
    storage_hold(owner);
    owner->locked_by = work;
    yoke_status status = YOKE_OK;
    if (owner->image) /* its buffer has the same bytes */
        replica_destroy(work->context, replica_detach(victim));
    else
        status = coherence_evict(work, victim, "evicted to make room");
    work->context->stats.evictions += status == YOKE_OK;
    owner->locked_by = before;
    context_notify(work->context);
    storage_drop(owner);
    return status;
}

/* Takes one step towards more free memory, or fails with the thread's error as it is. */
static yoke_status make_room(heap *self, job *work, bool gently, yoke_status shortage) {
    replica *victim;
    if (!list_empty(&self->pool))
        destroy_oldest(self);
    else if (self->leaving)
        context_await(self->context);
    else if (!gently && (victim = least_recently_used(self, work)))
        return evict(work, victim);
    else
        return shortage;
    return YOKE_OK;
}

static yoke_status allocate_new(heap *self, uint64_t bytes, const yoke_plugin_image *format,
                                replica **made) {
    yoke_device *device = self->device;
    if (bytes > self->limit || self->bytes > self->limit - bytes)
        return error_set(device ? YOKE_ERROR_DEVICE_MEMORY : YOKE_ERROR_HOST_MEMORY,
                         "%" PRIu64 " more bytes do not fit beside %" PRIu64, bytes, self->bytes);
    replica *block = calloc(1, sizeof *block);
    if (!block)
        return error_host_memory();
    *block = (replica){.device = device, .capacity = bytes, .is_image = format != NULL};
    list_init(&block->link);
    self->bytes += bytes;
    context_unlock(self->context);
    yoke_status status = replica_allocate(block, format);
    context_lock(self->context);
    if (status) {
        self->bytes -= bytes;
        free(block);
        return device ? device_note(device, status) : status;
    }
    self->context->stats.allocations += device != NULL;
    *made = block;
    return YOKE_OK;
}

static yoke_status obtain(heap *self, job *work, uint64_t bytes, const yoke_plugin_image *format,
                          bool gently, replica **made) {
    const yoke_status shortage = self->device ? YOKE_ERROR_DEVICE_MEMORY : YOKE_ERROR_HOST_MEMORY;
    for (;;) {
        if (!format && (*made = take_pooled(self, bytes, work->exact_size)))
            return YOKE_OK;
        yoke_status status = allocate_new(self, bytes, format, made);
        if (status != shortage)
            return status;
        TRY(make_room(self, work, gently, shortage));
    }
}

yoke_status heap_allocate(job *work, storage *owner, yoke_device *device, range span, bool gently,
                          replica **made) {
    heap *self = heap_of(work->context, device);
    uint64_t most = device ? device->info.max_allocation_bytes : 0;
    most = most && most < self->limit ? most : self->limit;
    if (range_size(span) > most)
        return error_set(YOKE_ERROR_DEVICE_MEMORY,
                         "one allocation can have %" PRIu64 " bytes at most", most);
    replica *block;
    const yoke_plugin_image *format = storage_is_opaque(owner) ? &owner->image->key.format : NULL;
    TRY(obtain(self, work, range_size(span), format, gently, &block));
    block->storage = owner;
    block->span = span;
    block->next = owner->replicas;
    owner->replicas = block;
    hazards_inherit(work->context, block);
    heap_touch(block);
    work->context->stats.device_bytes += device ? block->capacity : 0;
    *made = block;
    return YOKE_OK;
}

yoke_status heap_ensure_host(job *work, storage *owner) {
    if (owner->host)
        return YOKE_OK;
    return heap_allocate(work, owner, NULL, (range){0, owner->bytes}, true, &owner->host);
}
