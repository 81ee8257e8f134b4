/* Makes one queue wait for the commands of another, through the plugin or else through the relay.
 * The queue remembers whose results it reads, so that a failure there reaches it too. */
#include "queue/batch.h"
#include "queue/relay.h"

#include <stdlib.h>

static void drop_dependency(dependency **link) {
    dependency *dropped = *link;
    *link = dropped->next;
    object_drop(&dropped->queue->base);
    free(dropped);
}

void queue_forget_dependencies(yoke_queue *queue) {
    while (queue->dependencies)
        drop_dependency(&queue->dependencies);
}

static yoke_status dependency_on(yoke_queue *queue, yoke_queue *other, dependency **found) {
    for (dependency **link = &queue->dependencies; *link;) {
        *found = *link;
        if ((*found)->queue == other)
            return YOKE_OK;
        if ((*found)->ordered <= (*found)->queue->completed)
            drop_dependency(link);
        else
            link = &(*found)->next;
    }
    *found = calloc(1, sizeof **found);
    if (!*found)
        return error_host_memory();
    object_hold(&other->base);
    (*found)->queue = other;
    (*found)->next = queue->dependencies;
    queue->dependencies = *found;
    return YOKE_OK;
}

static yoke_status wait_for_fence(yoke_queue *queue, point after, bool by_relay,
                                  uint64_t *covered) {
    fence *covering;
    batch_flush(queue);
    TRY(queue_fence_at(after, &covering));
    if (by_relay || !queue_follows_natively(queue, after.queue))
        TRY(relay_await(queue, covering));
    else
        TRY(device_note(queue->device,
                        queue->device->ops->queue_wait(queue->native, covering->native)));
    *covered = covering->sequence > *covered ? covering->sequence : *covered;
    return YOKE_OK;
}

yoke_status queue_follow(yoke_queue *queue, point after, unsigned how) {
    queue_poll(after.queue);
    if (after.sequence <= after.queue->completed)
        return YOKE_OK;
    dependency own = {0}, *known = &own;
    if (after.queue != queue)
        TRY(dependency_on(queue, after.queue, &known));
    if (known->ordered < after.sequence || how & FOLLOW_BY_RELAY)
        TRY(wait_for_fence(queue, after, how & FOLLOW_BY_RELAY, &known->ordered));
    if (how & FOLLOW_READS && known->read < after.sequence)
        known->read = after.sequence;
    return YOKE_OK;
}
