/* Public calls that share memory with other libraries: lending a buffer, and wrapping device
 * memory. Either gives the storage a master replica; see master.c. */
#include "base/thread.h"
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"

#include <inttypes.h>
#include <stdlib.h>

struct yoke_loan {
    yoke_context *context; /* referenced */
    storage *storage;      /* held */
};

static const char *place_name(const yoke_device *device) {
    return device ? device->label : "the host";
}

static yoke_status check_native(const yoke_device *device) {
    if (device->ops->memory_wrap)
        return YOKE_OK;
    return error_set(YOKE_ERROR_UNSUPPORTED, "%s has no native pointers to share", device->label);
}

/* A device that works on host memory in place lends its handle of that, so that nothing is copied.
 */
static yoke_status import_for_loan(job *work, storage *self, yoke_device *device, replica **found) {
    const uint32_t needed = YOKE_DEVICE_SHARES_HOST_MEMORY | YOKE_DEVICE_NATIVE_HANDLES;
    uint64_t alignment = device->info.offset_alignment;
    if ((device->info.flags & needed) != needed || !device->ops->memory_import)
        return YOKE_OK;
    TRY(heap_ensure_host(work, self));
    if (alignment && self->host->address % alignment)
        return YOKE_OK;
    TRY(replica_import(self->host, device));
    *found = replica_memory_on(self->host, device) ? self->host : NULL;
    return YOKE_OK;
}

static yoke_status whole_replica(job *work, storage *self, yoke_device *device, replica **found) {
    range whole = {0, self->bytes};
    if (!device) {
        TRY(heap_ensure_host(work, self));
        *found = self->host;
        return YOKE_OK;
    }
    TRY(import_for_loan(work, self, device, found));
    if (*found)
        return YOKE_OK;
    for (*found = self->replicas; *found; *found = (*found)->next)
        if ((*found)->device == device && range_contains((*found)->span, whole))
            return YOKE_OK;
    return heap_allocate(work, self, device, whole, false, found);
}

/* Makes `stream`, or the host, wait for all that is queued on the replica. With no stream the
 * borrower does the waiting, which only covers work that has been sent. */
static yoke_status hand_over(replica *master, intptr_t stream) {
    yoke_device *device = master->device;
    if (!device)
        return hazards_wait(master, master->span, YOKE_WRITE, true);
    const yoke_plugin_ops *ops = device->ops;
    for (const usage *each = master->usages; each; each = each->next) {
        if (each->last <= each->queue->completed)
            continue;
        TRY(queue_send_all(each->queue, true));
        if (each->queue->device != device) { /* a relay's transfer, which no stream can wait for */
            TRY(queue_wait((point){each->queue, each->last}, true));
            continue;
        }
        if (each->last <= each->queue->completed) /* the queue may have closed meanwhile */
            continue;
        yoke_plugin_queue *native = each->queue->native;
        TRY(device_note(device, stream == YOKE_STREAM_NONE
                                    ? ops->flush(native)
                                    : ops->queue_order(native, stream, YOKE_ORDER_STREAM_WAITS)));
    }
    return YOKE_OK;
}

/* Without minimize_copies the user touches wrapped memory freely, except while it is lent. */
static bool wrap_is_master(const storage *self) {
    return self->wrapped && !self->master && master_applies(self);
}

static yoke_status pointer_to(const replica *master, yoke_device *device, range span,
                              void **pointer) {
    yoke_plugin_memory *native = device ? replica_memory_on(master, device) : NULL;
    if (device && device->ops->memory_handle)
        return device_note(device, device->ops->memory_handle(device->native, native, span.begin,
                                                              range_size(span), pointer));
    char *start = device ? device->ops->memory_pointer(device->native, native) : master->host;
    *pointer = start + span.begin;
    return YOKE_OK;
}

static yoke_status master_at(job *work, const yoke_buffer *buffer, yoke_device *device,
                             intptr_t stream, void **pointer) {
    storage *self = buffer->storage;
    range whole = {0, self->bytes};
    job_lock(work, self);
    TRY(storage_check(self, whole, device ? YOKE_READ_WRITE : YOKE_READ, NULL));
    yoke_device *home = self->master && !self->importer ? self->master->device : self->importer;
    if (self->master && home != device)
        return error_set(YOKE_ERROR_STATE, "'%s' is shared on %s, and cannot be lent on %s too",
                         storage_name(self, NULL), place_name(home), place_name(device));
    if (wrap_is_master(self))
        TRY(master_before_use(work, self, whole, YOKE_READ));
    replica *master = self->master;
    if (!master)
        TRY(whole_replica(work, self, device, &master));
    do {
        TRY(coherence_fetch(work, master, whole));
        TRY(hand_over(master, stream));
    } while (!ranges_cover(&master->valid, whole));
    TRY(pointer_to(master, device, buffer->span, pointer));
    self->master = master;
    self->importer = master->device ? NULL : device;
    return YOKE_OK;
}

