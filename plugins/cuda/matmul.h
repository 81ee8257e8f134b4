#ifndef CUDA_MATMUL_H
#define CUDA_MATMUL_H

#include "device.h"

extern const yoke_matmul_extension matmul_extension;
/* At the device's close, with its context current. */
void matmul_close(yoke_plugin_device *device);

#endif
