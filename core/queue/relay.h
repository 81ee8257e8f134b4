/* Lets a queue wait for another device while its caller goes on.
 *
 * No driver can make a queue wait for another driver's fence, so the host must. A queue that needs
 * such a wait gets a backlog, and a thread, the relay, that works through it in order. Later
 * commands are checked, tracked and numbered as usual, but join the backlog in place of going to
 * the plugin. Once the backlog is empty they go straight to the plugin again.
 *
 * The caller of a command in a backlog has gone, so the relay tries a refused command again, and
 * then treats it as one that failed while running.
 * Call these with the context locked. Only relay_wait and relay_stop unlock. */
#ifndef CORE_QUEUE_RELAY_H
#define CORE_QUEUE_RELAY_H

#include "queue/blocking.h"
#include "queue/queue.h"

/* A launch waits for room when its queue's backlog is longer. */
enum { MOST_BACKLOG = 1024 };

/* A flag of the core's own in a launch that has no kernel. Its arguments are the three matrices,
 * and then a library_product. */
#define LAUNCH_LIBRARY_PRODUCT ((uint64_t)1 << 63)
typedef struct library_product {
    const yoke_matmul_extension *library;
    yoke_plugin_matmul work;
} library_product;

/* These three give a command to the plugin, or add it to the backlog if there is one. */

/* A launch with no kernel is a fill, as in a graph, or a library_product. */
yoke_status relay_launch(yoke_queue *queue, const yoke_plugin_launch *launch);
/* Within the queue's device. A strided copy, or one with staging memory, goes as a rectangle. */
yoke_status relay_copy(yoke_queue *queue, const place ends[2], const strided *copy, bool as_rect);
/* Sets the fence's `native`. */
yoke_status relay_fence(fence *made, uint32_t flags);

/* These two start a backlog if there is none. */

/* Later commands wait until the fence has passed. It may be of any queue, this one too. */
yoke_status relay_await(yoke_queue *queue, fence *awaited);
/* A blocking_copy. It waits for no command, so put a relay_await before it for each conflict. */
yoke_status relay_transfer(yoke_queue *queue, const place ends[2], const strided *copy);

/* Waits until the backlog has `most` entries or fewer. The caller holds the queue. */
yoke_status relay_wait(yoke_queue *queue, size_t most, bool interruptible);
/* The queue's device is lost, so its commands count as ended: a transfer that is still running is
 * added to the context's `stray_transfers`. */
void relay_abandon(yoke_queue *queue);
/* Ends the thread, once the backlog is empty. */
void relay_stop(yoke_queue *queue);

#endif
