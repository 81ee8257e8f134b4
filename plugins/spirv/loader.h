/* The Vulkan loader, opened at run time so that the plugin loads, and explains, without it. */
#ifndef SPIRV_LOADER_H
#define SPIRV_LOADER_H

#define VK_NO_PROTOTYPES
#include "common/failure.h"
#include "common/operations.h"
#include "common/words.h"

#include <vulkan/vulkan_core.h>

#define MIB ((uint64_t)1 << 20)

/* clang-format off */
#define INSTANCE_FUNCTIONS(X)                                                                      \
    X(CreateDebugUtilsMessengerEXT) X(CreateDevice) X(DestroyDebugUtilsMessengerEXT)               \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices)           \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties)        \
    X(GetPhysicalDeviceMemoryProperties2) X(GetPhysicalDeviceProperties)                           \
    X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceFormatProperties)

#define IMAGE_FUNCTIONS(X)                                                                         \
    X(BindImageMemory) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) X(CreateImage)              \
    X(CreateImageView) X(CreateSampler) X(DestroyImage) X(DestroyImageView) X(DestroySampler)      \
    X(GetImageMemoryRequirements)

#define DEVICE_FUNCTIONS(X)                                                                        \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer)    \
    X(BindBufferMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer)               \
    X(CmdDispatch) X(CmdExecuteCommands) X(CmdFillBuffer) X(CmdPipelineBarrier)                    \
    X(CmdPushConstants) X(CmdResetQueryPool) X(CmdUpdateBuffer) X(CmdWriteTimestamp)               \
    X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool)         \
    X(CreateDescriptorSetLayout) X(CreatePipelineCache) X(CreatePipelineLayout)                    \
    X(CreateQueryPool) X(CreateSemaphore) X(CreateShaderModule) X(DestroyBuffer)                   \
    X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyDevice)  \
    X(DestroyPipeline) X(DestroyPipelineCache) X(DestroyPipelineLayout) X(DestroyQueryPool)        \
    X(DestroySemaphore) X(DestroyShaderModule) X(DeviceWaitIdle) X(EndCommandBuffer)               \
    X(FreeMemory) X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) X(GetDeviceQueue)       \
    X(GetMemoryHostPointerPropertiesEXT) X(GetPipelineCacheData) X(GetQueryPoolResults)            \
    X(MapMemory) X(QueueSubmit) X(ResetCommandPool) X(ResetDescriptorPool)                         \
    X(UpdateDescriptorSets) X(WaitSemaphores) IMAGE_FUNCTIONS(X)
/* clang-format on */

/* A function of an extension that is not enabled is NULL. */
#define DECLARE_FUNCTION(name) PFN_vk##name name;
typedef struct instance_functions {
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
} instance_functions;
typedef struct device_functions {
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)
} device_functions;

/* With `validate`, the instance has the validation layer and its synchronization checks. */
yoke_status loader_create_instance(const yoke_host *host, bool validate, VkInstance *instance,
                                   instance_functions *vk);
void loader_device_functions(const instance_functions *from, VkDevice device, device_functions *vk);

/* YOKE_OK for VK_SUCCESS; else fails with "cannot `action`" and the result's name. */
yoke_status vulkan_status(const yoke_host *host, VkResult result, const char *action);

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t divide_up(uint64_t value, uint64_t unit) {
    return value / unit + (value % unit != 0);
}

static inline uint64_t round_up(uint64_t value, uint64_t unit) {
    return divide_up(value, unit) * unit;
}

#endif
