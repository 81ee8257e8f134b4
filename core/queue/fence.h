/* A fence is a driver's event that passes when the commands before it have ended. It is the only
 * way to learn a queue's progress, and is made only when someone must wait. Call these with the
 * context locked. */
#ifndef CORE_QUEUE_FENCE_H
#define CORE_QUEUE_FENCE_H

#include "queue/device.h"

/* The end of a queue's command. */
typedef struct point {
    yoke_queue *queue;
    uint64_t sequence;
} point;

typedef struct fence {
    struct fence *next; /* among its queue's that have not passed, oldest first */
    size_t references;
    yoke_queue *queue; /* held */
    yoke_plugin_fence *native;
    uint64_t sequence; /* of the last command before it */
    bool passed;
    saved_error *failure; /* once it has passed: of the work before it, or NULL */
    size_t need_count;
    point needs[]; /* the work of other queues whose results the commands before it read */
} fence;

/* A fence after all that is queued so far, with a reference for the caller. */
yoke_status fence_create(yoke_queue *queue, uint32_t flags, fence **made);
/* Every reference must be dropped by the time that the context's devices close. */
void fence_drop(fence *self);

/* Waits until it has passed, well or badly; unlocks meanwhile unless the timeout is 0. It fails
 * only with YOKE_ERROR_TIMEOUT or, if `interruptible`, YOKE_ERROR_INTERRUPTED. */
yoke_status fence_wait(fence *self, uint64_t timeout_ns, bool interruptible);

#endif
