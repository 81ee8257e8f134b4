/* The pipelines of one entry point. They share a layout, and differ in their specialization
 * constants. Each is found by a key that its user makes up, of one size for the whole set. */
#ifndef SPIRV_PIPELINES_H
#define SPIRV_PIPELINES_H

#include "constants.h"

#include <stdatomic.h>

/* Start from zeros. Once it has a layout, any number of threads may find and add at once. */
typedef struct pipelines {
    VkPipelineLayout layout;
    _Atomic(struct pipeline *) first; /* the list only grows, at its head */
} pipelines;

/* What a pipeline is built from. */
typedef struct recipe {
    const char *name; /* for messages */
    VkShaderModule module;
    const char *entry;
    constants constants;
    VkPipelineCache cache; /* or null */
} recipe;

VkResult pipelines_create_module(const yoke_plugin_device *device, const void *words, size_t bytes,
                                 VkShaderModule *module);
/* `set` may be null. */
VkResult pipelines_lay_out(const yoke_plugin_device *device, pipelines *self,
                           VkDescriptorSetLayout set, uint64_t push_bytes);
/* Null if there is none yet. */
VkPipeline pipelines_find(const pipelines *self, const void *key, size_t key_bytes);
yoke_status pipelines_add(const yoke_plugin_device *device, pipelines *self, const void *key,
                          size_t key_bytes, const recipe *from, VkPipeline *handle);
void pipelines_free(const yoke_plugin_device *device, pipelines *self);

#endif
