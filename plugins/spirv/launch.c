/* Launches, one at a time or recorded as a graph. */
#include "device.h"
#include "image.h"
#include "kernel.h"
#include "printout.h"
#include "queue.h"
#include "translated.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct yoke_plugin_graph {
    recorder recorder;
    uint64_t weight;
};

/* A launch that has passed every check. */
typedef struct dispatch {
    const yoke_plugin_kernel *kernel;
    variant variant;
    VkPipeline pipeline;
    uint32_t counts[3];
    VkDescriptorBufferInfo buffers[YOKE_MAX_PARAMS + 1];
    VkDescriptorImageInfo images[YOKE_MAX_PARAMS + 1]; /* each descriptor is in one of these two */
    span spans[YOKE_MAX_PARAMS + 1];
    size_t span_count;
} dispatch;

/* A launch cannot be split: vkCmdDispatchBase counts its base against the same limit. */
static yoke_status count_groups(const yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                const uint32_t group[3], dispatch *out) {
    const char *name = launch->kernel->interface.name;
    for (int d = 0; d < 3; d++) {
        uint64_t count = divide_up(launch->size[d], group[d]);
        uint32_t limit = device->limits->maxComputeWorkGroupCount[d];
        if (count > limit)
            return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                    "%s: %" PRIu64 " items in groups of %u make %" PRIu64
                                    " groups in %c, and the device's maxComputeWorkGroupCount is "
                                    "%u: use larger groups, another dimension or several launches",
                                    name, launch->size[d], group[d], count, "xyz"[d], limit);
        if (count * group[d] - 1 > UINT32_MAX)
            return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                    "%s: %" PRIu64 " items in %c are more than the 32 bits of "
                                    "gl_GlobalInvocationID can count: use another dimension",
                                    name, launch->size[d], "xyz"[d]);
        out->counts[d] = (uint32_t)count;
    }
    return YOKE_OK;
}

static yoke_status describe_buffers(const yoke_plugin_device *device,
                                    const yoke_plugin_launch *launch, dispatch *out) {
    const interface *takes = &launch->kernel->interface;
    const lengths *narrow = &launch->kernel->shader->lengths;
    out->span_count = 0;
    out->variant.excess = 0;
    for (uint32_t i = 0; i < takes->buffer_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        const yoke_param *param = &takes->params[i];
        if (param->kind != YOKE_PARAM_BUFFER)
            continue;
        /* A uniform block has a fixed size, and its range a far lower limit. */
        uint64_t range = takes->slots[i].descriptor == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                             ? smaller(arg->length, param->min_bytes)
                             : arg->length;
        if (!arg->memory || range == 0) {
            out->buffers[i] = device_empty_buffer(device);
            if (out->buffers[i].buffer)
                out->variant.excess |= lengths_excess(narrow, takes->slots[i].place, 0, 1);
            continue;
        }
        if (range > device->limits->maxStorageBufferRange)
            return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, 0,
                                    "%s: the buffer for '%s' has %" PRIu64 " bytes, and the "
                                    "device's maxStorageBufferRange is %u: launch on views of it",
                                    takes->name, param->name, range,
                                    device->limits->maxStorageBufferRange);
        uint64_t bound =
            device->adapter->rounds_ranges && narrow->count ? round_up(range, 4) : range;
        out->variant.excess |= lengths_excess(narrow, takes->slots[i].place, range, bound);
        out->buffers[i] = (VkDescriptorBufferInfo){arg->memory->block.buffer,
                                                   arg->memory->offset + arg->offset, bound};
        out->spans[out->span_count++] =
            span_of(arg->memory, arg->offset, range, param->access & YOKE_WRITE);
    }
    return YOKE_OK;
}

static yoke_status describe_image(recorder *into, const yoke_plugin_arg *arg,
                                  VkDescriptorType descriptor, VkDescriptorImageInfo *out) {
    yoke_plugin_device *device = into->device;
    image *picture = arg->memory->image;
    const yoke_plugin_image *format = &picture->format;
    *out = (VkDescriptorImageInfo){VK_NULL_HANDLE, picture->view, VK_IMAGE_LAYOUT_GENERAL};
    if (!(picture->usage &
          (descriptor == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                          : VK_IMAGE_USAGE_SAMPLED_BIT)))
        return image_refuse_format(device->host, device->adapter->info.name, format);
    yoke_status status =
        format->is_sampled ? sampler_for(device, format->sampler, format, &out->sampler) : YOKE_OK;
    return status ? status : image_prepare(into, picture);
}

