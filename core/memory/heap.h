/* A heap allocates the replicas of one device, or of the host. It keeps freed ones in a pool for
 * reuse, enforces `memory_limit`, and evicts the least recently used replica when memory is short.
 *
 * Call these with the context locked. Unless said, a call may unlock meanwhile. */
#ifndef CORE_MEMORY_HEAP_H
#define CORE_MEMORY_HEAP_H

#include "memory/job.h"

typedef struct heap {
    yoke_context *context;
    yoke_device *device; /* NULL: the host */
    uint64_t limit;
    uint64_t bytes;  /* allocated, the pool included */
    uint64_t pooled; /* of those */
    size_t pool_count;
    size_t leaving; /* replicas that some thread is waiting to destroy */
    list in_use;    /* on a device; least recently used first */
    list pool;      /* oldest first */
} heap;

/* ---- heap.c ---- */

/* These three do not unlock. */
yoke_status heap_create(yoke_device *device);
yoke_status heap_create_host(yoke_context *context);
void heap_destroy(yoke_device *device);

/* Adds a replica, with nothing valid, to a storage that the job has locked. It evicts others to
 * make room, unless `gently`. */
yoke_status heap_allocate(job *work, storage *owner, yoke_device *device, range span, bool gently,
                          replica **made);
/* Gives the storage a host replica, if it has none. */
yoke_status heap_ensure_host(job *work, storage *owner);
/* Pools or destroys a detached replica. */
void heap_release(yoke_context *context, replica *old);
/* Destroys what the pool holds. */
void heap_trim(heap *self);

static inline void heap_touch(replica *used) {
    if (!used->device || used->foreign)
        return;
    list_remove(&used->link);
    list_append(&used->device->heap->in_use, &used->link);
}

/* ---- replica.c ---- */

/* Allocates the memory of a new replica, with the context unlocked. `format` may be NULL. */
yoke_status replica_allocate(replica *self, const yoke_plugin_image *format);
/* Takes it from its storage, and returns it. It does not unlock. */
replica *replica_detach(replica *self);
/* Waits until a detached replica is idle, and takes a host one away from every device. */
void replica_isolate(yoke_context *context, replica *self);
/* Frees an isolated host replica. It does not unlock. */
void replica_free_host(yoke_context *context, replica *self);
void replica_destroy(yoke_context *context, replica *self);

/* What the device calls the replica's memory, or NULL if it cannot use it. It does not unlock. */
static inline yoke_plugin_memory *replica_memory_on(const replica *self,
                                                    const yoke_device *device) {
    if (self->device)
        return self->device == device ? self->memory : NULL;
    for (const import *each = self->imports; each; each = each->next)
        if (each->device == device)
            return each->memory;
    return NULL;
}

/* Offers the host replica to a device that shares the host's memory. It does not unlock. */
yoke_status replica_import(replica *host, yoke_device *device);
/* Counts a transfer that is about to be made, holds the memory once that pays, and returns the
 * transfer's flags. */
uint32_t replica_prepare_transfer(replica *host, yoke_device *device, uint64_t bytes);

#endif
