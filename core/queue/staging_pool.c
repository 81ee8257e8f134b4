#include "queue/staging_pool.h"

#include <stdlib.h>

/* For queued transfers. While these are full, transfers block. */
#define MOST_PIECES 4
#define SLOT_ALIGNMENT 256

static void forget_commands(staging_piece *piece) {
    if (piece->last.queue)
        object_drop(&piece->last.queue->base);
    piece->last = (point){0};
    piece->used = 0;
}

static bool has_room(staging_piece *piece, const yoke_queue *queue, uint64_t bytes) {
    const yoke_queue *user = piece->last.queue;
    if (!piece->takers && (!user || piece->last.sequence <= user->completed))
        forget_commands(piece);
    return !piece->used || (user == queue && bytes <= STAGING_BYTES - piece->used);
}

/* Counts the pieces that it passes over. */
static staging_piece *find_room(const yoke_device *device, const yoke_queue *queue, uint64_t bytes,
                                size_t *count) {
    staging_piece *piece = device->staging;
    for (*count = 0; piece && !has_room(piece, queue, bytes); piece = piece->next)
        ++*count;
    return piece;
}

static staging_piece *add_piece(yoke_device *device) {
    staging_piece *piece = calloc(1, sizeof *piece);
    if (!piece)
        return NULL;
    void *host = NULL;
    context_unlock(device->context);
    yoke_status status =
        device->ops->staging_create(device->native, STAGING_BYTES, &piece->memory, &host);
    context_lock(device->context);
    if (device_note(device, status)) {
        free(piece);
        return NULL;
    }
    piece->host = host;
    piece->next = device->staging;
    device->staging = piece;
    return piece;
}

bool staging_pool_take(yoke_device *device, yoke_queue *queue, uint64_t bytes, staging_slot *slot) {
    ASSERT_MAY_UNLOCK(device->context);
    if (!device_queues_transfers(device) || device->lost.status)
        return false;
    bytes = queue ? (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT : STAGING_BYTES;
    size_t count;
    staging_piece *piece = find_room(device, queue, bytes, &count);
    if (!piece && queue && count >= MOST_PIECES) {
        queue_catch_up(queue);
        piece = find_room(device, queue, bytes, &count);
    }
    if (!piece && (!queue || count < MOST_PIECES))
        piece = add_piece(device);
    if (!piece)
        return false;
    if (queue && !piece->last.queue) {
        object_hold(&queue->base);
        piece->last.queue = queue;
    }
    *slot = (staging_slot){piece, piece->used};
    piece->used += bytes;
    piece->takers++;
    return true;
}

void staging_pool_give_back(staging_slot slot) {
    slot.piece->takers--;
    if (slot.piece->last.queue)
        slot.piece->last.sequence = slot.piece->last.queue->submitted;
}

void staging_pool_free(yoke_device *device) {
    for (staging_piece *piece; (piece = device->staging); free(piece)) {
        device->staging = piece->next;
        forget_commands(piece);
        if (piece->own_queue)
            device->ops->queue_destroy(device->native, piece->own_queue);
        context_unlock(device->context);
        device->ops->memory_destroy(device->native, piece->memory);
        context_lock(device->context);
    }
}
