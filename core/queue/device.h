/* Putting a device to use, and noticing that it is lost. */
#ifndef CORE_QUEUE_DEVICE_H
#define CORE_QUEUE_DEVICE_H

#include "base/device.h"

/* Enters the device's context, and uses the device. */
yoke_status device_enter(yoke_device *device, const char *call);

/* With the context locked; the first three may unlock meanwhile. */

/* Opens the device and makes its default queue, the first time. Fails if it is lost. */
yoke_status device_use(yoke_device *device);
/* Waits for all that is queued on it, without interruption; failures stay on their queues. Call it
 * before unloading a program. */
void device_drain(yoke_device *device);
/* Checks that `given` belongs to the context, takes the context's own for NULL, and uses it. */
yoke_status device_resolve(yoke_context *context, yoke_device *given, yoke_device **device);
/* Returns `status`, a plugin's, after recording a lost device. */
yoke_status device_note(yoke_device *device, yoke_status status);

#endif
