/* Making fences, and waiting for them: in order on each queue, so that no failure is missed. */
#include "base/thread.h"
#include "queue/batch.h"
#include "queue/relay.h"

#include <stdlib.h>

#define FENCES_BEFORE_POLLING 32

/* Stands in for a failure that there was no memory to copy. */
static saved_error some_failure = {.status = YOKE_ERROR_DEVICE, .message = "a command failed"};

typedef struct waiter {
    uint64_t deadline; /* by clock_ns; 0 only asks */
    bool interruptible;
} waiter;

static size_t count_dependencies(const yoke_queue *queue) {
    size_t count = 0;
    for (const dependency *each = queue->dependencies; each; each = each->next)
        count++;
    return count;
}

yoke_status fence_create(yoke_queue *queue, uint32_t flags, fence **made) {
    ASSERT_LOCKED(queue->base.context);
    yoke_device *device = queue->device;
    batch_flush(queue);
    TRY(error_restore(&device->lost));
    fence *self = calloc(1, sizeof *self + count_dependencies(queue) * sizeof *self->needs);
    if (!self)
        return error_host_memory();
    self->queue = queue;
    self->references = 2; /* the caller's, and the queue's until it has passed */
    yoke_status status = relay_fence(self, flags);
    if (status) {
        free(self);
        if (status == YOKE_ERROR_DEVICE_LOST)
            queue_fail(queue, status);
        return status;
    }
    for (const dependency *each = queue->dependencies; each; each = each->next) {
        if (each->read > each->queue->completed) {
            object_hold(&each->queue->base);
            self->needs[self->need_count++] = (point){each->queue, each->read};
        }
    }
    self->sequence = queue->submitted;
    object_hold(&queue->base);
    *(queue->newest ? &queue->newest->next : &queue->oldest) = self;
    queue->newest = self;
    queue->fence_count++;
    device->context->stats.fences++;
    *made = self;
    return YOKE_OK;
}

void fence_drop(fence *self) {
    if (--self->references)
        return;
    yoke_device *device = self->queue->device;
    if (self->native)
        device->ops->fence_destroy(device->native, self->native);
    for (size_t i = 0; i < self->need_count; i++)
        object_drop(&self->needs[i].queue->base);
    object_drop(&self->queue->base);
    if (self->failure != &some_failure)
        free(self->failure);
    free(self);
}

static void retire_oldest(yoke_queue *queue) {
    fence *self = queue->oldest;
    if (queue->failure_pending || queue->failed_through > queue->completed) {
        self->failure = malloc(sizeof *self->failure);
        if (self->failure)
            *self->failure = queue->last_failure;
        else
            self->failure = &some_failure;
    }
    self->passed = true;
    queue->completed = self->sequence;
    queue->oldest = self->next;
    if (!queue->oldest)
        queue->newest = NULL;
    queue->fence_count--;
    batch_collect(queue);
    fence_drop(self);
}

void queue_abandon(yoke_queue *queue) {
    while (queue->oldest)
        retire_oldest(queue);
    queue->completed = queue->submitted;
    batch_collect(queue);
}

/* A fence in a backlog has yet to reach the plugin. */
static yoke_status await_relay(const fence *self, const waiter *how) {
    for (uint64_t checked = self->native ? 0 : clock_ns(); !self->native && !self->passed;) {
        if (how->deadline <= clock_ns())
            return YOKE_ERROR_TIMEOUT;
        TRY(context_await_until(self->queue->base.context, how->deadline, how->interruptible,
                                &checked));
    }
    return YOKE_OK;
}

