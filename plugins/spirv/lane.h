/* A lane is a VkQueue with a timeline semaphore that counts its submissions. Any thread may use it.
 *
 * Yoke queues and transfers share lanes where the device has few. That cannot deadlock, because a
 * submission only ever waits for a value that has already been submitted. */
#ifndef SPIRV_LANE_H
#define SPIRV_LANE_H

#include "loader.h"

#include <pthread.h>

#define MAX_COMPUTE_LANES 4
#define MAX_TRANSFER_LANES 2

typedef struct lane {
    yoke_plugin_device *device;
    VkQueue queue;
    uint32_t family;
    VkSemaphore timeline;
    pthread_mutex_t lock; /* guards `queue` and `submitted` */
    uint64_t submitted;
    size_t users; /* yoke queues; under the device's lock */
} lane;

/* Call lane_deinit also after a failure. */
VkResult lane_init(lane *self, yoke_plugin_device *device, uint32_t family, uint32_t index);
void lane_deinit(lane *self);

/* Runs `commands`, which may be null, once each compute lane has reached its entry in `waits`,
 * which may be NULL. On success, `value` is what the timeline reaches when they have ended. */
VkResult lane_submit(lane *self, VkCommandBuffer commands, const uint64_t *waits, uint64_t *value);
VkResult lane_wait(const lane *self, uint64_t value, uint64_t timeout_ns);

#endif
