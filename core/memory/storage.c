#include "memory/storage.h"
#include "memory/heap.h"
#include "program/kernel.h"
#include "queue/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

yoke_status memory_create(yoke_context *context) {
    context->memory = calloc(1, sizeof *context->memory);
    if (!context->memory)
        return error_host_memory();
    list_init(&context->memory->storages);
    return heap_create_host(context);
}

void memory_shut_down(yoke_context *context) {
    heap_trim(context->memory->host_heap);
    LIST_EACH (link, &context->devices) {
        yoke_device *device = LIST_ITEM(link, yoke_device, link);
        heap_trim(device->heap);
        heap_destroy(device);
        object_drop(&device->queue->base);
    }
}

void memory_free(yoke_context *context) {
    if (!context->memory)
        return;
    ranges_free_pool(&context->memory->nodes);
    free(context->memory->host_heap);
    free(context->memory);
}

static void lose(storage *self, replica *where, range span, const saved_error *cause) {
    ranges_erase(&self->context->memory->nodes, &where->valid, span);
    self->context->memory->losses++;
    if (self->loss && self->loss_id == cause->id)
        return;
    free(self->loss);
    self->loss = strdup(cause->message);
    self->loss_id = cause->id;
}

static void lose_writes(storage *self, replica *where, point good, const saved_error *cause) {
    for (const usage *each = where->usages; each; each = each->next) {
        range rest = where->span, written;
        uint64_t sequence;
        for (; each->queue == good.queue && ranges_first(&each->writes, rest, &written, &sequence);
             rest.begin = written.end)
            if (sequence > good.sequence)
                lose(self, where, written, cause);
    }
}

void memory_lose_writes(yoke_queue *queue, uint64_t last_good, const saved_error *cause) {
    LIST_EACH (link, &queue->base.context->memory->storages) {
        storage *self = LIST_ITEM(link, storage, link);
        for (replica *each = self->replicas; each; each = each->next)
            lose_writes(self, each, (point){queue, last_good}, cause);
    }
}

void memory_lose_device(const yoke_device *device) {
    LIST_EACH (link, &device->context->memory->storages) {
        storage *self = LIST_ITEM(link, storage, link);
        for (replica *each = self->replicas; each; each = each->next)
            if (each->device == device)
                lose(self, each, each->span, &device->lost);
    }
}

void memory_drop_orphans(yoke_context *context) {
    for (storage *orphan; (orphan = context->memory->orphans);) {
        context->memory->orphans = orphan->next_orphan;
        storage_drop(orphan);
    }
}

static yoke_status create(yoke_context *context, uint64_t bytes, bool foreign, storage **made) {
    storage *self = calloc(1, sizeof *self);
    replica *first = foreign ? calloc(1, sizeof *first) : NULL;
    if (!self || (foreign && !first) || !ranges_reserve(&context->memory->nodes, 1)) {
        free(first);
        free(self);
        return error_host_memory();
    }
    range whole = {0, bytes};
    *self = (storage){.context = context,
                      .id = ++context->memory->last_id,
                      .bytes = bytes,
                      .users = 1,
                      .replicas = first};
    if (first) {
        *first = (replica){.storage = self, .span = whole, .capacity = bytes, .foreign = true};
        list_init(&first->link);
    }
    ranges_set(&context->memory->nodes, first ? &first->valid : &self->zeros, whole, 1);
    list_append(&context->memory->storages, &self->link);
    *made = self;
    return YOKE_OK;
}

yoke_status storage_create(yoke_context *context, uint64_t bytes, storage **made) {
    return create(context, bytes, false, made);
}

yoke_status storage_over_host(yoke_context *context, void *data, uint64_t bytes, storage **made) {
    TRY(create(context, bytes, true, made));
    (*made)->host = (*made)->replicas;
    (*made)->host->host = data;
    (*made)->host->address = (uintptr_t)data;
    return YOKE_OK;
}

yoke_status storage_over_device(yoke_device *device, yoke_plugin_memory *wrapped, uint64_t bytes,
                                storage **made) {
    TRY(create(device->context, bytes, true, made));
    (*made)->master = (*made)->replicas;
    (*made)->master->device = (*made)->last_device = device;
    (*made)->master->memory = wrapped;
    return YOKE_OK;
}

void storage_drop_mapper(storage *self) {
    if (--self->mappers || self->users)
        return;
    if (self->host)
        replica_free_host(self->context, self->host);
    free(self->array.padded_copy);
    free(self->image);
    free(self->label);
    free(self->first_param);
    free(self->loss);
    free(self);
}

/* The users together count as one more mapper while the last of them leaves. */
void storage_abandon(storage *self) {
    ASSERT_MAY_UNLOCK(self->context);
    bool kept = self->mappers++ > 0;
    list_remove(&self->link);
    for (replica *each = self->replicas; each; each = each->next)
        list_remove(&each->link); /* so that no eviction finds them meanwhile */
    replica *host = kept ? self->host : NULL;
    while (self->replicas) {
        replica *first = replica_detach(self->replicas);
        if (first == host)
            replica_isolate(self->context, first);
        else
            heap_release(self->context, first);
    }
    self->host = host;
    ranges_clear(&self->context->memory->nodes, &self->zeros);
    images_drop(self);
    if (self->program)
        program_drop(self->program);
    storage_drop_mapper(self);
}

const char *storage_name(const storage *self, const char *fallback) {
    if (self->label || fallback)
        return self->label ? self->label : fallback;
    return self->first_param ? self->first_param : "buffer";
}

yoke_status storage_tell_layer(storage *self) {
    yoke_context *context = self->context;
    self->watched = false;
    context_unlock(context);
    yoke_status status = context->layer->hooks->before_write(context->layer, self->id);
    context_lock(context);
    self->watched |= status != YOKE_OK;
    return status;
}

yoke_status storage_check(const storage *self, range span, yoke_access access, const char *name) {
    if (self->ended)
        return error_set(YOKE_ERROR_RELEASED,
                         "'%s' is a view of wrapped memory that has been released",
                         storage_name(self, name));
    range conflict;
    uint64_t most = self->mapped.root ? ranges_max(&self->mapped, span) : 0, value;
    if (!most || (most != MAPPED_FOR_WRITING && !(access & YOKE_WRITE)))
        return YOKE_OK;
    while (ranges_first(&self->mapped, span, &conflict, &value) && value != most)
        span.begin = conflict.end;
    return error_set(YOKE_ERROR_STATE,
                     "bytes %" PRIu64 " to %" PRIu64 " of '%s' are mapped for %s; unmap them first",
                     conflict.begin, conflict.end, storage_name(self, name),
                     most == MAPPED_FOR_WRITING ? "writing" : "reading");
}

bool replica_holds(const replica *self, range span) {
    if (!range_contains(self->span, span))
        return false;
    for (range gap; ranges_gap(&self->valid, span, &gap); span.begin = gap.end)
        if (!ranges_cover(&self->storage->zeros, gap))
            return false;
    return true;
}
