#include "fence.h"

#include "device.h"
#include "printout.h"
#include "queue.h"

#include <stdlib.h>
#include <time.h>

#define STAMPS_PER_POOL 256

typedef struct stamp {
    struct stamp *next; /* while idle */
    VkQueryPool pool;
    uint32_t index;
} stamp;

typedef struct stamp_pool {
    struct stamp_pool *next;
    VkQueryPool handle;
    stamp stamps[STAMPS_PER_POOL];
} stamp_pool;

struct yoke_plugin_fence {
    const lane *lane;
    uint64_t value;
    VkResult failure;
    stamp *stamp;                            /* or NULL */
    uint64_t made_ns;                        /* by the host's clock, if it has a stamp */
    uint64_t first_value;                    /* of the submissions since the fence before */
    _Atomic bool was_checked, was_cut_short; /* see alarm.h */
    _Atomic(printout *) printout;            /* until it is printed */
};

static VkResult add_stamps(yoke_plugin_device *device) {
    stamp_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = STAMPS_PER_POOL};
    VkResult result = device->vk.CreateQueryPool(device->handle, &info, NULL, &pool->handle);
    if (result) {
        free(pool);
        return result;
    }
    pool->next = device->stamp_pools;
    device->stamp_pools = pool;
    for (uint32_t i = 0; i < STAMPS_PER_POOL; i++) {
        pool->stamps[i] = (stamp){device->idle_stamps, pool->handle, i};
        device->idle_stamps = &pool->stamps[i];
    }
    return VK_SUCCESS;
}

void fence_free_stamps(yoke_plugin_device *device) {
    while (device->stamp_pools) {
        stamp_pool *first = device->stamp_pools;
        device->stamp_pools = first->next;
        device->vk.DestroyQueryPool(device->handle, first->handle, NULL);
        free(first);
    }
}

static yoke_status write_stamp(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    yoke_plugin_device *device = queue->device;
    yoke_status status = queue_begin(queue);
    if (status)
        return status;
    pthread_mutex_lock(&device->lock);
    VkResult result = device->idle_stamps ? VK_SUCCESS : add_stamps(device);
    stamp *taken = device->idle_stamps;
    if (taken)
        device->idle_stamps = taken->next;
    pthread_mutex_unlock(&device->lock);
    if (!taken)
        return vulkan_status(device->host, result, "make a timestamp query");
    VkCommandBuffer commands = queue->open->recorder.commands;
    device->vk.CmdResetQueryPool(commands, taken->pool, taken->index, 1);
    device->vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, taken->pool,
                                 taken->index);
    fence->stamp = taken;
    struct timespec now;
    (void)clock_gettime(CLOCK_BOOTTIME, &now);
    fence->made_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return YOKE_OK;
}

yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **fence) {
    yoke_plugin_device *device = queue->device;
    yoke_plugin_fence *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(device->host);
    bool timed = (flags & YOKE_FENCE_TIMED) && device->adapter->compute.timestamp_bits;
    yoke_status status = timed ? write_stamp(queue, self) : YOKE_OK;
    if (!status)
        status = queue_flush(queue);
    if (status) {
        fence_destroy(device, self);
        return status;
    }
    self->lane = queue->lane;
    self->value = queue->value;
    self->failure = queue->failure;
    queue->failure = VK_SUCCESS;
    self->first_value = queue->first_value;
    queue->first_value = 0;
    self->printout = queue->printout;
    queue->printout = NULL;
    *fence = self;
    return YOKE_OK;
}

void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    if (fence->printout)
        printout_finish(device, fence->printout, !lane_wait(fence->lane, fence->value, UINT64_MAX));
    if (fence->stamp) {
        pthread_mutex_lock(&device->lock);
        fence->stamp->next = device->idle_stamps;
        device->idle_stamps = fence->stamp;
        pthread_mutex_unlock(&device->lock);
    }
    free(fence);
}

yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns) {
    VkResult result = lane_wait(fence->lane, fence->value, timeout_ns);
    if (result == VK_TIMEOUT)
        return YOKE_ERROR_TIMEOUT;
    if (result)
        return vulkan_status(device->host, result, "wait for the device");
    printout_finish(device, atomic_exchange(&fence->printout, NULL), true);
    if (fence->failure)
        return vulkan_status(device->host, fence->failure, "submit commands");
    if (!fence->was_checked && alarm_was_raised(device, fence->lane, fence->first_value))
        fence->was_cut_short = true;
    fence->was_checked = true;
    return fence->was_cut_short ? alarm_fail(device->host) : backend_verdict(device->backend);
}

/* A timestamp may have as few as 36 bits, and so wrap every minute. The host's clock tells how
 * often it has done so since the last one that was read. */
static uint64_t unwrap(yoke_plugin_device *device, uint64_t ticks, uint64_t made_ns) {
    uint32_t bits = device->adapter->compute.timestamp_bits;
    if (bits >= 64)
        return ticks;
    uint64_t turn = (uint64_t)1 << bits;
    pthread_mutex_lock(&device->lock);
    if (device->last_stamp_ns) {
        double elapsed_ns = (double)(int64_t)(made_ns - device->last_stamp_ns);
        uint64_t guess = device->last_stamp_ticks +
                         (uint64_t)(int64_t)(elapsed_ns / device->limits->timestampPeriod);
        ticks = guess - turn / 2 + (ticks - (guess - turn / 2)) % turn;
    } else {
        ticks = ticks % turn + turn; /* an earlier fence may be asked later */
    }
    device->last_stamp_ticks = ticks;
    device->last_stamp_ns = made_ns;
    pthread_mutex_unlock(&device->lock);
    return ticks;
}

yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns) {
    if (!fence->stamp || fence->failure)
        return device->host->fail(YOKE_ERROR_UNSUPPORTED, 0,
                                  "spirv: the device wrote no timestamp for this fence");
    uint64_t ticks = 0;
    VkResult result = device->vk.GetQueryPoolResults(
        device->handle, fence->stamp->pool, fence->stamp->index, 1, sizeof ticks, &ticks,
        sizeof ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    if (!result)
        ticks = unwrap(device, ticks, fence->made_ns);
    /* Some drivers count from 1970, which is past a double's precision. */
    *ns = (uint64_t)((long double)ticks * device->limits->timestampPeriod);
    return vulkan_status(device->host, result, "read a timestamp");
}

/* On the queue's own lane, the fence was submitted earlier than the next batch will be, and every
 * batch starts with a barrier. Only a fence made with no batch in between has to be told. */
yoke_status queue_wait(yoke_plugin_queue *queue, yoke_plugin_fence *fence) {
    uint64_t *wait = fence->lane == queue->lane ? &queue->value
                                                : &queue->waits[fence->lane - queue->device->lanes];
    *wait = larger(*wait, fence->value);
    return YOKE_OK;
}
