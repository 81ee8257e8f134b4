#include "recorder.h"

#include "device.h"

#include <stdlib.h>

#define SETS_PER_POOL 256
#define DESCRIPTORS_PER_POOL (4 * YOKE_MAX_PARAMS)

#define SCRATCH_BYTES ((uint64_t)64 << 10)

#define COMPUTE VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT

VkResult recorder_init(recorder *self, const lane *on, recorder_kind kind) {
    yoke_plugin_device *device = on->device;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = on->family};
    VkResult result = device->vk.CreateCommandPool(device->handle, &pool, NULL, &self->pool);
    if (result)
        return result;
    self->device = device;
    self->kind = kind;
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = self->pool,
                                        .level = kind == RECORD_ONCE
                                                     ? VK_COMMAND_BUFFER_LEVEL_PRIMARY
                                                     : VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                        .commandBufferCount = 1};
    return device->vk.AllocateCommandBuffers(device->handle, &info, &self->commands);
}

static void keep_scratch(recorder *self, size_t blocks) {
    while (self->scratch_count > blocks)
        block_destroy(self->device, &self->scratch[--self->scratch_count]);
    self->scratch_used = 0;
}

void recorder_deinit(recorder *self) {
    yoke_plugin_device *device = self->device;
    if (!device)
        return;
    device->vk.DestroyCommandPool(device->handle, self->pool, NULL);
    for (size_t i = 0; i < self->set_pool_count; i++)
        device->vk.DestroyDescriptorPool(device->handle, self->set_pools[i], NULL);
    free(self->set_pools);
    keep_scratch(self, 0);
    free(self->scratch);
}

static void forget(recorder *self) {
    self->stage = 0;
    self->pipeline = VK_NULL_HANDLE;
    self->layout = VK_NULL_HANDLE;
}

VkResult recorder_begin(recorder *self) {
    yoke_plugin_device *device = self->device;
    VkResult result = device->vk.ResetCommandPool(device->handle, self->pool, 0);
    if (result)
        return result;
    for (size_t i = 0; i < self->set_pools_used; i++)
        (void)device->vk.ResetDescriptorPool(device->handle, self->set_pools[i], 0);
    self->set_pools_used = 0;
    self->sets_left = 0;
    keep_scratch(self, 1);
    forget(self);
    VkCommandBufferInheritanceInfo nothing = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = self->kind == RECORD_ONCE
                                                  ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
                                                  : VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                                     .pInheritanceInfo = &nothing};
    return device->vk.BeginCommandBuffer(self->commands, &info);
}

VkResult recorder_end(recorder *self) {
    return self->device->vk.EndCommandBuffer(self->commands);
}

static VkResult add_set_pool(recorder *self) {
    static const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, DESCRIPTORS_PER_POOL},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, DESCRIPTORS_PER_POOL},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, DESCRIPTORS_PER_POOL},
        {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, DESCRIPTORS_PER_POOL},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, DESCRIPTORS_PER_POOL},
        {VK_DESCRIPTOR_TYPE_SAMPLER, DESCRIPTORS_PER_POOL}};
    VkDescriptorPool *pools =
        reallocarray(self->set_pools, self->set_pool_count + 1, sizeof(VkDescriptorPool));
    if (!pools)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    self->set_pools = pools;
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = SETS_PER_POOL,
                                       .poolSizeCount = COUNT_OF(sizes),
                                       .pPoolSizes = sizes};
    VkResult result = self->device->vk.CreateDescriptorPool(self->device->handle, &info, NULL,
                                                            &pools[self->set_pool_count]);
    if (!result)
        self->set_pool_count++;
    return result;
}

VkResult recorder_new_set(recorder *self, VkDescriptorSetLayout layout, uint32_t count,
                          VkDescriptorSet *set) {
    if (self->sets_left == 0 || self->descriptors_left < count) {
        VkResult result =
            self->set_pools_used == self->set_pool_count ? add_set_pool(self) : VK_SUCCESS;
        if (result)
            return result;
        self->set_pools_used++;
        self->sets_left = SETS_PER_POOL;
        self->descriptors_left = DESCRIPTORS_PER_POOL;
    }
    self->sets_left--;
    self->descriptors_left -= count;
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = self->set_pools[self->set_pools_used - 1],
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    return self->device->vk.AllocateDescriptorSets(self->device->handle, &info, set);
}

