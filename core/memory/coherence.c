#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/heap.h"
#include "memory/send.h"
#include "observe/observe.h"

#include <inttypes.h>
#include <string.h>

yoke_status coherence_lost(const storage *self, range span, const char *name) {
    if (self->loss)
        queues_mark_seen(self->context, self->loss_id);
    return error_set(YOKE_ERROR_DATA_LOST, "bytes %" PRIu64 " to %" PRIu64 " of '%s' are lost: %s",
                     span.begin, span.end, storage_name(self, name),
                     self->loss ? self->loss : "a write to them failed");
}

void coherence_skip(const storage *self, range span, const yoke_device *to, const char *user,
                    const char *name) {
    yoke_context *context = self->context;
    context->stats.skipped_copies++;
    if (!context_has(context, OBSERVED))
        return;
    data_note data = {self->id, storage_name(self, name), span.begin, span.end, YOKE_READ, 0};
    observe_copy(
        context,
        &(copy_note){
            .data = data, .to = to, .user = user, .reason = "already there", .skipped = true});
}

/* Whether the map has the first byte of `gap`; `piece` is then as much of it as follows. */
static bool starts(const range_map *map, range gap, range *piece) {
    return ranges_first(map, gap, piece, NULL) && piece->begin == gap.begin;
}

yoke_status coherence_mark_valid(replica *to, range span) {
    range_pool *nodes = &to->storage->context->memory->nodes;
    if (to->device)
        TRY(error_restore(&to->device->lost));
    if (!ranges_reserve(nodes, 1))
        return error_host_memory();
    ranges_set(nodes, &to->valid, span, 1);
    return YOKE_OK;
}

static operand end_of_step(const job *work, replica *where, range span, yoke_access access) {
    return (operand){.storage = where->storage,
                     .span = span,
                     .access = access,
                     .name = work->name,
                     .replica = where,
                     .memory = where->memory};
}

/* Queues a copy within the device or, with no source, a fill with zeros. */
static yoke_status queue_step(job *work, replica *to, replica *from, range span) {
    static const uint32_t zero;
    yoke_device *device = to->device;
    operand ends[] = {end_of_step(work, to, span, YOKE_WRITE),
                      end_of_step(work, from ? from : to, span, YOKE_READ)};
    uint64_t offset = span.begin - to->span.begin;
    command step = {.kind = from ? YOKE_RECORD_COPY : YOKE_RECORD_FILL,
                    .name = storage_name(to->storage, work->name),
                    .queue =
                        work->queue && work->queue->device == device ? work->queue : device->queue,
                    .operands = ends,
                    .count = from ? 2 : 1,
                    .pattern = &zero,
                    .pattern_size = (offset | range_size(span)) % 4 ? 1 : 4,
                    .in_bracket = work->in_bracket,
                    .replicates = true};
    for (size_t i = 0; i < step.count; i++)
        TRY(hazards_wait_on_host(step.queue, &ends[i], !work->uninterruptible));
    if (from && !ranges_cover(&from->valid, span))
        return YOKE_OK;
    TRY(command_send(&step));
    if (from)
        transfer_note(work, to->storage, span, range_size(span), device, device, 0);
    return YOKE_OK;
}

/* Waits for both ends of a transfer. `ready` is false if the source became invalid meanwhile. */
static yoke_status await_ends(job *work, replica *to, replica *from, range span, bool *ready) {
    TRY(hazards_wait(to, span, YOKE_WRITE, !work->uninterruptible));
    TRY(hazards_wait(from, span, YOKE_READ, !work->uninterruptible));
    *ready = ranges_cover(&from->valid, span);
    return YOKE_OK;
}

/* Another queue that read the data would have to wait for this one's later commands too. So an
 * upload is queued only for a plain array, or where this queue alone has been using the replica. */
static bool upload_suits_queue(const job *work, const replica *to, range span) {
    return work->queue && work->queue->device == to->device &&
           (to->storage->transient || hazards_only_own(to, work->queue)) &&
           hazards_clear(to->storage->host, span, YOKE_READ);
}

static yoke_status through_host(job *work, replica *to, range span) {
    storage *self = to->storage;
    bool ready;
    TRY(heap_ensure_host(work, self));
    TRY(coherence_fetch(work, self->host, span));
    strided copy = strided_run(span.begin, span.begin, range_size(span));
    if (upload_suits_queue(work, to, span)) {
        operand end = end_of_step(work, to, span, YOKE_WRITE);
        bool queued;
        TRY(transfer_queue_upload(work, work->queue, &end, &copy, self->host->host, &queued));
        if (queued)
            return YOKE_OK;
    }
    TRY(await_ends(work, to, self->host, span, &ready));
    if (!ready)
        return YOKE_OK;
    TRY(transfer_with_host(work, to, TO, &copy, self->host->host));
    return coherence_mark_valid(to, span);
}

