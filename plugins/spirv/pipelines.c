#include "pipelines.h"

#include "device.h"

#include <stdlib.h>
#include <string.h>

typedef struct pipeline {
    struct pipeline *next;
    VkPipeline handle;
    unsigned char key[];
} pipeline;

VkResult pipelines_create_module(const yoke_plugin_device *device, const void *words, size_t bytes,
                                 VkShaderModule *module) {
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = words};
    return device->vk.CreateShaderModule(device->handle, &info, NULL, module);
}

VkResult pipelines_lay_out(const yoke_plugin_device *device, pipelines *self,
                           VkDescriptorSetLayout set, uint64_t push_bytes) {
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)push_bytes};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = set ? 1 : 0,
                                       .pSetLayouts = &set,
                                       .pushConstantRangeCount = push_bytes ? 1 : 0,
                                       .pPushConstantRanges = &range};
    return device->vk.CreatePipelineLayout(device->handle, &info, NULL, &self->layout);
}

VkPipeline pipelines_find(const pipelines *self, const void *key, size_t key_bytes) {
    for (const pipeline *at = self->first; at; at = at->next)
        if (memcmp(at->key, key, key_bytes) == 0)
            return at->handle;
    return VK_NULL_HANDLE;
}

static VkResult build(const yoke_plugin_device *device, const pipelines *self, const recipe *from,
                      VkPipeline *handle) {
    const constants *given = &from->constants;
    VkSpecializationMapEntry *entries = calloc(given->count + 1, sizeof *entries);
    if (!entries)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < given->count; i++) {
        const spirv_setting *setting = &given->settings[i];
        uint32_t offset = i * sizeof *setting + offsetof(spirv_setting, bits);
        entries[i] = (VkSpecializationMapEntry){setting->spec_id, offset, setting->bytes};
    }
    VkSpecializationInfo values = {given->count, entries, given->count * sizeof *given->settings,
                                   given->settings};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = from->module,
                  .pName = from->entry,
                  .pSpecializationInfo = given->count ? &values : NULL},
        .layout = self->layout};
    VkResult result =
        device->vk.CreateComputePipelines(device->handle, from->cache, 1, &info, NULL, handle);
    free(entries);
    return result;
}

yoke_status pipelines_add(const yoke_plugin_device *device, pipelines *self, const void *key,
                          size_t key_bytes, const recipe *from, VkPipeline *handle) {
    pipeline *made = malloc(sizeof *made + key_bytes);
    if (!made)
        return host_out_of_memory(device->host);
    VkResult result = build(device, self, from, handle);
    if (result) {
        free(made);
        yoke_status status = vulkan_status(device->host, result, "build a pipeline");
        if (status != YOKE_ERROR_DEVICE)
            return status;
        return yoke_plugin_fail(
            device->host, YOKE_ERROR_BUILD, result,
            "%s is valid SPIR-V, but the driver cannot compile it (VkResult %d)", from->name,
            (int)result);
    }
    *made = (pipeline){self->first, *handle};
    memcpy(made->key, key, key_bytes);
    while (!atomic_compare_exchange_weak(&self->first, &made->next, made))
        continue;
    return YOKE_OK;
}

void pipelines_free(const yoke_plugin_device *device, pipelines *self) {
    while (self->first) {
        pipeline *first = self->first;
        self->first = first->next;
        device->vk.DestroyPipeline(device->handle, first->handle, NULL);
        free(first);
    }
    device->vk.DestroyPipelineLayout(device->handle, self->layout, NULL);
}
