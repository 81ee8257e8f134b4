/* The named numbers of a device and of a kernel. None can be set. */
#ifndef SPIRV_ATTRIBUTES_H
#define SPIRV_ATTRIBUTES_H

#include "loader.h"

const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel, size_t index);
yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel, const char *name,
                          int64_t *value);

#endif
