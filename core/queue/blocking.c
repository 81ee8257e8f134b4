#include "queue/blocking.h"
#include "queue/staging_pool.h"

#include <stdlib.h>

/* A copy between two devices goes through the host in parts of this size. */
#define BOUNCE_BYTES ((uint64_t)16 << 20)

/* A step costs about a microsecond, in which a plain transfer moves this much or more. */
#define BYTES_PER_STEP 4096
#define FEW_STEPS 1024

bool blocking_is_too_fine(const yoke_device *device, const strided *copy, copy_end end) {
    if (!device || !copy->axes)
        return false;
    strided ordered = *copy, halves[2];
    strided_simplify(&ordered, end);
    strided_by_way_of(&ordered, 0, halves);
    const strided *own = &halves[end];
    bool has_rects =
        device_queues_transfers(device) && !(device->info.flags & YOKE_DEVICE_SLOW_ROWS);
    uint64_t steps = 1;
    for (uint32_t axis = has_rects ? strided_rect_axes(own) : 0; axis < own->axes; axis++)
        steps *= own->shape[own->axes - 1 - axis];
    return steps > FEW_STEPS && range_size(strided_bounds(copy, end)) / steps < BYTES_PER_STEP;
}

/* A copy between the host and one device. */
typedef struct transfer {
    yoke_device *device;
    copy_end device_end;
    const place *ends;
    staging_piece *piece;
} transfer;

static yoke_status move_run(const strided *run, void *data) {
    const transfer *self = data;
    yoke_device *device = self->device;
    const place *to = &self->ends[TO], *from = &self->ends[FROM];
    TRY(error_restore(&device->lost));
    context_unlock(device->context);
    yoke_status status =
        to->device ? device->ops->upload(device->native, to->memory, run->start[TO],
                                         from->host + run->start[FROM], run->run, from->flags)
                   : device->ops->download(device->native, to->host + run->start[TO], from->memory,
                                           run->start[FROM], run->run, to->flags);
    context_lock(device->context);
    return device_note(device, status);
}

static yoke_status queue_rect(const strided *part, void *data) {
    const transfer *self = data;
    yoke_plugin_memory *memory[2] = {self->piece->memory, self->piece->memory};
    memory[self->device_end] = self->ends[self->device_end].memory;
    yoke_plugin_rect rect = strided_rect(part, memory[TO], memory[FROM]);
    return self->device->ops->copy_rect(self->piece->own_queue, &rect);
}

/* Queues the rectangles on the staging memory's own queue, and waits for all that were queued. */
static yoke_status move_rects(transfer *self, const strided *copy) {
    yoke_device *device = self->device;
    staging_piece *piece = self->piece;
    TRY(error_restore(&device->lost));
    if (!piece->own_queue)
        TRY(device_note(device, device->ops->queue_create(device->native, 0, &piece->own_queue)));
    saved_error failure = {0};
    error_save(&failure,
               device_note(device, strided_each(copy, strided_rect_axes(copy), queue_rect, self)));
    yoke_plugin_fence *after;
    TRY(device_insist_on_fence(device, piece->own_queue, 0, &after));
    context_unlock(device->context);
    yoke_status status = device->ops->fence_wait(device->native, after, YOKE_FOREVER);
    context_lock(device->context);
    error_save(&failure, device_note(device, status));
    device->ops->fence_destroy(device->native, after);
    return error_restore(&failure);
}

static void copy_on_host(yoke_context *context, const strided *copy, char *to, const char *from) {
    context_unlock(context);
    strided_copy(copy, to, from);
    context_lock(context);
}

/* The runs cross in the device's order and without gaps; the host rearranges them. Without staging
 * memory, each run on the device takes a call of its own. */
