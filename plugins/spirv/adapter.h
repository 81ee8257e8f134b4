/* An adapter describes a VkPhysicalDevice: its features, limits, queues and memory. It is filled in
 * when the backend lists its devices, before any is opened. */
#ifndef SPIRV_ADAPTER_H
#define SPIRV_ADAPTER_H

#include "extensions.h"

#define NO_FAMILY UINT32_MAX

/* Every feature that a compute shader can use, chained from `base`. */
typedef struct feature_set {
    VkPhysicalDeviceFeatures2 base;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    extension_features of_extension[MAX_EXTENSIONS]; /* as in `extensions` */
} feature_set;

typedef struct queue_family {
    uint32_t index; /* or NO_FAMILY */
    uint32_t queue_count;
    uint32_t timestamp_bits;
} queue_family;

/* Points into itself, so it never moves. */
typedef struct adapter {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceMemoryProperties memory;
    feature_set features;
    const char *extensions[MAX_EXTENSIONS]; /* those that it has and yoke enables */
    uint32_t extension_count;
    bool has_null_descriptor, has_workgroup_scalar_layout; /* features of two of those */
    bool rounds_ranges;             /* a shader sees a buffer's range rounded up to 4 bytes */
    queue_family compute, transfer; /* the second is one for copies alone */
    uint32_t heap;                  /* where buffers live */
    bool host_visible;              /* buffers are mapped, so transfers need no staging */
    uint64_t import_alignment;      /* 0 if host memory cannot be imported */
    char driver[2 * VK_MAX_DRIVER_INFO_SIZE + 64];
    yoke_device_info info;
} adapter;

/* Mapped memory that the host reads at full speed. */
#define HOST_MEMORY_FLAGS                                                                          \
    (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |                  \
     VK_MEMORY_PROPERTY_HOST_CACHED_BIT)

/* OpenCL C comes first, so that the rest is the list of a device without it. */
extern const char *const spirv_languages[];

/* Fills a zeroed `self`. Gives VK_ERROR_INCOMPATIBLE_DRIVER, with `properties` set, for a device
 * without Vulkan 1.2 or a compute queue. Without `zero_copy`, any device counts as discrete. With
 * `validate`, extensions that the validation layer may not know are left out. */
VkResult adapter_describe(adapter *self, const instance_functions *vk, VkPhysicalDevice handle,
                          bool zero_copy, bool validate);
bool adapter_has(const adapter *self, const char *name);
bool adapter_has_vulkan_1_3(const adapter *self);
/* The first of the `allowed` memory types that has `flags`, or -1. */
int adapter_memory_type(const adapter *self, uint32_t allowed, VkMemoryPropertyFlags flags);

#endif