static yoke_status lend(const yoke_buffer *buffer, yoke_device *device, intptr_t stream,
                        void **pointer, yoke_loan *loan) {
    storage *self = buffer->storage;
    yoke_context *context = self->context;
    TRY(thread_check_live(context, "lending a buffer"));
    TRY(storage_before_write(self));
    if (device) {
        TRY(device_resolve(context, device, &device));
        TRY(check_native(device));
    }
    if (self->bytes) {
        job work = {.context = context, .user = "lend"};
        yoke_status status = master_at(&work, buffer, device, stream, pointer);
        job_end(&work);
        TRY(status);
    }
    *loan = (yoke_loan){context, self};
    storage_hold(self);
    self->loans++;
    context->device_users++;
    context->references++;
    return YOKE_OK;
}

yoke_status yoke_buffer_lend(yoke_buffer *buffer, yoke_device *device, intptr_t stream,
                             void **pointer, yoke_loan **loan) {
    if (!pointer || !loan)
        return error_null(pointer ? "loan" : "pointer");
    *pointer = *loan = NULL;
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    yoke_loan *made = malloc(sizeof *made);
    yoke_status status = made ? lend(buffer, device, stream, pointer, made) : error_host_memory();
    if (status)
        free(made);
    else
        *loan = made;
    return buffer_leave(held, status);
}

/* Takes in the borrower's last changes. Native memory stays the master replica. */
static yoke_status take_back(storage *self) {
    job work = {.context = self->context, .user = "a loan's return", .uninterruptible = true};
    job_lock(&work, self);
    yoke_status status = YOKE_OK;
    if (--self->loans == 0 && self->master && !(self->master->foreign && self->master->device)) {
        status = master_before_use(&work, self, self->master->span, YOKE_READ);
        self->master = NULL;
        self->importer = NULL;
        if (!status && wrap_is_master(self))
            status = master_after_use(&work, self, self->host->span, YOKE_WRITE);
    }
    job_end(&work);
    return status;
}

yoke_status yoke_loan_return(yoke_loan *loan) {
    if (!loan || loan->context->process != process_id())
        return YOKE_OK;
    yoke_context *context = loan->context;
    context_lock(context);
    context_begin_call(context, __func__);
    yoke_status status = take_back(loan->storage);
    storage_drop(loan->storage);
    context->device_users--;
    free(loan);
    status = context_leave(context, status);
    context_shut_down(context);
    context_unreference(context);
    return status;
}

yoke_status buffer_over_device(yoke_device *device, void *pointer, uint64_t bytes, yoke_type type,
                               yoke_buffer **buffer) {
    storage *made;
    yoke_plugin_memory *wrapped;
    TRY(check_native(device));
    if (!bytes) {
        TRY(storage_create(device->context, 0, &made));
        return buffer_create(made, type, buffer);
    }
    TRY(device_note(device, device->ops->memory_wrap(device->native, pointer, bytes, &wrapped)));
    yoke_status status = storage_over_device(device, wrapped, bytes, &made);
    if (status) {
        device->ops->memory_destroy(device->native, wrapped);
        return status;
    }
    if (!(device->info.flags & YOKE_DEVICE_NATIVE_HANDLES))
        made->master->address = (uintptr_t)pointer;
    return buffer_create(made, type, buffer);
}

yoke_status yoke_buffer_wrap_native(yoke_device *device, void *pointer, size_t count,
                                    yoke_type type, yoke_buffer **buffer) {
    if (!buffer || (!pointer && count))
        return error_null(buffer ? "pointer" : "buffer");
    *buffer = NULL;
    uint64_t bytes;
    TRY(buffer_bytes(count, type, &bytes));
    TRY(device_enter(device, __func__));
    yoke_status status = buffer_over_device(device, pointer, bytes, type, buffer);
    if (!status) {
        (*buffer)->borrows = true;
        (*buffer)->base.settle = buffer_settle;
    }
    return context_leave(device->context, status);
}
