/* Staging memory: host memory that a device's queues can copy to and from.
 *
 * A queued transfer goes through it, so the user's own memory is never in use once a call has
 * returned. Each device keeps a few pieces, and hands each out in slots until it is full. It is
 * used again from its start once the commands on it have ended.
 * Call these with the context locked. */
#ifndef CORE_QUEUE_STAGING_POOL_H
#define CORE_QUEUE_STAGING_POOL_H

#include "queue/queue.h"

#define STAGING_BYTES ((uint64_t)1 << 20)

typedef struct staging_piece {
    struct staging_piece *next;
    yoke_plugin_memory *memory;
    char *host;
    uint64_t used;
    size_t takers;                /* of slots that have not been given back */
    point last;                   /* the last command on it; its queue is held, or NULL */
    yoke_plugin_queue *own_queue; /* for blocking transfers; made on first use */
} staging_piece;

typedef struct staging_slot {
    staging_piece *piece;
    uint64_t offset;
} staging_slot;

/* Takes room for commands on `queue`. With a NULL queue it takes a whole piece, for a blocking
 * transfer. False if there is none to be had. It may unlock. */
bool staging_pool_take(yoke_device *device, yoke_queue *queue, uint64_t bytes, staging_slot *slot);
/* The slot stays in use until the commands that are now on its queue have ended. */
void staging_pool_give_back(staging_slot slot);
/* Before the device closes. It unlocks meanwhile. */
void staging_pool_free(yoke_device *device);

#endif
