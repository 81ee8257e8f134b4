/* Images and samplers, for shaders. An image stays in the general layout, so the barriers that
 * order buffers order it too. */
#ifndef SPIRV_IMAGE_H
#define SPIRV_IMAGE_H

#include "recorder.h"

typedef struct image {
    yoke_plugin_image format;
    VkImage handle;
    VkImageView view;
    VkImageUsageFlags usage;
    bool has_layout; /* a command has taken it out of its first, undefined layout */
} image;

/* Frees all but the memory's block. `self` may be NULL. */
void image_destroy(yoke_plugin_device *device, image *self);

/* Call it before each command on an image. It fails for a new image in a graph. */
yoke_status image_prepare(recorder *into, image *self);
/* Records a copy of which one end is an image. */
void image_copy(recorder *into, const yoke_plugin_memory *to, uint64_t to_offset,
                const yoke_plugin_memory *from, uint64_t from_offset, uint64_t bytes);

/* Finds or makes the sampler with these YOKE_SAMPLER_ flags for an image of this format. It lasts
 * as long as the device. Call it under the core's lock. */
yoke_status sampler_for(yoke_plugin_device *device, uint32_t flags, const yoke_plugin_image *format,
                        VkSampler *sampler);
void samplers_free(yoke_plugin_device *device);

#endif
