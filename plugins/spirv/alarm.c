#include "alarm.h"

#include "device.h"
#include "target.h"

static _Atomic uint32_t *word_of(const yoke_plugin_device *device) {
    return (_Atomic uint32_t *)(void *)device->alarm.word.mapped;
}

VkResult alarm_init(yoke_plugin_device *device) {
    if (!target_describe(device->adapter).cuts_loops)
        return VK_SUCCESS;
    VkResult result = block_create(device, BLOCK_STAGING, sizeof(uint32_t), &device->alarm.word);
    if (!result)
        *word_of(device) = 0;
    return result;
}

bool alarm_was_raised(yoke_plugin_device *device, const lane *on, uint64_t first) {
    if (!word_of(device) || !first)
        return false;
    pthread_mutex_lock(&device->lock);
    bool is_set = atomic_exchange(word_of(device), 0);
    for (uint32_t i = 0; is_set && i < device->compute_lanes; i++) {
        pthread_mutex_lock(&device->lanes[i].lock);
        device->alarm.suspect[i] = device->lanes[i].submitted;
        pthread_mutex_unlock(&device->lanes[i].lock);
    }
    bool is_suspect = first <= device->alarm.suspect[on - device->lanes];
    pthread_mutex_unlock(&device->lock);
    return is_suspect;
}

yoke_status alarm_fail(const yoke_host *host) {
    return host->fail(YOKE_ERROR_DEVICE, 0,
                      "spirv: a kernel did not finish, because lavapipe stops a work-item after "
                      "65,535 iterations of all its loops together: give each item less to do, or "
                      "use backend = opencl");
}
