/* A buffer is the user's handle on a range of a storage. A view is another buffer on the same
 * storage. */
#ifndef CORE_MEMORY_BUFFER_H
#define CORE_MEMORY_BUFFER_H

#include "memory/job.h"

struct yoke_buffer {
    object base;
    storage *storage; /* one of its users while open */
    range span;
    range_map mappings; /* see mapping.c */
    yoke_type type;
    bool readonly;
    bool borrows;    /* it brought the user's memory in, and gives that back when it closes */
    bool has_mapped; /* it is one of the storage's mappers */
};

extern const object_class buffer_class;

/* With the context locked: */

/* The bytes of `count` elements, checked. */
yoke_status buffer_bytes(size_t count, yoke_type type, uint64_t *bytes);
/* A handle on all of `data`. It takes over the caller's hold, and drops that if it fails. */
yoke_status buffer_create(storage *data, yoke_type type, yoke_buffer **buffer);
/* The storage's bytes for these elements of the buffer, checked. */
yoke_status buffer_range(const yoke_buffer *self, size_t start, size_t count, range *span);
static inline bool buffer_is_usable(const yoke_buffer *self, const yoke_context *context) {
    return self && self->base.class == &buffer_class && self->base.context == context &&
           !self->base.closed;
}

/* Checks a buffer that is not the call's own handle. */
yoke_status buffer_check(const yoke_buffer *self, const yoke_context *context);
yoke_status buffer_check_writable(const yoke_buffer *self);

/* Enters the context and holds the buffer's storage, and the reverse. */
yoke_status buffer_enter(yoke_buffer *self, const char *call, storage **held);
yoke_status buffer_leave(storage *held, yoke_status status);

/* The `settle` of a buffer that borrows memory. */
yoke_status buffer_settle(object *base);

/* In share.c: a buffer whose master replica is device memory that yoke did not allocate. */
yoke_status buffer_over_device(yoke_device *device, void *pointer, uint64_t bytes, yoke_type type,
                               yoke_buffer **buffer);

/* In mapping.c: ends the handle's mappings. */
void buffer_unmap_all(yoke_buffer *self);

/* ---- access.c: the host's access to a held storage. All of these may unlock. ---- */

/* buffer_range, and the checks before the host touches those elements. */
yoke_status buffer_host_range(const yoke_buffer *buffer, size_t start, size_t count,
                              yoke_access access, range *span);
/* Each is a job of its own: yoke_buffer_write, and yoke_buffer_sync. */
yoke_status storage_write_from_host(storage *self, range span, const void *data);
yoke_status storage_sync(storage *self, range span, const char *user);
/* Locks it for the job, after waiting for its writers unless their data is to be replaced. */
yoke_status storage_lock_for_host(job *work, storage *self, range span, yoke_access access);

/* The job has locked the storage for these. A large range bypasses the host replica. */
yoke_status storage_load(job *work, storage *self, range span, void *data);
yoke_status storage_store(job *work, storage *self, range span, const void *data);
yoke_status storage_store_on_host(job *work, storage *self, range span, const void *data);
/* Where a write can bypass it to, or NULL: an idle replica on the device that last used the
 * storage or, for a storage that is nowhere yet, a new one on the context's device if there is
 * room. `for_zeros` also takes a busy replica, and makes a new one for a large part. */
replica *storage_direct_target(job *work, storage *self, range span, bool for_zeros);

#endif
