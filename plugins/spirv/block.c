#include "block.h"

#include "device.h"

#define HOST_HANDLE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

static bool has_addresses(const yoke_plugin_device *device) {
    return device->adapter->features.v12.bufferDeviceAddress;
}

static VkResult create_buffer(yoke_plugin_device *device, block *self,
                              VkMemoryRequirements *needs) {
    const uint32_t families[] = {device->adapter->compute.index, device->adapter->transfer.index};
    bool two_families = device->lane_count > device->compute_lanes;
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = HOST_HANDLE};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = self->kind == BLOCK_IMPORTED ? &external : NULL,
        .size = self->bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (has_addresses(device) ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
        .sharingMode = two_families ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = two_families ? 2 : 0,
        .pQueueFamilyIndices = families};
    VkResult result = device->vk.CreateBuffer(device->handle, &info, NULL, &self->buffer);
    if (result == VK_SUCCESS)
        device->vk.GetBufferMemoryRequirements(device->handle, self->buffer, needs);
    else
        self->buffer = VK_NULL_HANDLE;
    return result;
}

static bool wants_mapping(const yoke_plugin_device *device, const block *self) {
    return self->buffer && (self->kind != BLOCK_DEVICE || device->adapter->host_visible);
}

static int pick_type(const yoke_plugin_device *device, const block *self, uint32_t allowed) {
    if (!wants_mapping(device, self))
        return adapter_memory_type(device->adapter, allowed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    int type = adapter_memory_type(device->adapter, allowed, HOST_MEMORY_FLAGS);
    return type >= 0 ? type : adapter_memory_type(device->adapter, allowed, MAPPABLE);
}

static VkResult allocate(yoke_plugin_device *device, block *self, const VkMemoryRequirements *needs,
                         const void *import) {
    int type = pick_type(device, self, needs->memoryTypeBits);
    if (type < 0)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .pNext = import,
        .flags = has_addresses(device) ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0};
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .pNext = &flags,
                                 .allocationSize = needs->size,
                                 .memoryTypeIndex = (uint32_t)type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkResult result = ++device->allocations > device->limits->maxMemoryAllocationCount
                          ? VK_ERROR_TOO_MANY_OBJECTS
                          : device->vk.AllocateMemory(device->handle, &info, NULL, &memory);
    if (result != VK_SUCCESS) {
        device->allocations--;
        return result;
    }
    self->memory = memory;
    if (self->kind == BLOCK_DEVICE)
        device->heap_bytes += self->bytes;
    if (!self->buffer)
        return VK_SUCCESS;
    result = device->vk.BindBufferMemory(device->handle, self->buffer, memory, 0);
    VkBufferDeviceAddressInfo asked = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = self->buffer};
    if (!result && has_addresses(device))
        self->address = device->vk.GetBufferDeviceAddress(device->handle, &asked);
    return result;
}

VkResult block_create(yoke_plugin_device *device, block_kind kind, uint64_t bytes, block *self) {
    *self = (block){.bytes = bytes, .kind = kind};
    VkMemoryRequirements needs;
    void *mapped = NULL;
    VkResult result = create_buffer(device, self, &needs);
    if (!result)
        result = allocate(device, self, &needs, NULL);
    if (!result && wants_mapping(device, self))
        result = device->vk.MapMemory(device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    self->mapped = mapped;
    if (result)
        block_destroy(device, self);
    return result;
}

VkResult block_import(yoke_plugin_device *device, void *host, uint64_t bytes, block *self) {
    *self = (block){.mapped = host, .bytes = bytes, .kind = BLOCK_IMPORTED};
    VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = HOST_HANDLE,
        .pHostPointer = host};
    VkMemoryHostPointerPropertiesEXT types = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    VkMemoryRequirements needs;
    VkResult result =
        device->vk.GetMemoryHostPointerPropertiesEXT(device->handle, HOST_HANDLE, host, &types);
    if (!result)
        result = create_buffer(device, self, &needs);
    if (!result && needs.size > bytes)
        result = VK_ERROR_INVALID_EXTERNAL_HANDLE;
    if (!result) {
        needs.size = bytes;
        needs.memoryTypeBits &= types.memoryTypeBits;
        result = allocate(device, self, &needs, &import);
    }
    if (result)
        block_destroy(device, self);
    return result;
}

VkResult block_for_image(yoke_plugin_device *device, VkImage image, block *self) {
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image, &needs);
    *self = (block){.bytes = needs.size, .kind = BLOCK_DEVICE};
    VkResult result = allocate(device, self, &needs, NULL);
    return result ? result : device->vk.BindImageMemory(device->handle, image, self->memory, 0);
}

void block_destroy(yoke_plugin_device *device, block *self) {
    device->vk.DestroyBuffer(device->handle, self->buffer, NULL);
    if (self->memory) {
        device->vk.FreeMemory(device->handle, self->memory, NULL);
        device->allocations--;
        if (self->kind == BLOCK_DEVICE)
            device->heap_bytes -= self->bytes;
    }
    *self = (block){0};
}
