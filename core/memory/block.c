#include "memory/block.h"
#include "memory/buffer.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "memory/readback.h"

#include <string.h>

/* The host if it holds the range, or else a device that does. */
static replica *nearest_holder(const storage *self, range span) {
    if (self->host && replica_holds(self->host, span))
        return self->host;
    replica *each = self->replicas;
    while (each && !replica_holds(each, span))
        each = each->next;
    return each;
}

/* Writes out a holder's zeros, and waits until the host may access the range. A command that fails
 * meanwhile can leave it a holder no longer. */
static yoke_status make_ready(job *work, replica *where, range span, yoke_access access) {
    TRY(coherence_fetch(work, where, span));
    return hazards_wait(where, span, access, true);
}

static yoke_status clear_run(const strided *run, void *data) {
    memset((char *)data + run->start[TO], 0, run->run);
    return YOKE_OK;
}

static yoke_status read_piece(job *work, storage *self, const strided *piece, char *data) {
    range bounds = strided_bounds(piece, FROM);
    if (!piece->axes)
        return storage_load(work, self, bounds, data + piece->start[TO]);
    if (ranges_cover(&self->zeros, bounds))
        return strided_each(piece, 0, clear_run, data);
    for (replica *from; (from = nearest_holder(self, bounds));) {
        if (blocking_is_too_fine(from->device, piece, FROM)) {
            TRY(heap_ensure_host(work, self));
            from = self->host;
        }
        TRY(make_ready(work, from, bounds, YOKE_READ));
        if (ranges_cover(&from->valid, bounds))
            return transfer_with_host(work, from, FROM, piece, data);
    }
    strided halves[2];
    strided_halve(piece, halves);
    TRY(read_piece(work, self, &halves[0], data));
    return read_piece(work, self, &halves[1], data);
}

static yoke_status lock_and_read(job *work, storage *self, const strided *block, void *data) {
    bool done;
    TRY(readback_block_and_lock(work, self, block, data, &done));
    if (done)
        return YOKE_OK;
    if (self->master)
        TRY(master_before_use(work, self, strided_bounds(block, FROM), YOKE_READ));
    return read_piece(work, self, block, data);
}

yoke_status block_read(storage *self, strided block, void *data, const char *user) {
    job work = {.context = self->context, .user = user, .reason = "a block is read"};
    strided_simplify(&block, FROM);
    yoke_status status = lock_and_read(&work, self, &block, data);
    job_end(&work);
    return status;
}

typedef struct writing {
    job *work;
    storage *storage;
    const char *data;
} writing;

static yoke_status write_run_on_host(const strided *run, void *data) {
    const writing *self = data;
    return storage_store_on_host(self->work, self->storage, strided_bounds(run, TO),
                                 self->data + run->start[FROM]);
}

static bool has_some(const replica *where, range span) {
    range some;
    return ranges_first(&where->valid, span, &some, NULL);
}

/* Where only `to` has the range and a kernel is still writing it, the upload follows that kernel
 * and the caller goes on. */
static yoke_status write_behind_kernel(const writing *self, replica *to, const strided *piece,
                                       bool *queued) {
    operand use = {.storage = self->storage,
                   .span = strided_bounds(piece, TO),
                   .access = YOKE_READ_WRITE,
                   .replica = to,
                   .memory = to->memory};
    point writer;
    *queued = false;
    if (master_applies(use.storage) || coherence_device_holder(use.storage, use.span) != to ||
        !hazards_find_writer(to, use.span, &writer) || writer.queue->device != to->device)
        return YOKE_OK;
    object_hold(&writer.queue->base);
    yoke_status status =
        transfer_queue_upload(self->work, writer.queue, &use, piece, self->data, queued);
    object_drop(&writer.queue->base);
    return status;
}

/* Every wait comes before the first write, so an interruption changes nothing. */
static yoke_status ready_holders(job *work, storage *self, range bounds) {
    for (replica *each = self->replicas; each; each = each->next)
        if (has_some(each, bounds) && replica_holds(each, bounds))
            TRY(make_ready(work, each, bounds, YOKE_WRITE));
    return YOKE_OK;
}

