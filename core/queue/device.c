#include "queue/queue.h"
#include "setup/setup.h"

#define FENCE_ATTEMPTS 100
#define FENCE_PAUSE_NS 200000 /* and so much more before each further attempt */

yoke_status device_use(yoke_device *device) {
    ASSERT_MAY_UNLOCK(device->context);
    if (device->used)
        return error_restore(&device->lost);
    yoke_context *context = device->context;
    context_unlock(context);
    yoke_status status = setup_open_device(device);
    context_lock(context);
    if (status || device->used)
        return status;
    TRY(queue_create(device, 0, &device->queue));
    status = context->hooks->device_added(device);
    if (status) {
        (void)object_close_locked(&device->queue->base);
        device->queue = NULL;
        return status;
    }
    /* No scope owns it, and the hold lasts until the devices are shut down. */
    object_disown(&device->queue->base);
    object_hold(&device->queue->base);
    device->used = true;
    list_append(&context->devices, &device->link);
    return YOKE_OK;
}

yoke_status device_resolve(yoke_context *context, yoke_device *given, yoke_device **device) {
    *device = given ? given : context->device;
    if (!*device)
        return error_set(YOKE_ERROR_NO_DEVICE, "the context was opened with no device; name one");
    if ((*device)->context != context)
        return error_set(YOKE_ERROR_ARGUMENT, "device %s belongs to another context",
                         (*device)->label);
    return device_use(*device);
}

yoke_status device_enter(yoke_device *device, const char *call) {
    if (!device)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: the device is NULL", call);
    TRY(context_enter(device->context, call));
    yoke_status status = device_use(device);
    return status ? context_leave(device->context, status) : YOKE_OK;
}

void device_drain(yoke_device *device) {
    queues_wait(device->context, device, false);
    device->generation++;
}

yoke_status device_note(yoke_device *device, yoke_status status) {
    ASSERT_LOCKED(device->context);
    if (status != YOKE_ERROR_DEVICE_LOST)
        return status;
    queues_lose_device(device);
    queues_mark_seen(device->context, device->lost.id);
    return error_restore(&device->lost);
}

bool device_retry_fence(yoke_device *device, unsigned *attempts) {
    if (device->lost.status || ++*attempts >= FENCE_ATTEMPTS)
        return false;
    context_unlock(device->context);
    nanosleep(&(struct timespec){.tv_nsec = (long)(*attempts - 1) * FENCE_PAUSE_NS}, NULL);
    context_lock(device->context);
    return true;
}

yoke_status device_insist_on_fence(yoke_device *device, yoke_plugin_queue *queue, uint32_t flags,
                                   yoke_plugin_fence **made) {
    for (unsigned attempts = 0; !device->lost.status;) {
        yoke_plugin_fence *native;
        if (device_note(device, device->ops->fence_create(queue, flags, &native)) == YOKE_OK) {
            *made = native;
            return YOKE_OK;
        }
        if (!device_retry_fence(device, &attempts))
            queues_lose_device(device);
    }
    return error_restore(&device->lost);
}
