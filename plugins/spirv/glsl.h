/* GLSL compute shaders, through shaderc: glslang's own C interface has no search path for #include
 * before version 13, and no file names in its messages. */
#ifndef SPIRV_GLSL_H
#define SPIRV_GLSL_H

#include "source.h"

/* Compiles the build's one source, and emits the log and the files included. */
yoke_status glsl_compile(const yoke_host *host, const yoke_plugin_build *build, binary *out);

#endif
