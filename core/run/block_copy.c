/* Runs a strided copy between two storages, moving only the block's own bytes.
 *
 * If the queue's device has both ends, the copy is one command for each rectangle. If the ends are
 * in different places and still in use, the queue's relay makes it. Otherwise the caller reads the
 * block and writes it. */
#include "memory/block.h"
#include "memory/coherence.h"
#include "memory/hazard.h"
#include "queue/relay.h"
#include "run/command.h"

#include <stdlib.h>

/* How many bytes of the range the replica could get only from another device or the host. */
static uint64_t bytes_from_afar(const replica *where, range span) {
    const storage *data = where->storage;
    uint64_t bytes = 0;
    for (range gap, near; ranges_gap(&where->valid, span, &gap); span.begin = gap.end) {
        uint64_t found = 0;
        for (range rest = gap; ranges_first(&data->zeros, rest, &near, NULL); rest.begin = near.end)
            found += range_size(near);
        for (const replica *each = data->replicas; each; each = each->next)
            for (range rest = gap;
                 each->device == where->device && ranges_first(&each->valid, rest, &near, NULL);
                 rest.begin = near.end)
                found += range_size(near);
        bytes += found < range_size(gap) ? range_size(gap) - found : 0;
    }
    return bytes;
}

/* A replica for one end of the copy, gaps and all, that lacks fewer bytes than the block has. One
 * that the queue's device can use comes first, and with `must_use` no other will do. */
static replica *find_holder(const command *self, const operand *use, bool must_use) {
    const yoke_device *device = self->queue->device;
    replica *found = NULL;
    for (replica *each = use->storage->replicas; each; each = each->next) {
        if (!range_contains(each->span, use->span) ||
            (use->access & YOKE_READ &&
             bytes_from_afar(each, use->span) >= strided_bytes(self->block)))
            continue;
        if (each->device ? each->device == device
                         : device->info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY)
            return each;
        found = each;
    }
    return must_use ? NULL : found;
}

static bool is_at_hand(const command *self, const operand *use) {
    return !(use->access & YOKE_READ) || ranges_cover(&use->storage->zeros, use->span) ||
           find_holder(self, use, true);
}

static yoke_status run_rect(const strided *rect, void *data) {
    command part = *(const command *)data;
    operand ends[] = {part.operands[TO], part.operands[FROM]};
    for (copy_end end = TO; end <= FROM; end++)
        ends[end].span = strided_bounds(rect, end);
    part.operands = ends;
    part.block = rect;
    return command_run_on_device(&part);
}

/* Leaves the copy to the relay if it would have to wait for a command; `queued` tells. */
static yoke_status try_relay(const command *self, job *work, bool *queued) {
    operand *ends = self->operands;
    bool must_wait = false;
    job_lock_operands(work, ends, 2);
    EACH_OPERAND (use, self) {
        TRY(storage_check(use->storage, use->span, use->access, NULL));
        use->replica = find_holder(self, use, false);
        if (!use->replica || master_applies(use->storage) ||
            blocking_is_too_fine(use->replica->device, self->block, use == ends ? TO : FROM))
            return YOKE_OK;
        use->replica->needed = true;
        if (use->access & YOKE_READ)
            TRY(coherence_fetch(work, use->replica, use->span));
        must_wait |= !hazards_clear(use->replica, use->span, use->access);
    }
    EACH_OPERAND (use, self) {
        if (use->access & YOKE_READ && !ranges_cover(&use->replica->valid, use->span))
            return YOKE_OK;
    }
    *queued = must_wait && (ends[TO].replica->device || ends[FROM].replica->device) &&
              queue_takes_transfers(self->queue);
    return *queued ? transfer_by_relay(work, ends, self->block) : YOKE_OK;
}

static yoke_status copy_block_through_host(const command *self) {
    strided steps[2];
    strided_by_way_of(self->block, 0, steps);
    void *packed = malloc(strided_bytes(self->block));
    if (!packed)
        return error_host_memory();
    yoke_status status = block_read(self->operands[FROM].storage, steps[FROM], packed, self->name);
    if (!status)
        status = block_write(self->operands[TO].storage, steps[TO], packed, self->name);
    free(packed);
    return status;
}

yoke_status command_run_block_copy(command *self) {
    yoke_queue *queue = self->queue;
    const yoke_device *device = queue->device;
    uint32_t axes = strided_rect_axes(self->block);
    if (axes && device_queues_transfers(device) && !device->lost.status &&
        !blocking_is_too_fine(device, self->block, TO) &&
        !blocking_is_too_fine(device, self->block, FROM) && is_at_hand(self, &self->operands[TO]) &&
        is_at_hand(self, &self->operands[FROM])) {
        yoke_status status = strided_each(self->block, axes, run_rect, self);
        if (status != YOKE_ERROR_DEVICE_MEMORY)
            return status;
    }
    if (queue->backlog > MOST_BACKLOG)
        TRY(relay_wait(queue, MOST_BACKLOG / 2, true));
    job work = {.context = queue->base.context,
                .user = self->name,
                .queue = queue,
                .reason = "a block is copied"};
    bool queued = false;
    yoke_status status = queue_takes_transfers(queue) ? try_relay(self, &work, &queued) : YOKE_OK;
    job_end(&work);
    return status || queued ? status : copy_block_through_host(self);
}
