/* Public calls that ask about a device: its queue, memory, attributes and extensions. */
#include "memory/heap.h"
#include "queue/queue.h"

yoke_status yoke_device_queue(yoke_device *device, yoke_queue **queue) {
    if (!queue)
        return error_null("queue");
    TRY(device_enter(device, __func__));
    *queue = device->queue;
    return context_leave(device->context, YOKE_OK);
}

yoke_status yoke_device_memory(yoke_device *device, uint64_t *free_bytes, uint64_t *total_bytes) {
    if (!free_bytes || !total_bytes)
        return error_null("an output");
    TRY(device_enter(device, __func__));
    yoke_status status = YOKE_ERROR_UNSUPPORTED;
    if (device->ops->memory_info)
        status = device->ops->memory_info(device->native, free_bytes, total_bytes);
    if (status == YOKE_ERROR_UNSUPPORTED) {
        uint64_t taken = device->heap->bytes;
        *total_bytes = device->info.memory_bytes;
        *free_bytes = *total_bytes > taken ? *total_bytes - taken : 0;
        status = YOKE_OK;
    }
    return context_leave(device->context, device_note(device, status));
}

yoke_status yoke_device_attribute_name(yoke_device *device, size_t index, const char **name) {
    if (!name)
        return error_null("name");
    TRY(device_enter(device, __func__));
    const yoke_plugin_ops *ops = device->ops;
    *name = ops->attribute_name ? ops->attribute_name(device->native, NULL, index) : NULL;
    return context_leave(
        device->context,
        *name ? YOKE_OK
              : error_set(YOKE_ERROR_NOT_FOUND, "%s has no attribute %zu", device->label, index));
}

/* Reads the attribute into `found` or, if that is NULL, sets it. A driver may wait in either. */
static yoke_status attribute(yoke_device *device, const char *name, int64_t *found, int64_t value) {
    const yoke_plugin_ops *ops = device->ops;
    if (found ? !ops->attribute_get : !ops->attribute_set)
        return error_set(YOKE_ERROR_NOT_FOUND, "%s has no attribute '%s'%s", device->label, name,
                         found ? "" : " that can be set");
    if (!found)
        device_drain(device);
    context_unlock(device->context);
    yoke_status status = found ? ops->attribute_get(device->native, NULL, name, found)
                               : ops->attribute_set(device->native, NULL, name, value);
    context_lock(device->context);
    return device_note(device, status);
}

yoke_status yoke_device_attribute(yoke_device *device, const char *name, int64_t *value) {
    if (!name || !value)
        return error_null(name ? "value" : "name");
    TRY(device_enter(device, __func__));
    return context_leave(device->context, attribute(device, name, value, 0));
}

yoke_status yoke_device_set_attribute(yoke_device *device, const char *name, int64_t value) {
    if (!name)
        return error_null("name");
    TRY(device_enter(device, __func__));
    return context_leave(device->context, attribute(device, name, NULL, value));
}

yoke_status yoke_device_extension(yoke_device *device, const char *name, const void **table,
                                  void **native_device) {
    if (!name || !table || !native_device)
        return error_null(name ? "an output" : "name");
    TRY(device_enter(device, __func__));
    queues_flush(device);
    *table = device->ops->extension ? device->ops->extension(device->native, name) : NULL;
    *native_device = device->native;
    return context_leave(device->context,
                         *table ? YOKE_OK
                                : error_set(YOKE_ERROR_UNSUPPORTED, "%s has no extension '%s'",
                                            device->label, name));
}
