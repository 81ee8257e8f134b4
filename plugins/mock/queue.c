/* The plugin's operations on queues and fences. Each adds a command for schedule.c to run. */
#include "mock.h"

enum { DEFAULT_STREAM = 1 }; /* as DLPack numbers it */

static const yoke_plugin_launch no_launch = {.struct_size = sizeof no_launch};

yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **made) {
    (void)priority;
    TRY(faults_enter(device, FAULT_CALL, "queue_create"));
    yoke_plugin_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NO_MEMORY(device);
    queue->device = device;
    pthread_mutex_lock(&device->lock);
    yoke_status status = schedule_add_worker(device);
    if (status == YOKE_OK) {
        queue->next = device->queues;
        device->queues = *made = queue;
        device->counts[COUNT_QUEUES]++;
    } else {
        free(queue);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

static bool has_work(const yoke_plugin_queue *queue) {
    const command *each = queue->head;
    while (each && each->fence)
        each = each->next;
    return each != NULL;
}

void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    pthread_mutex_lock(&device->lock);
    if (queue->wraps) {
        queue->wraps--;
        pthread_mutex_unlock(&device->lock);
        return;
    }
    bool early = has_work(queue) && !device->lost;
    if (queue->head)
        schedule_release(queue, queue->queued);
    while (queue->head)
        schedule_await(device, YOKE_FOREVER);
    yoke_plugin_queue **link = &device->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    device->counts[COUNT_QUEUES]--;
    pthread_mutex_unlock(&device->lock);
    if (early)
        (void)violation(device, "queue_destroy with unfinished commands");
    delegate_close_queue(queue);
    free(queue);
}

yoke_status queue_submit(yoke_plugin_queue *queue, command *first) {
    if (!first)
        return NO_MEMORY(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    schedule_append(queue, first);
    pthread_mutex_unlock(&queue->device->lock);
    return YOKE_OK;
}

yoke_status queue_submit_launches(yoke_plugin_queue *queue, command *first) {
    for (command *each = first; each; each = each->next) {
        yoke_status status = each->launch.kernel ? faults_launch(queue->device, each) : YOKE_OK;
        if (status != YOKE_OK) {
            command_free(first);
            return status;
        }
    }
    return queue_submit(queue, first);
}

/* It has nothing to compile, and so only holds the core to the contract. */
void launch_prepare(yoke_plugin_device *device, const yoke_plugin_launch *launch) {
    if (launch->args || launch->kernel->program->unloaded || !launch->size[0])
        (void)violation(device, "launch_prepare with arguments, an unloaded kernel or no items");
}

yoke_status queue_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch) {
    TRY(faults_enter(queue->device, FAULT_CALL, "launch"));
    command *made = NULL;
    TRY(command_from_launch(queue->device, launch, &made));
    return queue_submit_launches(queue, made);
}

static yoke_status submit_pair(yoke_plugin_queue *queue, command_kind kind,
                               const yoke_plugin_arg args[2]) {
    yoke_plugin_launch launch = {.struct_size = sizeof launch, .arg_count = 2, .args = args};
    return queue_submit(queue, command_new(kind, &launch));
}

yoke_status queue_copy(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t to_offset,
                       yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    const yoke_plugin_arg args[2] = {memory_range(to, to_offset, bytes, YOKE_WRITE),
                                     memory_range(from, from_offset, bytes, YOKE_READ)};
    TRY(faults_enter(queue->device, FAULT_CALL, "copy"));
    TRY(memory_check(queue->device, &args[0], "copy"));
    TRY(memory_check(queue->device, &args[1], "copy"));
    if (args_overlap(&args[0], &args[1]))
        return violation(queue->device, "copy between ranges that overlap");
    return bytes ? submit_pair(queue, COMMAND_COPY, args) : YOKE_OK;
}

yoke_status queue_fill(yoke_plugin_queue *queue, yoke_plugin_memory *to, uint64_t offset,
                       uint64_t bytes, const void *pattern, size_t pattern_size) {
    const yoke_plugin_arg args[2] = {
        memory_range(to, offset, bytes, YOKE_WRITE),
        {.kind = YOKE_PARAM_VALUE, .length = pattern_size, .value = pattern}};
    TRY(faults_enter(queue->device, FAULT_CALL, "fill"));
    TRY(memory_check(queue->device, &args[0], "fill"));
    if (!pattern_size || 16 % pattern_size || offset % pattern_size || bytes % pattern_size)
        return violation(queue->device,
                         "fill of %" PRIu64 " bytes at offset %" PRIu64 " with a pattern of %zu",
                         bytes, offset, pattern_size);
    return bytes ? submit_pair(queue, COMMAND_FILL, args) : YOKE_OK;
}

yoke_status queue_flush(yoke_plugin_queue *queue) {
    TRY(faults_enter(queue->device, FAULT_CALL, "flush"));
    pthread_mutex_lock(&queue->device->lock);
    schedule_release(queue, queue->queued);
    pthread_mutex_unlock(&queue->device->lock);
    return YOKE_OK;
}

static command *fence_command(command_kind kind, yoke_plugin_fence *fence) {
    command *made = command_new(kind, &no_launch);
    if (made) {
        made->fence = fence;
        fence->references++;
    }
    return made;
}

/* The work before it stays held until the fence is asked about, unless its time would show that. */
yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **made) {
    yoke_plugin_device *device = queue->device;
    TRY(faults_enter(device, FAULT_CALL, "fence_create"));
    yoke_plugin_fence *fence = calloc(1, sizeof *fence);
    command *signal = fence ? fence_command(COMMAND_SIGNAL, fence) : NULL;
    if (!signal) {
        free(fence);
        return NO_MEMORY(device);
    }
    fence->references++;
    fence->device = device;
    fence->timed = flags & YOKE_FENCE_TIMED;
    pthread_mutex_lock(&device->lock);
    fence->queue = queue;
    fence->sequence = queue->queued + 1;
    schedule_append(queue, signal);
    if (fence->timed)
        schedule_release(queue, fence->sequence);
    pthread_mutex_unlock(&device->lock);
    device->counts[COUNT_FENCES]++;
    *made = fence;
    return YOKE_OK;
}

