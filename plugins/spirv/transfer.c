#include "transfer.h"

#include "device.h"
#include "recorder.h"

#include <string.h>

enum { MAX_THREADS = 12, MIN_CHUNK_BYTES = 512 << 10 };

/* Uploads and downloads use one queue family, so a stage serves both. */
typedef struct vulkan_stage {
    stage base;
    block slots;
    recorder recorders[2];
    lane *lane;         /* of the copy that it works on */
    uint64_t values[2]; /* what that lane reaches when each slot's chunk has arrived */
} vulkan_stage;

static void release_stage(void *device, stage *base) {
    vulkan_stage *self = (vulkan_stage *)base;
    recorder_deinit(&self->recorders[0]);
    recorder_deinit(&self->recorders[1]);
    block_destroy(device, &self->slots);
    *self = (vulkan_stage){0};
}

static int prepare_stage(void *user, stage *base) {
    yoke_plugin_device *device = user;
    vulkan_stage *self = (vulkan_stage *)base;
    if (base->slots)
        return VK_SUCCESS;
    VkResult result =
        block_create(device, BLOCK_STAGING, 2 * (uint64_t)STAGE_SLOT_BYTES, &self->slots);
    for (int i = 0; i < 2 && !result; i++)
        result = recorder_init(&self->recorders[i], device->upload_lane, RECORD_ONCE);
    base->slots = (char *)self->slots.mapped;
    if (result)
        release_stage(device, base);
    return result;
}

static int start_chunk(stage *base, int slot, const staged_copy *copy, uint64_t offset,
                       uint64_t bytes) {
    vulkan_stage *self = (vulkan_stage *)base;
    recorder *into = &self->recorders[slot];
    const yoke_plugin_device *device = into->device;
    const block *memory = copy->handle;
    uint64_t in_slots = (uint64_t)slot * STAGE_SLOT_BYTES, in_memory = copy->address + offset;
    self->lane = copy->is_upload ? device->upload_lane : device->download_lane;
    VkResult result = recorder_begin(into);
    if (result)
        return result;
    /* The core has waited for all that conflicts, but on a lane shared with kernels the validation
     * layer cannot tell. */
    if (self->lane->family == device->adapter->compute.index)
        recorder_order(into, VK_PIPELINE_STAGE_TRANSFER_BIT, NULL, 0);
    if (copy->is_upload) {
        device->vk.CmdCopyBuffer(into->commands, self->slots.buffer, memory->buffer, 1,
                                 &(VkBufferCopy){in_slots, in_memory, bytes});
    } else {
        device->vk.CmdCopyBuffer(into->commands, memory->buffer, self->slots.buffer, 1,
                                 &(VkBufferCopy){in_memory, in_slots, bytes});
        recorder_show_host(into, VK_PIPELINE_STAGE_TRANSFER_BIT);
    }
    result = recorder_end(into);
    return result ? result : lane_submit(self->lane, into->commands, NULL, &self->values[slot]);
}

static int await_chunk(stage *base, int slot) {
    vulkan_stage *self = (vulkan_stage *)base;
    return lane_wait(self->lane, self->values[slot], UINT64_MAX);
}

staging *transfer_create_staging(yoke_plugin_device *device) {
    static const staging_ops ops = {.stage_size = sizeof(vulkan_stage),
                                    .min_chunk_bytes = MIN_CHUNK_BYTES,
                                    .prepare = prepare_stage,
                                    .release = release_stage,
                                    .start = start_chunk,
                                    .wait = await_chunk};
    return staging_create(&ops, device, MAX_THREADS);
}

static yoke_status copy_staged(yoke_plugin_device *device, const staged_copy *copy) {
    stage *own = staging_take(device->staging);
    if (!own)
        return host_out_of_memory(device->host);
    VkResult result = prepare_stage(device, own);
    if (!result)
        result = staging_copy(device->staging, own, copy);
    staging_return(device->staging, own);
    yoke_status status =
        vulkan_status(device->host, result, copy->is_upload ? "upload" : "download");
    return status ? status : backend_verdict(device->backend);
}

yoke_status memory_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    (void)flags;
    if (to->block.mapped) {
        memcpy(to->block.mapped + to->offset + offset, from, bytes);
        return YOKE_OK;
    }
    return copy_staged(device, &(staged_copy){.host = (char *)from,
                                              .bytes = bytes,
                                              .is_upload = true,
                                              .handle = &to->block,
                                              .address = to->offset + offset});
}

yoke_status memory_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    (void)flags;
    if (from->block.mapped) {
        memcpy(to, from->block.mapped + from->offset + offset, bytes);
        return YOKE_OK;
    }
    return copy_staged(device, &(staged_copy){.host = to,
                                              .bytes = bytes,
                                              .handle = &from->block,
                                              .address = from->offset + offset});
}
