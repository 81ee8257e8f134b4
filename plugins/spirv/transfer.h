/* Blocking copies between the host and device memory, through staging where that is not mapped. */
#ifndef SPIRV_TRANSFER_H
#define SPIRV_TRANSFER_H

#include "common/staging.h"
#include "loader.h"

yoke_status transfer_upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                            const void *from, uint64_t bytes, uint32_t flags);
yoke_status transfer_download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                              uint64_t offset, uint64_t bytes, uint32_t flags);
/* What a device needs for the two above. NULL without memory. */
staging *transfer_create_staging(yoke_plugin_device *device);

#endif