/* A sampler of its own may go with any texture. It is made for one of floats, if there is one. */
static yoke_status describe_sampler(yoke_plugin_device *device, const yoke_plugin_launch *launch,
                                    uint32_t flags, VkDescriptorImageInfo *out) {
    const interface *takes = &launch->kernel->interface;
    yoke_plugin_image format = {.dims = 2, .channels = 4, .type = YOKE_U8};
    for (uint32_t i = 0; i < takes->buffer_count; i++)
        if (takes->slots[i].descriptor == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE && !format.gives_floats)
            format = launch->args[i].memory->image->format;
    *out = (VkDescriptorImageInfo){0};
    return sampler_for(device, flags, &format, &out->sampler);
}

static yoke_status describe_images(recorder *into, const yoke_plugin_launch *launch,
                                   dispatch *out) {
    const interface *takes = &launch->kernel->interface;
    yoke_status status = YOKE_OK;
    for (uint32_t i = 0; i < takes->buffer_count && !status; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        const yoke_param *param = &takes->params[i];
        if (param->kind == YOKE_PARAM_SAMPLER)
            status = describe_sampler(into->device, launch, *(const uint32_t *)arg->value,
                                      &out->images[i]);
        if (param->kind != YOKE_PARAM_IMAGE)
            continue;
        status = describe_image(into, arg, takes->slots[i].descriptor, &out->images[i]);
        out->spans[out->span_count++] =
            span_of(arg->memory, 0, arg->length, param->access & YOKE_WRITE);
    }
    return status;
}

static yoke_status describe_printout(yoke_plugin_device *device, printout *prints, dispatch *out) {
    yoke_status status = printout_for_shader(device, prints);
    if (status)
        return status;
    const yoke_plugin_memory *buffer = prints->of_shaders;
    out->buffers[out->kernel->interface.buffer_count] =
        (VkDescriptorBufferInfo){buffer->block.buffer, 0, buffer->block.bytes};
    out->spans[out->span_count++] = span_of(buffer, 0, buffer->block.bytes, true);
    return YOKE_OK;
}

static VkResult bind_buffers(recorder *into, const dispatch *what) {
    const yoke_plugin_kernel *kernel = what->kernel;
    uint32_t count = kernel_descriptor_count(kernel);
    size_t bytes = count * sizeof what->buffers[0];
    bool same_kernel = into->pipeline == what->pipeline && into->layout == kernel->pipelines.layout;
    if (count == 0 || (same_kernel && memcmp(into->buffers, what->buffers, bytes) == 0))
        return VK_SUCCESS;
    VkDescriptorSet set = VK_NULL_HANDLE;
    VkResult result = recorder_new_set(into, kernel->set_layout, count, &set);
    if (result)
        return result;
    VkWriteDescriptorSet writes[YOKE_MAX_PARAMS + 1];
    for (uint32_t i = 0; i < count; i++)
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set,
                                           .dstBinding = kernel_binding(kernel, i),
                                           .descriptorCount = 1,
                                           .descriptorType = kernel_descriptor_type(kernel, i),
                                           .pImageInfo = &what->images[i],
                                           .pBufferInfo = &what->buffers[i]};
    const yoke_plugin_device *device = into->device;
    device->vk.UpdateDescriptorSets(device->handle, count, writes, 0, NULL);
    device->vk.CmdBindDescriptorSets(into->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                     kernel->pipelines.layout, 0, 1, &set, 0, NULL);
    into->layout = count <= MAX_REMEMBERED_BUFFERS && !kernel->interface.has_images
                       ? kernel->pipelines.layout
                       : VK_NULL_HANDLE;
    if (into->layout)
        memcpy(into->buffers, what->buffers, bytes);
    return VK_SUCCESS;
}

static void push_values(recorder *into, const yoke_plugin_launch *launch) {
    const interface *takes = &launch->kernel->interface;
    unsigned char values[YOKE_MAX_VALUE_BYTES];
    memset(values, 0, takes->push_bytes);
    for (uint32_t i = takes->buffer_count; i < takes->param_count; i++)
        memcpy(values + takes->slots[i].place, launch->args[i].value, takes->slots[i].bytes);
    into->device->vk.CmdPushConstants(into->commands, launch->kernel->pipelines.layout,
                                      VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)takes->push_bytes,
                                      values);
}

