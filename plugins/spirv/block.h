/* A block is one VkDeviceMemory, with one VkBuffer over all of it. */
#ifndef SPIRV_BLOCK_H
#define SPIRV_BLOCK_H

#include "loader.h"

typedef enum block_kind {
    BLOCK_DEVICE,  /* where kernels run fastest */
    BLOCK_STAGING, /* always mapped */
    BLOCK_IMPORTED
} block_kind;

typedef struct block {
    VkDeviceMemory memory;
    VkBuffer buffer;
    unsigned char *mapped; /* NULL if the host cannot reach it */
    uint64_t address;      /* for shaders; 0 without bufferDeviceAddress */
    uint64_t bytes;
    block_kind kind;
} block;

/* Both leave `self` zeroed on failure. An imported range meets the adapter's import_alignment. */
VkResult block_create(yoke_plugin_device *device, block_kind kind, uint64_t bytes, block *self);
VkResult block_import(yoke_plugin_device *device, void *host, uint64_t bytes, block *self);
/* A block with no buffer, which is bound to the image. Destroy it after a failure too. */
VkResult block_for_image(yoke_plugin_device *device, VkImage image, block *self);
/* Takes a zeroed block too. */
void block_destroy(yoke_plugin_device *device, block *self);

#endif
