/* The attributes of devices and kernels, each of which is the answer to one OpenCL query. */
#include "program.h"

#include <yoke/opencl.h>

/* In place of a query: a handle that the plugin holds. */
enum { OWN_CONTEXT = 1, OWN_DEVICE = 2 };

typedef struct attribute {
    const char *name;
    cl_uint query;
    size_t size;
} attribute;

static const attribute of_device[] = {
    {"address_bits", CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint)},
    {"cache_bytes", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong)},
    {"cache_line_bytes", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, sizeof(cl_uint)},
    {"clock_mhz", CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof(cl_uint)},
    {YOKE_OPENCL_CONTEXT, OWN_CONTEXT, 0},
    {YOKE_OPENCL_DEVICE, OWN_DEVICE, 0},
    {"error_correction", CL_DEVICE_ERROR_CORRECTION_SUPPORT, sizeof(cl_bool)},
    {"max_constant_bytes", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof(cl_ulong)},
    {"max_constant_params", CL_DEVICE_MAX_CONSTANT_ARGS, sizeof(cl_uint)},
    {"max_param_bytes", CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(size_t)},
    {"preferred_double_width", CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, sizeof(cl_uint)},
    {"preferred_float_width", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, sizeof(cl_uint)},
    {"timer_resolution_ns", CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t)},
    {"vendor_id", CL_DEVICE_VENDOR_ID, sizeof(cl_uint)},
};

static const attribute of_kernel[] = {
    {"preferred_group_multiple", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t)},
    {"private_bytes", CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong)},
};

static const attribute *attribute_at(const yoke_plugin_kernel *kernel, size_t index) {
    if (kernel)
        return index < COUNT_OF(of_kernel) ? &of_kernel[index] : NULL;
    return index < COUNT_OF(of_device) ? &of_device[index] : NULL;
}

const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index) {
    (void)device;
    const attribute *found = attribute_at(kernel, index);
    return found ? found->name : NULL;
}

yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value) {
    const attribute *found = attribute_at(kernel, 0);
    for (size_t i = 1; found && strcmp(found->name, name) != 0; i++)
        found = attribute_at(kernel, i);
    if (!found)
        return yoke_plugin_fail(device->host, YOKE_ERROR_NOT_FOUND, 0,
                                "an opencl %s has no attribute '%s'", kernel ? "kernel" : "device",
                                name);
    if (found->size == 0) {
        *value =
            found->query == OWN_CONTEXT ? (intptr_t)device->context : (intptr_t)device->entry->id;
        return YOKE_OK;
    }
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer = {.wide = 0};
    cl_device_id id = device->entry->id;
    cl_int code = kernel ? clGetKernelWorkGroupInfo(kernel->handle, id, found->query, found->size,
                                                    &answer, NULL)
                         : clGetDeviceInfo(id, found->query, found->size, &answer, NULL);
    *value = found->size == sizeof answer.narrow ? answer.narrow : (int64_t)answer.wide;
    return driver_check(device->host, code, "read an attribute");
}
