#include "kernel.h"

#include "common/spirv/dimensions.h"
#include "device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PICKED_ITEMS 256
#define PICKED_ROWS 8

/* One amount that a kernel needs, against the device's limit for it. */
typedef struct demand {
    const char *what;
    uint64_t amount;
    const char *limit_name;
    uint64_t limit;
} demand;
#define LIMIT(name) #name, limits->name

static yoke_status check_demands(const yoke_plugin_kernel *self, yoke_status failure,
                                 const demand *demands, size_t count) {
    for (const demand *at = demands; at < demands + count; at++)
        if (at->amount > at->limit)
            return yoke_plugin_fail(self->shader->device->host, failure, 0,
                                    "%s has %" PRIu64 " %s, and the device's %s is %" PRIu64,
                                    self->interface.name, at->amount, at->what, at->limit_name,
                                    at->limit);
    return YOKE_OK;
}

static yoke_status check_params(yoke_plugin_kernel *self) {
    const VkPhysicalDeviceLimits *limits = self->shader->device->limits;
    interface *takes = &self->interface;
    uint64_t of_type[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1] = {0}, uniform_bytes = 0;
    for (uint32_t i = 0; i < kernel_descriptor_count(self); i++)
        of_type[kernel_descriptor_type(self, i)]++;
    uint64_t combined = of_type[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
    for (uint32_t i = 0; i < takes->buffer_count; i++) {
        if (takes->slots[i].descriptor != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
            continue;
        uniform_bytes = larger(uniform_bytes, takes->params[i].min_bytes);
        takes->params[i].alignment = limits->minUniformBufferOffsetAlignment;
    }
    const demand demands[] = {
        {"storage buffers", of_type[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER],
         LIMIT(maxPerStageDescriptorStorageBuffers)},
        {"storage images", of_type[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE],
         LIMIT(maxPerStageDescriptorStorageImages)},
        {"sampled images", of_type[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] + combined,
         LIMIT(maxPerStageDescriptorSampledImages)},
        {"samplers", of_type[VK_DESCRIPTOR_TYPE_SAMPLER] + combined,
         LIMIT(maxPerStageDescriptorSamplers)},
        {"uniform blocks", of_type[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER],
         LIMIT(maxPerStageDescriptorUniformBuffers)},
        {"buffers", kernel_descriptor_count(self), LIMIT(maxPerStageResources)},
        {"bytes in a uniform block", uniform_bytes, LIMIT(maxUniformBufferRange)},
        {"bytes of push constants", takes->push_bytes, "maxPushConstantsSize",
         smaller(limits->maxPushConstantsSize, YOKE_MAX_VALUE_BYTES)}};
    return check_demands(self, YOKE_ERROR_BUILD, demands, COUNT_OF(demands));
}

static yoke_status check_group(const yoke_plugin_kernel *self, yoke_status failure,
                               const uint32_t group[3], uint64_t shared_bytes) {
    const VkPhysicalDeviceLimits *limits = self->shader->device->limits;
    if (!group[0] || !group[1] || !group[2])
        return yoke_plugin_fail(self->shader->device->host, failure, 0,
                                "%s has a group of %u x %u x %u: each size must be at least 1",
                                self->interface.name, group[0], group[1], group[2]);
    const demand demands[] = {
        {"items in a group's x", group[0], LIMIT(maxComputeWorkGroupSize[0])},
        {"items in a group's y", group[1], LIMIT(maxComputeWorkGroupSize[1])},
        {"items in a group's z", group[2], LIMIT(maxComputeWorkGroupSize[2])},
        {"items in a group", (uint64_t)group[0] * group[1] * group[2],
         LIMIT(maxComputeWorkGroupInvocations)},
        {"bytes of shared memory", shared_bytes, LIMIT(maxComputeSharedMemorySize)}};
    return check_demands(self, failure, demands, COUNT_OF(demands));
}

/* Works out the size of a group and its shared memory for one set of constants, and checks them. */
static yoke_status measure_group(const yoke_plugin_kernel *self, yoke_status failure,
                                 const spirv_value *values, const spirv_type *types,
                                 uint32_t group[3], uint64_t *shared_bytes) {
    const spirv_module *in = &self->shader->module;
    bool is_defined = true;
    for (int d = 0; d < 3; d++) {
        group_source source = constants_group_source(in, self->entry->words[2], d);
        group[d] = source.constant ? (uint32_t)values[source.constant].lanes[0] : source.literal;
        is_defined &= !source.constant || values[source.constant].known;
    }
    *shared_bytes = 0;
    SPIRV_EACH_GLOBAL(at, in) {
        if (at->opcode != SpvOpVariable || at->words[3] != SpvStorageClassWorkgroup ||
            !self->used[at->result])
            continue;
        uint32_t type = spirv_pointee(in, at)->result;
        bool overlaid = spirv_decoration(in, type, SPIRV_WHOLE, SpvDecorationBlock);
        uint64_t bytes = types[type].layout.size;
        *shared_bytes = overlaid ? larger(*shared_bytes, bytes) : *shared_bytes + bytes;
        is_defined &= types[type].alignment != 0;
    }
    if (!is_defined)
        return yoke_plugin_fail(self->shader->device->host, failure, 0,
                                "%s: with these specialization constants, the size of its group or "
                                "of a shared array is undefined, as after a division by zero",
                                self->interface.name);
    return check_group(self, failure, group, *shared_bytes);
}

static void find_knobs(yoke_plugin_kernel *self) {
    const spirv_module *in = &self->shader->module;
    for (int d = 0; d < 3; d++) {
        const uint32_t *spec_id =
            constants_spec_id(in, constants_group_source(in, self->entry->words[2], d).constant);
        if (spec_id && !constants_have(&self->shader->constants, *spec_id))
            self->knobs[d] = spec_id;
    }
}

yoke_status kernel_read(yoke_plugin_kernel *self, shader *in, const spirv_instruction *entry,
                        const char *name, bool alone) {
    const yoke_host *host = in->device->host;
    self->shader = in;
    self->entry = entry;
    self->interface.name = name;
    self->used = spirv_reachable(&in->module, entry->words[2]);
    if (!self->used)
        return host_out_of_memory(host);
    find_knobs(self);
    entry_point source = {&in->module, in->types, &in->pool, self->used, alone};
    yoke_status status = interface_read(host, &source, &self->interface);
    if (!status)
        status = check_params(self);
    return status ? status
                  : measure_group(self, YOKE_ERROR_BUILD, in->values, in->types, self->group,
                                  &self->shared_bytes);
}

static VkResult create_layouts(yoke_plugin_kernel *self) {
    const yoke_plugin_device *device = self->shader->device;
    VkDescriptorSetLayoutBinding bindings[YOKE_MAX_PARAMS + 1];
    for (uint32_t i = 0; i < kernel_descriptor_count(self); i++)
        bindings[i] =
            (VkDescriptorSetLayoutBinding){kernel_binding(self, i), kernel_descriptor_type(self, i),
                                           1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = kernel_descriptor_count(self),
                                           .pBindings = bindings};
    VkResult result =
        device->vk.CreateDescriptorSetLayout(device->handle, &set, NULL, &self->set_layout);
    return result ? result
                  : pipelines_lay_out(device, &self->pipelines, self->set_layout,
                                      self->interface.push_bytes);
}

yoke_status kernel_build(yoke_plugin_kernel *self) {
    VkPipeline handle = VK_NULL_HANDLE;
    variant first = {{self->group[0], self->group[1], self->group[2]}, 0};
    yoke_status status =
        vulkan_status(self->shader->device->host, create_layouts(self), "make a pipeline layout");
    return status ? status : kernel_pipeline(self, &first, &handle);
}

void kernel_deinit(yoke_plugin_kernel *self) {
    const yoke_plugin_device *device = self->shader->device;
    pipelines_free(device, &self->pipelines);
    device->vk.DestroyDescriptorSetLayout(device->handle, self->set_layout, NULL);
    free(self->used);
}

static bool has_knobs(const yoke_plugin_kernel *self) {
    return self->knobs[0] || self->knobs[1] || self->knobs[2];
}

yoke_plugin_kernel_info kernel_info(yoke_plugin_kernel *self) {
    yoke_plugin_kernel_info info = {.struct_size = sizeof info,
                                    .name = self->interface.name,
                                    .kernel = self,
                                    .params = self->interface.params,
                                    .param_count = self->interface.param_count,
                                    .flags = YOKE_KERNEL_WHOLE_GROUPS,
                                    .local_bytes = self->shared_bytes};
    info.flags |= spirv_ignored_dimensions(&self->shader->module, self->shader->values,
                                           self->entry->words[2]);
    if (has_knobs(self))
        info.flags |= YOKE_KERNEL_PICKS_GROUP;
    for (int d = 0; !has_knobs(self) && d < 3; d++)
        info.required_group[d] = self->group[d];
    return info;
}

/* A group of one item is what GLSL leaves when the shader names only ids; any other is the
 * author's choice. */
static void pick_group(const yoke_plugin_kernel *self, const yoke_plugin_launch *launch,
                       uint32_t group[3]) {
    const uint32_t *const *knobs = self->knobs;
    if (!knobs[0] || group[0] * group[1] * group[2] > 1)
        return;
    uint32_t items = (uint32_t)smaller(
        PICKED_ITEMS, self->shader->device->limits->maxComputeWorkGroupInvocations);
    if ((knobs[1] && *knobs[1] == *knobs[0]) || (knobs[2] && *knobs[2] == *knobs[0]))
        return;
    if (knobs[1] && launch->size[1] > 1 && !(knobs[2] && *knobs[2] == *knobs[1]))
        group[1] = PICKED_ROWS;
    group[0] = items / group[1];
}

void kernel_group_for(const yoke_plugin_kernel *self, const yoke_plugin_launch *launch,
                      uint32_t group[3]) {
    memcpy(group, self->group, sizeof self->group);
    if (launch->group[0] == 0) {
        pick_group(self, launch, group);
        return;
    }
    for (uint32_t d = 0; d < 3; d++)
        if (d < launch->dims || self->knobs[d])
            group[d] = (uint32_t)launch->group[d];
}

/* Checks that the constants, with the knobs turned, really give `group`. */
static yoke_status check_specialized(const yoke_plugin_kernel *self, const constants *given,
                                     const uint32_t group[3], arena *scratch) {
    const spirv_module *in = &self->shader->module;
    const yoke_host *host = self->shader->device->host;
    const spirv_value *values = spirv_fold(in, given->settings, given->count, scratch);
    const spirv_type *types = spirv_lay_out(in, values, scratch);
    if (!types)
        return host_out_of_memory(host);
    uint32_t found[3];
    uint64_t shared_bytes = 0;
    yoke_status status =
        measure_group(self, YOKE_ERROR_ARGUMENT, values, types, found, &shared_bytes);
    if (memcmp(found, group, sizeof found) != 0)
        return yoke_plugin_fail(host, YOKE_ERROR_ARGUMENT, 0,
                                "%s cannot have a group of %u x %u x %u, only %u x %u x %u: give "
                                "each size that varies a local_size_*_id of its own",
                                self->interface.name, group[0], group[1], group[2], found[0],
                                found[1], found[2]);
    return status;
}

/* Gives the shader's constants, and those that the variant sets. */
static yoke_status specialize(const yoke_plugin_kernel *self, const variant *wanted, arena *scratch,
                              constants *given) {
    const constants *fixed = &self->shader->constants;
    const uint32_t *group = wanted->group;
    size_t room = fixed->count + COUNT_OF(self->knobs) + self->shader->lengths.count;
    *given = (constants){arena_array(scratch, room, sizeof(spirv_setting)), fixed->count};
    if (!given->settings)
        return host_out_of_memory(self->shader->device->host);
    memcpy(given->settings, fixed->settings, fixed->count * sizeof(spirv_setting));
    for (int d = 0; d < 3; d++)
        if (self->knobs[d])
            constants_set(given, *self->knobs[d], sizeof group[d], group[d]);
    lengths_specialize(&self->shader->lengths, wanted->excess, given);
    return check_specialized(self, given, group, scratch);
}

yoke_status kernel_pipeline(yoke_plugin_kernel *self, const variant *wanted, VkPipeline *handle) {
    const uint64_t key[] = {wanted->group[0], wanted->group[1], wanted->group[2], wanted->excess};
    *handle = pipelines_find(&self->pipelines, key, sizeof key);
    if (*handle)
        return YOKE_OK;
    const shader *in = self->shader;
    recipe from = {self->interface.name, in->handle, spirv_entry_name(self->entry), {0}, in->cache};
    arena scratch = {0};
    yoke_status status = specialize(self, wanted, &scratch, &from.constants);
    if (!status)
        status = pipelines_add(in->device, &self->pipelines, key, sizeof key, &from, handle);
    arena_free(&scratch);
    return status;
}