static yoke_status record_shader(recorder *into, const yoke_plugin_launch *launch,
                                 printout *prints) {
    yoke_plugin_device *device = into->device;
    dispatch what;
    what.kernel = launch->kernel;
    kernel_group_for(launch->kernel, launch, what.variant.group);
    yoke_status status = count_groups(device, launch, what.variant.group, &what);
    if (!status)
        status = describe_buffers(device, launch, &what);
    if (!status && what.kernel->interface.has_images)
        status = describe_images(into, launch, &what);
    if (!status && prints)
        status = describe_printout(device, prints, &what);
    if (!status)
        status = kernel_pipeline(launch->kernel, &what.variant, &what.pipeline);
    if (!status)
        status = vulkan_status(device->host, bind_buffers(into, &what), "bind the buffers");
    if (status)
        return status;
    recorder_bind(into, what.pipeline);
    if (what.kernel->interface.push_bytes)
        push_values(into, launch);
    recorder_order(into, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, what.spans, what.span_count);
    device->vk.CmdDispatch(into->commands, what.counts[0], what.counts[1], what.counts[2]);
    return YOKE_OK;
}

/* Adds the launch's weight to `weight`. A failure records nothing. */
static yoke_status record(recorder *into, const yoke_plugin_launch *launch, printout *prints,
                          uint64_t *weight) {
    yoke_status status = launch->kernel->translated ? translated_record(into, launch, prints)
                                                    : record_shader(into, launch, prints);
    if (status)
        return status;
    if (prints)
        recorder_show_host(into, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    *weight += weight_of(smaller(launch->size[0] * launch->size[1], UINT32_MAX) * launch->size[2]);
    return YOKE_OK;
}

void launch_prepare(yoke_plugin_device *device, const yoke_plugin_launch *launch) {
    VkPipeline handle = VK_NULL_HANDLE;
    if (launch->kernel->translated) {
        if (!launch->kernel->translated->takes_local)
            (void)translated_pipeline(device, launch, &handle);
        return;
    }
    variant wanted = {0};
    kernel_group_for(launch->kernel, launch, wanted.group);
    (void)kernel_pipeline(launch->kernel, &wanted, &handle);
}

static bool may_print(const yoke_plugin_kernel *kernel) {
    return kernel->translated ? shader_reads(&kernel->translated->shader, INPUT_PRINTS)
                              : kernel_prints(kernel);
}

yoke_status queue_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch) {
    uint64_t weight = 0;
    bool prints = may_print(launch->kernel);
    if (prints && !queue->printout && !(queue->printout = calloc(1, sizeof *queue->printout)))
        return host_out_of_memory(queue->device->host);
    yoke_status status = queue_begin(queue);
    if (!status)
        status = record(&queue->open->recorder, launch, prints ? queue->printout : NULL, &weight);
    return status ? status : queue_added(queue, weight);
}

yoke_status graph_create(yoke_plugin_queue *queue, const yoke_plugin_launch *const *launches,
                         size_t count, yoke_plugin_graph **graph) {
    const yoke_host *host = queue->device->host;
    for (size_t i = 0; i < count; i++)
        if (may_print(launches[i]->kernel))
            return host->fail(YOKE_ERROR_UNSUPPORTED, 0, "spirv: a graph cannot print");
    yoke_plugin_graph *self = calloc(1, sizeof *self);
    if (!self)
        return host_out_of_memory(host);
    VkResult result = recorder_init(&self->recorder, queue->lane, RECORD_REUSABLE);
    if (!result)
        result = recorder_begin(&self->recorder);
    yoke_status status = vulkan_status(host, result, "begin a graph");
    for (size_t i = 0; i < count && !status; i++)
        status = record(&self->recorder, launches[i], NULL, &self->weight);
    if (!status)
        status = vulkan_status(host, recorder_end(&self->recorder), "record a graph");
    if (status)
        graph_destroy(queue->device, self);
    else
        *graph = self;
    return status;
}

yoke_status graph_launch(yoke_plugin_queue *queue, yoke_plugin_graph *graph) {
    yoke_status status = queue_begin(queue);
    if (status)
        return status;
    recorder_call(&queue->open->recorder, &graph->recorder);
    return queue_added(queue, graph->weight);
}

void graph_destroy(yoke_plugin_device *device, yoke_plugin_graph *graph) {
    (void)device;
    recorder_deinit(&graph->recorder);
    free(graph);
}
