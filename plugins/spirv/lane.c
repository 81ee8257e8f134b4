#include "lane.h"

#include "device.h"

VkResult lane_init(lane *self, yoke_plugin_device *device, uint32_t family, uint32_t index) {
    self->device = device;
    self->family = family;
    pthread_mutex_init(&self->lock, NULL);
    device->vk.GetDeviceQueue(device->handle, family, index, &self->queue);
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    return device->vk.CreateSemaphore(device->handle, &info, NULL, &self->timeline);
}

void lane_deinit(lane *self) {
    self->device->vk.DestroySemaphore(self->device->handle, self->timeline, NULL);
    pthread_mutex_destroy(&self->lock);
}

VkResult lane_submit(lane *self, VkCommandBuffer commands, const uint64_t *waits, uint64_t *value) {
    yoke_plugin_device *device = self->device;
    VkSemaphore semaphores[MAX_COMPUTE_LANES];
    VkPipelineStageFlags stages[MAX_COMPUTE_LANES];
    uint64_t values[MAX_COMPUTE_LANES], next = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; waits && i < device->compute_lanes; i++) {
        if (!waits[i])
            continue;
        semaphores[count] = device->lanes[i].timeline;
        stages[count] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        values[count++] = waits[i];
    }
    VkTimelineSemaphoreSubmitInfo timeline = {.sType =
                                                  VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                              .waitSemaphoreValueCount = count,
                                              .pWaitSemaphoreValues = values,
                                              .signalSemaphoreValueCount = 1,
                                              .pSignalSemaphoreValues = &next};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &timeline,
                         .waitSemaphoreCount = count,
                         .pWaitSemaphores = semaphores,
                         .pWaitDstStageMask = stages,
                         .commandBufferCount = commands ? 1 : 0,
                         .pCommandBuffers = &commands,
                         .signalSemaphoreCount = 1,
                         .pSignalSemaphores = &self->timeline};
    pthread_mutex_lock(&self->lock);
    next = self->submitted + 1;
    VkResult result = device->vk.QueueSubmit(self->queue, 1, &info, VK_NULL_HANDLE);
    if (result == VK_SUCCESS)
        *value = self->submitted = next;
    pthread_mutex_unlock(&self->lock);
    device->submissions++;
    return result;
}

VkResult lane_wait(const lane *self, uint64_t value, uint64_t timeout_ns) {
    if (value == 0)
        return VK_SUCCESS;
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &self->timeline,
                                .pValues = &value};
    return self->device->vk.WaitSemaphores(self->device->handle, &info, timeout_ns);
}
