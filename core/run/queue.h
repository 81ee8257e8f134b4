/* Queues number their commands from 1, so that (queue, sequence) names a point in the work.
 * Call it all with the context locked. */
#ifndef CORE_RUN_QUEUE_H
#define CORE_RUN_QUEUE_H

#include "run/fence.h"

struct yoke_queue {
    object base;
    yoke_device *device;
    char label[72]; /* "cuda:0 queue 1" */
    list link;      /* in the context's queues */
    yoke_plugin_queue *native;
    bool exposed; /* the user has the native stream */

    uint64_t submitted, completed;
    fence *oldest, *newest;
    size_t fence_count;
    struct dependency *dependencies; /* on other queues, oldest first */
    uint64_t failed_through; /* the commands up to here that had not ended count as failed */
    saved_error last_failure;
    bool failure_pending;  /* no finish has reported it */
    bool failure_seen;     /* by any call */
    const char *recent[4]; /* the names of the last kernels, for a failure's message */

    struct batch *holding; /* the batch whose launches are numbered and not yet sent */
    struct repeats *repeats;
    struct callbacks *callbacks;
};

extern const object_class queue_class;

/* Enters for a call that a recording forbids. */
yoke_status queue_enter(yoke_queue *queue, const char *call);

/* Waits for every open queue. As fence_wait: failures stay on their queues. */
yoke_status queues_wait(yoke_context *context, const yoke_device *only, bool interruptible);

#endif
