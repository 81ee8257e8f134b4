/* Programs. A blob is a count of words, so many words of valid SPIR-V, then a pipeline cache. */
#ifndef SPIRV_PROGRAM_H
#define SPIRV_PROGRAM_H

#include "loader.h"

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build);
yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count);
void program_unload(yoke_plugin_device *device, yoke_plugin_program *program);

#endif
