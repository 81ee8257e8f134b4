#include "adapter.h"

#include "rows.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const spirv_languages[] = {"opencl", "spirv", "spirv-asm", "glsl", NULL};

bool adapter_has(const adapter *self, const char *name) {
    for (uint32_t i = 0; i < self->extension_count; i++)
        if (strcmp(self->extensions[i], name) == 0)
            return true;
    return false;
}

bool adapter_has_vulkan_1_3(const adapter *self) {
    return self->properties.apiVersion >= VK_API_VERSION_1_3;
}

int adapter_memory_type(const adapter *self, uint32_t allowed, VkMemoryPropertyFlags flags) {
    for (uint32_t i = 0; i < self->memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (self->memory.memoryTypes[i].propertyFlags & flags) == flags)
            return (int)i;
    return -1;
}

static void chain(void **head, void *link, VkStructureType type) {
    VkBaseOutStructure header = {type, *head};
    memcpy(link, &header, sizeof header);
    *head = link;
}

static VkResult find_extensions(adapter *self, const instance_functions *vk, bool with_recent) {
    uint32_t count = 0;
    VkResult result = vk->EnumerateDeviceExtensionProperties(self->handle, NULL, &count, NULL);
    if (result != VK_SUCCESS)
        return result;
    VkExtensionProperties *present = calloc((size_t)count + 1, sizeof *present);
    if (!present)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    result = vk->EnumerateDeviceExtensionProperties(self->handle, NULL, &count, present);
    for (size_t i = 0; i < extension_count; i++) {
        const extension *wanted = &extensions[i];
        uint32_t at = 0;
        while (at < count && strcmp(present[at].extensionName, wanted->name) != 0)
            at++;
        if (at == count || (wanted->is_recent && !with_recent))
            continue;
        self->extensions[self->extension_count++] = wanted->name;
        if (wanted->features_type)
            chain(&self->features.base.pNext, &self->features.of_extension[i],
                  (VkStructureType)wanted->features_type);
    }
    free(present);
    return result;
}

#define HAS_FEATURE(self, name, type, member)                                                      \
    has_feature(self, name, offsetof(type, member) - offsetof(extension_features, has))

static bool has_feature(const adapter *self, const char *name, size_t offset) {
    size_t i = 0;
    while (strcmp(extensions[i].name, name) != 0)
        i++;
    return self->features.of_extension[i].has[offset / sizeof(VkBool32)];
}

