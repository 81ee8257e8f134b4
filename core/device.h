/* A device of a backend. setup/ makes them, and they stay allocated as long as the context does. */
#ifndef CORE_DEVICE_H
#define CORE_DEVICE_H

#include "context.h"
#include <yoke/plugin.h>

struct yoke_device {
    /* Filled by setup/, and then constant. */
    yoke_context *context;
    struct backend *backend;
    const yoke_plugin_ops *ops; /* at our own size: what the plugin lacks is NULL */
    yoke_device_info info;
    char label[48];             /* "cuda:0" */
    yoke_plugin_device *native; /* from setup_open_device on */

    /* Zero until device_use; guarded by the context's lock. */
    bool used;
    list link;            /* in the context's devices */
    yoke_queue *queue;    /* the default one */
    unsigned queue_count; /* ever made; numbers them */
    struct heap *heap;    /* its memory */
    uint64_t generation;  /* grows when a plugin's handle may have lost or changed its meaning */
    saved_error lost;
};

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
