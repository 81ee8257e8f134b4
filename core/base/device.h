/* A device of a backend. setup/ makes them, and they stay allocated as long as the context does. */
#ifndef CORE_BASE_DEVICE_H
#define CORE_BASE_DEVICE_H

#include "base/context.h"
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
    struct staging_piece *staging;
    saved_error lost;
};

#endif
