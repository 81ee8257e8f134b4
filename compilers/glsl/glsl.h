/* Compiles a GLSL compute shader to SPIR-V for Vulkan 1.2.
 *
 * It uses shaderc, because glslang's own C interface has no search path for #include before version
 * 13, and no file names in its messages. */
#ifndef COMPILERS_GLSL_H
#define COMPILERS_GLSL_H

#include "compilers/compiler.h"

/* For the cache's key. */
#define GLSL_COMPILER_ID "shaderc " SHADERC_VERSION

/* There is one target, so it takes none. It leaves the signatures and the listing to whoever reads
 * the module, since a shader may also arrive as SPIR-V. */
yoke_status glsl_compile(const yoke_host *host, const yoke_plugin_build *build,
                         compiler_output *output);

#endif
