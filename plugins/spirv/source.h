/* From a source in GLSL, SPIR-V or its assembly to valid SPIR-V, through SPIRV-Tools. */
#ifndef SPIRV_SOURCE_H
#define SPIRV_SOURCE_H

#include "adapter.h"
#include "compilers/compiler.h"

/* Reads the build's one source, and validates it: for the device, unless it is of the Kernel
 * flavour. The output gets the module's words, in the host's byte order, as its code. */
yoke_status source_read(const yoke_host *host, const adapter *device,
                        const yoke_plugin_build *build, compiler_output *output);

#endif