static void find_features(adapter *self, const instance_functions *vk) {
    feature_set *set = &self->features;
    set->base.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    chain(&set->base.pNext, &set->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain(&set->base.pNext, &set->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (adapter_has_vulkan_1_3(self))
        chain(&set->base.pNext, &set->v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    vk->GetPhysicalDeviceFeatures2(self->handle, &set->base);
    self->has_null_descriptor = HAS_FEATURE(self, "VK_EXT_robustness2",
                                            VkPhysicalDeviceRobustness2FeaturesEXT, nullDescriptor);
    self->has_workgroup_scalar_layout =
        HAS_FEATURE(self, "VK_KHR_workgroup_memory_explicit_layout",
                    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR,
                    workgroupMemoryExplicitLayoutScalarBlockLayout);
    /* No shader sees these, and each makes a driver do more work. */
    set->v11.protectedMemory = VK_FALSE;
    set->v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    set->v12.bufferDeviceAddressMultiDevice = VK_FALSE;
}

/* A family without graphics is preferred for each job: it runs beside the display's work. */
static void find_families(adapter *self, const instance_functions *vk) {
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vk->GetPhysicalDeviceQueueFamilyProperties(self->handle, &count, families);
    self->compute.index = self->transfer.index = NO_FAMILY;
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags flags = families[i].queueFlags;
        queue_family family = {i, families[i].queueCount, families[i].timestampValidBits};
        bool graphics = flags & VK_QUEUE_GRAPHICS_BIT;
        if (flags & VK_QUEUE_COMPUTE_BIT) {
            if (self->compute.index == NO_FAMILY || !graphics)
                self->compute = family;
        } else if ((flags & ~VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT) {
            self->transfer = family;
        }
    }
}

static void find_memory(adapter *self, const instance_functions *vk, bool zero_copy) {
    vk->GetPhysicalDeviceMemoryProperties(self->handle, &self->memory);
    VkPhysicalDeviceType kind = self->properties.deviceType;
    int type = adapter_memory_type(self, UINT32_MAX, HOST_MEMORY_FLAGS);
    self->host_visible =
        zero_copy && type >= 0 &&
        (kind == VK_PHYSICAL_DEVICE_TYPE_CPU || kind == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
    if (!self->host_visible) /* Vulkan promises such a type */
        type = adapter_memory_type(self, UINT32_MAX, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    self->heap = self->memory.memoryTypes[type].heapIndex;
}

/* Also sets the two parts of `info` that only later versions and extensions tell. */
static void find_properties(adapter *self, const instance_functions *vk) {
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceVulkan13Properties v13 = {.maxBufferSize = UINT64_MAX};
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT import = {0};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {0};
    VkPhysicalDeviceShaderCorePropertiesAMD amd = {0};
    void **head = &all.pNext;
    chain(head, &self->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    chain(head, &self->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    if (adapter_has_vulkan_1_3(self))
        chain(head, &v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
    if (self->host_visible && adapter_has(self, "VK_EXT_external_memory_host"))
        chain(head, &import, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT);
    if (adapter_has(self, "VK_NV_shader_sm_builtins"))
        chain(head, &nvidia, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
    if (adapter_has(self, "VK_AMD_shader_core_properties"))
        chain(head, &amd, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD);
    vk->GetPhysicalDeviceProperties2(self->handle, &all);
    self->v11.pNext = self->v12.pNext = NULL;

    self->rounds_ranges = self->v12.driverID == VK_DRIVER_ID_MESA_RADV;
    self->import_alignment = import.minImportedHostPointerAlignment;
    self->info.max_allocation_bytes =
        smaller(smaller(v13.maxBufferSize, self->v11.maxMemoryAllocationSize),
                self->memory.memoryHeaps[self->heap].size);
    uint32_t units = nvidia.shaderSMCount + amd.shaderEngineCount * amd.shaderArraysPerEngineCount *
                                                amd.computeUnitsPerShaderArray;
    if (self->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        units = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    self->info.compute_units = units ? units : 1;
}

static const char *vendor_name(const adapter *self) {
    switch (self->properties.vendorID) {
    case 0x1002:
        return "AMD";
    case 0x10de:
        return "NVIDIA";
    case 0x8086:
        return "Intel";
    case VK_VENDOR_ID_MESA:
        return "Mesa";
    default:
        return self->v12.driverName;
    }
}

static yoke_device_kind kind_of(VkPhysicalDeviceType type) {
    if (type == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return YOKE_DEVICE_CPU;
    return type == VK_PHYSICAL_DEVICE_TYPE_OTHER ? YOKE_DEVICE_OTHER : YOKE_DEVICE_GPU;
}

static void fill_info(adapter *self) {
    const VkPhysicalDeviceLimits *limits = &self->properties.limits;
    uint32_t version = self->properties.apiVersion;
    (void)snprintf(self->driver, sizeof self->driver, "%s %s, Vulkan %u.%u.%u",
                   self->v12.driverName, self->v12.driverInfo, VK_API_VERSION_MAJOR(version),
                   VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    yoke_device_info *info = &self->info;
    info->struct_size = sizeof *info;
    info->name = self->properties.deviceName;
    info->vendor = vendor_name(self);
    info->driver = self->driver;
    info->languages = spirv_languages;
    info->kind = kind_of(self->properties.deviceType);
    info->flags = YOKE_DEVICE_QUEUED_TRANSFERS |
                  (rows_have_shader(self) ? 0 : YOKE_DEVICE_SLOW_ROWS) |
                  (self->features.base.features.shaderFloat64 ? YOKE_DEVICE_FP64 : 0) |
                  (self->import_alignment ? YOKE_DEVICE_SHARES_HOST_MEMORY : 0);
    info->memory_bytes = self->memory.memoryHeaps[self->heap].size;
    info->local_bytes = limits->maxComputeSharedMemorySize;
    info->max_group_items = limits->maxComputeWorkGroupInvocations;
    for (int d = 0; d < 3; d++)
        info->max_group[d] = limits->maxComputeWorkGroupSize[d];
    /* Drivers load a vec4 with one aligned instruction, whatever smaller limit they state. */
    info->offset_alignment = larger(limits->minStorageBufferOffsetAlignment, 16);
}

VkResult adapter_describe(adapter *self, const instance_functions *vk, VkPhysicalDevice handle,
                          bool zero_copy, bool validate) {
    self->handle = handle;
    vk->GetPhysicalDeviceProperties(handle, &self->properties);
    find_families(self, vk);
    if (self->properties.apiVersion < VK_API_VERSION_1_2 || self->compute.index == NO_FAMILY)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    /* The layer is taken to be as old as the headers. */
    bool with_recent = !validate || VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE) >= 4;
    VkResult result = find_extensions(self, vk, with_recent);
    if (result != VK_SUCCESS)
        return result;
    find_features(self, vk);
    find_memory(self, vk, zero_copy);
    find_properties(self, vk);
    fill_info(self);
    return VK_SUCCESS;
}