static yoke_status move_in_order(transfer *self, const strided *copy, char *packed) {
    if (strided_bytes(copy) > STAGING_BYTES) {
        strided halves[2];
        strided_halve(copy, halves);
        TRY(move_in_order(self, &halves[0], packed));
        return move_in_order(self, &halves[1], packed);
    }
    yoke_context *context = self->device->context;
    copy_end end = self->device_end;
    strided steps[2];
    strided_by_way_of(copy, 0, steps);
    place ends[2] = {{.host = packed}, {.host = packed}};
    ends[end] = self->ends[end];
    transfer crossing = {self->device, end, ends, self->piece};
    if (end == TO)
        copy_on_host(context, &steps[FROM], packed, self->ends[FROM].host);
    TRY(self->piece ? move_rects(&crossing, &steps[end])
                    : strided_each(&steps[end], 0, move_run, &crossing));
    if (end == FROM)
        copy_on_host(context, &steps[TO], self->ends[TO].host, packed);
    return YOKE_OK;
}

/* The device is at `end`. */
static yoke_status copy_with_host(const place ends[2], copy_end end, strided copy) {
    transfer self = {ends[end].device, end, ends, NULL};
    strided_simplify(&copy, end);
    if (copy.run >= STAGING_BYTES || !copy.axes)
        return strided_each(&copy, 0, move_run, &self);
    staging_slot slot;
    if (staging_pool_take(self.device, NULL, STAGING_BYTES, &slot)) {
        self.piece = slot.piece;
        yoke_status status = move_in_order(&self, &copy, slot.piece->host);
        staging_pool_give_back(slot);
        return status;
    }
    char *packed = malloc(STAGING_BYTES);
    yoke_status status = packed ? move_in_order(&self, &copy, packed) : error_host_memory();
    free(packed);
    return status;
}

static yoke_status copy_through_host(const place ends[2], const strided *copy, char *bounce) {
    strided parts[2];
    if (strided_bytes(copy) > BOUNCE_BYTES) {
        strided_halve(copy, parts);
        TRY(copy_through_host(ends, &parts[0], bounce));
        return copy_through_host(ends, &parts[1], bounce);
    }
    strided_by_way_of(copy, 0, parts);
    TRY(copy_with_host((place[]){{.host = bounce}, ends[FROM]}, FROM, parts[FROM]));
    return copy_with_host((place[]){ends[TO], {.host = bounce}}, TO, parts[TO]);
}

yoke_status blocking_copy_directly(const place ends[2], const strided *copy) {
    yoke_device *to = ends[TO].device, *from = ends[FROM].device;
    if (!blocking_copy_is_direct(to, from, copy) || to->lost.status || from->lost.status)
        return YOKE_ERROR_UNSUPPORTED;
    context_unlock(to->context);
    yoke_status status =
        to->ops->peer_copy(to->native, ends[TO].memory, copy->start[TO], from->native,
                           ends[FROM].memory, copy->start[FROM], copy->run);
    context_lock(to->context);
    /* Either device may be the lost one; a copy through the host finds out which. */
    return status == YOKE_ERROR_DEVICE_LOST ? YOKE_ERROR_UNSUPPORTED : status;
}

yoke_status blocking_copy(yoke_context *context, const place ends[2], const strided *copy) {
    ASSERT_MAY_UNLOCK(context);
    if (!ends[TO].device && !ends[FROM].device) {
        copy_on_host(context, copy, ends[TO].host, ends[FROM].host);
        return YOKE_OK;
    }
    if (!ends[TO].device)
        return copy_with_host(ends, FROM, *copy);
    if (!ends[FROM].device)
        return copy_with_host(ends, TO, *copy);
    yoke_status status = blocking_copy_directly(ends, copy);
    if (status != YOKE_ERROR_UNSUPPORTED)
        return status;
    uint64_t bytes = strided_bytes(copy);
    char *bounce = malloc(bytes < BOUNCE_BYTES ? bytes : BOUNCE_BYTES);
    status = bounce ? copy_through_host(ends, copy, bounce) : error_host_memory();
    free(bounce);
    return status;
}