static yoke_status write_to_holders(writing *self, const strided *piece) {
    storage *data = self->storage;
    range_pool *nodes = &data->context->memory->nodes;
    range bounds = strided_bounds(piece, TO);
    saved_error failure = {0};
    replica *written = NULL, *damaged = NULL;
    if (!ranges_reserve(nodes, storage_write_changes(data)))
        return error_host_memory();
    data->uses++;
    for (replica *each = data->replicas; each; each = each->next) {
        bool holds = ranges_cover(&each->valid, bounds);
        yoke_status status =
            holds ? transfer_with_host(self->work, each, TO, piece, (void *)self->data) : YOKE_OK;
        error_save(&failure, status);
        if (holds && !status)
            written = each;
        else if (holds && !damaged)
            damaged = each; /* but for the block's own bytes, it is still right */
        else
            ranges_erase(nodes, &each->valid, bounds);
    }
    ranges_erase(nodes, &data->zeros, bounds);
    if (written && damaged)
        ranges_erase(nodes, &damaged->valid, bounds);
    if (!written) {
        self->work->uninterruptible = true;
        TRY(strided_each(piece, 0, write_run_on_host, self));
    }
    return error_restore(&failure);
}

/* Zeros that no replica has yet are written out on a device if the range is large, as that takes
 * no transfer. */
static yoke_status home_for_zeros(job *work, storage *self, range span, replica **home) {
    *home = storage_direct_target(work, self, span, true);
    if (*home && (*home)->device->ops->fill)
        return YOKE_OK;
    TRY(heap_ensure_host(work, self));
    *home = self->host;
    return YOKE_OK;
}

static bool is_too_fine_for_a_holder(const storage *self, const strided *piece, range bounds) {
    for (const replica *each = self->replicas; each; each = each->next)
        if (replica_holds(each, bounds) && blocking_is_too_fine(each->device, piece, TO))
            return true;
    return false;
}

/* The host takes over the whole range, gaps and all. */
static yoke_status write_range_on_host(const writing *self, const strided *piece, range bounds) {
    storage *data = self->storage;
    TRY(coherence_acquire_host(self->work, data, bounds, YOKE_READ_WRITE));
    TRY(transfer_with_host(self->work, data->host, TO, piece, (void *)self->data));
    return data->master ? master_after_use(self->work, data, bounds, YOKE_WRITE) : YOKE_OK;
}

static yoke_status write_piece(writing *self, const strided *piece) {
    storage *data = self->storage;
    range bounds = strided_bounds(piece, TO);
    if (!piece->axes)
        return storage_store(self->work, data, bounds, self->data + piece->start[FROM]);
    replica *to = nearest_holder(data, bounds);
    if (ranges_cover(&data->zeros, bounds))
        TRY(home_for_zeros(self->work, data, bounds, &to));
    if (to && is_too_fine_for_a_holder(data, piece, bounds))
        return write_range_on_host(self, piece, bounds);
    if (to) {
        bool queued;
        TRY(coherence_fetch(self->work, to, bounds));
        TRY(write_behind_kernel(self, to, piece, &queued));
        if (queued)
            return YOKE_OK;
        TRY(ready_holders(self->work, data, bounds));
        if (ranges_cover(&to->valid, bounds))
            return write_to_holders(self, piece);
    }
    strided halves[2];
    strided_halve(piece, halves);
    TRY(write_piece(self, &halves[0]));
    return write_piece(self, &halves[1]);
}

static yoke_status lock_and_write(writing *self, const strided *block) {
    storage *data = self->storage;
    range bounds = strided_bounds(block, TO);
    job_lock(self->work, data);
    TRY(storage_check(data, bounds, YOKE_WRITE, NULL));
    if (master_applies(data))
        TRY(master_before_use(self->work, data, bounds, YOKE_WRITE));
    return write_piece(self, block);
}

yoke_status block_write(storage *self, strided block, const void *data, const char *user) {
    job work = {.context = self->context, .user = user, .reason = "a block is written"};
    strided_simplify(&block, TO);
    yoke_status status = lock_and_write(&(writing){&work, self, data}, &block);
    job_end(&work);
    return status;
}
