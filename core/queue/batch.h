/* Sends the launches of a loop as native graphs, which cost the driver far less than single
 * launches.
 *
 * A batched launch is checked, tracked and numbered like any other; only its way to the plugin
 * changes. A batch has `count` places, which the launches take in turn. Each launch is compared
 * with the one that had its place last time, and held back. When a chunk of places is full, its
 * graph is updated if anything differed, and sent. Anything else that uses the queue first sends
 * the held launches singly. So a wrong guess about the loop costs time, never a wrong result.
 *
 * Call these with the context locked; nothing here unlocks. */
#ifndef CORE_QUEUE_BATCH_H
#define CORE_QUEUE_BATCH_H

#include "queue/queue.h"

/* Launches per graph: enough to hide the gap between graphs, few enough to start the first soon. */
enum { BATCH_CHUNK = 128 };

typedef struct batch batch;

/* NULL where the queue's device has no graphs, or memory is short: launches then go singly. */
batch *batch_create(yoke_queue *queue, size_t count);
void batch_free(batch *self);
size_t batch_count(const batch *self);
/* Sends what it holds, and makes the next launch take the first place. */
void batch_rewind(batch *self);

/* Sends or holds the queue's next command. `self` may be NULL. */
yoke_status batch_launch(batch *self, yoke_queue *queue, const yoke_plugin_launch *launch);

/* Sends the launches that the queue holds. Their failure stays on the queue, and is returned. */
yoke_status batch_flush(yoke_queue *queue);
/* Forgets them, after a failure. */
void batch_discard(yoke_queue *queue);
/* Destroys the graphs that were given up and have now run. */
void batch_collect(yoke_queue *queue);

/* A copy with its arguments and their values, in one block to free. NULL if memory is short. */
yoke_plugin_launch *launch_copy(const yoke_plugin_launch *launch);

/* In cycle.c. Watches a compute bracket's launches, and gives a batch while they repeat. */
batch *cycle_watch(yoke_queue *queue, const yoke_plugin_launch *launch);
/* Whether the last launch that it watched got a batch. */
bool cycle_found(const yoke_queue *queue);
void cycle_free(yoke_queue *queue);

#endif
