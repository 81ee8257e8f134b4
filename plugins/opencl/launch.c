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

static cl_int bind_buffer(const yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                          cl_uint index, const yoke_plugin_arg *arg) {
    if (!arg->memory || arg->length == 0)
        return set_arg(kernel, index, 0, sizeof(cl_mem), NULL);
    const region *part = &arg->memory->whole;
    /* Drivers hold all of a buffer against the limit on __constant memory. */
    if (arg->offset != 0 ||
        (kernel->arguments[index].is_constant && part->bytes > device->entry->max_constant_bytes)) {
        size_t keep =
            kernel->info->param_count > KEPT_PARTS ? kernel->info->param_count : KEPT_PARTS;
        cl_int code = memory_part(arg->memory, arg->offset, arg->length, keep, &part);
        if (code != CL_SUCCESS)
            return code;
    }
    return set_arg(kernel, index, part->serial, sizeof(cl_mem), &part->handle);
}

static cl_int bind_arg(const yoke_plugin_device *device, yoke_plugin_kernel *kernel, cl_uint index,
                       const yoke_plugin_arg *arg) {
    if (arg->kind == YOKE_PARAM_BUFFER)
        return bind_buffer(device, kernel, index, arg);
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
    return driver_fail(device->host, code, action);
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
    return driver_fail(device->host, code, action);
}

yoke_status opencl_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch) {
    yoke_plugin_kernel *kernel = launch->kernel;
    for (cl_uint i = 0; i < launch->arg_count; i++) {
        cl_int code = bind_arg(queue->device, kernel, i, &launch->args[i]);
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