yoke_status recorder_scratch(recorder *self, uint64_t bytes, unsigned char **mapped,
                             uint64_t *address) {
    size_t count = self->scratch_count;
    if (!count || self->scratch_used + bytes > self->scratch[count - 1].bytes) {
        block *blocks = reallocarray(self->scratch, count + 1, sizeof *blocks);
        if (!blocks)
            return host_out_of_memory(self->device->host);
        self->scratch = blocks;
        VkResult result =
            block_create(self->device, BLOCK_STAGING, larger(bytes, SCRATCH_BYTES), &blocks[count]);
        if (result)
            return vulkan_status(self->device->host, result, "make room for a launch's arguments");
        self->scratch_count++;
        self->scratch_used = 0;
    }
    const block *last = &self->scratch[self->scratch_count - 1];
    *mapped = last->mapped + self->scratch_used;
    *address = last->address + self->scratch_used;
    self->scratch_used += round_up(bytes, sizeof(uint64_t));
    return YOKE_OK;
}

void recorder_bind(recorder *self, VkPipeline pipeline) {
    if (self->pipeline != pipeline)
        self->device->vk.CmdBindPipeline(self->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    self->pipeline = pipeline;
}

span span_of(const yoke_plugin_memory *memory, uint64_t offset, uint64_t bytes, bool written) {
    if (memory->image)
        return (span){VK_NULL_HANDLE, (uintptr_t)memory->image, (uintptr_t)memory->image + 1,
                      written};
    bool imported = memory->block.kind == BLOCK_IMPORTED;
    uint64_t begin = memory->offset + offset + (imported ? (uintptr_t)memory->block.mapped : 0);
    return (span){imported ? VK_NULL_HANDLE : memory->block.buffer, begin, begin + bytes, written};
}

static bool conflicts(const recorder *self, const span *spans, size_t count) {
    for (const span *a = spans; a < spans + count; a++)
        for (const span *b = self->spans; b < self->spans + self->span_count; b++)
            if ((a->written || b->written) && a->buffer == b->buffer && a->begin < b->end &&
                b->begin < a->end)
                return true;
    return false;
}

static VkAccessFlags writes_of(VkPipelineStageFlags stages) {
    return (stages & COMPUTE ? VK_ACCESS_SHADER_WRITE_BIT : 0) |
           (stages & TRANSFER ? VK_ACCESS_TRANSFER_WRITE_BIT : 0);
}

static VkAccessFlags reads_of(VkPipelineStageFlags stages) {
    return (stages & COMPUTE ? VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT : 0) |
           (stages & TRANSFER ? VK_ACCESS_TRANSFER_READ_BIT : 0) |
           (stages & VK_PIPELINE_STAGE_HOST_BIT ? VK_ACCESS_HOST_READ_BIT : 0);
}

static void add_barrier(recorder *self, VkPipelineStageFlags from, VkPipelineStageFlags to) {
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = writes_of(from),
                               .dstAccessMask = writes_of(to) | reads_of(to)};
    self->device->vk.CmdPipelineBarrier(self->commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void recorder_order(recorder *self, VkPipelineStageFlags stage, const span *spans, size_t count) {
    bool same_stage = self->stage == stage;
    if (!same_stage || self->span_count + count > MAX_SPANS || conflicts(self, spans, count)) {
        /* A change of stage waits for both, so within one stage the narrow barrier is enough. */
        VkPipelineStageFlags stages = same_stage ? stage : COMPUTE | TRANSFER;
        add_barrier(self, stages, stages);
        self->device->barriers++;
        self->span_count = 0;
    }
    self->stage = count <= MAX_SPANS ? stage : 0;
    for (size_t i = 0; self->stage && i < count; i++)
        self->spans[self->span_count++] = spans[i];
}

void recorder_show_host(recorder *self, VkPipelineStageFlags stages) {
    add_barrier(self, stages, VK_PIPELINE_STAGE_HOST_BIT);
}

void recorder_call(recorder *self, const recorder *callee) {
    self->device->vk.CmdExecuteCommands(self->commands, 1, &callee->commands);
    forget(self);
}
