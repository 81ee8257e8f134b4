/* The named numbers of a device and of a kernel. None can be set. */
#include "device.h"
#include "kernel.h"

#include <string.h>

typedef struct attribute {
    const char *name; /* NULL after the last */
    uint64_t value;
} attribute;

static attribute of_device(const yoke_plugin_device *device, size_t index) {
    const adapter *from = device->adapter;
    const VkPhysicalDeviceLimits *limits = device->limits;
    const attribute all[] = {{"api_version", from->properties.apiVersion},
                             {"vendor_id", from->properties.vendorID},
                             {"device_id", from->properties.deviceID},
                             {"subgroup_size", from->v11.subgroupSize},
                             {"max_groups_x", limits->maxComputeWorkGroupCount[0]},
                             {"max_groups_y", limits->maxComputeWorkGroupCount[1]},
                             {"max_groups_z", limits->maxComputeWorkGroupCount[2]},
                             {"max_storage_buffer_bytes", limits->maxStorageBufferRange},
                             {"max_uniform_buffer_bytes", limits->maxUniformBufferRange},
                             {"max_push_constant_bytes", limits->maxPushConstantsSize},
                             {"max_allocations", limits->maxMemoryAllocationCount},
                             {"allocations", device->allocations},
                             {"submissions", device->submissions},
                             {"barriers", device->barriers},
                             {NULL, 0}};
    return all[smaller(index, COUNT_OF(all) - 1)];
}

static attribute of_kernel(const yoke_plugin_kernel *kernel, size_t index) {
    const attribute all[] = {{"group_x", kernel->group[0]},
                             {"group_y", kernel->group[1]},
                             {"group_z", kernel->group[2]},
                             {"push_constant_bytes", kernel->interface.push_bytes},
                             {NULL, 0}};
    return all[smaller(index, COUNT_OF(all) - 1)];
}

static attribute attribute_at(const yoke_plugin_device *device, const yoke_plugin_kernel *kernel,
                              size_t index) {
    return kernel ? of_kernel(kernel, index) : of_device(device, index);
}

const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index) {
    return attribute_at(device, kernel, index).name;
}

yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value) {
    attribute next;
    for (size_t i = 0; (next = attribute_at(device, kernel, i)).name; i++) {
        if (strcmp(next.name, name) == 0) {
            *value = (int64_t)next.value;
            return YOKE_OK;
        }
    }
    return yoke_plugin_fail(device->host, YOKE_ERROR_NOT_FOUND, 0,
                            "a spirv %s has no attribute '%s'", kernel ? "kernel" : "device", name);
}
