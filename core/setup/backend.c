#include "backend.h"

#include "descriptor.h"
#include "registry.h"
#include "setup.h"
#include <stdlib.h>
#include <string.h>

static yoke_status add_devices(backend *self, const yoke_device_info *infos, size_t count) {
    if (!count)
        return error_set(YOKE_ERROR_NO_DEVICE, "it lists no device");
    yoke_device *devices = arena_array(&self->pool, count, sizeof *devices);
    self->opened = arena_array(&self->pool, count, sizeof *self->opened);
    if (!devices || !self->opened)
        return error_host_memory();
    for (size_t i = 0; i < count; i++) {
        yoke_device *device = &devices[i];
        device->context = self->context;
        device->backend = self;
        device->ops = self->plugin->ops;
        (void)snprintf(device->label, sizeof device->label, "%s:%u", self->name, (unsigned)i);
        TRY(descriptor_read_device(&self->pool, self->plugin, infos, i, &device->info));
    }
    self->devices = devices;
    self->device_count = count;
    return YOKE_OK;
}

static yoke_status start_driver(backend *self) {
    const yoke_device_info *infos = NULL;
    size_t count = 0;
    TRY(plugin_file_begin_start(self->file));
    self->advice[0] = '\0';
    yoke_status status =
        self->plugin->ops->open(&self->offered.host, &self->native, &infos, &count);
    if (status != YOKE_OK) {
        plugin_file_cancel_start(self->file);
        return status;
    }
    status = add_devices(self, infos, count);
    self->open = status == YOKE_OK;
    if (!self->open)
        self->plugin->ops->close(self->native);
    return status;
}

