#include "memory/readback.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "memory/send.h"
#include "queue/staging_pool.h"

enum { MOST_READBACKS = 8 };

typedef struct readback {
    operand source;
    strided steps[2]; /* into the staging memory, and out of it */
    staging_slot slot;
    point done;
    uint64_t uses, losses; /* of the storage and the context, once the download was queued */
} readback;

/* The queue that is still writing the source, if a download behind that command saves a wait. A
 * fence after the command would tell sooner, as later commands may take long. */
static yoke_queue *writing_queue(operand *source) {
    const storage *self = source->storage;
    point writer;
    if (self->locked_by || self->ended || master_applies(self) ||
        !(source->replica = coherence_device_holder(self, source->span)) ||
        !hazards_find_writer(source->replica, source->span, &writer))
        return NULL;
    yoke_queue *queue = writer.queue;
    bool fenced = queue->newest && queue->newest->sequence >= writer.sequence;
    bool suits = queue->device == source->replica->device && queue_takes_transfers(queue);
    return suits && !fenced && !hazards_need_host(queue, source) ? queue : NULL;
}

/* Leaves `slot.piece` NULL if the block is not one to read back. */
static yoke_status start(readback *self, const job *work, operand source, const strided *block) {
    self->slot.piece = NULL;
    self->source = source;
    self->source.access = YOKE_READ;
    uint64_t bytes = strided_bytes(block);
    yoke_queue *queue = bytes < QUEUED_TRANSFER_BYTES ? writing_queue(&self->source) : NULL;
    if (!queue || blocking_is_too_fine(queue->device, block, FROM))
        return YOKE_OK;
    staging_slot slot;
    object_hold(&queue->base);
    bool taken = staging_pool_take(queue->device, queue, bytes, &slot);
    object_drop(&queue->base); /* a slot holds it too */
    if (!taken)
        return YOKE_OK;
    self->slot = slot;
    strided_by_way_of(block, slot.offset, self->steps);
    const strided *download = &self->steps[FROM];
    if (writing_queue(&self->source) != queue || strided_rect_axes(download) < download->axes) {
        staging_pool_give_back(slot);
        self->slot.piece = NULL;
        return YOKE_OK;
    }
    self->source.memory = self->source.replica->memory;
    TRY(transfer_queue(work, queue, &self->source, download, slot.piece->memory));
    self->done = (point){queue, queue->submitted};
    self->uses = source.storage->uses;
    self->losses = work->context->memory->losses;
    return YOKE_OK;
}

/* With the storage locked: whether the staging memory has the source's present bytes. */
static bool arrived(const readback *self) {
    const storage *data = self->source.storage;
    return self->slot.piece && data->uses == self->uses && !master_applies(data) && !data->ended &&
           data->context->memory->losses == self->losses;
}

static void deliver(const readback *self, job *work, void *to) {
    strided_copy(&self->steps[TO], to, self->slot.piece->host);
    work->name = self->source.name;
    transfer_note(work, self->source.storage, self->source.span, strided_bytes(&self->steps[TO]),
                  self->done.queue->device, NULL, 0);
}

static yoke_status deliver_to_host_replica(const readback *self, job *work) {
    storage *data = self->source.storage;
    range span = self->source.span;
    if (!arrived(self))
        return YOKE_OK;
    TRY(heap_ensure_host(work, data));
    if (!arrived(self) || ranges_cover(&data->host->valid, span) ||
        !hazards_clear(data->host, span, YOKE_WRITE))
        return YOKE_OK;
    deliver(self, work, data->host->host);
    return coherence_mark_valid(data->host, span);
}

/* The last download is waited for first, so that one fence covers a queue's downloads. */
static yoke_status wait_and_lock(job *work, const readback *reads, size_t started,
                                 const operand *operands, size_t count) {
    for (const readback *each = reads + started; each-- > reads;)
        if (each->slot.piece)
            TRY(queue_wait(each->done, true));
    for (size_t i = 0; i < count; i++)
        TRY(hazards_wait_for_writers(operands[i].storage, operands[i].span));
    job_lock_operands(work, operands, count);
    return YOKE_OK;
}

static bool is_repeated(const operand *operands, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (operands[i].storage == operands[index].storage)
            return true;
    return false;
}

yoke_status readback_and_lock(job *work, const operand *operands, size_t count) {
    readback reads[MOST_READBACKS];
    size_t started = 0;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < count && started < MOST_READBACKS && !status; i++) {
        range span = operands[i].span;
        strided all = strided_run(span.begin, span.begin, range_size(span));
        if (!all.run || is_repeated(operands, i))
            continue;
        status = start(&reads[started], work, operands[i], &all);
        started += reads[started].slot.piece != NULL;
    }
    if (!status)
        status = wait_and_lock(work, reads, started, operands, count);
    for (size_t i = 0; i < started; i++) {
        if (!status)
            status = deliver_to_host_replica(&reads[i], work);
        staging_pool_give_back(reads[i].slot);
    }
    return status;
}

yoke_status readback_block_and_lock(job *work, storage *self, const strided *block, void *to,
                                    bool *done) {
    readback read;
    operand source = {.storage = self, .span = strided_bounds(block, FROM)};
    yoke_status status = start(&read, work, source, block);
    if (!status)
        status = wait_and_lock(work, &read, 1, &source, 1);
    if (!status)
        status = storage_check(self, source.span, YOKE_READ, NULL);
    *done = !status && arrived(&read);
    if (*done)
        deliver(&read, work, to);
    if (read.slot.piece)
        staging_pool_give_back(read.slot);
    return status;
}
