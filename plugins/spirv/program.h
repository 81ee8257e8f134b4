/* Compiles and loads programs. A blob holds a list of signatures, a valid SPIR-V module, and the
 * driver's pipeline cache. The list's `note` is the module's size in bytes. For a shader the list
 * is empty, since `load` reads the module anyway. */
#ifndef SPIRV_PROGRAM_H
#define SPIRV_PROGRAM_H

#include "loader.h"

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build);
yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **program,
                         const yoke_plugin_kernel_info **kernels, size_t *count);
void program_unload(yoke_plugin_device *device, yoke_plugin_program *program);

#endif
