/* Finds the dimensions along which a SPIR-V kernel or shader cannot tell its items apart. */
#ifndef COMMON_SPIRV_DIMENSIONS_H
#define COMMON_SPIRV_DIMENSIONS_H

#include "fold.h"

/* YOKE_KERNEL_IGNORES_Y and YOKE_KERNEL_IGNORES_Z for the entry point that starts at `function`.
 * Gives neither when in doubt, or without memory. */
uint32_t spirv_ignored_dimensions(const spirv_module *in, const spirv_value *values,
                                  uint32_t function);

#endif
