#include "queue/relay.h"
#include "base/thread.h"
#include "queue/batch.h"

#include <stdlib.h>
#include <string.h>

#define ATTEMPTS 3

typedef enum entry_kind { LAUNCH, COPY, COPY_RECT, TRANSFER, FENCE, AWAIT } entry_kind;

typedef struct entry {
    struct entry *next;
    entry_kind kind;
    uint64_t sequence;          /* of a command */
    yoke_plugin_launch *launch; /* its own copy */
    place ends[2];
    strided copy;
    fence *fence; /* referenced */
    uint32_t fence_flags;
} entry;

typedef struct relay {
    yoke_queue *queue;
    entry *first, *last; /* the first stays here while it runs */
    pthread_t thread;
    pthread_cond_t wake;
    bool transferring, stray, stopping;
} relay;

static yoke_status send_product(yoke_queue *queue, const yoke_plugin_arg *args) {
    library_product product;
    memcpy(&product, args[3].value, sizeof product);
    yoke_plugin_matrix *const matrices[] = {&product.work.a, &product.work.b, &product.work.c};
    for (size_t i = 0; i < 3; i++) {
        matrices[i]->memory = args[i].memory;
        matrices[i]->offset += args[i].offset;
    }
    return product.library->multiply(queue->native, &product.work);
}

static yoke_status send_launch(yoke_queue *queue, const yoke_plugin_launch *launch) {
    if (launch->flags & LAUNCH_LIBRARY_PRODUCT)
        return send_product(queue, launch->args);
    const yoke_plugin_ops *ops = queue->device->ops;
    const yoke_plugin_arg *args = launch->args;
    return launch->kernel ? ops->launch(queue->native, launch)
                          : ops->fill(queue->native, args[0].memory, args[0].offset, args[0].length,
                                      args[1].value, args[1].length);
}

static yoke_status send_copy(yoke_queue *queue, const place ends[2], const strided *copy,
                             bool as_rect) {
    const yoke_plugin_ops *ops = queue->device->ops;
    yoke_plugin_rect rect = strided_rect(copy, ends[TO].memory, ends[FROM].memory);
    return as_rect ? ops->copy_rect(queue->native, &rect)
                   : ops->copy(queue->native, rect.to.memory, rect.to.offset, rect.from.memory,
                               rect.from.offset, rect.row_bytes);
}

static yoke_status transfer(relay *self, const entry *item) {
    yoke_context *context = self->queue->base.context;
    self->transferring = true;
    yoke_status status = blocking_copy(context, item->ends, &item->copy);
    context->stray_transfers -= self->stray;
    self->transferring = self->stray = false;
    /* blocking_copy has noted a lost device, which need not be this queue's. */
    return status == YOKE_ERROR_DEVICE_LOST ? YOKE_ERROR_DEVICE : status;
}

static yoke_status attempt(relay *self, const entry *item) {
    if (item->kind == LAUNCH)
        return send_launch(self->queue, item->launch);
    if (item->kind == TRANSFER)
        return transfer(self, item);
    return send_copy(self->queue, item->ends, &item->copy, item->kind == COPY_RECT);
}

/* A command that already counts as failed is left out: what it would read is not there. */
static void run_command(relay *self, const entry *item) {
    yoke_queue *queue = self->queue;
    for (int attempts = 1; item->sequence > queue->failed_through; attempts++) {
        yoke_status status = attempt(self, item);
        if (!status)
            return;
        if (status == YOKE_ERROR_DEVICE_LOST || attempts == ATTEMPTS) {
            if (item->sequence > queue->failed_through)
                queue_fail(queue, status);
            return;
        }
    }
}

static void start_gathered(yoke_queue *queue) {
    if (!queue->device->lost.status)
        (void)device_note(queue->device, queue->device->ops->flush(queue->native));
}

/* The queue's earlier commands run meanwhile, as the interior of a grid does beside its halo. */
static void await(yoke_queue *queue, fence *awaited) {
    if (awaited->queue != queue && !awaited->passed)
        start_gathered(queue);
    (void)fence_wait(awaited, YOKE_FOREVER, false);
}

static void run_entry(relay *self, const entry *item) {
    yoke_queue *queue = self->queue;
    if (queue->device->lost.status)
        return;
    if (item->kind == AWAIT)
        await(queue, item->fence);
    else if (item->kind == FENCE)
        (void)device_insist_on_fence(queue->device, queue->native, item->fence_flags,
                                     &item->fence->native);
    else
        run_command(self, item);
}

