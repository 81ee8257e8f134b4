/* Fences. A fence has passed when the timeline semaphore of its queue's lane reaches its value. A
 * timed one also has a timestamp query. */
#ifndef SPIRV_FENCE_H
#define SPIRV_FENCE_H

#include "loader.h"

/* For device_close. */
void fence_free_stamps(yoke_plugin_device *device);

#endif
