/* A plugin as one context uses it: its settings, its driver and its devices. */
#ifndef CORE_SETUP_BACKEND_H
#define CORE_SETUP_BACKEND_H

#include "base/device.h"
#include "config.h"
#include "module.h"

typedef struct backend backend;

struct backend {
    /* Constant. */
    yoke_host host; /* first, so that its services find the rest */
    yoke_context *context;
    const char *name;
    const char *path;
    module *module;            /* NULL if the file was skipped */
    const yoke_plugin *plugin; /* likewise */
    config_section section;
    bool delegated;

    /* Guarded by `lock`, and constant once `settled`. */
    pthread_mutex_t lock;
    atomic_bool settled; /* it has started, or has failed for good */
    arena pool;
    saved_error problem;
    char advice[1024];
    bool open;
    yoke_plugin_backend *native;
    yoke_device *devices;
    bool *opened; /* per device; a plugin's own handle may be NULL */
    size_t device_count;

    /* Other backends, started again for this one alone: it calls them outside the context's lock,
     * so it may not share the core's. */
    pthread_mutex_t delegates_lock;
    backend *delegates;
    backend *next; /* in the list that holds it */
};

/* `loaded` is NULL for a file that was skipped; the caller then sets `problem`. The strings must
 * outlast the backend. NULL when the host's memory is full. */
backend *backend_create(yoke_context *context, const char *name, const char *path, module *loaded);
/* Starts the driver and lists the devices, the first time; repeats a failure. */
yoke_status backend_start(backend *self);
/* Whether a failure to start rules out trying another backend in its place. */
bool backend_failure_is_final(yoke_status status);
/* Closes the devices and the driver. */
void backend_close(backend *self);
void backend_free(backend *self);

#endif
