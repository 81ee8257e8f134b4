/* Completion callbacks. A queue has a thread for them while it has any. */
#include "base/thread.h"
#include "queue/queue.h"

#include <stdlib.h>

typedef struct callback {
    struct callback *next;
    fence *fence;
    void (*done)(yoke_status status, void *user);
    void *user;
} callback;

static _Thread_local bool on_callback_thread;

static void run_first(yoke_queue *queue) {
    yoke_context *context = queue->base.context;
    callback *first = queue->callbacks;
    (void)fence_wait(first->fence, YOKE_FOREVER, false);
    yoke_status status = first->fence->failure ? error_restore(first->fence->failure) : YOKE_OK;
    fence_drop(first->fence);
    context_unlock(context);
    first->done(status, first->user);
    context_lock(context);
    queue->callbacks = first->next;
    queue->callbacks_done++;
    free(first);
    context_notify(context);
}

/* It counts as a loan, so that a callback may close the context while others still wait. */
static void *run_callbacks(void *data) {
    yoke_queue *queue = data;
    yoke_context *context = queue->base.context;
    on_callback_thread = true;
    context_lock(context);
    while (queue->callbacks)
        run_first(queue);
    context->device_users--;
    object_drop(&queue->base);
    bool last_out = context->emptied;
    context_unlock(context);
    if (last_out)
        context_shut_down(context);
    context_unreference(context);
    return NULL;
}

static yoke_status start_thread(yoke_queue *queue) {
    yoke_context *context = queue->base.context;
    pthread_t thread;
    TRY(thread_start(&thread, run_callbacks, queue));
    pthread_detach(thread);
    object_hold(&queue->base);
    context->references++;
    context->device_users++;
    return YOKE_OK;
}

static yoke_status add(yoke_queue *queue, callback wanted) {
    TRY(fence_create(queue, 0, &wanted.fence));
    callback *added = malloc(sizeof *added);
    yoke_status status = added ? YOKE_OK : error_host_memory();
    if (!status && !queue->callbacks)
        status = start_thread(queue);
    if (status) {
        fence_drop(wanted.fence);
        free(added);
        return status;
    }
    *added = wanted;
    *(queue->callbacks ? &queue->last_callback->next : &queue->callbacks) = added;
    queue->last_callback = added;
    queue->callbacks_added++;
    return YOKE_OK;
}

yoke_status yoke_queue_callback(yoke_queue *queue, void (*done)(yoke_status status, void *user),
                                void *user) {
    if (!done)
        return error_null("the callback");
    TRY(queue_enter(queue, __func__));
    return context_leave(queue->base.context, add(queue, (callback){.done = done, .user = user}));
}

void queue_await_callbacks(yoke_queue *queue) {
    uint64_t added = queue->callbacks_added;
    while (queue->callbacks_done < added && !on_callback_thread)
        context_await(queue->base.context);
}
