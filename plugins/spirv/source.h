/* From a source in any of the three languages to valid SPIR-V, through SPIRV-Tools. */
#ifndef SPIRV_SOURCE_H
#define SPIRV_SOURCE_H

#include "adapter.h"
#include "compilers/compiler.h"

/* Turns down only the Kernel flavour of SPIR-V, which is for OpenCL drivers. Whatever else is
 * wrong with a source is better told by the build. */
int source_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source);
const char *source_compiler_id(yoke_plugin_device *device, const char *language);

/* Translates the build's one source, and validates it for the device. The output gets the module's
 * words, in the host's byte order, as its code, and their assembly as its listing. */
yoke_status source_translate(const yoke_host *host, const adapter *device,
                             const yoke_plugin_build *build, compiler_output *output);

#endif
