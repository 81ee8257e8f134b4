/* Decides when queued commands run, and runs them on the device's workers.
 *
 * A command is held back until it is released: by a wait, a poll, a flush or a long queue. Released
 * commands run one at a time, and the seed picks the queue, so that a run can be repeated. Only
 * when a command has run for ALONE_NS may another queue's command start beside it. */
#include "mock.h"

enum {
    ALONE_NS = 50 * 1000 * 1000,
    GATHERED = 4096, /* commands that a queue holds back at most */
    FULL = 32768     /* commands in a queue that make the caller wait for room */
};

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

bool schedule_await(yoke_plugin_device *device, uint64_t deadline) {
    return wait_until(&device->progress, &device->lock, deadline);
}

static bool is_work(const command *self) {
    return self->kind != COMMAND_SIGNAL && self->kind != COMMAND_WAIT;
}

static void pass_fence(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    fence->queue = NULL;
    fence->time = clock_ns();
    if (fence->internal)
        return;
    if (queue->device->lost)
        outcome_set(&fence->outcome, YOKE_ERROR_DEVICE_LOST, "%s is lost, as mock.fail asks",
                    queue->device->info->name);
    else if (queue->failure.status != YOKE_OK)
        fence->outcome = queue->failure;
    queue->failure.status = YOKE_OK;
}

static void retire_head(yoke_plugin_queue *queue) {
    command *head = queue->head;
    queue->head = head->next;
    queue->length--;
    if (head->kind == COMMAND_SIGNAL)
        pass_fence(queue, head->fence);
    if (is_work(head))
        queue->device->counts[COUNT_PENDING]--;
    if (head->kind == COMMAND_SIGNAL || !queue->head || queue->length == FULL / 2 ||
        queue->device->lost)
        pthread_cond_broadcast(&queue->device->progress);
    head->next = NULL;
    command_free(head);
}

/* Takes one step that needs no worker, and tells whether there was one. */
static bool advance(yoke_plugin_queue *queue) {
    const command *head = queue->head;
    if (!head || queue->busy)
        return false;
    if (queue->device->lost) {
        if (queue->device->running)
            return false;
    } else if (is_work(head)) {
        return false;
    } else if (head->kind == COMMAND_WAIT && head->fence->queue) {
        yoke_plugin_queue *other = head->fence->queue;
        if (head->sequence > queue->released || other->released >= head->fence->sequence)
            return false;
        other->released = head->fence->sequence;
        return true;
    }
    retire_head(queue);
    return true;
}

static bool is_ready(const yoke_plugin_queue *queue) {
    return queue->head && !queue->busy && is_work(queue->head) && !queue->device->lost &&
           queue->head->sequence <= queue->released;
}

static size_t count_ready(const yoke_plugin_device *device) {
    size_t count = 0;
    for (const yoke_plugin_queue *queue = device->queues; queue; queue = queue->next)
        count += is_ready(queue);
    return count;
}

static void settle(yoke_plugin_device *device) {
    for (bool moved = true; moved;) {
        moved = false;
        for (yoke_plugin_queue *queue = device->queues; queue; queue = queue->next)
            while (advance(queue))
                moved = true;
    }
}

static yoke_plugin_queue *pick_ready(yoke_plugin_device *device, size_t ready) {
    size_t skip = ready > 1 ? next_random(&device->random) % ready : 0;
    yoke_plugin_queue *queue = device->queues;
    while (queue && (!is_ready(queue) || skip-- > 0))
        queue = queue->next;
    return queue;
}

static void run_head(yoke_plugin_queue *queue) {
    yoke_plugin_device *device = queue->device;
    const command *head = queue->head;
    outcome result;
    result.status = YOKE_OK;
    queue->busy = true;
    device->running++;
    device->last_start = clock_ns();
    pthread_mutex_unlock(&device->lock);
    run_command(queue, head, &result);
    pthread_mutex_lock(&device->lock);
    device->running--;
    queue->busy = false;
    if (result.status != YOKE_OK && queue->failure.status == YOKE_OK)
        queue->failure = result;
    retire_head(queue);
    settle(device);
}

static void *work(void *argument) {
    yoke_plugin_device *device = argument;
    pthread_mutex_lock(&device->lock);
    while (!device->closing) {
        size_t ready = count_ready(device);
        uint64_t turn = device->last_start + ALONE_NS;
        if (ready == 0) {
            wait_until(&device->work, &device->lock, YOKE_FOREVER);
        } else if (device->running && clock_ns() < turn) {
            wait_until(&device->work, &device->lock, turn);
        } else {
            if (ready > 1) /* someone must watch the clock for the others */
                pthread_cond_signal(&device->work);
            run_head(pick_ready(device, ready));
        }
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

yoke_status schedule_add_worker(yoke_plugin_device *device) {
    if (device->worker_count == MAX_WORKERS ||
        (int64_t)device->worker_count > device->counts[COUNT_QUEUES])
        return YOKE_OK;
    int error = worker_start(&device->workers[device->worker_count], work, device);
    if (error)
        return FAIL(device, YOKE_ERROR_HOST_MEMORY, "mock: cannot start a thread: %s",
                    strerror(error));
    device->worker_count++;
    return YOKE_OK;
}

void schedule_release(yoke_plugin_queue *queue, uint64_t sequence) {
    yoke_plugin_device *device = queue->device;
    if (sequence <= queue->released)
        return;
    queue->released = sequence;
    /* With a seed, work that nobody waits for may get ahead. */
    for (yoke_plugin_queue *other = device->queues; other; other = other->next)
        if (device->backend->seed && other != queue && next_random(&device->random) % 2)
            other->released = other->queued;
    settle(device);
    if (count_ready(device))
        pthread_cond_signal(&device->work);
}

void schedule_append(yoke_plugin_queue *queue, command *first) {
    yoke_plugin_device *device = queue->device;
    *(queue->head ? &queue->tail->next : &queue->head) = first;
    for (command *each = first; each; each = each->next) {
        each->sequence = ++queue->queued;
        queue->tail = each;
        queue->length++;
        device->counts[COUNT_PENDING] += is_work(each);
    }
    settle(device);
    if (queue->length >= GATHERED && queue->queued - queue->released >= GATHERED)
        schedule_release(queue, queue->queued);
    if (queue->length >= FULL)
        while (queue->length > FULL / 2)
            schedule_await(device, YOKE_FOREVER);
}

void schedule_lose(yoke_plugin_device *device) {
    pthread_mutex_lock(&device->lock);
    device->lost = true;
    while (device->running)
        schedule_await(device, YOKE_FOREVER);
    settle(device);
    pthread_mutex_unlock(&device->lock);
}

bool schedule_conflicts(const yoke_plugin_device *device, const yoke_plugin_arg *range) {
    for (const yoke_plugin_queue *queue = device->queues; queue; queue = queue->next)
        for (const command *each = queue->head; each; each = each->next)
            for (size_t i = 0; i < each->launch.arg_count; i++)
                if (args_overlap(&each->args[i], range) &&
                    ((each->args[i].access | range->access) & YOKE_WRITE))
                    return true;
    return false;
}

bool schedule_uses_program(const yoke_plugin_device *device, const yoke_plugin_program *program) {
    for (const yoke_plugin_queue *queue = device->queues; queue; queue = queue->next)
        for (const command *each = queue->head; each; each = each->next)
            if (each->launch.kernel && each->launch.kernel->program == program)
                return true;
    return false;
}
