#include "image.h"

#include "device.h"

#include <stdlib.h>

#define FORMATS(bits, kind)                                                                        \
    {                                                                                              \
        VK_FORMAT_R##bits##_##kind, VK_FORMAT_R##bits##G##bits##_##kind,                           \
            VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##kind                                  \
    }

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkFormat format_of(const yoke_plugin_image *format) {
    static const VkFormat formats[][2][3] = {[YOKE_I8] = {FORMATS(8, SINT), FORMATS(8, SNORM)},
                                             [YOKE_U8] = {FORMATS(8, UINT), FORMATS(8, UNORM)},
                                             [YOKE_I16] = {FORMATS(16, SINT), FORMATS(16, SNORM)},
                                             [YOKE_U16] = {FORMATS(16, UINT), FORMATS(16, UNORM)},
                                             [YOKE_I32] = {FORMATS(32, SINT)},
                                             [YOKE_U32] = {FORMATS(32, UINT)},
                                             [YOKE_F16] = {[1] = FORMATS(16, SFLOAT)},
                                             [YOKE_F32] = {[1] = FORMATS(32, SFLOAT)}};
    return formats[format->type][format->gives_floats != 0][format->channels / 2];
}

static VkFormatFeatureFlags features_of(const yoke_plugin_device *device,
                                        const yoke_plugin_image *format) {
    VkFormatProperties properties;
    device->backend->vk.GetPhysicalDeviceFormatProperties(device->adapter->handle,
                                                          format_of(format), &properties);
    return properties.optimalTilingFeatures;
}

static VkExtent3D extent_of(const yoke_plugin_image *format) {
    return (VkExtent3D){(uint32_t)format->size[0], (uint32_t)format->size[1],
                        (uint32_t)format->size[2]};
}

/* A parameter that only reads may be a sampled or a storage image, so the image suits both. */
static VkImageUsageFlags usage_of(const yoke_plugin_device *device,
                                  const yoke_plugin_image *format) {
    VkFormatFeatureFlags features = features_of(device, format);
    bool samples = format->access == YOKE_READ && (features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT);
    bool stores = !format->is_sampled && (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT);
    return (samples ? VK_IMAGE_USAGE_SAMPLED_BIT : 0) | (stores ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

static VkResult create_handles(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    image *self = memory->image;
    const yoke_plugin_image *format = &self->format;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = format->dims == 2 ? VK_IMAGE_TYPE_2D : VK_IMAGE_TYPE_3D,
                              .format = format_of(format),
                              .extent = extent_of(format),
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = self->usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkResult result = device->vk.CreateImage(device->handle, &info, NULL, &self->handle);
    if (!result)
        result = block_for_image(device, self->handle, &memory->block);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = self->handle,
                                  .viewType = format->dims == 2 ? VK_IMAGE_VIEW_TYPE_2D
                                                                : VK_IMAGE_VIEW_TYPE_3D,
                                  .format = info.format,
                                  .subresourceRange = whole_image};
    return result ? result : device->vk.CreateImageView(device->handle, &view, NULL, &self->view);
}

yoke_status image_create(yoke_plugin_device *device, const yoke_plugin_image *format,
                         yoke_plugin_memory **memory) {
    const char *name = device->adapter->info.name;
    uint64_t side = format->dims == 2 ? device->limits->maxImageDimension2D
                                      : device->limits->maxImageDimension3D;
    yoke_status status =
        image_check_size(device->host, name, format, (uint64_t[]){side, side, side});
    if (status)
        return status;
    VkImageUsageFlags usage = usage_of(device, format);
    if (!usage)
        return image_refuse_format(device->host, name, format);
    yoke_plugin_memory *made = calloc(1, sizeof *made);
    if (!made || !(made->image = calloc(1, sizeof *made->image))) {
        free(made);
        return host_out_of_memory(device->host);
    }
    *made->image = (image){.format = *format, .usage = usage};
    status = vulkan_status(device->host, create_handles(device, made), "make an image");
    if (status)
        memory_destroy(device, made);
    else
        *memory = made;
    return status;
}

void image_destroy(yoke_plugin_device *device, image *self) {
    if (!self)
        return;
    device->vk.DestroyImageView(device->handle, self->view, NULL);
    device->vk.DestroyImage(device->handle, self->handle, NULL);
    free(self);
}

yoke_status image_prepare(recorder *into, image *self) {
    if (self->has_layout)
        return YOKE_OK;
    if (into->kind == RECORD_REUSABLE)
        return into->device->host->fail(YOKE_ERROR_UNSUPPORTED, 0,
                                        "spirv: a graph cannot be the first to use an image");
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = self->handle,
                                    .subresourceRange = whole_image};
    const VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    into->device->vk.CmdPipelineBarrier(into->commands, stages, stages, 0, 0, NULL, 0, NULL, 1,
                                        &barrier);
    self->has_layout = true;
    return YOKE_OK;
}

