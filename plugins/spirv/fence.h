/* Fences. A fence has passed when the timeline semaphore of its queue's lane reaches its value. A
 * timed one also has a timestamp query. */
#ifndef SPIRV_FENCE_H
#define SPIRV_FENCE_H

#include "loader.h"

yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags, yoke_plugin_fence **fence);
void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence);
yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t timeout_ns);
yoke_status fence_time(yoke_plugin_device *device, yoke_plugin_fence *fence, uint64_t *ns);
yoke_status fence_hold_queue(yoke_plugin_queue *queue, yoke_plugin_fence *fence);
/* For device_close. */
void fence_free_stamps(yoke_plugin_device *device);

#endif