static yoke_status fetch_zeros(job *work, replica *to, range span) {
    if (to->device)
        return to->device->ops->fill ? queue_step(work, to, NULL, span)
                                     : through_host(work, to, span);
    TRY(hazards_wait(to, span, YOKE_WRITE, !work->uninterruptible));
    context_unlock(work->context);
    memset(to->host + span.begin, 0, range_size(span));
    context_lock(work->context);
    return coherence_mark_valid(to, span);
}

/* Whether a command's operand would keep the caller waiting for another device's work. */
static bool is_for_relay(const job *work, const replica *to, const replica *from, range span) {
    const yoke_queue *queue = work->queue;
    if (!queue || !queue_takes_transfers(queue) || !replica_memory_on(to, queue->device) ||
        from->device == queue->device || master_applies(to->storage))
        return false;
    return !hazards_clear(from, span, YOKE_READ) ||
           (from->device && !hazards_clear(to, span, YOKE_WRITE));
}

static yoke_status fetch_from(job *work, replica *to, replica *from, range span) {
    const yoke_device *device = to->device;
    if (device && from->device == device && device->ops->copy)
        return queue_step(work, to, from, span);
    if (work->queue && from->device && from->device != work->queue->device)
        hazards_fence_eagerly(to->storage);
    strided copy = strided_run(span.begin, span.begin, range_size(span));
    if (is_for_relay(work, to, from, span)) {
        operand ends[] = {end_of_step(work, to, span, YOKE_WRITE),
                          end_of_step(work, from, span, YOKE_READ)};
        return transfer_by_relay(work, ends, &copy);
    }
    bool peers = blocking_copy_is_direct(device, from->device, &copy);
    if (device && !peers)
        return through_host(work, to, span);
    bool ready;
    TRY(await_ends(work, to, from, span, &ready));
    if (!ready)
        return YOKE_OK;
    yoke_status status = peers ? transfer_across(work, to, from, span)
                               : transfer_with_host(work, from, FROM, &copy, to->host);
    if (peers && status == YOKE_ERROR_UNSUPPORTED)
        return through_host(work, to, span);
    return status ? status : coherence_mark_valid(to, span);
}

/* Lower is nearer. */
static int distance(const replica *to, const replica *from) {
    return from->device == to->device ? 0 : !from->device ? 1 : 2;
}

/* Fetches the start of the gap from the nearest place that has it. */
static yoke_status fetch_some(job *work, replica *to, range gap) {
    storage *self = to->storage;
    range piece, best_piece = gap;
    if (starts(&self->zeros, gap, &piece))
        return fetch_zeros(work, to, piece);
    replica *best = NULL;
    for (replica *each = self->replicas; each; each = each->next) {
        if (starts(&each->valid, gap, &piece) &&
            (!best || distance(to, each) < distance(to, best))) {
            best = each;
            best_piece = piece;
        }
    }
    if (!best)
        return coherence_lost(self, gap, work->name);
    /* The piece ends where zeros begin, or a nearer place takes over. */
    if (ranges_first(&self->zeros, best_piece, &piece, NULL))
        best_piece.end = piece.begin;
    for (const replica *each = self->replicas; each; each = each->next)
        if (distance(to, each) < distance(to, best) &&
            ranges_first(&each->valid, best_piece, &piece, NULL))
            best_piece.end = piece.begin;
    return fetch_from(work, to, best, best_piece);
}

yoke_status coherence_fetch(job *work, replica *to, range span) {
    ASSERT_MAY_UNLOCK(work->context);
    LOCK_RULE(to->storage->locked_by, "a job must have locked the storage");
    const memory *shared = work->context->memory;
    range rest = span;
    for (range gap; ranges_gap(&to->valid, rest, &gap);) {
        uint64_t losses = shared->losses;
        TRY(fetch_some(work, to, gap));
        rest.begin = losses == shared->losses ? gap.begin : span.begin;
    }
    return YOKE_OK;
}

replica *coherence_device_holder(const storage *self, range span) {
    range some;
    if (ranges_first(&self->zeros, span, &some, NULL) ||
        (self->host && ranges_first(&self->host->valid, span, &some, NULL)))
        return NULL;
    replica *each = self->replicas;
    while (each && !ranges_cover(&each->valid, span))
        each = each->next;
    return each;
}

yoke_status coherence_acquire_host(job *work, storage *self, range span, yoke_access access) {
    if (self->master)
        TRY(master_before_use(work, self, span, access));
    TRY(heap_ensure_host(work, self));
    replica *host = self->host;
    do {
        if (access & YOKE_READ)
            TRY(coherence_fetch(work, host, span));
        TRY(hazards_wait(host, span, access, !work->uninterruptible));
    } while (access & YOKE_READ && !ranges_cover(&host->valid, span));
    if (access & YOKE_READ && !work->copies)
        coherence_skip(self, span, NULL, work->user, NULL);
    if (!(access & YOKE_WRITE))
        return YOKE_OK;
    if (!ranges_reserve(&work->context->memory->nodes, storage_write_changes(self)))
        return error_host_memory();
    storage_write(self, host, span);
    return YOKE_OK;
}
