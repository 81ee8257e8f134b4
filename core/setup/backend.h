/* A backend is a plugin as one context uses it, with that context's settings. This file starts and
 * stops its driver, lists its devices, and provides the yoke_host services that the plugin calls.
 */
#ifndef CORE_SETUP_BACKEND_H
#define CORE_SETUP_BACKEND_H

#include "base/device.h"
#include "compilers/opencl_spirv/service.h"
#include "config.h"
#include "plugin_file.h"

typedef struct backend backend;

struct backend {
    /* Constant. */
    opencl_host offered; /* first, so that its services find the rest */
    yoke_context *context;
    const char *name;
    const char *path;
    plugin_file *file;         /* NULL if the file was skipped */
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

    /* Private instances of the backends that this one delegates to. It calls them outside the
     * context's lock, so it cannot share the instances that the core uses. */
    pthread_mutex_t delegates_lock;
    backend *delegates;
    backend *next; /* in the list that holds it */
};

/* `loaded` is NULL for a file that was skipped; the caller then sets `problem`. The strings must
 * outlast the backend. NULL when the host's memory is full. */
backend *backend_create(yoke_context *context, const char *name, const char *path,
                        plugin_file *loaded);
/* Starts the driver and lists the devices, the first time; repeats a failure. */
yoke_status backend_start(backend *self);
/* Whether a failure to start rules out trying another backend in its place. */
bool backend_failure_is_final(yoke_status status);
/* See `translates` in plugin.h. */
bool backend_translates(const backend *self, const yoke_plugin_source *source);
/* Closes the devices and the driver. */
void backend_close(backend *self);
void backend_free(backend *self);

#endif
