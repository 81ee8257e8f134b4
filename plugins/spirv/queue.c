#include "queue.h"

#include "device.h"
#include "printout.h"

#include <stdlib.h>

/* A submission costs as much as dozens of small launches. A batch of this weight hides that, and
 * still starts the device early. */
#define BATCH_WEIGHT 256
/* With so many batches in flight, the queue is full. */
#define MAX_BATCHES 128

yoke_status queue_create(yoke_plugin_device *device, int priority, yoke_plugin_queue **queue) {
    (void)priority; /* Vulkan fixes priorities when the device is opened */
    yoke_plugin_queue *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(device->host);
    self->device = device;
    self->lane = &device->lanes[0];
    pthread_mutex_lock(&device->lock);
    for (uint32_t i = 1; i < device->compute_lanes; i++)
        if (device->lanes[i].users < self->lane->users)
            self->lane = &device->lanes[i];
    self->lane->users++;
    pthread_mutex_unlock(&device->lock);
    *queue = self;
    return YOKE_OK;
}

static void destroy_batches(batch *first) {
    while (first) {
        batch *next = first->next;
        recorder_deinit(&first->recorder);
        free(first);
        first = next;
    }
}

void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    VkResult result = lane_wait(queue->lane, queue->value, UINT64_MAX);
    printout_finish(device, queue->printout, result == VK_SUCCESS);
    destroy_batches(queue->open);
    destroy_batches(queue->oldest);
    pthread_mutex_lock(&device->lock);
    queue->lane->users--;
    pthread_mutex_unlock(&device->lock);
    free(queue);
}

/* Gives VK_TIMEOUT if there is none to reuse, and room for a new one. */
static VkResult reuse_batch(yoke_plugin_queue *queue, batch **reused) {
    batch *oldest = queue->oldest;
    if (!oldest)
        return VK_TIMEOUT;
    VkResult result =
        lane_wait(queue->lane, oldest->value, queue->batch_count < MAX_BATCHES ? 0 : UINT64_MAX);
    if (result)
        return result;
    queue->oldest = oldest->next;
    oldest->next = NULL;
    *reused = oldest;
    return VK_SUCCESS;
}

static VkResult new_batch(yoke_plugin_queue *queue, batch **made) {
    *made = calloc(1, sizeof **made);
    if (!*made)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    queue->batch_count++;
    return recorder_init(&(*made)->recorder, queue->lane, RECORD_ONCE);
}

yoke_status queue_begin(yoke_plugin_queue *queue) {
    if (queue->open)
        return YOKE_OK;
    batch *next = NULL;
    VkResult result = reuse_batch(queue, &next);
    if (result == VK_TIMEOUT)
        result = new_batch(queue, &next);
    if (!result)
        result = recorder_begin(&next->recorder);
    if (!result) {
        queue->open = next;
    } else if (next) {
        destroy_batches(next);
        queue->batch_count--;
    }
    return vulkan_status(queue->device->host, result, "begin a command buffer");
}

yoke_status queue_added(yoke_plugin_queue *queue, uint64_t weight) {
    queue->weight += weight;
    return queue->weight < BATCH_WEIGHT ? YOKE_OK : queue_flush(queue);
}

static VkResult submit_open_batch(yoke_plugin_queue *queue) {
    batch *full = queue->open;
    if (queue->device->adapter->host_visible)
        recorder_show_host(&full->recorder,
                           VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT);
    VkResult result = recorder_end(&full->recorder);
    if (!result)
        result = lane_submit(queue->lane, full->recorder.commands, queue->waits, &queue->value);
    full->value = queue->value;
    if (!queue->first_value)
        queue->first_value = queue->value;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = full;
    queue->newest = full;
    queue->open = NULL;
    queue->weight = 0;
    return result;
}

static bool has_waits(const yoke_plugin_queue *queue) {
    for (size_t i = 0; i < MAX_COMPUTE_LANES; i++)
        if (queue->waits[i])
            return true;
    return false;
}

/* Fails only if the device is lost: the next fence reports any other failure. */
yoke_status queue_flush(yoke_plugin_queue *queue) {
    VkResult result = VK_SUCCESS;
    if (queue->open)
        result = submit_open_batch(queue);
    else if (has_waits(queue))
        result = lane_submit(queue->lane, VK_NULL_HANDLE, queue->waits, &queue->value);
    for (size_t i = 0; !result && i < MAX_COMPUTE_LANES; i++)
        queue->waits[i] = 0;
    if (result == VK_ERROR_DEVICE_LOST)
        return vulkan_status(queue->device->host, result, "submit commands");
    if (!queue->failure)
        queue->failure = result;
    return YOKE_OK;
}
