/* The device's workers. Each takes some units of the command at the head of a queue, runs them with
 * the device unlocked, and comes back for more. Units go out in order, so a block that waits for an
 * earlier one always sees it end. */
#include "launch.h"

#include <fenv.h>

/* Commands in a queue that make the caller wait for room. */
enum { FULL = 32768 };

void fence_drop(yoke_plugin_fence *fence) {
    if (--fence->references == 0)
        free(fence);
}

static void pass_fence(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    fence->passed = true;
    fence->time = clock_ns();
    if (fence->internal || queue->failure.status == YOKE_OK)
        return;
    fence->outcome = queue->failure;
    queue->failure.status = YOKE_OK;
}

static void retire_head(yoke_plugin_queue *queue) {
    command *head = queue->head;
    queue->head = head->next;
    queue->length--;
    if (head->kind == COMMAND_SIGNAL)
        pass_fence(queue, head->fence);
    if (head->kind == COMMAND_SIGNAL || head->kind == COMMAND_WAIT)
        fence_drop(head->fence);
    if (head->kind == COMMAND_LAUNCH) {
        if (head->launch->outcome.status != YOKE_OK && queue->failure.status == YOKE_OK)
            queue->failure = head->launch->outcome;
        free(head->launch);
    }
    if (head->kind == COMMAND_SIGNAL || !queue->head || queue->length == FULL / 2)
        pthread_cond_broadcast(&queue->device->progress);
    free(head);
}

static bool needs_no_worker(const command *head) {
    return head &&
           (head->kind == COMMAND_SIGNAL || (head->kind == COMMAND_WAIT && head->fence->passed));
}

/* Retires the fences and waits that are due, on every queue, since one may set off another. */
static void settle(yoke_plugin_device *device) {
    for (bool moved = true; moved;) {
        moved = false;
        for (yoke_plugin_queue *queue = device->queues; queue; queue = queue->next)
            for (; needs_no_worker(queue->head); moved = true)
                retire_head(queue);
    }
}

/* The queue with units to take that has the fewest workers, or NULL. */
static yoke_plugin_queue *find_work(const yoke_plugin_device *device) {
    yoke_plugin_queue *best = NULL;
    for (yoke_plugin_queue *queue = device->queues; queue; queue = queue->next)
        if (queue->head && queue->head->claimed < queue->head->units &&
            (!best || queue->head->running < best->head->running))
            best = queue;
    return best;
}

/* Large shares first and small ones last, so that the workers end together. */
static uint64_t share_of(const command *head, size_t workers) {
    uint64_t left = head->units - head->claimed;
    uint64_t share = left / (2 * workers), least = head->units / (32 * workers) + 1;
    return share > least ? share : least < left ? least : left;
}

static void run_share(worker *self, yoke_plugin_queue *queue) {
    yoke_plugin_device *device = queue->device;
    command *head = queue->head;
    uint64_t first = head->claimed, end = first + share_of(head, device->worker_count);
    head->claimed = end;
    if (head->running++ == 0 && head->units - end >= device->worker_count)
        pthread_cond_broadcast(&device->work);
    else if (find_work(device))
        pthread_cond_signal(&device->work);
    pthread_mutex_unlock(&device->lock);
    if (head->kind == COMMAND_LAUNCH)
        launch_run_units(head->launch, self, first, end);
    else
        memory_run_units(head, first, end);
    pthread_mutex_lock(&device->lock);
    if (--head->running || head->claimed < head->units)
        return;
    head->claimed = 0;
    head->units = head->kind == COMMAND_LAUNCH ? launch_next_step(head->launch) : 0;
    if (head->units == 0) {
        retire_head(queue);
        settle(device);
    }
}

static void *work(void *argument) {
    worker *self = argument;
    yoke_plugin_device *device = self->device;
    fesetenv(FE_DFL_ENV); /* a thread inherits the traps and the rounding of its maker */
    pthread_mutex_lock(&device->lock);
    while (!device->closing) {
        yoke_plugin_queue *queue = find_work(device);
        if (queue)
            run_share(self, queue);
        else
            pthread_cond_wait(&device->work, &device->lock);
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

/* Starts as many as it can, and fails only if that is none. */
static yoke_status start_workers(yoke_plugin_device *device) {
    size_t wanted = device->backend->info.compute_units;
    if (!device->workers)
        device->workers = calloc(wanted, sizeof(worker *));
    while (device->workers && device->worker_count < wanted) {
        worker *made = worker_create(device, device->worker_count);
        if (!made || worker_start(&made->thread, work, made)) {
            worker_destroy(made);
            break;
        }
        device->workers[device->worker_count++] = made;
    }
    return device->worker_count ? YOKE_OK : host_out_of_memory(device->host);
}

yoke_status pool_append(yoke_plugin_queue *queue, command *added) {
    yoke_plugin_device *device = queue->device;
    yoke_status status = added->units && !device->worker_count ? start_workers(device) : YOKE_OK;
    if (status != YOKE_OK)
        return status;
    *(queue->head ? &queue->tail->next : &queue->head) = added;
    queue->tail = added;
    queue->length++;
    if (queue->head == added && added->units)
        pthread_cond_signal(&device->work);
    /* No other queue can be waiting for a fence that is only now being made. */
    while (needs_no_worker(queue->head))
        retire_head(queue);
    if (queue->length >= FULL)
        while (queue->length > FULL / 2)
            pthread_cond_wait(&device->progress, &device->lock);
    return YOKE_OK;
}

void pool_stop(yoke_plugin_device *device) {
    pthread_mutex_lock(&device->lock);
    device->closing = true;
    pthread_cond_broadcast(&device->work);
    pthread_mutex_unlock(&device->lock);
    for (size_t i = 0; i < device->worker_count; i++) {
        pthread_join(device->workers[i]->thread, NULL);
        worker_destroy(device->workers[i]);
    }
    free(device->workers);
}
