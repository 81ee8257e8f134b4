/* From a source in GLSL, SPIR-V or its assembly to valid SPIR-V, through SPIRV-Tools. */
#ifndef SPIRV_SOURCE_H
#define SPIRV_SOURCE_H

#include "adapter.h"
#include "compilers/compiler.h"

/* Turns down only the Kernel flavour of SPIR-V, for a device that no translated kernel can run on.
 * Whatever else is wrong with a source is better told by the build. */
int source_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source);
/* Whether it is OpenCL C or Kernel SPIR-V. */
int source_is_translated(const yoke_plugin_source *source);
const char *source_compiler_id(yoke_plugin_device *device, const char *language);

/* Reads the build's one source, and validates it: for the device, unless it is of the Kernel
 * flavour. The output gets the module's words, in the host's byte order, as its code. */
yoke_status source_read(const yoke_host *host, const adapter *device,
                        const yoke_plugin_build *build, compiler_output *output);

#endif