void image_copy(recorder *into, const yoke_plugin_memory *to, uint64_t to_offset,
                const yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes) {
    image *self = to->image ? to->image : from->image;
    const span spans[] = {span_of(to, to_offset, bytes, true),
                          span_of(from, from_offset, bytes, false)};
    (void)image_prepare(into, self);
    recorder_order(into, VK_PIPELINE_STAGE_TRANSFER_BIT, spans, COUNT_OF(spans));
    VkBufferImageCopy region = {.bufferOffset =
                                    to->image ? from->offset + from_offset : to->offset + to_offset,
                                .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = extent_of(&self->format)};
    if (to->image)
        into->device->vk.CmdCopyBufferToImage(into->commands, from->block.buffer, self->handle,
                                              VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    else
        into->device->vk.CmdCopyImageToBuffer(into->commands, self->handle, VK_IMAGE_LAYOUT_GENERAL,
                                              to->block.buffer, 1, &region);
}

static yoke_status check_sampler(const yoke_plugin_device *device, uint32_t flags,
                                 const yoke_plugin_image *format) {
    if (!(flags & YOKE_SAMPLER_NORMALIZED) && format->dims == 3)
        return device->host->fail(YOKE_ERROR_UNSUPPORTED, 0,
                                  "Vulkan samples a 3-D image only by normalized coordinates; make "
                                  "the sampler normalized, and divide them by the image's size");
    if ((flags & YOKE_SAMPLER_LINEAR) &&
        !(features_of(device, format) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0,
                                "%s has no linear filter for this image's format; use float16 or "
                                "uint8, read as floats",
                                device->adapter->info.name);
    return YOKE_OK;
}

yoke_status sampler_for(yoke_plugin_device *device, uint32_t flags, const yoke_plugin_image *format,
                        VkSampler *sampler) {
    static const VkSamplerAddressMode addresses[] = {
        [YOKE_SAMPLER_EDGE] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [YOKE_SAMPLER_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
        [YOKE_SAMPLER_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [YOKE_SAMPLER_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    flags = flags ? flags : YOKE_SAMPLER_NORMALIZED | YOKE_SAMPLER_EDGE; /* GLSL's usual way */
    yoke_status status = check_sampler(device, flags, format);
    VkSampler *kept = &device->samplers[format->gives_floats != 0][flags];
    if (!status && !*kept) {
        VkFilter filter = flags & YOKE_SAMPLER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
        VkSamplerAddressMode address = addresses[flags & YOKE_SAMPLER_ADDRESS];
        VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                    .magFilter = filter,
                                    .minFilter = filter,
                                    .addressModeU = address,
                                    .addressModeV = address,
                                    .addressModeW = address,
                                    .borderColor = format->gives_floats
                                                       ? VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK
                                                       : VK_BORDER_COLOR_INT_TRANSPARENT_BLACK,
                                    .unnormalizedCoordinates = !(flags & YOKE_SAMPLER_NORMALIZED)};
        VkResult result = device->vk.CreateSampler(device->handle, &info, NULL, sampler);
        status = vulkan_status(device->host, result, "make a sampler");
        *kept = status ? VK_NULL_HANDLE : *sampler;
    }
    *sampler = *kept;
    return status;
}

void samplers_free(yoke_plugin_device *device) {
    for (size_t kind = 0; kind < COUNT_OF(device->samplers); kind++)
        for (size_t flags = 0; flags < SAMPLER_LIMIT; flags++)
            device->vk.DestroySampler(device->handle, device->samplers[kind][flags], NULL);
}
