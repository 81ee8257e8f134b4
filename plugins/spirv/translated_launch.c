/* Records a launch of a translated kernel. One with more groups than the device takes at once
 * becomes several dispatches, each of which is told where it starts. */
#include "device.h"
#include "translated.h"

static size_t describe_buffers(const yoke_plugin_launch *launch, uint64_t *addresses, span *spans) {
    size_t count = 0;
    for (uint32_t i = 0; i < launch->arg_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        addresses[i] = 0;
        if (arg->kind != YOKE_PARAM_BUFFER || !arg->memory)
            continue;
        addresses[i] = memory_address(arg->memory) + arg->offset;
        spans[count++] = span_of(arg->memory, arg->offset, arg->length, arg->access & YOKE_WRITE);
    }
    return count;
}

/* How a launch is cut into dispatches. */
typedef struct grid {
    uint64_t groups[3];
    uint64_t most[3]; /* groups in one dispatch, whose items must be counted in 32 bits too */
    uint64_t dispatches;
} grid;

static grid grid_of(const yoke_plugin_device *device, const yoke_plugin_launch *launch) {
    grid made = {.dispatches = 1};
    for (int d = 0; d < 3; d++) {
        made.groups[d] = divide_up(launch->size[d], launch->group[d]);
        made.most[d] = device->limits->maxComputeWorkGroupCount[d];
        if (launch->size[d] > INT32_MAX)
            made.most[d] = smaller(made.most[d], UINT32_MAX / launch->group[d]);
        if (made.groups[d] > made.most[d])
            made.dispatches *= divide_up(made.groups[d], made.most[d]);
    }
    return made;
}

/* Moves on to the next dispatch, if there is one. */
static bool advance(const grid *all, uint64_t first_group[3]) {
    for (int d = 0; d < 3; d++) {
        first_group[d] += all->most[d];
        if (first_group[d] < all->groups[d])
            return true;
        first_group[d] = 0;
    }
    return false;
}

static void record_dispatches(recorder *into, const grid *all, shader_dispatch *dispatch,
                              unsigned char *spill) {
    const device_functions *vk = &into->device->vk;
    const translated_kernel *kernel = dispatch->launch->kernel->translated;
    const shader_facts *facts = &kernel->shader.facts;
    do {
        unsigned char pushed[YOKE_MAX_VALUE_BYTES];
        shader_fill_inputs(&kernel->shader, dispatch, pushed, spill);
        if (facts->push_bytes)
            vk->CmdPushConstants(into->commands, kernel->handle.pipelines.layout,
                                 VK_SHADER_STAGE_COMPUTE_BIT, 0, facts->push_bytes, pushed);
        uint32_t counts[3];
        for (int d = 0; d < 3; d++)
            counts[d] = (uint32_t)smaller(all->groups[d] - dispatch->first_group[d], all->most[d]);
        vk->CmdDispatch(into->commands, counts[0], counts[1], counts[2]);
        spill = spill ? spill + facts->spill_bytes : NULL;
        dispatch->addresses[INPUT_SPILL] += facts->spill_bytes;
    } while (advance(all, dispatch->first_group));
}

yoke_status translated_record(recorder *into, const yoke_plugin_launch *launch, printout *prints) {
    yoke_plugin_device *device = into->device;
    const translated_kernel *kernel = launch->kernel->translated;
    const vulkan_shader *code = &kernel->shader;
    VkPipeline handle = VK_NULL_HANDLE;
    yoke_status status = translated_pipeline(device, launch, &handle);
    if (status)
        return status;
    uint64_t buffers[YOKE_MAX_PARAMS];
    span spans[YOKE_MAX_PARAMS + 1];
    size_t span_count = describe_buffers(launch, buffers, spans);
    shader_dispatch dispatch = {.launch = launch, .buffers = buffers};
    dispatch.addresses[INPUT_ALARM] = device->alarm.word.address;
    if (kernel->tables)
        dispatch.addresses[INPUT_TABLES] = memory_address(kernel->tables);
    grid all = grid_of(device, launch);
    unsigned char *spill = NULL;
    if (code->facts.spill_bytes)
        status = recorder_scratch(into, all.dispatches * code->facts.spill_bytes, &spill,
                                  &dispatch.addresses[INPUT_SPILL]);
    if (!status && prints)
        status = printout_for_kernel(device, prints, code, dispatch.addresses[INPUT_TABLES]);
    if (status)
        return status;
    if (prints) {
        dispatch.addresses[INPUT_PRINTS] = memory_address(prints->of_kernels);
        spans[span_count++] = span_of(prints->of_kernels, 0, prints->of_kernels->block.bytes, true);
    }
    recorder_bind(into, handle);
    recorder_order(into, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, spans, span_count);
    record_dispatches(into, &all, &dispatch, spill);
    return YOKE_OK;
}