yoke_status backend_start(backend *self) {
    pthread_mutex_lock(&self->lock);
    yoke_status status = self->settled ? error_restore(&self->problem) : start_driver(self);
    if (!self->settled && status != YOKE_ERROR_HOST_MEMORY) {
        error_save(&self->problem, status);
        self->settled = true;
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

bool backend_failure_is_final(yoke_status status) {
    return status == YOKE_ERROR_HOST_MEMORY || status == YOKE_ERROR_FORKED ||
           status == YOKE_ERROR_CONFIG;
}

yoke_status setup_open_device(yoke_device *device) {
    backend *owner = device->backend;
    yoke_status status = YOKE_OK;
    pthread_mutex_lock(&owner->lock);
    if (!owner->open) {
        status = error_set(YOKE_ERROR_RELEASED, "the context of %s is closed", device->label);
    } else if (!owner->opened[device->info.index]) {
        yoke_plugin_device *native = NULL;
        status = device->ops->device_open(owner->native, device->info.index, &native);
        owner->opened[device->info.index] = status == YOKE_OK;
        if (status == YOKE_OK)
            device->native = native;
    }
    pthread_mutex_unlock(&owner->lock);
    return status;
}

static const backend *backend_of(const yoke_host *host) {
    return (const backend *)host;
}

static const char *host_setting(const yoke_host *host, const char *key) {
    const config_setting *setting = config_find(&backend_of(host)->section, key);
    return setting ? setting->value.text : "";
}

static int64_t host_setting_number(const yoke_host *host, const char *key) {
    const config_setting *setting = config_find(&backend_of(host)->section, key);
    return setting ? setting->value.number : 0;
}

static yoke_mode host_mode(const yoke_host *host) {
    return atomic_load_explicit(&backend_of(host)->context->mode, memory_order_relaxed);
}

static void host_advise(const yoke_host *host, const char *advice) {
    backend *self = (backend *)host;
    if (self->settled || !advice)
        return;
    size_t length = strlen(self->advice);
    (void)snprintf(self->advice + length, sizeof self->advice - length, "%s%s", length ? "; " : "",
                   advice);
}

bool backend_translates(const backend *self, const yoke_plugin_source *source) {
    const yoke_plugin_ops *ops = self->plugin->ops;
    return ops->translates && ops->translates(source);
}

/* `self`'s own instance of `other`, started. */
static yoke_status start_delegate(backend *self, const backend *other, backend **delegate) {
    for (*delegate = self->delegates; *delegate; *delegate = (*delegate)->next)
        if ((*delegate)->file == other->file)
            return backend_start(*delegate);
    *delegate = backend_create(self->context, other->name, other->path, other->file);
    if (!*delegate)
        return error_host_memory();
    (*delegate)->section = other->section;
    (*delegate)->delegated = true;
    (*delegate)->next = self->delegates;
    self->delegates = *delegate;
    return backend_start(*delegate);
}

static yoke_status find_cpu_in(backend *self, const backend *other, const char *language,
                               yoke_device **found) {
    backend *delegate = NULL;
    TRY(start_delegate(self, other, &delegate));
    for (size_t i = 0; i < delegate->device_count; i++) {
        *found = &delegate->devices[i];
        if ((*found)->info.kind == YOKE_DEVICE_CPU &&
            words_have((*found)->info.languages, language))
            return setup_open_device(*found);
    }
    return error_set(YOKE_ERROR_NO_DEVICE, "none of its devices is such a CPU");
}

/* Lowest priority first: the backends above are those for GPUs, whose drivers need not start.
 * Those that would translate the language get their turn in a second round. */
static yoke_status find_cpu(backend *self, const char *language, yoke_device **found) {
    const registry *all = registry_of(self->context);
    phrase reasons = {0};
    const yoke_plugin_source sample = {sizeof sample, language, "", "", 0, NULL, NULL};
    for (size_t turn = 2 * all->ranked_count; turn-- > 0;) {
        const backend *other = all->ranked[turn % all->ranked_count];
        if (other->file == self->file || other->plugin->flags & YOKE_PLUGIN_EXPLICIT_ONLY ||
            !words_have(other->plugin->languages, language) ||
            backend_translates(other, &sample) != (turn < all->ranked_count))
            continue;
        yoke_status status = find_cpu_in(self, other, language, found);
        if (status == YOKE_OK)
            return status;
        if (backend_failure_is_final(status))
            return error_wrap(status, "backend %s: %s", other->name, yoke_last_error());
        phrase_add(&reasons, "\n  %s: %s", other->name, yoke_last_error());
    }
    return error_set(YOKE_ERROR_NO_DEVICE, "no other backend has a CPU device that takes %s%s",
                     language, reasons.text);
}

static yoke_status host_delegate(const yoke_host *host, const char *language,
                                 const yoke_plugin_ops **ops, yoke_plugin_device **device,
                                 const yoke_device_info **info) {
    backend *self = (backend *)host;
    if (!language || !ops || !device || !info)
        return error_set(YOKE_ERROR_ARGUMENT, "delegate: an argument is NULL");
    if (!self->settled || self->delegated)
        return error_set(YOKE_ERROR_STATE,
                         "%s may not delegate from `open`, nor while it is a delegate", self->name);
    yoke_device *found = NULL;
    pthread_mutex_lock(&self->delegates_lock);
    yoke_status status = find_cpu(self, language, &found);
    pthread_mutex_unlock(&self->delegates_lock);
    TRY(status);
    *ops = found->ops;
    *device = found->native;
    *info = &found->info;
    return YOKE_OK;
}

backend *backend_create(yoke_context *context, const char *name, const char *path,
                        plugin_file *loaded) {
    backend *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (backend){
        .offered.host = {.struct_size = sizeof(yoke_host),
                         .fail = error_from_plugin,
                         .last_error = yoke_last_error,
                         .setting = host_setting,
                         .setting_number = host_setting_number,
                         .mode = host_mode,
                         .advise = host_advise,
                         .delegate = host_delegate},
        .context = context,
        .name = name,
        .path = path,
        .file = loaded,
        .plugin = loaded ? plugin_file_descriptor(loaded) : NULL,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .settled = !loaded,
        .delegates_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    opencl_host_init(&self->offered, name);
    return self;
}

void backend_close(backend *self) {
    for (size_t i = 0; self->open && i < self->device_count; i++)
        if (self->opened[i])
            self->plugin->ops->device_close(self->devices[i].native);
    if (self->open)
        self->plugin->ops->close(self->native);
    self->open = false;
    for (backend *delegate = self->delegates; delegate; delegate = delegate->next)
        backend_close(delegate);
}

void backend_free(backend *self) {
    while (self->delegates) {
        backend *delegate = self->delegates;
        self->delegates = delegate->next;
        backend_free(delegate);
    }
    arena_free(&self->pool);
    opencl_host_deinit(&self->offered);
    free(self);
}
