/* Allocates and frees the memory of a replica. Host memory can also be imported by a device that
 * works on it in place, or pinned for faster transfers. */
#include "memory/hazard.h"
#include "memory/heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HOST_ALIGNMENT 256 /* the most that a parameter may ask for */
/* From this size, host memory has pages of its own, which can be pinned. */
#define OWN_PAGES_BYTES ((uint64_t)64 << 10)
#define HUGE_PAGES_BYTES ((uint64_t)4 << 20)
/* Pinning costs about as much as it saves on one or two transfers. */
#define TRANSFERS_BEFORE_PINNING 3

static void *allocate_host(uint64_t bytes) {
    if (bytes < OWN_PAGES_BYTES)
        return aligned_alloc(HOST_ALIGNMENT, (bytes / HOST_ALIGNMENT + 1) * HOST_ALIGNMENT);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (bytes >= HUGE_PAGES_BYTES)
        (void)madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

yoke_status replica_allocate(replica *self, const yoke_plugin_image *format) {
    const yoke_device *device = self->device;
    if (device && format)
        return device->ops->image_create(device->native, format, &self->memory);
    if (device)
        return device->ops->memory_create(device->native, self->capacity, &self->memory);
    self->host = allocate_host(self->capacity);
    if (!self->host)
        return error_set(YOKE_ERROR_HOST_MEMORY, "out of host memory for %" PRIu64 " bytes",
                         self->capacity);
    return YOKE_OK;
}

replica *replica_detach(replica *self) {
    storage *owner = self->storage;
    replica **link = &owner->replicas;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    if (owner->host == self)
        owner->host = NULL;
    if (owner->master == self)
        owner->master = NULL;
    if (self->device && !self->foreign)
        owner->context->stats.device_bytes -= self->capacity;
    list_remove(&self->link);
    ranges_clear(&owner->context->memory->nodes, &self->valid);
    self->storage = NULL;
    self->needed = false;
    return self;
}

static void destroy_memory(yoke_device *device, yoke_plugin_memory *old) {
    device->generation++;
    context_unlock(device->context);
    device->ops->memory_destroy(device->native, old);
    context_lock(device->context);
}

void replica_isolate(yoke_context *context, replica *self) {
    hazards_end(context, self);
    while (context->stray_transfers)
        context_await(context);
    for (import *first; (first = self->imports); free(first)) {
        self->imports = first->next;
        if (first->memory)
            destroy_memory(first->device, first->memory);
    }
    const yoke_device *pinner = self->pinned_by;
    if (!pinner)
        return;
    self->pinned_by = NULL;
    context->memory->pinned_bytes -= self->capacity;
    context_unlock(context);
    pinner->ops->host_unpin(pinner->native, self->host);
    context_lock(context);
}

void replica_free_host(yoke_context *context, replica *self) {
    if (!self->foreign) {
        context->memory->host_heap->bytes -= self->capacity;
        if (self->capacity < OWN_PAGES_BYTES)
            free(self->host);
        else
            munmap(self->host, self->capacity);
    }
    free(self);
}

void replica_destroy(yoke_context *context, replica *self) {
    yoke_device *device = self->device;
    if (!device) {
        replica_isolate(context, self);
        replica_free_host(context, self);
        return;
    }
    device->heap->leaving++;
    replica_isolate(context, self);
    destroy_memory(device, self->memory);
    device->heap->bytes -= self->foreign ? 0 : self->capacity;
    device->heap->leaving--;
    context_notify(context);
    free(self);
}

yoke_status replica_import(replica *host, yoke_device *device) {
    for (const import *each = host->imports; each; each = each->next)
        if (each->device == device)
            return YOKE_OK;
    import *added = calloc(1, sizeof *added);
    if (!added)
        return error_host_memory();
    yoke_access access = host->storage->constant ? YOKE_READ : YOKE_READ_WRITE;
    yoke_status status = device->ops->memory_import(device->native, host->host, host->capacity,
                                                    access, &added->memory);
    if (status && status != YOKE_ERROR_UNSUPPORTED) {
        free(added);
        return device_note(device, status);
    }
    *added = (import){host->imports, device, status ? NULL : added->memory};
    host->imports = added;
    return YOKE_OK;
}

/* Pinned pages cannot be swapped, so they are kept to a quarter of the machine's. */
static bool may_pin(const yoke_context *context, uint64_t bytes) {
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return context->memory->pinned_bytes + bytes <= installed / 4;
}

uint32_t replica_prepare_transfer(replica *host, yoke_device *device, uint64_t bytes) {
    yoke_context *context = device->context;
    bool pays = host->capacity >= OWN_PAGES_BYTES && !host->storage->transient &&
                host->traffic / TRANSFERS_BEFORE_PINNING >= host->capacity;
    host->traffic += bytes;
    if (pays && !host->pin_tried && device->ops->host_pin && may_pin(context, host->capacity)) {
        host->pin_tried = true;
        context_unlock(context);
        yoke_status status = device->ops->host_pin(device->native, host->host, host->capacity);
        context_lock(context);
        if (status == YOKE_OK) {
            host->pinned_by = device;
            context->memory->pinned_bytes += host->capacity;
        }
    }
    return host->pinned_by == device ? YOKE_TRANSFER_PINNED : 0;
}
