#ifndef OPENCL_MATMUL_H
#define OPENCL_MATMUL_H

#include "opencl.h"

/* NULL unless the `clblast` key wants it for this device. */
const yoke_matmul_extension *opencl_matmul_extension(const yoke_plugin_device *device);
/* At the device's close. */
void opencl_matmul_close(yoke_plugin_device *device);

#endif