static void run_first(relay *self) {
    yoke_queue *queue = self->queue;
    entry *item = self->first;
    run_entry(self, item);
    self->first = item->next;
    queue->backlog--;
    if (!self->first && item->kind != FENCE)
        start_gathered(queue);
    if (item->fence)
        fence_drop(item->fence);
    free(item->launch);
    free(item);
    context_notify(queue->base.context);
}

static void *run_relay(void *data) {
    relay *self = data;
    yoke_context *context = self->queue->base.context;
    context_lock(context);
    while (self->first || !self->stopping) {
        if (self->first)
            run_first(self);
        else
            context_await_on(context, &self->wake, YOKE_FOREVER);
    }
    context_unlock(context);
    return NULL;
}

static yoke_status start(yoke_queue *queue) {
    relay *self = malloc(sizeof *self);
    if (!self)
        return error_host_memory();
    *self = (relay){.queue = queue, .wake = PTHREAD_COND_INITIALIZER};
    yoke_status status = thread_start(&self->thread, run_relay, self);
    if (status)
        free(self);
    else
        queue->relay = self;
    return status;
}

static yoke_status add(yoke_queue *queue, entry wanted, const yoke_plugin_launch *launch) {
    ASSERT_LOCKED(queue->base.context);
    TRY(batch_flush(queue));
    if (!queue->relay)
        TRY(start(queue));
    entry *item = malloc(sizeof *item);
    if (!item || (launch && !(wanted.launch = launch_copy(launch)))) {
        free(item);
        return error_host_memory();
    }
    *item = wanted;
    item->sequence = queue->submitted + 1;
    if (item->fence)
        item->fence->references++;
    relay *self = queue->relay;
    *(self->first ? &self->last->next : &self->first) = item;
    self->last = item;
    if (!queue->backlog++)
        pthread_cond_signal(&self->wake);
    return YOKE_OK;
}

yoke_status relay_launch(yoke_queue *queue, const yoke_plugin_launch *launch) {
    return queue->backlog ? add(queue, (entry){.kind = LAUNCH}, launch)
                          : send_launch(queue, launch);
}

static yoke_status add_copy(yoke_queue *queue, entry_kind kind, const place ends[2],
                            const strided *copy) {
    return add(queue, (entry){.kind = kind, .ends = {ends[TO], ends[FROM]}, .copy = *copy}, NULL);
}

yoke_status relay_copy(yoke_queue *queue, const place ends[2], const strided *copy, bool as_rect) {
    return queue->backlog ? add_copy(queue, as_rect ? COPY_RECT : COPY, ends, copy)
                          : send_copy(queue, ends, copy, as_rect);
}

yoke_status relay_fence(fence *made, uint32_t flags) {
    yoke_queue *queue = made->queue;
    if (queue->backlog)
        return add(queue, (entry){.kind = FENCE, .fence = made, .fence_flags = flags}, NULL);
    return queue->device->ops->fence_create(queue->native, flags, &made->native);
}

yoke_status relay_await(yoke_queue *queue, fence *awaited) {
    return add(queue, (entry){.kind = AWAIT, .fence = awaited}, NULL);
}

yoke_status relay_transfer(yoke_queue *queue, const place ends[2], const strided *copy) {
    return add_copy(queue, TRANSFER, ends, copy);
}

yoke_status relay_wait(yoke_queue *queue, size_t most, bool interruptible) {
    for (uint64_t checked = clock_ns(); queue->backlog > most;)
        TRY(context_await_until(queue->base.context, YOKE_FOREVER, interruptible, &checked));
    return YOKE_OK;
}

void relay_abandon(yoke_queue *queue) {
    if (!queue->relay || !queue->relay->transferring)
        return;
    queue->relay->stray = true;
    queue->base.context->stray_transfers++;
}

void relay_stop(yoke_queue *queue) {
    relay *self = queue->relay;
    if (!self)
        return;
    self->stopping = true;
    pthread_cond_signal(&self->wake);
    context_unlock(queue->base.context);
    pthread_join(self->thread, NULL);
    context_lock(queue->base.context);
    pthread_cond_destroy(&self->wake);
    free(self);
    queue->relay = NULL;
}
