/* Blocking copies between the host and device memory, through staging where that is not mapped. */
#ifndef SPIRV_TRANSFER_H
#define SPIRV_TRANSFER_H

#include "common/staging.h"
#include "loader.h"

/* What a device needs for memory_upload and memory_download. NULL without memory. */
staging *transfer_create_staging(yoke_plugin_device *device);

#endif
