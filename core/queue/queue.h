/* A queue runs commands in order on one device, and numbers them from 1. So a queue and a number, a
 * `point`, name a place in the work, and a queue's progress is one counter.
 *
 * Call these functions with the context locked. A wait unlocks meanwhile. It fails if it is
 * interrupted, or if it is interruptible and no fence can be made. A failure of the work itself is
 * not returned: it stays on its queue until queue_report. */
#ifndef CORE_QUEUE_QUEUE_H
#define CORE_QUEUE_QUEUE_H

#include "queue/fence.h"

/* How far into another queue's work this one has been made to wait. */
typedef struct dependency {
    struct dependency *next;
    yoke_queue *queue; /* held */
    uint64_t ordered;
    uint64_t read; /* up to here it also reads the results, and so shares a failure */
} dependency;

enum { RECENT_KERNELS = 4 };

typedef struct recent_kernel {
    const yoke_plugin_kernel *kernel;
    uint64_t sequence;
    char name[48];
} recent_kernel;

struct yoke_queue {
    object base;
    yoke_device *device;
    char label[72]; /* "cuda:0 queue 1" */
    list link;      /* in the context's queues */
    yoke_plugin_queue *native;
    uint64_t number; /* in the order of the context's queues */
    bool exposed;    /* the user has the native stream */
    bool borrowed;   /* and that stream is another library's */

    uint64_t submitted, completed;
    fence *oldest, *newest;
    size_t fence_count;
    dependency *dependencies;

    uint64_t failed_through; /* the commands up to here that had not ended count as failed */
    saved_error last_failure;
    bool failure_pending; /* no finish has reported it */
    bool failure_seen;    /* by any call */
    recent_kernel recent[RECENT_KERNELS];
    uint64_t forgotten; /* the last launch of a kernel that has left `recent` */

    struct batch *open_batch; /* the batch whose launches are numbered and not yet sent */
    struct cycle *cycle;
    size_t backlog; /* entries that wait for the relay */
    struct relay *relay;
    struct native_graph *retired; /* graphs to destroy once they have run */
    struct callback *callbacks, *last_callback;
    uint64_t callbacks_added, callbacks_done;
};

extern const object_class queue_class;

/* ---- queue.c ---- */

yoke_status queue_create(yoke_device *device, int priority, yoke_queue **queue);
/* Checks that the queue is open and belongs to the context. */
yoke_status queue_check(const yoke_queue *queue, const yoke_context *context);
/* Enters for a call that a recording forbids. */
yoke_status queue_enter(yoke_queue *queue, const char *call);
/* Whether transfers, and waits for other devices, may be queued on it. A profile times each
 * transfer on the host, and the user of an exposed stream counts on every command being there. */
static inline bool queue_takes_transfers(const yoke_queue *queue) {
    const yoke_context *context = queue->base.context;
    const yoke_mode blocking =
        YOKE_MODE_PROFILE | YOKE_MODE_SHOW_COMPUTE_MODEL | YOKE_MODE_SYNCHRONOUS;
    return device_queues_transfers(queue->device) && !queue->exposed && !queue->base.closed &&
           !queue->device->lost.status && context_has(context, YOKE_MODE_MINIMIZE_COPIES) &&
           !context_has(context, blocking);
}

/* Returns once the plugin has all of the queue's commands, and may unlock meanwhile. */
yoke_status queue_send_all(yoke_queue *queue, bool interruptible);
/* Orders it with the stream that other libraries use by default. It may unlock. */
yoke_status queue_order_with_default_stream(yoke_queue *queue, yoke_order order);
/* Waits for its commands, and gives the failure that it then holds. */
yoke_status queue_wait_and_report(yoke_queue *queue);
/* Waits for its commands and, if the user has its stream, for what they put there. */
yoke_status queue_drain(yoke_queue *queue, bool interruptible);

/* ---- follow.c ---- */

/* Whether the plugin can make `queue` wait for the commands of `other`. */
static inline bool queue_follows_natively(const yoke_queue *queue, const yoke_queue *other) {
    return queue->device == other->device && queue->device->ops->queue_wait && !queue->backlog &&
           !other->backlog;
}

/* Whether it can, or else the relay can. */
static inline bool queue_can_follow(const yoke_queue *queue, const yoke_queue *other) {
    return queue_follows_natively(queue, other) || queue_takes_transfers(queue);
}

enum {
    FOLLOW_READS = 1 << 0,   /* the later commands read the results, and so share a failure */
    FOLLOW_BY_RELAY = 1 << 1 /* the next one is the relay's transfer, which no driver holds back */
};
/* Makes later commands wait for `after`, on a queue that this one can follow. */
yoke_status queue_follow(yoke_queue *queue, point after, unsigned how);
void queue_forget_dependencies(yoke_queue *queue);

/* ---- all_queues.c ---- */

/* queue_send_all for each queue of a device. */
void queues_flush(yoke_device *device);
/* Whether any of them has a command that is not known to have ended. */
bool queues_busy(const yoke_device *device);
/* Calls `visit`, which may unlock, for each open queue or for those of one device, until it fails.
 */
yoke_status queues_visit(yoke_context *context, const yoke_device *only,
                         yoke_status (*visit)(yoke_queue *queue, const void *data),
                         const void *data);
/* Waits for every open queue, or for those of one device. */
yoke_status queues_wait(yoke_context *context, const yoke_device *only, bool interruptible);
/* The same for all, and for their callbacks. */
yoke_status queues_finish(yoke_context *context, bool interruptible);

/* ---- fence.c ---- */

/* The oldest fence that covers the point, made if need be. The queue holds the reference. */
yoke_status queue_fence_at(point at, fence **found);
/* Waits until the point has passed. The caller keeps its queue allocated. */
yoke_status queue_wait(point until, bool interruptible);
/* Retires the fences that have passed, if many are outstanding. It does not unlock. */
void queue_poll(yoke_queue *queue);
/* Finds out how far the queue has come, without waiting. It does not unlock. */
void queue_catch_up(yoke_queue *queue);
/* Retires every fence at once, for a lost device. */
void queue_abandon(yoke_queue *queue);

/* ---- failure.c ---- */

/* Notes the kernel of the command just numbered. */
void queue_remember(yoke_queue *queue, const yoke_plugin_kernel *kernel, const char *name);
/* No launch of the kernel on this queue has a higher number. */
uint64_t queue_last_launch(const yoke_queue *queue, const yoke_plugin_kernel *kernel);
/* The work that has not ended failed, for the reason in the thread's error: what it wrote is lost.
 */
void queue_fail(yoke_queue *queue, yoke_status status);
/* The same for a whole device, for good. */
void queues_lose_device(yoke_device *device);
/* Gives the failure that the queue holds, and clears it. */
yoke_status queue_report(yoke_queue *queue);
/* The first that any queue holds, or the first that no call has seen; clears them all. */
yoke_status queues_report(yoke_context *context, bool only_unseen);
/* A call is reporting the failure with this id, so closing need not. */
void queues_mark_seen(yoke_context *context, uint64_t failure);

/* ---- callback.c ---- */

/* Waits until the callbacks added so far have returned, unless a callback is the caller. */
void queue_await_callbacks(yoke_queue *queue);

#endif