void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    device->counts[COUNT_FENCES]--;
    fence_drop(fence);
}

/* No fault is injected here: a wait fails only as the work before it did. */
yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns) {
    uint64_t deadline = deadline_after(timeout_ns);
    pthread_mutex_lock(&device->lock);
    if (fence->queue)
        schedule_release(fence->queue, fence->sequence);
    for (bool in_time = timeout_ns != 0; fence->queue && in_time;)
        in_time = schedule_await(device, deadline);
    bool passed = !fence->queue;
    pthread_mutex_unlock(&device->lock);
    if (!passed)
        return YOKE_ERROR_TIMEOUT;
    if (fence->outcome.status == YOKE_OK)
        return YOKE_OK;
    return FAIL(device, fence->outcome.status, "%s", fence->outcome.message);
}

yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns) {
    TRY(faults_enter(device, FAULT_CALL, "fence_time"));
    pthread_mutex_lock(&device->lock);
    bool passed = !fence->queue;
    *ns = fence->time;
    pthread_mutex_unlock(&device->lock);
    if (!passed || !fence->timed)
        return violation(device, "fence_time of a fence that %s",
                         passed ? "is not timed" : "has not passed");
    return YOKE_OK;
}

yoke_status queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    TRY(faults_enter(queue->device, FAULT_CALL, "queue_wait"));
    if (fence->device != queue->device)
        return violation(queue->device, "queue_wait for a fence of another device");
    return queue_submit(queue, fence_command(COMMAND_WAIT, fence));
}

intptr_t queue_native(yoke_plugin_queue *queue) {
    return queue->is_default_stream ? DEFAULT_STREAM : (intptr_t)queue;
}

/* With the device locked. The only streams on this device are its own queues. */
static yoke_plugin_queue *find_stream(const yoke_plugin_device *device, intptr_t stream) {
    yoke_plugin_queue *found = device->queues;
    while (found && queue_native(found) != stream)
        found = found->next;
    return found;
}

/* The default stream is made when it is first wrapped. */
yoke_status queue_wrap(yoke_plugin_device *device, intptr_t stream, yoke_plugin_queue **wrapped) {
    TRY(faults_enter(device, FAULT_CALL, "queue_wrap"));
    pthread_mutex_lock(&device->lock);
    *wrapped = find_stream(device, stream);
    if (*wrapped)
        (*wrapped)->wraps++;
    pthread_mutex_unlock(&device->lock);
    if (*wrapped)
        return YOKE_OK;
    if (stream != DEFAULT_STREAM)
        return FAIL(device, YOKE_ERROR_ARGUMENT,
                    "%#" PRIxPTR
                    " is no stream of %s; its streams are the default one and its queues' own",
                    (uintptr_t)stream, device->info->name);
    yoke_status status = queue_create(device, 0, wrapped);
    if (*wrapped)
        (*wrapped)->is_default_stream = true;
    return status;
}

/* With the device locked. */
static yoke_status order_queues(yoke_plugin_queue *first, yoke_plugin_queue *then) {
    yoke_plugin_fence *fence = calloc(1, sizeof *fence);
    if (!fence)
        return NO_MEMORY(first->device);
    fence->references = 1;
    fence->queue = first;
    fence->sequence = first->queued + 1;
    fence->internal = true;
    command *signal = fence_command(COMMAND_SIGNAL, fence);
    command *wait = fence_command(COMMAND_WAIT, fence);
    bool made = signal && wait;
    if (made) {
        schedule_append(first, signal);
        schedule_append(then, wait);
    } else {
        command_free(signal);
        command_free(wait);
    }
    fence_drop(fence);
    return made ? YOKE_OK : NO_MEMORY(first->device);
}

yoke_status queue_order(yoke_plugin_queue *queue, intptr_t stream, yoke_order order) {
    yoke_plugin_device *device = queue->device;
    TRY(faults_enter(device, FAULT_CALL, "queue_order"));
    pthread_mutex_lock(&device->lock);
    yoke_plugin_queue *other = find_stream(device, stream);
    yoke_status status = YOKE_OK;
    if (other && other != queue)
        status = order == YOKE_ORDER_QUEUE_WAITS ? order_queues(other, queue)
                                                 : order_queues(queue, other);
    else if (order == YOKE_ORDER_STREAM_WAITS)
        schedule_release(queue, queue->queued);
    pthread_mutex_unlock(&device->lock);
    return status;
}
