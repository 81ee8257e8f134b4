/* Blocking copies between places, made with the context unlocked. */
#include "memory/coherence.h"
#include "memory/heap.h"
#include "observe/observe.h"

void transfer_note(job *work, const storage *self, range span, const yoke_device *from,
                   const yoke_device *to, uint64_t started) {
    yoke_context *context = work->context;
    yoke_stats *stats = &context->stats;
    ++*(!from ? &stats->uploads : !to ? &stats->downloads : &stats->device_copies);
    *(!from ? &stats->upload_bytes
      : !to ? &stats->download_bytes
            : &stats->device_copy_bytes) += range_size(span);
    work->copies++;
    if (!context_has(context, OBSERVED))
        return;
    const char *stale =
        context_has(context, YOKE_MODE_MINIMIZE_COPIES) ? "stale there" : "minimize_copies is off";
    data_note data = {self->id, storage_name(self, work->name), span.begin, span.end, YOKE_READ};
    observe_copy(context, &(copy_note){.data = data,
                                       .from = from,
                                       .to = to,
                                       .user = work->user,
                                       .reason = work->reason ? work->reason : stale,
                                       .started_ns = started,
                                       .ended_ns = started ? clock_ns() : 0});
}

static uint32_t flags_for(const replica *on_device, range span, const void *host) {
    replica *own = on_device->storage->host;
    if (!own || host != own->host + span.begin)
        return 0;
    return replica_prepare_transfer(own, on_device->device, range_size(span));
}

static uint64_t begin(const job *work) {
    uint64_t started = context_has(work->context, OBSERVED) ? clock_ns() : 0;
    context_unlock(work->context);
    return started;
}

static yoke_status end(job *work, const replica *at, yoke_status status, const char *what) {
    context_lock(work->context);
    status = device_note(at->device, status);
    if (!status || status == YOKE_ERROR_DEVICE_LOST || status == YOKE_ERROR_UNSUPPORTED)
        return status;
    return error_wrap(status, "cannot copy '%s' %s %s: %s", storage_name(at->storage, work->name),
                      what, at->device->label, yoke_last_error());
}

yoke_status transfer_up(job *work, replica *to, range span, const void *host) {
    const yoke_device *device = to->device;
    TRY(error_restore(&device->lost));
    uint32_t flags = flags_for(to, span, host);
    uint64_t started = begin(work);
    yoke_status status = device->ops->upload(
        device->native, to->memory, span.begin - to->span.begin, host, range_size(span), flags);
    TRY(end(work, to, status, "to"));
    transfer_note(work, to->storage, span, NULL, device, started);
    return YOKE_OK;
}

yoke_status transfer_down(job *work, replica *from, range span, void *host) {
    const yoke_device *device = from->device;
    uint32_t flags = flags_for(from, span, host);
    uint64_t started = begin(work);
    yoke_status status = device->ops->download(
        device->native, host, from->memory, span.begin - from->span.begin, range_size(span), flags);
    TRY(end(work, from, status, "from"));
    transfer_note(work, from->storage, span, device, NULL, started);
    return YOKE_OK;
}

yoke_status transfer_across(job *work, replica *to, replica *from, range span) {
    const yoke_device *device = to->device;
    TRY(error_restore(&device->lost));
    uint64_t started = begin(work);
    yoke_status status = device->ops->peer_copy(
        device->native, to->memory, span.begin - to->span.begin, from->device->native, from->memory,
        span.begin - from->span.begin, range_size(span));
    /* Either device may be the lost one; a copy through the host finds out which. */
    TRY(end(work, to, status == YOKE_ERROR_DEVICE_LOST ? YOKE_ERROR_UNSUPPORTED : status, "to"));
    transfer_note(work, to->storage, span, from->device, device, started);
    return YOKE_OK;
}
