#include "memory/transfer.h"
#include "memory/hazard.h"
#include "memory/send.h"
#include "observe/observe.h"
#include "queue/staging_pool.h"

void transfer_note(job *work, const storage *self, range span, uint64_t bytes,
                   const yoke_device *from, const yoke_device *to, uint64_t started) {
    yoke_context *context = work->context;
    yoke_stats *stats = &context->stats;
    if (!from) {
        stats->uploads++;
        stats->upload_bytes += bytes;
    } else if (!to) {
        stats->downloads++;
        stats->download_bytes += bytes;
    } else {
        stats->device_copies++;
        stats->device_copy_bytes += bytes;
    }
    work->copies++;
    if (!context_has(context, OBSERVED))
        return;
    const char *stale =
        context_has(context, YOKE_MODE_MINIMIZE_COPIES) ? "stale there" : "minimize_copies is off";
    data_note data = {self->id,  storage_name(self, work->name), span.begin, span.end,
                      YOKE_READ, range_size(span) - bytes};
    observe_copy(context, &(copy_note){.data = data,
                                       .from = from,
                                       .to = to,
                                       .user = work->user,
                                       .reason = work->reason ? work->reason : stale,
                                       .started_ns = started,
                                       .ended_ns = started ? clock_ns() : 0});
}

static yoke_status explain(const replica *at, copy_end end, const char *name, yoke_status status) {
    if (!status || status == YOKE_ERROR_DEVICE_LOST || status == YOKE_ERROR_UNSUPPORTED)
        return status;
    return error_wrap(status, "cannot copy '%s' %s %s: %s", storage_name(at->storage, name),
                      end == TO ? "to" : "from", at->device->label, yoke_last_error());
}

static uint64_t start_time(const job *work) {
    return context_has(work->context, OBSERVED) ? clock_ns() : 0;
}

yoke_status transfer_with_host(job *work, replica *where, copy_end end, const strided *copy,
                               void *host) {
    yoke_device *device = where->device;
    replica *own = where->storage->host;
    place ends[2] = {{.host = host}, {.host = host}};
    if (device && own && host == own->host)
        ends[!end].flags = replica_prepare_transfer(own, device, strided_bytes(copy));
    ends[end] = replica_place(where);
    strided within = *copy;
    within.start[end] -= where->span.begin;
    uint64_t started = start_time(work);
    yoke_status status = blocking_copy(work->context, ends, &within);
    if (!device)
        return status;
    TRY(explain(where, end, work->name, status));
    transfer_note(work, where->storage, strided_bounds(copy, end), strided_bytes(copy),
                  end == FROM ? device : NULL, end == TO ? device : NULL, started);
    return YOKE_OK;
}

yoke_status transfer_across(job *work, replica *to, replica *from, range span) {
    const place ends[2] = {replica_place(to), replica_place(from)};
    strided copy =
        strided_run(span.begin - to->span.begin, span.begin - from->span.begin, range_size(span));
    uint64_t started = start_time(work);
    TRY(explain(to, TO, work->name, blocking_copy_directly(ends, &copy)));
    transfer_note(work, to->storage, span, copy.run, from->device, to->device, started);
    return YOKE_OK;
}

yoke_status transfer_queue(const job *work, yoke_queue *queue, operand *use, const strided *copy,
                           yoke_plugin_memory *staged) {
    bool upload = use->access & YOKE_WRITE;
    command self = {.kind = upload ? YOKE_RECORD_UPLOAD : YOKE_RECORD_DOWNLOAD,
                    .queue = queue,
                    .operands = use,
                    .count = 1,
                    .block = copy,
                    .staging = staged,
                    .replicates = use->access == YOKE_WRITE};
    return explain(use->replica, upload ? TO : FROM, use->name ? use->name : work->name,
                   command_send(&self));
}

yoke_status transfer_queue_upload(job *work, yoke_queue *queue, operand *to, const strided *copy,
                                  const void *host, bool *queued) {
    uint64_t bytes = strided_bytes(copy);
    staging_slot slot;
    *queued = false;
    if (bytes >= QUEUED_TRANSFER_BYTES || !queue_takes_transfers(queue))
        return YOKE_OK;
    uint64_t losses = work->context->memory->losses;
    if (!staging_pool_take(queue->device, queue, bytes, &slot))
        return YOKE_OK;
    strided steps[2];
    strided_by_way_of(copy, slot.offset, steps);
    *queued = losses == work->context->memory->losses && queue_takes_transfers(queue) &&
              !hazards_need_host(queue, to) && strided_rect_axes(&steps[TO]) == steps[TO].axes;
    yoke_status status = YOKE_OK;
    if (*queued) {
        strided_copy(&steps[FROM], slot.piece->host, host);
        status = transfer_queue(work, queue, to, &steps[TO], slot.piece->memory);
    }
    if (*queued && !status)
        transfer_note(work, to->storage, to->span, bytes, NULL, queue->device, 0);
    staging_pool_give_back(slot);
    return status;
}

yoke_status transfer_by_relay(job *work, operand ends[2], const strided *copy) {
    const yoke_device *to = ends[TO].replica->device, *from = ends[FROM].replica->device;
    yoke_device *source_device = ends[FROM].storage->last_device;
    command self = {.kind = YOKE_RECORD_COPY,
                    .queue = work->queue,
                    .operands = ends,
                    .count = 2,
                    .block = copy,
                    .by_relay = true,
                    .replicates = ends[TO].storage == ends[FROM].storage};
    TRY(command_send(&self));
    ends[FROM].storage->last_device = source_device;
    if (to)
        ends[TO].storage->last_device = ends[TO].replica->device;
    uint64_t bytes = strided_bytes(copy);
    bool in_two_steps = to && from && !blocking_copy_is_direct(to, from, copy);
    if (in_two_steps)
        transfer_note(work, ends[FROM].storage, ends[FROM].span, bytes, from, NULL, 0);
    transfer_note(work, ends[TO].storage, ends[TO].span, bytes, in_two_steps ? NULL : from, to, 0);
    return YOKE_OK;
}
