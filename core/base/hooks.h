/* The calls that go from a lower layer of the core to a higher one. Each tells the layers above
 * about something that they must act on at once. context/lifetime.c fills the table when it opens a
 * context. layer.h has the like for arrays/, and there are no others. */
#ifndef CORE_BASE_HOOKS_H
#define CORE_BASE_HOOKS_H

#include "base/error.h"

typedef struct core_hooks {
    /* From queue/ to memory/, with the context locked throughout. */

    /* The device is being used for the first time, and needs a heap. */
    yoke_status (*device_added)(yoke_device *device);
    /* The queue's commands after number `last_good` failed: what they wrote is lost. */
    void (*commands_failed)(yoke_queue *queue, uint64_t last_good, const saved_error *cause);
    /* All that the device held is lost. */
    void (*device_lost)(const yoke_device *device);

    /* From base/ to context/, with the context unlocked. */

    /* The context is closed, and no loan or callback needs its devices any longer. */
    void (*close_devices)(yoke_context *context);
    /* The last reference to the context has gone. */
    void (*free_context)(yoke_context *context);
} core_hooks;

#endif
