/* Opens a device on first use, with its default queue, and records that it is lost when a plugin
 * says so. */
#ifndef CORE_QUEUE_DEVICE_H
#define CORE_QUEUE_DEVICE_H

#include "base/device.h"

/* Enters the device's context, and uses the device. */
yoke_status device_enter(yoke_device *device, const char *call);

/* With the context locked; the first three may unlock meanwhile. */

/* Opens the device and makes its default queue, the first time. Fails if it is lost. */
yoke_status device_use(yoke_device *device);
/* Waits for all that is queued on it, without interruption; failures stay on their queues. */
void device_drain(yoke_device *device);
/* Checks that `given` belongs to the context, takes the context's own for NULL, and uses it. */
yoke_status device_resolve(yoke_context *context, yoke_device *given, yoke_device **device);
/* After a fence could not be made: pauses, and tells whether to try again. A driver may be short of
 * events for a moment, so this goes on for about a second. It unlocks meanwhile. */
bool device_retry_fence(yoke_device *device, unsigned *attempts);
/* A fence on a plugin's queue, where there is no other way to learn that its work has ended. If
 * none can be made the device counts as lost. It may unlock. */
yoke_status device_insist_on_fence(yoke_device *device, yoke_plugin_queue *queue, uint32_t flags,
                                   yoke_plugin_fence **made);

static inline bool device_queues_transfers(const yoke_device *device) {
    return device->info.flags & YOKE_DEVICE_QUEUED_TRANSFERS && device->ops->staging_create &&
           device->ops->copy_rect;
}

/* Returns `status`, a plugin's, after recording a lost device. */
yoke_status device_note(yoke_device *device, yoke_status status);

#endif
