/* Kernel SPIR-V, in a plugin that is built with SPIRV-Tools. */
#ifndef OPENCL_IL_H
#define OPENCL_IL_H

#include "program.h"

enum { HEADER_WORDS = 5 };

bool il_is_kernel_flavour(const yoke_plugin_source *source);
/* Builds the module. Unless its kernels are known, this validates it and fills them in. */
yoke_status il_build(yoke_plugin_device *device, const yoke_plugin_build *build,
                     yoke_plugin_program *program);
/* Fills in the kernels of a valid module. */
yoke_status il_signature(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const uint32_t *words, size_t count, yoke_plugin_program *program);

#endif
