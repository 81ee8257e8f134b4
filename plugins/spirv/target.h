/* What the translator from OpenCL C must know of a device. */
#ifndef SPIRV_TARGET_H
#define SPIRV_TARGET_H

#include "adapter.h"
#include "compilers/vulkan/translate.h"

vulkan_device target_describe(const adapter *from);
/* The name of a feature that every translated kernel needs and the device lacks, or NULL. */
const char *target_lack(const adapter *from);

#endif
