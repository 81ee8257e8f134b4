/* Launches. An OpenCL kernel keeps its arguments, so only those that changed are set. */
#include "program.h"

#include <inttypes.h>

/* How many sub-buffers a memory keeps, unless a launch needs more of them at once. */
enum { KEPT_PARTS = 32 };

static cl_int set_arg(yoke_plugin_kernel *kernel, cl_uint index, uint64_t key, size_t size,
                      const void *value) {
    argument *slot = &kernel->arguments[index];
    if (slot->is_set && slot->key == key)
        return CL_SUCCESS;
    cl_int code = clSetKernelArg(kernel->handle, index, size, value);
    slot->is_set = code == CL_SUCCESS;
    slot->key = key;
    return code;
}

static cl_int bind_value(yoke_plugin_kernel *kernel, cl_uint index, const yoke_plugin_arg *arg) {
    argument *slot = &kernel->arguments[index];
    unsigned char *last = kernel->values + slot->key;
    if (arg->length != kernel->info->params[index].size)
        return CL_INVALID_ARG_SIZE;
    if (memcmp(last, arg->value, arg->length) != 0) {
        memcpy(last, arg->value, arg->length);
        slot->is_set = false;
    }
    return set_arg(kernel, index, slot->key, arg->length, arg->value);
}

/* Where a memory takes turns, a launch that needs a sub-buffer of it uses only those. */
static bool needs_part(const yoke_plugin_device *device, const yoke_plugin_launch *launch,
                       cl_uint index) {
    const yoke_plugin_arg *arg = &launch->args[index];
    /* Drivers hold all of a buffer against the limit on __constant memory. */
    if (arg->offset != 0 || (launch->kernel->arguments[index].is_constant &&
                             arg->memory->whole.bytes > device->entry->max_constant_bytes))
        return true;
    bool has_parts = device->takes_turns && arg->memory->parts;
    for (cl_uint i = 0; device->takes_turns && i < launch->arg_count; i++)
        has_parts |= launch->args[i].kind == YOKE_PARAM_BUFFER &&
                     launch->args[i].memory == arg->memory && launch->args[i].offset != 0;
    return has_parts;
}

static cl_int bind_buffer(const yoke_plugin_queue *queue, const yoke_plugin_launch *launch,
                          cl_uint index) {
    const yoke_plugin_arg *arg = &launch->args[index];
    yoke_plugin_memory *memory = arg->memory;
    if (!memory || arg->length == 0)
        return set_arg(launch->kernel, index, 0, sizeof(cl_mem), NULL);
    const region *part = &memory->whole;
    size_t keep = launch->arg_count > KEPT_PARTS ? launch->arg_count : KEPT_PARTS;
    cl_int code = CL_SUCCESS;
    if (needs_part(queue->device, launch, index))
        code = parts_find(memory, &memory->parts, arg->offset, arg->length, keep, &part);
    if (code == CL_SUCCESS && queue->device->takes_turns)
        code = parts_admit(queue->device, queue->handle, memory, part != &memory->whole);
    if (code != CL_SUCCESS)
        return code;
    return set_arg(launch->kernel, index, part->serial, sizeof(cl_mem), &part->handle);
}

static cl_int bind_arg(const yoke_plugin_queue *queue, const yoke_plugin_launch *launch,
                       cl_uint index) {
    yoke_plugin_kernel *kernel = launch->kernel;
    const yoke_plugin_arg *arg = &launch->args[index];
    if (arg->kind == YOKE_PARAM_BUFFER)
        return bind_buffer(queue, launch, index);
    if (kernel->info->params[index].kind == YOKE_PARAM_SAMPLER) {
        uint32_t flags = *(const uint32_t *)arg->value;
        cl_sampler sampler = NULL;
        cl_int code = sampler_for(queue->device, flags, &sampler);
        return code ? code : set_arg(kernel, index, flags, sizeof(cl_sampler), &sampler);
    }
    if (arg->kind == YOKE_PARAM_VALUE)
        return bind_value(kernel, index, arg);
    /* OpenCL refuses local memory of no size. */
    return set_arg(kernel, index, arg->length, arg->length ? arg->length : 1, NULL);
}

__attribute__((cold)) static yoke_status arg_fail(const yoke_plugin_device *device, cl_int code,
                                                  const yoke_plugin_kernel *kernel, size_t index) {
    char action[512];
    (void)snprintf(action, sizeof action, "set parameter '%s' of %s",
                   kernel->info->params[index].name, kernel->info->name);
    return driver_check(device->host, code, action);
}

__attribute__((cold)) static yoke_status launch_fail(const yoke_plugin_device *device, cl_int code,
                                                     const yoke_plugin_launch *launch) {
    const yoke_plugin_kernel *kernel = launch->kernel;
    cl_ulong limit = device->entry->max_constant_bytes;
    for (size_t i = 0; i < launch->arg_count; i++)
        if (kernel->arguments[i].is_constant && launch->args[i].length > limit)
            return yoke_plugin_fail(device->host, YOKE_ERROR_ARGUMENT, code,
                                    "%s: parameter '%s' is __constant, which holds %" PRIu64
                                    " bytes on %s, got "
                                    "%" PRIu64 ": declare it __global const",
                                    kernel->info->name, kernel->info->params[i].name,
                                    (uint64_t)limit, device->info->name, launch->args[i].length);
    char action[512];
    (void)snprintf(action, sizeof action,
                   "launch %s with size (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ") and group (%" PRIu64
                   ", %" PRIu64 ", %" PRIu64 ")",
                   kernel->info->name, launch->size[0], launch->size[1], launch->size[2],
                   launch->group[0], launch->group[1], launch->group[2]);
    return driver_check(device->host, code, action);
}

static yoke_status bind_and_queue(yoke_plugin_queue *queue, const yoke_plugin_launch *launch) {
    yoke_plugin_kernel *kernel = launch->kernel;
    for (cl_uint i = 0; i < launch->arg_count; i++) {
        cl_int code = bind_arg(queue, launch, i);
        if (code != CL_SUCCESS)
            return arg_fail(queue->device, code, kernel, i);
    }
    size_t size[3], group[3], offset[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = launch->size[axis];
        group[axis] = launch->group[axis];
        offset[axis] = launch->offset[axis];
        if (size[axis] != launch->size[axis] || offset[axis] != launch->offset[axis])
            return launch_fail(queue->device, CL_INVALID_GLOBAL_WORK_SIZE, launch);
    }
    cl_int code = clEnqueueNDRangeKernel(queue->handle, kernel->handle, launch->dims, offset, size,
                                         group[0] ? group : NULL, 0, NULL, queue_pace(queue));
    return code == CL_SUCCESS ? YOKE_OK : launch_fail(queue->device, code, launch);
}

yoke_status queue_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch) {
    (void)parts_begin(queue->device, queue->handle, NULL, NULL);
    yoke_status status = bind_and_queue(queue, launch);
    parts_end(queue->device);
    return status;
}
