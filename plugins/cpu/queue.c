/* The operations on queues and fences. Each turns into a command for the pool, which starts it at
 * once. */
#include "launch.h"

/* Queues a copy of `model`. With the device locked. */
static yoke_status append(yoke_plugin_queue *queue, const command *model) {
    command *copy = malloc(sizeof *copy);
    if (!copy)
        return host_out_of_memory(queue->device->host);
    *copy = *model;
    yoke_status status = pool_append(queue, copy);
    if (status != YOKE_OK)
        free(copy);
    return status;
}

static yoke_status submit(yoke_plugin_queue *queue, const command *model) {
    pthread_mutex_lock(&queue->device->lock);
    yoke_status status = append(queue, model);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **made) {
    (void)priority;
    *made = calloc(1, sizeof **made);
    if (!*made)
        return host_out_of_memory(device->host);
    (*made)->device = device;
    pthread_mutex_lock(&device->lock);
    (*made)->next = device->queues;
    device->queues = *made;
    pthread_mutex_unlock(&device->lock);
    return YOKE_OK;
}

void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    pthread_mutex_lock(&device->lock);
    while (queue->head)
        pthread_cond_wait(&device->progress, &device->lock);
    yoke_plugin_queue **link = &device->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&device->lock);
    free(queue);
}

yoke_status queue_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *request) {
    launch *made = NULL;
    yoke_status status = launch_create(queue->device, request, &made);
    if (status != YOKE_OK)
        return status;
    status = submit(
        queue, &(command){.kind = COMMAND_LAUNCH, .units = launch_next_step(made), .launch = made});
    if (status != YOKE_OK)
        free(made);
    return status;
}

static command range_command(command_kind kind, yoke_plugin_memory *to, uint64_t offset,
                             uint64_t bytes) {
    return (command){
        .kind = kind, .units = bytes / UNIT_BYTES + 1, .to = to->data + offset, .bytes = bytes};
}

yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    command copy = range_command(COMMAND_COPY, to, to_offset, bytes);
    copy.from = from->data + from_offset;
    return submit(queue, &copy);
}

yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size) {
    command fill = range_command(COMMAND_FILL, to, offset, bytes);
    for (size_t at = 0; at < sizeof fill.pattern; at += pattern_size)
        memcpy(fill.pattern + at, pattern, pattern_size);
    return submit(queue, &fill);
}

yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    return submit(
        queue, &(command){.kind = COMMAND_RECT, .units = rect->rows * rect->slices, .rect = *rect});
}

yoke_status queue_flush(yoke_plugin_queue *queue) {
    (void)queue;
    return YOKE_OK;
}

/* With the device locked. */
static yoke_status append_fence(yoke_plugin_queue *queue, command_kind kind,
                                yoke_plugin_fence *fence) {
    fence->references++;
    yoke_status status = append(queue, &(command){.kind = kind, .fence = fence});
    fence->references -= status != YOKE_OK;
    return status;
}

/* With the device locked. */
static yoke_status signal_new_fence(yoke_plugin_queue *queue, bool internal,
                                    yoke_plugin_fence **made) {
    yoke_plugin_fence *fence = calloc(1, sizeof *fence);
    if (!fence)
        return host_out_of_memory(queue->device->host);
    fence->references = 1;
    fence->internal = internal;
    yoke_status status = append_fence(queue, COMMAND_SIGNAL, fence);
    if (status == YOKE_OK)
        *made = fence;
    else
        free(fence);
    return status;
}

yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **made) {
    (void)flags;
    pthread_mutex_lock(&queue->device->lock);
    yoke_status status = signal_new_fence(queue, false, made);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    pthread_mutex_lock(&device->lock);
    fence_drop(fence);
    pthread_mutex_unlock(&device->lock);
}

yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns) {
    uint64_t deadline = deadline_after(timeout_ns);
    pthread_mutex_lock(&device->lock);
    for (bool in_time = timeout_ns != 0; !fence->passed && in_time;)
        in_time = wait_until(&device->progress, &device->lock, deadline);
    bool passed = fence->passed;
    pthread_mutex_unlock(&device->lock);
    if (!passed)
        return YOKE_ERROR_TIMEOUT;
    const outcome *result = &fence->outcome;
    return result->status ? device->host->fail(result->status, 0, result->message) : YOKE_OK;
}

yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns) {
    (void)device;
    *ns = fence->time;
    return YOKE_OK;
}

yoke_status queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    pthread_mutex_lock(&queue->device->lock);
    yoke_status status = append_fence(queue, COMMAND_WAIT, fence);
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

intptr_t queue_native(yoke_plugin_queue *queue) {
    return (intptr_t)queue;
}

/* The only streams on this device are its own queues. */
yoke_status queue_order(yoke_plugin_queue *queue, intptr_t stream, yoke_order order) {
    yoke_plugin_device *device = queue->device;
    yoke_status status = YOKE_OK;
    pthread_mutex_lock(&device->lock);
    yoke_plugin_queue *other = device->queues;
    while (other && queue_native(other) != stream)
        other = other->next;
    if (other && other != queue) {
        bool waits = order == YOKE_ORDER_QUEUE_WAITS;
        yoke_plugin_fence *fence = NULL;
        status = signal_new_fence(waits ? other : queue, true, &fence);
        if (fence) {
            status = append_fence(waits ? queue : other, COMMAND_WAIT, fence);
            fence_drop(fence);
        }
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

static bool is_busy(const yoke_plugin_device *device) {
    const yoke_plugin_queue *queue = device->queues;
    while (queue && !queue->head)
        queue = queue->next;
    return queue != NULL;
}

yoke_status device_sync(yoke_plugin_device *device) {
    pthread_mutex_lock(&device->lock);
    while (is_busy(device))
        pthread_cond_wait(&device->progress, &device->lock);
    pthread_mutex_unlock(&device->lock);
    return YOKE_OK;
}
