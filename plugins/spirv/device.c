#include "device.h"

#include "fence.h"
#include "image.h"
#include "transfer.h"

#include <stdlib.h>

#define BYTE_VALUES 256

static VkResult create_handle(yoke_plugin_device *device, uint32_t transfer_lanes) {
    static const float priorities[MAX_COMPUTE_LANES] = {0.5F, 0.5F, 0.5F, 0.5F};
    const adapter *from = device->adapter;
    const VkDeviceQueueCreateInfo queues[] = {{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                               .queueFamilyIndex = from->compute.index,
                                               .queueCount = device->compute_lanes,
                                               .pQueuePriorities = priorities},
                                              {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                               .queueFamilyIndex = from->transfer.index,
                                               .queueCount = transfer_lanes,
                                               .pQueuePriorities = priorities}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &from->features.base,
                               .queueCreateInfoCount = transfer_lanes ? 2 : 1,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = from->extension_count,
                               .ppEnabledExtensionNames = from->extensions};
    VkDevice handle = VK_NULL_HANDLE;
    VkResult result = device->backend->vk.CreateDevice(from->handle, &info, NULL, &handle);
    if (result != VK_SUCCESS)
        return result;
    device->handle = handle;
    loader_device_functions(&device->backend->vk, handle, &device->vk);
    return VK_SUCCESS;
}

static VkResult add_lanes(yoke_plugin_device *device, uint32_t family, uint32_t count) {
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && !result; i++)
        result = lane_init(&device->lanes[device->lane_count++], device, family, i);
    return result;
}

static VkResult start(yoke_plugin_device *device) {
    const adapter *from = device->adapter;
    device->compute_lanes = (uint32_t)smaller(from->compute.queue_count, MAX_COMPUTE_LANES);
    uint32_t transfer_lanes =
        from->host_visible ? 0 : (uint32_t)smaller(from->transfer.queue_count, MAX_TRANSFER_LANES);
    VkResult result = create_handle(device, transfer_lanes);
    if (!result)
        result = add_lanes(device, from->compute.index, device->compute_lanes);
    if (!result)
        result = add_lanes(device, from->transfer.index, transfer_lanes);
    if (!result)
        result = block_create(device, BLOCK_STAGING, BYTE_VALUES + 1, &device->byte_table);
    if (!result)
        result = alarm_init(device);
    if (result)
        return result;
    device->download_lane = &device->lanes[device->lane_count - 1];
    device->upload_lane =
        transfer_lanes ? &device->lanes[device->compute_lanes] : device->download_lane;
    for (int i = 0; i <= BYTE_VALUES; i++)
        device->byte_table.mapped[i] = (unsigned char)i;
    device->staging = transfer_create_staging(device);
    return device->staging ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **device) {
    yoke_plugin_device *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(backend->host);
    self->host = backend->host;
    self->backend = backend;
    self->adapter = &backend->adapters[index];
    self->limits = &self->adapter->properties.limits;
    pthread_mutex_init(&self->lock, NULL);
    yoke_status status = vulkan_status(self->host, start(self), "open the device");
    if (!status)
        status = backend_verdict(backend);
    if (status)
        device_close(self);
    else
        *device = self;
    return status;
}

void device_close(yoke_plugin_device *device) {
    if (device->handle) {
        (void)device->vk.DeviceWaitIdle(device->handle);
        if (device->staging)
            staging_destroy(device->staging);
        fence_free_stamps(device);
        samplers_free(device);
        pipelines_free(device, &device->row_copier);
        block_destroy(device, &device->byte_table);
        block_destroy(device, &device->alarm.word);
        for (uint32_t i = 0; i < device->lane_count; i++)
            lane_deinit(&device->lanes[i]);
        device->vk.DestroyDevice(device->handle, NULL);
    }
    pthread_mutex_destroy(&device->lock);
    free(device);
}

VkDescriptorBufferInfo device_empty_buffer(const yoke_plugin_device *device) {
    if (device->adapter->has_null_descriptor)
        return (VkDescriptorBufferInfo){VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    return (VkDescriptorBufferInfo){device->byte_table.buffer, BYTE_VALUES, 1};
}