/* The plugin's answer, or why the wait ended without one. */
static yoke_status ask_plugin(fence *self, const waiter *how) {
    yoke_device *device = self->queue->device;
    yoke_context *context = device->context;
    TRY(await_relay(self, how));
    if (self->passed)
        return YOKE_OK;
    if (!how->deadline)
        return device->ops->fence_wait(device->native, self->native, 0);
    for (;;) {
        uint64_t left = YOKE_FOREVER;
        if (how->deadline != YOKE_FOREVER) {
            uint64_t now = clock_ns();
            left = how->deadline > now ? how->deadline - now : 0;
        }
        bool sliced = how->interruptible && context->interrupt && left > INTERRUPT_PERIOD_NS;
        context_unlock(context);
        yoke_status status = device->ops->fence_wait(device->native, self->native,
                                                     sliced ? INTERRUPT_PERIOD_NS : left);
        context_lock(context);
        if (status != YOKE_ERROR_TIMEOUT || self->passed || (!sliced && left != YOKE_FOREVER))
            return status;
        if (sliced)
            TRY(context_check_interrupt(context));
    }
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not count a fence's references. */
/* Work that read another queue's results has succeeded only once that work has. Each step of the
 * recursion goes to an older fence. */
static yoke_status pass_oldest(yoke_queue *queue, const waiter *how) {
    fence *self = queue->oldest;
    self->references++;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < self->need_count; i++)
        while (!status && self->needs[i].queue->completed < self->needs[i].sequence)
            status = pass_oldest(self->needs[i].queue, how);
    if (!status && !self->passed)
        status = ask_plugin(self, how);
    bool ended = status != YOKE_ERROR_TIMEOUT && status != YOKE_ERROR_INTERRUPTED;
    if (ended && !self->passed) {
        bool known =
            queue->failed_through > queue->completed && self->sequence <= queue->failed_through;
        if (status == YOKE_ERROR_DEVICE_LOST || (status && !known))
            queue_fail(queue, status);
        if (!self->passed)
            retire_oldest(queue);
    }
    status = self->passed ? YOKE_OK : status;
    fence_drop(self);
    return status;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

yoke_status fence_wait(fence *self, uint64_t timeout_ns, bool interruptible) {
    waiter how = {timeout_ns ? deadline_after(timeout_ns) : 0, interruptible};
    yoke_status status = YOKE_OK;
    self->references++; /* its owner may drop it while the context is unlocked */
    while (!self->passed && !status)
        status = pass_oldest(self->queue, &how);
    fence_drop(self);
    return status;
}

yoke_status queue_fence_at(point at, fence **found) {
    yoke_queue *queue = at.queue;
    if (!queue->newest || queue->newest->sequence < at.sequence) {
        TRY(fence_create(queue, 0, found));
        (*found)->references--;
        return YOKE_OK;
    }
    *found = queue->newest;
    for (fence *each = queue->oldest; each && (*found)->sequence > at.sequence; each = each->next) {
        if (each->sequence >= at.sequence) {
            *found = each;
            break;
        }
    }
    return YOKE_OK;
}

yoke_status queue_wait(point until, bool interruptible) {
    ASSERT_MAY_UNLOCK(until.queue->base.context);
    yoke_queue *queue = until.queue;
    waiter how = {YOKE_FOREVER, interruptible};
    unsigned attempts = 0;
    while (queue->completed < until.sequence) {
        fence *covering;
        yoke_status status = queue_fence_at(until, &covering);
        if (queue->oldest) { /* after a failure too: passing an older one may make room */
            TRY(pass_oldest(queue, &how));
        } else if (!device_retry_fence(queue->device, &attempts) && !queue->device->lost.status) {
            if (interruptible)
                return error_wrap(status, "cannot wait for %s: %s", queue->label,
                                  yoke_last_error());
            queues_lose_device(queue->device); /* the caller must free what the work uses */
        }
    }
    return YOKE_OK;
}

static void pass_ended(yoke_queue *queue) {
    const waiter ask = {0, false};
    while (queue->oldest && pass_oldest(queue, &ask) == YOKE_OK) {
    }
}

void queue_poll(yoke_queue *queue) {
    if (queue->fence_count >= FENCES_BEFORE_POLLING)
        pass_ended(queue);
}

void queue_catch_up(yoke_queue *queue) {
    fence *made;
    if (!queue->oldest && queue->completed < queue->submitted)
        (void)queue_fence_at((point){queue, queue->submitted}, &made);
    pass_ended(queue);
}
