/* Devices, and the counters that they show as attributes. */
#include "mock.h"

enum { ATTRIBUTE_CALLS = COUNTERS, ATTRIBUTE_FAULTS, ATTRIBUTE_PROCESS_VIOLATIONS, ATTRIBUTES };

static const char *const names[ATTRIBUTES] = {[COUNT_ALLOCATIONS] = "allocations",
                                              [COUNT_PROGRAMS] = "programs",
                                              [COUNT_QUEUES] = "queues",
                                              [COUNT_FENCES] = "fences",
                                              [COUNT_GRAPHS] = "graphs",
                                              [COUNT_PINNED] = "pinned",
                                              [COUNT_BYTES] = "bytes",
                                              [COUNT_PENDING] = "pending",
                                              [COUNT_VIOLATIONS] = "violations",
                                              [COUNT_STAGING] = "staging",
                                              [COUNT_MOVED_BYTES] = "moved_bytes",
                                              [ATTRIBUTE_CALLS] = "calls",
                                              [ATTRIBUTE_FAULTS] = "faults",
                                              [ATTRIBUTE_PROCESS_VIOLATIONS] =
                                                  "process_violations"};

yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **opened) {
    if (faults_due(backend, FAULT_CALL))
        return backend->host->fail(YOKE_ERROR_DEVICE, 0,
                                   "mock: injected failure of device_open, as mock.fail asks");
    yoke_plugin_device *device = calloc(1, sizeof *device);
    if (!device)
        return backend->host->fail(YOKE_ERROR_HOST_MEMORY, 0, "mock: the host is out of memory");
    device->backend = backend;
    device->info = &backend->infos[index];
    device->random = backend->seed * MAX_DEVICES + index;
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->work, NULL);
    pthread_cond_init(&device->progress, NULL);
    *opened = device;
    return YOKE_OK;
}

void device_close(yoke_plugin_device *device) {
    pthread_mutex_lock(&device->lock);
    device->closing = true;
    pthread_cond_broadcast(&device->work);
    pthread_mutex_unlock(&device->lock);
    for (size_t i = 0; i < device->worker_count; i++)
        pthread_join(device->workers[i], NULL);
    free(device->addresses);
    for (counter i = 0; i < COUNTERS; i++)
        if (device->counts[i] && (i < COUNT_BYTES || i == COUNT_STAGING))
            (void)violation(device, "device_close with %s left", names[i]);
    pthread_cond_destroy(&device->progress);
    pthread_cond_destroy(&device->work);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

/* Releases all that is queued, and tells whether there is any. */
static bool release_all(yoke_plugin_device *device) {
    bool any = false;
    for (yoke_plugin_queue *queue = device->queues; queue; queue = queue->next) {
        schedule_release(queue, queue->queued);
        any |= queue->head != NULL;
    }
    return any;
}

yoke_status device_sync(yoke_plugin_device *device) {
    TRY(faults_enter(device, FAULT_CALL, "device_sync"));
    pthread_mutex_lock(&device->lock);
    while (release_all(device))
        schedule_await(device, YOKE_FOREVER);
    pthread_mutex_unlock(&device->lock);
    return YOKE_OK;
}

yoke_status device_enter_optional(yoke_plugin_device *device, const char *operation) {
    if (!device->backend->optional)
        return FAIL(device, YOKE_ERROR_UNSUPPORTED, "mock: no %s, since mock.optional is off",
                    operation);
    return faults_enter(device, FAULT_CALL, operation);
}

const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index) {
    (void)device;
    return !kernel && index < ATTRIBUTES ? names[index] : NULL;
}

static int64_t attribute_value(yoke_plugin_device *device, size_t index) {
    switch (index) {
    case ATTRIBUTE_CALLS:
        return (int64_t)device->backend->seen[FAULT_CALL];
    case ATTRIBUTE_FAULTS:
        return (int64_t)device->backend->injected;
    case ATTRIBUTE_PROCESS_VIOLATIONS:
        return violations_in_process();
    default:
        return device->counts[index];
    }
}

/* No fault touches it, so that a test can read the counters at any point. */
yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value) {
    for (size_t i = 0; !kernel && i < ATTRIBUTES; i++)
        if (!strcmp(name, names[i])) {
            *value = attribute_value(device, i);
            return YOKE_OK;
        }
    return FAIL(device, YOKE_ERROR_NOT_FOUND, "%s has no attribute '%s'",
                kernel ? kernel->info->name : device->info->name, name);
}
